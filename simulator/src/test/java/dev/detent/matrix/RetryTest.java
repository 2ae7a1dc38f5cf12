package dev.detent.matrix;

import static dev.detent.matrix.Row.describe;
import static dev.detent.world.World.MILLISECOND;
import static dev.detent.world.World.SECOND;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.CommandStream;
import dev.detent.api.Backoff;
import dev.detent.api.Operation;
import dev.detent.api.Outcome;
import dev.detent.api.Remedy;
import dev.detent.api.Result;
import dev.detent.api.Settings;
import dev.detent.api.StreamKind;
import dev.detent.health.Counter;
import dev.detent.world.FaultType;
import dev.detent.world.SimulatedMachine;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RetryTest {
    @Test
    void withSeventyOfAHundredMillisecondsSpentTheNextAttemptGetsLessThanThirty() {
        SimulatedSite site = new SimulatedSite(
                1, own -> Settings.builder().attempts(new Backoff(5, Duration.ofMillis(1), Duration.ofMillis(8))));
        Traffic traffic = new Traffic(site, SimulatedSite.STREAM);
        traffic.lost = true;
        long deadlineNs = site.world.nowNs() + 100 * MILLISECOND;
        long ticket = site.pulse(1, 100 * MILLISECOND);
        site.world.runFor(70 * MILLISECOND);
        long seventyOnTheDeviceNs = site.pump().machine.clockNs();
        traffic.lost = false;
        site.pump().afterEffect = () -> site.pump().machine.partitionFor(SECOND);

        site.world.runFor(deadlineNs - site.world.nowNs());
        site.onHost(site::turn);

        assertEquals(2, traffic.startDeadlines.size());
        long allowedNs = traffic.startDeadlines.get(1) - seventyOnTheDeviceNs;
        assertTrue(allowedNs > 20 * MILLISECOND && allowedNs <= 25 * MILLISECOND, allowedNs + " ns");
        assertTrue(site.hasEnded(ticket));
        assertEquals("UNKNOWN/NO_REPLY", describe(site.await(ticket)));
        assertEquals(List.of(1L), site.pump().effects);
    }

    @Test
    void aLongCommandWithItsOwnStartDeadlineNeverStartsAfterIt() {
        SimulatedSite site = new SimulatedSite();
        CommandStream stream = site.stream(site.pump());
        Operation promptMove = SimulatedPump.MOVE.startingWithin(Duration.ofMillis(100));
        long first = site.submit(stream, promptMove, 1, 500, 60 * SECOND);
        long late = site.submit(stream, promptMove, 2, 7, 60 * SECOND);
        long patient = site.submit(stream, SimulatedPump.MOVE, 3, 9, 60 * SECOND);

        assertEquals("NOT_EXECUTED/START_WITHIN", describe(site.await(late)));
        assertFalse(site.hasEnded(first));
        assertTrue(site.await(first).succeeded() && site.await(patient).succeeded());
        assertEquals(List.of(500L, 9L), site.pump().effects);
    }

    @Test
    void aCommandThatLastsManyTimeoutsAndIsRepeatedMeanwhileActsOnceWithoutRecovery() {
        SimulatedSite site = new SimulatedSite();
        site.world.setRate(FaultType.FRAME_DUPLICATED, 1);
        long first = site.submit(site.stream(site.pump()), SimulatedPump.MOVE, 1, 30_000, 40 * SECOND);
        site.world.runFor(SECOND);
        long again = site.submit(site.stream(site.pump()), SimulatedPump.MOVE, 1, 30_000, 40 * SECOND);

        site.await("the move", () -> site.hasEnded(first) || site.world.nowNs() - site.fedNs > SECOND);

        assertTrue(site.hasEnded(first), "the watchdog starved");
        assertTrue(site.await(first).succeeded() && site.await(again).duplicate());
        assertEquals(List.of(30_000L), site.pump().effects);
        assertEquals(1, site.detent().counter(Counter.CONNECTS));
    }

    @Test
    void aJamAfterThreeOfFiveIsExecutedWithTheThreeEachTimeItIsSubmitted() {
        SimulatedSite site = new SimulatedSite();
        for (int submission = 0; submission < 2; submission++) {
            Result result = site.await(site.submit(site.stream(site.pump()), SimulatedPump.DOSE, 1, 5, SECOND));
            assertEquals(Outcome.EXECUTED, result.outcome());
            assertEquals(SimulatedPump.FAILED_PART_WAY, result.status());
            assertEquals(3, result.bytes().getLong(0));
        }
        assertEquals(List.of(3L), site.pump().effects);
    }

    @Test
    void eightInFlightWithOneFrameCorruptedEachWayRunOnceEachAfterFewResends() {
        SimulatedSite site = new SimulatedSite();
        Set<SimulatedMachine> corrupted = new HashSet<>();
        Traffic traffic = new Traffic(site, SimulatedSite.STREAM);
        site.world.network().tap((from, frame) -> {
            traffic.read(frame);
            if (traffic.startDeadlines.size() >= 3 && corrupted.add(from)) {
                frame[frame.length / 2] ^= 1;
            }
            return true;
        });
        List<Long> tickets = new ArrayList<>();
        for (long key = 1; key <= 8; key++) {
            tickets.add(site.submit(site.stream(site.pump()), SimulatedPump.MOVE, key, 20 + key, 2 * SECOND));
            site.world.runFor(2 * MILLISECOND);
        }

        tickets.forEach(ticket -> assertTrue(site.await(ticket).succeeded()));
        assertEquals(LongStream.rangeClosed(21, 28).boxed().toList(), site.pump().effects);
        assertEquals(2, corrupted.size());
        long resends = site.detent().counter(Counter.RESENDS);
        assertTrue(resends >= 1 && resends <= 8, resends + " resends");
    }

    @ParameterizedTest(name = "heartbeats answered: {0}")
    @ValueSource(booleans = {false, true})
    void aMinutesOutageUnderLoadStaysWithinEveryBudgetAndSparesAHealthyDevice(boolean greets) {
        int[] resets = {0};
        SimulatedSite site = new SimulatedSite(
                2,
                own -> Settings.builder()
                        .deviceReset(Remedy.of((device, why) -> resets[0]++))
                        .slowRedial(Duration.ofSeconds(5)));
        CommandStream sick = site.stream(site.pump(), "sick", StreamKind.ORDERED);
        CommandStream healthy = site.stream(site.pumps.get(1));
        Traffic traffic = new Traffic(site, "sick");
        Map<Long, Long> submittedNs = new HashMap<>();
        Map<Long, Integer> retries = new HashMap<>();
        List<Long> latencies = new ArrayList<>();
        site.listener = result -> {
            long key = result.keyNumber();
            if (result.stream().equals(healthy.name())) {
                assertTrue(result.succeeded(), result::toString);
                latencies.add(site.world.nowNs() - submittedNs.remove(key));
            } else if (!result.succeeded() && retries.merge(key, 1, Integer::sum) <= 3) {
                site.submit(sick, SimulatedPump.PULSE, key, key, 100 * MILLISECOND);
            }
        };
        long[] lastKey = {0};
        site.every(20 * MILLISECOND, () -> {
            long key = ++lastKey[0];
            submittedNs.put(key, site.world.nowNs());
            site.submit(healthy, SimulatedPump.PULSE, key, key, SECOND);
            site.submit(sick, SimulatedPump.PULSE, key, key, 100 * MILLISECOND);
        });
        site.world.runFor(10 * SECOND);
        long usualNs = takeP99(latencies);

        long connects = site.detent().counter(Counter.CONNECTS);
        traffic.extra = 0;
        traffic.lost = true;
        site.pump().machine.partitionFor(greets ? 0 : 60 * SECOND);
        site.world.runFor(60 * SECOND);

        Settings defaults = Settings.defaults();
        long reconnects = site.detent().counter(Counter.CONNECTS) - connects;
        long allowance = defaults.extraWorkBurst() + 60L * defaults.extraWorkPerSecond();
        assertTrue(reconnects <= (greets ? 8 : 0), reconnects + " reconnects");
        assertTrue(traffic.extra > 0 && traffic.extra <= allowance, traffic.extra + " extra requests");
        assertEquals(1, resets[0]);
        long duringNs = takeP99(latencies);
        assertTrue(duringNs <= usualNs * 1.1, "p99 went from " + usualNs + " to " + duringNs + " ns");

        traffic.lost = false;
        int before = site.pump().effects.size();
        site.world.runFor(15 * SECOND);
        assertTrue(site.pump().effects.size() > before + 100, "work did not resume");
        assertEquals(Set.copyOf(site.pump().effects).size(), site.pump().effects.size());
    }

    private static long takeP99(List<Long> latencies) {
        Collections.sort(latencies);
        long p99 = latencies.get(latencies.size() * 99 / 100);
        latencies.clear();
        return p99;
    }
}
