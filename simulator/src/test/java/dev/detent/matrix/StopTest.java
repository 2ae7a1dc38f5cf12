package dev.detent.matrix;

import static dev.detent.matrix.Row.describe;
import static dev.detent.world.World.MILLISECOND;
import static dev.detent.world.World.SECOND;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.CommandStream;
import dev.detent.api.DeviceState;
import dev.detent.api.Reason;
import dev.detent.api.Settings;
import dev.detent.api.StreamKind;
import dev.detent.health.Counter;
import dev.detent.world.FaultType;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class StopTest {
    @Test
    void withFullRingsAndAFullDiskAHaltStillArrivesAndNoEarlierSetpointRunsAfterIt() {
        SimulatedSite site = new SimulatedSite(
                1, own -> Settings.builder().liveCommands(64, 64).startWithin(Duration.ofSeconds(30)));
        CommandStream stream = site.stream(site.pump());
        CommandStream filler = site.stream(site.pump(), "filler", StreamKind.ORDERED);
        long move = site.submit(stream, SimulatedPump.MOVE, 1, 60_000, 60 * SECOND);
        List<Long> setpoints = new ArrayList<>();
        for (int i = 0; i < 31; i++) {
            setpoints.add(site.submit(stream, SimulatedPump.SET, 0, i, 60 * SECOND));
        }
        site.machine.disk().fillFor(3600 * SECOND);
        // Reads fill the journal, and the last of them leave no slot free.
        long refusal;
        for (refusal = 0; refusal != -Reason.JOURNAL_FULL.code(); site.world.runFor(MILLISECOND)) {
            assertTrue(site.world.nowNs() < 20 * SECOND, "the disk never filled");
            refusal = site.submit(filler, SimulatedPump.GET, 0, 0, SECOND);
            for (long next = refusal; next > 0; ) {
                next = site.submit(filler, SimulatedPump.GET, 0, 0, SECOND);
            }
        }
        assertTrue(site.detent().health().refused(Reason.BUSY) > 0);
        // Frames that were held up arrive after the halt.
        site.world.setRate(FaultType.FRAME_DUPLICATED, 1);

        site.onHost(site.device()::halt);
        site.await(DeviceState.HALTED);

        assertEquals(SimulatedPump.FAILED_PART_WAY, site.await(move).status());
        setpoints.forEach(ticket -> assertEquals("NOT_EXECUTED/HALTED", describe(site.await(ticket))));
        site.onHost(site.device()::resume);
        site.world.runFor(5 * SECOND);
        assertEquals(1, site.pump().effectsAtHalt);
        assertEquals(List.of(60_000L), site.pump().effects);
    }

    @Test
    void aHaltGetsPastRingsThatAreFullOfUnsentSetpoints() {
        SimulatedSite site = new SimulatedSite(1, own -> Settings.builder().liveCommands(64, 64));
        CommandStream stream = site.stream(site.pump());
        site.world.runFor(MILLISECOND);
        long ticket;
        do {
            ticket = site.submit(stream, SimulatedPump.SET, 0, 7, SECOND);
        } while (ticket > 0);
        assertEquals(Reason.BUSY, Reason.ofRefusal(ticket));

        site.onHost(site.device()::halt);
        site.world.runFor(2 * SECOND);

        assertEquals(0, site.pump().effectsAtHalt);
        assertEquals(List.of(), site.pump().effects);
    }

    @Test
    void aRemoteCancelStopsWhatRunsWithdrawsWhatWaitsAndLeavesWhatFinished() {
        SimulatedSite site = new SimulatedSite();
        CommandStream stream = site.stream(site.pump());
        long finished = site.pulse(1, SECOND);
        long running = site.submit(stream, SimulatedPump.MOVE, 2, 900, SECOND);
        long waiting = site.pulse(3, SECOND);
        site.world.runFor(100 * MILLISECOND);

        site.onHost(() -> List.of(waiting, running, finished).forEach(site.detent()::cancelOnDevice));

        assertTrue(site.await(finished).succeeded());
        long moved = site.await(running).bytes().getLong(0);
        assertTrue(moved > 90 && moved < 110, moved + " ms");
        assertEquals("NOT_EXECUTED/CANCELLED", describe(site.await(waiting)));
        assertEquals(List.of(1L, 900L), site.pump().effects);
    }

    @Test
    void aLongCommandWhoseWaitWasCancelledIsNoStall() {
        SimulatedSite site = new SimulatedSite();
        long move = site.submit(site.stream(site.pump()), SimulatedPump.MOVE, 1, 30_000, 40 * SECOND);
        site.world.runFor(SECOND);
        site.onHost(() -> site.detent().cancel(move));

        assertEquals("UNKNOWN/CANCELLED", describe(site.await(move)));
        assertTrue(site.awaitNews().succeeded());
        assertEquals(1, site.detent().counter(Counter.CONNECTS));
    }

    @Test
    void aDeviceReactsOnceWhenItsHostFallsSilentButNotWhenItIsIdle() {
        SimulatedSite site = new SimulatedSite();
        site.world.runFor(10 * SECOND);
        assertEquals(0, site.pump().silences);
        site.machine.partitionFor(20 * SECOND);
        site.world.runFor(10 * SECOND);
        assertEquals(1, site.pump().silences);
    }
}
