package dev.detent.restart;

import static dev.detent.api.Outcome.EXECUTED;
import static dev.detent.api.Outcome.UNKNOWN;
import static dev.detent.restart.CrashingPump.Point.AFTER_EFFECT;
import static dev.detent.testing.Waiting.await;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.api.Key;
import dev.detent.api.Operation;
import dev.detent.api.Reason;
import dev.detent.api.Result;
import dev.detent.handler.Records;
import dev.detent.limits.Limits;
import dev.detent.log.JournalOptions;
import dev.detent.record.ProgressDecoder;
import dev.detent.record.StateChangedDecoder;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class DeviceRestartTest extends RestartFixture {
    @ParameterizedTest
    @EnumSource
    void anAtomicCommandThatWasNotRecordedRunsOnceAfterTheRestart(CrashingPump.Point point) {
        startBoth();
        assertRan(call(ADD, 1, 10));
        CompletableFuture<Result> result = interrupt(ADD, 2, point);
        pump.start();

        assertRan(result.join());
        assertEquals(11, register());
    }

    @Test
    void anAtomicCommandThatWasRecordedIsAnsweredFromItsRecord() {
        startBoth();
        assertRan(call(ADD, 1, 10));
        pump.fuse.blowAtNextFlush();
        CompletableFuture<Result> result = begin(ADD, 2, 1);
        await(pump.fuse::hasRefusedAFlush);
        pump.kill();
        assertFalse(result.isDone(), "no answer may reveal what is not flushed");
        pump.start();

        assertEquals(11, result.join().bytes().getLong(0));
        assertEquals(11, register());
    }

    @ParameterizedTest
    @EnumSource
    void aProbeSettlesAnInterruptedCommand(CrashingPump.Point point) {
        startBoth();
        CompletableFuture<Result> result = interrupt(DISPENSE, 1, point);
        pump.start();

        assertRan(result.join());
        assertEquals(1, pump.effectsOf(1));
    }

    @Test
    void aProbeThatCouldNotTellIsAskedAgain() {
        startBoth();
        pump.probeWorks = false;
        CompletableFuture<Result> result = interrupt(DISPENSE, 1, AFTER_EFFECT);
        pump.start();
        assertEnded(UNKNOWN, Reason.INTERRUPTED, result.join());

        pump.probeWorks = true;
        assertEnded(EXECUTED, Reason.COMPLETED, reconcile().get(0));
        assertEquals(List.of(), unknowns());
        assertEquals(1, pump.effectsOf(1));
    }

    @ParameterizedTest
    @EnumSource
    void withoutAProbeAnInterruptedCommandStaysUnknown(CrashingPump.Point point) {
        startBoth();
        assertEnded(UNKNOWN, Reason.INTERRUPTED, leaveInDoubt(1, point));
        pump.kill();
        pump.start();
        restartHost();

        assertEnded(UNKNOWN, Reason.INTERRUPTED, call(PULSE, 1, 1));
        assertRan(call(PULSE, 2, 1));
        assertEquals(List.of(1L), unknowns());
        assertEquals(point == AFTER_EFFECT ? 1 : 0, pump.effectsOf(1));
    }

    @Test
    void aRepeatableCommandRunsAgain() {
        startBoth();
        CompletableFuture<Result> result = interrupt(SET, 1, AFTER_EFFECT);
        pump.start();

        assertRan(result.join());
        assertEquals(1, register());
    }

    @Test
    void atomicStateAndFloorsOutlastTheHistoryThatMadeThem() throws IOException {
        pump.options = JournalOptions.defaults().withSegmentBytes(16 * 1024).withRetention(0, Duration.ZERO);
        pump.keysPerStream = 8;
        startBoth();
        for (int key = 1; key <= 60; key++) {
            assertRan(call(ADD, key, key));
            if (key % 20 == 0) {
                pump.kill();
                pump.start();
            }
        }
        assertEquals(List.of(), Folders.batchesWith(pump.folder, StateChangedDecoder.TEMPLATE_ID));

        host.close();
        folder = temp.resolve("a host that knows nothing");
        openHost();
        assertEnded(UNKNOWN, Reason.KEY_EXPIRED, call(ADD, 1, 1));
        assertTrue(call(ADD, 60, 60).duplicate());
        assertEquals(60 * 61 / 2, register());
    }

    @Test
    void theLargestStateAndResultShareOneBatch() {
        byte[] bytes = new byte[Limits.MAX_BYTES];
        new SplittableRandom(1).nextBytes(bytes);
        UnsafeBuffer read = new UnsafeBuffer(new byte[bytes.length]);
        var definition = pump.define()
                .stateBytes(bytes.length)
                .maxPayload(bytes.length)
                .maxResult(bytes.length)
                .atomic("fill", call -> {
                    call.state().putBytes(0, call.payload(), 0, bytes.length);
                    call.result(call.payload(), 0, bytes.length);
                })
                .read("show", call -> call.state().getBytes(0, read, 0, bytes.length))
                .build();
        settings.maxPayload(bytes.length).liveCommands(8, 8).journal(JournalOptions.defaults());
        pump.options = JournalOptions.defaults();
        pump.start(definition);
        openHost();
        assertRan(doses.call(Operation.once("fill"), Key.of(1), bytes, PATIENCE));
        pump.kill();
        assertEquals(
                Folders.batchesWith(pump.folder, StateChangedDecoder.TEMPLATE_ID),
                Folders.batchesWith(pump.folder, ProgressDecoder.TEMPLATE_ID));

        // The second start reads the checkpoint that the first one wrote.
        pump.start(definition);
        pump.close();
        pump.start(definition);
        assertRan(doses.call(Operation.read("show"), Key.NONE, new byte[0], PATIENCE));
        assertArrayEquals(bytes, read.byteArray());
    }

    @ParameterizedTest
    @EnumSource(names = {"VOLATILE", "NONE"})
    void aDeviceWithoutDurableRecordsIsNotSentAKeyInDoubtAgain(Records records) {
        pump.records = records;
        startBoth();
        assertRan(call(PULSE, 1, 1));
        assertEnded(UNKNOWN, Reason.DEVICE_FORGOT, leaveInDoubt(2, AFTER_EFFECT));
        restartHost();

        assertTrue(call(PULSE, 1, 1).duplicate());
        assertEnded(UNKNOWN, Reason.DEVICE_FORGOT, call(PULSE, 2, 1));
        assertEquals(List.of(1, 1), List.of(pump.effectsOf(1), pump.effectsOf(2)));
    }

    @Test
    void aWipedStoreProvesNothing() {
        startBoth();
        assertRan(call(DISPENSE, 1, 1));
        CompletableFuture<Result> result = interrupt(DISPENSE, 2, AFTER_EFFECT);
        pump.folder = temp.resolve("wiped");
        pump.start();

        assertEnded(UNKNOWN, Reason.DEVICE_FORGOT, result.join());
        assertEnded(UNKNOWN, Reason.DEVICE_FORGOT, call(DISPENSE, 2, 1));
        assertTrue(call(DISPENSE, 1, 1).duplicate());
        device.resume();
        assertRan(call(DISPENSE, 3, 1));
        assertEquals(List.of(1, 1), List.of(pump.effectsOf(1), pump.effectsOf(2)));
    }

    @Test
    void aDeviceThatWasSwappedOutSettlesItsKeysWhenItIsBack() {
        Path original = pump.folder;
        pump.folder = temp.resolve("spare");
        pump.start();
        pump.close();
        pump.folder = original;
        startBoth();
        CompletableFuture<Result> result = interrupt(DISPENSE, 1, AFTER_EFFECT);
        pump.folder = temp.resolve("spare");
        pump.start();
        assertEnded(UNKNOWN, Reason.DEVICE_FORGOT, result.join());

        pump.close();
        pump.folder = original;
        pump.start();
        assertEnded(EXECUTED, Reason.COMPLETED, reconcile().get(0));
        assertEquals(1, pump.effectsOf(1));
    }
}
