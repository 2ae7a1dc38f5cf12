package dev.detent.pdu;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * Modbus RTU: a unit before each request, and a CRC after it. USB adapters and TCP do not keep the silences between
 * frames, so a reply is found by the length that the request implies, and whatever comes before it is skipped. Only one
 * that neither the request nor the reply itself gives the length of has to end in a silence.
 */
public final class RtuFraming extends SerialFraming {
    private static final int CRC_LENGTH = 2;
    static final int OVERHEAD = 1 + CRC_LENGTH;

    private static final int LONGEST = OVERHEAD + Pdu.MAX_LENGTH;

    private final UnsafeBuffer inbound = new UnsafeBuffer(new byte[MAX_FRAME]);
    private final RtuScanner others;
    private int filled;

    /** The last eight bytes that arrived, which is the length of a read's frame. */
    private long recent;

    /** Where the last {@link ScanResult#REPLY_SO_FAR} is among the bytes. Its length is 0 if there is none. */
    private int soFarStart;

    private int soFarPduLength;

    public RtuFraming(Echo configured, Tracker tracker) {
        super(configured, tracker);
        others = new RtuScanner(tracker);
    }

    @Override
    public ScanResult onSilence() {
        if (!awaited || soFarPduLength == 0) {
            return ScanResult.NOTHING;
        }
        int pduLength = soFarPduLength;
        soFarPduLength = 0;
        for (int i = 0; i < soFarStart; i++) {
            skip();
        }
        return takeEcho() || !takeReply(pduLength) || awaited ? ScanResult.NOTHING : ScanResult.REPLY;
    }

    @Override
    public void abandon() {
        super.abandon();
        while (filled > 0) {
            skip();
        }
    }

    @Override
    public void reset() {
        filled = 0;
        awaited = false;
    }

    @Override
    int frameLength(int pduLength) {
        return OVERHEAD + pduLength;
    }

    @Override
    DirectBuffer seal() {
        onRequest();
        int length = 1 + request.capacity();
        outbound.putShort(length, crc(outbound, 0, length), LITTLE_ENDIAN);
        filled = 0;
        soFarPduLength = 0;
        return outbound;
    }

    @Override
    Framing twin(Tracker itsTracker) {
        return new RtuFraming(echo(), itsTracker);
    }

    @Override
    ScanResult scan(DirectBuffer bytes, int offset, int length) {
        boolean wasAwaited = awaited;
        for (int at = offset; at < offset + length; at++) {
            recent = recent << Byte.SIZE | Pdu.u8(bytes, at);
            if (takeLateEcho(recent, Long.BYTES)) {
                filled = 0;
                others.reset();
            } else if (awaited) {
                seekReply(bytes.getByte(at));
            } else {
                others.accept(bytes.getByte(at));
            }
        }
        if (!awaited) {
            return wasAwaited ? ScanResult.REPLY : ScanResult.NOTHING;
        }
        return findReplySoFar() ? ScanResult.REPLY_SO_FAR : ScanResult.NOTHING;
    }

    private void seekReply(byte next) {
        inbound.putByte(filled++, next);
        while (filled > 0 && !mayStartFrame()) {
            skip();
        }
    }

    private void skip() {
        byte first = inbound.getByte(0);
        inbound.putBytes(0, inbound, 1, --filled);
        onSkipped(first);
        others.accept(first);
    }

    /** Whether the bytes so far are, or may become, the echo or the reply. Takes either once it is whole. */
    private boolean mayStartFrame() {
        if (takeEcho() || (mayBeEcho() && startsLikeRequest())) {
            return true;
        }
        return !mustBeEcho() && mayStartReply();
    }

    private boolean takeEcho() {
        if (!mayBeEcho() || filled < frameLength(request.capacity()) || !startsLikeRequest()) {
            return false;
        }
        onEcho();
        filled = 0;
        return true;
    }

    private boolean startsLikeRequest() {
        return Pdu.startAlike(outbound, inbound, 0, Math.min(filled, frameLength(request.capacity())));
    }

    private boolean mayStartReply() {
        if (!isFromUnit(Pdu.u8(inbound, 0))) {
            return false;
        }
        if (filled == 1) {
            return true;
        }
        int code = Pdu.u8(inbound, 1);
        if ((code & ~Pdu.EXCEPTION_BIT) != requestCode() || filled == 2) {
            return (code & ~Pdu.EXCEPTION_BIT) == requestCode();
        }
        int announced = Pdu.announcedLength(inbound, 1, filled - 1);
        int expected = code == requestCode() ? replyLength() : Pdu.EXCEPTION_LENGTH;
        if (expected == Pdu.ANY_LENGTH) {
            return (announced != Pdu.ANY_LENGTH && filled == OVERHEAD + announced && takeReply(announced))
                    || filled <= LONGEST + MAX_GLITCH;
        }
        return filled < OVERHEAD + expected ? announced == expected : takeReply(expected);
    }

    /** Returns false if the bytes do not start with a sound reply of this length that fits. */
    private boolean takeReply(int pduLength) {
        if (pduLength > Pdu.MAX_LENGTH || !isSound(inbound, 0, pduLength) || !fits(inbound, 1, pduLength)) {
            return false;
        }
        onFittingReply(Pdu.u8(inbound, 0), pduLength);
        filled = 0;
        others.reset();
        return true;
    }

    /** Takes the longest, because a frame whose CRC ends in 0 is also sound without its last byte. */
    private boolean findReplySoFar() {
        soFarPduLength = 0;
        if (replyLength() != Pdu.ANY_LENGTH || mustBeEcho()) {
            return false;
        }
        for (int start = 0; start + OVERHEAD < filled; start++) {
            int most = filled - start - OVERHEAD;
            boolean mayBeOwn = isFromUnit(Pdu.u8(inbound, start))
                    && (Pdu.u8(inbound, start + 1) & ~Pdu.EXCEPTION_BIT) == requestCode();
            for (int length = most; mayBeOwn && length > 0 && length >= most - MAX_GLITCH; length--) {
                if (isSound(inbound, start, length)) {
                    soFarStart = start;
                    soFarPduLength = length;
                    return true;
                }
            }
        }
        return false;
    }

    /** Whether the frame at the offset, with a PDU of this length, has the right CRC. */
    static boolean isSound(DirectBuffer bytes, int offset, int pduLength) {
        return bytes.getShort(offset + 1 + pduLength, LITTLE_ENDIAN) == crc(bytes, offset, 1 + pduLength);
    }

    private static short crc(DirectBuffer bytes, int offset, int length) {
        int crc = 0xFFFF;
        for (int i = offset; i < offset + length; i++) {
            crc ^= Pdu.u8(bytes, i);
            for (int bit = 0; bit < Byte.SIZE; bit++) {
                crc = (crc >>> 1) ^ (-(crc & 1) & 0xA001);
            }
        }
        return (short) crc;
    }
}
