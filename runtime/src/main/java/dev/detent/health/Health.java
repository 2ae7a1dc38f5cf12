package dev.detent.health;

import dev.detent.api.DeviceState;
import dev.detent.api.Reason;
import dev.detent.counters.MetricNames;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A runtime's numbers at one moment, and what they say of its progress. Immutable. */
public record Health(Map<Metric, Long> readings) {
    public Health {
        readings = Collections.unmodifiableMap(new LinkedHashMap<>(readings));
    }

    /** The sum of the readings with this name, or 0 if there are none. */
    public long get(String name) {
        return named(name).mapToLong(Map.Entry::getValue).sum();
    }

    /** The count since the runtime started, or 0 if its side does not keep it. */
    public long get(Counter counter) {
        return get(counter.label());
    }

    /** How many submissions were refused for this reason. */
    public long refused(Reason reason) {
        return readings.getOrDefault(new Metric("refused", Map.of("reason", reason.name()), true), 0L);
    }

    /** Requests sent for each intent: 1 if nothing is ever retried, asked about or submitted twice. */
    public double requestsPerIntent() {
        return get(Counter.INTENTS) == 0 ? 0 : (double) get(Counter.REQUESTS) / get(Counter.INTENTS);
    }

    /** How many devices are in each state that any is in. */
    public Map<DeviceState, Long> deviceCounts() {
        Map<DeviceState, Long> counts = new EnumMap<>(DeviceState.class);
        named(MetricNames.DEVICES)
                .filter(reading -> reading.getValue() > 0)
                .forEach(reading ->
                        counts.put(DeviceState.valueOf(reading.getKey().tag("state")), reading.getValue()));
        return counts;
    }

    /** The states of the devices that are {@linkplain dev.detent.api.Settings.Builder#listedDevices listed}. */
    @SuppressWarnings("EnumOrdinal") // The counters file has a version of its own.
    public Map<String, DeviceState> devices() {
        Map<String, DeviceState> states = new LinkedHashMap<>();
        named(MetricNames.STATE)
                .forEach(reading -> states.put(
                        reading.getKey().tag("device"),
                        DeviceState.values()[reading.getValue().intValue()]));
        return states;
    }

    /** How long the runtime itself lets work wait before it calls that a stall. */
    public Duration stallAfter() {
        return Duration.ofNanos(get(MetricNames.STALL_AFTER));
    }

    /** Empty while expected work finishes, and while none is expected. The likeliest cause comes first. */
    public List<Stall> stalls() {
        return stalls(stallAfter());
    }

    /** Like {@link #stalls()}, with another limit in place of {@link #stallAfter}. */
    public List<Stall> stalls(Duration after) {
        return named(MetricNames.STALLED)
                .map(reading -> stall(reading.getKey(), reading.getValue()))
                .filter(stall -> stall.stage().exceeds(stall.length().toNanos(), after.toNanos()))
                .sorted(Comparator.comparing(Stall::stage))
                .toList();
    }

    private static Stall stall(Metric metric, long lengthNs) {
        return new Stall(
                Stage.valueOf(metric.tag("stage")),
                metric.tag("device"),
                metric.tag("stream"),
                metric.tag("operation"),
                Duration.ofNanos(lengthNs));
    }

    private Stream<Map.Entry<Metric, Long>> named(String name) {
        return readings.entrySet().stream()
                .filter(reading -> reading.getKey().name().equals(name));
    }
}
