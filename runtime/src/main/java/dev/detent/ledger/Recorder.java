package dev.detent.ledger;

import dev.detent.bytes.ArrayBuffer;
import dev.detent.record.BeganEncoder;
import dev.detent.record.ForgotEncoder;
import dev.detent.record.HaltedEncoder;
import dev.detent.record.MessageHeaderEncoder;
import dev.detent.record.OpenedEncoder;
import dev.detent.record.OperationNamedEncoder;
import dev.detent.record.StreamNamedEncoder;
import dev.detent.record.Switch;
import dev.detent.window.KeyWindow;
import dev.detent.window.KeyedRecord;
import java.util.function.Predicate;

/** Writes the records that host and device have in common. */
public abstract class Recorder {
    /** Covers the header, the fixed fields and the length prefixes of any record. */
    static final int FIXED_LENGTH = 128;

    private static final int MAX_TEXT_CHARS = 4096;

    final MessageHeaderEncoder header = new MessageHeaderEncoder();
    final ArrayBuffer buffer;
    private final RecordOutput output;
    private final ForgotEncoder forgot = new ForgotEncoder();
    private final HaltedEncoder latch = new HaltedEncoder();
    private int offset;

    Recorder(RecordOutput output) {
        this.output = output;
        this.buffer = output.buffer();
    }

    public final void opened(long instance, long epoch, String settings) {
        add(new OpenedEncoder()
                .wrapAndApplyHeader(buffer, claim(settings), header)
                .instance(instance)
                .epoch(epoch)
                .settings(clip(settings))
                .limit());
    }

    final void began(long journalId, long instance, long epoch, long markOffset, long firstMark) {
        add(new BeganEncoder()
                .wrapAndApplyHeader(buffer, claim(0), header)
                .journalId(journalId)
                .instance(instance)
                .epoch(epoch)
                .leap(markOffset)
                .firstMark(firstMark)
                .limit());
    }

    public final void operationNamed(int operation, String name) {
        add(new OperationNamedEncoder()
                .wrapAndApplyHeader(buffer, claim(name), header)
                .operation(operation)
                .name(name)
                .limit());
    }

    final void streamNamed(int stream, int device, short kind, String name) {
        add(new StreamNamedEncoder()
                .wrapAndApplyHeader(buffer, claim(name), header).stream(stream)
                        .device(device)
                        .kind(kind)
                        .name(name)
                        .limit());
    }

    /**
     * Makes room in a window for one more key, by forgetting its lowest, or returns false. The bound keeps the floor
     * under the keys that are still in use, and so keeps one stray huge key from ever becoming the floor.
     *
     * @param remembered how many keys the window is to remember, with the new one
     */
    public final <R extends KeyedRecord> boolean makeRoom(
            int stream, KeyWindow<R> keys, int remembered, long boundHigh, long boundLow, Predicate<R> forgettable) {
        int capacity = KeyWindow.capacityFor(remembered);
        while (keys.size() >= capacity) {
            if (!forgetLowest(stream, keys, keys.size() - remembered + 1, boundHigh, boundLow, forgettable)) {
                return false;
            }
        }
        return true;
    }

    /** Forgets the lowest neighbours that it may, up to this many and below the bound. Returns false if there are none. */
    public final <R extends KeyedRecord> boolean forgetLowest(
            int stream, KeyWindow<R> keys, int most, long boundHigh, long boundLow, Predicate<R> forgettable) {
        int from = 0;
        while (isBelow(keys, from, boundHigh, boundLow) && !forgettable.test(keys.at(from))) {
            from++;
        }
        if (most <= 0 || !isBelow(keys, from, boundHigh, boundLow)) {
            return false;
        }
        int last = from;
        while (last + 1 < from + most
                && isBelow(keys, last + 1, boundHigh, boundLow)
                && forgettable.test(keys.at(last + 1))) {
            last++;
        }
        keys.expect(last);
        forgot(
                stream,
                keys.at(from).high(),
                keys.at(from).low(),
                keys.at(last).high(),
                keys.at(last).low());
        return true;
    }

    private static boolean isBelow(KeyWindow<?> keys, int rank, long high, long low) {
        return rank < keys.size()
                && KeyedRecord.isBelow(keys.at(rank).high(), keys.at(rank).low(), high, low);
    }

    final void forgot(int stream, long firstHigh, long firstLow, long lastHigh, long lastLow) {
        add(forgot.wrapAndApplyHeader(buffer, claim(0), header).stream(stream)
                .firstHigh(firstHigh)
                .firstLow(firstLow)
                .lastHigh(lastHigh)
                .lastLow(lastLow)
                .limit());
    }

    public final void halted(int device, boolean halted) {
        add(latch.wrapAndApplyHeader(buffer, claim(0), header)
                .device(device)
                .latch(asSwitch(halted))
                .limit());
    }

    final void floor(int stream, KeyWindow<?> keys) {
        if (keys.hasFloor()) {
            forgot(stream, keys.floorHigh(), keys.floorLow(), keys.floorHigh(), keys.floorLow());
        }
    }

    final int claim(int variableLength) {
        offset = output.claim(FIXED_LENGTH + variableLength);
        return offset;
    }

    final int claim(String text) {
        return claim(3 * clip(text).length());
    }

    final void add(int limit) {
        output.add(offset, limit - offset);
    }

    final void addApplied(int limit) {
        output.addApplied(offset, limit - offset);
    }

    static String clip(String text) {
        return text.length() <= MAX_TEXT_CHARS ? text : text.substring(0, MAX_TEXT_CHARS);
    }

    static Switch asSwitch(boolean on) {
        return on ? Switch.ON : Switch.OFF;
    }
}
