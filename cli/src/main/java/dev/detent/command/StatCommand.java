package dev.detent.command;

import dev.detent.health.Health;
import dev.detent.limits.Limits;
import dev.detent.monitor.Monitor;
import dev.detent.render.HealthReport;
import java.io.IOException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "stat",
        description = "Shows the counters of a host or device: live, or as it left them.",
        footer = {"", "Example:", "  detent stat ./journal --every 1s"})
final class StatCommand extends CountersCommand {
    private static final String CLEAR_SCREEN = "\033[H\033[2J";

    @Option(names = "--every", paramLabel = "D", description = "Refresh at this interval until interrupted.")
    @Nullable
    Duration every;

    @Option(names = "--count", paramLabel = "N", description = "With --every, stop after this many.")
    int count = Integer.MAX_VALUE;

    @Override
    @SuppressWarnings("SystemConsoleNull") // Java 17 has no other way to tell a terminal.
    public Integer call() throws IOException, InterruptedException {
        Limits.check("--count", count, 1, Integer.MAX_VALUE);
        if (every == null) {
            show();
            return OK;
        }
        Limits.check("--every", every);
        stopOnSignal();
        boolean clears = !json && System.console() != null;
        int shown = 0;
        do {
            console().write(clears ? CLEAR_SCREEN : json || shown == 0 ? "" : "\n");
            show();
        } while (++shown < count && pause(every));
        return OK;
    }

    private void show() throws IOException {
        Health health = read();
        Duration silence = Duration.ofMillis(System.currentTimeMillis() - health.get(Monitor.PUBLISHED_AT));
        HealthReport report = new HealthReport(health, stalls(health, health.stallAfter(), silence, Duration.ZERO));
        if (json) {
            console().print(report.json().toString());
        } else {
            report.text().forEach(console()::print);
        }
    }
}
