package dev.detent.inspect;

import dev.detent.log.Damage;
import dev.detent.log.Ending;
import dev.detent.log.Side;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.ToLongFunction;
import org.agrona.DirectBuffer;

/**
 * A journal at a glance. Its size does not depend on the journal's.
 *
 * @param ending empty if the reading stopped before the end, as asked
 * @param firstSequence the last batch that is no longer retained; 0 if history is complete
 * @param hasGap whether the journal was repaired, adopted as a copy or cut short by a reboot in this time
 * @param unknowns the first {@value #MAX_LISTED} keys that are UNKNOWN
 * @param unlistedKeys how often a key that was never accepted had to be left out, for lack of memory
 * @param intents keyed submissions that the host accepted, or commands that the device ran
 * @param requests what the host sent for those, with repeats and questions
 * @param incidents the latest {@value #MAX_LISTED}
 * @param outages the latest {@value #MAX_LISTED} that ended, and all that did not
 * @param deviceState in a device's journal, its handlers' state as far as it was ever written
 */
public record Summary(
        Side side,
        Optional<Ending> ending,
        Instant from,
        Instant to,
        long firstSequence,
        long lastSequence,
        List<Damage> damage,
        boolean hasGap,
        List<StreamTotals> streams,
        List<KeyOutcome> unknowns,
        long unlistedKeys,
        long intents,
        long requests,
        LatencyPercentiles latencies,
        Timeline timeline,
        long incidentCount,
        List<Incident> incidents,
        long outageCount,
        List<Outage> outages,
        Optional<DirectBuffer> deviceState) {
    public static final int MAX_LISTED = 1000;

    /**
     * One stream's keys, by their last outcome.
     *
     * @param failed those of the executed that have a status other than 0
     * @param keyless commands without a key, whatever their outcome
     */
    public record StreamTotals(
            String device, String stream, long executed, long failed, long notExecuted, long unknown, long keyless) {}

    /**
     * A start of the process, a gap, a connection, a halt or a step of recovery.
     *
     * @param device empty if it concerns all
     */
    public record Incident(Instant time, long sequence, String device, Step step) {}

    /** From a lost connection or a failed attempt to connect until the next connection, if there was one. */
    public record Outage(String device, Instant from, Optional<Instant> to, String cause) {}

    /** Adds up one figure over all streams, as in {@code total(StreamTotals::unknown)}. */
    public long total(ToLongFunction<StreamTotals> figure) {
        return streams.stream().mapToLong(figure).sum();
    }
}
