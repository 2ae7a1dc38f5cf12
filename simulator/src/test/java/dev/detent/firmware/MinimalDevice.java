package dev.detent.firmware;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.detent.firmware.Window.Slot;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * "What a device does" in docs/protocol.md, in the minimal profile, with nothing of Detent's. Each decision is a method
 * of its own, so that {@link Defect} can get it wrong.
 */
class MinimalDevice extends FrameCodec implements Window.Order {
    private static final int MAX_PAYLOAD = 64;
    private static final int STORE_ID_ENTRY = 0;
    static final int HALTED_ENTRY = 1;
    private static final int FIRST_STREAM_ENTRY = 2;

    private static final String[] OPERATIONS = {"get", "set", "pulse"};
    private static final int GET = 0;
    private static final int SET = 1;
    private static final int PULSE = 2;

    static final int DONE = 1;
    private static final int IN_DOUBT = 3;
    private static final int CONFLICT = 4;
    static final int EXPIRED = 5;
    private static final int NOT_OWNER = 6;
    static final int NO_RECORD = 7;
    static final int REJECTED = 16;
    static final int LATE = 17;
    private static final int RECORDS_FULL = 19;
    static final int STREAMS_FULL = 20;
    private static final int UNKNOWN_OPERATION = 21;
    private static final int TOO_LARGE = 22;
    private static final int KEY_REQUIRED = 23;
    private static final int HALTED = 24;

    long bootId;
    long lastToken;
    long fenceToken = 1;

    final Window[] streams = new Window[4];
    private final long storeId;
    long fenceRequestId;
    boolean halted;

    // Of the request in hand.
    private long requestId;
    private int tag;

    MinimalDevice(BoardSupport board) {
        super(board);
        if (board.load(STORE_ID_ENTRY) == null) {
            board.store(STORE_ID_ENTRY, bytes(board.random()));
        }
        storeId =
                ByteBuffer.wrap(board.load(STORE_ID_ENTRY)).order(LITTLE_ENDIAN).getLong();
        bootId = board.random();
        halted = Arrays.equals(board.load(HALTED_ENTRY), bytes(1));
        Arrays.setAll(streams, i -> new Window(board, firstEntryOf(i), this));
    }

    static int firstEntryOf(int stream) {
        return FIRST_STREAM_ENTRY + stream * Window.ENTRIES;
    }

    @Override
    public int compare(long high, long low, long otherHigh, long otherLow) {
        return high != otherHigh ? Long.compareUnsigned(high, otherHigh) : Long.compareUnsigned(low, otherLow);
    }

    @Override
    boolean onMessage(int id, int block, int variable) {
        if (id == HELLO) {
            welcome(in.getLong(block));
            return true;
        }
        if (!isWelcome()) {
            beginReply(UNWELCOME);
            sendFrame();
            return false;
        }
        requestId = in.getLong(block);
        if (id == CONTROL) {
            onControl(in.get(block + 8));
        } else if (!isFenced()) {
            tag = in.getInt(block + (id == EXECUTE ? 80 : 48));
            onRequest(id, block, variable);
        }
        return true;
    }

    void onRequest(int id, int block, int variable) {
        Window stream = streamNamed(variable + 4, in.getInt(variable));
        if (stream == null) {
            answer(0, STREAMS_FULL);
        } else if (passesFence(stream)) {
            if (id == EXECUTE) {
                onExecute(stream, block, variable + 4 + in.getInt(variable));
            } else {
                onAsk(stream, block);
            }
        }
    }

    void welcome(long nonce) {
        beginFrame(bootId, ++lastToken);
        for (int opcode = 0; opcode < OPERATIONS.length; opcode++) {
            byte[] name = OPERATIONS[opcode].getBytes(US_ASCII);
            byte effect = (byte) (opcode + 1);
            message(OFFER).putChar((char) opcode).put(effect).put((byte) 3);
            out.putInt(name.length).put(name);
        }
        message(WELCOME).putLong(nonce).putLong(storeId());
        out.putInt(MAX_PAYLOAD).putInt(1).putInt(Window.KEYS).putInt(maxFrame()).put(abilities());
        sendFrame();
    }

