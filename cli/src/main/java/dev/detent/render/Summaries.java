package dev.detent.render;

import static dev.detent.render.Text.time;

import dev.detent.inspect.LatencyPercentiles;
import dev.detent.inspect.PayloadDecoder;
import dev.detent.inspect.Summary;
import dev.detent.inspect.Summary.Incident;
import dev.detent.inspect.Summary.Outage;
import dev.detent.inspect.Summary.StreamTotals;
import dev.detent.log.Ending;
import dev.detent.log.Side;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;

/** A journal at a glance, for a terminal or as JSON. */
public final class Summaries {
    private static final int MAX_LINES = 10;
    private static final int MAX_STREAMS = 40;

    private Summaries() {}

    /** What a reader of the keys must know besides, apart from damage. */
    public static List<String> caveats(Summary summary) {
        List<String> caveats = new ArrayList<>();
        if (summary.firstSequence() > 0) {
            caveats.add("history before " + time(summary.from()) + " is no longer retained, nor are the keys that had"
                    + " left their windows by then");
        }
        if (summary.hasGap()) {
            caveats.add("the journal was repaired, adopted as a copy or lost its cache, so records may be missing");
        }
        if (summary.ending().orElse(Ending.CLOSED) == Ending.UNCERTAIN) {
            caveats.add("records may be missing from the end, as in a copy of a journal that was not closed: a key last"
                    + " recorded as NOT_EXECUTED may have run since, and is shown as UNKNOWN / JOURNAL_GAP");
        }
        if (summary.unlistedKeys() > 0) {
            caveats.add(summary.unlistedKeys() + " submissions of keys that were never accepted are left out, to bound"
                    + " memory: --key finds any one of them");
        }
        return caveats;
    }

    static String ending(Summary summary) {
        return summary.ending()
                .map(ending -> switch (ending) {
                    case CLOSED -> "closed";
                    case CRASHED -> "its writer died";
                    case RUNNING -> "still being written";
                    case UNCERTAIN -> "its end may be missing";
                })
                .orElse("read up to the point asked for");
    }

    public static List<String> text(Summary summary) {
        List<String> lines = new ArrayList<>();
        lines.add("A " + Text.lowerCase(summary.side()) + "'s journal: " + ending(summary));
        lines.add("From " + time(summary.from()) + " to " + time(summary.to()) + " ("
                + between(summary.from(), summary.to()) + ", up to batch " + summary.lastSequence() + ")");
        summary.damage().forEach(place -> lines.add("Damage: " + place));
        caveats(summary).forEach(caveat -> lines.add("Note: " + caveat));
        list(
                lines,
                "Unknown",
                summary.total(StreamTotals::unknown),
                summary.unknowns(),
                new KeyRows(PayloadDecoder.NONE)::text);
        lines.add("");
        streamTable(lines, abridged(summary.streams()));
        if (summary.side() == Side.HOST && summary.intents() > 0) {
            lines.add("");
            lines.add(String.format(
                    Locale.ROOT,
                    "Requests per intent: %.3f (%d for %d)",
                    (double) summary.requests() / summary.intents(),
                    summary.requests(),
                    summary.intents()));
        }
        if (summary.latencies().count() > 0) {
            lines.add(percentiles(summary.latencies()).entrySet().stream()
                    .map(entry -> entry.getKey() + " " + Text.duration(Duration.ofNanos(entry.getValue())))
                    .collect(Collectors.joining(", ", "Latency: ", "")));
        }
        list(lines, "Outages", summary.outageCount(), latest(summary.outages()), Summaries::line);
        list(
                lines,
                "Starts, connections and recovery steps",
                summary.incidentCount(),
                latest(summary.incidents()),
                Summaries::line);
        return lines;
    }

    /** Of a fleet's streams, those with the most trouble, and one row for all the others. */
    private static List<StreamTotals> abridged(List<StreamTotals> streams) {
        if (streams.size() <= MAX_STREAMS) {
            return streams;
        }
        List<StreamTotals> worstFirst = streams.stream()
                .sorted(Comparator.comparingLong(StreamTotals::unknown)
                        .thenComparingLong(row -> row.notExecuted() + row.failed())
                        .reversed())
                .toList();
        List<StreamTotals> rows = new ArrayList<>(worstFirst.subList(0, MAX_STREAMS - 1));
        List<StreamTotals> others = worstFirst.subList(rows.size(), streams.size());
        rows.add(new StreamTotals(
                "",
                others.size() + " other streams",
                others.stream().mapToLong(StreamTotals::executed).sum(),
                others.stream().mapToLong(StreamTotals::failed).sum(),
                others.stream().mapToLong(StreamTotals::notExecuted).sum(),
                others.stream().mapToLong(StreamTotals::unknown).sum(),
                others.stream().mapToLong(StreamTotals::keyless).sum()));
        return rows;
    }

