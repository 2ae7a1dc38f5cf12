package dev.detent.matrix;

import static dev.detent.api.DeviceState.FAILED;
import static dev.detent.world.World.MILLISECOND;
import static dev.detent.world.World.SECOND;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.api.Backoff;
import dev.detent.api.Remedy;
import dev.detent.api.Settings;
import dev.detent.log.Durability;
import dev.detent.world.SimulatedMachine.Ending;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A restart gives a host no more resets or system actions than it would have had. */
class CrashLoopTest {
    private static final Duration PERIOD = Duration.ofSeconds(60);
    private static final List<String> ONCE_EACH = List.of("reset", "system");

    private final List<String> actions = new ArrayList<>();
    private long lastKey;

    @ParameterizedTest
    @EnumSource(names = {"CRASH", "POWER_CUT"})
    void aDeviceThatStaysDeadIsNotActedOnAgain(Ending ending) {
        SimulatedSite site = new SimulatedSite(1, own -> remedies());

        for (int i = 0; i < 4; i++) {
            assertEquals(i == 0 ? ONCE_EACH : List.of(), actionsInAnOutage(site));
            site.world.runFor(2 * PERIOD.toNanos());
            restart(site, ending);
        }
    }

    @ParameterizedTest
    @EnumSource
    void aSystemActionThatCutsTheHostsPowerRunsOnce(Durability durability) {
        SimulatedSite site = new SimulatedSite(
                1,
                SimulatedSite.JOURNAL.withDurability(durability),
                own -> remedies().systemAction(Remedy.of((device, evidence) -> {
                    actions.add("system");
                    own.world.after(0, () -> own.machine.end(Ending.POWER_CUT));
                })));
        site.pump().service.stop();

        for (int i = 0; i < 10; i++) {
            site.pulse(++lastKey, SECOND);
            site.world.runFor(5 * SECOND);
        }

        assertEquals(ONCE_EACH, actions);
    }

    @Test
    void aJournalThatMayHaveLostTriesCountsThemAllAsSpentUntilWorkEarnsThemBack() {
        SimulatedSite site =
                new SimulatedSite(1, SimulatedSite.JOURNAL.withDurability(Durability.PROCESS_CRASH), own -> remedies());
        restart(site, Ending.POWER_CUT);

        assertEquals(List.of(), actionsInAnOutage(site));
        mend(site);
        site.world.runFor(PERIOD.toNanos());

        assertEquals(ONCE_EACH, actionsInAnOutage(site));
    }

    @Test
    void workAfterARestartEarnsTheBudgetsBackAndTheirPeriodStartsAgain() {
        SimulatedSite site = new SimulatedSite(1, own -> remedies());
        actionsInAnOutage(site);
        site.world.runFor(2 * PERIOD.toNanos());
        restart(site, Ending.CRASH);

        mend(site);
        assertEquals(List.of(), actionsInAnOutage(site));
        site.world.runFor(PERIOD.toNanos());
        mend(site);

        assertEquals(ONCE_EACH, actionsInAnOutage(site));
    }

    @Test
    void budgetsThatHadComeBackAreThereAtOnceAfterARestart() {
        SimulatedSite site = new SimulatedSite(1, own -> remedies());
        actionsInAnOutage(site);
        mend(site);
        site.world.runFor(PERIOD.toNanos());

        restart(site, Ending.POWER_CUT);

        assertEquals(ONCE_EACH, actionsInAnOutage(site));
    }

    @Test
    void theWorkOfADeviceThatWasNeverInTroubleEarnsNoSystemAction() {
        SimulatedSite site = new SimulatedSite(2, own -> remedies());
        actionsInAnOutage(site);
        restart(site, Ending.CRASH);

        assertTrue(site.await(site.submit(site.stream(site.pumps.get(1)), SimulatedPump.PULSE, 1, 1, SECOND))
                .succeeded());
        site.world.runFor(2 * PERIOD.toNanos());

        assertEquals(List.of(), actionsInAnOutage(site));
    }

    private Settings.Builder remedies() {
        return Settings.builder()
                .giveUp()
                .redial(new Backoff(3, Duration.ofMillis(10), Duration.ofMillis(50)))
                .deviceReset(noting("reset"))
                .systemAction(noting("system"));
    }

    private Remedy noting(String name) {
        return new Remedy((device, evidence) -> actions.add(name), 1, PERIOD, Duration.ofSeconds(1));
    }

    private List<String> actionsInAnOutage(SimulatedSite site) {
        actions.clear();
        site.pump().service.stop();
        site.world.runFor(100 * MILLISECOND);
        site.pulse(++lastKey, 2 * SECOND);
        site.await(FAILED);
        return List.copyOf(actions);
    }

    private void mend(SimulatedSite site) {
        site.pump().service.start();
        if (site.device().state() == FAILED) {
            site.onHost(site.device()::recover);
        }
        assertTrue(site.await(site.pulse(++lastKey, 2 * SECOND)).succeeded());
    }

    private static void restart(SimulatedSite site, Ending ending) {
        site.machine.end(ending);
        site.world.runFor(SECOND);
    }
}
