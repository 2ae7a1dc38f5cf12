package dev.detent.inspect;

import dev.detent.api.Key;
import dev.detent.api.KeyKind;
import dev.detent.api.Reason;
import dev.detent.inspect.KeyOutcome.Label;
import dev.detent.ledger.HostKey;
import dev.detent.window.KeyWindow;
import dev.detent.window.KeyedRecord;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What a replay keeps of one stream, beside the ledger's own state. */
final class ReplayedStream {
    private static final class Watch extends KeyedRecord {
        private @Nullable KeyHistory history;

        @Override
        protected void reset() {
            history = null;
        }
    }

    private final int index;

    /** The ledger is asked each time, because it gives a device's stream a new window when that is retired. */
    private final Supplier<KeyWindow<?>> keys;

    private final BooleanSupplier holdsText;
    private final SummaryBuilder.Counts counts;
    private final Refusals refusals;
    private final KeyWindow<Watch> watches = new KeyWindow<>(Watch::new);
    private final Map<Key, KeyHistory> textWatches = new HashMap<>();
    private Label label;

    ReplayedStream(
            int index,
            Label label,
            Supplier<KeyWindow<?>> keys,
            BooleanSupplier holdsText,
            SummaryBuilder.Counts counts,
            Refusals refusals) {
        this.index = index;
        this.label = label;
        this.keys = keys;
        this.holdsText = holdsText;
        this.counts = counts;
        this.refusals = refusals;
    }

    /**
     * The text key that a record in a stream of text stands for, or null if that key has a later number by now. If damage
     * has taken its text, it has the name that a repair would give it.
     */
    static @Nullable Key textOf(KeyedRecord record) {
        HostKey key = (HostKey) record;
        boolean isVoid = key.reason() == Reason.KEY_SPENT;
        return key.textKey() != null || isVoid ? key.textKey() : Key.text("lost-key-" + key.low());
    }

    int index() {
        return index;
    }

    /** The ledger's window. */
    KeyWindow<?> keys() {
        return keys.get();
    }

    /** Only a host knows that keys are text. */
    boolean holdsText() {
        return holdsText.getAsBoolean();
    }

    SummaryBuilder.Counts counts() {
        return counts;
    }

    Refusals refusals() {
        return refusals;
    }

    Label label() {
        return label;
    }

    Label label(Key text) {
        return new Label(label.device(), label.stream(), KeyKind.TEXT, text);
    }

    void setKeyKind(KeyKind kind) {
        if (kind != label.kind()) {
            label = new Label(label.device(), label.stream(), kind, null);
        }
    }

    void watch(KeyHistory history) {
        Key key = history.name().key();
        if (history.isText()) {
            textWatches.put(key, history);
        } else {
            watches.findOrAdd(key.high(), key.low()).history = history;
        }
    }

    /** The history of the key that has this record, or null if its story was not asked for. */
    @Nullable
    KeyHistory history(long high, long low) {
        if (!textWatches.isEmpty() && holdsText()) {
            KeyedRecord record = keys().find(high, low);
            return record == null ? null : textWatches.get(textOf(record));
        }
        Watch watch = watches.find(high, low);
        return watch == null || holdsText() ? null : watch.history;
    }

    @Nullable
    KeyHistory history(Key text) {
        return textWatches.get(text);
    }

    /** Whether any key is watched or has been refused, so that records of it concern more than the ledger. */
    boolean hasKeysOfInterest() {
        return watches.size() > 0
                || !textWatches.isEmpty()
                || refusals.numbered().size() > 0;
    }

    /** Whether such a key lies between these two, or is one of them. */
    boolean hasKeysOfInterest(long firstHigh, long firstLow, long lastHigh, long lastLow) {
        KeyWindow<?> refused = refusals.numbered();
        return watches.rank(firstHigh, firstLow) != watches.rankAbove(lastHigh, lastLow)
                || refused.rank(firstHigh, firstLow) != refused.rankAbove(lastHigh, lastLow);
    }
}
