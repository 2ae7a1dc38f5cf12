package dev.detent.firmware;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.detent.firmware.Window.Slot;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** The minimal device with "Retiring a stream" of docs/protocol.md. It also starts halted with a new store. */
class RetiringDevice extends MinimalDevice {
    private static final int RETIRE = 4;

    RetiringDevice(BoardSupport board) {
        super(board);
        halted |= board.load(HALTED_ENTRY) == null;
    }

    /** Far from the other entries, by a hash of the name. */
    private static int entryOfRetired(String name) {
        return name.hashCode() | 1 << 30;
    }

    @Override
    byte abilities() {
        return 4;
    }

    @Override
    void onRequest(int id, int block, int variable) {
        String name = new String(in.array(), variable + 4, in.getInt(variable), US_ASCII);
        Window stream = find(name);
        if (id == ASK && in.get(block + 53) == RETIRE) {
            onRetire(stream, name);
        } else if (stream == null && find("") == null) {
            answer(0, verdictWithoutRoom(id, block, name));
        } else {
            byte[] floor = board.load(entryOfRetired(name));
            if (floor != null) {
                ByteBuffer key = ByteBuffer.wrap(floor);
                streamNamed(variable + 4, name.length()).raiseFloor(key.getLong(), key.getLong(), this);
            }
            super.onRequest(id, block, variable);
        }
    }

    private Window find(String name) {
        return Arrays.stream(streams)
                .filter(stream -> new String(stream.name, 0, stream.nameLength, US_ASCII).equals(name))
                .findFirst()
                .orElse(null);
    }

    int verdictWithoutRoom(int id, int block, String name) {
        byte[] floor = board.load(entryOfRetired(name));
        if (floor == null || in.get(block + (id == EXECUTE ? 86 : 52)) == 0) {
            return STREAMS_FULL;
        }
        int keyAt = block + (id == EXECUTE ? 24 : 16);
        ByteBuffer key = ByteBuffer.wrap(floor);
        return compare(in.getLong(keyAt), in.getLong(keyAt + 8), key.getLong(), key.getLong()) <= 0
                ? EXPIRED
                : STREAMS_FULL;
    }

    private void onRetire(Window stream, String name) {
        if (stream == null) {
            answer(0, NO_RECORD);
        } else if (passesFence(stream)) {
            rememberFloor(stream, name);
            int index = Arrays.asList(streams).indexOf(stream);
            for (int entry = Window.ENTRIES - 1; entry >= 0; entry--) {
                board.store(firstEntryOf(index) + entry, null);
            }
            streams[index] = new Window(board, firstEntryOf(index), this);
            answer(stream.taken, DONE);
            endAllTokens();
        }
    }

    void rememberFloor(Window stream, String name) {
        for (Slot slot : stream.slots) {
            if (slot.state != Window.FREE) {
                stream.raiseFloor(slot.high, slot.low, this);
            }
        }
        if (stream.hasFloor && !name.startsWith("detent.conform")) {
            board.store(
                    entryOfRetired(name),
                    ByteBuffer.allocate(16)
                            .putLong(stream.floorHigh)
                            .putLong(stream.floorLow)
                            .array());
        }
    }

    void endAllTokens() {
        fenceToken = lastToken + 1;
        fenceRequestId = 0;
    }
}
