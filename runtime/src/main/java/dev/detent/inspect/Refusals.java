package dev.detent.inspect;

import dev.detent.api.Key;
import dev.detent.api.Outcome;
import dev.detent.api.Reason;
import dev.detent.inspect.KeyOutcome.Label;
import dev.detent.window.KeyWindow;
import dev.detent.window.KeyedRecord;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The keys of one stream that the ledger does not hold, and that may yet run: the host turned them away, the device
 * withdrew them, or they are text keys that left the window without having run.
 */
final class Refusals {
    /** No window bounds these keys, so all streams of a replay share one limit. */
    static final class Room {
        private static final int MAX_KEYS = 250_000;

        private int taken;
        private long denied;

        /** How often a key had to be left out. */
        long denied() {
            return denied;
        }

        private boolean take(boolean isWatched) {
            boolean fits = taken < MAX_KEYS || isWatched;
            if (fits) {
                taken++;
            } else {
                denied++;
            }
            return fits;
        }
    }

    /** How one such key last ended. */
    static final class Refusal extends KeyedRecord {
        private Outcome outcome = Outcome.NOT_EXECUTED;
        private Reason reason = Reason.REJECTED;
        private int operation;
        private int status;
        private int attempts;

        void set(Outcome newOutcome, Reason newReason, int newOperation, int newStatus, int newAttempts) {
            outcome = newOutcome;
            reason = newReason;
            operation = newOperation;
            status = newStatus;
            attempts = newAttempts;
        }

        KeyOutcome describe(Label label, Cursor cursor) {
            return new KeyOutcome(
                    label,
                    high(),
                    low(),
                    cursor.operation(operation),
                    outcome,
                    reason,
                    cursor.mayLackRecordsAfter(this),
                    status,
                    null,
                    attempts,
                    false,
                    false,
                    false,
                    stampedUtcNs());
        }

        @Override
        protected void reset() {
            // Whoever adds a refusal sets every field.
        }
    }

    private final Room room;
    private final KeyWindow<Refusal> numbered = new KeyWindow<>(Refusal::new);

    /** A text key's number can change, so these go by the key itself. */
    private final Map<Key, Refusal> texts = new LinkedHashMap<>();

    Refusals(Room room) {
        this.room = room;
    }

    /** Returns null if there is no room for another. There is always room for a key that is watched. */
    @Nullable
    Refusal findOrAdd(long high, long low, boolean isWatched) {
        return numbered.find(high, low) != null || room.take(isWatched) ? numbered.findOrAdd(high, low) : null;
    }

    @Nullable
    Refusal findOrAdd(Key text, boolean isWatched) {
        return texts.containsKey(text) || room.take(isWatched)
                ? texts.computeIfAbsent(text, key -> new Refusal())
                : null;
    }

    void remove(long high, long low) {
        if (numbered.find(high, low) != null) {
            numbered.remove(high, low);
            room.taken--;
        }
    }

    void remove(Key text) {
        room.taken -= texts.remove(text) == null ? 0 : 1;
    }

    /** Those that are not text, in order. */
    KeyWindow<Refusal> numbered() {
        return numbered;
    }

    void forEachText(BiConsumer<Key, Refusal> action) {
        texts.forEach(action);
    }
}