    long storeId() {
        return storeId;
    }

    byte abilities() {
        return 0;
    }

    int maxFrame() {
        return MAX_FRAME;
    }

    boolean isWelcome() {
        return theirBootId() == bootId && token() >= fenceToken && token() <= lastToken;
    }

    boolean isFenced() {
        return token() == fenceToken && requestId <= fenceRequestId;
    }

    private void onControl(int signal) {
        if (signal == 2 || signal == 3) {
            if (isFenced()) {
                return;
            }
            fenceToken = token();
            fenceRequestId = requestId;
            if (halted != (signal == 2)) {
                halted = !halted;
                board.store(HALTED_ENTRY, bytes(halted ? 1 : 0));
            }
        }
        beginReply(CONTROL_ANSWER).putLong(requestId).put((byte) (halted ? 1 : 0));
        sendFrame();
    }

    final boolean passesFence(Window stream) {
        if (isOvertaken(stream)) {
            if (instance() != stream.instance) {
                answer(stream.taken, NOT_OWNER);
            }
            return false;
        }
        if (token() > stream.token) {
            stream.token = token();
            stream.instance = instance();
            stream.taken = 0;
        } else if (isStale(stream, requestId)) {
            return false;
        }
        stream.lastRequestId = requestId;
        return true;
    }

    boolean isOvertaken(Window stream) {
        return token() < stream.token;
    }

    boolean isStale(Window stream, long id) {
        return id <= stream.lastRequestId;
    }

    Window streamNamed(int at, int length) {
        for (int i = 0; i < streams.length && length > 0 && length <= 64; i++) {
            Window stream = streams[i];
            if (stream.nameLength == 0) {
                in.get(at, stream.name, 0, length);
                stream.nameLength = (byte) length;
                board.store(firstEntryOf(i), Arrays.copyOf(stream.name, length));
            }
            if (Arrays.equals(stream.name, 0, stream.nameLength, in.array(), at, at + length)) {
                return stream;
            }
        }
        return null;
    }

    void onAsk(Window stream, int block) {
        boolean resolve = in.get(block + 53) == 3;
        if (in.get(block + 52) == 0 || !answerForKey(stream, block + 16, block + 32, resolve)) {
            answer(stream.taken, NO_RECORD);
        }
    }

    void onExecute(Window stream, int block, int payloadField) {
        long position = in.getLong(block + 8);
        boolean inOrder = isNext(stream, position, in.getLong(block + 16));
        if (inOrder) {
            stream.taken = position;
        }
        boolean keyed = in.get(block + 86) != 0;
        if (keyed && answerForKey(stream, block + 24, block + 56, false)) {
            return;
        }
        int opcode = in.getChar(block + 84);
        int refusal = inOrder ? refusal(opcode, keyed, in.getInt(payloadField), halted) : NO_RECORD;
        Slot slot = keyed ? slotForNewKey(stream) : null;
        if (refusal == 0 && keyed && slot.state != Window.FREE && !evict(stream, slot, block + 40)) {
            refusal = RECORDS_FULL;
        }
        if (refusal == 0) {
            run(stream, slot, opcode, block, payloadField);
        } else {
            answer(stream.taken, refusal);
        }
    }

    Slot slotForNewKey(Window stream) {
        return stream.freeOrLowest(this);
    }

    boolean isNext(Window stream, long position, long base) {
        return stream.taken < position && position <= Math.max(stream.taken + 1, base);
    }

