package dev.detent.scenario;

import static java.time.Duration.ofMillis;

import dev.detent.Detent;
import dev.detent.api.Backoff;
import dev.detent.api.Settings;
import dev.detent.check.HostHistory;
import dev.detent.log.OpenMode;
import dev.detent.world.FaultType;
import dev.detent.world.SeededRandom;
import dev.detent.world.Service;
import dev.detent.world.SimulatedMachine;
import dev.detent.world.SimulatedProcess;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One host: its machine, its settings as picked by the seed, and the application that runs on it. */
final class HostNode {
    static final int MAX_PAYLOAD = 2 * DeviceNode.MAX_PAYLOAD;
    static final int MOST_ATTEMPTS = 5;
    static final int MOST_PER_STREAM = 24;

    final SimulatedMachine machine;
    final HostHistory history;
    final Settings settings;
    final Service service;

    /** Told of each key that the application hears to be UNKNOWN. */
    Consumer<Intent> onUnknown = intent -> {};

    final Backups backups;
    final RecoveryPolicy recoveryPolicy;

    private final Scenario scenario;

    private @Nullable Application application;

    /** Whether somebody noticed the latest loss of the journal, and has the next one started as a replacement. */
    private boolean knowsOfLoss;

    HostNode(Scenario scenario, String name) {
        this.scenario = scenario;
        machine = scenario.newMachine(name, scenario.profile.stressesHostFlushes());
        if (scenario.world.random().chance(0.3)) {
            machine.letSuspend();
        }
        backups = new Backups(scenario, machine);
        history = scenario.history.newHost();
        recoveryPolicy = new RecoveryPolicy(scenario, machine);
        settings = recoveryPolicy.pick(pickSettings(scenario)).build();
        service = new Service(machine, this::start, this::onEnd);
    }

    private static Settings.Builder pickSettings(Scenario scenario) {
        SeededRandom random = scenario.world.random();
        int live = scenario.longRuns ? 48 : random.oneOf(6, 24);
        int livePerStream = scenario.longRuns ? random.oneOf(12, MOST_PER_STREAM) : random.oneOf(2, 6, 16);
        return Settings.builder()
                .liveCommands(live, livePerStream)
                .maxPayload(MAX_PAYLOAD)
                .keysPerStream(scenario.longRuns ? random.oneOf(16, 48) : random.oneOf(6, 16, 48))
                .startWithin(ofMillis(random.oneOf(100, 2000)))
                .attempts(new Backoff(random.oneOf(1, 3, MOST_ATTEMPTS), ofMillis(1), ofMillis(random.oneOf(4, 30))))
                .extraWork(50, random.oneOf(20, 500), random.oneOf(2, 20))
                .redial(new Backoff(random.oneOf(3, 8, 30), ofMillis(2), ofMillis(30)))
                .heartbeat(ofMillis(40), ofMillis(160))
                .driftPpm(scenario.driftPpm)
                .closeWithin(ofMillis(random.oneOf(1, 30)))
                .journal(JournalLimits.pick(random, scenario.profile));
    }

    /** The application, if it is running and can be given something to do. */
    @Nullable
    Application idleApplication() {
        return application != null && application.process.isFree() ? application : null;
    }

    Detent open(SimulatedProcess process) {
        Detent.Builder builder = process.configure(Detent.builder()).settings(settings);
        if (knowsOfLoss) {
            builder.replacingLostJournal();
        }
        // Seeds use no drivers, and searching the class path for them at every start would slow each seed.
        Thread thread = Thread.currentThread();
        ClassLoader usual = thread.getContextClassLoader();
        thread.setContextClassLoader(ClassLoader.getPlatformClassLoader());
        try {
            return builder.open(process.store(), OpenMode.OPEN_OR_CREATE);
        } finally {
            thread.setContextClassLoader(usual);
        }
    }

    private Runnable start(SimulatedProcess process) {
        if (scenario.world.injects(FaultType.HOST_JOURNAL_LOST, machine)) {
            loseJournal();
        }
        if (backups.mayRestore()) {
            history.lostRecords();
        }
        if (backups.mayRollBack(FaultType.HOST_ROLLED_BACK)) {
            history.rolledBack();
            recoveryPolicy.onJournalLost();
        }
        Application started = new Application(scenario, this, process);
        application = started;
        process.onTurn(started::turn);
        return started::close;
    }

    private void loseJournal() {
        backups.wipe();
        recoveryPolicy.onJournalLost();
        knowsOfLoss = scenario.world.random().chance(0.5);
        if (knowsOfLoss) {
            history.lostRecords();
        } else {
            history.startsAfresh();
        }
    }

    private void onEnd(SimulatedMachine.Ending ending) {
        application = null;
        history.stopped(JournalLimits.mayLoseTail(settings.journal(), ending));
    }
}
