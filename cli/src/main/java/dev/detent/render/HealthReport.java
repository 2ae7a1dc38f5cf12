package dev.detent.render;

import dev.detent.api.DeviceState;
import dev.detent.health.Counter;
import dev.detent.health.Health;
import dev.detent.health.Metric;
import dev.detent.health.Stage;
import dev.detent.health.Stall;
import dev.detent.monitor.Monitor;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A runtime's counters, as a page of text and as JSON. */
public final class HealthReport {
    /** The text shows so many stalls, and so many devices of a fleet. The JSON has all. */
    private static final int MOST_ROWS = 20;

    private final Health health;
    private final List<Stall> stalls;

    public HealthReport(Health health, List<Stall> stalls) {
        this.health = health;
        this.stalls = stalls;
    }

    public static Json json(Stall stall) {
        return new Json()
                .put("stage", stall.stage().name().toLowerCase(Locale.ROOT))
                .put("device", stall.device())
                .put("stream", stall.stream())
                .put("operation", stall.operation())
                .put("stalled_ms", stall.length().toMillis())
                .put("message", stall.toString());
    }

    public Json json() {
        Map<String, Long> counters = new LinkedHashMap<>();
        plain().forEach(metric -> counters.put(metric.name(), valueOf(metric)));
        List<Json> devices = new ArrayList<>();
        health.devices()
                .forEach((name, state) -> devices.add(new Json()
                        .put("device", name)
                        .put("state", state)
                        .put("in_state_ms", inState(name).toMillis())));
        return new Json()
                .put("process", process())
                .put("stalls", stalls.stream().map(HealthReport::json).toList())
                .put("counters", counters)
                .put("requests_per_intent", health.requestsPerIntent())
                .put("latency_ns", byTag("latency_ns", "percentile"))
                .put("refused", byTag("refused", "reason"))
                .put("failed", byTag("failed", "reason"))
                .put("device_counts", byTag("devices", "state"))
                .put("devices", devices)
                .put("streams", named("stream_live").map(this::streamJson).toList());
    }

    private Json streamJson(Metric live) {
        return new Json()
                .put("device", live.tag("device"))
                .put("stream", live.tag("stream"))
                .put("live", valueOf(live))
                .put("finished", sibling(live, "stream_finished"))
                .put("unfinished", sibling(live, "stream_unfinished"));
    }

    public List<String> text() {
        List<String> lines = new ArrayList<>();
        lines.add(row("process", health.get(Monitor.PID) + ", " + process()));
        lines.add(row("loop", health.get(Counter.TURNS) + " turns" + (has(Stage.ENGINE) ? ", stopped" : "")));
        lines.add(row("greetings", health.get(Counter.CONNECTS) + " answered"));
        lines.add(row(
                "commands",
                health.get(Counter.EXECUTED) + " executed, " + health.get(Counter.NOT_EXECUTED) + " not executed, "
                        + health.get(Counter.UNKNOWN) + " unknown"));
        lines.add(row("progress", stalls.isEmpty() ? "nothing is stalled" : "STALLED"));
        stalls.stream().limit(MOST_ROWS).forEach(stall -> lines.add("  " + stall));
        if (stalls.size() > MOST_ROWS) {
            lines.add("  and " + (stalls.size() - MOST_ROWS) + " more; --json shows them");
        }
        lines.add(row(
                "latency",
                byTag("latency_ns", "percentile").entrySet().stream()
                        .map(at -> format("p%s %.1f us", at.getKey(), at.getValue() / 1e3))
                        .collect(Collectors.joining(", "))));
        if (health.get(Counter.INTENTS) > 0) {
            lines.add(row("requests per intent", format("%.3f", health.requestsPerIntent())));
        }
        addDevices(lines);
        lines.add("");
        for (String name : List.of("refused", "failed")) {
            byTag(name, "reason").forEach((reason, count) -> lines.add(row(name + " " + reason, count)));
        }
        plain().filter(metric -> valueOf(metric) != 0)
                .forEach(metric -> lines.add(row(metric.name(), valueOf(metric))));
        return lines;
    }

    private void addDevices(List<String> lines) {
        Map<String, List<Metric>> streams =
                named("stream_live").collect(Collectors.groupingBy(live -> live.tag("device")));
        chooseDevices(lines).forEach((name, state) -> {
            lines.add("");
            lines.add(row(
                    "device " + name,
                    format("%s for %.1f s", state, inState(name).toMillis() / 1e3)));
            for (Metric live : streams.getOrDefault(name, List.of())) {
                lines.add(row(
                        "  stream " + live.tag("stream"),
                        valueOf(live) + " live, "
                                + sibling(live, "stream_finished") + " finished, "
                                + sibling(live, "stream_unfinished") + " unfinished"));
            }
        });
    }

    /** Sums up a fleet, and returns the devices to show: those in the worst states first. */
    private Map<String, DeviceState> chooseDevices(List<String> lines) {
        Map<DeviceState, Long> counts = health.deviceCounts();
        long total = counts.values().stream().mapToLong(count -> count).sum();
        if (total <= MOST_ROWS) {
            return health.devices();
        }
        lines.add(row(
                "devices",
                counts.entrySet().stream()
                        .map(count -> count.getValue() + " " + count.getKey())
                        .collect(Collectors.joining(", "))));
        Map<String, DeviceState> chosen = new LinkedHashMap<>();
        health.devices().entrySet().stream()
                .filter(device -> device.getValue() != DeviceState.CONNECTED)
                .sorted(Map.Entry.<String, DeviceState>comparingByValue().reversed())
                .limit(MOST_ROWS)
                .forEach(device -> chosen.put(device.getKey(), device.getValue()));
        lines.add("  " + chosen.size() + " that are not connected follow; --json shows all that are listed");
        return chosen;
    }

    private String process() {
        return health.get(Monitor.CLOSED) != 0 ? "closed" : has(Stage.PROCESS) ? "silent" : "running";
    }

    private boolean has(Stage stage) {
        return stalls.stream().anyMatch(stall -> stall.stage() == stage);
    }

    private Duration inState(String device) {
        return Duration.ofNanos(valueOf(new Metric("device_in_state_ns", Map.of("device", device), false)));
    }

    private long sibling(Metric live, String name) {
        return valueOf(new Metric(name, live.tags(), true));
    }

    private Map<String, Long> byTag(String name, String tag) {
        Map<String, Long> values = new LinkedHashMap<>();
        named(name).forEach(metric -> values.put(metric.tag(tag), valueOf(metric)));
        return values;
    }

    private Stream<Metric> plain() {
        return health.readings().keySet().stream()
                .filter(metric -> metric.tags().isEmpty());
    }

    private Stream<Metric> named(String name) {
        return health.readings().keySet().stream()
                .filter(metric -> metric.name().equals(name));
    }

    private long valueOf(Metric metric) {
        return health.readings().getOrDefault(metric, 0L);
    }

    private static String row(String name, Object value) {
        return format("%-28s %s", name, value);
    }

    @SuppressWarnings("AnnotateFormatMethod")
    private static String format(String pattern, Object... values) {
        return String.format(Locale.ROOT, pattern, values);
    }
}
