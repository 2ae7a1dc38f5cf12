package dev.detent.latency;

import java.time.Duration;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import org.HdrHistogram.Histogram;

/** Offers commands to an exchange and times their answers, without allocating. Every subject gets this same loop. */
final class Driver {
    private static final Duration STALL = Duration.ofSeconds(60);
    private static final int POLLS_PER_STALL_CHECK = 1024;

    /** Reading the clock for every pipelined command would be a large share of what is measured. */
    private static final int PIPELINED_TIMING_SHIFT = 6;

    /** Keys in flight are never this far apart, unless one device falls far behind the others. */
    private static final int START_SLOTS = 1 << 16;

    private final Histogram latenciesNs = Sample.newHistogram();
    private final long[] startsNs = new long[START_SLOTS];
    private final Exchange exchange;
    private final KeyOrder keys;
    private int timingShift;
    private long untimedBits;
    private long limit;
    private long sent;
    private long answered;

    Driver(Exchange.Factory factory, Plan plan) throws Exception {
        keys = plan.keys();
        exchange = factory.start(plan, this::onAnswer);
    }

    Exchange exchange() {
        return exchange;
    }

    /** Over all runs. */
    long sent() {
        return sent;
    }

    /** Of the last run. */
    Histogram latenciesNs() {
        return latenciesNs;
    }

    /**
     * Offers a load for a time or until so many more are sent, and waits for the last answer. A paced command is timed
     * from its intended start, and is sent however late that is, so a pause counts against every command that it held up.
     *
     * @return how long that took
     */
    long run(Load load, long durationNs, long commands) throws Exception {
        latenciesNs.reset();
        timingShift = load.inFlight() > 1 && !load.isPaced() ? PIPELINED_TIMING_SHIFT : 0;
        untimedBits = (1L << timingShift) - 1;
        limit = sent + commands;
        long startNs = System.nanoTime();
        long dueNs = startNs;
        long endNs = startNs + durationNs;
        for (long polls = 1; (dueNs < endNs && sent < limit) || answered < sent; polls++) {
            if (dueNs < endNs && hasRoom(load)) {
                dueNs = offer(load, dueNs);
            }
            exchange.poll();
            if (polls % POLLS_PER_STALL_CHECK == 0 && System.nanoTime() - endNs > STALL.toNanos()) {
                throw new TimeoutException((sent - answered) + " commands had no answer after " + STALL);
            }
        }
        return System.nanoTime() - startNs;
    }

    /** Sends what is due and has room, and returns when the next command is due. */
    private long offer(Load load, long firstDueNs) throws Exception {
        long nowNs = System.nanoTime();
        if (load.pauseNs() > 0) {
            LockSupport.parkNanos(firstDueNs - nowNs);
            nowNs = System.nanoTime();
        }
        long dueNs = load.isPaced() ? firstDueNs : nowNs;
        while (dueNs <= nowNs && hasRoom(load)) {
            long key = keys.key(sent);
            if (!exchange.send(key, nowNs)) {
                break;
            }
            if (isTimed(key)) {
                startsNs[slot(key)] = dueNs;
            }
            sent++;
            dueNs += load.intervalNs() + load.pauseNs();
        }
        return dueNs;
    }

    private boolean hasRoom(Load load) {
        return sent - answered < load.inFlight() && sent < limit;
    }

    private void onAnswer(long key) {
        if (isTimed(key)) {
            latenciesNs.recordValue(System.nanoTime() - startsNs[slot(key)]);
        }
        answered++;
    }

    private boolean isTimed(long key) {
        return (KeyOrder.rank(key) & untimedBits) == 0;
    }

    private int slot(long key) {
        return (int) (KeyOrder.rank(key) >>> timingShift) & (START_SLOTS - 1);
    }
}
