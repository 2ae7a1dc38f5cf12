package dev.detent.pdu;

import dev.detent.modbus.Identification;
import dev.detent.modbus.ModbusValues;
import java.util.EnumSet;
import java.util.HexFormat;
import java.util.Set;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;

/** Frames one request at a time, and looks for its reply in the bytes of one connection, however they are split. */
public abstract sealed class Framing permits TcpFraming, SerialFraming {
    /** What the bytes since the request amount to. */
    public enum ScanResult {
        NOTHING,
        /** {@link #exception} and {@link #result} say what it was. */
        REPLY,
        /** A reply whose end only a silence can show. Call {@link #onSilence} if no more bytes come. */
        REPLY_SO_FAR,
        /** A reply with another transaction id. The right one may still come. */
        OTHER_TRANSACTION,
        OTHER_UNIT,
        /** A reply that does not fit the request. */
        OTHER_REQUEST,
        /** Bytes that are no frame, and were skipped. */
        NOISE
    }

    /**
     * Hears of each sound reply that has no transaction id to say whose it is. A unit is the id in the reply, a length
     * is that of its PDU, and a function's code is without the bit that marks an exception.
     */
    public interface Tracker {
        /** The reply fits the awaited request. Returns false if it may be an earlier one's, and the wait goes on. */
        boolean onFittingReply(int unit, int length, int exception);

        /** The reply does not fit the awaited request, or none is awaited. */
        void onOtherReply(int unit, int functionCode, int length);

        /** Whether a unit on the line answers under this id, so that no other's reply can bear it. */
        boolean isTaken(int unit);
    }

    static final int MAX_FRAME = 260;

    /** The longest frame in ASCII, and its echo. */
    private static final int MAX_HEARD = 4 * MAX_FRAME;

    private static final int MAX_SHOWN = 40;

    final UnsafeBuffer outbound = new UnsafeBuffer(new byte[MAX_FRAME]);
    final UnsafeBuffer request = new UnsafeBuffer(outbound);
    final Tracker tracker;
    ModbusFunction function = ModbusFunction.READ_HOLDING;
    Set<Quirk> quirks = Set.of();
    int unit;

    /** Whether the request has yet to meet its reply. */
    boolean awaited;

    private final UnsafeBuffer frame = new UnsafeBuffer(outbound);
    private final byte[] replyBytes = new byte[MAX_FRAME];
    private final UnsafeBuffer reply = new UnsafeBuffer(replyBytes);
    private final UnsafeBuffer result = new UnsafeBuffer(replyBytes);

    /** The first bytes since the request, to say what was wrong with them. */
    private final UnsafeBuffer heard = new UnsafeBuffer(new byte[MAX_HEARD]);

    private int heardLength;

    Framing(Tracker tracker) {
        this.tracker = tracker;
    }

    /** Returns the whole frame for a request that {@link Pdu#isRequest} accepts, and from now on awaits its reply. */
    public final DirectBuffer frame(int toUnit, Set<Quirk> ofUnit, ModbusFunction ofFunction, DirectBuffer pdu) {
        unit = toUnit;
        quirks = ofUnit;
        function = ofFunction;
        awaited = true;
        heardLength = 0;
        request.wrap(outbound, headerLength(), pdu.capacity());
        request.putBytes(0, pdu, 0, pdu.capacity());
        frame.wrap(seal(), 0, frameLength(pdu.capacity()));
        return frame;
    }

    /** Takes the next bytes that arrived, also when no reply is awaited. */
    public final ScanResult accept(DirectBuffer bytes, int offset, int length) {
        boolean wasAwaited = awaited;
        ScanResult found = scan(bytes, offset, length);
        if (wasAwaited && found != ScanResult.REPLY) {
            int kept = Math.min(length, MAX_HEARD - heardLength);
            heard.putBytes(heardLength, bytes, offset, kept);
            heardLength += kept;
        }
        return found;
    }

    /** No byte has come for a while. */
    public ScanResult onSilence() {
        return ScanResult.NOTHING;
    }

    /** Gives the request up, so that its reply is no longer taken. */
    public void abandon() {
        awaited = false;
    }

    /** Whether the last request may change anything. */
    public final boolean mayWrite() {
        return function.writes();
    }

    /** The exception code of the last {@link ScanResult#REPLY}, or {@link Pdu#NO_EXCEPTION}. */
    public final int exception() {
        return Pdu.exception(reply);
    }

