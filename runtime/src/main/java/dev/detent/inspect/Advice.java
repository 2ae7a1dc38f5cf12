package dev.detent.inspect;

import dev.detent.api.Effect;
import dev.detent.api.NextStep;
import dev.detent.api.Outcome;
import dev.detent.api.Reason;
import java.util.List;

/**
 * Chooses a story's next step. It is the one that the application gets for the key's result, unless the journals show
 * more. A submission is advised only for a key that the host's own journal has: one that a person has typed may differ
 * from the intent's real key in its time, its stream or its device.
 */
final class Advice {
    private Advice() {}

    /** The outcome is what the journals prove together. */
    static NextStep of(HostKeyHistory host, Cursor end, Outcome outcome, List<KeyOutcome> namesakes) {
        KeyOutcome own = host.outcome();
        if (outcome == Outcome.EXECUTED && (own == null || !host.isUnsettled())) {
            return own == null || own.outcome() != outcome ? NextStep.NOTHING : NextStep.after(own, Effect.ONCE);
        }
        boolean namesakeMayHaveRun = namesakes.stream().anyMatch(Advice::mayHaveRun);
        if (own == null) {
            return namesakeMayHaveRun ? NextStep.LOOK_UP_FIRST : NextStep.CHECK_RECORDS;
        }
        if (host.isUnsettled() && host.isOnce() && own.outcome() == Outcome.UNKNOWN) {
            return forKeyInDoubt(host, own, end);
        }
        if (namesakeMayHaveRun) {
            return NextStep.LOOK_UP_FIRST;
        }
        NextStep usual = NextStep.after(own, host.isRepeatable() ? Effect.REPEATABLE : Effect.ONCE);
        boolean isGone = host.isBelowFloor() && !host.isInWindow();
        if (usual == NextStep.USE_NEW_KEY || (isGone && usual != NextStep.NOTHING)) {
            // No device will check the new key against the old, so no other journal may have run it.
            boolean certain = own.outcome() == Outcome.NOT_EXECUTED && !host.wasStreamShared();
            return certain ? NextStep.USE_NEW_KEY : NextStep.CHECK_RECORDS;
        }
        return usual;
    }

    /** A timed key that was turned away for its twin is UNKNOWN only because of that twin. */
    private static boolean mayHaveRun(KeyOutcome namesake) {
        return namesake.outcome() != Outcome.NOT_EXECUTED && namesake.reason() != Reason.KEY_TIME_DIFFERS;
    }

    /** It keeps its place in the window until somebody settles it, whatever ended its last submission. */
    private static NextStep forKeyInDoubt(HostKeyHistory host, KeyOutcome own, Cursor end) {
        NextStep usual = NextStep.after(own, Effect.ONCE);
        if (usual == NextStep.MEND_CAUSE && own.resolvable()) {
            return usual;
        }
        boolean stillLive = host.isLive() && !end.isWriterGone();
        if (own.resolvable() || stillLive) {
            return NextStep.AWAIT_RESOLUTION;
        }
        return usual == NextStep.ACCOUNT_FOR_GAP ? usual : NextStep.INSPECT_DEVICE;
    }
}
