package dev.detent.compare;

import static dev.detent.compare.Subject.Kind.DETENT;
import static dev.detent.compare.Subject.Kind.FLOOR;

import dev.detent.CommandStream;
import dev.detent.Detent;
import dev.detent.Device;
import dev.detent.DeviceServer;
import dev.detent.api.Outcome;
import dev.detent.api.OutcomeHandler;
import dev.detent.device.SimulatedDevice;
import dev.detent.handler.DeviceDefinition;
import dev.detent.latency.Adder;
import dev.detent.latency.Exchange;
import dev.detent.latency.KeyOrder;
import dev.detent.latency.LinkKind;
import dev.detent.latency.Load;
import dev.detent.latency.Metric;
import dev.detent.latency.Plan;
import dev.detent.latency.Timing;
import dev.detent.latency.Tuning;
import java.util.List;
import java.util.function.LongConsumer;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.agrona.CloseHelper;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/**
 * One host that takes turns among its devices, each on a connection of its own. The healthy ones are ports of a single
 * server, which the caller turns too. That leaves a second core for the compiler, the journals and the monitors: they
 * need about 1% of one, so beside two spinning threads, p99 would depend on whether a sample met more of them or less.
 */
final class ManyDevices implements Exchange {
    private static final Load LOAD = Load.perSecond(10_000);
    private static final String SILENT = "silent";
    private static final long SILENT_TIMEOUT_NS = 100_000_000;

    /** Long enough to fill every stream's key window, at one command for each system call. */
    private static final long WARM_UP_LIMIT_MS = 12_000;

    /** The silent device is meant to stall. A field, because a logger that nothing refers to forgets its level. */
    private static final Logger HEALTH = Logger.getLogger("dev.detent.health");

    static final Case CASE = new Case(
            "many-devices",
            "fast settings, loopback, 10 kHz open loop",
            List.of(
                    new Subject(
                            DETENT, "256 devices, 1 silent", LOAD, (plan, to) -> new ManyDevices(plan, 255, true, to)),
                    new Subject(FLOOR, "1 device", LOAD, (plan, to) -> new ManyDevices(plan, 1, false, to))),
            List.of(Target.atMost(Metric.P99_US, 1.5, FLOOR), Target.NO_GARBAGE),
            2,
            new Timing(WARM_UP_LIMIT_MS, 3, 1_000),
            new Timing(WARM_UP_LIMIT_MS, 3, 500));

    private final UnsafeBuffer noPayload = new UnsafeBuffer(new byte[0]);
    private final Adder adder;
    private final DeviceServer healthyServer;
    private final DeviceServer silentServer;
    private final Detent host;
    private final CommandStream[] healthy;
    private final @Nullable CommandStream silent;
    private final OutcomeHandler onOutcome;

    private ManyDevices(Plan plan, int healthyCount, boolean withSilent, LongConsumer answered) {
        HEALTH.setLevel(Level.OFF);
        adder = new Adder(plan.payloadBytes());
        DeviceDefinition definition = adder.device()
                .maxHosts(2 * healthyCount)
                .maxStreams(healthyCount)
                .build();
        ManyPorts ports = new ManyPorts(healthyCount);
        healthyServer = Tuning.FAST
                .device(definition, plan.disk().resolve("healthy"))
                .transport(ports)
                .inline()
                .listen(LinkKind.TCP.address(plan));
        silentServer = Tuning.FAST
                .device(definition, plan.disk().resolve(SILENT))
                .inline()
                .listen(LinkKind.TCP.address(plan));
        host = Tuning.FAST.host(plan.disk().resolve("host"), plan.payloadBytes());
        healthy = new CommandStream[healthyCount];
        for (int i = 0; i < healthyCount; i++) {
            Device device = host.device("device-" + i, ports.address(i));
            // They share one store, so each would be taken for another that answers in its place.
            device.replace();
            healthy[i] = device.stream("adds-" + i);
        }
        onOutcome = result -> {
            if (!result.device().equals(SILENT)) {
                answered.accept(Adder.succeeded(result).keyNumber());
            } else if (result.outcome() == Outcome.EXECUTED) {
                throw new IllegalStateException("the silent device is said to have run " + result.copy());
            }
        };
        silent = withSilent ? connectAndSilence() : null;
    }

    /** The device answers one command, and is never polled again. Its socket stays open. */
    private CommandStream connectAndSilence() {
        CommandStream stream = host.device(SILENT, silentServer.address()).stream("adds");
        Adder.total(stream, () -> {
            silentServer.poll();
            poll();
        });
        return stream;
    }

    @Override
    public boolean send(long key, long nowNs) {
        int turn = (int) (KeyOrder.rank(key) % healthy.length);
        if (turn == 0 && silent != null) {
            // It gets its share of the commands, and they time out or are refused.
            silent.submit(SimulatedDevice.ADD, key, noPayload, 0, 0, nowNs + SILENT_TIMEOUT_NS);
        }
        return adder.submit(healthy[turn], key, nowNs);
    }

    @Override
    public void poll() {
        host.poll(onOutcome);
        healthyServer.poll();
    }

    @Override
    public long effects() {
        return Adder.total(healthy[0], this::poll);
    }

    @Override
    public boolean deduplicates() {
        return true;
    }

    @Override
    public void close() {
        CloseHelper.closeAll(host, healthyServer, silentServer);
    }
}
