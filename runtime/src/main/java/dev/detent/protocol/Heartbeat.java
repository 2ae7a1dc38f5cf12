package dev.detent.protocol;

import dev.detent.api.Settings;
import dev.detent.monitor.TurnClock;
import java.util.concurrent.TimeUnit;

/**
 * Says when one connection is to be pinged, and when it has been silent for too long. Until the device has answered the
 * greeting, each ping is a Hello. Pings are paced by the line's round trip, which they also measure.
 */
final class Heartbeat {
    /** Silence is counted in ticks, not time, so that a pause of our own is not held against the device. */
    private static final int TICKS = 32;

    private static final long SLOWEST_NS = TimeUnit.HOURS.toNanos(1);

    /** However slow the line, this many pings in a row may be lost. */
    private static final int LEAST_PINGS = 4;

    /** A device that dials in is far away, and has shown that it is there. */
    private static final int PATIENCE_WITH_DIAL_IN = 4;

    /** After this many silence limits, a ping's answer is no longer expected. */
    private static final int GIVEN_UP_AFTER = 4;

    private final TurnClock clock;
    private final RoundTrip roundTrip;
    private final long usualNs;
    private final long silenceNs;
    private final long tickNs;
    private long intervalNs;

    /** Until then, silence is what is expected. */
    private long quietUntilNs;

    private long tickAtNs;
    private long pingAtNs;
    private int ticks;
    private long patience = 1;

    /** The wait after a Hello while the round trip is not known. */
    private long guessNs;

    /** The pings since all were last answered or given up, and how many of them have been answered. */
    private int pings;

    private int answers;
    private long firstPingNs;
    private long firstAnswerNs;

    Heartbeat(Settings settings, TurnClock clock, RoundTrip roundTrip) {
        this.clock = clock;
        this.roundTrip = roundTrip;
        usualNs = settings.heartbeat().toNanos();
        silenceNs = settings.silence().toNanos();
        tickNs = silenceNs / TICKS;
        intervalNs = usualNs;
        quietUntilNs = clock.nowNs();
        tickAtNs = clock.nowNs();
    }

    /** @param leastNs what dialling or the wire's speed has shown of the round trip */
    void onOpened(boolean byDevice, long leastNs) {
        patience = byDevice ? PATIENCE_WITH_DIAL_IN : 1;
        guessNs = Math.max(byDevice ? silenceNs / 2 : 2 * tickNs, 2 * leastNs);
        ticks = 0;
        tickAtNs = clock.nowNs();
        pingAtNs = tickAtNs;
    }

    /**
     * @param askedNs the heartbeat that the device asks for
     * @param jitter any number: devices that connect together must not be pinged together for ever
     */
    void onGreeted(long elapsedNs, long askedNs, long jitter) {
        roundTrip.onSample(elapsedNs);
        patience = 1;
        pings = 0;
        if (askedNs > usualNs) {
            long slowNs = Math.min(askedNs, SLOWEST_NS);
            intervalNs = slowNs + Math.floorMod(jitter, slowNs / 8 + 1);
        }
    }

    long intervalNs() {
        return intervalNs;
    }

    boolean isSlow() {
        return intervalNs != usualNs;
    }

    void onHeard() {
        quietUntilNs = clock.nowNs() + intervalNs;
        ticks = 0;
    }

    /** A request is on its way, so a slow heartbeat must not hide a dead connection. Returns when to be called. */
    long expectAnswer() {
        quietUntilNs = Math.min(quietUntilNs, clock.nowNs() + usualNs + roundTrip.timeoutNs());
        return dueNs();
    }

    /** Has the next ping go at once, unless one is under way. Returns when to be called. */
    long pingSoon() {
        if (ticks == 0) {
            quietUntilNs = clock.nowNs();
            tickAtNs = quietUntilNs;
        }
        return dueNs();
    }

    long dueNs() {
        return Math.max(quietUntilNs, tickAtNs);
    }

    /** Counts a tick that is {@linkplain #dueNs due}, and returns whether that is one too many. */
    boolean tick() {
        tickAtNs = clock.nowNs() + tickNs;
        return ticks++ >= Math.max(patience * TICKS, LEAST_PINGS * roundTrip.timeoutNs() / Math.max(1, tickNs));
    }

    /** After a tick: whether a ping is to go now. */
    boolean takePing() {
        long nowNs = clock.nowNs();
        if (ticks > 1 && nowNs < pingAtNs) {
            return false;
        }
        if (answers >= pings || nowNs - firstPingNs > GIVEN_UP_AFTER * silenceNs) {
            pings = 0;
            answers = 0;
            firstPingNs = nowNs;
        }
        pings++;
        pingAtNs = nowNs + (roundTrip.timeoutNs() > 0 ? roundTrip.timeoutNs() : guessNs);
        guessNs = Math.max(guessNs, Math.min(2 * guessNs, silenceNs / 4));
        return true;
    }

    /** Pings all look alike. Only if none was lost is it known that the first answer was to the first of them. */
    void onPingAnswered() {
        if (answers++ == 0) {
            firstAnswerNs = clock.nowNs();
        }
        if (answers == pings) {
            roundTrip.onSample(firstAnswerNs - firstPingNs);
        }
    }
}
