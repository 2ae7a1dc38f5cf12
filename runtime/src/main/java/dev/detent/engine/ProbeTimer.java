package dev.detent.engine;

import dev.detent.api.Backoff;
import dev.detent.monitor.TurnClock;

/**
 * Says when a stream's silence calls for a probe: one question about its oldest command, whose answer tells how far the
 * whole stream got. The wait follows the round trips, smoothed in the manner of RFC 6298, and doubles while it is in vain.
 */
final class ProbeTimer {
    private static final long NO_PROBE = Long.MAX_VALUE;

    /** With no measurement yet, a cold device must not be mistaken for a lossy link. */
    private static final int COLD_DOUBLINGS = 4;

    private final EngineContext context;
    private final TurnClock clock;
    private final Backoff backoff;
    private final Connection connection;
    private final Timers.Timer timer;

    private long meanNs;
    private long deviationNs;
    private long dueNs = TurnClock.NEVER;
    private int probes;
    private long unansweredProbeId = NO_PROBE;

    ProbeTimer(EngineContext context, Connection connection, Timers.Timer timer) {
        this.context = context;
        this.connection = connection;
        this.timer = timer;
        clock = context.clock();
        backoff = context.settings().attempts();
    }

    void onRoundTrip(long elapsedNs) {
        if (meanNs == 0) {
            meanNs = elapsedNs;
            deviationNs = elapsedNs / 2;
        } else {
            deviationNs += (Math.abs(elapsedNs - meanNs) - deviationNs) >> 2;
            meanNs += (elapsedNs - meanNs) >> 3;
        }
    }

    /** 0 until there is a sample. */
    long meanRoundTripNs() {
        return meanNs;
    }

    /** How long to wait for an answer, after this many waits in vain. */
    long waitNs(int doublings) {
        long timeoutNs = meanNs + 4 * deviationNs;
        long waitNs = backoff.waitNs(timeoutNs, timeoutNs == 0 ? doublings + COLD_DOUBLINGS : doublings);
        // The backoff's longest wait keeps slow handlers from hiding a loss, but nothing is gained by outrunning the
        // line.
        long lineNs = connection.roundTripTimeoutNs();
        return Math.max(
                waitNs + connection.leastAnswerNs(), meanNs == 0 ? lineNs : Math.min(lineNs, timeoutNs + meanNs / 2));
    }

    long dueNs() {
        return dueNs;
    }

    void onRequest() {
        if (dueNs == TurnClock.NEVER) {
            fireIn(waitNs(probes));
        }
    }

    void probeSoon() {
        if (dueNs == TurnClock.NEVER) {
            fireIn(0);
        }
    }

    void onOldestEnded(boolean othersAreLive) {
        probes = 0;
        if (!othersAreLive) {
            stop();
        } else if (dueNs != TurnClock.NEVER) {
            fireIn(waitNs(0));
        }
    }

    void onProbeSent(long requestId) {
        unansweredProbeId = Math.min(unansweredProbeId, requestId);
    }

    /** Waits longer for the next probe, whether or not this one could be sent. */
    void backOff() {
        probes = Math.min(probes + 1, Long.SIZE);
        fireIn(context.jitter(waitNs(probes)));
    }

    /** Returns whether this answers a probe. */
    boolean onAnswer(long requestId) {
        if (requestId < unansweredProbeId) {
            return false;
        }
        unansweredProbeId = NO_PROBE;
        return true;
    }

    void stop() {
        dueNs = TurnClock.NEVER;
    }

    void onDisconnected() {
        stop();
        probes = 0;
        unansweredProbeId = NO_PROBE;
    }

    private void fireIn(long waitNs) {
        dueNs = clock.nowNs() + waitNs;
        timer.fireBy(dueNs);
    }
}
