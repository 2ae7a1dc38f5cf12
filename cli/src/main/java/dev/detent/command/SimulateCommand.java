package dev.detent.command;

import dev.detent.check.Violation;
import dev.detent.render.Json;
import dev.detent.scenario.Coverage;
import dev.detent.scenario.Simulation;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "simulate",
        description = "Runs hosts and devices through seeded faults, and checks every promise.",
        sortOptions = false,
        abbreviateSynopsis = true,
        footer = {
            "",
            "Nothing real is touched. Exit status 1: a promise was broken.",
            "",
            "Examples:",
            "  detent simulate --seeds 10000",
            "  detent simulate --seed 42 --trace"
        })
final class SimulateCommand extends Subcommand {
    private static final long USUAL_SEEDS = 1000;

    /** Seeds are reported in order. Running a few ahead keeps every core busy while a long one holds up the report. */
    private static final int PENDING_PER_CORE = 8;

    @Option(names = "--seed", paramLabel = "N", description = "The first seed. Default: 0.")
    @Nullable
    Long first;

    @Option(names = "--seeds", paramLabel = "COUNT", description = "How many. Default: 1000, or 1 with --seed.")
    @Nullable
    Long seeds;

    @Option(names = "--trace", description = "Print all that happens.")
    boolean trace;

    private volatile boolean stopping;

    @Override
    public Integer call() {
        long count = seeds != null ? seeds : first == null ? USUAL_SEEDS : 1;
        if (count < 1) {
            throw new IllegalArgumentException("--seeds must be at least 1, not " + count);
        }
        console().onStop(() -> stopping = true);
        ProgressBar bar = new ProgressBar(console(), trace, "simulating");
        Coverage all = new Coverage();
        long done = 0;
        long violations = 0;
        int cores = Runtime.getRuntime().availableProcessors();
        ExecutorService pool = Executors.newFixedThreadPool(cores);
        Queue<CompletableFuture<Simulation>> pending = new ArrayDeque<>();
        try {
            while (done < count && !stopping) {
                while (pending.size() < PENDING_PER_CORE * cores && done + pending.size() < count) {
                    long seed = (first == null ? 0 : first) + done + pending.size();
                    pending.add(CompletableFuture.supplyAsync(
                            () -> trace ? Simulation.traced(seed) : Simulation.run(seed), pool));
                }
                Simulation simulation = pending.remove().join();
                simulation
                        .trace()
                        .forEach(line -> print(
                                line, new Json().put("seed", simulation.seed()).put("trace", line)));
                all.add(simulation.coverage());
                if (simulation.failure() != null) {
                    violations++;
                    bar.erase();
                    report(simulation);
                }
                done++;
                bar.accept((double) done / count);
            }
        } finally {
            pool.shutdownNow();
        }
        bar.erase();
        summarize(done, all, violations);
        return violations == 0 && done == count ? OK : FAILED;
    }

    private void report(Simulation failed) {
        List<String> lines = failed.shortTrace();
        String repeat = "detent simulate --seed " + failed.seed() + " --trace";
        print(
                "seed " + failed.seed() + ": " + failed.verdict(),
                new Json()
                        .put("seed", failed.seed())
                        .put("promise", failed.failure() instanceof Violation broken ? broken.promise() : null)
                        .put("violation", failed.verdict())
                        .put("trace", lines)
                        .put("repeat", repeat));
        if (!json) {
            lines.forEach(line -> console().print("  " + line));
            console().print("  repeat it with: " + repeat);
        }
    }

    private void summarize(long done, Coverage all, long violations) {
        printCounts("fault", all.faults());
        printCounts("reason", all.reasons());
        long faults = all.faults().values().stream().mapToLong(Long::longValue).sum();
        print(
                "seeds " + done + ", commands " + all.commands() + ", faults " + faults + ", violations " + violations,
                new Json()
                        .put("seeds", done)
                        .put("commands", all.commands())
                        .put("faults", faults)
                        .put("violations", violations));
    }

    private void printCounts(String kind, Map<?, Long> counts) {
        counts.forEach((name, count) -> print(
                String.format(Locale.ROOT, "%-7s%-20s%12d", kind, name, count),
                new Json().put(kind, name).put("count", count)));
    }
}
