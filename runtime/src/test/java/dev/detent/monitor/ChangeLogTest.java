package dev.detent.monitor;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.api.DeviceState;
import dev.detent.health.Stage;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ChangeLogTest {
    private final List<String> lines = new ArrayList<>();
    private final ChangeLog log = new ChangeLog((level, line) -> lines.add(level + " " + line));
    private final Counters counters = new Counters();
    private final Board board = new Board();

    @Test
    void twoHundredDevicesFailingTogetherTakeElevenLines() {
        IntStream.range(0, 200)
                .forEach(i -> counters.addDevice("d" + i, () -> DeviceState.FAILED, () -> "no route", () -> ""));
        for (long nowNs = 0; nowNs <= 3 * ChangeLog.PERIOD_NS; nowNs += Monitor.INTERVAL_NS) {
            log.review(counters.devices, board, 1, nowNs);
        }
        assertEquals(11, lines.size());
        assertEquals("WARNING device d0 is FAILED: no route", lines.get(0));
        assertEquals("WARNING 190 more changes were not logged: see detent stat", lines.get(10));
    }

    @Test
    void aStallIsLoggedWhenItPassesTheLimitAndWhenItEnds() {
        for (long seconds : new long[] {4, 5, 6, 0, 0}) {
            Board.Source source =
                    (on, nowNs) -> on.waiting(Stage.OPERATION, "pump", "doses", "dose", seconds * 1_000_000_000);
            board.sample(List.of(source), 0);
            log.review(List.of(), board, 5_000_000_000L, 0);
        }
        assertEquals(2, lines.size(), lines::toString);
        assertTrue(lines.get(0).matches("WARNING operation stalled for 5.0 s.*operation dose.*"), lines.get(0));
        assertTrue(lines.get(1).startsWith("INFO no longer stalled"), lines.get(1));
    }
}
