package dev.detent.wal;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.chronicle.ChronicleStore;
import dev.detent.log.Durability;
import dev.detent.log.Findings;
import dev.detent.log.HistoryHandler;
import dev.detent.log.JournalOptions;
import dev.detent.log.OpenMode;
import dev.detent.log.RecordHandler;
import dev.detent.log.Side;
import dev.detent.store.DiskFullException;
import dev.detent.wal.Journal.Status;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class LogTest {
    @TempDir
    Path temp;

    private Rig rig;

    @BeforeEach
    void setUp() {
        rig = new Rig(temp.resolve("journal"), Rig.SMALL);
    }

    @ParameterizedTest
    @EnumSource
    void recordsComeBackInOrderAcrossRollsCheckpointsAndOpens(Durability durability) {
        rig.options = Rig.SMALL.withDurability(durability);
        rig.writeAndClose(200);
        rig.writeAndClose(200);
        assertEquals(400, rig.reopenAndCount());
        assertTrue(rig.recovered.replayed < 100, "a checkpoint stands in for the rest");
    }

    @Test
    void aBatchHasOneSequenceAndTheLatestStamp() {
        try (Log log = rig.open()) {
            assertEquals(0, log.sequence());
            Numbers.write(log, 0);
            Numbers.write(log, 1);
            assertEquals(1, log.sequence());
            log.stamp(42);
            log.commit();
            log.commit();
            assertEquals(1, log.sequence());
            Numbers.write(log, 2);
            assertEquals(2, log.sequence());
        }
        List<String> seen = new ArrayList<>();
        rig.reader().readAll(new HistoryHandler() {
            @Override
            public void onHistory() {
                seen.clear();
            }

            @Override
            public void onBatch(long sequence, long utcNs) {
                seen.add("batch " + sequence + " at " + utcNs);
            }

            @Override
            public void onRecord(DirectBuffer buffer, int offset, int length) {
                seen.add("" + Numbers.numberIn(buffer, offset));
            }
        });
        assertEquals(List.of("batch 1 at 42", "0", "1", "batch 2 at 42", "2"), seen);
    }

    @Test
    void recordsThatTheFirstClaimCoversShareABatch() {
        try (Log log = rig.open()) {
            Numbers.write(log, 0, 900);
            log.claim(3 * (900 + Journal.RECORD_OVERHEAD));
            for (int number = 1; number <= 3; number++) {
                Numbers.write(log, number, 900);
                assertEquals(2, log.sequence());
            }
            Numbers.write(log, 4, 900);
            assertEquals(3, log.sequence());
        }
    }

    @Test
    void theLargestRecordFitsTheSmallestSegments() {
        rig.options = Rig.SMALL.withSegmentBytes(JournalOptions.MIN_SEGMENT_BYTES);
        try (Log log = rig.open()) {
            UnsafeBuffer buffer = log.buffer();
            rig.write(log, 2);
            Numbers.write(log, rig.next++, Journal.MAX_CLAIM);
            rig.write(log, 2);
            assertSame(buffer, log.buffer());
            assertEquals(log.sequence(), log.flushedSequence());
        }
        assertEquals(5, rig.reopenAndCount());
    }

    @Test
    void misuseIsRefused() {
        try (Log log = rig.open()) {
            assertThrows(IllegalArgumentException.class, () -> log.claim(Journal.MAX_CLAIM + 1));
            assertThrows(IllegalStateException.class, () -> log.add(0));
            log.claim(10);
            assertThrows(IllegalStateException.class, () -> log.add(11));
        }
        assertThrows(IllegalArgumentException.class, () -> Rig.SMALL.withSegmentBytes(1L << 32 | 4096));
        assertThrows(IllegalArgumentException.class, () -> Rig.SMALL.withRetention(-1, Duration.ZERO));
    }

    @Test
    void oneForceFlushesEverythingCommittedBeforeIt() {
        try (Log log = rig.open()) {
            List<String> forces = new ArrayList<>();
            rig.faults.hook = call -> {
                if (call.endsWith("force")) {
                    forces.add(call + " with " + log.flushedSequence() + " flushed");
                }
            };
            rig.append(log, 3);
            assertEquals(0, log.flush());
            log.requestFlush();
            rig.append(log, 2);
            log.flush();
            assertEquals(5, log.flushedSequence());
            assertEquals(0, log.flush());
            assertEquals(List.of("Appender.force with 0 flushed"), forces);
        }
    }

    @Test
    void aFlushCoversTheSegmentsThatTheWriterHasLeft() {
        try (Log log = rig.open()) {
            rig.append(log, 20);
            log.prepare();
            rig.append(log, 60);
            AtomicInteger forces = new AtomicInteger();
            rig.faults.hook = call -> forces.addAndGet(call.equals("Appender.force") ? 1 : 0);
            log.requestFlush();
            log.flush();
            assertEquals(80, log.flushedSequence());
            assertEquals(2, forces.get());
        }
    }

    @Test
    void theMarkReachesTheDiskSoonAfterAFlush() {
        try (Log log = rig.open()) {
            AtomicInteger forces = new AtomicInteger();
            rig.faults.hook = call -> forces.addAndGet(call.equals("Mark.force") ? 1 : 0);
            rig.write(log, 1);
            rig.write(log, 1);
            assertEquals(1, forces.get());
            rig.nowNs += 100_000_000;
            Rig.settle(log);
            assertEquals(2, forces.get());
        }
    }

    /** Touching the page again and again would have the kernel write it out for as long as the journal is idle. */
    @Test
    void anIdleWriterPretouchesOnceAfterItsBatchesAreFlushed() {
        try (Log log = rig.open()) {
            AtomicInteger touches = new AtomicInteger();
            rig.faults.hook = call -> touches.addAndGet(call.equals("Appender.pretouch") ? 1 : 0);
            rig.append(log, 1);
            idle(log);
            assertEquals(0, touches.get());
            log.requestFlush();
            log.flush();
            log.commit();
            log.commit();
            assertEquals(0, touches.get(), "the command that waited for the flush is still under way");
            idle(log);
            assertEquals(1, touches.get());
        }
    }

    private void idle(Log log) {
        for (int i = 0; i < 10; i++) {
            log.stamp(rig.nowNs += 1_000_000);
            log.commit();
        }
    }

    @Test
    void withProcessCrashACommitCountsAsFlushed() {
        rig.options = Rig.SMALL.withDurability(Durability.PROCESS_CRASH);
        try (Log log = rig.open()) {
            Numbers.write(log, 0);
            assertEquals(0, log.flushedSequence());
            log.commit();
            assertEquals(1, log.flushedSequence());
        }
    }

    @Test
    void batchesWithoutASegmentWaitAndDoNotCountAsFlushed() {
        rig.options = Rig.SMALL.withDurability(Durability.PROCESS_CRASH);
        try (Log log = rig.open()) {
            while (log.status() == Status.READY) {
                rig.append(log, 1);
            }
            assertEquals(Status.BEHIND, log.status());
            rig.append(log, 5);
            assertEquals(log.sequence(), log.flushedSequence(), "room was kept for outcomes");

            rig.append(log, 200);
            assertTrue(log.flushedSequence() < 100);
            Rig.settle(log);
            assertEquals(log.sequence(), log.flushedSequence());
            assertEquals(Status.READY, log.status());
        }
        assertEquals(rig.next, rig.reopenAndCount());
    }

    @Test
    void aBurstJustAfterOpeningIsNotRefused() {
        rig.options = JournalOptions.defaults();
        try (Log log = rig.open()) {
            rig.append(log, 20_000);
            assertEquals(Status.READY, log.status());
        }
        assertEquals(20_000, rig.reopenAndCount());
    }

    @Test
    void aWriterFarAheadOfItsSealedSegmentsIsHeldBack() {
        rig.options =
                Rig.SMALL.withSegmentBytes(JournalOptions.MIN_SEGMENT_BYTES).withDurability(Durability.PROCESS_CRASH);
        try (Log log = rig.open()) {
            for (int i = 0; i < 40; i++) {
                Numbers.write(log, i, 200);
                log.commit();
                log.prepare();
            }
            assertEquals(log.sequence(), log.flushedSequence());
            assertEquals(Status.BEHIND, log.status());
            Rig.settle(log);
            assertEquals(Status.READY, log.status());
        }
    }

    @Test
    void aFullDiskStopsAdmissionUntilThereIsRoom() {
        try (Log log = rig.open()) {
            rig.faults.fail("Store.prepare", new DiskFullException("full"));
            while (log.status() == Status.READY) {
                rig.write(log, 1);
            }
            assertEquals(Status.FULL, log.status());
            assertTrue(log.trouble().contains("free some room"), log.trouble());
            rig.write(log, 5);
            assertEquals(log.sequence(), log.flushedSequence(), "room was kept for outcomes");
            rig.write(log, 50);
            assertTrue(log.flushedSequence() < log.sequence());

            rig.faults.heal();
            Rig.settle(log);
            assertEquals(Status.READY, log.status());
            assertEquals(log.sequence(), log.flushedSequence());
        }
        assertEquals(rig.next, rig.reopenAndCount());
    }

    @ParameterizedTest
    @EnumSource
    void aBatchThatTheDiskRefusesDoesNotCountAsFlushedUntilItIsWritten(Durability durability) {
        rig.options = Rig.SMALL.withDurability(durability);
        try (Log log = rig.open()) {
            rig.write(log, 3);
            rig.faults.fail("Appender.append", new DiskFullException("full"));
            rig.write(log, 3);
            assertEquals(Status.FULL, log.status());
            assertEquals(3, log.flushedSequence());

            rig.faults.heal();
            Rig.settle(log);
            assertEquals(Status.READY, log.status());
            assertEquals(6, log.flushedSequence());
        }
        assertEquals(6, rig.reopenAndCount());
    }

    @Test
    void aWriterThatSleepsIsWokenByEachFlushAndWhenThereIsRoomAgain() throws InterruptedException {
        Semaphore wakeUps = new Semaphore(0);
        try (Log log = rig.open()) {
            log.onProgress(wakeUps::release);
            rig.faults.fail("Store.prepare", new DiskFullException("full"));
            log.startThreads();
            while (log.status() == Status.READY) {
                rig.append(log, 1);
                log.requestFlush();
                while (log.flushedSequence() < log.sequence()) {
                    wakeUps.acquire();
                }
            }
            rig.faults.heal();
            while (log.status() != Status.READY) {
                wakeUps.acquire();
            }
        }
    }

    @Test
    void aCheckpointThatFoundNoRoomIsTriedAgain() throws IOException {
        try (Log log = rig.open()) {
            rig.faults.fail("Draft.publish", new DiskFullException("full"));
            rig.write(log, 100);
            assertEquals(1, rig.names("checkpoint").size());
            rig.faults.heal();
            rig.nowNs += 1_000_000_000;
            Rig.settle(log);
            assertEquals(2, rig.names("checkpoint").size());
        }
        assertEquals(100, rig.reopenAndCount());
    }

    @Test
    void aBacklogPastItsBoundFailsTheJournalAndLeavesAPrefix() {
        long flushed;
        try (Log log = rig.open()) {
            rig.write(log, 3);
            rig.append(log, 20_000);
            assertEquals(Status.FAILED, log.status());
            rig.write(log, 1);
            flushed = log.flushedSequence();
        }
        assertEquals(3, flushed);
        assertTrue(rig.reopenAndCount() >= flushed);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "Appender.force",
                "Appender.append",
                "Mark.force",
                "Store.prepare",
                "Store.recycle",
                "Draft.publish"
            })
    void afterAFailureNothingMoreCountsAsFlushed(String call) {
        Log log = rig.open();
        rig.faults.fail(call, new IOException("Input/output error"));
        rig.write(log, 100);
        assertEquals(Status.FAILED, log.status());
        assertTrue(log.trouble().contains("Input/output error"), log.trouble());
        long flushed = log.flushedSequence();

        rig.faults.heal();
        rig.write(log, 3);
        log.close();
        assertEquals(flushed, log.flushedSequence());
        assertFalse(rig.reader().wasClosed());
        assertTrue(rig.reopenAndCount() >= flushed);
    }

    @Test
    void closeFlushesEvenOnAnInterruptedThread() {
        Log log = rig.open();
        log.startThreads();
        rig.append(log, 100);
        Thread.currentThread().interrupt();
        log.close();
        assertTrue(Thread.interrupted());
        assertEquals(100, log.flushedSequence());
        assertTrue(rig.reader().wasClosed());

        rig.append(log, 1);
        log.close();
        assertEquals(100, rig.reopenAndCount());
    }

    @ParameterizedTest
    @EnumSource
    void threadsKeepUpWhileAReaderWatches(Durability durability) {
        rig.options = JournalOptions.defaults().withSegmentBytes(64 * 1024).withDurability(durability);
        try (Log log = rig.open(ChronicleStore.at(rig.folder), OpenMode.CREATE)) {
            log.startThreads();
            AtomicBoolean writing = new AtomicBoolean(true);
            CompletableFuture<?> watcher = CompletableFuture.runAsync(() -> {
                do {
                    long flushed = log.flushedSequence();
                    Findings findings = rig.reader().readLatest(new Numbers()::onRecord);
                    assertTrue(findings.isIntact() && findings.lastSequence() >= flushed, findings::toString);
                } while (writing.get());
            });
            try {
                for (int round = 0; round < 200; round++) {
                    rig.append(log, 50);
                    rig.maintain(log);
                    log.requestFlush();
                    while (log.flushedSequence() < log.sequence()) {
                        assertNotEquals(Status.FAILED, log.status(), log::trouble);
                        LockSupport.parkNanos(10_000);
                        log.commit();
                    }
                }
            } finally {
                writing.set(false);
            }
            watcher.join();
        }
        assertEquals(10_000, rig.reopenAndCount());
    }

    @Test
    void aCheckpointTakenInStepsHoldsTheStateOfItsBeginning() {
        AtomicInteger steps = new AtomicInteger();
        Numbers state = new Numbers();
        Ledger slow = ledger(out -> {
            Numbers atBeginning = new Numbers();
            atBeginning.count = state.count;
            return () -> steps.incrementAndGet() % 60 == 0
                    && atBeginning.beginCheckpoint(out).step();
        });
        try (Log log = Log.open(rig.store(), Side.HOST, OpenMode.CREATE, Rig.SMALL, slow, () -> 0, () -> 0)) {
            while (steps.get() < 150) {
                // Not committed, so the checkpoint has to.
                Numbers.write(log, state.count++);
                int before = steps.get();
                boolean wantsMore = log.maintain();
                assertEquals(steps.get() > before && steps.get() % 60 != 0, wantsMore);
                Rig.settle(log);
            }
        }
        assertEquals(state.count, rig.reopenAndCount());
        assertTrue(rig.recovered.replayed < state.count - 60, "a checkpoint stands in for the rest");
    }

    @Test
    void aLedgerThatThrowsInACheckpointFailsTheJournal() {
        Ledger broken = ledger(out -> () -> {
            throw new IllegalStateException("a broken ledger");
        });
        try (Log log = Log.open(rig.store(), Side.HOST, OpenMode.CREATE, Rig.SMALL, broken, () -> 0, () -> 0)) {
            assertThrows(IllegalStateException.class, () -> {
                for (int i = 0; i < 100; i++) {
                    rig.append(log, 1);
                    log.maintain();
                    Rig.settle(log);
                }
            });
            assertTrue(log.trouble().contains("a broken ledger"), log.trouble());
        }
        assertEquals(rig.next, rig.reopenAndCount());
    }

    private static Ledger ledger(Function<RecordHandler, Ledger.Checkpoint> checkpoints) {
        return new Ledger() {
            @Override
            public void onRecord(DirectBuffer buffer, int offset, int length) {}

            @Override
            public Checkpoint beginCheckpoint(RecordHandler out) {
                return checkpoints.apply(out);
            }
        };
    }
}
