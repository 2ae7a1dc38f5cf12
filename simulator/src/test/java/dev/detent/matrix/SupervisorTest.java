package dev.detent.matrix;

import static dev.detent.api.DeviceState.AWAY;
import static dev.detent.api.DeviceState.CONNECTED;
import static dev.detent.api.DeviceState.FAILED;
import static dev.detent.api.DeviceState.RESETTING;
import static dev.detent.api.DeviceState.STALLED;
import static dev.detent.api.DeviceState.SYSTEM_RECOVERY;
import static dev.detent.matrix.Row.describe;
import static dev.detent.world.World.MILLISECOND;
import static dev.detent.world.World.SECOND;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.CommandStream;
import dev.detent.api.Backoff;
import dev.detent.api.DeviceState;
import dev.detent.api.Reason;
import dev.detent.api.RecoveryStep;
import dev.detent.api.Remedy;
import dev.detent.api.Settings;
import dev.detent.api.StreamKind;
import dev.detent.health.Counter;
import dev.detent.health.Stage;
import dev.detent.health.Stall;
import dev.detent.record.MessageHeaderDecoder;
import dev.detent.record.RecoveryDecoder;
import dev.detent.wal.StoreReader;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SupervisorTest {
    private static final Backoff QUICK_REDIAL = new Backoff(3, Duration.ofMillis(10), Duration.ofMillis(50));

    private final List<String> actions = new ArrayList<>();
    private long lastKey;

    private Remedy noting(String name) {
        return Remedy.of((device, evidence) -> actions.add(name));
    }

    private void pulseEvery(SimulatedSite site, long intervalNs) {
        site.every(intervalNs, () -> site.pulse(++lastKey, 100 * MILLISECOND));
    }

    @Test
    void aDeviceThatGreetsAndFinishesNothingGoesThroughEveryLevelToFailed() {
        SimulatedSite site = new SimulatedSite(
                1,
                own -> Settings.builder().giveUp().deviceReset(noting("reset")).systemAction(noting("system")));
        site.pump().wedged = true;
        pulseEvery(site, 200 * MILLISECOND);
        Set<DeviceState> states = new LinkedHashSet<>();
        site.await("FAILED", () -> states.add(site.device().state()) && states.contains(FAILED));
        long failedNs = site.world.nowNs();
        site.world.runFor(60 * SECOND);

        states.remove(DeviceState.DISCONNECTED);
        assertEquals(List.of(CONNECTED, STALLED, RESETTING, SYSTEM_RECOVERY, FAILED), List.copyOf(states));
        assertEquals(List.of("reset", "system"), actions);
        assertTrue(failedNs < 30 * SECOND && site.fedNs < 6 * SECOND, failedNs + ", fed at " + site.fedNs);
        assertEquals(Reason.DEVICE_FAILED, Reason.ofRefusal(site.pulse(++lastKey, SECOND)));
        assertEquals(5, site.detent().counter(Counter.CONNECTS));
        List<String> steps = journaledSteps(site);
        assertEquals(
                "STALLED STALLED RESET_BEGUN RESET_ENDED SYSTEM_ACTION_BEGUN SYSTEM_ACTION_ENDED FAILED",
                steps.stream().map(step -> step.split(":", -1)[0]).collect(Collectors.joining(" ")));
        assertTrue(steps.get(2).endsWith("pulse is overdue in stream doses"), steps.get(2));

        site.pump().cutPower();
        site.world.runFor(SECOND);
        site.onHost(site.device()::recover);
        site.world.runFor(2 * SECOND);
        assertFalse(site.pump().effects.isEmpty());
        assertTrue(site.world.nowNs() - site.fedNs < SECOND);
    }

    @Test
    void oneCommandThatNeverFinishesIsEnoughToEscalate() {
        SimulatedSite site = new SimulatedSite(1, own -> Settings.builder().giveUp());
        site.submit(site.stream(site.pump()), SimulatedPump.HANG, 1, 0, SECOND);
        site.await(FAILED);
        assertEquals(16, site.world.nowNs() / (double) SECOND, 1);
    }

    @Test
    void anOperationThatNeverFinishesIsNamedAndTheStreamsThatFlowAreLeftAlone() {
        SimulatedSite site = new SimulatedSite(1, own -> Settings.builder().deviceReset(noting("reset")));
        CommandStream stuck = site.stream(site.pump(), "valves", StreamKind.ORDERED);
        site.every(SECOND, () -> site.submit(stuck, SimulatedPump.HANG, ++lastKey, 0, 500 * MILLISECOND));
        site.listener =
                result -> assertTrue(result.succeeded() || result.stream().equals("valves"), result::toString);
        pulseEvery(site, 3 * SECOND);
        site.world.runFor(120 * SECOND);

        List<Stall> stalls = site.detent().health().stalls();
        assertEquals(
                List.of(new Stall(
                        Stage.OPERATION,
                        "pump0",
                        "valves",
                        "hang",
                        stalls.get(0).length())),
                stalls);
        assertEquals(40, site.pump().effects.size());
        assertEquals(List.of(), actions);
        assertEquals(
                List.of(CONNECTED, 1L),
                List.of(site.device().state(), site.detent().counter(Counter.CONNECTS)));
        assertTrue(site.fedNs < 6 * SECOND);
    }

    @Test
    void aLongCommandWithinItsDeadlineHoldsOffRecoveryFromAnotherStreamsStall() {
        SimulatedSite site = new SimulatedSite(1, own -> Settings.builder().deviceReset(noting("reset")));
        long move = site.submit(site.stream(site.pump()), SimulatedPump.MOVE, 1, 40_000, 50 * SECOND);
        site.submit(site.stream(site.pump(), "valves", StreamKind.ORDERED), SimulatedPump.HANG, 1, 0, SECOND);

        assertTrue(site.await(move).succeeded());
        assertEquals(List.of(), actions);
    }

    @Test
    void anIdleRuntimeIsHealthyEvenAfterALostCommandAndWithItsDeviceOff() {
        SimulatedSite site = new SimulatedSite();
        site.pump().machine.partitionFor(200 * MILLISECOND);
        assertEquals("UNKNOWN/NO_REPLY", describe(site.await(site.pulse(1, 100 * MILLISECOND))));
        site.awaitNews();
        site.pump().service.stop();

        assertFalse(site.world.runUntil(() -> site.world.nowNs() - site.fedNs > SECOND, 120 * SECOND));
        assertEquals(List.of(), site.detent().health().stalls());
    }

    @Test
    void aResetThatHelpsIsNotAvailableAgainUntilItsPeriodHasPassed() {
        SimulatedSite site = new SimulatedSite(
                1,
                own -> Settings.builder()
                        .giveUp()
                        .deviceReset(new Remedy(
                                (device, evidence) -> {
                                    actions.add("reset");
                                    own.pump().cutPower();
                                },
                                1,
                                Duration.ofSeconds(60),
                                Duration.ofSeconds(1))));
        pulseEvery(site, 500 * MILLISECOND);
        for (long pauseNs : new long[] {60 * SECOND, 5 * SECOND}) {
            site.pump().wedged = true;
            site.await(RESETTING);
            site.await(CONNECTED);
            site.world.runFor(pauseNs);
        }
        site.pump().wedged = true;
        site.await(FAILED);

        assertEquals(List.of("reset", "reset"), actions);
        assertEquals(
                2,
                journaledSteps(site).stream()
                        .filter(step -> step.startsWith("RECOVERED"))
                        .count());
    }

    @Test
    void afterAnHourAwayWorkResumesWithNoRestartAndNoResetStorm() {
        SimulatedSite site = new SimulatedSite(
                1, own -> Settings.builder().deviceReset(noting("reset")).slowRedial(Duration.ofSeconds(30)));
        site.pump().service.stop();
        site.every(10 * SECOND, () -> site.pulse(++lastKey, 10 * SECOND));
        site.world.runFor(3601 * SECOND);
        assertEquals(AWAY, site.device().state());
        assertEquals(Stage.CONNECTION, site.detent().health().stalls().get(0).stage());
        assertTrue(site.detent().counter(Counter.DISCONNECTS) < 17 + 3600 / 30);

        site.pump().service.start();
        site.world.runFor(50 * SECOND);

        assertEquals(List.of("reset"), actions);
        assertEquals(CONNECTED, site.device().state());
        assertFalse(site.pump().effects.isEmpty());
        assertEquals(List.of(), site.detent().health().stalls());
    }

    @ParameterizedTest(name = "it helps: {0}")
    @ValueSource(booleans = {false, true})
    void twoHundredDevicesFailingTogetherCauseOneSystemAction(boolean helps) {
        SimulatedSite site = new SimulatedSite(
                200,
                own -> Settings.builder()
                        .giveUp()
                        .redial(QUICK_REDIAL)
                        .deviceReset(noting("reset"))
                        .systemAction(Remedy.of((device, evidence) -> {
                            actions.add("system");
                            own.pumps.stream().filter(pump -> helps).forEach(pump -> pump.service.start());
                        })));
        site.pumps.forEach(pump -> pump.service.stop());
        site.await(
                "the outage",
                () -> site.pumps.stream().noneMatch(pump -> site.device(pump).state() == CONNECTED));
        List<Long> tickets = site.pumps.stream()
                .map(pump -> site.submit(site.stream(pump), SimulatedPump.PULSE, 1, 1, 2 * SECOND))
                .toList();

        tickets.forEach(ticket -> assertEquals(
                helps ? "EXECUTED/COMPLETED" : "NOT_EXECUTED/DEVICE_FAILED", describe(site.await(ticket))));
        assertEquals(1, Collections.frequency(actions, "system"));
        assertTrue(Collections.frequency(actions, "reset") <= 200);
    }

    @Test
    void anActionThatThrowsIsJournaledAndRecoveryGoesOn() {
        SimulatedSite site = new SimulatedSite(
                1,
                own -> Settings.builder().giveUp().redial(QUICK_REDIAL).deviceReset(Remedy.of((device, evidence) -> {
                    throw new IOException("no relay");
                })));
        site.pump().service.stop();
        site.pulse(1, SECOND);
        site.await(FAILED);
        assertTrue(journaledSteps(site).contains("RESET_ENDED: it threw java.io.IOException: no relay"));
    }

    @Test
    void nothingIsResetAroundAHaltAndTheHaltOutlastsFailure() {
        SimulatedSite site = new SimulatedSite(
                1,
                own -> Settings.builder()
                        .giveUp()
                        .redial(QUICK_REDIAL)
                        .deviceReset(noting("reset"))
                        .systemAction(noting("system")));
        site.pump().service.stop();
        site.onHost(site.device()::halt);
        site.world.runFor(5 * SECOND);
        site.pump().service.start();
        site.await(DeviceState.HALTED);

        assertEquals(List.of(), actions);
        assertEquals(0, site.pump().effectsAtHalt);
    }

    @Test
    void aHaltCallsOffAResetThatHasNotBegun() {
        SimulatedSite site = new SimulatedSite(1, own -> Settings.builder().deviceReset(noting("reset")));
        site.submit(site.stream(site.pump()), SimulatedPump.HANG, 1, 0, SECOND);
        site.await(RESETTING);
        site.onHost(site.device()::halt);
        site.await(DeviceState.HALTED);
        site.world.runFor(SECOND);
        assertEquals(List.of(), actions);
    }

    @Test
    void underManualRecoveryNothingIsRedialledUntilRecover() {
        SimulatedSite site = new SimulatedSite(1, own -> Settings.builder().manualRecovery());
        site.pump().service.stop();
        site.await(FAILED);
        site.pump().service.start();
        site.world.runFor(30 * SECOND);
        assertEquals(Reason.DEVICE_FAILED, Reason.ofRefusal(site.pulse(1, SECOND)));

        site.onHost(site.device()::recover);
        assertTrue(site.await(site.pulse(1, SECOND)).succeeded());
    }

    @Test
    void aFullDiskStarvesTheWatchdog() {
        SimulatedSite site = new SimulatedSite();
        site.machine.disk().fillFor(3600 * SECOND);
        pulseEvery(site, 5 * MILLISECOND);
        site.await("a starved watchdog", () -> site.world.nowNs() - site.fedNs > SECOND);
        assertEquals(Stage.JOURNAL, site.detent().health().stalls().get(0).stage());
    }

    private static List<String> journaledSteps(SimulatedSite site) {
        site.world.runFor(100 * MILLISECOND);
        List<String> steps = new ArrayList<>();
        StoreReader.of(site.store()).readAll((buffer, offset, length) -> {
            MessageHeaderDecoder header = new MessageHeaderDecoder().wrap(buffer, offset);
            if (header.templateId() == RecoveryDecoder.TEMPLATE_ID) {
                RecoveryDecoder record = new RecoveryDecoder().wrapAndApplyHeader(buffer, offset, header);
                RecoveryStep step = Stream.of(RecoveryStep.values())
                        .filter(known -> known.code() == record.step())
                        .findFirst()
                        .orElseThrow();
                steps.add(step + ": " + record.evidence());
            }
        });
        return steps;
    }
}
