package dev.detent.monitor;

import dev.detent.health.Stage;
import java.util.Objects;
import java.util.Set;

/** Something to call about ten times a second, for as long as none of these stages is stalled. */
public record Watchdog(Runnable feed, Set<Stage> stages) {
    public Watchdog {
        Objects.requireNonNull(feed, "feed");
        stages = Set.copyOf(stages);
    }
}
