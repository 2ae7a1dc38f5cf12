package dev.detent.endtoend;

import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.CommandStream;
import dev.detent.Detent;
import dev.detent.DeviceServer;
import dev.detent.Environment;
import dev.detent.api.Backoff;
import dev.detent.api.Key;
import dev.detent.api.Operation;
import dev.detent.api.Result;
import dev.detent.api.Settings;
import dev.detent.handler.DeviceDefinition;
import dev.detent.log.JournalOptions;
import dev.detent.log.OpenMode;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.LongStream;
import org.agrona.concurrent.NanoClock;

/** Hosts and a device on real links and journals, all turned by the test's thread. */
final class LinkFixture implements AutoCloseable {
    static final Operation PULSE = Operation.once("pulse");
    static final Duration PATIENCE = Duration.ofSeconds(60);
    static final JournalOptions SMALL_JOURNAL = JournalOptions.defaults().withSegmentBytes(1 << 20);

    /** The keys of the pulses that really happened, in order. */
    final List<Long> pulses = new ArrayList<>();

    final DeviceDefinition.Builder definition = DeviceDefinition.builder()
            .guarded("pulse", call -> pulses.add(call.key().low()))
            .read("echo", call -> call.result(call.payload(), 0, call.payload().capacity()));

    /** Patient enough for a busy machine. */
    final Settings.Builder settings = Settings.builder()
            .journal(SMALL_JOURNAL)
            .startWithin(PATIENCE)
            .attempts(new Backoff(100, Duration.ofMillis(1), Duration.ofMillis(100)))
            .redial(new Backoff(10_000, Duration.ofMillis(10), Duration.ofMillis(100)))
            .closeWithin(Duration.ofMillis(1));

    DeviceServer device;

    private final Path folder;
    private final List<Detent> hosts = new ArrayList<>();

    LinkFixture(Path folder) {
        this.folder = folder;
    }

    static Environment on(NanoClock clock) {
        Environment system = Environment.system();
        return new Environment(clock, system.wallClock(), system.random(), system.background());
    }

    static List<Long> keys(long first, long last) {
        return LongStream.rangeClosed(first, last).boxed().toList();
    }

    DeviceServer.Builder newDevice() {
        return DeviceServer.builder(definition.build())
                .inline()
                .journalOptions(SMALL_JOURNAL)
                .journal(folder.resolve("device-journal"), OpenMode.OPEN_OR_CREATE);
    }

    Detent host(Detent.Builder builder) {
        Detent host = builder.inline()
                .settings(settings.build())
                .open(folder.resolve("host-journal-" + hosts.size()), OpenMode.CREATE);
        hosts.add(host);
        return host;
    }

    static CompletableFuture<Result> pulse(CommandStream stream, long key) {
        return stream.callAsync(PULSE, Key.of(key), new byte[8], PATIENCE);
    }

    /** Has them all in flight at once. */
    void pulseAndExpectSuccess(CommandStream stream, long firstKey, long lastKey) {
        keys(firstKey, lastKey).stream()
                .map(key -> pulse(stream, key))
                .toList()
                .forEach(outcome -> assertTrue(
                        await(outcome).succeeded(), () -> outcome.join().toString()));
    }

    Result await(CompletableFuture<Result> outcome) {
        until(outcome::isDone);
        return outcome.join();
    }

    void until(BooleanSupplier done) {
        long startNs = System.nanoTime();
        while (!done.getAsBoolean()) {
            assertTrue(System.nanoTime() - startNs < 2 * PATIENCE.toNanos(), "it did not happen");
            turn();
            LockSupport.parkNanos(20_000);
        }
    }

    void turn() {
        hosts.forEach(host -> host.poll(result -> {}));
        device.poll();
    }

    @Override
    public void close() {
        hosts.forEach(Detent::close);
        if (device != null) {
            device.close();
        }
    }
}
