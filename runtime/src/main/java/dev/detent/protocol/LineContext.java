package dev.detent.protocol;

import dev.detent.api.Settings;
import dev.detent.link.Transport;
import dev.detent.monitor.Counters;
import dev.detent.monitor.TurnClock;
import dev.detent.store.Lease;
import java.util.random.RandomGenerator;

/**
 * What the lines of one host share.
 *
 * @param lease a line that keeps requests back, or makes its own, starts none of them unless this is held (R13)
 */
public record LineContext(
        long instance,
        Settings settings,
        Transport transport,
        TurnClock clock,
        Counters counters,
        RandomGenerator random,
        Lease lease,
        Drivers drivers) {}