    private static void streamTable(List<String> lines, List<StreamTotals> streams) {
        int width = streams.stream().mapToInt(row -> name(row).length()).reduce(6, Math::max);
        String format = "%-" + width + "s %10s %11s %13s %9s %9s";
        lines.add(format.formatted("Stream", "EXECUTED", "(failed)", "NOT_EXECUTED", "UNKNOWN", "no key"));
        for (StreamTotals row : streams) {
            lines.add(format.formatted(
                    name(row), row.executed(), row.failed(), row.notExecuted(), row.unknown(), row.keyless()));
        }
    }

    private static String name(StreamTotals row) {
        return (row.device() + " " + row.stream()).strip();
    }

    private static <T> List<T> latest(List<T> items) {
        return items.subList(Math.max(0, items.size() - MAX_LINES), items.size());
    }

    private static <T> void list(
            List<String> lines, String title, long count, List<T> items, Function<T, String> line) {
        lines.add("");
        lines.add(title + ": " + count + (count > MAX_LINES ? ", of which " + MAX_LINES + " follow" : ""));
        items.stream().limit(MAX_LINES).forEach(item -> lines.add("  " + line.apply(item)));
    }

    private static String line(Outage outage) {
        String length =
                outage.to().map(to -> "for " + between(outage.from(), to)).orElse("to the end");
        return time(outage.from()) + " " + outage.device() + " " + length + ": " + outage.cause();
    }

    private static String line(Incident incident) {
        return time(incident.time()) + " " + (incident.device() + " " + Steps.incident(incident.step())).stripLeading();
    }

    private static String between(Instant from, Instant to) {
        Duration span = Duration.between(from, to);
        return span.toMinutes() < 2 ? Text.duration(span) : span.toHours() + " h " + span.toMinutesPart() + " min";
    }

    private static Map<String, Long> percentiles(LatencyPercentiles latencies) {
        Map<String, Long> points = new LinkedHashMap<>();
        for (String percentile : List.of("50", "90", "99", "99.9", "99.99")) {
            points.put("p" + percentile, latencies.percentileNs(Double.parseDouble(percentile)));
        }
        points.put("max", latencies.percentileNs(100));
        return points;
    }

    public static Json json(Summary summary) {
        return json(summary, summary.streams());
    }

    /** For a page that people read. */
    static Json abridgedJson(Summary summary) {
        return json(summary, abridged(summary.streams()));
    }

    private static Json json(Summary summary, List<StreamTotals> streams) {
        return new Json()
                .put("side", Text.lowerCase(summary.side()))
                .put("ending", summary.ending().orElse(null))
                .put("from", time(summary.from()))
                .put("to", time(summary.to()))
                .put("first_sequence", summary.firstSequence())
                .put("last_sequence", summary.lastSequence())
                .put("executed", summary.total(StreamTotals::executed))
                .put("not_executed", summary.total(StreamTotals::notExecuted))
                .put("unknown", summary.total(StreamTotals::unknown))
                .put("intents", summary.intents())
                .put("requests", summary.requests())
                .put("latency_ns", summary.latencies().count() == 0 ? null : percentiles(summary.latencies()))
                .put("streams", streams.stream().map(Summaries::json).toList())
                .put(
                        "unknowns",
                        summary.unknowns().stream()
                                .map(new KeyRows(PayloadDecoder.NONE)::json)
                                .toList())
                .put("outage_count", summary.outageCount())
                .put("outages", summary.outages().stream().map(Summaries::json).toList())
                .put("incident_count", summary.incidentCount())
                .put(
                        "incidents",
                        summary.incidents().stream().map(Summaries::json).toList())
                .put("damage", summary.damage())
                .put("notes", caveats(summary))
                .put("device_state", summary.deviceState().map(Text::hex).orElse(null));
    }

    private static Json json(StreamTotals row) {
        return new Json()
                .put("device", row.device())
                .put("stream", row.stream())
                .put("executed", row.executed())
                .put("failed", row.failed())
                .put("not_executed", row.notExecuted())
                .put("unknown", row.unknown())
                .put("keyless", row.keyless());
    }

    private static Json json(Outage outage) {
        return new Json()
                .put("device", outage.device())
                .put("from", time(outage.from()))
                .put("to", outage.to().map(Text::time).orElse(null))
                .put("cause", outage.cause());
    }

    private static Json json(Incident incident) {
        Steps.Incident words = Steps.incident(incident.step());
        return new Json()
                .put("time", time(incident.time()))
                .put("sequence", incident.sequence())
                .put("device", incident.device())
                .put("what", words.name())
                .put("evidence", words.evidence());
    }
}
