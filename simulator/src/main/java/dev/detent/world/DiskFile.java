package dev.detent.world;

import dev.detent.store.EntryHandler;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.agrona.DirectBuffer;

/** A file's entries, each of which is either on the disk or only in the cache. */
final class DiskFile {
    static final int ENTRY_OVERHEAD = 4;

    private static final class Entry {
        byte[] bytes;
        final long end;

        /** A failed flush left it looking clean, so no later flush writes it. */
        boolean stranded;

        boolean dropped;

        Entry(byte[] bytes, long end) {
            this.bytes = bytes;
            this.end = end;
        }
    }

    private final List<Entry> entries = new ArrayList<>();
    private int forced;

    /** The room that is set aside for it until it is sealed. */
    long reserved;

    /** What the file held before it was recycled. A write that is dropped leaves that in its place. */
    private List<Entry> former = List.of();

    long end() {
        return entries.isEmpty() ? 0 : entries.get(entries.size() - 1).end;
    }

    long size() {
        return Math.max(end(), reserved);
    }

    void append(DirectBuffer buffer, int offset, int length) {
        byte[] bytes = new byte[length];
        buffer.getBytes(offset, bytes);
        entries.add(new Entry(bytes, end() + ENTRY_OVERHEAD + length));
    }

    /** The copy is all on the disk. It shares the entries' bytes, so tearing a write must not change them in place. */
    DiskFile copy() {
        DiskFile copy = new DiskFile();
        for (Entry entry : entries) {
            Entry twin = new Entry(entry.bytes, entry.end);
            twin.dropped = entry.dropped;
            copy.entries.add(twin);
        }
        copy.reserved = reserved;
        copy.force();
        return copy;
    }

    void takeOver(DiskFile recycled) {
        former = List.copyOf(recycled.entries);
    }

    void force() {
        forced = entries.size();
    }

    void failToForce() {
        entries.subList(forced, entries.size()).forEach(entry -> entry.stranded = true);
    }

    void cutAt(long offset) {
        entries.removeIf(entry -> entry.end > offset);
        forced = Math.min(forced, entries.size());
        reserved = 0;
    }

    void read(EntryHandler handler) {
        for (Entry entry : entries) {
            EntryHandler.Verdict verdict = entry.dropped
                    ? EntryHandler.Verdict.REJECT
                    : handler.onEntry(entry.bytes, 0, entry.bytes.length, entry.end);
            if (verdict == EntryHandler.Verdict.STOP
                    || (verdict == EntryHandler.Verdict.REJECT && !handler.searchesOn())) {
                return;
            }
        }
    }

    /** Each write that was only in the cache is kept, dropped or torn, whatever became of those before it. */
    void cutPower(SimulatedMachine machine) {
        World world = machine.world;
        for (int i = 0; i < entries.size(); i++) {
            Entry entry = entries.get(i);
            if (i >= forced || entry.stranded) {
                entry.stranded = false;
                if (world.injects(FaultType.WRITE_DROPPED, machine)) {
                    entry.dropped = i >= former.size();
                    entry.bytes = entry.dropped ? entry.bytes : former.get(i).bytes;
                } else if (world.injects(FaultType.WRITE_TORN, machine)) {
                    entry.bytes = entry.bytes.clone();
                    Arrays.fill(entry.bytes, world.random().below(entry.bytes.length), entry.bytes.length, (byte) 0);
                }
            }
        }
        force();
    }
}
