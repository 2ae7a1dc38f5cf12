package dev.detent.inspect;

import dev.detent.api.Outcome;
import dev.detent.api.Reason;
import dev.detent.hotpath.ByteCopy;
import dev.detent.ledger.HostKey;
import dev.detent.ledger.HostLedger;
import dev.detent.ledger.HostStream;
import dev.detent.record.DeliveriesDecoder;
import dev.detent.record.ForgotDecoder;
import dev.detent.record.IntentEncoder;
import dev.detent.record.IntentsDecoder;
import dev.detent.record.MessageHeaderEncoder;
import dev.detent.record.SettledEncoder;
import dev.detent.record.SuccessesDecoder;
import dev.detent.record.Switch;
import dev.detent.run.RunReader;
import dev.detent.window.KeyWindow;
import dev.detent.window.KeyedRecord;
import java.util.function.Consumer;
import org.agrona.DirectBuffer;
import org.agrona.ExpandableArrayBuffer;

/**
 * The highest keys of one stream of a host, kept from the ledger for as long as all goes well with them.
 *
 * <p>Most keys arrive in runs in ascending order, succeed in that order, and leave the window in that order. A plain
 * queue can follow that at a fraction of the ledger's cost. Whatever else reaches one of them first {@linkplain #release
 * releases} them all to the ledger, so the rules for trouble are written only there.
 */
final class DeferredKeys {
    /** After a release, this many keys for each released one go straight to the ledger, so that releases stay cheap. */
    private static final int BACK_OFF = 4;

    /** It is in no window, and is a keyed record only for the way in which that holds a result. */
    private static final class Slot extends KeyedRecord {
        private long keyHigh;
        private long keyLow;
        private long memoryId;
        private long utcNs;
        private int operation;
        private boolean once;
        private boolean delivered;

        private int compareKeyTo(long otherHigh, long otherLow) {
            return compare(keyHigh, keyLow, otherHigh, otherLow);
        }

        @Override
        protected void reset() {
            // Whoever takes a slot sets every field.
        }
    }

    private final HostLedger ledger;
    private final ReplayedStream stream;
    private final Cursor cursor;
    private final RunReader entries = new RunReader();
    private final ByteCopy result = new ByteCopy();

    /** Its length is a power of two, or 0. */
    private Slot[] ring = {};

    // Keys are numbered as they come. Those from first up to firstLive have succeeded, and the rest up to end are live.
    private long first;
    private long firstLive;
    private long end;

    private long keysToPass;

    DeferredKeys(HostLedger ledger, ReplayedStream stream, Cursor cursor) {
        this.ledger = ledger;
        this.stream = stream;
        this.cursor = cursor;
    }

    boolean isEmpty() {
        return first == end;
    }

    /** This and the next two return how many keys they took: all of the run's, or else none, and it is for the ledger. */
    int takeIntents(IntentsDecoder record) {
        HostStream known = ledger.streams().get(stream.index());
        RunReader run = entries.wrap(record.buffer(), record.limit());
        if (keysToPass > 0 || known.keyKind().code() != record.keyKind()) {
            return decline(record.buffer(), record.limit());
        }
        long memoryId = record.memoryId();
        long utcNs = cursor.utcNs();
        int operation = record.operation();
        boolean once = record.once() == Switch.ON;
        Slot previous = isEmpty() ? null : at(end - 1);
        long next = end;
        for (; run.next(); next++) {
            if (previous != null
                    && !KeyedRecord.isBelow(previous.keyHigh, previous.keyLow, run.keyHigh(), run.keyLow())) {
                return decline(record.buffer(), record.limit());
            }
            if (next - first == ring.length) {
                grow();
            }
            Slot key = at(next);
            key.keyHigh = run.keyHigh();
            key.keyLow = run.keyLow();
            key.memoryId = memoryId;
            key.utcNs = utcNs;
            key.operation = operation;
            key.once = once;
            previous = key;
        }
        if (next == end || !areNew(at(end), at(next - 1), known.keys())) {
            return decline(record.buffer(), record.limit());
        }
        int count = (int) (next - end);
        end = next;
        return count;
    }

    private boolean areNew(Slot lowest, Slot highest, KeyWindow<?> window) {
        return window.rank(lowest.keyHigh, lowest.keyLow) == window.size()
                && !stream.hasKeysOfInterest(lowest.keyHigh, lowest.keyLow, highest.keyHigh, highest.keyLow);
    }

    int takeSuccesses(SuccessesDecoder record) {
        RunReader run = entries.wrap(record.buffer(), record.limit());
        boolean delivered = record.delivered() == Switch.ON;
        long utcNs = cursor.utcNs();
        long next = firstLive;
        for (; run.next(); next++) {
            Slot key = next == end ? null : at(next);
            if (key == null || key.keyLow != run.keyLow() || key.keyHigh != run.keyHigh()) {
                return decline(record.buffer(), record.limit());
            }
            // This does no harm if the run is declined further on, because the ledger then applies all of it.
            key.setContent(run.bytes(), run.offset(), run.length());
            key.utcNs = utcNs;
            key.delivered = delivered;
        }
        int count = (int) (next - firstLive);
        firstLive = next;
        return count;
    }

