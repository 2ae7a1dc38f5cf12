package dev.detent.render;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.detent.api.Outcome;
import dev.detent.inspect.Fault;
import dev.detent.inspect.Inspection;
import dev.detent.inspect.KeyName;
import dev.detent.inspect.KeyOutcome;
import dev.detent.inspect.LatencyPercentiles;
import dev.detent.inspect.Summary;
import dev.detent.inspect.Timeline;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A journal as one page that needs no network. Its size is bounded: it has totals for everything, and stories for the
 * unknown keys, the latest troubled ones and the latest others.
 */
public final class Report {
    private static final int LATEST_KEYS = 500;
    private static final int POINTS_PER_NINE = 8;
    private static final Pattern SLOT = Pattern.compile("\\{\\{(\\w+)}}");

    private Report() {}

    /** Reads the journal twice: to choose the keys, and for their stories. */
    public static Summary write(Path file, String title, Inspection journal, @Nullable Inspection device)
            throws IOException {
        Deque<KeyOutcome> troubled = new ArrayDeque<>();
        Deque<KeyOutcome> plain = new ArrayDeque<>();
        Summary summary = journal.replay(key -> {
            if (key.outcome() != Outcome.UNKNOWN) {
                Deque<KeyOutcome> latest = key.succeeded() && key.attempts() <= 1 ? plain : troubled;
                latest.addFirst(key);
                if (latest.size() > LATEST_KEYS) {
                    latest.removeLast();
                }
            }
        });
        List<KeyName> chosen = Stream.of(summary.unknowns(), troubled, plain)
                .flatMap(keys -> keys.stream().map(KeyOutcome::name))
                .toList();
        Json faults = new Json();
        Arrays.stream(Fault.values()).forEach(fault -> faults.put(fault.name(), Conclusions.words(fault)));
        Json data = new Json()
                .put("title", title)
                .put("ending", Summaries.ending(summary))
                .put("summary", Summaries.abridgedJson(summary))
                .put("timeline", json(summary.timeline()))
                .put("latency", json(summary.latencies()))
                .put("faults", faults)
                .put(
                        "stories",
                        journal.explain(chosen, device).stream()
                                .map(new Stories(journal.decoder())::json)
                                .toList());
        Files.writeString(file, page(data));
        return summary;
    }

    private static Json json(Timeline timeline) {
        Json json = new Json()
                .put("start", Text.time(timeline.start()))
                .put("width_ns", timeline.bucketWidth().toNanos());
        for (Outcome outcome : Outcome.values()) {
            json.put(
                    outcome.name(),
                    Arrays.stream(timeline.counts(outcome)).boxed().toList());
        }
        return json;
    }

    /** Evenly spaced in nines, for as many as the samples can tell apart. */
    private static Json json(LatencyPercentiles latencies) {
        List<Double> nines = new ArrayList<>();
        List<Long> values = new ArrayList<>();
        double last = Math.ceil(Math.log10(latencies.count() + 1.0));
        for (int i = 0; latencies.count() > 0 && i <= last * POINTS_PER_NINE; i++) {
            double point = (double) i / POINTS_PER_NINE;
            nines.add(point);
            values.add(latencies.percentileNs(100 - 100 * Math.pow(10, -point)));
        }
        return new Json().put("nines", nines).put("ns", values);
    }

    private static String page(Json data) throws IOException {
        Properties webJar = new Properties();
        webJar.load(new StringReader(resource("/META-INF/maven/org.webjars.npm/uplot/pom.properties")));
        String charts = "/META-INF/resources/webjars/uplot/" + webJar.getProperty("version");
        Map<String, String> parts = Map.of(
                "chartLicence", resource(charts + "/LICENSE"),
                "chartStyle", resource(charts + "/dist/uPlot.min.css"),
                "chartScript", resource(charts + "/dist/uPlot.iife.min.js"),
                "style", resource("report.css"),
                "script", resource("charts.js") + resource("diagram.js") + resource("report.js"),
                // Without a "<", nothing in the data can end its element.
                "data", data.toString().replace("<", "\\u003c"));
        return SLOT.matcher(resource("report.html"))
                .replaceAll(slot -> Matcher.quoteReplacement(Objects.requireNonNull(parts.get(slot.group(1)))));
    }

    private static String resource(String name) throws IOException {
        try (InputStream in = Objects.requireNonNull(Report.class.getResourceAsStream(name), name)) {
            return new String(in.readAllBytes(), UTF_8);
        }
    }
}
