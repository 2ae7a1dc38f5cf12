package dev.detent.scenario;

import static dev.detent.world.World.MILLISECOND;
import static dev.detent.world.World.SECOND;

import dev.detent.check.Promise;
import dev.detent.check.Violation;
import dev.detent.log.JournalException;
import dev.detent.world.Service;
import dev.detent.world.TraceExcerpt;
import dev.detent.world.World;
import java.util.List;
import java.util.function.Consumer;
import org.agrona.LangUtil;
import org.jspecify.annotations.Nullable;

/**
 * What came of one seed. The same seed does the same, on any machine, for as long as the code stays the same.
 *
 * @param failure a {@link Violation}, or whatever else was thrown; null if every promise held
 * @param trace empty unless it was asked for
 */
public record Simulation(
        long seed, Coverage coverage, @Nullable Throwable failure, List<String> trace) {
    /** Each seed has at least this many commands accepted. */
    public static final int COMMANDS = 200;

    private static final long LONGEST_FAULT_PHASE_NS = 5 * SECOND;

    /** Outlasts the longest partition, and a connection that was being made as it ended. */
    private static final long COOL_DOWN_NS = 600 * MILLISECOND;

    public static Simulation run(long seed) {
        return run(seed, false);
    }

    public static Simulation traced(long seed) {
        return run(seed, true);
    }

    private static Simulation run(long seed, boolean tracing) {
        World world = new World(seed, tracing);
        Coverage coverage = new Coverage();
        Throwable failure = null;
        try {
            play(new Scenario(world, coverage));
        } catch (JournalException e) {
            failure = new Violation(Promise.P7, "a journal", "does not open: " + e.getMessage());
        } catch (InjectedException.InjectedError e) {
            failure = new Violation(Promise.P8, "a device", "died of an Error that a handler or probe threw");
        } catch (RuntimeException | AssertionError e) {
            failure = e;
        }
        coverage.injected(world.faultsInjected());
        return new Simulation(seed, coverage, failure, world.traceLines());
    }

    private static void play(Scenario scenario) {
        if (scenario.profile.needsKnownPeers()) {
            introducePeers(scenario);
        } else {
            scenario.world.after(
                    scenario.world.random().spread(10 * MILLISECOND, 300 * MILLISECOND), scenario::takeBackups);
        }
        runFaultPhase(scenario, scenario.coverage.commands + COMMANDS);
        runRecoveryPhase(scenario, check -> check.run(COMMANDS));
        scenario.failuresInFutures.forEach(LangUtil::rethrowUnchecked);
        scenario.devices.forEach(device -> JournalLimits.check(device.machine, device.journal));
        // Commands that are sent again because one before them was lost share its attempt.
        scenario.history.judge(HostNode.MOST_ATTEMPTS * HostNode.MOST_PER_STREAM);
    }

    /** Takes snapshots of the disks in a short fault phase, and then lets each side learn for certain how far the other is. */
    private static void introducePeers(Scenario scenario) {
        runFaultPhase(scenario, scenario.world.random().between(1, COMMANDS / 4));
        scenario.takeBackups();
        runRecoveryPhase(scenario, LivenessCheck::introducePeers);
        scenario.peersKnown = true;
    }

    private static void runFaultPhase(Scenario scenario, long commands) {
        World world = scenario.world;
        scenario.faultsStopped = false;
        scenario.profile.startFaults(world);
        scenario.services.forEach(Service::start);
        scenario.hosts.forEach(host -> new Workload(scenario, host).act());
        world.runUntil(() -> scenario.coverage.commands >= commands, LONGEST_FAULT_PHASE_NS);
    }

    private static void runRecoveryPhase(Scenario scenario, Consumer<LivenessCheck> turn) {
        World world = scenario.world;
        scenario.faultsStopped = true;
        world.stopFaults();
        world.network().restoreAddresses();
        world.runUntil(
                () -> scenario.devices.stream().noneMatch(device -> device.machine.isPartitioned()), 10 * SECOND);
        world.runFor(COOL_DOWN_NS);
        awaitHealth(scenario);
        // Hosts that contend for a stream take turns.
        scenario.hosts.subList(1, scenario.hosts.size()).forEach(host -> host.service.stop());
        for (HostNode host : scenario.hosts) {
            host.service.start();
            turn.accept(new LivenessCheck(scenario, host));
            host.service.stop();
        }
    }

    private static void awaitHealth(Scenario scenario) {
        if (!scenario.world.runUntil(() -> scenario.services.stream().allMatch(Service::isHealthy), 10 * SECOND)) {
            throw new Violation(Promise.P8, "a process", "does not start, though the faults have stopped");
        }
    }

    /** The failure in one line, or that there was none. */
    public String verdict() {
        return failure == null
                ? "every promise held"
                : failure instanceof Violation ? "" + failure.getMessage() : "" + failure;
    }

    /** The last lines about what the failure names, among the starts and ends of processes. Runs the seed again. */
    public List<String> shortTrace() {
        return TraceExcerpt.about(
                failure instanceof Violation violation ? violation.subject() : "", traced(seed).trace);
    }
}
