package dev.detent.engine;

import dev.detent.api.Settings;
import dev.detent.monitor.Counters;
import dev.detent.monitor.TurnClock;
import java.util.random.RandomGenerator;

/**
 * The services that the engine's parts are built with. None of them leads to another part.
 *
 * @param instance names this start of the host
 */
record EngineContext(
        long instance,
        Settings settings,
        TurnClock clock,
        Counters counters,
        RandomGenerator random,
        HostJournal journal,
        Timers timers,
        CommandTable commands) {

    /** Adds up to a quarter, so that streams and devices that fail together do not retry together. */
    long jitter(long waitNs) {
        return waitNs + (random.nextLong() >>> 1) % (waitNs / 4 + 1);
    }
}
