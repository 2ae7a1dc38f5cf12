package dev.detent.firmware;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import java.nio.ByteBuffer;

/** The sections "Frames" and "Messages" of docs/protocol.md, in two fixed buffers. */
abstract class FrameCodec {
    static final int MAX_FRAME = 512;
    static final int ENVELOPE = 1;
    static final int HELLO = 2;
    static final int OFFER = 3;
    static final int WELCOME = 4;
    static final int UNWELCOME = 5;
    static final int EXECUTE = 6;
    static final int ASK = 7;
    static final int ANSWER = 8;
    static final int CONTROL = 9;
    static final int CONTROL_ANSWER = 10;

    private static final int HEADER = 12;
    private static final int ENVELOPE_AT = HEADER + 8;
    private static final int[] BLOCK_LENGTHS = {0, 40, 8, 4, 33, 0, 88, 54, 34, 9, 9};
    private static final int[] VARIABLE_FIELDS = {0, 0, 0, 1, 0, 0, 2, 1, 1, 0, 0};

    final BoardSupport board;
    final ByteBuffer in = ByteBuffer.allocate(MAX_FRAME).order(LITTLE_ENDIAN);
    final ByteBuffer out = ByteBuffer.allocate(MAX_FRAME).order(LITTLE_ENDIAN);
    int held;

    FrameCodec(BoardSupport board) {
        this.board = board;
    }

    /** Takes the offsets in {@link #in} of the block and the variable fields. Returns whether to read on. */
    abstract boolean onMessage(int id, int block, int variable);

    void receive(byte[] bytes) {
        for (byte next : bytes) {
            receive(next);
        }
    }

    private void receive(byte next) {
        in.put(held++, next);
        while (held >= HEADER) {
            int length = in.getInt(4);
            boolean plausible = in.getInt(0) == firstWord(length) && length >= 0 && length <= MAX_FRAME - HEADER;
            if (plausible && held < HEADER + length) {
                return;
            }
            int used = 1;
            if (plausible && isIntact(length)) {
                used = HEADER + length;
                readMessages(used);
            }
            held -= used;
            System.arraycopy(in.array(), used, in.array(), 0, held);
        }
    }

    boolean isIntact(int length) {
        return in.getInt(8) == crc(in, length);
    }

    private void readMessages(int end) {
        for (int at = HEADER; at + 8 <= end; ) {
            int blockLength = in.getChar(at);
            int id = in.getChar(at + 2);
            boolean known = id >= ENVELOPE && id <= CONTROL_ANSWER && in.getChar(at + 4) == 1;
            if (!known || !isBlockLength(id, blockLength) || (at == HEADER) != (id == ENVELOPE)) {
                return;
            }
            long next = at + 8L + blockLength;
            for (int field = 0; field < VARIABLE_FIELDS[id]; field++) {
                next += 4 + (next + 4 <= end ? Integer.toUnsignedLong(in.getInt((int) next)) : 0);
            }
            if (next > end || (isRequest(id) && !onMessage(id, at + 8, at + 8 + blockLength))) {
                return;
            }
            at = (int) next;
        }
    }

    boolean isBlockLength(int id, int length) {
        return length >= BLOCK_LENGTHS[id];
    }

    boolean isRequest(int id) {
        return id == HELLO || id == EXECUTE || id == ASK || id == CONTROL;
    }

    final long instance() {
        return in.getLong(ENVELOPE_AT);
    }

    final long theirBootId() {
        return in.getLong(ENVELOPE_AT + 16);
    }

    final long token() {
        return in.getLong(ENVELOPE_AT + 24);
    }

    long clockNs() {
        return board.clockNs();
    }

    final void beginFrame(long bootId, long token) {
        out.position(HEADER);
        message(ENVELOPE).put(in.array(), ENVELOPE_AT, 16);
        out.putLong(bootId).putLong(token).putLong(clockNs());
    }

    final ByteBuffer beginReply(int id) {
        beginFrame(theirBootId(), token());
        return message(id);
    }

    final ByteBuffer message(int id) {
        return out.putChar((char) BLOCK_LENGTHS[id]).putChar((char) id).putInt(1);
    }

    final void sendFrame() {
        int length = out.position() - HEADER;
        out.putInt(0, firstWord(length)).putInt(4, length).putInt(8, crc(out, length));
        board.send(out.array(), out.position());
    }

    /** The magic, the version and the check. */
    private static int firstWord(int length) {
        return 0x017444 | (0xff ^ 1 ^ length ^ (length >> 8) ^ (length >> 16) ^ (length >> 24)) << 24;
    }

    private static int crc(ByteBuffer frame, int length) {
        int crc = 0xffffffff;
        for (int i = 0; i < length; i++) {
            crc ^= frame.get(HEADER + i) & 0xff;
            for (int bit = 0; bit < 8; bit++) {
                crc = (crc >>> 1) ^ ((crc & 1) == 0 ? 0 : 0x82f63b78);
            }
        }
        return ~crc;
    }
}
