package dev.detent.kit;

import static dev.detent.api.Outcome.EXECUTED;
import static dev.detent.api.Outcome.NOT_EXECUTED;
import static dev.detent.api.Outcome.UNKNOWN;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.CommandStream;
import dev.detent.Detent;
import dev.detent.Device;
import dev.detent.api.DeviceState;
import dev.detent.api.Key;
import dev.detent.api.Operation;
import dev.detent.api.Outcome;
import dev.detent.api.Payload;
import dev.detent.api.Reason;
import dev.detent.api.Result;
import dev.detent.api.Settings;
import dev.detent.handler.DeviceDefinition;
import dev.detent.inspect.KeyName;
import dev.detent.inspect.KeyOutcome;
import dev.detent.inspect.Story;
import dev.detent.log.JournalOptions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.Test;

/** Holds replay against the live host, the application and the hardware, while links, disks and power fail. */
class ReplayOfSimulatedRunsTest {
    private static final int SEEDS = 60;
    private static final int KEYS = 40;
    private static final Operation DOSE = Operation.once("dose");
    private static final Settings SMALL = Settings.builder()
            .keysPerStream(12)
            .journal(JournalOptions.defaults().withSegmentBytes(256 * 1024))
            .build();

    private final Map<Outcome, Integer> compared = new ConcurrentHashMap<>();
    private final AtomicInteger settledByDevice = new AtomicInteger();

    @Test
    void replayAgreesWithTheLiveHostTheApplicationAndTheHardware() {
        IntStream.range(0, SEEDS).parallel().forEach(seed -> {
            SplittableRandom random = new SplittableRandom(seed);
            boolean text = seed % 8 == 1;
            TestBench.forSeed(seed, bench -> new Run(bench, random, text).play());
        });
        assertEquals(3, compared.size());
        assertTrue(compared.values().stream().allMatch(count -> count > SEEDS), compared::toString);
        assertTrue(settledByDevice.get() > 0);
    }

    private final class Run {
        private final TestBench bench;
        private final SplittableRandom random;
        private final Map<Long, Outcome> delivered = new HashMap<>();
        private final Map<Long, Map<Long, String>> statesBySequence = new HashMap<>();
        private final boolean text;
        private final Set<Long> ran = new HashSet<>();
        private long highest;

        Run(TestBench bench, SplittableRandom random, boolean text) {
            this.text = text;
            this.bench = bench;
            this.random = random;
        }

        void play() {
            bench.settings(SMALL);
            bench.serve(DeviceDefinition.builder()
                    .guarded("dose", call -> {
                        ran.add(call.payload().getLong(0));
                        bench.effect(call);
                        call.result(call.key().low());
                    })
                    .build());
            bench.run(this::submitAndCompare);

            bench.cutHostPower();
            bench.cutDevicePower();
            checkAgainstHardware(replay());
            checkStories();
            ran.stream().limit(1).forEach(key -> assertEquals(1, bench.effects("doses", keyOf(key))));
        }

        private void submitAndCompare(Detent detent, Device pump) {
            // A power cut drops the unflushed batches, and their sequences are used again.
            statesBySequence.clear();
            delivered.clear();
            CommandStream doses = pump.stream("doses");
            while (highest < KEYS) {
                if (pump.state() == DeviceState.FAILED) {
                    pump.recover();
                }
                long key = random.nextInt(4) == 0 ? Math.max(1, highest - random.nextInt(text ? 30 : 6)) : ++highest;
                long deadlineNs = detent.nowNs() + random.nextLong(1_000_000, 60_000_000);
                doses.submit(DOSE, keyOf(key), new UnsafeBuffer(Payload.of(key)), 0, Long.BYTES, deadlineNs);
                for (int turns = random.nextInt(8); turns > 0; turns--) {
                    detent.poll(this::take);
                    detent.pollResolutions(this::take);
                    bench.sleep(Duration.ofMillis(2));
                }
                compare(detent, doses);
            }
            statesBySequence.forEach((sequence, state) -> {
                Map<Long, KeyOutcome> then = new HashMap<>();
                bench.hostJournal().untilSequence(sequence).replay(key -> then.put(orderOf(key.key()), key));
                assertEquals(state, inWords(then), "until batch " + sequence);
            });
        }

