package dev.detent.scenario;

import static dev.detent.world.World.MILLISECOND;
import static dev.detent.world.World.SECOND;

import dev.detent.api.DeviceState;
import dev.detent.api.Outcome;
import dev.detent.api.Reason;
import dev.detent.api.Result;
import dev.detent.api.StreamKind;
import dev.detent.check.ListedUnknown;
import dev.detent.check.Promise;
import dev.detent.check.Violation;
import dev.detent.world.World;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.BooleanSupplier;

/**
 * Checks one host in the recovery phase, which has no faults. All that can settle must settle, and new work must flow, so
 * an implementation cannot pass by answering UNKNOWN.
 */
final class LivenessCheck {
    /** Outlasts two of the default slow redials. */
    private static final long PATIENCE_NS = 12 * SECOND;

    /** Outlasts a device's wait for a host that never greets it. */
    private static final long LONGEST_DIAL_NS = 45 * SECOND;

    private static final long POLL_NS = 10 * MILLISECOND;
    private static final Set<Reason> SIGNS_OF_SEARCH =
            EnumSet.of(Reason.RECORDS_FULL, Reason.START_WITHIN, Reason.JOURNAL_GAP);

    private final Scenario scenario;
    private final World world;
    private final HostNode host;
    private final Application application;

    LivenessCheck(Scenario scenario, HostNode host) {
        this.scenario = scenario;
        this.host = host;
        world = scenario.world;
        application = Objects.requireNonNull(host.idleApplication());
    }

    void run(long leastCommands) {
        liftObstacles();
        settle();
        resolveTheRest();
        meetOtherJournals();
        flowBesideAStuckStream();
        while (scenario.coverage.commands < leastCommands) {
            scenario.intents.streams.forEach(this::flow);
        }
        JournalLimits.check(host.machine, host.settings.journal());
    }

    /** Each side tells the other how far its journal has come only now and then, and stores that with later work. */
    void introducePeers() {
        liftObstacles();
        settle();
        resolveTheRest();
        meetOtherJournals();
        for (int round = 0; round < 3; round++) {
            scenario.intents.streams.forEach(this::flow);
            world.runFor(3 * POLL_NS);
        }
    }

    private void liftObstacles() {
        for (DeviceNode device : scenario.devices) {
            act(() -> application.reinstateIfRetired(device));
            act(() -> application.announceAnyReplacement(device));
            if (scenario.profile == FaultProfile.FLEET) {
                // A connection that a fault cut silently stays until one side has been silent for long enough.
                world.runFor(2 * SECOND);
                world.runUntil(() -> !device.dialsIn || isConnected(device), LONGEST_DIAL_NS);
            }
            await(() -> application.handle(device).state() != DeviceState.HALTING, Promise.P8, "never confirms a halt");
            if (host == scenario.haltingHost()) {
                act(() -> application.resume(device));
            }
            if (scenario.hosts.size() > 1) {
                act(() -> application.recover(device));
            }
            await(() -> isWithinReach(device), Promise.P4, "does not resume with a device that is back");
        }
    }

    /** An open link is not enough: after a lost or stray frame, each side may wait for the other to speak first. */
    private boolean isConnected(DeviceNode device) {
        return world.network().connectedSinceNs(host.machine, device.machine) < world.nowNs() - 5 * POLL_NS
                && application.handle(device).state() != DeviceState.DISCONNECTED;
    }

    /** A device that is AWAY is dialled only now and then, and only while there is work for it. */
    private boolean isWithinReach(DeviceNode device) {
        if (application.handle(device).state() != DeviceState.AWAY
                || world.network().connectedSinceNs(host.machine, device.machine) < world.nowNs()) {
            return true;
        }
        if (application.tickets.size() == 0) {
            SimulatedStream stream = scenario.intents.streams.stream()
                    .filter(other -> other.device == device)
                    .findFirst()
                    .orElseThrow();
            application.resume(stream);
            application.submit(fresh(stream, Action.SET), 0, SECOND);
        }
        return false;
    }

    private void settle() {
        await(() -> application.tickets.size() == 0, Promise.P1, "has commands that never end");
        await(() -> unknowns().stream().noneMatch(Result::resolvable), Promise.P4, "does not settle its unknowns");
        for (DeviceNode device : scenario.devices) {
            // A probe that was unsure earlier is not asked again unless somebody wants it to be.
            await(() -> application.handle(device).reconcile(Duration.ofSeconds(1)), Promise.P4, "cannot reconcile");
        }
        world.runFor(POLL_NS);
        List<ListedUnknown> listed = unknowns().stream()
                .map(result -> new ListedUnknown(
                        scenario.intents.of(result).history(),
                        result,
                        scenario.intents.of(result).action() == Action.DISPENSE_LAXLY))
                .toList();
        scenario.history.judgeSettled(host.history, listed);
    }

    private void resolveTheRest() {
        act(application::acknowledgeAnyGap);
        for (Result unknown : unknowns()) {
            Intent intent = scenario.intents.of(unknown);
            await(() -> looksInto(intent), Promise.P4, "never takes an operator's finding");
            if (!intent.history().hasEffect()) {
                act(() -> checkMayRunAgain(intent));
            }
        }
        await(() -> unknowns().isEmpty(), Promise.P4, "still lists what an operator has resolved");
        world.runFor(POLL_NS);
    }

