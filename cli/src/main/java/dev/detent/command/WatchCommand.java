package dev.detent.command;

import dev.detent.counters.CountersLayout;
import dev.detent.health.Health;
import dev.detent.health.Stall;
import dev.detent.limits.Limits;
import dev.detent.monitor.Monitor;
import dev.detent.monitor.StallTimer;
import dev.detent.render.HealthReport;
import dev.detent.render.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "watch",
        description = {
            "Watches a host or device from outside, until its work stalls.",
            "Names the stalled stage and exits 1. Exits 0 if the runtime is closed. Being idle is no stall."
        },
        footer = {"", "Example:", "  detent watch ./journal --stall 2s || systemctl restart dosing"})
final class WatchCommand extends CountersCommand {
    private static final Duration INTERVAL = Duration.ofNanos(Monitor.INTERVAL_NS / 2);

    /** For a runtime that was started together with its watcher. */
    private static final Duration START_WITHIN = Duration.ofSeconds(3);

    @Option(
            names = "--stall",
            paramLabel = "D",
            description = "How long work may be stuck, or stay overdue. Default: the runtime's own limit, usually 5s.")
    @Nullable
    Duration stall;

    @Option(names = "--for", paramLabel = "D", description = "Exit 0 after this long without a stall.")
    @Nullable
    Duration watchFor;

    @Override
    public Integer call() throws IOException, InterruptedException {
        if (stall != null) {
            Limits.check("--stall", stall);
        }
        stopOnSignal();
        awaitCounters();
        long startNs = System.nanoTime();
        // On our own monotonic clock, so that a wall clock that is set cannot look like silence.
        StallTimer publications = new StallTimer();
        do {
            long nowNs = System.nanoTime();
            Health health = read();
            if (health.get(Monitor.CLOSED) != 0) {
                return fine("the runtime was closed");
            }
            Duration silence = Duration.ofNanos(publications.sample(health.get(Monitor.PUBLISHED_AT), true, nowNs));
            Duration limit = stall == null ? health.stallAfter() : stall;
            List<Stall> stalls = stalls(health, limit, silence, limit);
            if (!stalls.isEmpty()) {
                stalls.forEach(found ->
                        print(found.toString(), HealthReport.json(found).put("stalled", true)));
                return FAILED;
            }
        } while ((watchFor == null || System.nanoTime() - startNs < watchFor.toNanos()) && pause(INTERVAL));
        return fine("nothing stalled");
    }

    private void awaitCounters() throws InterruptedException {
        long endNs = System.nanoTime() + START_WITHIN.toNanos();
        boolean waits = true;
        while (waits && Files.notExists(folder.resolve(CountersLayout.NAME)) && System.nanoTime() < endNs) {
            waits = pause(INTERVAL);
        }
    }

    private int fine(String message) {
        print(message, new Json().put("stalled", false).put("message", message));
        return OK;
    }
}
