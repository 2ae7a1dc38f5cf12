package dev.detent;

import static dev.detent.Workbench.PULSE;
import static dev.detent.Workbench.assertEnded;
import static dev.detent.api.Outcome.EXECUTED;
import static dev.detent.api.Outcome.UNKNOWN;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.api.DeviceState;
import dev.detent.api.Key;
import dev.detent.api.Payload;
import dev.detent.api.Reason;
import dev.detent.api.Settings;
import dev.detent.health.Counter;
import dev.detent.log.JournalWork;
import dev.detent.log.OpenMode;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A second host runs a key that the first has a command for. */
class TakenStreamTest {
    private static final Duration PATIENT = Duration.ofSeconds(30);

    @TempDir
    Path folder;

    private Workbench bench;

    @BeforeEach
    void open() {
        bench = new Workbench(folder, host -> host, device -> device.queueDepth(2));
    }

    @AfterEach
    void close() {
        bench.close();
    }

    @Test
    void aProofFromBeforeTheStreamWasTakenNoLongerCounts() {
        long ticket = proveThatKeyOneHasNotRun();
        runOnAnotherHost(1);
        bench.links.losesRequest = () -> false;

        assertEnded(UNKNOWN, Reason.STREAM_TAKEN, bench.outcomeOf(ticket));
        assertEquals(List.of(1L), bench.effects);
    }

    @Test
    void aProofFromAnEarlierConnectionNoLongerCounts() {
        long ticket = proveThatKeyOneHasNotRun();
        runOnAnotherHost(1);
        bench.links.losesRequest = () -> bench.device.state() == DeviceState.CONNECTED;
        bench.device.recover();
        bench.runUntil(bench.detent::hasJournalGap);
        bench.detent.cancel(ticket);

        assertEnded(UNKNOWN, Reason.JOURNAL_GAP, bench.outcomeOf(ticket));
        assertEquals(List.of(1L), bench.effects);
    }

    @Test
    void anOperatorCanResolveAKeyThatWasNeverSentBecauseTheStreamWasTaken() {
        assertTrue(bench.pulse(1).succeeded());
        runOnAnotherHost(2);
        // The device takes two at a time, so key 2 is not sent.
        bench.submit(PULSE, 3);
        bench.submit(PULSE, 4);
        assertEnded(UNKNOWN, Reason.STREAM_TAKEN, bench.outcomeOf(bench.submit(PULSE, 2)));

        bench.stream.resolve(Key.of(2), EXECUTED, "the other host's journal has it");

        assertEnded(EXECUTED, Reason.OPERATOR, bench.pulse(2));
        assertEquals(List.of(1L, 2L), bench.effects);
    }

    /** Leaves key 1 waiting to go again, until the device has also answered for key 2. */
    private long proveThatKeyOneHasNotRun() {
        bench.links.losesRequest = () -> true;
        long ticket = bench.submit(bench.stream, PULSE, 1, PATIENT);
        bench.submit(bench.stream, PULSE, 2, PATIENT);
        bench.runUntil(() -> bench.detent.counter(Counter.REQUESTS) >= 2);
        long asked = bench.detent.counter(Counter.QUESTIONS);
        bench.links.losesRequest = () -> bench.detent.counter(Counter.QUESTIONS) > asked + 1;
        bench.device.recover();
        bench.runUntil(() -> bench.detent.counter(Counter.QUESTIONS) > asked + 1);
        return ticket;
    }

    private void runOnAnotherHost(long key) {
        try (Detent other = Detent.builder()
                .inline()
                .idle(() -> bench)
                .environment(new Environment(
                        bench.detent::nowNs,
                        bench.detent::nowNs,
                        new SplittableRandom(2)::nextLong,
                        JournalWork::startThreads))
                .settings(Settings.builder().journal(Workbench.QUICK).build())
                .open(folder.resolve("other"), OpenMode.CREATE)) {
            CommandStream doses = other.device("pump", bench.server.address()).stream("doses");
            assertTrue(doses.call(PULSE, Key.of(key), Payload.of(key), PATIENT).succeeded());
        }
    }
}
