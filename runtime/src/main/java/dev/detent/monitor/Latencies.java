package dev.detent.monitor;

import java.util.concurrent.TimeUnit;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.SingleWriterRecorder;
import org.jspecify.annotations.Nullable;

/**
 * The latencies of the last 30 to 60 seconds. The state machine records and the monitor reads. The histograms are made
 * at the first value, with their whole range, so that no later value allocates.
 */
public final class Latencies {
    private static final long FINEST_NS = 64;
    private static final long LONGEST_NS = TimeUnit.HOURS.toNanos(1);
    private static final int DIGITS = 2;
    private static final long WINDOW_NS = TimeUnit.SECONDS.toNanos(30);

    private volatile @Nullable SingleWriterRecorder recorder;
    private @Nullable Windows windows;

    public void record(long elapsedNs) {
        record(elapsedNs, 1);
    }

    /** Records a run of commands that took the same time. */
    public void record(long elapsedNs, long count) {
        SingleWriterRecorder current = recorder;
        if (current == null) {
            current = new SingleWriterRecorder(FINEST_NS, LONGEST_NS, DIGITS);
            recorder = current;
        }
        current.recordValueWithCount(Math.min(elapsedNs, LONGEST_NS), count);
    }

    /** Takes what was recorded since the last call, and drops what has grown old. */
    void refresh(long nowNs) {
        SingleWriterRecorder current = recorder;
        if (current != null) {
            if (windows == null) {
                windows = new Windows(nowNs);
            }
            windows.refresh(current, nowNs);
        }
    }

    /** As of the last {@link #refresh}, or 0 if there are no values. */
    long atPercentile(double percentile) {
        return windows == null || windows.recent.getTotalCount() == 0
                ? 0
                : windows.recent.getValueAtPercentile(percentile);
    }

    private static final class Windows {
        private final Histogram newest = new Histogram(FINEST_NS, LONGEST_NS, DIGITS);

        /** The newest window and the one before it. */
        private final Histogram recent = new Histogram(newest);

        private @Nullable Histogram interval;
        private long newestSinceNs;

        Windows(long nowNs) {
            newestSinceNs = nowNs;
        }

        void refresh(SingleWriterRecorder recorder, long nowNs) {
            interval = recorder.getIntervalHistogram(interval);
            if (interval.getTotalCount() > 0) {
                newest.add(interval);
                recent.add(interval);
            }
            if (nowNs - newestSinceNs >= WINDOW_NS) {
                newestSinceNs = nowNs;
                newest.copyInto(recent);
                newest.reset();
            }
        }
    }
}
