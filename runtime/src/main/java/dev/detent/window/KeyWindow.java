package dev.detent.window;

import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The keys that one stream remembers, in order, and the floor at or below which it has forgotten some. A key at or
 * below the floor that has no record must never run: that is what keeps "never twice" true in bounded memory.
 *
 * <p>It is a sorted ring. Keys mostly arrive at the top, leave at the bottom and are visited in order, and each of
 * those takes constant time. The owner keeps the size bounded, by forgetting before it adds.
 */
public final class KeyWindow<R extends KeyedRecord> {
    private static final int MOST_SLACK = 64;
    private static final int LEAST_PLACES = 8;

    private final Supplier<R> factory;

    /** The places past the last key hold the records that will be used next, or null. */
    private @Nullable KeyedRecord[] ring = new KeyedRecord[LEAST_PLACES];

    private int start;
    private int size;

    /** The highest key, while there is one. Every new key is compared with it. */
    private long topHigh;

    private long topLow;

    /** The index after that of the last key found. It is only a hint. */
    private int finger;

    private boolean hasFloor;
    private long floorHigh;
    private long floorLow;

    /** A record with another number belongs in the snapshot that is under way, and is not in it yet. */
    private int snapshotNumber;

    private @Nullable Consumer<R> snapshot;
    private long snapshotHigh;
    private long snapshotLow;

    public KeyWindow(Supplier<R> factory) {
        this.factory = factory;
    }

    /** How many keys a window may hold so as to remember this many. The slack lets it forget in runs. */
    public static int capacityFor(int keys) {
        return keys + Math.min(keys / 16, MOST_SLACK);
    }

    public int size() {
        return size;
    }

    /** The record with this many keys below it. */
    @SuppressWarnings("unchecked")
    public R at(int index) {
        return (R) keyAt(index);
    }

    /** How many remembered keys are below this one. */
    public int rank(long high, long low) {
        int index = search(high, low);
        return index < 0 ? ~index : index;
    }

    /** How many remembered keys are not above this one. */
    public int rankAbove(long high, long low) {
        int index = search(high, low);
        return index < 0 ? ~index : index + 1;
    }

    /** Like {@link #rank(long, long)}, and quicker if the key is where it was last seen. */
    public int rank(long high, long low, int lastSeen) {
        if (lastSeen < size && keyAt(lastSeen).is(high, low)) {
            finger = lastSeen + 1;
            return lastSeen;
        }
        return rank(high, low);
    }

    public @Nullable R find(long high, long low) {
        if (isAboveAll(high, low)) {
            return null;
        }
        int index = searchWithin(high, low);
        return index < 0 ? null : at(index);
    }

    public R findOrAdd(long high, long low) {
        if (isAboveAll(high, low)) {
            topHigh = high;
            topLow = low;
            return append(high, low);
        }
        int index = searchWithin(high, low);
        return index < 0 ? insert(~index, high, low) : at(index);
    }

    /** Says which record will be looked for next. It is only a hint. */
    public void expect(int index) {
        finger = index;
    }

    /** Drops a record without raising the floor: its key may run. */
    public void remove(long high, long low) {
        int index = search(high, low);
        if (index >= 0) {
            removeAt(index, 1);
        }
    }

    /** Drops the records from the first key to the last, and raises the floor to the last. */
    public void forget(long firstHigh, long firstLow, long lastHigh, long lastLow) {
        int from = rank(firstHigh, firstLow);
        removeAt(from, Math.max(0, rankAbove(lastHigh, lastLow) - from));
        if (!isAtOrBelowFloor(lastHigh, lastLow)) {
            hasFloor = true;
            floorHigh = lastHigh;
            floorLow = lastLow;
        }
    }

    /** Gives back the records that it has kept for reuse. */
    public void trim() {
        @Nullable KeyedRecord[] smaller = new KeyedRecord[Math.max(size, LEAST_PLACES)];
        for (int i = 0; i < size; i++) {
            smaller[i] = keyAt(i);
        }
        ring = smaller;
        start = 0;
    }

    public boolean isAtOrBelowFloor(long high, long low) {
        return hasFloor && KeyedRecord.compare(high, low, floorHigh, floorLow) <= 0;
    }

    public boolean hasFloor() {
        return hasFloor;
    }

    public long floorHigh() {
        return floorHigh;
    }

    public long floorLow() {
        return floorLow;
    }

