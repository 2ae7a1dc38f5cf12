package dev.detent.monitor;

import dev.detent.counters.CountersLayout;
import dev.detent.counters.MetricNames;
import dev.detent.health.Health;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.agrona.concurrent.NanoClock;
import org.jspecify.annotations.Nullable;

/**
 * Judges one runtime from outside its loop: it samples the counters, publishes them, logs changes and feeds the
 * watchdog. It never waits for the loop, so it goes on when that is stuck. It has no thread of its own.
 */
public final class Monitor implements AutoCloseable {
    public static final long INTERVAL_NS = TimeUnit.MILLISECONDS.toNanos(100);

    /** The names of the readings that tell another process whether this one is still there. */
    public static final String PID = "pid";

    public static final String PUBLISHED_AT = "published_at_ms";
    public static final String CLOSED = "closed";

    private static final long FILE_RETRY_NS = TimeUnit.SECONDS.toNanos(10);

    /**
     * How a runtime is watched.
     *
     * @param folder where to publish, or null to keep everything in memory
     * @param simulated whether the runtime's owner drives the monitor by polling
     * @param logged whether changes go to the application's log
     */
    public record Options(
            @Nullable Path folder, @Nullable Watchdog watchdog, boolean simulated, boolean logged, NanoClock clock) {}

    private final Options options;
    private final Counters counters;
    private final List<Board.Source> sources;
    private final long stallAfterNs;
    private final Board board = new Board();
    private final ChangeLog changes = new ChangeLog(Monitor::log);
    private @Nullable CountersWriter file;
    private long createAtNs = Long.MIN_VALUE;
    private boolean closed;

    /** Publishes once, so that an earlier run's file is not mistaken for this one's. */
    public Monitor(Options options, Counters counters, Duration stallAfter, List<Board.Source> sources) {
        this.options = options;
        this.counters = counters;
        this.sources = sources;
        stallAfterNs = stallAfter.toNanos();
        board.gauge(MetricNames.STALL_AFTER, Map.of(), () -> stallAfterNs);
        if (options.folder != null) {
            long pid = ProcessHandle.current().pid();
            board.gauge(PID, Map.of(), () -> pid);
            board.gauge(PUBLISHED_AT, Map.of(), System::currentTimeMillis);
            board.gauge(CLOSED, Map.of(), () -> closed ? 1 : 0);
            publish(sample());
        }
    }

    /** Whether anything depends on {@link #doWork}. */
    public boolean hasWork() {
        return !options.simulated || options.folder != null || options.watchdog != null;
    }

    /** To be called about once an interval. */
    public void doWork() {
        Watchdog watchdog = options.watchdog;
        // Outside the lock, so that a hook that blocks cannot keep the runtime from closing.
        if (review() && watchdog != null) {
            try {
                watchdog.feed().run();
            } catch (RuntimeException e) {
                onFeedFailed(e);
            }
        }
    }

    /** Returns whether the watchdog is to be fed. */
    private synchronized boolean review() {
        if (closed) {
            return false;
        }
        long nowNs = sample();
        publish(nowNs);
        if (options.logged) {
            changes.review(counters.devices, board, stallAfterNs, nowNs);
        }
        return options.watchdog != null && !board.isStalled(options.watchdog.stages(), stallAfterNs);
    }

    private synchronized void onFeedFailed(RuntimeException e) {
        changes.log(Level.WARNING, "the watchdog's hook threw " + e);
    }

    public synchronized Health health() {
        if (!closed) {
            counters.latencies.refresh(sample());
        }
        return board.read();
    }

    private long sample() {
        long nowNs = options.clock.nanoTime();
        board.sample(sources, nowNs);
        return nowNs;
    }

    /** A runtime works on without the file: commands matter more than their counters. */
    private void publish(long nowNs) {
        if (options.folder != null && (file == null || !file.holds(board)) && nowNs >= createAtNs) {
            try {
                if (file == null) {
                    Files.deleteIfExists(options.folder.resolve(CountersLayout.NAME));
                }
                CountersWriter larger = CountersWriter.create(options.folder, board);
                closeFile();
                file = larger;
            } catch (IOException e) {
                createAtNs = nowNs + FILE_RETRY_NS;
                changes.log(Level.WARNING, "not all counters can be published in " + options.folder + ": " + e);
            }
        }
        if (file != null) {
            file.write(board);
        }
    }

    private void closeFile() {
        if (file != null) {
            file.close();
            file = null;
        }
    }

    private static void log(Level level, String line) {
        System.getLogger(ChangeLog.LOGGER).log(level, line);
    }

    /** Publishes the final numbers. Call it while the journal is still locked. */
    @Override
    public synchronized void close() {
        if (!closed) {
            long nowNs = sample();
            counters.latencies.refresh(nowNs);
            closed = true;
            publish(nowNs);
            closeFile();
        }
    }
}
