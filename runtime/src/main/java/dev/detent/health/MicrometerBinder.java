package dev.detent.health;

import dev.detent.counters.MetricNames;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/**
 * Shows a runtime's metrics in Micrometer, which the application supplies: {@code new
 * MicrometerBinder(detent::health).bindTo(registry)}. Each is named {@code detent.} and its own name, with dots for
 * underscores. One that appears or goes later is registered or removed when the others are next read. No meter has a tag
 * for a device or stream, unless {@link #perDevice} asks for that. Any thread may use it.
 */
public final class MicrometerBinder implements MeterBinder {
    private static final long READING_LASTS_NS = TimeUnit.MILLISECONDS.toNanos(100);

    private final Supplier<Health> source;
    private final Tags commonTags;
    private final boolean perDevice;

    public MicrometerBinder(Supplier<Health> source) {
        this(source, Tags.empty());
    }

    /** The tags tell several runtimes apart in one registry. */
    public MicrometerBinder(Supplier<Health> source, Tags commonTags) {
        this(source, commonTags, false);
    }

    private MicrometerBinder(Supplier<Health> source, Tags commonTags, boolean perDevice) {
        this.source = source;
        this.commonTags = commonTags;
        this.perDevice = perDevice;
    }

    /** A binder that also shows each listed device and its streams. Each makes time series of its own. */
    public MicrometerBinder perDevice() {
        return new MicrometerBinder(source, commonTags, true);
    }

    /** Of the waits, the longest in each stage is kept. */
    private static Map<Metric, Long> withoutDevices(Map<Metric, Long> readings) {
        Map<Metric, Long> kept = new HashMap<>();
        readings.forEach((metric, value) -> {
            if (metric.name().equals(MetricNames.STALLED)) {
                kept.merge(
                        new Metric(MetricNames.STALLED, Map.of("stage", metric.tag("stage")), false), value, Math::max);
            } else if (!metric.tags().containsKey("device")) {
                kept.put(metric, value);
            }
        });
        return kept;
    }

    @Override
    public void bindTo(MeterRegistry registry) {
        Binding binding = new Binding(registry);
        binding.refresh();
        // Function counters hold their source weakly, so this gauge keeps it alive for them.
        Gauge.builder("detent.stalls", binding, Binding::stalls)
                .tags(commonTags)
                .strongReference(true)
                .register(registry);
    }

    private final class Binding {
        private final MeterRegistry registry;
        private final Map<Metric, Meter> registered = new ConcurrentHashMap<>();
        private volatile Map<Metric, Long> readings = Map.of();
        private volatile int stalls;
        private volatile long readNs;

        Binding(MeterRegistry registry) {
            this.registry = registry;
        }

        int stalls() {
            refreshIfOld();
            return stalls;
        }

        long valueOf(Metric metric) {
            refreshIfOld();
            return readings.getOrDefault(metric, 0L);
        }

        /** One reading serves a whole scrape. */
        private void refreshIfOld() {
            if (registry.config().clock().monotonicTime() - readNs >= READING_LASTS_NS) {
                refresh();
            }
        }

        void refresh() {
            Health health = source.get();
            Map<Metric, Long> now = perDevice ? health.readings() : withoutDevices(health.readings());
            readings = now;
            stalls = health.stalls().size();
            readNs = registry.config().clock().monotonicTime();
            // Under no lock of ours, since a registry may hold its own while it reads a meter.
            now.keySet().stream()
                    .filter(metric -> !registered.containsKey(metric))
                    .forEach(metric -> registered.put(metric, register(metric)));
            registered.forEach((metric, meter) -> {
                if (!now.containsKey(metric) && registered.remove(metric, meter)) {
                    registry.remove(meter);
                }
            });
        }

        private Meter register(Metric metric) {
            String name = "detent." + metric.name().replace('_', '.');
            Tags tags = commonTags;
            for (Map.Entry<String, String> tag : metric.tags().entrySet()) {
                tags = tags.and(tag.getKey(), tag.getValue());
            }
            if (metric.cumulative()) {
                return FunctionCounter.builder(name, this, binding -> binding.valueOf(metric))
                        .tags(tags)
                        .register(registry);
            } else {
                return Gauge.builder(name, this, binding -> binding.valueOf(metric))
                        .tags(tags)
                        .register(registry);
            }
        }
    }
}
