package dev.detent.pdu;

import static java.nio.ByteOrder.BIG_ENDIAN;

import java.util.HexFormat;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * Modbus ASCII: a colon, then the unit, the request and a sum in hex, then CR and LF. A colon always starts a frame
 * afresh, and whatever is outside a sound one is skipped.
 */
public final class AsciiFraming extends SerialFraming {
    /** The unit and the sum. */
    private static final int OVERHEAD = 2;

    private static final int READ_FRAME = OVERHEAD + 5;
    private static final int LONGEST_TEXT = 3 + 2 * (OVERHEAD + Pdu.MAX_LENGTH);
    private static final HexFormat HEX = HexFormat.of().withUpperCase();

    private final UnsafeBuffer textOut = new UnsafeBuffer(new byte[LONGEST_TEXT]);
    private final UnsafeBuffer textIn = new UnsafeBuffer(new byte[LONGEST_TEXT]);
    private final UnsafeBuffer inbound = new UnsafeBuffer(new byte[MAX_FRAME]);
    private int filled;

    /** Whether the frame that is coming in began before the request was sent, and so is not its reply. */
    private boolean early;

    public AsciiFraming(Echo configured, Tracker tracker) {
        super(configured, tracker);
    }

    @Override
    public void reset() {
        filled = 0;
        awaited = false;
    }

    @Override
    int frameLength(int pduLength) {
        return 3 + 2 * (OVERHEAD + pduLength);
    }

    @Override
    DirectBuffer seal() {
        onRequest();
        early = filled > 0;
        int length = OVERHEAD + request.capacity();
        outbound.putByte(length - 1, (byte) -sum(outbound, length - 1));
        textOut.putByte(0, (byte) ':');
        for (int i = 0; i < length; i++) {
            textOut.putByte(1 + 2 * i, (byte) HEX.toHighHexDigit(outbound.getByte(i)));
            textOut.putByte(2 + 2 * i, (byte) HEX.toLowHexDigit(outbound.getByte(i)));
        }
        textOut.putByte(1 + 2 * length, (byte) '\r');
        textOut.putByte(2 + 2 * length, (byte) '\n');
        return textOut;
    }

    @Override
    Framing twin(Tracker itsTracker) {
        return new AsciiFraming(echo(), itsTracker);
    }

    @Override
    ScanResult scan(DirectBuffer bytes, int offset, int length) {
        boolean wasAwaited = awaited;
        for (int at = offset; at < offset + length; at++) {
            byte next = bytes.getByte(at);
            if (next == ':' || filled == LONGEST_TEXT) {
                skipText();
            }
            textIn.putByte(filled++, next);
            if (textIn.getByte(0) != ':' || (next == '\n' && !takeFrame())) {
                skipText();
            }
        }
        return wasAwaited && !awaited ? ScanResult.REPLY : ScanResult.NOTHING;
    }

    private void skipText() {
        for (int i = 0; i < filled; i++) {
            onSkipped(textIn.getByte(i));
        }
        filled = 0;
        early = false;
    }

    /** Returns false unless the text is a sound frame, and the echo or a reply that fits. */
    private boolean takeFrame() {
        int length = decode();
        if (length <= OVERHEAD || sum(inbound, length) != 0) {
            return false;
        }
        int from = Pdu.u8(inbound, 0);
        int pduLength = length - OVERHEAD;
        if (length == READ_FRAME && takeLateEcho(inbound.getLong(0, BIG_ENDIAN), length)) {
            filled = 0;
        } else if (awaited && !early && mayBeEcho() && isRequest(pduLength)) {
            onEcho();
            filled = 0;
        } else if (awaited && !early && !mustBeEcho() && isFromUnit(from) && fits(inbound, 1, pduLength)) {
            onFittingReply(from, pduLength);
            filled = 0;
        } else if (!isRead(pduLength)) {
            tracker.onOtherReply(from, Pdu.u8(inbound, 1) & ~Pdu.EXCEPTION_BIT, pduLength);
        }
        early &= filled > 0;
        return filled == 0;
    }

    private boolean isRequest(int pduLength) {
        return pduLength == request.capacity() && Pdu.startAlike(outbound, inbound, 0, 1 + pduLength);
    }

    /** Whether the frame is a request to read, such as a late echo, and so no reply at all. */
    private boolean isRead(int pduLength) {
        return pduLength == READ_FRAME - OVERHEAD
                && Pdu.u8(inbound, 1) <= ModbusFunction.READ_INPUT.code()
                && Pdu.announcedLength(inbound, 1, pduLength) != pduLength;
    }

    /** Returns how many bytes the text stands for, or 0 if it is not pairs of hex digits before CR and LF. */
    private int decode() {
        if (filled % 2 == 0 || filled < 3 || textIn.getByte(filled - 2) != '\r') {
            return 0;
        }
        int length = (filled - 3) / 2;
        for (int i = 0; i < length; i++) {
            int high = Pdu.u8(textIn, 1 + 2 * i);
            int low = Pdu.u8(textIn, 2 + 2 * i);
            if (!HexFormat.isHexDigit(high) || !HexFormat.isHexDigit(low)) {
                return 0;
            }
            inbound.putByte(i, (byte) (HexFormat.fromHexDigit(high) << 4 | HexFormat.fromHexDigit(low)));
        }
        return length;
    }

    private static byte sum(DirectBuffer bytes, int length) {
        int sum = 0;
        for (int i = 0; i < length; i++) {
            sum += bytes.getByte(i);
        }
        return (byte) sum;
    }
}