    /** What the last {@link ScanResult#REPLY} read, as {@link ModbusValues} or {@link Identification} takes it. */
    public final DirectBuffer result() {
        int start = function.maxRead() > 0 ? Pdu.READ_DATA : 1;
        int length = function.isConfirmed() ? 0 : reply.capacity() - start;
        if (length > 0 && function.isBitwise()) {
            int bits = Math.min(Pdu.quantityRead(request), Byte.SIZE * length);
            length = function.bytesFor(bits);
            replyBytes[start + length] = (byte) (Byte.SIZE * length - bits);
            length++;
        }
        result.wrap(replyBytes, start, length);
        return result;
    }

    /** The most bytes that the request and a normal reply to it put on a serial line. */
    public final int exchangeLength() {
        int length = replyLength();
        return frame.capacity() + frameLength(length == Pdu.ANY_LENGTH ? Pdu.MAX_LENGTH : length);
    }

    /** The last request and what came of it in place of a reply, in hex, or nothing if no byte came. */
    public final String describeExchange() {
        return heardLength == 0
                ? ""
                : "the request was " + show(frame, frame.capacity()) + ", and back came " + show(heard, heardLength);
    }

    /**
     * The fewest further quirks with which what came would have been the last request's reply, or none if there are no
     * such. It tries them out on framings of its own, so it is slow and changes nothing.
     */
    public final Set<Quirk> remedy() {
        Quirk[] all = Quirk.values();
        Set<Quirk> best = Set.of();
        for (int choice = 1; heardLength > 0 && choice < 1 << all.length; choice++) {
            Set<Quirk> more = EnumSet.noneOf(Quirk.class);
            for (int i = 0; i < all.length; i++) {
                if ((choice >> i & 1) != 0) {
                    more.add(all[i]);
                }
            }
            if ((best.isEmpty() || more.size() < best.size()) && wouldTakeWhatCame(more)) {
                best = more;
            }
        }
        // A reply that fitted as it was, and was passed over as an earlier request's, needs no remedy.
        return best.isEmpty() || wouldTakeWhatCame(Set.of()) ? Set.of() : best;
    }

    /** Whether only a read may be sent, because the line's echo of a write would pass for its reply. */
    public boolean mayEchoUnnoticed() {
        return false;
    }

    /** Forgets that the line was found to have no echo, because the replies that showed it may have been old. */
    public void doubtEcho() {}

    /** Forgets all that was found out about the line, because the next connection may lead to another. */
    public void forgetLine() {}

    /** Whether the connection must be replaced before the next request, because its ids are about to come round. */
    public boolean isSpent() {
        return false;
    }

    /** Starts on a new connection. */
    public abstract void reset();

    abstract int headerLength();

    abstract int frameLength(int pduLength);

    /** Completes the frame around the request, and returns the buffer that starts with it. */
    abstract DirectBuffer seal();

    abstract ScanResult scan(DirectBuffer bytes, int offset, int length);

    /** A framing that would send the last request just as this one did. */
    abstract Framing twin(Tracker itsTracker);

    final int requestCode() {
        return Pdu.u8(request, 0);
    }

    final int replyLength() {
        return Pdu.replyLength(function, request, quirks);
    }

    final boolean isFromUnit(int id) {
        return id == unit || (quirks.contains(Quirk.UNIT_ID) && !tracker.isTaken(id));
    }

    /** Keeps a reply for {@link #result}, and returns whether it fits the request. */
    final boolean fits(DirectBuffer bytes, int offset, int length) {
        reply.wrap(replyBytes, 0, length);
        reply.putBytes(0, bytes, offset, length);
        return Pdu.answers(function, request, reply, quirks);
    }

    private boolean wouldTakeWhatCame(Set<Quirk> more) {
        Set<Quirk> tried = EnumSet.noneOf(Quirk.class);
        tried.addAll(quirks);
        tried.addAll(more);
        Framing trial = twin(new Credulous(tracker));
        trial.frame(unit, tried, function, request);
        return trial.scan(heard, 0, heardLength) == ScanResult.REPLY || trial.onSilence() == ScanResult.REPLY;
    }

    private static String show(DirectBuffer buffer, int length) {
        byte[] bytes = new byte[Math.min(length, MAX_SHOWN)];
        buffer.getBytes(0, bytes);
        return HexFormat.ofDelimiter(" ").formatHex(bytes) + (length > MAX_SHOWN ? " ..." : "");
    }

    /** Takes any reply that fits, and tells the real tracker nothing. */
    private record Credulous(Tracker real) implements Tracker {
        @Override
        public boolean onFittingReply(int unit, int length, int exception) {
            return true;
        }

        @Override
        public void onOtherReply(int unit, int functionCode, int length) {}

        @Override
        public boolean isTaken(int unit) {
            return real.isTaken(unit);
        }
    }
}
