package dev.detent.compare;

import static java.util.stream.Collectors.joining;

import com.google.gson.JsonObject;
import dev.detent.latency.Load;
import dev.detent.latency.Metric;
import dev.detent.latency.Sample;
import dev.detent.latency.Timing;
import dev.detent.limits.Limits;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The {@code wide} command. A row that fails is left out, and the rest still run. */
@Command(name = "wide", description = "Runs Detent with one thing varied at a time, and prints one table.")
public final class Wide extends TimingTool {
    private static final Timing WITH_PIPELINING = new Timing(10_000, 3, 200);

    /** Lone commands take less code, so the compiler has done sooner. */
    private static final Timing WITHOUT_PIPELINING = new Timing(3_000, 3, 200);

    /** For the rows with text keys: enough that a search has to go through several files of the index. */
    private static final long STORED_IDS = 1_000_000;

    private static final List<Metric> COLUMNS = List.of(
            Metric.P50_US,
            Metric.P99_US,
            Metric.PER_SECOND,
            Metric.BYTES_PER_COMMAND,
            Metric.COMPILER_MS,
            Metric.NO_CORE_PERCENT);

    @Option(names = "--payload", paramLabel = "BYTES", description = "Replaces each row's own. Modbus rows ignore it.")
    private @Nullable Integer payloadBytes;

    @Parameters(
            paramLabel = "ROW",
            completionCandidates = Names.class,
            description = "Any of ${COMPLETION-CANDIDATES}. Default: all.")
    private List<String> rowNames = new ArrayList<>(Variation.names());

    public static void main(String[] args) {
        System.exit(new Wide().commandLine().execute(args));
    }

    @Override
    public Integer call() throws InterruptedException {
        rowNames.forEach(name -> require(Variation.names().contains(name), "there is no row '" + name + "'"));
        require(
                payloadBytes == null || (payloadBytes >= Long.BYTES && payloadBytes <= Limits.MAX_BYTES),
                "--payload must be from 8 to 65536");
        int rounds = rounds(1);
        if (!json) {
            printRow("", (load, metric) -> metric == COLUMNS.get(0) ? headingOf(load) : "");
            printRow("", (load, metric) -> metric.heading());
        }
        int status = 0;
        for (String name : rowNames) {
            try {
                print(name, run(Variation.named(name), rounds));
            } catch (IOException e) {
                status = complain(e);
            }
        }
        return status;
    }

    private Map<Load, Sample> run(Variation row, int rounds) throws IOException, InterruptedException {
        Timing timing = timing(row.loads().contains(Load.PIPELINED) ? WITH_PIPELINING : WITHOUT_PIPELINING);
        int bytes = Objects.requireNonNullElse(payloadBytes, row.payloadBytes());
        Trial trial = new Trial(row.name(), row.experiment(), timing, bytes, row.keys(), STORED_IDS);
        List<List<Sample>> byRound = new ArrayList<>();
        while (byRound.size() < rounds) {
            byRound.add(fork(trial, System.err));
        }
        Map<Load, Sample> medians = new HashMap<>();
        for (Load load : row.loads()) {
            int index = row.loads().indexOf(load);
            medians.put(
                    load,
                    Sample.median(
                            byRound.stream().map(round -> round.get(index)).toList()));
        }
        return medians;
    }

    private void print(String name, Map<Load, Sample> medians) {
        if (!json) {
            printRow(
                    name,
                    (load, metric) -> medians.containsKey(load)
                            ? metric.cell(medians.get(load).figures())
                            : "");
            return;
        }
        for (Load load : Variation.ALL_LOADS) {
            if (medians.containsKey(load)) {
                JsonObject line = new JsonObject();
                line.addProperty("row", name);
                line.addProperty("in_flight", load.inFlight());
                line.addProperty("sparse", load.equals(Variation.SPARSE));
                Report.addFigures(line, medians.get(load));
                out().println(line);
            }
        }
    }

    private void printRow(String name, BiFunction<Load, Metric, String> cell) {
        String cells = Variation.ALL_LOADS.stream()
                .map(load -> columnsOf(load).stream()
                        .map(metric -> " %11s".formatted(cell.apply(load, metric)))
                        .collect(joining()))
                .collect(joining(" |"));
        out().println("%-19s%s".formatted(name, cells).stripTrailing());
    }

    private static String headingOf(Load load) {
        return load.equals(Variation.SPARSE) ? "sparse" : load.inFlight() + " at once";
    }

    /** A sample at the sparse rate has too few commands for more than a median. */
    private static List<Metric> columnsOf(Load load) {
        return load.equals(Variation.SPARSE) ? List.of(Metric.P50_US) : COLUMNS;
    }

    static final class Names implements Iterable<String> {
        @Override
        public Iterator<String> iterator() {
            return Variation.names().iterator();
        }
    }
}
