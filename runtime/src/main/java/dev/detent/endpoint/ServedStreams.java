package dev.detent.endpoint;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.detent.hotpath.ReadyQueue;
import dev.detent.ledger.DeviceLedger;
import dev.detent.ledger.DeviceRecorder;
import dev.detent.ledger.DeviceStream;
import dev.detent.monitor.TurnClock;
import dev.detent.run.Fingerprint;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.agrona.collections.Long2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/** The device's streams by name, retired ones too, and those with unanswered jobs in the order of their turns. */
final class ServedStreams {
    /** Each keeps its name and floor, in memory and in every checkpoint. */
    private static final int MOST_RETIRED = 4096;

    private static final int NONE = -1;

    private final DeviceLedger ledger;
    private final DeviceRecorder recorder;
    private final int maxStreams;
    private final Function<DeviceStream, ServedStream> factory;
    private final List<ServedStream> all = new ArrayList<>();
    private final ReadyQueue<ServedStream> active = new ReadyQueue<>();

    /** By the hash of the name, or by the next free number if two names have one hash. */
    private final Long2ObjectHashMap<ServedStream> byHash = new Long2ObjectHashMap<>();

    private int lastFound;
    private int lastFilled = NONE;
    private int retired;

    ServedStreams(
            DeviceLedger ledger,
            DeviceRecorder recorder,
            int maxStreams,
            Function<DeviceStream, ServedStream> factory) {
        this.ledger = ledger;
        this.recorder = recorder;
        this.maxStreams = maxStreams;
        this.factory = factory;
        ledger.streams().forEach(this::serve);
    }

    int size() {
        return all.size();
    }

    ServedStream at(int index) {
        return all.get(index);
    }

    boolean isFull() {
        return all.size() - retired >= maxStreams;
    }

    boolean canRetireMore() {
        return retired < MOST_RETIRED;
    }

    @Nullable
    ServedStream find(byte[] bytes, int nameAt, int nameLength) {
        if (lastFound < all.size() && all.get(lastFound).isNamed(bytes, nameAt, nameLength)) {
            return all.get(lastFound);
        }
        for (long hash = hash(bytes, nameAt, nameLength); ; hash++) {
            ServedStream stream = byHash.get(hash);
            if (stream == null) {
                return null;
            }
            if (stream.isNamed(bytes, nameAt, nameLength)) {
                lastFound = stream.journaled().index();
                return stream;
            }
        }
    }

    ServedStream add(String name) {
        int index = all.size();
        recorder.streamNamed(index, name);
        serve(ledger.streams().get(index));
        return all.get(index);
    }

    /** Retires a stream that has no jobs, or serves a retired one again. The stream that is returned takes its place. */
    ServedStream setRetired(ServedStream old, boolean retires) {
        int index = old.journaled().index();
        recorder.retired(old.journaled(), retires);
        retired += retires ? 1 : -1;
        ServedStream stream = factory.apply(ledger.streams().get(index));
        byHash.put(placeOf(stream.journaled().name(), old), stream);
        all.set(index, stream);
        return stream;
    }

    /** Gives the stream a turn after those that are waiting, unless it waits already. */
    void activate(ServedStream stream) {
        active.add(stream);
    }

    int activeCount() {
        return active.size();
    }

    ServedStream takeActive() {
        ServedStream stream = active.take();
        if (stream.isWindowFull()) {
            lastFilled = stream.journaled().index();
        }
        return stream;
    }

    boolean hasFullWindow() {
        return lastFilled != NONE;
    }

    /** Makes room in the window that was last seen full. Returns whether it has forgotten any keys. */
    boolean forgetAhead() {
        ServedStream stream = all.get(lastFilled);
        lastFilled = NONE;
        return stream.forgetAhead(recorder);
    }

    /** No job that has not started is due before this. */
    long earliestStartByNs() {
        long earliestNs = TurnClock.NEVER;
        for (int i = 0; !active.isEmpty() && i < all.size(); i++) {
            earliestNs = Math.min(earliestNs, all.get(i).jobs().earliestStartByNs());
        }
        return earliestNs;
    }

    private void serve(DeviceStream journaled) {
        ServedStream stream = factory.apply(journaled);
        byHash.put(placeOf(journaled.name(), null), stream);
        all.add(stream);
        retired += journaled.retired() ? 1 : 0;
    }

    /** Where the stream of that name is, or with none, where it would go. */
    private long placeOf(String name, @Nullable ServedStream stream) {
        long hash = hash(name.getBytes(US_ASCII), 0, name.length());
        while (byHash.get(hash) != stream) {
            hash++;
        }
        return hash;
    }

    private static long hash(byte[] bytes, int offset, int length) {
        return Fingerprint.of(0, (short) 0, bytes, offset, length);
    }
}
