package dev.detent.api;

import dev.detent.limits.Limits;
import java.time.Duration;
import java.util.Objects;

/**
 * A recovery action and its budget. A spent budget comes back only when a command has finished since, and never sooner
 * than {@code per} after the last try.
 *
 * @param timeout how long the supervisor waits for the action before it goes on without it
 */
public record Remedy(RecoveryAction action, int tries, Duration per, Duration timeout) {
    public Remedy {
        Objects.requireNonNull(action, "action");
        Limits.check("a remedy's tries", tries, 1, 1000);
        Limits.check("a remedy's period", per);
        Limits.check("a remedy's timeout", timeout);
    }

    /** One try in ten minutes, which is given a minute. */
    public static Remedy of(RecoveryAction action) {
        return new Remedy(action, 1, Duration.ofMinutes(10), Duration.ofMinutes(1));
    }

    @Override
    public String toString() {
        return "Remedy[tries=" + tries + ", per=" + per + ", timeout=" + timeout + "]";
    }
}
