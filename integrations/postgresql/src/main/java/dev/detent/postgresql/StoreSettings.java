package dev.detent.postgresql;

import dev.detent.limits.Names;
import java.time.Duration;
import javax.sql.DataSource;

/**
 * Which journal a store is, and how it is owned.
 *
 * @param location names the journal in messages, and holds nothing secret
 */
record StoreSettings(DataSource source, String name, String location, Duration lease, boolean losslessFailover) {
    private static final Duration SHORTEST_LEASE = Duration.ofMillis(200);
    private static final Duration LONGEST_LEASE = Duration.ofHours(1);

    StoreSettings {
        if (!Names.isValid(name)) {
            throw new IllegalArgumentException(
                    "a journal's name is 1 to 64 letters, digits and _ . / -, and starts with none of . / -");
        }
        if (lease.compareTo(SHORTEST_LEASE) < 0 || lease.compareTo(LONGEST_LEASE) > 0) {
            throw new IllegalArgumentException("a lease lasts from 200 ms to an hour, not " + lease.toMillis() + " ms");
        }
    }

    StoreSettings withLease(Duration newLease) {
        return new StoreSettings(source, name, location, newLease, losslessFailover);
    }

    StoreSettings withLosslessFailover() {
        return new StoreSettings(source, name, location, lease, true);
    }

    /** Leaves out the source, which may show its password. */
    @Override
    public String toString() {
        return location;
    }
}
