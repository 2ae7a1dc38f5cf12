package dev.detent.wal;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.detent.log.Damage;
import dev.detent.log.Durability;
import dev.detent.log.Side;
import dev.detent.store.Draft;
import dev.detent.store.EntryHandler.Verdict;
import dev.detent.store.Store;
import dev.detent.store.Uptime;
import java.io.IOException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.LongSupplier;
import java.util.zip.CRC32C;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * The file that makes a folder a journal, rewritten at every open and close.
 *
 * @param sequence batches up to this one were on the disk when the manifest was written
 * @param closedAt when the last writer closed it, if that is known
 */
record Manifest(int tag, long epoch, State state, long sequence, AgeClock clock, Uptime closedAt, Origin origin) {
    static final String NAME = "manifest";
    static final int VERSION = 2;
    static final Damage UNREADABLE = new Damage(NAME, 0, "the file is missing or unreadable");

    private static final int FIXED_BYTES = 3 * Integer.BYTES + 5 * Long.BYTES + 1;

    /** The files that the manifest was written for, and the cache that they were written through. */
    record Origin(String place, String fingerprint, String cacheId) {}

    enum State {
        CLOSED('C'),
        OPEN_POWER_CUT('P'),
        OPEN_PROCESS_CRASH('K'),
        /** The journal is now at the origin's place. */
        MOVED_AWAY('M');

        private final byte code;

        State(char code) {
            this.code = (byte) code;
        }

        static State openWith(Durability durability) {
            return durability == Durability.POWER_CUT ? OPEN_POWER_CUT : OPEN_PROCESS_CRASH;
        }
    }

    static Manifest first(int tag, long epoch, long sequence) {
        return new Manifest(tag, epoch, State.CLOSED, sequence, AgeClock.UNSET, Uptime.UNKNOWN, new Origin("", "", ""));
    }

    /** A journal's first epoch ends in its tag, and no later one does. */
    static long firstEpoch(LongSupplier random, int tag) {
        return random.getAsLong() << Integer.SIZE | Integer.toUnsignedLong(tag);
    }

    /** An epoch that is not 0, the former one or a first one, however poor the source of randomness. */
    static long newEpoch(LongSupplier random, long former, int tag) {
        long epoch = random.getAsLong();
        while (epoch == 0 || epoch == former || (int) epoch == tag) {
            epoch++;
        }
        return epoch;
    }

    /** Empty if the manifest is missing or damaged. */
    static Optional<Manifest> read(Store store) throws IOException {
        List<byte[]> entries = new ArrayList<>(1);
        try {
            store.read(NAME, (bytes, offset, length, end) -> {
                entries.add(Arrays.copyOfRange(bytes, offset, offset + length));
                return Verdict.STOP;
            });
            return entries.isEmpty() ? Optional.empty() : decode(store, entries.get(0));
        } catch (NoSuchFileException | BufferUnderflowException e) {
            return Optional.empty();
        }
    }

    boolean hasFirstEpoch() {
        return (int) epoch == tag;
    }

    Side side() {
        return Batch.sideOf(tag);
    }

    Manifest opened(Durability durability, long lastSequence, AgeClock now, String cacheId) {
        Origin cached = new Origin(origin.place, origin.fingerprint, cacheId);
        return new Manifest(tag, epoch, State.openWith(durability), lastSequence, now, Uptime.UNKNOWN, cached);
    }

    Manifest closed(long lastSequence, AgeClock now, Uptime uptime) {
        return new Manifest(tag, epoch, State.CLOSED, lastSequence, now, uptime, origin);
    }

    /** A writer may have gone on elsewhere, so nothing is known of when the last one stopped. */
    Manifest withEpoch(long newEpoch) {
        return new Manifest(tag, newEpoch, state, sequence, clock, Uptime.UNKNOWN, origin);
    }

    /** For a copy that is on the disk, so that it can lose no more than the original has. No files match it. */
    Manifest forCopy(String cacheIdNow) {
        boolean isForcedNow = state == State.OPEN_PROCESS_CRASH && !mayHaveLostTail(cacheIdNow);
        State copied = isForcedNow ? State.OPEN_POWER_CUT : state;
        return new Manifest(tag, epoch, copied, sequence, clock, closedAt, new Origin(origin.place, "", ""));
    }

    Manifest movedTo(String place) {
        return new Manifest(tag, epoch, State.MOVED_AWAY, sequence, clock, closedAt, new Origin(place, "", ""));
    }

    /** Whether records that counted as flushed may have been only in a cache that is gone. */
    boolean mayHaveLostTail(String cacheIdNow) {
        return state == State.OPEN_PROCESS_CRASH && (cacheIdNow.isEmpty() || !cacheIdNow.equals(origin.cacheId));
    }

    /** Writes it for the store's present files. From then on, no backup from before passes for them. */
    Manifest writeAsOwn(Store store) throws IOException {
        return writeWith(store.fingerprint(), store);
    }

    /** As {@link #writeAsOwn}, for a writer that is about to begin. */
    Manifest writeAsWriter(Store store) throws IOException {
        return writeWith(store.fingerprintForWriting(), store);
    }

    private Manifest writeWith(String fingerprint, Store store) throws IOException {
        Origin here = new Origin(store.place(), fingerprint, origin.cacheId);
        Manifest own = new Manifest(tag, epoch, state, sequence, clock, closedAt, here);
        own.write(store);
        store.revokeFingerprintsExcept(here.fingerprint);
        return own;
    }

    void write(Store store) throws IOException {
        byte[] texts = String.join("\0", origin.place, origin.fingerprint, origin.cacheId, closedAt.boot())
                .getBytes(UTF_8);
        ByteBuffer out = ByteBuffer.allocate(FIXED_BYTES + texts.length).order(LITTLE_ENDIAN);
        out.putInt(0)
                .putInt(VERSION)
                .putInt(tag)
                .putLong(epoch)
                .putLong(sequence)
                .put(state.code);
        out.putLong(clock.ns()).putLong(clock.wallNs()).putLong(closedAt.ns()).put(texts);
        out.putInt(0, Batch.checksum(new CRC32C(), out.array(), 0, out.capacity()));
        try (Draft draft = store.draft(NAME)) {
            draft.append(new UnsafeBuffer(out.array()), 0, out.capacity());
            draft.publish();
        }
    }

    private static Optional<Manifest> decode(Store store, byte[] entry) {
        ByteBuffer in = ByteBuffer.wrap(entry).order(LITTLE_ENDIAN);
        if (in.getInt() != Batch.checksum(new CRC32C(), entry, 0, entry.length)) {
            return Optional.empty();
        }
        int version = in.getInt();
        if (version > VERSION) {
            throw Failures.newerFormat(store, version);
        }
        int tag = in.getInt();
        long epoch = in.getLong();
        long sequence = in.getLong();
        byte code = in.get();
        boolean hasTimes = version > 1;
        AgeClock clock = hasTimes ? new AgeClock(in.getLong(), in.getLong()) : AgeClock.UNSET;
        long closedAtNs = hasTimes ? in.getLong() : 0;
        String[] texts = UTF_8.decode(in).toString().split("\0", -1);
        if (texts.length != (hasTimes ? 4 : 3)) {
            return Optional.empty();
        }
        Uptime closedAt = hasTimes ? new Uptime(texts[3], closedAtNs) : Uptime.UNKNOWN;
        Origin origin = new Origin(texts[0], texts[1], texts[2]);
        return Arrays.stream(State.values())
                .filter(state -> state.code == code)
                .findFirst()
                .map(state -> new Manifest(tag, epoch, state, sequence, clock, closedAt, origin));
    }
}
