package dev.detent.kit;

import static dev.detent.kit.DispenserSite.HOLD;
import static dev.detent.kit.DispenserSite.PULSE;
import static dev.detent.kit.DispenserSite.SET;
import static dev.detent.world.World.MILLISECOND;
import static dev.detent.world.World.SECOND;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assertions.fail;

import dev.detent.CommandStream;
import dev.detent.Detent;
import dev.detent.api.Backoff;
import dev.detent.api.DeviceState;
import dev.detent.api.Key;
import dev.detent.api.NextStep;
import dev.detent.api.Operation;
import dev.detent.api.Outcome;
import dev.detent.api.Payload;
import dev.detent.api.Reason;
import dev.detent.api.Result;
import dev.detent.api.StreamKind;
import dev.detent.handler.Records;
import dev.detent.inspect.Story;
import dev.detent.world.Disk;
import dev.detent.world.FaultType;
import dev.detent.world.Service;
import dev.detent.world.SimulatedMachine;
import dev.detent.world.Wiretap;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * One order meets each reason, and then does only what its next steps say. The hardware must act on it exactly once.
 * The reasons that only drivers or a database give are followed in the tests of those.
 */
class NextStepTest {
    private static final long ORDER = 100;
    private static final int FIRST_CODE_OF_DRIVERS = 70;
    private static final int MOST_STEPS = 4;

    private final DispenserSite shop = new DispenserSite();
    private String stream = "doses";
    private Operation operation = PULSE;
    private Key key = Key.of(ORDER);
    private byte[] payload = Payload.of(ORDER);
    private Duration timeout = DispenserSite.TIMEOUT;
    private int submissions;

    /** What the reason's own words ask for, where the step is to mend the cause or to correct the command. */
    private Runnable remedy = () -> fail("the step calls for a remedy, and the cause needs none");

    static Stream<Reason> reasons() {
        return Arrays.stream(Reason.values())
                .filter(reason -> reason.code() < FIRST_CODE_OF_DRIVERS)
                .filter(reason -> reason != Reason.WRONG_KEY_KIND && reason != Reason.WRONG_STREAM_KIND)
                .filter(reason -> reason != Reason.SUPERSEDED)
                .filter(reason -> reason != Reason.JOURNAL_AWAY && reason != Reason.DEPOSED);
    }

    @ParameterizedTest
    @MethodSource("reasons")
    void itsStepsLeadToExactlyOneEffect(Reason reason) {
        shop.start();
        Result result = provoke(reason);
        assertEquals(reason, result.reason(), result::toString);
        assertEquals(NextStep.of(reason), NextStep.after(result, operation.effect()), result::toString);
        follow(result);
    }

    @Test
    void aCommandThatNoStreamOfItsKindCanTakeRunsOnceItIsCorrected() {
        shop.start();
        shop.call(PULSE, 1);
        shop.run(() -> shop.device.stream("speeds", StreamKind.LATEST));

        assertEquals(Reason.WRONG_KEY_KIND, refusal(stream, Key.of(ORDER, 1)));
        assertEquals(Reason.WRONG_STREAM_KIND, refusal("speeds", key));
        follow(submit());
    }

    @Test
    void aSupersededSetpointNeedsNothing() {
        shop.start();
        CommandStream speeds = shop.onHost(() -> shop.device.stream("speeds", StreamKind.LATEST));
        CompletableFuture<Result> older = speeds.callAsync(SET, Key.NONE, Payload.of(1), timeout);
        assertTrue(shop.onHost(() -> speeds.call(SET, Key.NONE, Payload.of(2), timeout))
                .succeeded());
        shop.world.runFor(SECOND);

        assertEquals(Reason.SUPERSEDED, older.join().reason());
        assertEquals(NextStep.NOTHING, NextStep.after(older.join(), SET.effect()));
        assertEquals(List.of(2L), shop.effects);
    }

    @Test
    void aDoubtThatTheDeviceCannotSettleIsInspectedWhateverStoppedItsRetry() {
        shop.firmware = usual -> usual.records(Records.NONE);
        shop.start();
        shop.afterNextEffect(call -> shop.deviceMachine.partitionFor(5 * SECOND));
        Result result = submit();
        assertEquals(Reason.NO_REPLY, result.reason());
        assertEquals(NextStep.INSPECT_DEVICE, NextStep.after(result, operation.effect()));
        follow(result);
    }

