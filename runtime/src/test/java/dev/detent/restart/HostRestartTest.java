package dev.detent.restart;

import static dev.detent.api.Outcome.EXECUTED;
import static dev.detent.api.Outcome.NOT_EXECUTED;
import static dev.detent.api.Outcome.UNKNOWN;
import static dev.detent.restart.CrashingPump.Point.AFTER_EFFECT;
import static dev.detent.restart.CrashingPump.Point.BEFORE_EFFECT;
import static dev.detent.testing.Waiting.await;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.sun.management.UnixOperatingSystemMXBean;
import dev.detent.Detent;
import dev.detent.Journals;
import dev.detent.api.Key;
import dev.detent.api.Payload;
import dev.detent.api.Reason;
import dev.detent.api.Result;
import dev.detent.chronicle.ChronicleStore;
import dev.detent.handler.Records;
import dev.detent.ledger.HostLedger;
import dev.detent.log.JournalException;
import dev.detent.log.JournalOptions;
import dev.detent.log.OpenMode;
import dev.detent.log.Side;
import dev.detent.record.IntentsDecoder;
import dev.detent.wal.Log;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.Test;

class HostRestartTest extends RestartFixture {
    @Test
    void whatWasLiveIsSettledByAskingAndMarkedAsARepeat() {
        startBoth();
        var unused = interrupt(DISPENSE, 1, AFTER_EFFECT);
        killHost();
        openHost();
        assertEnded(UNKNOWN, Reason.HOST_RESTARTED, lookup(1));
        assertEquals(List.of(1L), unknowns());

        pump.start();
        List<Result> news = reconcile();
        assertEquals(1, news.size());
        assertRan(news.get(0));
        assertTrue(news.get(0).redelivered());
        assertEquals(List.of(), unknowns());
        assertEquals(1, pump.effectsOf(1));
    }

    @Test
    void aRestartedHostOnlyAsks() {
        startBoth();
        var unused = interrupt(DISPENSE, 1, BEFORE_EFFECT);
        killHost();
        startBoth();

        assertEnded(NOT_EXECUTED, Reason.NO_RECORD, reconcile().get(0));
        assertEquals(0, pump.effectsOf(1));
        assertRan(call(DISPENSE, 1, 1));
        assertEquals(1, pump.effectsOf(1));
    }

    @Test
    void anOutcomeIsRedeliveredUntilItHasBeenTaken() {
        startBoth();
        assertTrue(
                doses.submit(PULSE, 1, new UnsafeBuffer(Payload.of(5)), 0, 8, host.nowNs() + PATIENCE.toNanos()) > 0);
        await(() -> doses.lookup(Key.of(1)).filter(Result::succeeded).isPresent());
        restartHost();
        assertThrows(
                ArithmeticException.class,
                () -> host.pollResolutions(result -> {
                    throw new ArithmeticException();
                }));
        restartHost();

        Result again = reconcile().get(0);
        assertTrue(again.redelivered());
        assertEquals(5, again.bytes().getLong(0));
        restartHost();
        assertEquals(List.of(), reconcile());
        assertFalse(lookup(1).redelivered());
    }

    @Test
    void aLostJournalIsMadeUpForByTheDevicesRecords() {
        startBoth();
        assertRan(call(PULSE, 1, 5));
        leaveInDoubt(2, AFTER_EFFECT);
        host.close();
        folder = temp.resolve("new");
        assertThrows(JournalException.class, () -> Detent.open(folder));
        openHost();

        assertTrue(doses.lookup(Key.of(1)).isEmpty());
        assertEnded(UNKNOWN, Reason.KEY_CONFLICT, call(PULSE, 1, 6));
        assertTrue(call(PULSE, 1, 5).duplicate());
        assertEnded(UNKNOWN, Reason.INTERRUPTED, call(PULSE, 2, 1));
        assertEquals(List.of(1, 1), List.of(pump.effectsOf(1), pump.effectsOf(2)));
    }

    @Test
    void aCrashBeforeTheFirstRecordLeavesNoGapExceptInACopy() throws IOException {
        SplittableRandom random = new SplittableRandom(1);
        Log.open(
                        ChronicleStore.at(folder),
                        Side.HOST,
                        OpenMode.CREATE,
                        JournalOptions.defaults(),
                        new HostLedger(),
                        () -> 0,
                        random::nextLong)
                .close();
        Path copy = Folders.copy(folder, temp.resolve("copy"));
        openHost();
        assertFalse(host.hasJournalGap());

        Journals.adopt(copy);
        folder = copy;
        restartHost();
        assertTrue(host.hasJournalGap());
    }

