package dev.detent.kit;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.api.Key;
import dev.detent.api.Operation;
import dev.detent.api.Outcome;
import dev.detent.api.Reason;
import dev.detent.api.Result;
import dev.detent.handler.DeviceDefinition;
import dev.detent.handler.Handler;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

class TestBenchTest {
    private static final Operation PULSE = Operation.once("pulse");

    @Test
    void aLostRequestOrReplyCostsOnlyThatCommandASecondAttempt() {
        TestBench.scripted(bench -> {
            serve(bench, bench::effect);
            bench.loseRequest(2);
            bench.loseReply(4);
            List<Integer> attempts = new ArrayList<>();
            for (int key = 1; key <= 5; key++) {
                attempts.add(pulse(bench, key, ofSeconds(1)).attempts());
            }
            assertEquals(List.of(1, 2, 1, 2, 1), attempts);
            assertEquals(5, bench.effects());
        });
    }

    @Test
    void aPowerCutAfterAnEffectWithNoProbeIsUnknown() {
        TestBench.scripted(bench -> {
            serve(bench, bench::effect);
            bench.cutDevicePowerAfterEffect(1);
            assertEquals(Reason.INTERRUPTED, pulse(bench, 1, ofSeconds(10)).reason());
        });
    }

    @Test
    void anApplicationWhoseHostDiesRunsAgainAndHearsOfTheFirstRun() {
        TestBench.scripted(bench -> {
            serve(bench, bench::effect);
            bench.cutHostPowerAfterEffect(1);
            assertTrue(pulse(bench, 1, ofSeconds(1)).duplicate());
            assertEquals(1, bench.effects());
        });
    }

    @Test
    void aKeyInDoubtStaysUnknownOnceTheStoreIsLost() {
        TestBench.scripted(bench -> {
            serve(bench, call -> {
                bench.effect(call);
                bench.partition(ofSeconds(1));
            });
            assertEquals(Reason.NO_REPLY, pulse(bench, 1, ofMillis(100)).reason());
            bench.loseDeviceStore();
            assertEquals(Reason.DEVICE_FORGOT, pulse(bench, 1, ofSeconds(20)).reason());
        });
    }

    @Test
    void aHandlerCanFinishLaterInSimulatedTime() {
        TestBench.scripted(bench -> {
            serve(bench, call -> {
                bench.effect(call);
                bench.later(ofSeconds(30), call.finishLater()::finish);
            });
            assertEquals(Reason.STILL_RUNNING, pulse(bench, 1, ofSeconds(20)).reason());
            bench.sleep(ofSeconds(11));
            assertEquals(Outcome.EXECUTED, pulse(bench, 1, ofMillis(1)).outcome());
        });
    }

    @Test
    void findsAHandlerThatRejectsAfterActing() {
        assertFinds(
                "s:1 took effect, and is on record as NOT_EXECUTED",
                bench -> serve(bench, call -> {
                    bench.effect(call);
                    call.reject(1);
                }));
    }

    @Test
    void findsAHandlerThatSucceedsWithoutActing() {
        assertFinds("s:1 had no effect", bench -> serve(bench, call -> {}));
    }

    @Test
    void refusesATestThatCouldOnlyPass() {
        assertThrows(IllegalArgumentException.class, () -> TestBench.forSeeds(0, bench -> {}));
        TestBench.scripted(bench -> {
            serve(bench, bench::effect);
            assertThrows(IllegalArgumentException.class, () -> bench.loseRequest(0));
            assertThrows(IllegalArgumentException.class, () -> bench.loseReply(0));
            assertThrows(IllegalArgumentException.class, () -> bench.cutDevicePowerAfterEffect(0));
            assertThrows(IllegalArgumentException.class, () -> bench.cutHostPowerAfterEffect(0));
        });
    }

    private static void assertFinds(String complaint, Consumer<TestBench> setUp) {
        AssertionError error = assertThrows(
                AssertionError.class, () -> TestBench.scripted(setUp.andThen(bench -> pulse(bench, 1, ofSeconds(1)))));
        assertTrue(error.getMessage().contains(complaint), error.getMessage());
    }

    private static void serve(TestBench bench, Handler handler) {
        bench.serve(DeviceDefinition.builder().guarded("pulse", handler).build());
    }

    private static Result pulse(TestBench bench, long key, Duration timeout) {
        Result[] result = new Result[1];
        bench.run((detent, device) -> result[0] = device.stream("s").call(PULSE, Key.of(key), new byte[0], timeout));
        return result[0];
    }
}
