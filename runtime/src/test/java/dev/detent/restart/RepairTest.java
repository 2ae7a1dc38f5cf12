package dev.detent.restart;

import static dev.detent.api.Outcome.EXECUTED;
import static dev.detent.api.Outcome.NOT_EXECUTED;
import static dev.detent.api.Outcome.UNKNOWN;
import static dev.detent.restart.CrashingPump.Point.AFTER_EFFECT;
import static dev.detent.restart.CrashingPump.Point.BEFORE_EFFECT;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.Finding;
import dev.detent.Journals;
import dev.detent.api.Key;
import dev.detent.api.Payload;
import dev.detent.api.Reason;
import dev.detent.api.Result;
import dev.detent.chronicle.ChronicleStore;
import dev.detent.handler.Records;
import dev.detent.ledger.DeviceLedger;
import dev.detent.ledger.HostLedger;
import dev.detent.ledger.HostStream;
import dev.detent.ledger.LedgerSalvage;
import dev.detent.log.JournalException;
import dev.detent.log.JournalOptions;
import dev.detent.log.OpenMode;
import dev.detent.log.Side;
import dev.detent.record.IntentsDecoder;
import dev.detent.record.MessageHeaderEncoder;
import dev.detent.record.StateChangedDecoder;
import dev.detent.record.StreamNamedDecoder;
import dev.detent.wal.Log;
import dev.detent.wal.StoreReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class RepairTest extends RestartFixture {
    private static final int KEYS = 12;

    @Test
    void aKeyWhoseIntentIsLostKeepsItsOutcome() throws IOException {
        pump.records = Records.NONE;
        startBoth();
        assertRan(call(PULSE, 0, 1));
        // The restarts keep each intent out of the batch that has the outcome before it.
        restartHost();
        assertRan(call(PULSE, 1, 5));
        restartHost();
        leaveInDoubt(2, AFTER_EFFECT);
        host.close();
        List<Long> intents = Folders.batchesWith(folder, IntentsDecoder.TEMPLATE_ID);
        Folders.lose(folder, intents.subList(1, 3));
        assertEquals(
                JournalException.Kind.DAMAGED,
                assertThrows(JournalException.class, this::openHost).kind());
        folder = repair(folder);
        openHost();
        host.acknowledgeJournalGap();

        assertEquals(List.of(2L), unknowns());
        assertEquals(5, call(PULSE, 1, 5).bytes().getLong(0));
        assertEquals(UNKNOWN, call(PULSE, 2, 1).outcome());
        assertEquals(List.of(1, 1), List.of(pump.effectsOf(1), pump.effectsOf(2)));
    }

    @Test
    void keysOfAStreamWhoseNameIsLostStayListed() throws IOException {
        startBoth();
        leaveInDoubt(1, AFTER_EFFECT);
        host.close();
        Folders.lose(folder, Folders.batchesWith(folder, StreamNamedDecoder.TEMPLATE_ID));
        folder = repair(folder);
        openHost();
        reconcile();

        Result listed = host.unknowns().get(0);
        assertEquals("lost-stream-0", listed.stream());
        assertEnded(UNKNOWN, Reason.INTERRUPTED, call(PULSE, 1, 1));
        host.resolve(new Finding(listed.device(), listed.stream(), Key.of(1), EXECUTED, ""));
        assertEquals(1, pump.effectsOf(1));
    }

    @Test
    void aDeviceThatLostAChangeOfStateIsHaltedUntilSomebodyHasLooked() throws IOException {
        startBoth();
        assertRan(call(ADD, 1, 10));
        assertRan(call(ADD, 2, 5));
        pump.close();
        Folders.lose(
                pump.folder,
                Folders.batchesWith(pump.folder, StateChangedDecoder.TEMPLATE_ID)
                        .subList(1, 2));
        pump.folder = repair(pump.folder);
        pump.start();
        restartHost();

        assertEquals(10, register());
        assertEnded(NOT_EXECUTED, Reason.HALTED, call(ADD, 3, 1));
        pump.close();
        assertTrue(Journals.acknowledge(pump.folder));
        pump.start();
        restartHost();
        assertRan(call(SET, 4, 15));
        assertEquals(16, call(ADD, 3, 1).bytes().getLong(0));
    }

    @Test
    void aRecordThatMakesNoSenseStopsAnOpenUntilItIsRepaired() {
        startBoth();
        assertRan(call(PULSE, 1, 1));
        host.close();
        try (Log log = Log.open(
                ChronicleStore.at(folder),
                Side.HOST,
                OpenMode.OPEN,
                JournalOptions.defaults(),
                new HostLedger(),
                () -> 0,
                () -> 1)) {
            new MessageHeaderEncoder().wrap(log.buffer(), log.claim(8)).templateId(999);
            log.add(8);
        }

        String message = assertThrows(JournalException.class, this::openHost).getMessage();
        assertTrue(message.matches(".*record type 999 is unknown.*detent journal repair.*"), message);
        folder = repair(folder);
        openHost();
        assertRan(lookup(1));
    }

    @ParameterizedTest
    @EnumSource
    void whicheverBatchesAreLostNothingRunsTwiceOrIsMisreported(Side side) throws IOException {
        writeVariedHistory();
        Path hostFolder = folder;
        Path pumpFolder = pump.folder;
        Path original = side == Side.HOST ? hostFolder : pumpFolder;
        List<Long> batches = Folders.history(original).stream()
                .map(Folders.Written::batch)
                .distinct()
                .toList();
        SplittableRandom random = new SplittableRandom(1);
        // The keys that never ran stay so, because the other side's journal is used again in each round.
        pump.rejects = true;
        for (int round = 0; round < Integer.getInteger("detent.repairs", 10); round++) {
            List<Long> lost = new ArrayList<>(List.of(batches.get(random.nextInt(batches.size()))));
            int percent = random.nextInt(60);
            batches.stream().filter(batch -> random.nextInt(100) < percent).forEach(lost::add);
            Path damaged = Folders.copy(original, temp.resolve("damaged-" + round));
            Folders.lose(damaged, lost);
            Path repaired = repair(damaged);
            folder = side == Side.HOST ? repaired : hostFolder;
            pump.folder = side == Side.HOST ? pumpFolder : repaired;
            startBoth();
            device.resume();
            reconcile().stream().filter(news -> news.stream().equals("doses")).forEach(this::assertTrueToTheWorld);
            for (int key = 1; key <= KEYS; key++) {
                doses.lookup(Key.of(key)).ifPresent(this::assertTrueToTheWorld);
                Result again = call(PULSE, key, 1);
                assertTrueToTheWorld(again);
                assertFalse(again.reason() == Reason.REJECTED && pump.effectsOf(key) > 0, "it reached its handler");
            }
            closeBoth();
        }
    }

    @ParameterizedTest
    @EnumSource
    void whicheverRecordsAreLostTheSalvageIsAWholeLedgerThatDeniesNothing(Side side) {
        writeVariedHistory();
        StoreReader reader = StoreReader.of(ChronicleStore.at(side == Side.HOST ? folder : pump.folder));
        SplittableRandom random = new SplittableRandom(1);
        for (int round = 0; round < 300; round++) {
            int percent = random.nextInt(90);
            LedgerSalvage salvage = new LedgerSalvage(side);
            reader.readAll((buffer, offset, length) -> {
                if (random.nextInt(100) >= percent) {
                    salvage.onRecord(buffer, offset, length);
                }
            });
            assertEquals(0, salvage.refusedRecords());
            HostLedger salvaged = new HostLedger();
            salvage.checkpoint(side == Side.HOST ? salvaged : new DeviceLedger());
            for (HostStream stream : salvaged.streams()) {
                for (int i = 0; i < stream.keys().size(); i++) {
                    assertNotEquals(NOT_EXECUTED, stream.keys().at(i).outcome(), "a later attempt may be lost");
                }
            }
        }
    }

    /** Keys that were forgotten, rejected and then run, interrupted, resolved, and left in doubt. */
    private void writeVariedHistory() {
        settings.keysPerStream(8);
        pump.keysPerStream = 8;
        startBoth();
        assertRan(device.stream("other").call(ADD, Key.of(100), Payload.of(1), PATIENCE));
        for (int key = 1; key <= 7; key++) {
            assertRan(call(PULSE, key, 1));
        }
        pump.rejects = true;
        assertEquals(NOT_EXECUTED, call(PULSE, 8, 1).outcome());
        assertEquals(NOT_EXECUTED, call(PULSE, 9, 1).outcome());
        pump.rejects = false;
        assertRan(call(PULSE, 8, 1));
        leaveInDoubt(10, BEFORE_EFFECT);
        doses.resolve(Key.of(10), NOT_EXECUTED, "");
        leaveInDoubt(10, AFTER_EFFECT);
        leaveInDoubt(11, BEFORE_EFFECT);
        assertRan(call(PULSE, KEYS, 1));
        closeBoth();
    }

    private void assertTrueToTheWorld(Result result) {
        int effects = pump.effectsOf(result.keyNumber());
        assertTrue(effects <= 1, result::toString);
        assertNotEquals(effects == 0 ? EXECUTED : NOT_EXECUTED, result.outcome(), result::toString);
    }

    private Path repair(Path damaged) {
        Path repaired = temp.resolve(damaged.getFileName() + "-repaired");
        assertTrue(Journals.repair(damaged, repaired).lostRecords());
        return repaired;
    }
}