    /**
     * Firmware that names no journals reveals that another journal has used it only when a text key needs a number, or
     * finds no room. The search for free numbers can outlast the commands that wait for it.
     */
    private void meetOtherJournals() {
        for (SimulatedStream stream : scenario.intents.streams) {
            boolean searches = stream.holdsText() && stream.kind != StreamKind.LATEST;
            for (long endNs = world.nowNs() + PATIENCE_NS; searches && world.nowNs() < endNs; ) {
                searches =
                        tryFreshCommands(stream).stream().anyMatch(result -> SIGNS_OF_SEARCH.contains(result.reason()));
                act(application::acknowledgeAnyGap);
            }
        }
    }

    /** Returns false if the finding was refused, as it is while a request could still start. */
    private boolean looksInto(Intent intent) {
        application.resolve(intent, false);
        return application.detent.unknowns().stream().noneMatch(unknown -> intent.equals(scenario.intents.of(unknown)));
    }

    private void checkMayRunAgain(Intent intent) {
        Result result = application.call(intent, 0, SECOND);
        if (result.outcome() == Outcome.UNKNOWN && result.reason() == Reason.INTERRUPTED) {
            throw new Violation(Promise.P4, intent.history(), "cannot run, though an operator found that it had not");
        }
    }

    private void flowBesideAStuckStream() {
        List<SimulatedStream> streams = scenario.intents.streams;
        SimulatedStream first = streams.get(0);
        flow(first);
        Intent stuck = fresh(first, Action.SET);
        first.device.handlers.stuck = stuck;
        act(() -> application.submit(stuck, 0, 60 * SECOND));
        streams.subList(1, streams.size()).forEach(this::flow);
        first.device.handlers.stuck = null;
        await(() -> application.tickets.size() == 0, Promise.P1, "never hears of a long command's end");
    }

    private void flow(SimulatedStream stream) {
        tryFreshCommands(stream).forEach(result -> checkSucceeded(stream, result));
    }

    /** Submits one of each kind, as many at a time as the stream takes, and returns how they ended. */
    private List<Result> tryFreshCommands(SimulatedStream stream) {
        act(() -> application.resume(stream));
        List<Action> actions = stream.kind == StreamKind.LATEST ? List.of(Action.SET) : Action.USUAL;
        List<Result> results = new ArrayList<>();
        application.listener = result -> {
            if (result.stream().equals(stream.name)) {
                results.add(result);
            }
        };
        for (int sent = 0; sent < actions.size(); ) {
            // BUSY passes by itself, as when the journal is waiting for its next segment.
            long giveUpNs = world.nowNs() + PATIENCE_NS;
            while (!submit(fresh(stream, actions.get(sent)))) {
                if (world.nowNs() > giveUpNs) {
                    throw new Violation(Promise.P4, stream.name, "takes no new work, though the faults have stopped");
                }
                world.runFor(5 * POLL_NS);
            }
            sent++;
            while (sent < actions.size() && submit(fresh(stream, actions.get(sent)))) {
                sent++;
            }
            int expected = sent;
            if (!world.runUntil(() -> results.size() >= expected, PATIENCE_NS)) {
                throw new Violation(Promise.P4, stream.name, "ends no new work, though the faults have stopped");
            }
            world.runFor(MILLISECOND);
        }
        application.listener = result -> {};
        return results;
    }

    private static void checkSucceeded(SimulatedStream stream, Result result) {
        boolean tooManyStreams = stream.device.maxStreams == 1
                && (result.reason() == Reason.STREAMS_FULL || result.reason() == Reason.PREDECESSOR_FAILED);
        if (!result.succeeded() && !tooManyStreams) {
            throw new Violation(
                    Promise.P4,
                    stream.name + ":" + result.key(),
                    "ended " + result.outcome() + "/" + result.reason() + ", though the faults had stopped");
        }
    }

    private Intent fresh(SimulatedStream stream, Action action) {
        return scenario.intents.add(stream, action, stream.risingKey());
    }

    private boolean submit(Intent intent) {
        long before = scenario.coverage.commands;
        act(() -> application.submit(intent, 0, SECOND));
        return scenario.coverage.commands > before;
    }

    private List<Result> unknowns() {
        List<Result> unknowns = new ArrayList<>();
        act(() -> unknowns.addAll(application.detent.unknowns()));
        return unknowns;
    }

    /** The faults may have used up most of a device's budget, so it can still fail here, and is then recovered. */
    private void await(BooleanSupplier condition, Promise promise, String otherwise) {
        long endNs = world.nowNs() + PATIENCE_NS;
        boolean[] met = {false};
        while (true) {
            act(() -> {
                scenario.devices.stream()
                        .filter(device -> application.handle(device).state() == DeviceState.FAILED)
                        .forEach(application::recover);
                met[0] = condition.getAsBoolean();
            });
            if (met[0]) {
                return;
            }
            if (world.nowNs() > endNs) {
                throw new Violation(promise, host.machine.name(), otherwise);
            }
            world.runFor(POLL_NS);
        }
    }

    private void act(Runnable action) {
        application.perform(action);
    }
}
