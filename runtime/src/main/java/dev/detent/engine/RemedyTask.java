package dev.detent.engine;

import dev.detent.api.Remedy;
import dev.detent.monitor.TurnClock;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** One run of the application's recovery action. The engine hands it out and polls it, but never runs it. */
final class RemedyTask implements Runnable {
    private static final long POLL_NS = 10_000_000;

    /** A disk that is slow to flush the evidence must not hold up recovery for ever. */
    private static final long LONGEST_FLUSH_NS = 1_000_000_000;

    private final HostJournal journal;
    private final TurnClock clock;
    private final Remedy remedy;
    private final String device;
    private final String evidence;
    private final long evidenceSequence;
    private long sinceNs;
    private boolean handedOut;
    private volatile @Nullable String ending;

    /** The evidence must have been journaled. */
    RemedyTask(EngineContext context, Remedy remedy, String device, String evidence) {
        journal = context.journal();
        clock = context.clock();
        this.remedy = remedy;
        this.evidence = evidence;
        this.device = device;
        evidenceSequence = journal.sequence();
        sinceNs = clock.nowNs();
    }

    /** Returns how it ended, or null if it is to be polled again at {@link #nextPollNs}. */
    @Nullable
    String poll(Queue<Runnable> outlet) {
        long elapsedNs = clock.nowNs() - sinceNs;
        if (handedOut && ending == null && elapsedNs >= remedy.timeout().toNanos()) {
            callOff("it had not returned after " + remedy.timeout().toMillis() + " ms");
        }
        // The action may take this process down, and the journal has to say why.
        if (!handedOut && (journal.awaitFlush(evidenceSequence) || elapsedNs >= LONGEST_FLUSH_NS)) {
            handedOut = true;
            sinceNs = clock.nowNs();
            outlet.add(this);
        }
        return ending;
    }

    long nextPollNs() {
        return clock.nowNs() + POLL_NS;
    }

    /** Stops waiting for it. If it has not begun, it will not. */
    void callOff(String why) {
        ending = why;
    }

    @Override
    public void run() {
        if (ending == null && !journal.holdsLease()) {
            callOff("another host may have had the journal");
        }
        if (ending != null) {
            return;
        }
        try {
            remedy.action().run(device, evidence);
            ending = "it returned";
        } catch (Exception e) {
            ending = "it threw " + e;
        }
    }
}
