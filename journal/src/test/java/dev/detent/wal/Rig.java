package dev.detent.wal;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.chronicle.ChronicleStore;
import dev.detent.log.JournalException;
import dev.detent.log.JournalOptions;
import dev.detent.log.OpenMode;
import dev.detent.log.Side;
import dev.detent.store.EntryHandler.Verdict;
import dev.detent.store.Store;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.function.Executable;

/** A journal of {@link Numbers} in a real folder, with a clock and faults in the test's hands. */
final class Rig {
    static final JournalOptions SMALL = JournalOptions.defaults().withSegmentBytes(4096);

    final Path folder;
    final Faults faults = new Faults();
    final SplittableRandom random = new SplittableRandom(1);
    JournalOptions options;
    Side side = Side.HOST;
    int checkpointBallast;
    long nowNs = 1_700_000_000_000_000_000L;
    /** What the last open replayed. */
    Numbers recovered;
    /** The ledger of the last open. */
    Numbers live;
    /** The next number to write. */
    long next;

    Rig(Path folder, JournalOptions options) {
        this.folder = folder;
        this.options = options;
    }

    Store store() {
        return faults.wrap(ChronicleStore.at(folder));
    }

    Log open() {
        return open(OpenMode.OPEN_OR_CREATE);
    }

    Log open(OpenMode mode) {
        return open(store(), mode);
    }

    Log open(Store store, OpenMode mode) {
        recovered = new Numbers();
        live = new Numbers(checkpointBallast);
        Log log = Log.open(store, side, mode, options, live, () -> nowNs, random::nextLong);
        recovered.count = live.count;
        recovered.replayed = live.replayed;
        next = recovered.count;
        return log;
    }

    /** Commits each record in a batch of its own, and does no background work. */
    void append(Log log, int records) {
        for (int i = 0; i < records; i++) {
            Numbers.write(log, next++);
            log.commit();
        }
    }

    /** Takes a step of a checkpoint, if one is due. */
    void maintain(Log log) {
        live.count = next;
        log.maintain();
    }

    /** As {@link #append}, with the background keeping up, and all flushed in the end. */
    void write(Log log, int records) {
        for (int i = 0; i < records; i++) {
            append(log, 1);
            maintain(log);
            settle(log);
        }
        log.requestFlush();
        settle(log);
    }

    static void settle(Log log) {
        do {
            log.commit();
        } while (log.doBackgroundWork() > 0);
    }

    void writeAndClose(int records) {
        try (Log log = open()) {
            write(log, records);
        }
    }

    /** Leaves the folder as killing the process would. */
    void kill(Log log) {
        faults.hook = call -> {
            if (call.matches(".*\\.(append|force|prepare|seal|recycle|draft|delete|fingerprint)")) {
                throw new IOException("killed");
            }
        };
        log.close();
        faults.heal();
    }

    long reopenAndCount() {
        open(OpenMode.OPEN).close();
        return recovered.count;
    }

    StoreReader reader() {
        return StoreReader.of(store());
    }

    List<String> names(String prefix) throws IOException {
        return ChronicleStore.at(folder).list().stream()
                .filter(name -> name.startsWith(prefix))
                .toList();
    }

    String last(String prefix) throws IOException {
        List<String> names = names(prefix);
        return names.get(names.size() - 1);
    }

    /** The file that holds the entries of a name. */
    Path file(String name) {
        Path path = folder.resolve(name);
        return Files.isDirectory(path) ? path.resolve("19700101F.cq4") : path;
    }

    /** Where each entry of a file ends. */
    List<Long> ends(String name) throws IOException {
        List<Long> ends = new ArrayList<>();
        store().read(name, (bytes, offset, length, end) -> {
            ends.add(end);
            return Verdict.ACCEPT;
        });
        return ends;
    }

    /** Damages an entry, counting from the end if the index is negative. */
    void damage(String name, int index) throws IOException {
        List<Long> ends = ends(name);
        flip(file(name), ends.get(Math.floorMod(index, ends.size())) - 8, 0);
    }

    static void flip(Path file, long offset, int bit) throws IOException {
        try (RandomAccessFile bytes = new RandomAccessFile(file.toFile(), "rw")) {
            bytes.seek(offset);
            int old = bytes.read();
            bytes.seek(offset);
            bytes.write(old ^ (1 << bit));
        }
    }

    static List<Path> files(Path folder) throws IOException {
        try (Stream<Path> paths = Files.walk(folder)) {
            return paths.filter(path -> Files.isRegularFile(path, LinkOption.NOFOLLOW_LINKS))
                    .sorted()
                    .toList();
        }
    }

    /** Every file but the pid, with its bytes. */
    Map<Path, String> contents() throws IOException {
        Map<Path, String> contents = new TreeMap<>();
        for (Path file : files(folder)) {
            if (!file.endsWith("pid")) {
                contents.put(file, HexFormat.of().formatHex(Files.readAllBytes(file)));
            }
        }
        return contents;
    }

    static void copy(Path from, Path to) throws IOException {
        for (Path file : files(from)) {
            Path copy = to.resolve(from.relativize(file));
            Files.createDirectories(copy.getParent());
            Files.copy(file, copy);
        }
    }

    static void assertRefused(JournalException.Kind kind, Executable action, String... phrases) {
        JournalException refusal = assertThrows(JournalException.class, action);
        assertEquals(kind, refusal.kind(), refusal.getMessage());
        assertFalse(refusal.getMessage().contains("\n"));
        for (String phrase : phrases) {
            assertTrue(refusal.getMessage().contains(phrase), refusal.getMessage());
        }
    }
}