    @Test
    void aKeyThatComesForTheFirstTimeBelowTheDevicesFloorRunsUnderANewOne() {
        raiseTheDevicesFloor();
        Result result = submit();
        assertEquals(Reason.KEY_EXPIRED, result.reason());
        follow(result);
    }

    @Test
    void aGapThatNoDeviceCanAnswerForIsAccountedForByHand() {
        shop.firmware = usual -> usual.records(Records.VOLATILE);
        shop.start();
        restoreBackupFromBefore(() -> shop.call(PULSE, 1));
        follow(submit());
    }

    private void follow(Result first) {
        Result result = first;
        List<NextStep> steps = new ArrayList<>();
        for (NextStep step; (step = NextStep.after(result, operation.effect())) != NextStep.NOTHING; ) {
            steps.add(step);
            assertTrue(steps.size() <= MOST_STEPS, () -> "a dead end: " + steps);
            checkExplain(result, step);
            // What passes by itself has time to.
            shop.world.runFor(10 * SECOND);
            timeout = DispenserSite.TIMEOUT;
            result = take(step, result);
            if (result == null) {
                break;
            }
        }
        shop.world.runFor(5 * SECOND);
        assertEquals(1, Collections.frequency(shop.effects, ORDER), steps::toString);
    }

    /** A submission that was refused at once is not in the journal, and one that met another's key tells of that. */
    private void checkExplain(Result result, NextStep step) {
        Story story = key.equals(Key.NONE) ? null : shop.explain(stream, key);
        if (story != null
                && story.own().filter(own -> own.reason() == result.reason()).isPresent()) {
            boolean live = result.reason() == Reason.KEY_IN_FLIGHT;
            assertEquals(live ? NextStep.AWAIT_RESOLUTION : step, story.next());
        } else if (story != null && step != NextStep.USE_NEW_KEY) {
            assertNotEquals(NextStep.USE_NEW_KEY, story.next());
        }
    }

    /** Returns null once the order is known to have run. */
    private Result take(NextStep step, Result result) {
        switch (step) {
            case MEND_CAUSE, CORRECT_COMMAND -> remedy.run();
            case USE_NEW_KEY -> key = Key.of(key.low() + 10_000);
            case AWAIT_RESOLUTION -> {
                List<Result> news = new ArrayList<>();
                shop.run(() -> shop.detent.pollResolutions(news::add));
                return news.stream()
                        .filter(later -> later.key().equals(key))
                        .findAny()
                        .orElseThrow();
            }
            case INSPECT_DEVICE -> {
                Outcome finding = ran() ? Outcome.EXECUTED : Outcome.NOT_EXECUTED;
                shop.run(() -> shop.device.stream(stream).resolve(key, finding, "looked"));
                return lookUp();
            }
            case LOOK_UP_FIRST -> {
                return lookUp();
            }
            case CHECK_RECORDS -> {
                if (shop.explain(stream, key).outcome() == Outcome.EXECUTED) {
                    return null;
                }
                assertEquals(1, submissions, "only the application's own records can show that it never ran");
                key = Key.of(key.low() + 10_000);
            }
            case ACCOUNT_FOR_GAP -> {
                Result answered = submit();
                if (answered.reason() != Reason.JOURNAL_GAP) {
                    return answered;
                }
                shop.run(shop.detent::acknowledgeJournalGap);
                return ran() ? null : submit();
            }
            default -> assertEquals(NextStep.SUBMIT_AGAIN, step, result::toString);
        }
        return submit();
    }

