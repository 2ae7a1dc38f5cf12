package dev.detent.command;

import dev.detent.health.CountersFile;
import dev.detent.health.Health;
import dev.detent.health.Stage;
import dev.detent.health.Stall;
import dev.detent.monitor.Monitor;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import picocli.CommandLine.Parameters;

/** What {@code stat} and {@code watch} share: they read a counters file again and again, and never touch the journal. */
abstract class CountersCommand extends Subcommand {
    /** A runtime publishes ten times a second, and a busy machine may make it miss a few. */
    private static final Duration LEAST_SILENCE = Duration.ofSeconds(1);

    @Parameters(paramLabel = "DIR", description = "The journal folder of a host or a device.")
    Path folder;

    private final CountDownLatch stop = new CountDownLatch(1);

    final Health read() throws IOException {
        try {
            return CountersFile.read(folder);
        } catch (NoSuchFileException e) {
            throw new IOException(
                    folder + " has no counters: name the journal folder of a host or device that has been started", e);
        }
    }

    /** A runtime that was closed has no stalls, and what a silent one last said is out of date. */
    static List<Stall> stalls(Health health, Duration after, Duration silence, Duration longestSilence) {
        if (health.get(Monitor.CLOSED) != 0) {
            return List.of();
        }
        return silence.compareTo(longestSilence) >= 0 && silence.compareTo(LEAST_SILENCE) >= 0
                ? List.of(new Stall(Stage.PROCESS, "", "", "", silence))
                : health.stalls(after);
    }

    final void stopOnSignal() {
        console().onStop(stop::countDown);
    }

    /** Returns false if the command was asked to stop. */
    final boolean pause(Duration duration) throws InterruptedException {
        return !stop.await(duration.toNanos(), TimeUnit.NANOSECONDS);
    }
}
