package dev.detent.pdu;

import static java.nio.ByteOrder.BIG_ENDIAN;

/**
 * What RTU and ASCII share: a unit before each request, no transaction id, and a line that may hand the request back.
 * The echo of a write looks just like its confirmation, so it has to be found out with reads.
 */
public abstract sealed class SerialFraming extends Framing permits RtuFraming, AsciiFraming {
    /** Whether the line hands back what is sent on it, as some RS-485 adapters do. */
    public enum Echo {
        DETECT,
        YES,
        NO
    }

    /** A driver that turns around can make a stray byte or two. More than that may be a damaged echo. */
    static final int MAX_GLITCH = 2;

    private final Echo configured;
    private Echo echo;
    private boolean echoDue;
    private int skipped;
    private long skippedHash;

    /** What came before the last reply that left the echo undecided, and that request's function. */
    private long prefixHash;

    private ModbusFunction prefixedFunction = function;

    /** The first eight bytes of the read whose reply came without an echo, until the next bears that out; otherwise 0. */
    private long unechoed;

    SerialFraming(Echo configured, Tracker tracker) {
        super(tracker);
        this.configured = configured;
        echo = configured;
    }

    @Override
    public final boolean mayEchoUnnoticed() {
        return echo == Echo.DETECT;
    }

    @Override
    public final void doubtEcho() {
        echo = echo == Echo.NO ? configured : echo;
    }

    @Override
    public final void forgetLine() {
        echo = configured;
        unechoed = 0;
    }

    @Override
    final int headerLength() {
        return 1;
    }

    final Echo echo() {
        return echo;
    }

    final void onRequest() {
        outbound.putByte(0, (byte) unit);
        echoDue = echo != Echo.NO;
        skipped = 0;
        skippedHash = 0;
    }

    final boolean mayBeEcho() {
        return echoDue;
    }

    /** Whether nothing can be the reply yet, because the echo comes first. */
    final boolean mustBeEcho() {
        return echoDue && echo == Echo.YES;
    }

    final void onEcho() {
        echo = Echo.YES;
        echoDue = false;
    }

    /** A byte came before the reply, and was no part of a sound echo. */
    final void onSkipped(byte value) {
        skipped++;
        skippedHash = 257 * skippedHash + Byte.toUnsignedInt(value) + 1;
    }

    /**
     * Returns true if these bytes are the read that seemed to have no echo. What passed for its reply was then owed to
     * an earlier process, and came ahead of the echo.
     *
     * @param bytes a frame in binary, from the top byte down
     * @param length that of a read's frame
     */
    final boolean takeLateEcho(long bytes, int length) {
        if (unechoed == 0 || (unechoed ^ bytes) >>> (Byte.SIZE * (Long.BYTES - length)) != 0) {
            return false;
        }
        unechoed = 0;
        echo = Echo.YES;
        echoDue = true;
        return true;
    }

    /** A sound reply {@link #fits}. The tracker says whether that ends the wait. */
    final void onFittingReply(int from, int pduLength) {
        awaited = !tracker.onFittingReply(from, pduLength, exception());
        if (!awaited) {
            unechoed = 0;
            if (echo == Echo.DETECT) {
                onReplyWithoutEcho();
            }
        }
    }

    /** Bytes that are the same for two functions are no damaged echo, but something like a converter's name. */
    private void onReplyWithoutEcho() {
        if (skipped <= MAX_GLITCH || (skippedHash == prefixHash && function != prefixedFunction)) {
            echo = Echo.NO;
            unechoed = outbound.getLong(0, BIG_ENDIAN);
        }
        prefixHash = skippedHash;
        prefixedFunction = function;
    }
}
