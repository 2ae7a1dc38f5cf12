package dev.detent.monitor;

import dev.detent.health.Counter;
import dev.detent.health.Stage;
import dev.detent.log.Side;
import dev.detent.wal.Journal;
import java.util.Map;
import java.util.function.BooleanSupplier;

/** What hosts and devices both show: their counters and latencies, and whether their loop and journal are moving. */
public final class LoopSource implements Board.Source {
    private final Side side;
    private final Counters counters;
    private final Journal journal;
    private final BooleanSupplier oughtToTurn;
    private final StallTimer turns = new StallTimer();
    private final StallTimer flushes = new StallTimer();
    private final StallTimer obstacle = new StallTimer();
    private boolean shown;

    /** An inline host turns only while it is polled, so that it is stalled only if there is something to turn for. */
    public LoopSource(Side side, Counters counters, Journal journal, BooleanSupplier oughtToTurn) {
        this.side = side;
        this.counters = counters;
        this.journal = journal;
        this.oughtToTurn = oughtToTurn;
    }

    @Override
    public void sample(Board board, long nowNs) {
        if (!shown) {
            shown = true;
            show(board);
        }
        counters.latencies.refreshIfDue(nowNs);
        boolean busy = oughtToTurn.getAsBoolean();
        board.waiting(Stage.ENGINE, turns.sample(counters.get(Counter.TURNS), busy, nowNs));
        long flushed = journal.flushedSequence();
        board.waiting(Stage.JOURNAL, flushes.sample(flushed, busy && counters.written.get() > flushed, nowNs));
        board.waiting(Stage.JOURNAL, obstacle.sample(0, counters.journalStopped.get() != 0, nowNs));
    }

    private void show(Board board) {
        for (Counter counter : Counter.values()) {
            if (keeps(counter)) {
                board.counter(counter.label(), Map.of(), () -> counters.get(counter));
            }
        }
        board.counter("journal_written", Map.of(), counters.written::get);
        board.counter("journal_flushed", Map.of(), journal::flushedSequence);
        for (String percentile : Latencies.PERCENTILES) {
            int index = Latencies.PERCENTILES.indexOf(percentile);
            board.gauge("latency_ns", Map.of("percentile", percentile), () -> counters.latencies.percentileNs(index));
        }
    }

    private boolean keeps(Counter counter) {
        return switch (counter) {
            case INTENTS,
                    DELIVERED,
                    DUPLICATES,
                    RESOLUTIONS,
                    RESENDS,
                    QUESTIONS,
                    ALLOWANCE_WAITS,
                    DISCONNECTS,
                    CALLS_REFUSED,
                    STALL_RECONNECTS,
                    RESETS,
                    SYSTEM_ACTIONS,
                    DEVICES_FAILED,
                    DUPLICATE_REPLY -> side == Side.HOST;
            case FENCED -> side == Side.DEVICE;
            default -> true;
        };
    }
}
