package dev.detent.engine;

import dev.detent.api.Backoff;
import dev.detent.ledger.HostDevice;
import dev.detent.monitor.TurnClock;
import dev.detent.wire.Signal;
import java.util.concurrent.atomic.AtomicLong;

/** One device's halt. It needs no ring, command or flush, so nothing that is full can keep it from going out. */
final class HaltLatch {
    private final HostDevice device;
    private final HostJournal journal;
    private final Connection connection;
    private final Dialer dialer;
    private final Timers.Timer timer;
    private final TurnClock clock;
    private final Backoff backoff;

    /** Halts asked for so far. The latch is on while that is above {@link #resumed}. */
    private final AtomicLong requested = new AtomicLong();

    private volatile long resumed;
    private volatile long confirmed;
    private long noticed;
    private boolean haltDue;
    private boolean resumeDue;
    private boolean resumeRefused;
    private long firstRequestId = Long.MAX_VALUE;
    private long sendAtNs;
    private int sends;

    HaltLatch(EngineContext context, HostDevice device, Connection connection, Dialer dialer, Timers.Timer timer) {
        this.device = device;
        this.connection = connection;
        this.dialer = dialer;
        this.timer = timer;
        journal = context.journal();
        clock = context.clock();
        backoff = context.settings().attempts();
        if (device.halted()) {
            noticed = requested.incrementAndGet();
            haltDue = true;
        }
    }

    /** For any thread. */
    void request() {
        requested.incrementAndGet();
    }

    /** For any thread. */
    long requests() {
        return requested.get();
    }

    /** For any thread. */
    boolean isLatched() {
        return requested.get() > resumed;
    }

    /** For any thread. */
    boolean isConfirmed() {
        return confirmed == requested.get();
    }

    /** Whether the device has yet to confirm a halt or a resume. */
    boolean isSignalling() {
        return haltDue || resumeDue;
    }

    /** Whether the device has yet to confirm a halt. */
    boolean isHalting() {
        return haltDue;
    }

    boolean wasResumeRefused() {
        return resumeRefused;
    }

    /** Sends and records the halts that were asked for since the last call, and returns whether there were any. */
    boolean takeRequests() {
        long requests = requested.get();
        if (requests == noticed) {
            return false;
        }
        noticed = requests;
        haltDue = true;
        resumeDue = false;
        start();
        if (!device.halted()) {
            record(true);
        }
        return true;
    }

    /** Lifts the halts up to this one. A later halt stays in force. */
    void resume(long upToRequest) {
        if (upToRequest == noticed) {
            resumed = noticed;
            resumeDue = true;
            record(false);
            start();
        }
    }

    private void record(boolean halted) {
        journal.recorder().halted(device.index(), halted);
        journal.flush();
    }

    /** A device that restarted may have lost its latch. */
    void onConnected() {
        haltDue |= isLatched();
        start();
    }

    /** Returns whether that answered a signal. A resume that was refused is not repeated: it might lift a later halt. */
    boolean onAnswered(long requestId, boolean halted) {
        if (requestId < firstRequestId || !isSignalling()) {
            return false;
        }
        if (haltDue) {
            haltDue = false;
            confirmed = noticed;
        } else {
            resumeDue = false;
            resumeRefused = halted;
        }
        start();
        return true;
    }

    private void start() {
        firstRequestId = connection.lastRequestId() + 1;
        sends = 0;
        sendAtNs = clock.nowNs();
        if (haltDue) {
            dialer.dialNow();
        }
        timer.fireBy(onTime());
        dialer.want();
    }

    long onTime() {
        if (!isSignalling() || !connection.isUp()) {
            return TurnClock.NEVER;
        }
        if (clock.nowNs() >= sendAtNs) {
            boolean sent = connection.signal(haltDue ? Signal.HALT : Signal.RESUME);
            // A few copies are under way at once, but not so many that they fill a slow line.
            long leastNs = sent ? connection.roundTripTimeoutNs() / 4 : 0;
            sendAtNs = clock.nowNs() + Math.max(leastNs, backoff.waitNs(0, sent ? sends++ : 0));
        }
        return sendAtNs;
    }
}
