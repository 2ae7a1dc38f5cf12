package dev.detent.restart;

import static dev.detent.api.Outcome.EXECUTED;
import static dev.detent.api.Outcome.NOT_EXECUTED;
import static dev.detent.api.Outcome.UNKNOWN;
import static dev.detent.restart.CrashingPump.Point.AFTER_EFFECT;
import static dev.detent.testing.Waiting.await;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.api.Key;
import dev.detent.api.Reason;
import dev.detent.chronicle.ChronicleStore;
import dev.detent.inspect.Fault;
import dev.detent.inspect.Inspection;
import dev.detent.inspect.KeyName;
import dev.detent.inspect.KeyOutcome;
import dev.detent.inspect.Story;
import dev.detent.log.Ending;
import dev.detent.record.IntentsDecoder;
import dev.detent.record.SettledDecoder;
import dev.detent.wal.Maintenance;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What replay says of journals that crashed, were copied or are damaged, against what the pump really did. */
class PostMortemTest extends RestartFixture {
    @Test
    void whatWasLiveAtACrashIsUnknownUnlessItWasNeverSent() throws IOException {
        startBoth();
        var unused = interrupt(PULSE, 1, AFTER_EFFECT);
        await(() -> Inspection.of(folder).summary().outageCount() > 0);
        unused = begin(PULSE, 2, 1);
        await(() -> keys(folder).containsKey(2L));
        assertEnded(UNKNOWN, Reason.KEY_IN_FLIGHT, keys(folder).get(2L));
        killHost();

        assertEquals(
                Optional.of(Ending.CRASHED), Inspection.of(folder).summary().ending());
        assertEnded(UNKNOWN, Reason.HOST_RESTARTED, keys(folder).get(1L));
        assertEnded(NOT_EXECUTED, Reason.HOST_RESTARTED, keys(folder).get(2L));
        assertEnded(UNKNOWN, Reason.INTERRUPTED, keys(pump.folder).get(1L));
        assertEquals(
                List.of(Fault.INTERRUPTED, Fault.HOST_STOPPED),
                explain(folder, pump.folder, 1).faults());
        assertEquals(
                UNKNOWN,
                keys(Folders.copy(folder, temp.resolve("copy"))).get(2L).outcome());
    }

    @Test
    void aCopyOfAnOpenJournalDoesNotSayThatAKeyHasNotRun() throws IOException {
        startBoth();
        reject(1);
        assertRan(call(PULSE, 2, 1));
        await(() -> keys(folder).size() == 2 && keys(folder).get(2L).succeeded());
        assertEquals(NOT_EXECUTED, keys(folder).get(1L).outcome());
        Path copy = Folders.copy(folder, temp.resolve("copy"));
        assertRan(call(PULSE, 1, 1));

        assertEnded(UNKNOWN, Reason.JOURNAL_GAP, keys(copy).get(1L));
        assertEquals(NOT_EXECUTED, keys(copy).get(1L).recorded());
        assertRan(keys(copy).get(2L));
        assertEquals(EXECUTED, explain(copy, pump.folder, 1).outcome());

        Maintenance.adopt(ChronicleStore.at(copy), new SplittableRandom(1)::nextLong);
        assertEnded(UNKNOWN, Reason.JOURNAL_GAP, keys(copy).get(1L));
    }

    @Test
    void anOlderCopyOfTheDevicesJournalProvesNothing() throws IOException {
        startBoth();
        assertRan(call(PULSE, 1, 1));
        pump.close();
        Path older = Folders.copy(pump.folder, temp.resolve("older"));
        pump.start();
        assertRan(call(PULSE, 2, 1));
        var unused = interrupt(PULSE, 3, AFTER_EFFECT);
        host.close();

        assertEquals(1, pump.effectsOf(3));
        assertEquals(UNKNOWN, explain(folder, older, 3).outcome());
        assertEquals(List.of(), explain(folder, older, 2).contradictions());
    }

