package dev.detent.driver;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.detent.CommandStream;
import dev.detent.Detent;
import dev.detent.Environment;
import dev.detent.api.Key;
import dev.detent.api.Operation;
import dev.detent.api.Outcome;
import dev.detent.api.Payload;
import dev.detent.api.Reason;
import dev.detent.api.Result;
import dev.detent.api.Settings;
import dev.detent.log.Durability;
import dev.detent.log.JournalOptions;
import dev.detent.log.OpenMode;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.agrona.CloseHelper;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;

/** A real host with one driver. */
abstract class DriverRig {
    static final Operation DOSE = Operation.once("dose");
    static final Duration PATIENCE = Duration.ofSeconds(20);
    static final Duration SHORT = Duration.ofMillis(200);

    @TempDir
    Path folder;

    final Settings.Builder settings = Settings.builder()
            .journal(JournalOptions.defaults()
                    .withDurability(Durability.PROCESS_CRASH)
                    .withSegmentBytes(1 << 20))
            .startWithin(PATIENCE)
            .closeWithin(Duration.ofMillis(10));
    Environment environment = Environment.system();
    Detent host;

    @AfterEach
    void closeHost() {
        CloseHelper.close(host);
    }

    void start(Driver driver) {
        closeHost();
        host = Detent.builder()
                .environment(environment)
                .settings(settings.build())
                .driver(driver)
                .open(folder, OpenMode.OPEN_OR_CREATE);
    }

    static CompletableFuture<Result> dose(CommandStream stream, long key, Duration timeout) {
        return stream.callAsync(DOSE, Key.of(key), Payload.of(key), timeout);
    }

    static void assertEnded(Outcome outcome, Reason reason, CompletableFuture<Result> future) {
        Result result = future.join();
        assertEquals(outcome + " " + reason, result.outcome() + " " + result.reason());
    }

    static void assertExecuted(CompletableFuture<Result> future) {
        assertEnded(Outcome.EXECUTED, Reason.COMPLETED, future);
    }
}
