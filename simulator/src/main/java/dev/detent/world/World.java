package dev.detent.world;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** True time, the events that are due in it, and the odds of each fault. Nothing goes wrong until it is told to. */
@SuppressWarnings("EnumOrdinal") // The ordinals index one private array.
public final class World {
    public static final long MICROSECOND = 1_000;
    public static final long MILLISECOND = 1_000_000;
    public static final long SECOND = 1_000_000_000;

    private record Event(long atNs, long number, Runnable action) implements Comparable<Event> {
        @Override
        public int compareTo(Event other) {
            return atNs != other.atNs ? Long.compare(atNs, other.atNs) : Long.compare(number, other.number);
        }
    }

    private final SeededRandom random;
    private final Network network = new Network(this);
    private final PriorityQueue<Event> events = new PriorityQueue<>();
    private final Map<FaultType, Long> injected = new EnumMap<>(FaultType.class);

    /** The probability of each fault, by its ordinal. Nothing in a simulation is read more often. */
    private final double[] rates = new double[FaultType.values().length];

    private final List<String> trace = new ArrayList<>();
    private final boolean tracing;
    private long nowNs;
    private long spentNs;
    private long lastEvent;

    /** Tracing changes nothing that happens. */
    public World(long seed, boolean tracing) {
        this.random = new SeededRandom(seed);
        this.tracing = tracing;
    }

    public SeededRandom random() {
        return random;
    }

    public Network network() {
        return network;
    }

    public long nowNs() {
        return nowNs;
    }

    public void after(long delayNs, Runnable action) {
        events.add(new Event(nowNs + delayNs, ++lastEvent, action));
    }

    /** Lets time pass within an event, as in a slow handler. What falls due meanwhile happens late. */
    public void spend(long durationNs) {
        nowNs += durationNs;
        spentNs += durationNs;
    }

    /** The time, without what was spent within events. */
    public long unspentNs() {
        return nowNs - spentNs;
    }

    /** Runs the next event. */
    void step() {
        Event event = events.remove();
        nowNs = Math.max(nowNs, event.atNs);
        event.action.run();
    }

    /** Returns whether the condition came true within the limit. */
    public boolean runUntil(BooleanSupplier condition, long limitNs) {
        long endNs = nowNs + limitNs;
        while (!condition.getAsBoolean()) {
            if (events.isEmpty() || events.element().atNs > endNs) {
                nowNs = Math.max(nowNs, endNs);
                return false;
            }
            step();
        }
        return true;
    }

    public void runFor(long durationNs) {
        runUntil(() -> false, durationNs);
    }

    /** Picks a mix of faults. Leaving many out of each mix lets the rest reach states that the others would hide. */
    public void startFaults() {
        startFaults(random.oneOf(30, 50, 80) / 100.0);
    }

    /** Picks a mix with about this share of the faults. */
    public void startFaults(double share) {
        for (FaultType fault : FaultType.values()) {
            if (random.chance(share)) {
                setRate(fault, fault.usualRate * random.oneOf(1, 4, 4, 12) / 4);
            }
        }
        setRate(FaultType.WRITE_DROPPED, random.oneOf(10, 50, 100) / 100.0);
        trace(() -> "faults "
                + Stream.of(FaultType.values())
                        .filter(fault -> rates[fault.ordinal()] > 0)
                        .toList());
    }

    public void setRate(FaultType fault, double probability) {
        rates[fault.ordinal()] = probability;
    }

    /** No new fault is injected. Those that last for a while run their course. */
    public void stopFaults() {
        Arrays.fill(rates, 0);
        trace(() -> "faults stop");
    }

    /** Decides at random whether to inject the fault now. If so it is counted and traced, and the caller carries it out. */
    public boolean injects(FaultType fault, SimulatedMachine where) {
        boolean injects = random.chance(rates[fault.ordinal()]);
        if (injects) {
            injected.merge(fault, 1L, Long::sum);
            trace(() -> where.name() + " " + fault);
        }
        return injects;
    }

    public Map<FaultType, Long> faultsInjected() {
        return injected;
    }

    public void trace(Supplier<String> line) {
        if (tracing) {
            String micros = Long.toString(1_000_000 + nowNs % SECOND / MICROSECOND);
            trace.add(nowNs / SECOND + "." + micros.substring(1) + " " + line.get());
        }
    }

    /** Each line begins with the time in seconds. */
    public List<String> traceLines() {
        return trace;
    }
}
