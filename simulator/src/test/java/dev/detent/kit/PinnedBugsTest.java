package dev.detent.kit;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.CommandStream;
import dev.detent.Detent;
import dev.detent.api.DeviceState;
import dev.detent.api.Key;
import dev.detent.api.Operation;
import dev.detent.api.Outcome;
import dev.detent.api.Reason;
import dev.detent.api.Result;
import dev.detent.api.Settings;
import dev.detent.api.StreamKind;
import dev.detent.handler.DeviceDefinition;
import dev.detent.handler.Records;
import dev.detent.log.Durability;
import dev.detent.log.JournalOptions;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.Test;

/** Interleavings that seeds have found, scripted so that they keep their meaning. */
class PinnedBugsTest {
    private static final Operation PULSE = Operation.once("pulse");

    private final Map<Long, Result> terminals = new HashMap<>();

    @Test
    void aStepIsNotSaidToHaveNotRunWhileAnEarlierSubmissionOfItWaitsItsTurn() {
        TestBench.scripted(bench -> {
            servePulse(bench);
            bench.run((detent, device) -> {
                CommandStream recipe = device.stream("s", StreamKind.RECIPE);
                submit(detent, recipe, 1);
                submit(detent, recipe, 2);
                long again = submit(detent, recipe, 2);
                detent.cancel(again);
                drain(bench, detent);

                assertEquals(1, bench.effects("s", Key.of(2)));
                assertEquals(Outcome.UNKNOWN, terminals.get(again).outcome());
            });
        });
    }

    @Test
    void everyStepThatEndsOutOfTurnStopsTheRecipe() {
        TestBench.scripted(bench -> {
            servePulse(bench);
            bench.run((detent, device) -> {
                CommandStream recipe = device.stream("s", StreamKind.RECIPE);
                submit(detent, recipe, 1);
                detent.cancel(submit(detent, recipe, 2));
                submit(detent, recipe, 2);
                detent.cancel(submit(detent, recipe, 3));
                long last = submit(detent, recipe, 4);
                drain(bench, detent);

                assertEquals(2, bench.effects());
                assertEquals(Reason.PREDECESSOR_FAILED, terminals.get(last).reason());
            });
        });
    }

    @Test
    void anExpiredKeyIsListedOnlyIfAnAttemptOfOursMayHaveRun() {
        TestBench.scripted(bench -> {
            bench.serve(DeviceDefinition.builder()
                    .guarded("pulse", bench::effect)
                    .keysPerStream(2)
                    .build());
            bench.loseReply(5);
            bench.run((detent, device) -> {
                for (long key : new long[] {10, 11, 12, 1, 2}) {
                    device.stream("s").call(PULSE, Key.of(key), new byte[0], ofMillis(500));
                }
                assertEquals(
                        List.of(Key.of(2)),
                        detent.unknowns().stream().map(Result::key).toList());
            });
        });
    }

    @Test
    void aGapHidesAKeyThatOnlyTheDeviceCallsOnce() {
        TestBench.scripted(bench -> {
            servePulse(bench);
            JournalOptions unflushed = JournalOptions.defaults().withDurability(Durability.PROCESS_CRASH);
            bench.settings(Settings.builder().journal(unflushed).build());
            Operation lax = Operation.repeatable("pulse");
            bench.run((detent, device) -> device.stream("s").call(lax, Key.of(1), new byte[0], ofMillis(500)));
            bench.cutHostPower();
            bench.partition(ofMillis(900));
            bench.run((detent, device) -> assertEquals(
                    Outcome.UNKNOWN,
                    device.stream("s")
                            .call(lax, Key.of(1), new byte[0], ofMillis(10))
                            .outcome()));
            assertEquals(1, bench.effects());
        });
    }

    @Test
    void waitingForItsOwnAllowanceDoesNotMakeAHostHangUpOnADeviceThatAnswers() {
        TestBench.scripted(bench -> {
            bench.serve(DeviceDefinition.builder()
                    .records(Records.NONE)
                    .guarded("pulse", bench::effect)
                    .build());
            bench.settings(Settings.builder()
                    .stall(ofMillis(5), 0)
                    .slowRedial(ofMillis(60))
                    .extraWork(50, 20, 1)
                    .build());
            bench.run((detent, device) -> {
                device.await(DeviceState.CONNECTED, ofMillis(100));
                bench.partition(ofMillis(550));
                for (int key = 0; key < 12; key++) {
                    submit(detent, device.stream("s" + key % 3), key);
                }
                drain(bench, detent);

                assertEquals(12, detent.unknowns().size());
                assertTrue(device.reconcile(ofSeconds(20)));
            });
        });
    }

    private static void servePulse(TestBench bench) {
        bench.serve(DeviceDefinition.builder().guarded("pulse", bench::effect).build());
    }

    private static long submit(Detent detent, CommandStream stream, long key) {
        return stream.submit(PULSE, key, new UnsafeBuffer(new byte[0]), 0, 0, detent.nowNs() + 500_000_000);
    }

    private void drain(TestBench bench, Detent detent) {
        for (int millis = 0; millis < 600; millis++) {
            detent.poll(result -> terminals.put(result.ticket(), result.copy()));
            bench.sleep(ofMillis(1));
        }
    }
}
