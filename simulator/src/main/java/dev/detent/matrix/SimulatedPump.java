package dev.detent.matrix;

import static dev.detent.world.World.MILLISECOND;

import dev.detent.api.Operation;
import dev.detent.handler.Call;
import dev.detent.handler.Completion;
import dev.detent.handler.DeviceDefinition;
import dev.detent.world.DeviceProcess;
import dev.detent.world.Service;
import dev.detent.world.SimulatedMachine;
import dev.detent.world.SimulatedProcess;
import dev.detent.world.World;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** A simulated device that keeps its own account of what its hardware did. Payloads and results are one number. */
final class SimulatedPump {
    static final Operation PULSE = Operation.once("pulse");
    static final Operation SET = Operation.repeatable("set");
    static final Operation GET = Operation.read("get");

    /** Atomic: its only effect is on the register. */
    static final Operation ADD = Operation.once("add");

    /** Takes as many milliseconds as it is told, and can be stopped. */
    static final Operation MOVE = Operation.once("move");

    /** Never finishes. */
    static final Operation HANG = Operation.once("hang");

    /** Jams after {@link #JAMS_AFTER}. */
    static final Operation DOSE = Operation.once("dose");

    static final int JAMS_AFTER = 3;
    static final int FAILED_PART_WAY = 2;

    final SimulatedMachine machine;
    final Service service;

    /** The payload of each command that the hardware acted on, in order. */
    final List<Long> effects = new ArrayList<>();

    /** Runs within a handler, once it has acted. */
    Runnable afterEffect = () -> {};

    /** Whether it accepts pulses and never finishes them, until it restarts. */
    boolean wedged;

    /** How many effects there had been when a halt first arrived, or -1. */
    int effectsAtHalt = -1;

    int silences;

    private final World world;

    SimulatedPump(World world, String name) {
        this.world = world;
        machine = new SimulatedMachine(world, name, 0);
        DeviceDefinition definition = DeviceDefinition.builder()
                .guarded(PULSE.name(), this::pulse)
                .repeatable(SET.name(), this::act)
                .read(GET.name(), call -> call.result(call.state().getLong(0)))
                .atomic(ADD.name(), this::add)
                .guarded(MOVE.name(), this::move)
                .guarded(HANG.name(), Call::finishLater)
                .guarded(DOSE.name(), this::dose)
                .onHalt(() -> effectsAtHalt = effectsAtHalt < 0 ? effects.size() : effectsAtHalt)
                .onHostSilent(Duration.ofSeconds(2), () -> silences++)
                .build();
        service = new Service(
                machine, new DeviceProcess(machine, definition, SimulatedSite.JOURNAL), ending -> wedged = false);
        service.start();
    }

    /** It comes back by itself. */
    void cutPower() {
        machine.end(SimulatedMachine.Ending.POWER_CUT);
    }

    private static long number(Call call) {
        return call.payload().getLong(0, ByteOrder.LITTLE_ENDIAN);
    }

    private void act(Call call) {
        effects.add(number(call));
        afterEffect.run();
    }

    private void pulse(Call call) {
        if (wedged) {
            call.finishLater();
        } else {
            act(call);
        }
    }

    private void add(Call call) {
        call.state().putLong(0, call.state().getLong(0) + number(call));
        afterEffect.run();
    }

    private void dose(Call call) {
        long given = Math.min(number(call), JAMS_AFTER);
        effects.add(given);
        call.result(given);
        if (given < number(call)) {
            call.fail(FAILED_PART_WAY);
        }
    }

    private void move(Call call) {
        act(call);
        travel(Objects.requireNonNull(service.process()), call.finishLater(), 0, number(call));
    }

    private void travel(SimulatedProcess process, Completion completion, long moved, long millis) {
        if (moved < millis && !completion.stopRequested()) {
            world.after(MILLISECOND, () -> travel(process, completion, moved + 1, millis));
            return;
        }
        completion.result(moved);
        if (moved < millis) {
            completion.fail(FAILED_PART_WAY);
        }
        completion.finish();
        process.wake();
    }
}