    private Result provoke(Reason reason) {
        switch (reason) {
            case COMPLETED -> {}
            case OPERATOR -> {
                loseFirstRequests(Integer.MAX_VALUE);
                shop.world.after(MILLISECOND, this::loseDeviceStore);
                submit();
                shop.world.network().tap((from, frame) -> true);
                shop.world.runFor(10 * SECOND);
                remedy = () -> shop.run(shop.device::resume);
                return take(NextStep.INSPECT_DEVICE, null);
            }
            case BUSY -> {
                shop.settings.liveCommands(1, 1);
                shop.start();
                holdUpTheStreamFor(2 * SECOND);
            }
            case CLOSED -> {
                CommandStream closed = shop.stream(stream);
                shop.host.stop();
                remedy = shop::start;
                return closed.call(operation, key, payload, timeout);
            }
            case PAYLOAD_TOO_LARGE -> {
                shop.firmware = usual -> usual.maxPayload(8);
                shop.start();
                payload = Payload.of(ORDER, 0);
                remedy = () -> payload = Payload.of(ORDER);
            }
            case KEY_REQUIRED -> {
                operation = Operation.repeatable(PULSE.name());
                key = Key.NONE;
                remedy = () -> key = Key.of(ORDER);
            }
            case JOURNAL_FULL -> {
                fillUntilRefused(shop.hostMachine.disk(), reason);
                remedy = () -> shop.world.runFor(60 * SECOND);
            }
            case STORE_UNAVAILABLE -> {
                fillUntilRefused(shop.deviceMachine.disk(), reason);
                remedy = () -> shop.world.runFor(60 * SECOND);
            }
            case JOURNAL_FAILED -> {
                shop.stream(stream);
                shop.world.runFor(SECOND);
                shop.world.setRate(FaultType.DISK_ERROR, 1);
                Result result = submit();
                shop.world.stopFaults();
                remedy = shop::start;
                return result;
            }
            case DEVICE_FAILED -> {
                shop.settings.giveUp();
                shop.start();
                shop.pump.stop();
                timeout = Duration.ofMinutes(5);
                operation = PULSE.startingWithin(timeout);
                remedy = () -> {
                    shop.pump.start();
                    shop.run(shop.device::recover);
                };
            }
            case STREAM_TAKEN -> {
                shop.call(PULSE, 1);
                Service rival = takeStream();
                remedy = () -> {
                    rival.stop();
                    shop.run(shop.device::recover);
                };
            }
            case HALTED -> {
                shop.stream(stream);
                shop.run(shop.device::halt);
                remedy = () -> shop.run(shop.device::resume);
            }
            case DEVICE_RETIRED -> {
                CommandStream retired = shop.stream(stream);
                shop.run(shop.device::retire);
                remedy = () -> shop.run(() -> shop.device.reinstate(shop.deviceMachine.address()));
                return shop.onHost(() -> retired.call(operation, key, payload, timeout));
            }
            case ENGINE_FAILED -> {
                return failEngineAfterTheEffect();
            }
            case DEADLINE -> holdUpTheStreamFor(2 * SECOND);
            case START_WITHIN -> {
                holdUpTheStreamFor(4 * SECOND);
                timeout = Duration.ofMinutes(1);
            }
            case UNREACHABLE -> {
                shop.pump.stop();
                shop.world.runFor(SECOND);
                shop.world.after(2 * SECOND, shop.pump::start);
            }
            case ATTEMPTS_SPENT -> {
                shop.settings.attempts(new Backoff(1, Duration.ofMillis(1), Duration.ofMillis(1)));
                shop.start();
                loseFirstRequests(1);
            }
            case OVERTAKEN -> {
                return overtake();
            }
            case CANCELLED -> {
                return cancel();
            }
            case PREDECESSOR_FAILED -> {
                CommandStream recipe = shop.onHost(() -> shop.device.stream(stream, StreamKind.RECIPE));
                shop.run(() -> recipe.call(PULSE, Key.of(1), Payload.of(-1), timeout));
                remedy = () -> shop.run(recipe::resume);
            }
            case RECORDS_FULL -> clogTheWindow();
            case NO_RECORD -> {
                shop.deviceMachine.partitionFor(2 * SECOND);
                submit();
                shop.world.runFor(10 * SECOND);
                return lookUp();
            }
            case KEY_SPENT -> {
                shop.run(() -> shop.device.stream(stream).call(operation, key, Payload.of(-ORDER), timeout));
                raiseTheDevicesFloor();
            }
            case KEY_UNCHECKED -> {
                key = Key.text("A7");
                submit();
                return endBeforeTheLookUp();
            }
            case REJECTED -> {
                payload = Payload.of(-ORDER);
                remedy = () -> payload = Payload.of(ORDER);
            }
            case UNKNOWN_OPERATION -> {
                operation = Operation.once("pules");
                remedy = () -> operation = PULSE;
            }
            case QUEUE_FULL -> {
                shop.firmware = usual -> usual.queueDepth(1);
                shop.start();
                holdUpTheStreamFor(5 * SECOND);
                // The new process does not know of the command that fills the queue.
                shop.hostMachine.end(SimulatedMachine.Ending.CRASH);
                shop.world.runFor(SECOND);
            }
            case STREAMS_FULL -> {
                shop.firmware = usual -> usual.maxStreams(1);
                shop.start();
                shop.call(PULSE, 1);
                stream = "rinses";
                remedy = () -> {
                    shop.firmware = usual -> usual.maxStreams(2);
                    shop.start();
                };
            }
            case WRONG_DEVICE -> {
                shop.firmware = usual -> usual.identity("first");
                shop.start();
                shop.pump.stop();
                shop.deviceMachine.disk().wipe();
                shop.firmware = usual -> usual.identity("second");
                shop.pump.start();
                shop.world.runFor(SECOND);
                remedy = () -> shop.run(shop.device::replace);
            }
            case NO_REPLY -> shop.afterNextEffect(call -> shop.deviceMachine.partitionFor(2 * SECOND));
            case STILL_RUNNING -> {
                shop.holdNextEffect();
                shop.world.after(2 * SECOND, shop::release);
            }
            case INTERRUPTED -> shop.afterNextEffect(call -> call.finishLater().abandon());
            case DEVICE_FORGOT -> {
                shop.afterNextEffect(call -> loseDeviceStore());
                timeout = Duration.ofMinutes(1);
            }
            case KEY_CONFLICT -> {
                submit();
                payload = Payload.of(ORDER, 1);
            }
            case KEY_EXPIRED -> {
                shop.settings.keysPerStream(2);
                shop.start();
                submit();
                for (long later = 1; later <= 4; later++) {
                    shop.call(PULSE, ORDER + later);
                }
            }
            case KEY_IN_FLIGHT -> {
                shop.holdNextEffect();
                var unused = shop.begin(PULSE, ORDER);
                shop.world.after(2 * SECOND, shop::release);
            }
            case HOST_RESTARTED -> {
                return crashBeforeSending();
            }
            case JOURNAL_GAP -> {
                restoreBackupFromBefore(this::submit);
                shop.deviceMachine.partitionFor(5 * SECOND);
                shop.hostMachine.end(SimulatedMachine.Ending.EXIT);
                shop.world.runFor(SECOND);
            }
            case KEY_TIME_DIFFERS -> {
                Instant created = Instant.parse("2026-01-31T09:30:00.678Z");
                key = Key.of(created, "A7");
                submit();
                key = Key.of(created.minusMillis(678), "A7");
            }
            default -> fail("no case provokes " + reason);
        }
        return submit();
    }

