package dev.detent;

import dev.detent.api.Settings;
import dev.detent.chronicle.ChronicleStore;
import dev.detent.client.JvmFlags;
import dev.detent.ledger.DeviceLedger;
import dev.detent.ledger.DeviceRecorder;
import dev.detent.ledger.HostLedger;
import dev.detent.ledger.JournalOutput;
import dev.detent.ledger.LedgerSalvage;
import dev.detent.log.Damage;
import dev.detent.log.Findings;
import dev.detent.log.JournalOptions;
import dev.detent.log.JournalReader;
import dev.detent.log.JournalStore;
import dev.detent.log.OpenMode;
import dev.detent.log.Side;
import dev.detent.monitor.Counters;
import dev.detent.monitor.TurnClock;
import dev.detent.store.Store;
import dev.detent.wal.Indexes;
import dev.detent.wal.Ledger;
import dev.detent.wal.Log;
import dev.detent.wal.Maintenance;
import dev.detent.wal.StoreReader;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * What an operator does to the journal of a host or device, which must not be running unless a method says so. Each method throws {@link
 * dev.detent.log.JournalException}, with the cause and the remedy, if it cannot.
 */
public final class Journals {
    private static final JournalOptions KEEP_HISTORY = JournalOptions.defaults().keepingAllHistory();

    /**
     * What a repair found.
     *
     * @param lastWritten the time of the last record that could be read
     * @param refusedRecords how many records were intact and made no sense
     */
    public record Repair(Side side, Instant lastWritten, List<Damage> damage, long refusedRecords) {
        public boolean lostRecords() {
            return !damage.isEmpty() || refusedRecords > 0;
        }
    }

    /**
     * What a check found.
     *
     * @param needsRepair whether a restart would meet damage, or a record that makes no sense. Damage to older history
     *     does not count.
     */
    public record Check(Side side, boolean wasClosed, Findings findings, boolean needsRepair) {}

    /** What comes of rebuilding a journal's latest state. */
    private record Latest(boolean sound, long indexInstalments) {}

    private Journals() {}

    /** A reader of a journal's records. It changes nothing, and works beside a writer. */
    public static JournalReader reader(Path journal) {
        return reader(ChronicleStore.at(journal));
    }

    /** As {@link #reader(Path)}, for a journal anywhere. */
    public static JournalReader reader(JournalStore journal) {
        JvmFlags.check();
        return StoreReader.of(Store.of(journal));
    }

    /** Checks every checksum, also in the index, and that the latest state can be rebuilt. Changes nothing, and works beside a writer. */
    public static Check verify(Path journal) {
        return verify(ChronicleStore.at(journal));
    }

    /** As {@link #verify(Path)}, for a journal anywhere. */
    public static Check verify(JournalStore journal) {
        JournalReader reader = reader(journal);
        Findings findings = reader.verify();
        Latest latest = readLatest(reader);
        List<Damage> ofIndex = Indexes.verify(Store.of(journal), latest.indexInstalments);
        boolean needsRepair = !latest.sound || !ofIndex.isEmpty();
        return new Check(reader.side(), reader.wasClosed(), findings.with(ofIndex), needsRepair);
    }

    private static Latest readLatest(JournalReader reader) {
        Ledger ledger = reader.side() == Side.HOST ? new HostLedger() : new DeviceLedger();
        AtomicBoolean refused = new AtomicBoolean();
        boolean whole = reader.readLatest((buffer, offset, length) -> {
                    try {
                        ledger.onRecord(buffer, offset, length);
                    } catch (RuntimeException e) {
                        refused.set(true);
                    }
                })
                .isIntact();
        return new Latest(whole && !refused.get(), ledger.indexInstalments());
    }

    /** Only the records show that an index lacks its last files. A copy of it would look whole, and never open. */
    private static void requireWholeIndex(JournalStore journal) {
        Indexes.require(Store.of(journal), readLatest(reader(journal)).indexInstalments);
    }

    /**
     * Makes a new journal from all that can be read of another, which is left as it is. A host then {@linkplain
     * Detent#hasJournalGap has a gap}. A device has a new store id, and starts halted, because it may lack a halt, or
     * changes of state that hosts were told of.
     */
    public static Repair repair(Path damaged, Path newFolder) {
        return repair(ChronicleStore.at(damaged), ChronicleStore.successorOf(damaged, newFolder));
    }

