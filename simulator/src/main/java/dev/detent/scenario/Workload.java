package dev.detent.scenario;

import static dev.detent.world.World.MICROSECOND;
import static dev.detent.world.World.MILLISECOND;
import static dev.detent.world.World.SECOND;

import dev.detent.api.DeviceState;
import dev.detent.api.Key;
import dev.detent.api.Reason;
import dev.detent.api.Result;
import dev.detent.api.StreamKind;
import dev.detent.check.Promise;
import dev.detent.check.Violation;
import dev.detent.world.FaultType;
import dev.detent.world.SeededRandom;
import dev.detent.world.Service;
import dev.detent.world.SimulatedMachine;
import dev.detent.world.World;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** What one host's application does during the fault phase. Each seed picks its steps, and how likely each is. */
final class Workload {
    private record Step(double probability, Consumer<Application> action) {}

    private final Scenario scenario;
    private final World world;
    private final SeededRandom random;
    private final HostNode host;
    private final List<Step> steps = new ArrayList<>();
    private final long longestPauseNs;
    private final long shortestTimeoutNs;
    private final int longestBurst;
    private final double repeats;
    private final double oddPayloads;

    Workload(Scenario scenario, HostNode host) {
        this.scenario = scenario;
        this.host = host;
        world = scenario.world;
        random = world.random();
        longestPauseNs = random.oneOf(8, 16, 40) * MILLISECOND;
        shortestTimeoutNs = MILLISECOND
                * switch (scenario.profile) {
                    case DYING_HOST, HASTY_OPERATOR -> 100;
                    case CARELESS_OPERATOR,
                            UNLUCKY_OPERATOR,
                            TWO_HOSTS,
                            RESTORED_HOST,
                            LOST_JOURNAL,
                            ROLLED_BACK_HOST -> 1;
                    default -> random.oneOf(1, 8, 40);
                };
        longestBurst = scenario.profile == FaultProfile.DYING_DEVICE ? 10 : random.oneOf(2, 4, 10);
        repeats = (scenario.profile.stressesOldKeys() ? 50 : random.oneOf(5, 20, 40)) / 100.0;
        steps.add(new Step(0.5, this::removeObstacle));
        oddPayloads = random.oneOf(0, 30, 100) / 100.0;
        if (scenario.profile == FaultProfile.TRICKLING_HOST) {
            steps.add(new Step(0.8, this::trickle));
        } else {
            double runs = (scenario.longRuns ? 40 : random.oneOf(0, 5, 20)) / 100.0;
            steps.add(new Step(0.8 - 1.5 * runs, this::submitBurst));
            steps.add(new Step(runs, this::submitRuns));
            maybe(runs / 4, this::trickle);
        }
        steps.add(new Step(random.oneOf(5, 30) / 100.0, this::inspect));
        if (scenario.profile.stressesFindings() || (scenario.profile == FaultProfile.NONE && random.chance(0.3))) {
            host.onUnknown = this::hurryToInspect;
        }
        maybe(0.2, this::cancel);
        maybe(0.05, this::callAndWait);
        if (scenario.profile.stressesOldKeys()) {
            steps.add(new Step(0.6, this::callForAnOldKey));
        }
        maybe(0.1, this::lookUp);
        maybe(0.01, this::reconcile);
        maybe(0.02, Application::acknowledgeAnyGap);
        if (scenario.profile == FaultProfile.FLEET) {
            steps.add(new Step(0.1, application -> application.move(random.oneOf(scenario.devices))));
            steps.add(new Step(0.3, application -> application.reinstateIfRetired(random.oneOf(scenario.devices))));
            steps.add(new Step(0.06, application -> application.retire(random.oneOf(scenario.devices))));
        }
        if (host == scenario.haltingHost()
                && (scenario.profile == FaultProfile.NONE || scenario.profile == FaultProfile.FLEET)) {
            maybe(0.02, application -> application.halt(random.oneOf(scenario.devices)));
        }
    }

    private void maybe(double probability, Consumer<Application> action) {
        if (random.chance(0.5)) {
            steps.add(new Step(probability, action));
        }
    }

    /** Acts again and again, until the faults stop. */
    void act() {
        if (scenario.faultsStopped) {
            return;
        }
        world.after(random.spread(200 * MICROSECOND, longestPauseNs), this::act);
        perform(application -> {
            if (world.injects(FaultType.CONSUMER_STOPPED, host.machine)) {
                application.stopConsumingFor(random.spread(10 * MILLISECOND, 300 * MILLISECOND));
            }
            for (Step step : steps) {
                if (random.chance(step.probability)) {
                    step.action.accept(application);
                }
            }
        });
        disturb();
        if (scenario.services.stream().anyMatch(Service::gaveUpNeedlessly)) {
            throw new Violation(Promise.P8, "a journal", "stopped for good, though its disk had not failed");
        }
    }

