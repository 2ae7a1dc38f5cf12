package dev.detent.compare;

import dev.detent.compare.Subject.Kind;
import dev.detent.inspect.Inspection;
import dev.detent.latency.Callers;
import dev.detent.latency.KeyOrder;
import dev.detent.latency.Load;
import dev.detent.latency.Metric;
import dev.detent.latency.Plan;
import dev.detent.latency.Sample;
import dev.detent.latency.Setup;
import dev.detent.latency.Timing;
import dev.detent.peers.ChronicleHistory;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;

/** How fast a host's history is read back. A sample is one reading of all of it, from the page cache. */
final class ReplayCase {
    static final Case CASE = new Case(
            "replay",
            "10 M commands (2 M with --quick), each key's outcome rebuilt from the journal",
            List.of(
                    new Subject(Kind.DETENT, "Detent", ReplayCase::runDetent),
                    new Subject(Kind.PEER, "Chronicle tailer", ReplayCase::runPeer)),
            List.of(Target.atLeast(Metric.PER_SECOND, 2, Kind.PEER)),
            1,
            new Timing(0, 3, 2_500),
            new Timing(0, 3, 500));

    private static final long COMMANDS_PER_SAMPLE_MS = 4_000;

    /** With large payloads there are fewer commands, so that retention deletes none of them. */
    private static final long MAX_PAYLOAD_BYTES = 500_000_000;

    private ReplayCase() {}

    private static long commands(Plan plan) {
        return Math.min(plan.timing().sampleMs() * COMMANDS_PER_SAMPLE_MS, MAX_PAYLOAD_BYTES / plan.payloadBytes());
    }

    private static List<Sample> runDetent(Plan plan) throws Exception {
        try (Callers callers = new Callers(Setup.FAST_SHM, plan.with(plan.payloadBytes(), KeyOrder.ORDERED), 1)) {
            callers.send(Load.PIPELINED, commands(plan));
            callers.checkEffects();
        }
        return time(plan, () -> {
            long[] keySum = {0};
            Inspection.of(plan.disk().resolve("host"))
                    .replay(key -> keySum[0] += key.succeeded() ? KeyOrder.rank(key.keyNumber()) + 1 : 0);
            return keySum[0];
        });
    }

    private static List<Sample> runPeer(Plan plan) {
        try (ChronicleHistory history = new ChronicleHistory(plan, commands(plan))) {
            return time(plan, history::sumOfAnsweredRanks);
        }
    }

    /** The first reading is the warm-up. */
    private static List<Sample> time(Plan plan, LongSupplier sumOfExecutedKeys) {
        long commands = commands(plan);
        List<Sample> samples = new ArrayList<>();
        for (int i = 0; i <= plan.timing().samples(); i++) {
            long startNs = System.nanoTime();
            long sum = sumOfExecutedKeys.getAsLong();
            samples.add(Sample.of(Map.of(Metric.PER_SECOND, commands * 1e9 / (double) (System.nanoTime() - startNs))));
            if (sum != commands * (commands + 1) / 2) {
                throw new IllegalStateException("the history did not give back each of its " + commands + " keys once");
            }
        }
        return samples.subList(1, samples.size());
    }
}
