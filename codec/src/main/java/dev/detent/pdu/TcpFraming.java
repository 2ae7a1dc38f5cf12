package dev.detent.pdu;

import static java.nio.ByteOrder.BIG_ENDIAN;

import java.util.BitSet;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * Modbus TCP, which TLS and UDP carry too: a transaction id, a protocol id of zero, a length and a unit before each
 * request. A gateway may hand a reply to a later connection, so the id of a request that was given up is not used again.
 * Bytes that start no frame, such as a converter's heartbeat, are skipped.
 */
public final class TcpFraming extends Framing {
    public static final int MAX_TRANSACTION = 0xFFFF;

    private static final int PROTOCOL = 2;
    private static final int LENGTH = 4;
    private static final int UNIT = 6;
    private static final int HEADER = 7;
    private static final int SHORTEST_FRAME = HEADER + Pdu.EXCEPTION_LENGTH;
    private static final int NO_FRAME = 0;

    private final UnsafeBuffer inbound = new UnsafeBuffer(new byte[MAX_FRAME]);
    private final BitSet retired = new BitSet();
    private final boolean datagrams;
    private int filled;
    private int transaction;

    /** How many ids this connection has used or passed over. */
    private long used;

    /**
     * Starts with the id after the given one.
     *
     * @param lastTransaction should be random, so that an earlier process's ids are not this one's
     * @param tracker stands in for the transaction id, for a device that does not repeat that
     * @param datagrams whether the bytes come in datagrams, which the network may repeat at any later time
     */
    public TcpFraming(int lastTransaction, Tracker tracker, boolean datagrams) {
        super(tracker);
        transaction = lastTransaction;
        this.datagrams = datagrams;
    }

    @Override
    public void abandon() {
        super.abandon();
        if (retired.cardinality() > MAX_TRANSACTION / 2) {
            // The latest of them still have a whole round of ids before their turn.
            retired.clear();
        }
        retired.set(transaction);
    }

    @Override
    public boolean isSpent() {
        // At most half of the ids are retired, so no id has been used twice by then.
        return datagrams && used > MAX_TRANSACTION / 2 - 2;
    }

    @Override
    public void reset() {
        filled = 0;
        used = 0;
        awaited = false;
    }

    @Override
    int headerLength() {
        return HEADER;
    }

    @Override
    int frameLength(int pduLength) {
        return HEADER + pduLength;
    }

    @Override
    DirectBuffer seal() {
        // Never 0, so that a device which always answers with 0 is found out at once and not now and then.
        do {
            transaction = transaction % MAX_TRANSACTION + 1;
            used++;
        } while (retired.get(transaction));
        outbound.putShort(0, (short) transaction, BIG_ENDIAN);
        outbound.putShort(LENGTH, (short) (1 + request.capacity()), BIG_ENDIAN);
        outbound.putByte(UNIT, (byte) unit);
        return outbound;
    }

    @Override
    Framing twin(Tracker itsTracker) {
        return new TcpFraming(transaction - 1, itsTracker, datagrams);
    }

    @Override
    ScanResult scan(DirectBuffer bytes, int offset, int length) {
        ScanResult found = ScanResult.NOTHING;
        filled = datagrams ? 0 : filled;
        for (int at = offset, end = offset + length; ; ) {
            int wanted = wanted();
            if (wanted == NO_FRAME) {
                found = found == ScanResult.NOTHING ? ScanResult.NOISE : found;
                discard(1);
            } else if (wanted <= filled) {
                if (awaited) {
                    found = weigh(wanted - HEADER);
                } else {
                    passOver(wanted - HEADER);
                }
                discard(wanted);
            } else if (at < end) {
                int part = Math.min(end - at, wanted - filled);
                inbound.putBytes(filled, bytes, at, part);
                filled += part;
                at += part;
            } else {
                return found;
            }
        }
    }

    /** The length of the frame that the bytes start, as far as it is known yet. */
    private int wanted() {
        if (filled < SHORTEST_FRAME) {
            return SHORTEST_FRAME;
        }
        // No function is 0, which is what stray bytes before a real header would shift into its place.
        if (Pdu.u16(inbound, PROTOCOL) != 0 || replyCode() == 0) {
            return NO_FRAME;
        }
        int pduLength = Pdu.u16(inbound, LENGTH) - 1;
        int announced = Pdu.announcedLength(inbound, HEADER, filled - HEADER);
        boolean mayBeOwn = ignoresTransaction() ? replyCode() == requestCode() : hasOwnTransaction();
        if (quirks.contains(Quirk.LENGTH) && hasOwnTransaction() && announced != Pdu.ANY_LENGTH) {
            pduLength = announced;
        } else if (!mayBeOwn && announced != pduLength) {
            // Stray bytes can look like the header of a long frame, which would swallow the reply.
            return NO_FRAME;
        }
        return pduLength >= Pdu.EXCEPTION_LENGTH && pduLength <= Pdu.MAX_LENGTH ? HEADER + pduLength : NO_FRAME;
    }

    private void discard(int count) {
        filled -= count;
        if (filled > 0) {
            inbound.putBytes(0, inbound, count, filled);
        }
    }

    private ScanResult weigh(int pduLength) {
        if (!hasOwnTransaction()) {
            // A repeated datagram says nothing against the device.
            return datagrams ? ScanResult.NOTHING : ScanResult.OTHER_TRANSACTION;
        }
        int from = Pdu.u8(inbound, UNIT);
        if (!isFromUnit(from)) {
            passOver(pduLength);
            return ScanResult.OTHER_UNIT;
        }
        if (!fits(inbound, HEADER, pduLength)) {
            passOver(pduLength);
            return ScanResult.OTHER_REQUEST;
        }
        awaited = ignoresTransaction() && !tracker.onFittingReply(from, pduLength, exception());
        return awaited ? ScanResult.NOTHING : ScanResult.REPLY;
    }

    private void passOver(int pduLength) {
        if (ignoresTransaction()) {
            tracker.onOtherReply(Pdu.u8(inbound, UNIT), replyCode(), pduLength);
        }
    }

    private boolean hasOwnTransaction() {
        return Pdu.u16(inbound, 0) == transaction || ignoresTransaction();
    }

    /** Datagrams keep no order that could stand in for the id. */
    private boolean ignoresTransaction() {
        return !datagrams && quirks.contains(Quirk.TRANSACTION_ID);
    }

    private int replyCode() {
        return Pdu.u8(inbound, HEADER) & ~Pdu.EXCEPTION_BIT;
    }
}