    @Test
    void noRunOfLostBatchesMakesItSayWhatIsUntrue() throws IOException {
        settings.keysPerStream(4);
        startBoth();
        for (long key = 1; key <= 7; key++) {
            reject(key);
            if (key % 3 != 0) {
                assertRan(call(PULSE, key, 1));
            }
        }
        host.close();
        long last = Inspection.of(folder).summary().lastSequence();

        for (long first = 1; first <= last; first++) {
            for (long length : new long[] {1, 3}) {
                Path damaged = Folders.copy(folder, temp.resolve("lost-" + first + "-" + length));
                Folders.lose(
                        damaged, LongStream.range(first, first + length).boxed().toList());
                assertFalse(Inspection.of(damaged).summary().damage().isEmpty());
                Map<Long, KeyOutcome> keys = keys(damaged);
                assertTrue(keys.size() >= 6, "the rest is still read");
                keys.forEach((key, found) -> assertNotEquals(
                        pump.effectsOf(key) > 0 ? NOT_EXECUTED : EXECUTED, found.outcome(), damaged + ": " + found));
            }
        }
    }

    @Test
    void aCheckpointAfterTheDamageRestoresWhatIsStillInTheWindow() throws IOException {
        startBoth();
        leaveInDoubt(1, AFTER_EFFECT);
        reject(2);
        await(() -> keys(folder).get(2L).outcome() == NOT_EXECUTED);
        killHost();
        openHost();
        host.close();
        Path damaged = Folders.copy(folder, temp.resolve("damaged"));
        Folders.lose(
                damaged,
                Stream.of(IntentsDecoder.TEMPLATE_ID, SettledDecoder.TEMPLATE_ID)
                        .flatMap(type ->
                                Folders.batchesWith(folder, type).stream().skip(1))
                        .toList());
        assertFalse(keys(damaged).containsKey(2L) && keys(damaged).get(2L).outcome() == NOT_EXECUTED);
        List<String> checkpoints = Folders.names(folder, "checkpoint");
        String newest = checkpoints.get(checkpoints.size() - 1);
        Files.copy(folder.resolve(newest), damaged.resolve(newest));

        assertEquals(UNKNOWN, keys(damaged).get(1L).outcome());
        assertEnded(NOT_EXECUTED, Reason.REJECTED, keys(damaged).get(2L));
    }

    @Test
    void readingChangesNoByteAndNoTime() throws IOException {
        startBoth();
        leaveInDoubt(1, AFTER_EFFECT);
        killHost();
        pump.kill();
        Map<Path, String> before = fingerprints();

        assertEquals(UNKNOWN, explain(folder, pump.folder, 1).outcome());
        assertEquals(before, fingerprints());
    }

    private void reject(long key) {
        pump.rejects = true;
        assertEnded(NOT_EXECUTED, Reason.REJECTED, call(PULSE, key, 1));
        pump.rejects = false;
    }

    private Map<Path, String> fingerprints() throws IOException {
        Map<Path, String> all = new TreeMap<>();
        try (Stream<Path> paths = Files.walk(temp)) {
            for (Path path : paths.toList()) {
                int contents = Files.isDirectory(path) ? 0 : Arrays.hashCode(Files.readAllBytes(path));
                all.put(path, contents + " " + Files.getAttribute(path, "unix:ctime"));
            }
        }
        return all;
    }

    private static Story explain(Path host, Path device, long key) {
        return Inspection.of(host)
                .explain(List.of(new KeyName("pump", "doses", Key.of(key))), Inspection.of(device))
                .get(0);
    }

    private static Map<Long, KeyOutcome> keys(Path journal) {
        Map<Long, KeyOutcome> keys = new TreeMap<>();
        Inspection.of(journal).replay(key -> assertEquals(null, keys.put(key.keyNumber(), key), "a key came twice"));
        return keys;
    }
}
