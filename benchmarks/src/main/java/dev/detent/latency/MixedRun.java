package dev.detent.latency;

import java.util.ArrayList;
import java.util.List;

/**
 * Like a {@link LoadRun}, with several loads that share one exchange and one warm-up, in which they take turns. It returns
 * one sample for each load, in their order, which has the medians of that load's samples.
 */
public record MixedRun(List<Load> loads, Exchange.Factory factory, int threads) implements Experiment {
    @Override
    public List<Sample> run(Plan plan) throws Exception {
        try (Callers callers = new Callers(factory, plan, threads)) {
            LoadRun.warmUp(callers, loads, plan.timing());
            List<Sample> medians = new ArrayList<>();
            for (Load load : loads) {
                medians.add(Sample.median(LoadRun.sample(callers, load, plan.timing())));
            }
            callers.checkEffects();
            return medians;
        }
    }
}
