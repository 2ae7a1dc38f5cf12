package dev.detent.compare;

import dev.detent.compare.Subject.Kind;
import dev.detent.latency.KeyOrder;
import dev.detent.latency.Plan;
import dev.detent.latency.Sample;
import dev.detent.latency.Timing;
import dev.detent.limits.Limits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The {@code compare} command. It fails if a subject does; a missed target is only reported. */
@Command(name = "compare", description = "Runs Detent, a floor and a peer in turn, and prints medians and ratios.")
public final class Compare extends TimingTool {
    @Parameters(
            paramLabel = "CASE",
            completionCandidates = Names.class,
            description = "Any of ${COMPLETION-CANDIDATES}. Default: all.")
    private List<String> caseNames = new ArrayList<>(Cases.names());

    @Option(names = "--quick", description = "One short round: about 6 s a subject.")
    private boolean quick;

    @Option(names = "--plot", paramLabel = "FOLDER", description = "Also write CASE.svg, latency by percentile.")
    private @Nullable Path plots;

    @Option(names = "--subject", paramLabel = "KIND", split = ",", description = "Only detent, floor, peer or aeron.")
    private List<Kind> kinds = new ArrayList<>(List.of(Kind.values()));

    @Option(names = "--payload", paramLabel = "BYTES", description = "Default: ${DEFAULT-VALUE}.")
    private int payloadBytes = Plan.USUAL_PAYLOAD_BYTES;

    @Option(names = "--keys", paramLabel = "ORDER", description = "ordered (the default), shuffled or duplicated.")
    private KeyOrder keys = KeyOrder.ORDERED;

    @Option(names = "--stored-ids", paramLabel = "N", description = "For text-keys. Default: ${DEFAULT-VALUE}.")
    private long storedIds = 10_000_000;

    public static void main(String[] args) {
        System.exit(new Compare().commandLine().execute(args));
    }

    @Override
    public Integer call() throws InterruptedException {
        caseNames.forEach(name -> require(Cases.names().contains(name), "there is no case '" + name + "'"));
        require(payloadBytes >= Long.BYTES && payloadBytes <= Limits.MAX_BYTES, "--payload must be from 8 to 65536");
        require(storedIds >= 0 && storedIds <= 1_000_000_000, "--stored-ids must be from 0 to 1000000000");
        int status = 0;
        for (String name : caseNames) {
            try {
                publish(run(Cases.named(name)));
            } catch (IOException e) {
                status = complain(e);
            }
        }
        return status;
    }

    private Report run(Case benchmark) throws IOException, InterruptedException {
        Timing timing = timing(quick ? benchmark.quick() : benchmark.full());
        Map<Kind, List<Sample>> samples = new EnumMap<>(Kind.class);
        for (int round = 0; round < rounds(quick ? 1 : benchmark.rounds()); round++) {
            for (Subject subject : benchmark.subjects()) {
                if (kinds.contains(subject.kind())) {
                    String name = "the " + subject.kind().label() + " of " + benchmark.name();
                    Trial trial = new Trial(name, subject.experiment(), timing, payloadBytes, keys, storedIds);
                    samples.computeIfAbsent(subject.kind(), kind -> new ArrayList<>())
                            .addAll(fork(trial, System.err));
                }
            }
        }
        Map<Kind, Sample> medians = new EnumMap<>(Kind.class);
        samples.forEach((kind, all) -> medians.put(kind, Sample.median(all)));
        return new Report(benchmark, medians);
    }

    private void publish(Report report) throws IOException {
        if (!report.results().isEmpty()) {
            out().println(json ? report.jsonLines() : report.table());
        }
        if (plots != null && PercentilePlot.canDraw(report)) {
            Path file =
                    Files.createDirectories(plots).resolve(report.benchmark().name() + ".svg");
            Files.writeString(file, PercentilePlot.draw(report));
        }
    }

    static final class Names implements Iterable<String> {
        @Override
        public Iterator<String> iterator() {
            return Cases.names().iterator();
        }
    }
}
