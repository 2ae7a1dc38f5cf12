package dev.detent.monitor;

import dev.detent.counters.MetricNames;
import dev.detent.health.Health;
import dev.detent.health.Metric;
import dev.detent.health.Stage;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** The metrics that a monitor shows. Only adding and removing them allocates. */
public final class Board {
    /** Past this many, a new stall is shown without its device, stream and operation. */
    private static final int MAX_NAMED_STALLS = 4096;

    /** Up to this many, waits that have ended keep their metrics, at 0. */
    private static final int KEPT_WAITS = 256;

    /** Looks at one part of a runtime, on the monitor's behalf. */
    @FunctionalInterface
    public interface Source {
        /** Adds the metrics that are new, and reports what is waiting just now. */
        void sample(Board board, long nowNs);
    }

    record Gauge(Metric metric, LongSupplier value) {}

    /** One place where work has been seen to wait. */
    static final class Wait {
        final Stage stage;
        final String stream;
        final String operation;
        final Metric metric;
        long lengthNs;
        boolean logged;

        Wait(Stage stage, String device, String stream, String operation) {
            this.stage = stage;
            this.stream = stream;
            this.operation = operation;
            Map<String, String> tags =
                    Map.of("stage", stage.name(), "device", device, "stream", stream, "operation", operation);
            metric = new Metric(MetricNames.STALLED, tags, false);
        }
    }

    final List<Gauge> gauges = new ArrayList<>();
    final List<Wait> waits = new ArrayList<>();
    private final Map<String, List<Wait>> waitsByDevice = new HashMap<>();
    private int removals;

    Board() {}

    /** Changes whenever a gauge is removed. While it stays the same, gauges keep their places. */
    int removals() {
        return removals;
    }

    /** Removes the metrics of these devices, but for what is waiting just now. */
    void remove(Set<String> devices) {
        removeWaits(wait -> wait.lengthNs == 0 && devices.contains(wait.metric.tag("device")));
        removeGauges(metric -> !metric.name().equals(MetricNames.STALLED) && devices.contains(metric.tag("device")));
    }

    void removeEndedWaits() {
        if (waits.size() > KEPT_WAITS) {
            removeWaits(wait -> wait.lengthNs == 0);
        }
    }

    private void removeWaits(Predicate<Wait> unwanted) {
        Set<Metric> metrics =
                waits.stream().filter(unwanted).map(wait -> wait.metric).collect(Collectors.toSet());
        waits.removeIf(unwanted);
        waitsByDevice.values().removeIf(nearby -> nearby.removeIf(unwanted) && nearby.isEmpty());
        removeGauges(metrics::contains);
    }

    private void removeGauges(Predicate<Metric> unwanted) {
        removals += gauges.removeIf(gauge -> unwanted.test(gauge.metric)) ? 1 : 0;
    }

    public void gauge(String name, Map<String, String> tags, LongSupplier value) {
        gauges.add(new Gauge(new Metric(name, tags, false), value));
    }

    void counter(String name, Map<String, String> tags, LongSupplier value) {
        gauges.add(new Gauge(new Metric(name, tags, true), value));
    }

    public void waiting(Stage stage, long lengthNs) {
        waiting(stage, "", "", "", lengthNs);
    }

    public void waiting(Stage stage, String device, String stream, String operation, long lengthNs) {
        if (lengthNs <= 0) {
            return;
        }
        List<Wait> nearby = waitsByDevice.getOrDefault(device, List.of());
        for (int i = 0; i < nearby.size(); i++) {
            Wait known = nearby.get(i);
            if (known.stage == stage && known.stream.equals(stream) && known.operation.equals(operation)) {
                known.lengthNs = Math.max(known.lengthNs, lengthNs);
                return;
            }
        }
        if (waits.size() >= MAX_NAMED_STALLS && !device.isEmpty()) {
            waiting(stage, lengthNs);
            return;
        }
        Wait wait = new Wait(stage, device, stream, operation);
        wait.lengthNs = lengthNs;
        waits.add(wait);
        waitsByDevice.computeIfAbsent(device, name -> new ArrayList<>()).add(wait);
        gauges.add(new Gauge(wait.metric, () -> wait.lengthNs));
    }

    void sample(List<Source> sources, long nowNs) {
        for (int i = 0; i < waits.size(); i++) {
            waits.get(i).lengthNs = 0;
        }
        for (int i = 0; i < sources.size(); i++) {
            sources.get(i).sample(this, nowNs);
        }
    }

    boolean isStalled(Set<Stage> stages, long afterNs) {
        for (int i = 0; i < waits.size(); i++) {
            Wait wait = waits.get(i);
            if (stages.contains(wait.stage) && wait.stage.exceeds(wait.lengthNs, afterNs)) {
                return true;
            }
        }
        return false;
    }

    Health read() {
        Map<Metric, Long> readings = new LinkedHashMap<>();
        gauges.forEach(gauge -> readings.put(gauge.metric, gauge.value.getAsLong()));
        return new Health(readings);
    }
}
