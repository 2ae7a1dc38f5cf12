package dev.detent;

import static dev.detent.Workbench.PULSE;
import static dev.detent.Workbench.QUICK;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.api.Key;
import dev.detent.api.OutcomeHandler;
import dev.detent.api.Payload;
import dev.detent.api.Reason;
import dev.detent.api.Result;
import dev.detent.api.Settings;
import dev.detent.link.Transport;
import dev.detent.log.OpenMode;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The terminals of one turn travel together, to the application and back. */
class OutcomeRunTest {
    /** More than one run holds. */
    private static final int COMMANDS = 40;

    private static final Duration PATIENT = Duration.ofSeconds(60);

    @TempDir
    Path folder;

    private final List<Long> heard = new ArrayList<>();

    @ParameterizedTest
    @ValueSource(longs = {1, 5, 32, 33, COMMANDS})
    void aCallbackThatThrowsCostsNoOtherOutcomeAndNoSlot(long unlucky) {
        try (Workbench bench = new Workbench(folder, host -> host.liveCommands(COMMANDS, COMMANDS), device -> device)) {
            Inbox inbox = gather(bench, 1);
            OutcomeHandler handler = result -> {
                heard.add(result.keyNumber());
                if (result.keyNumber() == unlucky) {
                    throw new ArithmeticException();
                }
            };

            assertThrows(ArithmeticException.class, () -> inbox.poll(handler));
            assertEquals(keys(1, unlucky), heard);
            assertEquals(COMMANDS - unlucky, inbox.poll(handler));

            assertEquals(keys(1, COMMANDS), heard);
            assertEquals(List.of(unlucky + " true"), news(bench.detent));
            assertEquals(COMMANDS, gather(bench, 1 + COMMANDS).poll(result -> {}));
            bench.restartHost("host");
            assertEquals(List.of(), news(bench.detent));
            assertEquals(keys(1, 2 * COMMANDS), bench.effects);
        }
    }

    @Test
    void aCallbackCanPollAndCallInTheMiddleOfARun() {
        try (Workbench bench = new Workbench(folder)) {
            Inbox inbox = gather(bench, 1);

            inbox.poll(result -> {
                assertEquals(0, inbox.poll(nested -> heard.add(-1L)));
                assertTrue(bench.pulse(COMMANDS + result.keyNumber()).succeeded());
                assertTrue(bench.pulse(result.keyNumber()).duplicate());
                heard.add(result.keyNumber());
            });

            assertEquals(keys(1, COMMANDS), heard);
            assertEquals(keys(1, 2 * COMMANDS), bench.effects);
            assertEquals(List.of(), news(bench.detent));
        }
    }

    @Test
    void aFutureThatTheCloseCompletesIsNotDeliveredAgain() {
        Settings settings = Settings.builder()
                .journal(QUICK)
                .startWithin(PATIENT)
                .closeWithin(Duration.ofMillis(1))
                .build();
        Detent detent = Detent.builder().settings(settings).transport(slow()).open(folder, OpenMode.CREATE);
        CompletableFuture<Result> result = detent.device("pump", "local:nobody").stream("doses")
                .callAsync(PULSE, Key.of(1), Payload.of(1), PATIENT);

        detent.close();

        assertEquals(Reason.CLOSED, result.join().reason());
        try (Detent reopened = Detent.open(folder)) {
            assertEquals(List.of(), news(reopened));
        }
    }

    /** Makes every turn long, so that the closing thread is always ahead of a turn's end. */
    private static Transport slow() {
        Transport real = new LossyTransport();
        return (Transport) Proxy.newProxyInstance(
                Transport.class.getClassLoader(), new Class<?>[] {Transport.class}, (proxy, method, arguments) -> {
                    if (method.getName().equals("poll")) {
                        LockSupport.parkNanos(20_000_000);
                    }
                    return method.invoke(real, arguments);
                });
    }

    /** Returns an inbox whose outcomes all came in one turn. */
    private static Inbox gather(Workbench bench, long firstKey) {
        Inbox inbox = bench.detent.newInbox();
        CommandStream stream = bench.stream.deliveringTo(inbox);
        for (long key = firstKey; key < firstKey + COMMANDS; key++) {
            assertTrue(bench.submit(stream, PULSE, key, PATIENT) > 0);
        }
        bench.runUntil(() -> bench.effects.contains(firstKey + COMMANDS - 1));
        return inbox;
    }

    private static List<String> news(Detent detent) {
        List<String> news = new ArrayList<>();
        detent.pollResolutions(result -> news.add(result.keyNumber() + " " + result.redelivered()));
        return news;
    }

    private static List<Long> keys(long first, long last) {
        return LongStream.rangeClosed(first, last).boxed().toList();
    }
}
