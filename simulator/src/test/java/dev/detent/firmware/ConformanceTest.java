package dev.detent.firmware;

import static dev.detent.conform.Finding.Status.FAILED;
import static dev.detent.conform.Finding.Status.PASSED;
import static dev.detent.conform.Finding.Status.SKIPPED;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.conform.Conformance;
import dev.detent.conform.Finding;
import dev.detent.conform.Report;
import dev.detent.firmware.Defect.Needs;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The checks against firmware that is right, and against firmware with one mistake. */
class ConformanceTest {
    private static final byte[] SEVEN = {7, 0, 0, 0, 0, 0, 0, 0};

    private SimulatedBoard board;

    private Conformance checking(Function<BoardSupport, MinimalDevice> firmware) {
        return given(Needs.NOTHING, firmware);
    }

    private Conformance given(Needs needs, Function<BoardSupport, MinimalDevice> firmware) {
        board = new SimulatedBoard(firmware, System::nanoTime, 1);
        return checksOf(board, needs);
    }

    private Report run(Conformance conformance) {
        return conformance.run(board, finding -> {});
    }

    private static Report check(Defect defect) {
        SimulatedBoard board = new SimulatedBoard(defect.firmware, System::nanoTime, 1);
        return checksOf(board, defect.needs).run(board, finding -> {});
    }

    /** The board answers within the poll, so the patience can be short on any machine. */
    private static Conformance checksOf(SimulatedBoard board, Needs needs) {
        Conformance conformance = new Conformance(SimulatedBoard.ADDRESS).patience(Duration.ofMillis(5));
        if (needs == Needs.NOTHING || needs == Needs.STREAMS) {
            return needs == Needs.STREAMS ? conformance.fillStreams() : conformance;
        }
        board.writeNs = 20_000_000;
        conformance.allowEffects(null, SEVEN).rejectedPayload(new byte[1]);
        if (needs == Needs.RIG) {
            conformance.powerSwitch(board::switchOffAndOn, 12).wipe(board::wipe).countEffects(board.pulses::size);
        }
        return needs == Needs.POWER_CYCLE ? conformance.powerCycle(board::restart) : conformance;
    }

    private static List<Finding> findings(Report report, Finding.Status status) {
        return report.findings().stream()
                .filter(finding -> finding.status() == status)
                .toList();
    }

    private static List<String> claims(Report report, Finding.Status status) {
        return findings(report, status).stream().map(Finding::claim).toList();
    }

    @ParameterizedTest
    @EnumSource
    void aSoundDeviceOfProtocolOnePassesRunAfterRun(Needs needs) {
        Conformance conformance = given(needs, MinimalDevice::new);

        for (Report report : List.of(run(conformance), run(conformance))) {
            assertEquals(List.of(), findings(report, FAILED));
        }
        if (needs != Needs.RIG) {
            assertEquals(needs == Needs.NOTHING || needs == Needs.STREAMS ? List.of() : List.of(7L, 7L), board.pulses);
        }
    }

    @Test
    void withoutPermissionADeviceThatCannotRetireStreamsLosesOnlyOne() {
        assertEquals(
                List.of(Conformance.STREAM), run(checking(MinimalDevice::new)).streamsLeft());
        assertEquals(
                1,
                Arrays.stream(board.device.streams)
                        .filter(stream -> stream.nameLength > 0)
                        .count());
    }

    @Test
    void aDeviceThatCanRetireStreamsGetsThemAllBack() {
        assertEquals(List.of(), run(given(Needs.STREAMS, RetiringDevice::new)).streamsLeft());
        assertTrue(Arrays.stream(board.device.streams).allMatch(stream -> stream.nameLength == 0));
    }

    @Test
    void aSlowClockPassesIfTheHostsAllowForIt() {
        Report report =
                run(checking(Defect.HAS_A_CLOCK_TWO_PERCENT_SLOW.firmware).driftPpm(25_000));

        assertEquals(List.of(), findings(report, FAILED));
    }

    @Test
    void aRigShowsAnEarlyLookAtTheClockWithoutARejectedPayload() {
        Conformance conformance = checking(Defect.CHECKS_THE_DEADLINE_BEFORE_THE_WRITE.firmware);
        board.writeNs = 20_000_000;

        Report report = run(conformance.powerSwitch(board::switchOffAndOn, 12));

        assertEquals(List.of("a deadline that passes while the start is stored is LATE"), claims(report, FAILED));
        assertEquals(List.of(), board.pulses);
    }

    @Test
    void everyDefectFailsItsRuleAndEveryCheckIsFailedByADefect() {
        Report sound = run(given(Needs.RIG, RetiringDevice::new));
        assertEquals(List.of(), findings(sound, FAILED));
        assertEquals(List.of(), findings(sound, SKIPPED));
        Set<String> neverFailed = new TreeSet<>(claims(sound, PASSED));
        // That one can only pass or be skipped.
        neverFailed.remove("a device that has lost its store starts halted");

        // The checks mostly wait, so several boards are checked at a time.
        ExecutorService threads = Executors.newFixedThreadPool(6);
        Map<Defect, CompletableFuture<Report>> reports = new EnumMap<>(Defect.class);
        for (Defect defect : Defect.values()) {
            reports.put(defect, CompletableFuture.supplyAsync(() -> check(defect), threads));
        }
        threads.shutdown();

        List<String> missed = new ArrayList<>();
        for (Defect defect : Defect.values()) {
            Report report = reports.get(defect).join();
            claims(report, FAILED).forEach(neverFailed::remove);
            if (report.findings().stream()
                    .noneMatch(it -> it.status() == FAILED && it.rule().equals(defect.rule))) {
                missed.add(defect + " failed only " + claims(report, FAILED));
            }
        }
        assertEquals(List.of(), missed);
        assertEquals(Set.of(), neverFailed);
    }

    @ParameterizedTest
    @EnumSource(names = {"KEEPS_NO_RECORDS", "RUNS_ONCE_WITHOUT_A_KEY", "TAKES_ANY_OPCODE", "IGNORES_THE_CRC"})
    void evenAFaultyDeviceIsNotActuatedWithoutPermission(Defect defect) {
        run(checking(defect.firmware));

        assertEquals(List.of(), board.pulses);
        assertEquals(List.of(0L), board.levels);
    }

    @Test
    void withoutAStreamNothingIsWritten() {
        Conformance conformance = checking(MinimalDevice::new).withoutStream();
        int writes = board.flashWrites;

        Report report = run(conformance);

        assertEquals(writes, board.flashWrites);
        assertFalse(report.usedStream());
        assertEquals(0, report.count(FAILED));
        assertTrue(report.count(PASSED) > 0);
    }

    @Test
    void lostFramesAreNotHeldAgainstTheDevice() {
        Conformance conformance = checking(MinimalDevice::new);
        board.losesEvery = 55;

        Report report = run(conformance);

        assertEquals(List.of(), findings(report, FAILED));
        assertTrue(board.framesLost > 0);
    }
}