    /** As {@link #repair(Path, Path)}, for journals anywhere. */
    public static Repair repair(JournalStore source, JournalStore target) {
        Side side = reader(source).side();
        LedgerSalvage salvage = new LedgerSalvage(side);
        List<Damage> damage = Maintenance.repair(
                        Store.of(source),
                        Store.of(target),
                        salvage,
                        Environment.system().random())
                .damage();
        return new Repair(side, Instant.EPOCH.plusNanos(salvage.utcNs()), damage, salvage.refusedRecords());
    }

    /**
     * Lets a copy or a restored backup be written. The original must never be used again. The copy may lack later
     * records, so a host then has a gap, and a device starts halted.
     *
     * @return false if these are the journal's own files, which open as they are
     */
    public static boolean adopt(Path journal) {
        return adopt(ChronicleStore.at(journal));
    }

    /** As {@link #adopt(Path)}, for a journal anywhere. */
    public static boolean adopt(JournalStore journal) {
        JvmFlags.check();
        return Maintenance.adopt(Store.of(journal), Environment.system().random());
    }

    /**
     * Moves a journal to an empty folder, on any disk, and leaves no gap. The old folder keeps only a note of the new
     * one, so that nothing starts there with an empty journal.
     */
    public static void move(Path journal, Path newFolder) {
        move(ChronicleStore.at(journal), ChronicleStore.successorOf(journal, newFolder));
    }

    /** As {@link #move(Path, Path)}, for journals anywhere. */
    public static void move(JournalStore journal, JournalStore target) {
        requireWholeIndex(journal);
        Maintenance.move(Store.of(journal), Store.of(target));
    }

    /**
     * Copies a journal, which may be in use, into an empty folder, with all that was flushed when the call began. The
     * copy can be read as it is, and written once it is {@linkplain #adopt adopted}.
     */
    public static void backup(Path journal, Path newFolder) {
        backup(ChronicleStore.at(journal), ChronicleStore.successorOf(journal, newFolder));
    }

    /** As {@link #backup(Path, Path)}, for journals anywhere. */
    public static void backup(JournalStore journal, JournalStore target) {
        requireWholeIndex(journal);
        Maintenance.backup(Store.of(journal), Store.of(target));
    }

    /**
     * Says that what a journal may have lost has been accounted for. For a host this is {@link
     * Detent#acknowledgeJournalGap}, and for a device it lifts the halt, as {@link Device#resume} does.
     *
     * @return false if there was nothing to acknowledge
     */
    public static boolean acknowledge(Path journal) {
        return acknowledge(ChronicleStore.at(journal));
    }

    /** As {@link #acknowledge(Path)}, for a journal anywhere. */
    public static boolean acknowledge(JournalStore journal) {
        return reader(journal).side() == Side.HOST ? acknowledgeGap(journal) : liftHalt(Store.of(journal));
    }

    static Duration closedFor(Store journal) {
        JvmFlags.check();
        return StoreReader.of(journal).closedFor();
    }

    static Detent openKeepingHistory(JournalStore journal) {
        return Detent.builder()
                .settings(Settings.builder().journal(KEEP_HISTORY).build())
                .open(journal, OpenMode.OPEN);
    }

    private static boolean acknowledgeGap(JournalStore journal) {
        try (Detent host = openKeepingHistory(journal)) {
            boolean hadGap = host.hasJournalGap();
            if (hadGap) {
                host.acknowledgeJournalGap();
            }
            return hadGap;
        }
    }

    private static boolean liftHalt(Store store) {
        Environment machine = Environment.system();
        DeviceLedger ledger = new DeviceLedger();
        try (Log log = Log.open(
                store, Side.DEVICE, OpenMode.OPEN, KEEP_HISTORY, ledger, machine.wallClock(), machine.random())) {
            boolean mayLackRecords = ledger.mayLackRecordsOf(log);
            if (!ledger.halted() && !mayLackRecords) {
                return false;
            }
            TurnClock clock = new TurnClock(machine.clock(), machine.wallClock());
            JournalOutput output = new JournalOutput(log, ledger, clock, new Counters());
            DeviceRecorder recorder = new DeviceRecorder(output);
            if (mayLackRecords) {
                recorder.opened(machine.random().getAsLong(), log.epoch(), ledger.settings());
            }
            recorder.halted(0, false);
            output.awaitFlush(log.sequence());
            log.flush();
            if (log.flushedSequence() < log.sequence()) {
                throw new IllegalStateException("the halt may not be lifted: " + log.trouble());
            }
            return true;
        }
    }
}
