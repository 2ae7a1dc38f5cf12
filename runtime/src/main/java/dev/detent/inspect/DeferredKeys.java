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
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Queue;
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

    /** What the keys of one Intents record share. Their numbers go from the end of the run before it to its own. */
    private record Intents(long end, long utcNs, long memoryId, int operation, boolean once) {}

    /** The same for a Successes record, with a copy of its entries. */
    @SuppressWarnings("ArrayRecordComponent") // It is never compared or hashed.
    private record Successes(long end, long utcNs, byte[] entries) {}

    private final HostLedger ledger;
    private final ReplayedStream stream;
    private final Cursor cursor;
    private final RunReader entries = new RunReader();
    private final Queue<Intents> intents = new ArrayDeque<>();
    private final Queue<Successes> successes = new ArrayDeque<>();

    /** Walks the oldest run of successes. Its next entry is that of the first key. */
    private final RunReader results = new RunReader();

    private final ByteCopy result = new ByteCopy();

    // Keys are numbered as they come. Those from first up to firstLive have succeeded, and the rest up to end are live.
    private long first;
    private long firstLive;
    private long end;

    // Three rings, which hold each key at its number. Their length is a power of two, or 0.
    private long[] highs = {};
    private long[] lows = {};
    private boolean[] delivered = {};

    private long keysToPass;

    DeferredKeys(HostLedger ledger, ReplayedStream stream, Cursor cursor) {
        this.ledger = ledger;
        this.stream = stream;
        this.cursor = cursor;
    }

    boolean isEmpty() {
        return first == end;
    }

    /** Returns how many keys it took: all of the run's, or else none, and then the record is for the ledger. */
    int takeIntents(IntentsDecoder record) {
        HostStream known = ledger.streams().get(stream.index());
        if (keysToPass > 0 || known.keyKind().code() != record.keyKind()) {
            return decline(record.buffer(), record.limit());
        }
        long next = addAscending(entries.wrap(record.buffer(), record.limit()));
        if (next == end || !areNew(end, next - 1, known.keys())) {
            return decline(record.buffer(), record.limit());
        }
        int count = (int) (next - end);
        end = next;
        intents.add(
                new Intents(end, cursor.utcNs(), record.memoryId(), record.operation(), record.once() == Switch.ON));
        return count;
    }

    /** Puts the keys after the end, and returns the end that they would make. That is the old one unless they ascend. */
    private long addAscending(RunReader run) {
        long next = end;
        long high = isEmpty() ? 0 : highs[slot(end - 1)];
        long low = isEmpty() ? 0 : lows[slot(end - 1)];
        for (; run.next(); next++) {
            if (KeyedRecord.compare(high, low, run.keyHigh(), run.keyLow()) >= 0 && next != first) {
                return end;
            }
            if (next - first == lows.length) {
                grow();
            }
            high = run.keyHigh();
            low = run.keyLow();
            highs[slot(next)] = high;
            lows[slot(next)] = low;
        }
        return next;
    }

    private boolean areNew(long lowest, long highest, KeyWindow<?> window) {
        int from = slot(lowest);
        int to = slot(highest);
        return window.rank(highs[from], lows[from]) == window.size()
                && !stream.hasKeysOfInterest(highs[from], lows[from], highs[to], lows[to]);
    }

    /** Returns how many keys it took, as {@link #takeIntents} does. */
    int takeSuccesses(SuccessesDecoder record) {
        long next =
                match(entries.wrap(record.buffer(), record.limit()), firstLive, end, record.delivered() == Switch.ON);
        if (next == firstLive) {
            return decline(record.buffer(), record.limit());
        }
        byte[] copy = new byte[SuccessesDecoder.resultsHeaderLength() + record.resultsLength()];
        record.buffer().getBytes(record.limit(), copy);
        if (successes.isEmpty()) {
            results.wrap(copy, 0);
        }
        successes.add(new Successes(next, cursor.utcNs(), copy));
        int count = (int) (next - firstLive);
        firstLive = next;
        return count;
    }

    /** Returns how many keys it took, as {@link #takeIntents} does. */
    int takeDeliveries(DeliveriesDecoder record) {
        RunReader run = entries.wrap(record.buffer(), record.limit());
        long from = run.next() ? rankAbove(run.keyHigh(), run.keyLow()) - 1 : -1;
        long next = from < first ? from : match(entries.wrap(record.buffer(), record.limit()), from, firstLive, true);
        return next == from ? decline(record.buffer(), record.limit()) : (int) (next - from);
    }

    /**
     * If the run's keys are those from one number on, and all before the limit, returns the number after them. Otherwise it
     * returns the first. Marking some keys by then does no harm, because the ledger will do the same to all of them.
     */
    private long match(RunReader run, long from, long limit, boolean areDelivered) {
        long next = from;
        for (; run.next(); next++) {
            int slot = slot(next);
            if (next >= limit || lows[slot] != run.keyLow() || highs[slot] != run.keyHigh()) {
                return from;
            }
            delivered[slot] = areDelivered;
        }
        return next;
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
        if (!isEmpty() && compare(first, high, low) <= 0) {
            release();
        }
    }

    /** Makes way for the record, unless the keys that it takes from here are the lowest and have succeeded. */
    void prepareToForget(ForgotDecoder record) {
        long until = rankAbove(record.lastHigh(), record.lastLow());
        if (until > firstLive || (until > first && compare(first, record.firstHigh(), record.firstLow()) < 0)) {
            release();
        }
    }

    /** Hands over the keys that the record makes leave the window. */
    void forget(ForgotDecoder record, Consumer<KeyOutcome> outcomes) {
        long until = rankAbove(record.lastHigh(), record.lastLow());
        stream.counts().addSuccesses((int) (until - first));
        while (first < until) {
            Intents intent = intents.element();
            Successes success = successes.element();
            handOver(Math.min(until, Math.min(intent.end(), success.end())), intent, success.utcNs(), outcomes);
            dropSpentRuns();
        }
    }

    private void handOver(long until, Intents intent, long utcNs, Consumer<KeyOutcome> outcomes) {
        KeyOutcome.Label label = stream.label();
        String operation = cursor.operation(intent.operation());
        for (; first < until; first++) {
            ByteCopy bytes = nextResult();
            outcomes.accept(new KeyOutcome(
                    label,
                    results.keyHigh(),
                    results.keyLow(),
                    operation,
                    Outcome.EXECUTED,
                    Reason.COMPLETED,
                    false,
                    0,
                    bytes,
                    1,
                    false,
                    false,
                    intent.once() && !delivered[slot(first)],
                    utcNs));
        }
    }

    private ByteCopy nextResult() {
        results.next();
        result.set(results.bytes(), results.offset(), results.length());
        return result;
    }

    private void dropSpentRuns() {
        if (intents.element().end() == first) {
            intents.remove();
        }
        if (!successes.isEmpty() && successes.element().end() == first) {
            successes.remove();
            if (!successes.isEmpty()) {
                results.wrap(successes.element().entries(), 0);
            }
        }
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
        while (first < end) {
            releaseIntent(intents.element(), buffer);
            if (first < firstLive) {
                releaseSuccess(successes.element(), buffer);
            }
            first++;
            dropSpentRuns();
        }
        firstLive = end;
        cursor.stampRecordsWith(cursor.utcNs());
    }

    private void releaseIntent(Intents run, ExpandableArrayBuffer buffer) {
        IntentEncoder record = new IntentEncoder();
        record.wrapAndApplyHeader(buffer, 0, new MessageHeaderEncoder()).stream(stream.index())
                .keyHigh(highs[slot(first)])
                .keyLow(lows[slot(first)])
                .fingerprint(HostKey.LOST_FINGERPRINT)
                .memoryId(run.memoryId())
                .startWithinNs(0)
                .operation(run.operation())
                .keyKind(ledger.streams().get(stream.index()).keyKind().code())
                .once(run.once() ? Switch.ON : Switch.OFF)
                .putPayload(ByteCopy.EMPTY, 0, 0);
        cursor.stampRecordsWith(run.utcNs());
        ledger.onRecord(buffer, 0, record.limit());
    }

    private void releaseSuccess(Successes run, ExpandableArrayBuffer buffer) {
        SettledEncoder record = new SettledEncoder();
        record.wrapAndApplyHeader(buffer, 0, new MessageHeaderEncoder()).stream(stream.index())
                .keyHigh(highs[slot(first)])
                .keyLow(lows[slot(first)])
                .memoryId(HostKey.NOT_IN_DOUBT)
                .status(0)
                .attempts(1)
                .outcome(Outcome.EXECUTED.code())
                .reason(Reason.COMPLETED.code())
                .flags()
                .clear()
                .delivered(delivered[slot(first)]);
        ByteCopy bytes = nextResult();
        record.putResult(bytes.array(), 0, bytes.length());
        cursor.stampRecordsWith(run.utcNs());
        ledger.onRecord(buffer, 0, record.limit());
    }

    /** The number of the lowest key that is above this one, or the end. */
    private long rankAbove(long high, long low) {
        long from = first;
        long to = end;
        while (from < to) {
            long middle = (from + to) >>> 1;
            if (compare(middle, high, low) <= 0) {
                from = middle + 1;
            } else {
                to = middle;
            }
        }
        return from;
    }

    private int compare(long number, long high, long low) {
        return KeyedRecord.compare(highs[slot(number)], lows[slot(number)], high, low);
    }

    private int slot(long number) {
        return (int) number & (lows.length - 1);
    }

    /** A full ring that is written out twice has each key where a ring of twice the length needs it. */
    private void grow() {
        int length = lows.length;
        highs = Arrays.copyOf(highs, Math.max(1, 2 * length));
        lows = Arrays.copyOf(lows, highs.length);
        delivered = Arrays.copyOf(delivered, highs.length);
        System.arraycopy(highs, 0, highs, length, length);
        System.arraycopy(lows, 0, lows, length, length);
        System.arraycopy(delivered, 0, delivered, length, length);
    }
}