    /** Both requests have the submission straight after the fingerprint. */
    boolean answerForKey(Window stream, int keyAt, int fingerprintAt, boolean resolve) {
        Slot slot = stream.find(in.getLong(keyAt), in.getLong(keyAt + 8), this);
        if (slot != null && conflicts(slot, in.getLong(fingerprintAt))) {
            answer(stream.taken, CONFLICT);
            return true;
        }
        if (slot != null && !(resolve && mayErase(slot))) {
            int flags = slot.submission == in.getLong(fingerprintAt + 8) ? 2 : 3;
            int verdict = slot.state == Window.DONE ? DONE : IN_DOUBT;
            answer(stream.taken, verdict, slot.status, flags, slot.result, slot.resultLength);
            return true;
        }
        erase(stream, slot);
        boolean expired = isExpired(stream, in.getLong(keyAt), in.getLong(keyAt + 8));
        if (expired) {
            answer(stream.taken, EXPIRED);
        }
        return expired;
    }

    boolean conflicts(Slot slot, long fingerprint) {
        return slot.fingerprint != fingerprint;
    }

    boolean mayErase(Slot slot) {
        return slot.state == Window.STARTED;
    }

    boolean isExpired(Window stream, long high, long low) {
        return stream.isAtOrBelowFloor(high, low, this);
    }

    int refusal(int opcode, boolean keyed, int payloadLength, boolean isHalted) {
        if (opcode >= OPERATIONS.length) {
            return UNKNOWN_OPERATION;
        }
        if (opcode == PULSE && !keyed) {
            return KEY_REQUIRED;
        }
        if (payloadLength > MAX_PAYLOAD) {
            return TOO_LARGE;
        }
        return isHalted && opcode != GET ? HALTED : 0;
    }

    boolean evict(Window stream, Slot lowest, int keepAt) {
        boolean allowed = compare(lowest.high, lowest.low, in.getLong(keepAt), in.getLong(keepAt + 8)) < 0;
        if (allowed) {
            stream.raiseFloor(lowest.high, lowest.low, this);
        }
        return allowed;
    }

    void run(Window stream, Slot slot, int opcode, int block, int payloadField) {
        if (slot != null) {
            slot.high = in.getLong(block + 24);
            slot.low = in.getLong(block + 32);
            slot.fingerprint = in.getLong(block + 56);
            slot.submission = in.getLong(block + 64);
            slot.resultLength = 0;
            store(stream, slot, Window.STARTED);
        }
        boolean late = isLate(in.getLong(block + 72));
        if (late || (opcode != GET && in.getInt(payloadField) != Long.BYTES)) {
            erase(stream, slot);
            answer(stream.taken, late ? LATE : REJECTED);
            return;
        }
        long value = opcode == GET ? board.level() : in.getLong(payloadField + 4);
        if (opcode == SET) {
            board.set(value);
        } else if (opcode == PULSE) {
            board.pulse(value);
        }
        if (slot != null) {
            System.arraycopy(bytes(value), 0, slot.result, 0, Long.BYTES);
            slot.resultLength = Long.BYTES;
            store(stream, slot, Window.DONE);
        }
        answer(stream.taken, DONE, 0, 0, bytes(value), Long.BYTES);
    }

    boolean isLate(long startByNs) {
        return clockNs() >= startByNs;
    }

    void erase(Window stream, Slot slot) {
        if (slot != null) {
            store(stream, slot, Window.FREE);
        }
    }

    void store(Window stream, Slot slot, byte state) {
        slot.state = state;
        board.store(entryOf(stream, slot), stream.encode(slot));
    }

    final int entryOf(Window stream, Slot slot) {
        return firstEntryOf(Arrays.asList(streams).indexOf(stream))
                + 1
                + Arrays.asList(stream.slots).indexOf(slot);
    }

    final void answer(long taken, int verdict) {
        answer(taken, verdict, 0, 0, new byte[0], 0);
    }

    private void answer(long taken, int verdict, int status, int flags, byte[] result, int length) {
        beginReply(ANSWER).putLong(requestId).putLong(taken).putLong(taken);
        out.putInt(tag).putInt(status).put((byte) verdict).put((byte) flags);
        out.putInt(length).put(result, 0, length);
        sendFrame();
    }

    private static byte[] bytes(long value) {
        return ByteBuffer.allocate(Long.BYTES)
                .order(LITTLE_ENDIAN)
                .putLong(value)
                .array();
    }
}