    /** The faults that apply to hosts alone, or to devices alone. */
    private void disturb() {
        host.machine.maySuspend();
        SimulatedMachine device = random.oneOf(scenario.devices).machine;
        if (world.injects(FaultType.LONG_ABSENCE, device)) {
            device.partitionFor(random.spread(SECOND, 4 * SECOND));
        }
        if (scenario.peersKnown && world.injects(FaultType.ADDRESSES_SWAPPED, device)) {
            world.network().swapAddresses(scenario.devices.get(0).machine, scenario.devices.get(1).machine);
        }
    }

    private void perform(Consumer<Application> action) {
        Application application = host.idleApplication();
        if (application != null && !scenario.faultsStopped) {
            application.perform(() -> action.accept(application));
        }
    }

    private void submitBurst(Application application) {
        SimulatedStream stream = random.oneOf(scenario.intents.streams);
        for (long left = random.between(1, longestBurst); left > 0; left--) {
            Intent intent = pickIntent(stream);
            if (random.chance(0.03) && isWellFormed(intent)) {
                application.callAsync(intent, pickVariant(intent), pickTimeout());
            } else if (application.submit(intent, pickVariant(intent), pickTimeout()) < 0) {
                return;
            }
        }
        if (random.chance(0.01)) {
            application.submitNegativeKey(stream);
        }
    }

    /** Commands with one operation and deadline, which a host may send as runs. Now and then something comes between. */
    private void submitRuns(Application application) {
        SimulatedStream one = random.oneOf(scenario.intents.streams);
        SimulatedStream other = random.chance(0.3) ? random.oneOf(scenario.intents.streams) : one;
        Action action = pickAction();
        boolean keyed = random.chance(0.2);
        int length = random.chance(0.5) ? pickLength() : -1;
        long timeoutNs = pickTimeout();
        double oddities = random.oneOf(0, 0, 10, 30) / 100.0;
        int turnLength = random.oneOf(1, 3, 8);
        long count = random.spread(3, HostNode.MOST_PER_STREAM + 4);
        for (int i = 0; i < count; i++) {
            SimulatedStream stream = i / turnLength % 2 == 0 ? one : other;
            Intent intent = !stream.keyed.isEmpty() && random.chance(oddities)
                    ? pickOld(stream)
                    : newIntent(stream, action, keyed, length < 0 ? pickLength() : length);
            long ticket = application.submit(intent, pickVariant(intent), timeoutNs);
            if (ticket < 0 && random.chance(0.7)) {
                break;
            } else if (ticket > 0 && random.chance(oddities / 2)) {
                application.cancel(ticket, random.chance(0.5));
            } else if (host == scenario.haltingHost() && random.chance(oddities / 40)) {
                application.halt(stream.device);
            }
        }
        if (random.chance(2 * oddities)) {
            world.after(
                    random.spread(10 * MICROSECOND, 5 * MILLISECOND), () -> perform(later -> interrupt(later, one)));
        }
    }

    /** Commands with one operation and deadline come a turn or two apart, so a run forms while its start is flushed. */
    private void trickle(Application application) {
        SimulatedStream stream = random.oneOf(scenario.intents.streams);
        Action action = pickAction();
        long endNs = application.detent.nowNs() + random.spread(2 * MILLISECOND, 20 * MILLISECOND);
        long deadlineNs = endNs + 80 * MILLISECOND;
        application.onTurn = () -> {
            long nowNs = application.detent.nowNs();
            if (!scenario.faultsStopped && nowNs < endNs && random.chance(0.5)) {
                application.submit(newIntent(stream, action, false, Long.BYTES), 0, deadlineNs - nowNs);
            }
        };
    }

    private void interrupt(Application application, SimulatedStream stream) {
        if (host == scenario.haltingHost() && random.chance(0.1)) {
            application.halt(stream.device);
        } else {
            cancel(application);
        }
    }

    private void callAndWait(Application application) {
        Intent intent = pickIntent(random.oneOf(scenario.intents.streams));
        if (isWellFormed(intent)) {
            application.call(intent, pickVariant(intent), pickTimeout());
        }
    }

    /** Unlike {@code submit}, a call that is refused says what is known of its key. */
    private void callForAnOldKey(Application application) {
        SimulatedStream stream = random.oneOf(scenario.intents.streams);
        if (!stream.keyed.isEmpty()) {
            application.call(pickOld(stream), 0, random.spread(10 * MICROSECOND, MILLISECOND));
        }
    }

    private Intent pickIntent(SimulatedStream stream) {
        if (!stream.keyed.isEmpty() && random.chance(repeats)) {
            return pickOld(stream);
        }
        return newIntent(stream, pickAction(), random.chance(0.2), pickLength());
    }

