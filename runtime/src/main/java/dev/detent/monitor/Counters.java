package dev.detent.monitor;

import dev.detent.api.DeviceState;
import dev.detent.api.Reason;
import dev.detent.health.Counter;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.Supplier;

/**
 * All that one runtime counts, in memory. Its state machine writes, and any thread may read. Only a {@link Monitor}
 * touches the mapped file, so that no page fault can hold up a command.
 */
@SuppressWarnings("EnumOrdinal") // The index never leaves this process.
public final class Counters {
    private static final int COUNTERS = Counter.values().length;

    /** A cache line of unused places, so that counting turns slows no other thread down. */
    private static final int PADDING = 8;

    private static final int REASONS = Reason.values().length;

    public final Latencies latencies = new Latencies();

    /** The most messages that one turn found in the ring from the application. */
    public final Tally ingressPeak = new Tally();

    /** The most commands that were accepted and had no outcome yet. */
    public final Tally livePeak = new Tally();

    /** The most outcomes that waited for the application. */
    public final Tally outcomePeak = new Tally();

    public final Tally payloadPeak = new Tally();

    /** 1 while a host has a gap that nobody has acknowledged. */
    public final Tally gap = new Tally();

    /** The journal's last batch. */
    final Tally written = new Tally();

    /** 1 while the journal is full or has failed. */
    final Tally journalStopped = new Tally();

    final List<DeviceVitals> devices = new AppendOnlyList<>();

    private final AtomicLongArray values = new AtomicLongArray(PADDING + COUNTERS + PADDING);
    private final AtomicLongArray failures = new AtomicLongArray(REASONS);
    private final AtomicLongArray refusals = new AtomicLongArray(REASONS);
    private final AtomicInteger reasonsSeen = new AtomicInteger();

    public void increment(Counter counter) {
        add(counter, 1);
    }

    public void add(Counter counter, long amount) {
        values.setOpaque(PADDING + counter.ordinal(), values.getPlain(PADDING + counter.ordinal()) + amount);
    }

    public long get(Counter counter) {
        return values.get(PADDING + counter.ordinal());
    }

    public void onWritten(long batch) {
        written.set(batch);
    }

    public void onJournalStopped(boolean stopped) {
        journalStopped.set(stopped ? 1 : 0);
    }

    /** A command ended without a result. */
    public void onFailure(Reason reason) {
        long before = failures.getPlain(reason.ordinal());
        failures.setOpaque(reason.ordinal(), before + 1);
        if (before == 0) {
            reasonsSeen.incrementAndGet();
        }
    }

    /** For any thread. */
    public void onRefusal(Reason reason) {
        if (refusals.getAndIncrement(reason.ordinal()) == 0) {
            reasonsSeen.incrementAndGet();
        }
    }

    /** How many of the counts of failures and of refusals are above 0. */
    int reasonsSeen() {
        return reasonsSeen.get();
    }

    long failures(Reason reason) {
        return failures.get(reason.ordinal());
    }

    long refusals(Reason reason) {
        return refusals.get(reason.ordinal());
    }

    public DeviceVitals addDevice(
            String name, Supplier<DeviceState> state, Supplier<String> trouble, Supplier<String> impostor) {
        DeviceVitals device = new DeviceVitals(name, state, trouble, impostor);
        devices.add(device);
        return device;
    }

    public StreamVitals addStream(DeviceVitals device, String name) {
        StreamVitals stream = new StreamVitals(name);
        device.streams.add(stream);
        return stream;
    }
}
