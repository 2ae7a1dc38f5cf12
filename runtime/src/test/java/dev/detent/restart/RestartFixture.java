package dev.detent.restart;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.CommandStream;
import dev.detent.Detent;
import dev.detent.Device;
import dev.detent.api.Backoff;
import dev.detent.api.Key;
import dev.detent.api.Operation;
import dev.detent.api.Outcome;
import dev.detent.api.Payload;
import dev.detent.api.Reason;
import dev.detent.api.Result;
import dev.detent.api.Settings;
import dev.detent.api.StreamKind;
import dev.detent.log.JournalOptions;
import dev.detent.log.OpenMode;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A host and a pump with journals in real folders. No test waits for a deadline, so all are generous. */
abstract class RestartFixture {
    static final Duration PATIENCE = Duration.ofSeconds(60);
    static final Operation GET = Operation.read("get");
    static final Operation SET = Operation.repeatable("set");
    static final Operation ADD = Operation.once("add");
    static final Operation PULSE = Operation.once("pulse");
    static final Operation DISPENSE = Operation.once("dispense");

    @TempDir
    Path temp;

    final Settings.Builder settings = Settings.builder()
            .startWithin(PATIENCE)
            .closeWithin(Duration.ofMillis(1))
            .heartbeat(Duration.ofSeconds(1), PATIENCE)
            .redial(new Backoff(100_000, Duration.ofMillis(1), Duration.ofMillis(5)))
            .journal(JournalOptions.defaults().withSegmentBytes(64 * 1024));
    StreamKind kind = StreamKind.ORDERED;
    Path folder;
    CrashingPump pump;
    Detent host;
    Device device;
    CommandStream doses;
    private Fuse fuse;

    @BeforeEach
    void layOut() {
        folder = temp.resolve("host");
        pump = new CrashingPump(temp.resolve("pump"));
    }

    @AfterEach
    void closeBoth() {
        if (host != null) {
            host.close();
        }
        pump.close();
    }

    void startBoth() {
        pump.start();
        openHost();
    }

    void openHost() {
        fuse = new Fuse();
        fuse.portable = pump.portable;
        host = Detent.builder().settings(settings.build()).open(fuse.guard(folder), OpenMode.OPEN_OR_CREATE);
        device = host.device("pump", pump.address);
        doses = device.stream("doses", kind);
    }

    void killHost() {
        fuse.blow();
        host.close();
    }

    void restartHost() {
        host.close();
        openHost();
    }

    Result call(Operation operation, long key, long amount) {
        return doses.call(operation, Key.of(key), Payload.of(amount), PATIENCE);
    }

    CompletableFuture<Result> begin(Operation operation, long key, long amount) {
        return doses.callAsync(operation, Key.of(key), Payload.of(amount), PATIENCE);
    }

    /** Sends a command that the pump dies in, and leaves the pump down. */
    CompletableFuture<Result> interrupt(Operation operation, long key, CrashingPump.Point point) {
        pump.diesAt = point;
        CompletableFuture<Result> result = begin(operation, key, 1);
        pump.awaitDeath();
        return result;
    }

    /** Leaves a pulse in doubt on a pump that is running again. */
    Result leaveInDoubt(long key, CrashingPump.Point point) {
        CompletableFuture<Result> result = interrupt(PULSE, key, point);
        pump.start();
        return result.join();
    }

    long register() {
        Result result = doses.call(GET, Key.NONE, new byte[0], PATIENCE);
        assertTrue(result.succeeded(), result::toString);
        return result.bytes().getLong(0);
    }

    Result lookup(long key) {
        return doses.lookup(Key.of(key)).orElseThrow();
    }

    List<Long> unknowns() {
        return host.unknowns().stream().map(Result::keyNumber).toList();
    }

    /** Asks the device all that there is to ask, and takes the news. */
    List<Result> reconcile() {
        assertTrue(device.reconcile(PATIENCE));
        List<Result> news = new ArrayList<>();
        host.pollResolutions(result -> news.add(result.copy()));
        return news;
    }

    static void assertEnded(Outcome outcome, Reason reason, Result result) {
        assertEquals(outcome + " " + reason, result.outcome() + " " + result.reason(), result::toString);
    }

    static void assertRan(Result result) {
        assertTrue(result.succeeded(), result::toString);
    }
}
