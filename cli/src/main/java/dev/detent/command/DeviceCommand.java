package dev.detent.command;

import dev.detent.DeviceServer;
import dev.detent.device.Hardware;
import dev.detent.device.SimulatedDevice;
import dev.detent.fieldbus.ModbusDriver;
import dev.detent.handler.DeviceDefinition;
import dev.detent.handler.Records;
import dev.detent.injection.EffectsFile;
import dev.detent.injection.Faults;
import dev.detent.limits.Limits;
import dev.detent.link.Address;
import dev.detent.link.Transport;
import dev.detent.log.OpenMode;
import dev.detent.render.Json;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "device",
        description = "Serves the simulated device: get, set, add, dispense, pulse and move.",
        sortOptions = false,
        abbreviateSynopsis = true,
        footer = {
            "",
            "Example:",
            "  detent device --listen tcp://127.0.0.1:7400 --dir pump --effects effects.txt \\",
            "      --fault drop-reply=0.3"
        })
final class DeviceCommand extends Subcommand {
    private static final Duration GLANCE = Duration.ofMillis(100);

    @Option(names = "--listen", paramLabel = "ADDRESS", description = "Port 0 picks a free one.")
    @Nullable
    String address;

    @Option(names = "--dial", paramLabel = "ADDRESS", description = "Instead, dial a host that listens here.")
    @Nullable
    String host;

    @Option(names = "--name", paramLabel = "NAME", description = "With --dial: who it says it is. Default: default.")
    String name = "default";

    @Option(names = "--heartbeat", paramLabel = "D", description = "Ask to be pinged only this often when idle.")
    @Nullable
    Duration heartbeat;

    @Option(names = "--dir", paramLabel = "DIR", description = "The journal, for durable records. Made if missing.")
    @Nullable
    Path dir;

    @Option(names = "--identity", paramLabel = "NAME", description = "A lasting name, which hosts pin.")
    @Nullable
    String identity;

    @Option(names = "--records", paramLabel = "KIND", description = "durable (the default), volatile or none.")
    Records records = Records.DURABLE;

    @Option(names = "--window", paramLabel = "N", description = "Keys that each stream remembers. Default: 1024.")
    int window = 1024;

    @Option(
            names = "--effects",
            paramLabel = "FILE",
            description = "Stands for the physical world: dispense, pulse and move add a line as they act.")
    @Nullable
    Path effects;

    @Option(
            names = "--fault",
            paramLabel = "SPEC",
            description = FaultSpecs.FORMS + ". POINT is before-record, before-effect, after-effect or before-reply."
                    + " May be repeated.")
    List<String> faultSpecs = new ArrayList<>();

    @Option(names = "--seed", paramLabel = "N", description = "Makes the faults' random choices the same each run.")
    long seed = System.nanoTime();

    @Mixin
    final RuntimeOptions runtime = new RuntimeOptions();

    @Override
    public Integer call() throws IOException {
        if ((address == null) == (host == null)) {
            throw new IllegalArgumentException("give either --listen ADDRESS, or --dial ADDRESS with --name NAME");
        }
        if (address != null && ModbusDriver.reaches(Address.parse(address))) {
            throw new IllegalArgumentException(
                    "this device speaks Detent's protocol: for Modbus, use 'detent modbus-device'");
        }
        Limits.check("--window", window, 1, Limits.MAX_KEYS_PER_STREAM);
        Path journal = records == Records.DURABLE ? dir : null;
        if (records == Records.DURABLE && journal == null) {
            throw new IllegalArgumentException("durable records need a journal: give --dir, or choose other --records");
        }
        // The probe needs a world to look at, whether or not the user does.
        Path world = effects == null && journal != null ? journal.resolve("effects") : effects;
        try (runtime.links;
                EffectsFile file = world == null ? null : new EffectsFile(world);
                DeviceServer server = start(file == null ? Hardware.NONE : file, journal)) {
            if (file != null) {
                file.open();
            }
            if (server.created()) {
                console().note("made a new journal in " + journal);
            }
            console().onStop(server::close);
            if (host == null) {
                print("listening " + server.address(), new Json().put("listening", server.address()));
            } else {
                print(
                        "dialling " + host + " as " + name,
                        new Json().put("dialling", host).put("name", name));
                reportConnections(server);
            }
            server.join();
        }
        return OK;
    }

    /** A device that is turned away would otherwise dial for ever without a word. */
    private void reportConnections(DeviceServer server) {
        String[] told = {"?"};
        Runnable look = () -> {
            String trouble = server.trouble();
            if (!trouble.equals(told[0])) {
                told[0] = trouble;
                console().note(trouble.isEmpty() ? "connected" : "not connected: " + trouble);
            }
        };
        ScheduledExecutorService reporter = Executors.newSingleThreadScheduledExecutor();
        try {
            Future<?> unused = reporter.scheduleWithFixedDelay(look, 0, GLANCE.toMillis(), TimeUnit.MILLISECONDS);
            server.join();
        } finally {
            reporter.shutdownNow();
        }
    }

    private DeviceServer start(Hardware hardware, @Nullable Path journal) {
        Faults faults = FaultSpecs.parse(faultSpecs, seed);
        DeviceDefinition.Builder served = SimulatedDevice.builder(hardware)
                .records(records)
                .keysPerStream(window)
                .onError(error -> console().note(Errors.describe(error)));
        DeviceDefinition device = (identity == null ? served : served.identity(identity)).build();
        Supplier<Transport> links = runtime.transportFor(address != null ? address : Objects.requireNonNull(host));
        DeviceServer.Builder server = faultSpecs.isEmpty()
                ? DeviceServer.builder(device).transports(links)
                : DeviceServer.builder(faults.around(device)).transports(() -> faults.around(links.get()));
        if (journal != null) {
            server.journal(journal, OpenMode.OPEN_OR_CREATE).journalOptions(runtime.journal());
        }
        if (heartbeat != null) {
            server.heartbeat(heartbeat);
        }
        return address != null ? server.listen(address) : server.dial(name, Objects.requireNonNull(host));
    }
}
