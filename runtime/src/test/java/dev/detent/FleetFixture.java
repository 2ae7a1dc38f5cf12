package dev.detent;

import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.api.DeviceState;
import dev.detent.api.Key;
import dev.detent.api.Payload;
import dev.detent.api.Result;
import dev.detent.api.Settings;
import dev.detent.handler.DeviceDefinition;
import dev.detent.handler.Records;
import dev.detent.log.OpenMode;
import dev.detent.wal.Log;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;
import org.agrona.concurrent.IdleStrategy;

/** An inline host with a real journal, and any number of devices, on {@link MemoryNetwork} and a clock that moves when stepped. */
final class FleetFixture implements AutoCloseable, IdleStrategy {
    static final String ADDRESS = "wire:host";

    /** What the devices really did, as "NAME NUMBER". */
    final List<String> effects = new ArrayList<>();

    final List<DeviceServer> servers = new ArrayList<>();
    final MemoryNetwork network = new MemoryNetwork(() -> this.nowNs);
    long stepNs = 1_000_000;
    Detent detent;

    private final Path folder;
    private final Settings settings;
    private final Environment environment;
    private Log log;
    private long nowNs;

    FleetFixture(Path folder, Settings.Builder settings) {
        this.folder = folder;
        this.settings = settings.journal(Workbench.QUICK).build();
        environment =
                new Environment(() -> nowNs, () -> nowNs, new SplittableRandom(1)::nextLong, made -> log = (Log) made);
        start();
    }

    private void start() {
        detent = equip(Detent.builder()).idle(() -> this).settings(settings).open(folder, OpenMode.OPEN_OR_CREATE);
    }

    void restartHost() {
        detent.close();
        start();
    }

    private <B extends RuntimeBuilder<B>> B equip(B builder) {
        return builder.inline().environment(environment).transport(network.newTransport());
    }

    /** Its effects and its identity go by the name. */
    DeviceServer.Builder device(String name) {
        return equip(DeviceServer.builder(DeviceDefinition.builder()
                .records(Records.VOLATILE)
                .identity(name)
                .guarded(
                        "pulse", call -> effects.add(name + " " + call.payload().getLong(0)))
                .build()));
    }

    DeviceServer run(DeviceServer server) {
        servers.add(server);
        return server;
    }

    DeviceServer dial(String name) {
        return run(device(name).dial(name, ADDRESS));
    }

    /** A pulse whose payload is its key. */
    Result pulse(Device device, long key) {
        return device.stream("doors").call(Workbench.PULSE, Key.of(key), Payload.of(key), Duration.ofSeconds(5));
    }

    long nowNs() {
        return nowNs;
    }

    void awaitConnected(Device device) {
        runUntil(() -> device.state() == DeviceState.CONNECTED);
    }

    void runFor(Duration duration) {
        long endNs = nowNs + duration.toNanos();
        while (nowNs < endNs) {
            step();
        }
    }

    void runUntil(BooleanSupplier done) {
        for (long endNs = nowNs + Duration.ofMinutes(10).toNanos(); !done.getAsBoolean(); step()) {
            assertTrue(nowNs < endNs, "it did not happen within ten minutes");
        }
    }

    private void step() {
        detent.poll(result -> {});
        idle();
    }

    @Override
    public void idle() {
        nowNs += stepNs;
        servers.forEach(DeviceServer::poll);
        log.doBackgroundWork();
    }

    @Override
    public void idle(int workCount) {
        if (workCount == 0) {
            idle();
        }
    }

    @Override
    public void reset() {}

    @Override
    public void close() {
        detent.close();
        servers.forEach(DeviceServer::close);
    }
}