    @Test
    void anOperatorsNotExecutedLetsTheKeyRunAlsoAfterRestarts() {
        startBoth();
        leaveInDoubt(1, BEFORE_EFFECT);
        doses.resolve(Key.of(1), NOT_EXECUTED, "the cup is empty");
        killHost();
        pump.kill();
        startBoth();

        assertEnded(NOT_EXECUTED, Reason.OPERATOR, lookup(1));
        assertRan(call(PULSE, 1, 1));
        assertEquals(1, pump.effectsOf(1));
    }

    @Test
    void aFindingCoversOnlyTheAttemptThatItWasAbout() {
        startBoth();
        leaveInDoubt(1, BEFORE_EFFECT);
        doses.resolve(Key.of(1), NOT_EXECUTED, "");
        assertEnded(UNKNOWN, Reason.INTERRUPTED, leaveInDoubt(1, AFTER_EFFECT));
        killHost();
        openHost();

        assertEnded(UNKNOWN, Reason.INTERRUPTED, call(PULSE, 1, 1));
        assertEquals(1, pump.effectsOf(1));
    }

    @Test
    void anOperatorsExecutedIsFinal() {
        startBoth();
        leaveInDoubt(1, AFTER_EFFECT);
        doses.resolve(Key.of(1), EXECUTED, "");
        killHost();
        openHost();

        assertEnded(EXECUTED, Reason.OPERATOR, call(PULSE, 1, 1));
        assertThrows(IllegalStateException.class, () -> doses.resolve(Key.of(1), NOT_EXECUTED, ""));
        assertEquals(1, pump.effectsOf(1));
    }

    @Test
    void theDeviceOverrulesAWrongFinding() {
        startBoth();
        pump.probeWorks = false;
        CompletableFuture<Result> result = interrupt(DISPENSE, 1, AFTER_EFFECT);
        pump.start();
        assertEquals(UNKNOWN, result.join().outcome());
        doses.resolve(Key.of(1), NOT_EXECUTED, "");
        pump.probeWorks = true;

        assertRan(call(DISPENSE, 1, 1));
        assertEquals(1, pump.effectsOf(1));
    }

    @Test
    void notExecutedIsRefusedWhileARequestFromBeforeTheRestartCouldStillStart() {
        startBoth();
        var unused = interrupt(PULSE, 1, BEFORE_EFFECT);
        killHost();
        openHost();
        String refusal = assertThrows(IllegalStateException.class, () -> doses.resolve(Key.of(1), NOT_EXECUTED, ""))
                .getMessage();
        assertTrue(refusal.contains("could still start"), refusal);

        pump.start();
        assertEnded(UNKNOWN, Reason.INTERRUPTED, reconcile().get(0));
        doses.resolve(Key.of(1), NOT_EXECUTED, "the device's answer has fenced it");
        assertEquals(List.of(), unknowns());
    }

    @Test
    void retentionDropsNeitherAnUnsettledKeyNorAFloor() {
        settings.keysPerStream(8)
                .journal(JournalOptions.defaults().withSegmentBytes(16 * 1024).withRetention(0, Duration.ZERO));
        pump.records = Records.NONE;
        startBoth();
        leaveInDoubt(1, AFTER_EFFECT);
        for (int key = 2; key <= 40; key++) {
            assertRan(call(PULSE, key, 1));
        }
        killHost();
        openHost();
        restartHost();

        assertEquals(List.of(), Folders.batchesWith(folder, IntentsDecoder.TEMPLATE_ID));
        assertTrue(unknowns().contains(1L));
        assertEnded(UNKNOWN, Reason.DEVICE_FORGOT, call(PULSE, 1, 1));
        assertEnded(UNKNOWN, Reason.KEY_EXPIRED, call(PULSE, 2, 1));
        assertEquals(List.of(1, 1), List.of(pump.effectsOf(1), pump.effectsOf(2)));
    }

    @Test
    void aHundredOpensLeaveNoThreadsDescriptorsOrMappings() throws IOException {
        startBoth();
        assertRan(call(ADD, 0, 1));
        long threads = ManagementFactory.getThreadMXBean().getThreadCount();
        long descriptors = descriptors();
        for (int key = 1; key < 100; key++) {
            restartHost();
            if (key % 5 == 0) {
                pump.close();
                pump.start();
            }
            assertRan(call(ADD, key, 1));
        }
        assertEquals(100, register());
        closeBoth();

        await(() -> ManagementFactory.getThreadMXBean().getThreadCount() < threads);
        assertTrue(descriptors() < descriptors, descriptors + " grew to " + descriptors());
        assertTrue(Folders.names(folder, "").size() < 20, "each open leaves files");
        Path mappings = Path.of("/proc/self/maps");
        assertFalse(Files.exists(mappings) && Files.readString(mappings).contains(temp.toString()));
    }

    private static long descriptors() {
        return ((UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean()).getOpenFileDescriptorCount();
    }
}
