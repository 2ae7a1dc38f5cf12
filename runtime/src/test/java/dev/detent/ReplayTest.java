package dev.detent;

import static dev.detent.Workbench.MOVE;
import static dev.detent.Workbench.PULSE;
import static dev.detent.Workbench.SET;
import static dev.detent.Workbench.TIMEOUT;
import static dev.detent.Workbench.assertEnded;
import static dev.detent.api.Outcome.EXECUTED;
import static dev.detent.api.Outcome.NOT_EXECUTED;
import static dev.detent.api.Outcome.UNKNOWN;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.api.Key;
import dev.detent.api.Operation;
import dev.detent.api.Outcome;
import dev.detent.api.Payload;
import dev.detent.api.Reason;
import dev.detent.inspect.Inspection;
import dev.detent.inspect.KeyName;
import dev.detent.inspect.KeyOutcome;
import dev.detent.inspect.Story;
import dev.detent.inspect.Summary;
import dev.detent.inspect.Summary.StreamTotals;
import dev.detent.log.Ending;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReplayTest {
    @TempDir
    Path folder;

    @Test
    void everyKeyComesOnceThoughMostHaveLeftTheWindow() {
        try (Workbench bench = new Workbench(folder, host -> host.keysPerStream(8), pump -> pump.keysPerStream(8))) {
            LongStream.rangeClosed(1, 100).forEach(bench::pulse);
            bench.pulse(100);
            bench.runFor(Duration.ofMillis(1));

            for (String side : List.of("host", "device")) {
                Map<Long, KeyOutcome> keys = keys(Inspection.of(folder.resolve(side)));
                assertEquals(bench.effects, List.copyOf(keys.keySet()));
                keys.forEach((key, outcome) -> assertEquals(key, outcome.bytes().getLong(0)));
            }
        }
    }

    @Test
    void aKeyThatWasTurnedAwayIsListedUntilItRuns() {
        try (Workbench bench = new Workbench(folder, host -> host.keysPerStream(4), pump -> pump)) {
            turnAway(bench, 1);
            turnAway(bench, 2);
            assertEquals(List.of(NOT_EXECUTED, NOT_EXECUTED), outcomes(host()));

            bench.device.resume();
            LongStream.rangeClosed(2, 12).forEach(bench::pulse);
            Map<Long, KeyOutcome> keys = keys(host());
            assertEnded(NOT_EXECUTED, Reason.HALTED, keys.remove(1L));
            assertEquals(bench.effects, List.copyOf(keys.keySet()));
        }
    }

    @Test
    void anEarlierPointShowsWhatWasKnownThen() {
        try (Workbench bench = new Workbench(folder)) {
            long ticket = bench.submit(MOVE, 1);
            bench.runUntil(() -> !bench.moves.isEmpty());
            Summary meanwhile = host().summary();
            assertEquals(Optional.of(Ending.RUNNING), meanwhile.ending());
            bench.runFor(Duration.ofMillis(1));
            bench.moves.get(0).finish();
            bench.outcomeOf(ticket);
            bench.pulse(2);
            bench.runFor(Duration.ofMillis(1));

            for (Inspection earlier :
                    List.of(host().untilSequence(meanwhile.lastSequence()), host().until(meanwhile.to()))) {
                assertEquals(List.of(UNKNOWN), outcomes(earlier));
                assertEnded(UNKNOWN, Reason.KEY_IN_FLIGHT, keys(earlier).get(1L));
            }
            assertEquals(List.of(EXECUTED, EXECUTED), outcomes(host()));
            assertThrows(IllegalArgumentException.class, host().until(Instant.EPOCH.minusSeconds(1))::summary);
        }
    }

    @Test
    void aKeyThatIsNoLongerRetainedIsNeverCalledNotExecuted() {
        var brief = Workbench.QUICK.withSegmentBytes(64 * 1024).withRetention(128 * 1024, Duration.ofDays(1));
        try (Workbench bench = new Workbench(folder, host -> host.journal(brief).keysPerStream(8), pump -> pump)) {
            LongStream.rangeClosed(1, 5000).forEach(bench::pulse);
            assertTrue(host().summary().firstSequence() > 0);

            Story story = host().explain(List.of(new KeyName("pump", "doses", Key.of(1))))
                    .get(0);
            assertEnded(UNKNOWN, Reason.KEY_EXPIRED, story.own().orElseThrow());
            assertEquals(UNKNOWN, story.outcome());
        }
    }

    @Test
    void theSummaryCountsKeysRequestsAndLatencies() {
        try (Workbench bench = new Workbench(folder)) {
            bench.pulse(1);
            bench.stream.call(SET, Key.NONE, Payload.of(7), TIMEOUT);
            bench.outcomeOf(bench.submit(bench.stream, MOVE, 2, Duration.ofMillis(2)));
            bench.runFor(Duration.ofMillis(1));

            Summary summary = host().summary();
            assertEquals(List.of(new StreamTotals("pump", "doses", 1, 0, 0, 1, 1)), summary.streams());
            assertEquals(Key.of(2), summary.unknowns().get(0).key());
            assertEquals(2, summary.intents());
            assertEquals(3, summary.latencies().count());
            assertEquals(2e6, (double) summary.latencies().percentileNs(100), 2e5);
            assertEquals(2, Arrays.stream(summary.timeline().counts(EXECUTED)).sum());
            assertEquals(1, Arrays.stream(summary.timeline().counts(UNKNOWN)).sum());
        }
    }

    @Test
    void everyCommandOfARunIsCountedAndReplacesItsRefusal() {
        try (Workbench bench = new Workbench(folder)) {
            turnAway(bench, 3);
            bench.device.resume();
            bench.runFor(Duration.ofMillis(1));
            Summary before = host().summary();
            List<Long> tickets = LongStream.rangeClosed(1, 20)
                    .mapToObj(key -> bench.submit(PULSE, key))
                    .toList();
            tickets.forEach(bench::outcomeOf);
            bench.runFor(Duration.ofMillis(1));

            Summary after = host().summary();
            assertEquals(20, bench.effects.size());
            assertEquals(List.of(new StreamTotals("pump", "doses", 20, 0, 0, 0, 0)), after.streams());
            assertEquals(20, after.intents() - before.intents());
            assertEquals(20, after.requests() - before.requests());
            assertEquals(20, after.latencies().count() - before.latencies().count());
            assertEquals(20, Arrays.stream(after.timeline().counts(EXECUTED)).sum());
        }
    }

    @Test
    void anOutcomeThatTheDeviceHadFromAnotherSubmissionIsADuplicate() {
        try (Workbench bench = new Workbench(folder)) {
            bench.pulse(1);
            bench.restartHost("other");
            bench.pulse(1);
            bench.pulse(2);
            bench.runFor(Duration.ofMillis(1));

            Map<Long, KeyOutcome> keys = keys(Inspection.of(folder.resolve("other")));
            assertEquals(List.of(1L, 2L), bench.effects);
            assertEquals(
                    List.of(true, false),
                    keys.values().stream().map(KeyOutcome::duplicate).toList());
        }
    }

    @Test
    void aKeyThatTheDeviceWithdrewKeepsItsOperation() {
        try (Workbench bench =
                new Workbench(folder, host -> host, pump -> pump.guarded("vent", call -> call.reject(9)))) {
            bench.pulse(1);
            bench.outcomeOf(bench.submit(Operation.once("vent"), 2));

            KeyOutcome withdrawn = keys(Inspection.of(folder.resolve("device"))).get(2L);
            assertEnded(NOT_EXECUTED, Reason.REJECTED, withdrawn);
            assertEquals("vent", withdrawn.operation());
        }
    }

    @Test
    void aFollowerHearsEachNewOutcomeOnceAcrossCheckpoints() {
        var small = Workbench.QUICK.withSegmentBytes(64 * 1024);
        try (Workbench bench = new Workbench(folder, host -> host.journal(small).keysPerStream(8), pump -> pump)) {
            bench.pulse(1);
            bench.runFor(Duration.ofMillis(1));
            List<Long> heard = new ArrayList<>();
            Runnable catchUp = host().follow(key -> heard.add(key.keyNumber()));
            for (long key = 2; key <= 5000; key++) {
                bench.pulse(key);
                if (key % 500 == 0) {
                    bench.runFor(Duration.ofMillis(1));
                    catchUp.run();
                    assertEquals(bench.effects, heard);
                }
            }
        }
    }

    @Test
    void aDevicesStreamIsReplayedOnAfterItWasRetired() {
        try (Workbench bench = new Workbench(folder)) {
            bench.pulse(1);
            bench.runFor(Duration.ofMillis(1));
            assertTrue(bench.device.retireStream("doses", TIMEOUT));
            bench.links.losesReply = () -> bench.effects.size() == 2;
            bench.outcomeOf(bench.submit(PULSE, 2));
            assertEquals(List.of(1L, 2L), bench.effects);
        }
        Inspection device = Inspection.of(folder.resolve("device"));
        Story story = host().explain(List.of(new KeyName("", "doses", Key.of(2))), device)
                .get(0);
        assertEquals(UNKNOWN, story.own().orElseThrow().outcome());
        assertEquals(EXECUTED, story.outcome());
        assertEquals(List.of(EXECUTED, EXECUTED), outcomes(device));
    }

    /** A replay keeps runs from the ledger while all goes well with them, but never those of a key that is explained. */
    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void runsComeOutAsTheLedgerHasThemWhateverInterruptsThem(long seed) {
        Random random = new Random(seed);
        List<Long> effects;
        try (Workbench bench = new Workbench(folder, host -> host.keysPerStream(32), pump -> pump)) {
            for (int burst = 0; burst < 200; burst++) {
                submitBurst(bench, burst * 20L + 1, random);
            }
            effects = bench.effects;
        }
        Map<Long, KeyOutcome> all = keys(host());
        effects.forEach(key -> assertNotEquals(NOT_EXECUTED, all.get(key).outcome()));
        assertEquals(
                effects.size(),
                host().summary().total(StreamTotals::executed)
                        + all.values().stream()
                                .filter(key -> key.outcome() == UNKNOWN && effects.contains(key.keyNumber()))
                                .count());

        long last = host().summary().lastSequence();
        for (long sequence = last; sequence > 0; sequence -= 1 + random.nextLong(last / 4)) {
            Inspection journal = host().untilSequence(sequence);
            Map<Long, KeyOutcome> replayed = keys(journal);
            for (Story story :
                    journal.explain(all.values().stream().map(KeyOutcome::name).toList())) {
                assertEquals(
                        story.own().orElse(null),
                        replayed.get(story.name().key().low()));
            }
        }
    }

    /** Submits some of the next twenty keys at once, now and then with trouble. */
    private static void submitBurst(Workbench bench, long firstKey, Random random) {
        List<Long> keys = new ArrayList<>(LongStream.range(firstKey, firstKey + 2 + random.nextInt(18))
                .boxed()
                .toList());
        Duration timeout = TIMEOUT;
        switch (random.nextInt(60)) {
            case 0 -> Collections.shuffle(keys, random);
            case 1 -> keys.add(keys.get(0));
            case 2 -> keys.subList(1, keys.size()).clear();
            case 3 -> timeout = Duration.ZERO;
            case 4 -> bench.links.losesReply = random::nextBoolean;
            case 5 -> bench.restartHost("host");
            case 6 -> turnAway(bench, firstKey + 1);
            default -> {}
        }
        bench.device.resume();
        bench.runFor(Duration.ofMillis(random.nextInt(2)));
        List<Long> tickets = new ArrayList<>();
        for (long key : keys) {
            tickets.add(bench.submit(bench.stream, PULSE, key, timeout));
        }
        tickets.stream().filter(ticket -> ticket > 0).forEach(bench::outcomeOf);
        bench.outcomes.clear();
        bench.links.losesReply = () -> false;
    }

    /** A submission that is queued before the halt is noticed, and so reaches the journal. */
    private static void turnAway(Workbench bench, long key) {
        bench.device.resume();
        bench.runFor(Duration.ofMillis(1));
        long ticket = bench.submit(PULSE, key);
        bench.device.halt();
        assertEnded(NOT_EXECUTED, Reason.HALTED, bench.outcomeOf(ticket));
        bench.runFor(Duration.ofMillis(1));
    }

    private Inspection host() {
        return Inspection.of(folder.resolve("host"));
    }

    private static List<Outcome> outcomes(Inspection journal) {
        return keys(journal).values().stream().map(KeyOutcome::outcome).toList();
    }

    private static Map<Long, KeyOutcome> keys(Inspection journal) {
        Map<Long, KeyOutcome> keys = new TreeMap<>();
        journal.replay(key -> assertEquals(null, keys.put(key.keyNumber(), key), "a key came twice"));
        return keys;
    }
}