    private void holdUpTheStreamFor(long durationNs) {
        var unused = shop.begin(HOLD, 1);
        shop.world.after(durationNs, shop::release);
    }

    private void raiseTheDevicesFloor() {
        shop.firmware = usual -> usual.keysPerStream(16);
        shop.start();
        for (long later = 1; later <= 40; later++) {
            shop.call(PULSE, ORDER + later);
        }
    }

    private void loseDeviceStore() {
        shop.deviceMachine.end(SimulatedMachine.Ending.POWER_CUT);
        shop.deviceMachine.disk().wipe();
    }

    private void restoreBackupFromBefore(Runnable lostWork) {
        shop.stream(stream);
        shop.host.stop();
        Disk.Copy backup = shop.hostMachine.disk().copy();
        shop.start();
        lostWork.run();
        shop.host.stop();
        shop.hostMachine.disk().restore(backup);
        shop.host.start();
        shop.world.runFor(SECOND);
    }

    private void fillUntilRefused(Disk disk, Reason reason) {
        disk.fillFor(60 * SECOND);
        byte[] bulky = new byte[200];
        CommandStream filler = shop.stream("filler");
        for (int number = 1; number < 10_000; number++) {
            Key next = Key.of(number);
            if (shop.onHost(() -> filler.call(PULSE, next, bulky, timeout)).reason() == reason) {
                return;
            }
        }
    }

    private Service takeStream() {
        Service rival = new Service(
                new SimulatedMachine(shop.world, "rival", 0),
                process -> {
                    Detent other = shop.open(process);
                    other.device("pump", shop.deviceMachine.address()).stream(stream)
                            .call(PULSE, Key.of(2), Payload.of(2), timeout);
                    return other::close;
                },
                ending -> {});
        rival.start();
        return rival;
    }

