package dev.detent.api;

import dev.detent.limits.Limits;
import java.time.Duration;

/**
 * A budget of tries, with a wait between them that doubles from the shortest to the longest. Immutable.
 *
 * @param tries at least 1
 * @param shortest above zero
 * @param longest at least the shortest, and at most 30 days
 */
public record Backoff(int tries, Duration shortest, Duration longest) {
    public Backoff {
        Limits.check("tries", tries, 1, Integer.MAX_VALUE);
        if (Limits.check("the shortest wait", shortest) > Limits.check("the longest wait", longest)) {
            throw new IllegalArgumentException("the shortest wait " + shortest + " is above the longest, " + longest);
        }
    }

    /** The wait after this many doublings of {@code fromNs}, kept between the shortest and the longest. */
    public long waitNs(long fromNs, int doublings) {
        long waitNs = Math.max(fromNs, shortest.toNanos());
        int shift = Math.min(doublings, Long.numberOfLeadingZeros(waitNs) - 1);
        return Math.min(waitNs << shift, longest.toNanos());
    }
}
