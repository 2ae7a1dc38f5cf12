package dev.detent.kit;

import static dev.detent.world.World.MILLISECOND;
import static dev.detent.world.World.SECOND;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.CommandStream;
import dev.detent.Detent;
import dev.detent.Device;
import dev.detent.api.DeviceState;
import dev.detent.api.Key;
import dev.detent.api.Operation;
import dev.detent.api.Payload;
import dev.detent.api.Result;
import dev.detent.api.Settings;
import dev.detent.handler.Call;
import dev.detent.handler.Completion;
import dev.detent.handler.DeviceDefinition;
import dev.detent.inspect.Inspection;
import dev.detent.inspect.KeyName;
import dev.detent.inspect.Story;
import dev.detent.log.JournalOptions;
import dev.detent.log.OpenMode;
import dev.detent.world.DeviceProcess;
import dev.detent.world.Service;
import dev.detent.world.SimulatedMachine;
import dev.detent.world.SimulatedProcess;
import dev.detent.world.World;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/** A simulated host and a dispenser whose settings, firmware and faults a test can change as it goes. */
final class DispenserSite {
    static final Operation PULSE = Operation.once("pulse");
    static final Operation SET = Operation.repeatable("set");

    /** Lasts until {@link #release}. */
    static final Operation HOLD = Operation.once("hold");

    static final Duration TIMEOUT = Duration.ofSeconds(1);
    private static final JournalOptions JOURNAL = JournalOptions.defaults().withSegmentBytes(64 * 1024);

    final World world = new World(1, false);
    final SimulatedMachine hostMachine = new SimulatedMachine(world, "host", 0);
    final SimulatedMachine deviceMachine = new SimulatedMachine(world, "pump", 0);
    final Service host = new Service(hostMachine, this::startHost, ending -> {});
    final Service pump = new Service(deviceMachine, this::startPump, ending -> {});
    final Settings.Builder settings = Settings.builder().journal(JOURNAL);

    /** The number in the payload of each command that the hardware acted on. */
    final List<Long> effects = new ArrayList<>();

    UnaryOperator<DeviceDefinition.Builder> firmware = usual -> usual;
    Consumer<Call> afterEffect = call -> {};
    Detent detent;
    Device device;

    private final List<Completion> held = new ArrayList<>();

    /** Starts both afresh, on their journals, and returns once they are connected. */
    void start() {
        host.stop();
        pump.stop();
        pump.start();
        host.start();
        assertTrue(world.runUntil(() -> device.state() == DeviceState.CONNECTED, 10 * SECOND));
    }

    private Runnable startHost(SimulatedProcess process) {
        Detent opened = open(process);
        detent = opened;
        device = opened.device("pump", deviceMachine.address());
        return opened::close;
    }

    Detent open(SimulatedProcess process) {
        Detent opened = process.configure(Detent.builder())
                .settings(settings.build())
                .open(process.store(), OpenMode.OPEN_OR_CREATE);
        process.onTurn(() -> opened.poll(result -> {}));
        return opened;
    }

    private Runnable startPump(SimulatedProcess process) {
        DeviceDefinition.Builder usual = DeviceDefinition.builder()
                .guarded(PULSE.name(), this::act)
                .repeatable(SET.name(), this::act)
                .guarded(HOLD.name(), call -> held.add(call.finishLater()));
        return new DeviceProcess(deviceMachine, firmware.apply(usual).build(), JOURNAL).start(process);
    }

    private void act(Call call) {
        long number = call.payload().getLong(0);
        if (number < 0) {
            call.reject(1);
        } else {
            effects.add(number);
            afterEffect.accept(call);
        }
    }

    /** Makes the next command that acts last until {@link #release}. */
    void holdNextEffect() {
        afterNextEffect(call -> held.add(call.finishLater()));
    }

    void afterNextEffect(Consumer<Call> action) {
        afterEffect = call -> {
            afterEffect = later -> {};
            action.accept(call);
        };
    }

    void release() {
        held.forEach(Completion::finish);
        held.clear();
        pump.process().wake();
    }

    /** Returns null if the host died meanwhile. */
    <T> T onHost(Supplier<T> code) {
        List<T> answer = new ArrayList<>();
        SimulatedProcess process = host.process();
        boolean lived = process.run(() -> answer.add(code.get()));
        process.wake();
        return lived ? answer.get(0) : null;
    }

    void run(Runnable code) {
        onHost(() -> {
            code.run();
            return true;
        });
    }

    CommandStream stream(String name) {
        return onHost(() -> device.stream(name));
    }

    /** Another order than the one that a test follows. Its payload is its key. */
    Result call(Operation operation, long key) {
        return onHost(() -> device.stream("doses").call(operation, Key.of(key), Payload.of(key), TIMEOUT));
    }

    /** Like {@link #call}, and gives it a moment to reach the device. */
    CompletableFuture<Result> begin(Operation operation, long key) {
        CompletableFuture<Result> future = onHost(
                () -> device.stream("doses").callAsync(operation, Key.of(key), Payload.of(key), Duration.ofHours(1)));
        world.runFor(50 * MILLISECOND);
        return future;
    }

    Story explain(String stream, Key key) {
        return Inspection.of(hostMachine.disk().forReading())
                .explain(List.of(new KeyName("pump", stream, key)))
                .stream()
                .findAny()
                .orElse(null);
    }
}
