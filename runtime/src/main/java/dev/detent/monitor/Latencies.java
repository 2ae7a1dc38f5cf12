package dev.detent.monitor;

import java.util.List;
import java.util.concurrent.TimeUnit;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.SingleWriterRecorder;
import org.jspecify.annotations.Nullable;

/**
 * The latencies of the last 30 to 60 seconds. The state machine records and the monitor reads. The histograms are made
 * at the first value, with their whole range, so that no later value allocates.
 */
public final class Latencies {
    static final List<String> PERCENTILES = List.of("50", "90", "99", "99.9", "99.99", "100");

    private static final long FINEST_NS = 64;
    private static final long LONGEST_NS = TimeUnit.HOURS.toNanos(1);
    private static final int DIGITS = 2;
    private static final long WINDOW_NS = TimeUnit.SECONDS.toNanos(30);

    private static final long REFRESH_NS = TimeUnit.SECONDS.toNanos(1);
    private static final double[] RANKS =
            PERCENTILES.stream().mapToDouble(Double::parseDouble).toArray();

    private final long[] percentilesNs = new long[RANKS.length];
    private long refreshAtNs = Long.MIN_VALUE;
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

    /** Going through the histograms costs as much as all the rest of a monitor's pass, so most passes leave it out. */
    void refreshIfDue(long nowNs) {
        if (nowNs >= refreshAtNs) {
            refresh(nowNs);
        }
    }

    /** Takes what was recorded since the last call, and drops what has grown old. */
    void refresh(long nowNs) {
        SingleWriterRecorder current = recorder;
        if (current == null) {
            return;
        }
        if (windows == null) {
            windows = new Windows(nowNs);
        }
        refreshAtNs = nowNs + REFRESH_NS;
        if (windows.refresh(current, nowNs)) {
            Histogram recent = windows.recent;
            for (int i = 0; i < RANKS.length; i++) {
                percentilesNs[i] = recent.getTotalCount() == 0 ? 0 : recent.getValueAtPercentile(RANKS[i]);
            }
        }
    }

    /** The value at one of the {@link #PERCENTILES}, by its index, as of the last refresh. It is 0 if there are no values. */
    long percentileNs(int index) {
        return percentilesNs[index];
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

        /** Returns whether {@link #recent} may have changed. */
        boolean refresh(SingleWriterRecorder recorder, long nowNs) {
            interval = recorder.getIntervalHistogram(interval);
            boolean grew = interval.getTotalCount() > 0;
            if (grew) {
                newest.add(interval);
                recent.add(interval);
            }
            boolean ended = nowNs - newestSinceNs >= WINDOW_NS;
            if (ended) {
                newestSinceNs = nowNs - (nowNs - newestSinceNs) % WINDOW_NS;
                newest.copyInto(recent);
                newest.reset();
            }
            return grew || ended;
        }
    }
}