    int takeDeliveries(DeliveriesDecoder record) {
        RunReader run = entries.wrap(record.buffer(), record.limit());
        int count = 0;
        for (long next = first; run.next(); count++) {
            next = count == 0 ? rankAbove(run.keyHigh(), run.keyLow()) - 1 : next + 1;
            if (next < first || next >= firstLive || at(next).compareKeyTo(run.keyHigh(), run.keyLow()) != 0) {
                // The keys so far will be delivered twice, which changes nothing.
                return decline(record.buffer(), record.limit());
            }
            at(next).delivered = true;
        }
        return count;
    }

    /** Makes way for a run that the ledger is to apply. That may go ahead of the keys here only if it lies below them. */
    private int decline(DirectBuffer buffer, int entriesOffset) {
        if (isEmpty() && keysToPass <= 0) {
            return 0;
        }
        for (RunReader run = entries.wrap(buffer, entriesOffset); run.next(); keysToPass--) {
            releaseIfReached(run.keyHigh(), run.keyLow());
        }
        return 0;
    }

    /** Makes way for a record that concerns this key. */
    void releaseIfReached(long high, long low) {
        if (!isEmpty() && at(first).compareKeyTo(high, low) <= 0) {
            release();
        }
    }

    /** Makes way for the record, unless the keys that it takes from here are the lowest and have succeeded. */
    void prepareToForget(ForgotDecoder record) {
        long until = rankAbove(record.lastHigh(), record.lastLow());
        if (until > firstLive || (until > first && at(first).compareKeyTo(record.firstHigh(), record.firstLow()) < 0)) {
            release();
        }
    }

    /** Hands over the keys that the record makes leave the window. */
    void forget(ForgotDecoder record, Consumer<KeyOutcome> outcomes) {
        long until = rankAbove(record.lastHigh(), record.lastLow());
        stream.counts().addSuccesses((int) (until - first));
        KeyOutcome.Label label = stream.label();
        int operation = -1;
        String name = "";
        for (long next = first; next < until; next++) {
            Slot key = at(next);
            if (key.operation != operation) {
                operation = key.operation;
                name = cursor.operation(operation);
            }
            outcomes.accept(new KeyOutcome(
                    label,
                    key.keyHigh,
                    key.keyLow,
                    name,
                    Outcome.EXECUTED,
                    Reason.COMPLETED,
                    false,
                    0,
                    key.copyContentTo(result),
                    1,
                    false,
                    false,
                    key.once && !key.delivered,
                    key.utcNs));
        }
        first = until;
    }

    /**
     * Gives the ledger each key as the records of a lone command. They lack what a replay reads only for watched keys,
     * which are never deferred.
     */
    void release() {
        if (isEmpty()) {
            return;
        }
        keysToPass = BACK_OFF * (end - first);
        ExpandableArrayBuffer buffer = new ExpandableArrayBuffer();
        MessageHeaderEncoder header = new MessageHeaderEncoder();
        IntentEncoder intent = new IntentEncoder();
        SettledEncoder settled = new SettledEncoder();
        for (; first < end; first++) {
            Slot key = at(first);
            cursor.stampRecordsWith(key.utcNs);
            intent.wrapAndApplyHeader(buffer, 0, header).stream(stream.index())
                    .keyHigh(key.keyHigh)
                    .keyLow(key.keyLow)
                    .fingerprint(HostKey.LOST_FINGERPRINT)
                    .memoryId(key.memoryId)
                    .startWithinNs(0)
                    .operation(key.operation)
                    .keyKind(ledger.streams().get(stream.index()).keyKind().code())
                    .once(key.once ? Switch.ON : Switch.OFF)
                    .putPayload(ByteCopy.EMPTY, 0, 0);
            ledger.onRecord(buffer, 0, intent.limit());
            if (first < firstLive) {
                settled.wrapAndApplyHeader(buffer, 0, header).stream(stream.index())
                        .keyHigh(key.keyHigh)
                        .keyLow(key.keyLow)
                        .memoryId(HostKey.NOT_IN_DOUBT)
                        .status(0)
                        .attempts(1)
                        .outcome(Outcome.EXECUTED.code())
                        .reason(Reason.COMPLETED.code())
                        .flags()
                        .clear()
                        .delivered(key.delivered);
                settled.putResult(key.copyContentTo(result).array(), 0, key.contentLength());
                ledger.onRecord(buffer, 0, settled.limit());
            }
        }
        firstLive = end;
        cursor.stampRecordsWith(cursor.utcNs());
    }

    /** The number of the lowest key that is above this one, or the end. */
    private long rankAbove(long high, long low) {
        long from = first;
        long to = end;
        while (from < to) {
            long middle = (from + to) >>> 1;
            if (at(middle).compareKeyTo(high, low) <= 0) {
                from = middle + 1;
            } else {
                to = middle;
            }
        }
        return from;
    }

    private Slot at(long number) {
        return ring[(int) number & (ring.length - 1)];
    }

    private void grow() {
        Slot[] larger = new Slot[Math.max(1, 2 * ring.length)];
        for (long number = first; number < first + larger.length; number++) {
            larger[(int) number & (larger.length - 1)] = number < first + ring.length ? at(number) : new Slot();
        }
        ring = larger;
    }
}
