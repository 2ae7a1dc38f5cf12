package dev.detent;

import dev.detent.api.DeviceState;
import dev.detent.api.Key;
import dev.detent.api.Payload;
import dev.detent.api.Result;
import dev.detent.api.Settings;
import dev.detent.handler.DeviceDefinition;
import dev.detent.handler.Records;
import dev.detent.log.OpenMode;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** One host and any number of devices without journals, on a {@link MemoryNetwork}. */
final class FleetFixture extends SteppedFixture {
    static final String ADDRESS = "wire:host";

    /** What the devices really did, as "NAME NUMBER". */
    final List<String> effects = new ArrayList<>();

    final MemoryNetwork network = new MemoryNetwork(this::nowNs);

    private final Path folder;
    private final Settings settings;

    FleetFixture(Path folder, Settings.Builder settings) {
        super(Duration.ofMillis(1));
        this.folder = folder;
        this.settings = settings.journal(Workbench.QUICK).build();
        start();
    }

    private void start() {
        detent = onNetwork(Detent.builder()).idle(() -> this).settings(settings).open(folder, OpenMode.OPEN_OR_CREATE);
    }

    void restartHost() {
        closeHost();
        start();
    }

    private <B extends RuntimeBuilder<B>> B onNetwork(B builder) {
        return stepped(builder).transport(network.newTransport());
    }

    /** Its effects and its identity go by the name. */
    DeviceServer.Builder device(String name) {
        return onNetwork(DeviceServer.builder(DeviceDefinition.builder()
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

    void awaitConnected(Device device) {
        runUntil(() -> device.state() == DeviceState.CONNECTED);
    }

    @Override
    void onOutcome(Result result) {}

    @Override
    public void idle(int workCount) {
        if (workCount == 0) {
            idle();
        }
    }
}