    /**
     * Starts to hand out every record as it is now, each once and in no fixed order. Until {@link #snapshotStep} has
     * returned true, the owner calls {@link #beforeChange} ahead of each change. Dropping a record needs no such call.
     */
    public void beginSnapshot(Consumer<R> out) {
        snapshotNumber++;
        snapshot = out;
        snapshotHigh = 0;
        snapshotLow = 0;
    }

    /** Visits up to this many records, and returns whether the snapshot is complete. */
    public boolean snapshotStep(int records) {
        int index = rank(snapshotHigh, snapshotLow);
        for (int end = Math.min(size, index + records); index < end; index++) {
            beforeChange(at(index));
        }
        if (index == size) {
            snapshot = null;
            return true;
        }
        snapshotHigh = keyAt(index).high;
        snapshotLow = keyAt(index).low;
        return false;
    }

    /** Hands the record to the snapshot, if one is under way and still lacks it. */
    public void beforeChange(R record) {
        Consumer<R> out = snapshot;
        if (out != null && record.snapshotNumber != snapshotNumber) {
            record.snapshotNumber = snapshotNumber;
            out.accept(record);
        }
    }

    private boolean isAboveAll(long high, long low) {
        return size == 0 || KeyedRecord.isBelow(topHigh, topLow, high, low);
    }

    /** The key's index, or the complement of the index that it would have. */
    private int search(long high, long low) {
        return isAboveAll(high, low) ? ~size : searchWithin(high, low);
    }

    /** For a key that is not above all. Asking for either end leaves the finger with whoever is walking the keys. */
    private int searchWithin(long high, long low) {
        int next = finger;
        if (next < size && keyAt(next).is(high, low)) {
            finger = next + 1;
            return next;
        }
        if (keyAt(size - 1).is(high, low)) {
            return size - 1;
        }
        return keyAt(0).is(high, low) ? 0 : bisect(high, low);
    }

    private int bisect(long high, long low) {
        int from = 0;
        int to = size - 2;
        while (from <= to) {
            int middle = (from + to) >>> 1;
            int order = keyAt(middle).compareTo(high, low);
            if (order == 0) {
                finger = middle + 1;
                return middle;
            }
            if (order < 0) {
                from = middle + 1;
            } else {
                to = middle - 1;
            }
        }
        return ~from;
    }

    /** For a key below the highest. */
    private R insert(int index, long high, long low) {
        R record = append(high, low);
        moveUp(index, size - 1 - index);
        ring[place(index)] = record;
        return record;
    }

    @SuppressWarnings("unchecked")
    private R append(long high, long low) {
        if (size == ring.length) {
            resize(size + size / 4);
        }
        KeyedRecord record = spareAt(size);
        size++;
        record.reset();
        record.stamp(KeyedRecord.NO_ERA, 0);
        record.snapshotNumber = snapshotNumber;
        record.high = high;
        record.low = low;
        return (R) record;
    }

    /** Moves the records below the gap up, which then leaves the freed ones just before the start. */
    private void removeAt(int index, int count) {
        for (int i = index; snapshot != null && i < index + count; i++) {
            beforeChange(at(i));
        }
        if (index + count < size) {
            for (int i = index - 1; i >= 0; i--) {
                KeyedRecord freed = keyAt(i + count);
                ring[place(i + count)] = keyAt(i);
                ring[place(i)] = freed;
            }
            start = place(count);
            finger = Math.max(0, finger - count);
        }
        size -= count;
        if (index == size && size > 0) {
            topHigh = keyAt(size - 1).high;
            topLow = keyAt(size - 1).low;
        }
    }

    /** Moves records up by one place. */
    private void moveUp(int index, int count) {
        int from = place(index);
        int wrapped = from + count - ring.length;
        if (wrapped >= 0) {
            System.arraycopy(ring, 0, ring, 1, wrapped);
            ring[0] = ring[ring.length - 1];
        }
        System.arraycopy(ring, from, ring, from + 1, wrapped >= 0 ? count - wrapped - 1 : count);
    }

    private KeyedRecord spareAt(int index) {
        KeyedRecord record = ring[place(index)];
        if (record == null) {
            record = factory.get();
            ring[place(index)] = record;
        }
        return record;
    }

    private KeyedRecord keyAt(int index) {
        return Objects.requireNonNull(ring[place(index)]);
    }

    private int place(int index) {
        int place = start + index;
        return place < ring.length ? place : place - ring.length;
    }

    private void resize(int capacity) {
        @Nullable KeyedRecord[] larger = new KeyedRecord[capacity];
        for (int i = 0; i < ring.length; i++) {
            larger[i] = ring[place(i)];
        }
        ring = larger;
        start = 0;
    }
}
