package dev.detent.firmware;

import java.nio.ByteBuffer;

/** One stream of the minimal profile: its name, fence, floor and records, and their entries in the store. */
final class Window {
    static final int KEYS = 16;
    static final int ENTRIES = 1 + KEYS;
    static final byte FREE = 0;
    static final byte STARTED = 1;
    static final byte DONE = 2;

    private static final int ENTRY_LENGTH = 71;

    /** How keys compare. It is handed in, so that a {@link Defect} can get it wrong. */
    interface Order {
        int compare(long high, long low, long otherHigh, long otherLow);
    }

    static final class Slot {
        byte state;
        long high;
        long low;
        long fingerprint;
        long submission;
        int status;
        byte resultLength;
        final byte[] result = new byte[16];
    }

    final byte[] name = new byte[64];
    final Slot[] slots = new Slot[KEYS];
    byte nameLength;
    long token;
    long instance;
    long lastRequestId;
    long taken;
    boolean hasFloor;
    long floorHigh;
    long floorLow;

    Window(BoardSupport board, int firstEntry, Order order) {
        byte[] stored = board.load(firstEntry);
        if (stored != null) {
            nameLength = (byte) stored.length;
            System.arraycopy(stored, 0, name, 0, nameLength);
        }
        for (int i = 0; i < KEYS; i++) {
            slots[i] = new Slot();
            stored = board.load(firstEntry + 1 + i);
            if (stored != null) {
                decode(ByteBuffer.wrap(stored), slots[i], order);
            }
        }
    }

    boolean isAtOrBelowFloor(long high, long low, Order order) {
        return hasFloor && order.compare(high, low, floorHigh, floorLow) <= 0;
    }

    void raiseFloor(long high, long low, Order order) {
        if (!isAtOrBelowFloor(high, low, order)) {
            hasFloor = true;
            floorHigh = high;
            floorLow = low;
        }
    }

    Slot find(long high, long low, Order order) {
        for (Slot slot : slots) {
            if (slot.state != FREE && order.compare(slot.high, slot.low, high, low) == 0) {
                return slot;
            }
        }
        return null;
    }

    Slot freeOrLowest(Order order) {
        Slot lowest = slots[0];
        for (Slot slot : slots) {
            if (slot.state == FREE) {
                return slot;
            }
            lowest = order.compare(slot.high, slot.low, lowest.high, lowest.low) < 0 ? slot : lowest;
        }
        return lowest;
    }

    byte[] encode(Slot slot) {
        return ByteBuffer.allocate(ENTRY_LENGTH)
                .put(slot.state)
                .putLong(slot.high)
                .putLong(slot.low)
                .putLong(slot.fingerprint)
                .putLong(slot.submission)
                .putInt(slot.status)
                .put(slot.resultLength)
                .put(slot.result)
                .put((byte) (hasFloor ? 1 : 0))
                .putLong(floorHigh)
                .putLong(floorLow)
                .array();
    }

    private void decode(ByteBuffer entry, Slot slot, Order order) {
        slot.state = entry.get();
        slot.high = entry.getLong();
        slot.low = entry.getLong();
        slot.fingerprint = entry.getLong();
        slot.submission = entry.getLong();
        slot.status = entry.getInt();
        slot.resultLength = entry.get();
        if (entry.get(slot.result).get() == 1) {
            raiseFloor(entry.getLong(), entry.getLong(), order);
        }
    }
}
