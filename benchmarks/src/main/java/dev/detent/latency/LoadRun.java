package dev.detent.latency;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.ArrayList;
import java.util.List;

/** Warms an exchange up, samples it under a load from so many threads, and checks that its device did what was sent. */
public record LoadRun(Load load, Exchange.Factory factory, int threads) implements Experiment {
    /** Enough for C2 to have asked for every hot method, and to fill the key windows of 256 streams. */
    private static final long WARM_UP_COMMANDS = 300_000;

    private static final long WARM_UP_SLICE_NS = MILLISECONDS.toNanos(100);
    private static final int QUIET_SLICES = 10;
    private static final int QUIET_COMPILER_MS = 2;

    public LoadRun(Load load, Exchange.Factory factory) {
        this(load, factory, 1);
    }

    @Override
    public List<Sample> run(Plan plan) throws Exception {
        try (Callers callers = new Callers(factory, plan, threads)) {
            warmUp(callers, List.of(load), plan.timing());
            if (load.isPaced() && plan.timing().warmUpLimitMs() > 0) {
                // One collection is the whole of p99.99, so it must not fall due for what starting up has left behind.
                System.gc();
                callers.runFor(load, WARM_UP_SLICE_NS);
            }
            List<Sample> samples = sample(callers, load, plan.timing());
            callers.checkEffects();
            return samples;
        }
    }

    static List<Sample> sample(Callers callers, Load load, Timing timing) throws Exception {
        List<Sample> samples = new ArrayList<>();
        for (int i = 0; i < timing.samples(); i++) {
            samples.add(callers.runFor(load, MILLISECONDS.toNanos(timing.sampleMs())));
        }
        return samples;
    }

    /**
     * Runs in slices, so that the driver's start and end are compiled too, until the compiler has gone quiet. The loads
     * take turns.
     */
    static void warmUp(Callers callers, List<Load> loads, Timing timing) throws Exception {
        long limitNs = MILLISECONDS.toNanos(timing.warmUpLimitMs());
        long startNs = System.nanoTime();
        int slices = 0;
        int quiet = 0;
        for (long spentNs = 0; spentNs < limitNs && quiet < QUIET_SLICES; spentNs = System.nanoTime() - startNs) {
            Load load = loads.get(slices++ % loads.size());
            boolean cold = callers.sent() < WARM_UP_COMMANDS;
            // At its own pace, a paced load would take too long to get there.
            Load offered = cold && load.isSlow() && spentNs < limitNs / 2 ? load.rushed() : load.hurried();
            Sample slice = callers.runFor(offered, Math.min(WARM_UP_SLICE_NS, limitNs));
            quiet = cold || slice.get(Metric.COMPILER_MS) > QUIET_COMPILER_MS ? 0 : quiet + 1;
        }
    }
}