    private void clogTheWindow() {
        shop.settings.keysPerStream(2);
        shop.start();
        shop.afterEffect = call -> call.finishLater().abandon();
        for (long earlier = 1; shop.call(PULSE, earlier).reason() == Reason.INTERRUPTED; ) {
            earlier++;
        }
        shop.afterEffect = call -> {};
        remedy = () -> shop.run(() -> {
            shop.detent
                    .unknowns()
                    .forEach(doubted -> shop.device.stream(stream).resolve(doubted.key(), Outcome.EXECUTED, ""));
            shop.detent.pollResolutions(news -> {});
        });
    }

    private Result crashBeforeSending() {
        shop.pump.stop();
        shop.world.after(5 * SECOND, shop.pump::start);
        shop.hostMachine.end(SimulatedMachine.Ending.EXIT);
        shop.world.runFor(SECOND);
        var unused = shop.begin(PULSE, ORDER);
        shop.world.runFor(100 * MILLISECOND);
        shop.hostMachine.end(SimulatedMachine.Ending.CRASH);
        shop.world.runFor(SECOND);
        return lookUp();
    }

    private Result endBeforeTheLookUp() {
        shop.settings.keysPerStream(2);
        shop.start();
        CommandStream doses = shop.stream(stream);
        for (int later = 0; later < 50; later++) {
            Key other = Key.text("B" + later);
            shop.run(() -> doses.call(PULSE, other, Payload.of(0), timeout));
        }
        timeout = Duration.ZERO;
        return submit();
    }

    private Result cancel() {
        holdUpTheStreamFor(2 * SECOND);
        CommandStream doses = shop.stream(stream);
        long deadlineNs = shop.detent.nowNs() + timeout.toNanos();
        shop.detent.cancelOnDevice(
                doses.submit(operation, key, new UnsafeBuffer(payload), 0, payload.length, deadlineNs));
        shop.world.runFor(SECOND);
        return lookUp();
    }

    /** The order waits in the device's queue behind a command that is interrupted, and a later one is sent meanwhile. */
    private Result overtake() {
        operation = SET;
        shop.firmware = usual -> usual.records(Records.VOLATILE);
        shop.start();
        holdUpTheStreamFor(Long.MAX_VALUE / 2);
        CompletableFuture<Result> order = shop.begin(SET, ORDER);
        var unused = shop.begin(SET, ORDER + 1);
        shop.deviceMachine.end(SimulatedMachine.Ending.CRASH);
        assertTrue(shop.world.runUntil(order::isDone, 60 * SECOND));
        return order.join();
    }

    /** The host's link throws, which no transport may do. */
    private Result failEngineAfterTheEffect() {
        CompletableFuture<Result> order = shop.stream(stream).callAsync(operation, key, payload, timeout);
        shop.afterNextEffect(call -> shop.deviceMachine.partitionFor(SECOND));
        assertTrue(shop.world.runUntil(this::ran, SECOND));
        shop.world.network().tap((from, frame) -> {
            shop.world.network().tap((later, next) -> true);
            throw new UnsupportedOperationException("a planted failure");
        });
        shop.run(() -> {
            try {
                shop.device.await(DeviceState.FAILED, Duration.ofSeconds(1));
            } catch (UnsupportedOperationException planted) {
                shop.detent.close();
            }
        });
        remedy = shop::start;
        return order.getNow(null);
    }

    private void loseFirstRequests(int count) {
        var tap = new Wiretap() {
            int left = count;
            boolean lost;

            boolean passes(byte[] frame) {
                lost = false;
                read(frame);
                return !lost;
            }

            @Override
            protected void onExecute(Execute execute) {
                lost |= left-- > 0;
            }
        };
        shop.world.network().tap((from, frame) -> tap.passes(frame));
    }

    private Reason refusal(String to, Key under) {
        return Reason.ofRefusal(
                shop.stream(to).submit(operation, under, new UnsafeBuffer(payload), 0, payload.length, 0));
    }

    private Result submit() {
        submissions++;
        return shop.onHost(() -> shop.device.stream(stream).call(operation, key, payload, timeout));
    }

    private Result lookUp() {
        return shop.onHost(() -> shop.detent.lookup("pump", stream, key)).orElseThrow();
    }

    private boolean ran() {
        return shop.effects.contains(ORDER);
    }
}
