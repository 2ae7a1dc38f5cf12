package dev.detent.engine;

import dev.detent.api.Backoff;
import dev.detent.monitor.TurnClock;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Dials one device while there is work for it, with backoff. The supervisor decides when that is not enough. */
final class Dialer {
    private final EngineContext context;
    private final TurnClock clock;
    private final Connection connection;
    private final Timers.Timer timer;
    private final Backoff redial;

    /** Whether there is a connection, or one is being made. */
    private boolean engaged;

    private int dials;
    private long dialedNs;
    private long dialAtNs = Long.MIN_VALUE;
    private @Nullable Duration slowInterval;

    Dialer(EngineContext context, Connection connection, Timers.Timer timer) {
        this.context = context;
        this.connection = connection;
        this.timer = timer;
        clock = context.clock();
        redial = context.settings().redial();
    }

    /** Connections begun since work last finished. */
    int dials() {
        return dials;
    }

    long dialedNs() {
        return dialedNs;
    }

    boolean canDial() {
        return !engaged && connection.hasLine();
    }

    /** Says that there is work which needs a connection. */
    void want() {
        if (!engaged) {
            timer.fireBy(Math.max(dialAtNs, clock.nowNs()));
        }
    }

    /** Dials without waiting, however far recovery has gone. */
    void dialNow() {
        if (canDial()) {
            engaged = true;
            dials += dials < Integer.MAX_VALUE ? 1 : 0;
            dialedNs = clock.nowNs();
            connection.dial();
            timer.fireBy(dialedNs);
        }
    }

    /** Dials if the wait is over. Returns when to be called again. */
    long dialWhenDue() {
        if (clock.nowNs() < dialAtNs) {
            return dialAtNs;
        }
        dialNow();
        return TurnClock.NEVER;
    }

    void onDisconnected() {
        engaged = false;
        if (connection.isDialledByDevice()) {
            // Waiting for it costs nothing, and the device does the backing off.
            dialAfter(0);
        } else if (slowInterval != null) {
            dialAfter(slowInterval.toNanos());
        } else {
            dialAfter(dials == 0 ? 0 : redial.waitNs(0, dials - 1));
        }
    }

    void dialAfter(long waitNs) {
        dialAtNs = clock.nowNs() + (waitNs == 0 ? 0 : context.jitter(waitNs));
        timer.fireBy(dialAtNs);
    }

    /** Waits this long after each disconnect from now on. */
    void slowDown(Duration interval) {
        slowInterval = interval;
    }

    void restoreBudget() {
        dials = 0;
        slowInterval = null;
    }
}
