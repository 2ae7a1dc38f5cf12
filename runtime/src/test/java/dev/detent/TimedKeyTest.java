package dev.detent;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.api.Key;
import dev.detent.api.Payload;
import dev.detent.api.Result;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A key of a time and a text, whose time comes back changed from wherever it was stored. */
class TimedKeyTest {
    private static final Instant CREATED = Instant.parse("2026-01-31T09:30:00.678Z");

    @TempDir
    Path folder;

    @Test
    void aTextAtAnotherTimeDoesNotRunBehindItsTwinInOneTurn() {
        try (Workbench bench = new Workbench(folder)) {
            UnsafeBuffer one = new UnsafeBuffer(Payload.of(1));
            long deadlineNs = bench.detent.nowNs() + 1_000_000_000;
            bench.stream.submit(Workbench.PULSE, Key.of(Instant.ofEpochMilli(5123), "order-1"), one, 0, 8, deadlineNs);
            bench.outcomeOf(bench.stream.submit(
                    Workbench.SET, Key.of(Instant.ofEpochMilli(5000), "order-1"), one, 0, 8, deadlineNs));
            assertEquals(List.of(1L), bench.effects);
        }
    }

    @Test
    void theSameTextAtAnotherTimeNeverRunsAndLeadsToTheFirst() {
        try (Workbench bench = new Workbench(folder)) {
            Key first = Key.of(CREATED, "order-7");
            assertTrue(pulse(bench, first).succeeded());
            bench.restartHost("host");

            for (long millis : new long[] {-678, 322, 3_600_000}) {
                Key rounded = Key.of(CREATED.plusMillis(millis), "order-7");
                Result result = pulse(bench, rounded);
                assertEquals(List.of(1L), bench.effects);
                assertEquals("UNKNOWN KEY_TIME_DIFFERS", result.outcome() + " " + result.reason());
                assertEquals(first, bench.stream.lookup(rounded).orElseThrow().key());
            }
        }
    }

    @Test
    void everyRememberedTextIsFoundWhileTheWindowMoves() {
        try (Workbench bench = new Workbench(folder, host -> host.keysPerStream(8), device -> device)) {
            Random random = new Random(1);
            for (int order = 0; order < 200; order++) {
                assertTrue(pulse(bench, Key.of(CREATED.plusSeconds(order), "order-" + order))
                        .succeeded());
                int earlier = Math.max(0, order - random.nextInt(8));
                pulse(bench, Key.of(CREATED.plusSeconds(order).plusMillis(1), "order-" + earlier));
                assertEquals(order + 1, bench.effects.size());
            }
        }
    }

    private static Result pulse(Workbench bench, Key key) {
        return bench.stream.call(Workbench.PULSE, key, Payload.of(1), Workbench.TIMEOUT);
    }
}