    private Intent newIntent(SimulatedStream stream, Action wanted, boolean keyed, int length) {
        Action action = stream.kind == StreamKind.LATEST && random.chance(0.98) ? Action.SET : wanted;
        boolean needsKey = action.isOnce() || stream.kind == StreamKind.RECIPE;
        Key key = (needsKey ? random.chance(0.99) : keyed) ? stream.looseKey() : Key.NONE;
        return scenario.intents.add(stream, action, key, length);
    }

    private Action pickAction() {
        if ((scenario.profile == FaultProfile.ROLLED_BACK_DEVICE || scenario.profile == FaultProfile.TRICKLING_HOST)
                && random.chance(0.7)) {
            return Action.PULSE;
        }
        return random.oneOf(random.chance(0.06) ? Action.ODD : Action.USUAL);
    }

    private int pickLength() {
        if (random.chance(0.01)) {
            return random.oneOf(DeviceNode.MAX_PAYLOAD, HostNode.MAX_PAYLOAD) + 1;
        }
        return random.chance(oddPayloads) ? random.below(DeviceNode.MAX_PAYLOAD + 1) : Long.BYTES;
    }

    private Intent pickOld(SimulatedStream stream) {
        int count = stream.keyed.size();
        return stream.keyed.get(count - (int) random.spread(1, random.chance(0.8) ? Math.min(count, 8) : count));
    }

    private int pickVariant(Intent intent) {
        return intent.hasKey() && random.chance(intent.history().hasEffect() ? 0.1 : 0.02) ? 1 : 0;
    }

    private long pickTimeout() {
        return random.spread(random.chance(0.03) ? MICROSECOND : shortestTimeoutNs, 300 * MILLISECOND);
    }

    /** If not, {@code submit} refuses it, and {@code call} would throw. */
    private static boolean isWellFormed(Intent intent) {
        return intent.hasKey() && (intent.stream().kind != StreamKind.LATEST || intent.action() == Action.SET);
    }

    private void cancel(Application application) {
        if (application.tickets.size() > 0) {
            long ticket = application.tickets.ticketAt(random.below(application.tickets.size()));
            application.cancel(ticket, random.chance(0.6));
        }
    }

    private void lookUp(Application application) {
        SimulatedStream stream = random.oneOf(scenario.intents.streams);
        if (!stream.keyed.isEmpty()) {
            application.lookUp(pickOld(stream));
        }
    }

    private void reconcile(Application application) {
        application.handle(random.oneOf(scenario.devices)).reconcile(Duration.ofMillis(20));
    }

    /** An operator looks into one unknown, and the application may then try it again. */
    private void inspect(Application application) {
        List<Result> unknowns = application.detent.unknowns();
        if (unknowns.isEmpty()) {
            return;
        }
        Result unknown = random.oneOf(unknowns);
        Intent intent = scenario.intents.of(unknown);
        if (unknown.reason() != Reason.KEY_IN_FLIGHT && (!unknown.resolvable() || random.chance(0.3))) {
            application.resolve(intent, world.injects(FaultType.WRONG_FINDING, host.machine));
        }
        if (random.chance(0.6)) {
            application.submit(intent, 0, pickTimeout());
        }
    }

    /** An operator who is watching acts before the host can ask the device, and before a waiting request has expired. */
    private void hurryToInspect(Intent intent) {
        if (random.chance(scenario.profile == FaultProfile.HASTY_OPERATOR ? 0.9 : 0.5)) {
            world.after(
                    random.spread(10 * MICROSECOND, 4 * MILLISECOND),
                    () -> perform(application -> {
                        if (application.resolve(intent, world.injects(FaultType.WRONG_FINDING, host.machine))
                                && random.chance(0.6)) {
                            application.submit(intent, 0, pickTimeout());
                        }
                    }));
        }
    }

    /** Lifts one of the things that keep commands from flowing. */
    private void removeObstacle(Application application) {
        SimulatedStream stream = random.oneOf(scenario.intents.streams);
        DeviceState state = application.handle(stream.device).state();
        Reason obstacle = application.obstacles.remove(stream);
        if (state == DeviceState.FAILED || (obstacle == Reason.STREAM_TAKEN && random.chance(0.3))) {
            application.recover(stream.device);
        } else if (obstacle == Reason.HALTED && host == scenario.haltingHost() && random.chance(0.5)) {
            application.resume(stream.device);
        } else if (obstacle == Reason.WRONG_DEVICE && random.chance(0.3)) {
            application.announceAnyReplacement(stream.device);
        } else if (obstacle == Reason.PREDECESSOR_FAILED) {
            application.resume(stream);
        }
    }
}
