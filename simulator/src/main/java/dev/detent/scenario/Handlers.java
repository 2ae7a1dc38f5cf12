package dev.detent.scenario;

import static dev.detent.world.World.MICROSECOND;
import static dev.detent.world.World.MILLISECOND;

import dev.detent.api.Outcome;
import dev.detent.check.Execution;
import dev.detent.check.OperationKind;
import dev.detent.check.Promise;
import dev.detent.check.Violation;
import dev.detent.handler.Call;
import dev.detent.handler.Completion;
import dev.detent.handler.DeviceDefinition;
import dev.detent.handler.Handler;
import dev.detent.handler.Reply;
import dev.detent.world.FaultType;
import dev.detent.world.SeededRandom;
import dev.detent.world.SimulatedProcess;
import dev.detent.world.World;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** A device's handlers. They reject, fail, throw and take their time, and tell the checker what they truly did. */
final class Handlers {
    private static final int REJECTED = 7;
    private static final int FAILED = 9;

    private final Scenario scenario;
    private final World world;
    private final SeededRandom random;
    private final DeviceNode device;
    private final double trouble;
    private final double slowness;

    /** It does not finish for as long as it is named here. */
    @Nullable
    Intent stuck;

    Handlers(Scenario scenario, DeviceNode device) {
        this.scenario = scenario;
        this.device = device;
        world = scenario.world;
        random = world.random();
        trouble = random.oneOf(0, 3, 15) / 100.0;
        slowness = (scenario.profile == FaultProfile.HASTY_OPERATOR ? 50 : random.oneOf(0, 0, 5, 30)) / 100.0;
    }

    /** Each call offers the operations in another order, as an update of the firmware may. */
    DeviceDefinition.Builder operations() {
        DeviceDefinition.Builder builder = DeviceDefinition.builder().onError(InjectedException::ignoreOnlyThese);
        List<Action> left = new ArrayList<>(Action.USUAL);
        while (!left.isEmpty()) {
            Action action = left.remove(random.below(left.size()));
            String name = action.operation.name();
            Handler handler = call -> handle(name, call);
            switch (action.work) {
                case READ -> builder.read(name, handler);
                case REPEATABLE -> builder.repeatable(name, handler);
                case ATOMIC -> builder.atomic(name, handler);
                case PROBED -> builder.guarded(name, handler, this::probe);
                case BLIND -> builder.guarded(name, handler);
            }
        }
        return builder;
    }

    private void handle(String operation, Call call) {
        SimulatedProcess process = Objects.requireNonNull(device.service.process());
        process.crashPoint();
        Intent intent = scenario.intents.in(call.stream(), call.key(), call.payload());
        if (intent.stream().device != device || device.isStranger()) {
            throw new Violation(Promise.P3, intent.history(), "reached a device that it was not meant for");
        }
        if (!operation.equals(intent.action().operation.name())) {
            throw new Violation(Promise.P3, intent.history(), "was handed to the handler of " + operation);
        }
        OperationKind work = intent.action().work;
        Execution execution = device.history.started(
                intent.history(), intent.variantIn(call.payload()), call.state().getLong(0));
        boolean throwing = world.injects(FaultType.HANDLER_THREW, device.machine);
        boolean undoable = work == OperationKind.ATOMIC || work == OperationKind.READ;
        boolean acts = throwing ? !undoable && random.chance(0.5) : !hasTrouble();
        world.trace(() -> device.machine.name() + (acts ? " RUNS " : " does not act on ") + intent);
        if (work == OperationKind.ATOMIC) {
            call.state().putLong(0, execution.number());
        }
        if (acts) {
            device.history.tookEffect(execution, hasTrouble() ? FAILED : 0);
            device.machine.mayCrashSoon(FaultType.DEATH_AFTER_AN_EFFECT);
        }
        process.crashPoint();
        if (world.injects(FaultType.HANDLER_SLOW, device.machine)) {
            world.spend(random.spread(100 * MICROSECOND, 40 * MILLISECOND));
        }
        if (work != OperationKind.ATOMIC
                && (intent.equals(stuck) || (!scenario.faultsStopped && random.chance(slowness)))) {
            long endNs = world.nowNs() + random.spread(400 * MICROSECOND, 100 * MILLISECOND);
            new Motion(process, intent, execution, call.finishLater(), acts, throwing, endNs).proceed();
            return;
        }
        device.history.ended(execution, !throwing);
        if (throwing) {
            throwSomething();
        }
        reply(call, execution, acts);
    }

    private void throwSomething() {
        if (world.injects(FaultType.ERROR_THROWN, device.machine)) {
            throw new InjectedException.InjectedError();
        }
        throw new InjectedException();
    }

    private boolean hasTrouble() {
        return !scenario.faultsStopped && random.chance(trouble);
    }

    private static void reply(Reply reply, Execution execution, boolean acted) {
        if (!acted) {
            reply.reject(REJECTED);
            return;
        }
        byte[] result = execution.result();
        reply.result(new UnsafeBuffer(result), 0, result.length);
        if (execution.status() != 0) {
            reply.fail(execution.status());
        }
    }

    private Outcome probe(Call call) {
        Intent intent = scenario.intents.in(call.stream(), call.key(), call.payload());
        if (world.injects(FaultType.PROBE_UNSURE, device.machine)) {
            intent.history().probeCouldNotTell();
            if (random.chance(0.5)) {
                throwSomething();
            }
            return Outcome.UNKNOWN;
        }
        Execution effect = intent.history().lastEffectOf(intent.variantIn(call.payload()));
        // The sensor sees only what is dispensed.
        if (effect == null || intent.action().work != OperationKind.PROBED) {
            return Outcome.NOT_EXECUTED;
        }
        reply(call, effect, true);
        return Outcome.EXECUTED;
    }

    /** A command that outlasts its handler. */
    private final class Motion {
        private final SimulatedProcess process;
        private final Intent intent;
        private final Execution execution;
        private final Completion completion;
        private final boolean acted;
        private final boolean abandons;
        private final long endNs;

        Motion(
                SimulatedProcess process,
                Intent intent,
                Execution execution,
                Completion completion,
                boolean acted,
                boolean abandons,
                long endNs) {
            this.process = process;
            this.intent = intent;
            this.execution = execution;
            this.completion = completion;
            this.acted = acted;
            this.abandons = abandons;
            this.endNs = endNs;
        }

        void proceed() {
            if (!process.isAlive()) {
                return;
            }
            if (intent.equals(stuck) || (world.nowNs() < endNs && !completion.stopRequested())) {
                world.after(random.spread(100 * MICROSECOND, 4 * MILLISECOND), this::proceed);
                return;
            }
            world.trace(() -> device.machine.name() + (abandons ? " abandons " : " finishes ") + intent);
            device.history.ended(execution, !abandons);
            if (abandons) {
                completion.abandon();
            } else {
                reply(completion, execution, acted);
                completion.finish();
            }
            process.wake();
        }
    }
}
