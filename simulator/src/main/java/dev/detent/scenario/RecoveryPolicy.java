package dev.detent.scenario;

import static java.time.Duration.ofMillis;

import dev.detent.api.Remedy;
import dev.detent.api.Settings;
import dev.detent.check.Promise;
import dev.detent.check.Violation;
import dev.detent.world.FaultType;
import dev.detent.world.SeededRandom;
import dev.detent.world.SimulatedMachine;
import dev.detent.world.World;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/** One host's recovery policy, as picked by the seed. Its actions cut devices' power, and are held to their budgets. */
final class RecoveryPolicy {
    private static final String SYSTEM = "the system";

    /** An action is held back for up to this long while its evidence is flushed, so it may follow its decision late. */
    private static final long LONGEST_DELAY_NS = 1200 * World.MILLISECOND;

    private final Scenario scenario;
    private final SimulatedMachine host;

    /** When each device, or the system, was last acted on, in true time. */
    private final Map<String, Long> actedNs = new HashMap<>();

    private boolean givesUp;

    RecoveryPolicy(Scenario scenario, SimulatedMachine host) {
        this.scenario = scenario;
        this.host = host;
    }

    Settings.Builder pick(Settings.Builder settings) {
        SeededRandom random = scenario.world.random();
        if (random.chance(0.5)) {
            givesUp = random.chance(0.7);
            return givesUp ? settings.giveUp() : settings;
        }
        settings.stall(ofMillis(random.oneOf(5, 60)), random.oneOf(0, 2));
        if (random.chance(0.7)) {
            Duration per = ofMillis(random.oneOf(50, 60_000));
            settings.deviceReset(new Remedy((device, evidence) -> act(device, per), 1, per, ofMillis(100)));
        }
        if (random.chance(0.7)) {
            Duration per = ofMillis(random.oneOf(50, 60_000));
            settings.systemAction(new Remedy((device, evidence) -> act(SYSTEM, per), 1, per, ofMillis(100)));
        }
        givesUp = random.chance(0.6);
        return givesUp ? settings.giveUp() : settings.slowRedial(ofMillis(60));
    }

    /** Unless the application has asked for FAILED, work must resume by itself however long a device was away. */
    void checkMayFail(DeviceNode device) {
        if (!givesUp) {
            throw new Violation(
                    Promise.P4, host.name(), "gave up on " + device.machine.name() + " without being asked to");
        }
    }

    /** Budgets last as long as the journal. */
    void onJournalLost() {
        actedNs.clear();
    }

    private void act(String subject, Duration per) {
        World world = scenario.world;
        world.trace(() -> host.name() + " resets " + subject);
        Long lastNs = actedNs.put(subject, world.nowNs());
        if (lastNs != null && world.nowNs() - lastNs < per.toNanos() - LONGEST_DELAY_NS) {
            throw new Violation(Promise.P8, host.name(), "reset " + subject + " more often than its budget allows");
        }
        for (DeviceNode device : scenario.devices) {
            if (!scenario.faultsStopped && (subject.equals(SYSTEM) || subject.equals(device.machine.name()))) {
                world.after(0, () -> device.machine.end(SimulatedMachine.Ending.POWER_CUT));
            }
        }
        if (!scenario.faultsStopped && world.injects(FaultType.CALLBACK_THREW, host)) {
            throw new InjectedException();
        }
    }
}
