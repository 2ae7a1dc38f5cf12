package dev.detent.endtoend;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.sun.management.ThreadMXBean;
import dev.detent.CommandStream;
import dev.detent.Detent;
import dev.detent.api.Key;
import dev.detent.api.Operation;
import dev.detent.api.Outcome;
import dev.detent.api.OutcomeHandler;
import dev.detent.api.Reason;
import dev.detent.api.Result;
import dev.detent.health.Counter;
import dev.detent.limits.Limits;
import dev.detent.log.Durability;
import dev.detent.log.JournalOptions;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OverUdpTest extends ConnectionlessContract {
    private static final int LARGEST_PAYLOAD = 65_279;
    private static final int LARGEST_RESULT = 65_401;

    private long succeeded;

    @Override
    String listenAddress() {
        return "udp://127.0.0.1:0";
    }

    @Override
    String dialAddress() {
        return fixture.device.address();
    }

    @ParameterizedTest
    @CsvSource({"1024, 256", "2, 256", "1, 1"})
    void everyKeyRunsOnceAndInOrderThoughAFifthOfTheDatagramsAreLost(int window, int queueDepth) {
        fixture.definition.keysPerStream(window).queueDepth(queueDepth);
        fixture.settings.extraWork(50, 1000, 20);
        Random random = new Random(1);
        fromHost.tamper = frame -> random.nextInt(5) == 0 ? new byte[0] : frame;
        fromDevice.tamper = fromHost.tamper;
        CommandStream doses = connect();

        for (int first = 1; first <= 40; first += 10) {
            fixture.pulseAndExpectSuccess(doses, first, first + 9);
        }

        assertEquals(LinkFixture.keys(1, 40), fixture.pulses);
    }

    @Test
    void aPayloadThatNoDatagramCanHoldIsRefusedAndTheLinkLivesOn() {
        fixture.definition.maxPayload(Limits.MAX_BYTES).maxResult(LARGEST_RESULT);
        fixture.settings.maxPayload(Limits.MAX_BYTES).heartbeat(Duration.ofSeconds(1), LinkFixture.PATIENCE);
        fixture.device = fixture.newDevice().listen(listenAddress());
        host = fixture.host(Detent.builder());
        CommandStream stream = host.device("pump", dialAddress()).stream("s".repeat(64));

        Result tooLarge = fixture.await(
                stream.callAsync(LinkFixture.PULSE, Key.of(1), new byte[LARGEST_PAYLOAD + 1], LinkFixture.PATIENCE));
        Result largest = fixture.await(
                stream.callAsync(Operation.read("echo"), Key.NONE, new byte[LARGEST_PAYLOAD], LinkFixture.PATIENCE));

        assertEquals(Outcome.NOT_EXECUTED, tooLarge.outcome());
        assertEquals(Reason.PAYLOAD_TOO_LARGE, tooLarge.reason());
        assertEquals(List.of(), fixture.pulses);
        assertEquals(LARGEST_PAYLOAD, largest.bytes().capacity());
        assertEquals(0, host.counter(Counter.DISCONNECTS));
    }

    @Test
    void aDeviceWhoseResultsMightNotFitADatagramDoesNotStart() {
        fixture.definition.maxResult(LARGEST_RESULT + 1);

        Exception refusal = assertThrows(
                IllegalArgumentException.class, () -> fixture.newDevice().listen(listenAddress()));

        assertEquals("maxResult at udp://127.0.0.1:0 must be from 0 to 65401, not 65402", refusal.getMessage());
    }

    @Test
    void aCommandAllocatesNothingOnEitherSide() {
        JournalOptions unflushed = JournalOptions.defaults().withDurability(Durability.PROCESS_CRASH);
        fixture.definition.keysPerStream(16).queueDepth(4).atomic("count", call -> call.result(7));
        fixture.settings.keysPerStream(16).liveCommands(8, 4).journal(unflushed);
        fixture.device = fixture.newDevice().journalOptions(unflushed).listen(listenAddress());
        host = fixture.host(Detent.builder());
        CommandStream stream = host.device("pump", dialAddress()).stream("counts");
        Operation count = Operation.once("count");
        UnsafeBuffer payload = new UnsafeBuffer(new byte[32]);
        OutcomeHandler outcomes = result -> {
            assertTrue(result.succeeded());
            succeeded++;
        };
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        long patienceNs = LinkFixture.PATIENCE.toNanos();

        // Class loading and the compiler allocate now and then; garbage per command would show in every attempt.
        long allocated = -1;
        for (int attempt = 0; attempt < 50 && allocated != 0; attempt++) {
            long before = threads.getCurrentThreadAllocatedBytes();
            for (int i = 0; i < 500; i++) {
                long key = succeeded;
                assertTrue(stream.submit(count, key, payload, 0, 32, host.nowNs() + patienceNs) > 0);
                while (succeeded == key) {
                    host.poll(outcomes);
                    fixture.device.poll();
                }
            }
            allocated = threads.getCurrentThreadAllocatedBytes() - before;
        }
        assertEquals(0, allocated);
    }
}