        private void take(Result result) {
            if (result.outcome() == EXECUTED) {
                delivered.put(orderOf(result.key()), EXECUTED);
            }
        }

        private void compare(Detent detent, CommandStream doses) {
            List<Optional<Result>> live = lookUpAll(doses);
            detent.poll(this::take);
            Map<Long, KeyOutcome> replayed = replay();
            long sequence = bench.hostJournal().summary().lastSequence();
            checkAgainstHardware(replayed);
            boolean isWritten = sequence == detent.health().get("journal_written");
            if (!isWritten || !live.toString().equals(lookUpAll(doses).toString())) {
                return;
            }
            statesBySequence.put(sequence, inWords(replayed));
            delivered.forEach(
                    (key, outcome) -> assertEquals(outcome, replayed.get(key).outcome(), "delivered " + key));
            for (Result known : live.stream().flatMap(Optional::stream).toList()) {
                boolean hasNoRecord = known.reason() == Reason.KEY_EXPIRED
                        || (known.reason() == Reason.JOURNAL_GAP && !replayed.containsKey(orderOf(known.key())));
                if (known.reason() == Reason.KEY_IN_FLIGHT && known.operation().equals("unknown")) {
                    // Its text key waits for a number, and only then gets a record.
                    assertTrue(text && !ran(orderOf(known.key())), known::toString);
                } else if (known.reason() == Reason.KEY_SPENT || (text && known.outcome() == NOT_EXECUTED)) {
                    // History has the latest reason for which it did not run, and a host need not.
                    assertEquals(
                            NOT_EXECUTED, replayed.get(orderOf(known.key())).outcome());
                } else if (!hasNoRecord) {
                    assertEquals(inWords(known), inWords(replayed.get(orderOf(known.key()))));
                    compared.merge(known.outcome(), 1, Integer::sum);
                }
            }
        }

        private List<Optional<Result>> lookUpAll(CommandStream doses) {
            return LongStream.rangeClosed(1, highest)
                    .mapToObj(key -> doses.lookup(keyOf(key)))
                    .toList();
        }

        private Map<Long, KeyOutcome> replay() {
            Map<Long, KeyOutcome> keys = new HashMap<>();
            bench.hostJournal()
                    .replay(key -> assertEquals(null, keys.put(orderOf(key.key()), key), "a key came twice"));
            return keys;
        }

        private void checkAgainstHardware(Map<Long, KeyOutcome> replayed) {
            for (long key = 1; key <= highest; key++) {
                KeyOutcome found = replayed.get(key);
                assertTrue(found != null || !ran(key), "it ran, and is missing: " + key);
                assertNotEquals(untrue(key), found == null ? UNKNOWN : found.outcome(), "doses:" + key);
            }
        }

        private void checkStories() {
            List<KeyName> names = new ArrayList<>();
            LongStream.rangeClosed(1, highest).forEach(key -> names.add(new KeyName("", "doses", keyOf(key))));
            for (Story story : bench.hostJournal().explain(names, bench.deviceJournal())) {
                assertNotEquals(untrue(orderOf(story.name().key())), story.outcome(), story::toString);
                assertEquals(List.of(), story.contradictions(), story::toString);
                if (story.own().filter(own -> own.outcome() != story.outcome()).isPresent()) {
                    settledByDevice.incrementAndGet();
                }
            }
        }

        private Outcome untrue(long key) {
            return ran(key) ? NOT_EXECUTED : EXECUTED;
        }

        private boolean ran(long key) {
            return ran.contains(key);
        }

        private Key keyOf(long order) {
            return text ? Key.text(Long.toString(order)) : Key.of(order);
        }

        private static long orderOf(Key key) {
            return Long.parseLong(key.toString());
        }
    }

    private static Map<Long, String> inWords(Map<Long, KeyOutcome> keys) {
        Map<Long, String> words = new HashMap<>();
        keys.forEach((key, outcome) -> words.put(key, inWords(outcome)));
        return words;
    }

    private static String inWords(Result result) {
        long value = result.bytes().capacity() == 0 ? 0 : result.bytes().getLong(0);
        return result.key() + " " + result.outcome() + " " + result.reason() + " " + result.status() + " " + value + " "
                + result.attempts();
    }
}
