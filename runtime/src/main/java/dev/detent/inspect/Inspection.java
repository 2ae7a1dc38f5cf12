package dev.detent.inspect;

import dev.detent.api.Settings;
import dev.detent.chronicle.ChronicleStore;
import dev.detent.client.JvmFlags;
import dev.detent.ledger.HostLedger;
import dev.detent.limits.Limits;
import dev.detent.log.Damage;
import dev.detent.log.Ending;
import dev.detent.log.Findings;
import dev.detent.log.JournalException;
import dev.detent.log.JournalStore;
import dev.detent.log.Side;
import dev.detent.store.Store;
import dev.detent.wal.StoreReader;
import dev.detent.window.KeyWindow;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.DoubleConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads a host's or a device's journal without changing a byte. The folder may be in use, read-only, a copy or
 * damaged. Memory depends on the key windows, not on the length of history. For one thread at a time.
 *
 * <p>Each method that answers reads the journal anew, and throws {@link JournalException} if there is
 * none.
 */
public final class Inspection {
    private final Store store;
    private Instant lastTime = Instant.MAX;
    private long lastSequence = Long.MAX_VALUE;
    private PayloadDecoder decoder = PayloadDecoder.NONE;
    private DoubleConsumer progress = fraction -> {};
    private Consumer<Damage> damage = place -> {};

    private Inspection(Store store) {
        JvmFlags.check();
        this.store = store;
    }

    public static Inspection of(Path folder) {
        return of(ChronicleStore.at(folder));
    }

    public static Inspection of(JournalStore store) {
        return new Inspection(Store.of(store));
    }

    /** Stops before the first batch that is stamped later. A time before retained history is refused on reading. */
    public Inspection until(Instant time) {
        lastTime = time;
        return this;
    }

    /** Stops after this batch. One that is no longer retained is refused on reading. */
    public Inspection untilSequence(long sequence) {
        lastSequence = sequence;
        return this;
    }

    public Inspection decodeWith(PayloadDecoder own) {
        decoder = own;
        return this;
    }

    public PayloadDecoder decoder() {
        return decoder;
    }

    /** Is told now and then what part of a reading is done, from 0 to 1. */
    public Inspection onProgress(DoubleConsumer listener) {
        progress = listener;
        return this;
    }

    /** Is told of each damaged place as a reading passes it. */
    public Inspection onDamage(Consumer<Damage> listener) {
        damage = listener;
        return this;
    }

    public Side side() {
        return StoreReader.of(store).side();
    }

    public Summary summary() {
        return replay(key -> {});
    }

    /** How many keys each stream of a host's journal is meant to remember. */
    public int window() {
        StoreReader journal = StoreReader.of(store);
        HostLedger ledger = new HostLedger();
        if (journal.side() == Side.HOST) {
            journal.readLatest(ledger::onRecord);
        }
        int fullest = ledger.streams().stream()
                .mapToInt(stream -> stream.keys().size())
                .max()
                .orElse(0);
        int usual = Settings.defaults().keysPerStream();
        if (ledger.window() != 0) {
            return ledger.window();
        }
        // An older journal does not say, and a stream that is larger than usual may not have filled its window yet.
        return fullest <= KeyWindow.capacityFor(usual) ? usual : Math.min(fullest + usual, Limits.MAX_KEYS_PER_STREAM);
    }

    /** Hands over every key in retained history once: first as they left their windows, then those still in them. */
    public Summary replay(Consumer<KeyOutcome> keys) {
        return read(Dossiers.none(), keys).summary();
    }

    /**
     * Replays a live journal, and returns a task to run now and then. Each run hands over the outcomes that were
     * recorded since the one before, so a key may come again.
     */
    public Runnable follow(Consumer<KeyOutcome> keys) {
        Pass pass = read(Dossiers.none(), keys);
        if (pass.ending() == null) {
            throw new IllegalStateException("a journal can be followed only from its end");
        }
        Reading reading = pass.reading();
        reading.retired = key -> {};
        reading.news = keys;
        return () -> {
            if (flushedSequence() > reading.sequence) {
                pass.journal().readAfter(reading.sequence, reading);
            }
        };
    }

    /**
     * Tells the keys' stories, in one reading. A name with an empty device stands for each device that has such a
     * stream. A name whose stream the journal does not have gets no story, nor does a text key in a device's journal,
     * which has only its number.
     */
    public List<Story> explain(Collection<KeyName> keys) {
        return explain(keys, null);
    }

    /**
     * Tells the keys' stories from a host's journal and that of their device, which settles what the host could not
     * know.
     *
     * @throws IllegalArgumentException unless this is a host's journal and the other a device's
     */
    public List<Story> explain(Collection<KeyName> keys, @Nullable Inspection device) {
        if (device != null && (side() != Side.HOST || device.side() != Side.DEVICE)) {
            throw new IllegalArgumentException(
                    "to join two journals, the first must be a host's and the second a device's, but "
                            + (side() == Side.HOST
                                    ? device.store.location() + " is a host's"
                                    : store.location() + " is a device's"));
        }
        Pass own = readDossiers(keys, decoder);
        List<KeyName> onDevice = new ArrayList<>();
        for (Dossier dossier : own.reading().dossiers.all()) {
            if (dossier instanceof HostDossier host) {
                recallIfAbsent(host, own);
                host.nameOnDevice().ifPresent(onDevice::add);
            }
        }
        Pass other = device == null ? null : device.readDossiers(onDevice, decoder);
        List<Story> stories = new ArrayList<>();
        for (Dossier dossier : own.reading().dossiers.all()) {
            stories.add(new Explanation(own, dossier, other).story());
        }
        return stories;
    }

    private void recallIfAbsent(HostDossier dossier, Pass pass) {
        try {
            if (dossier.outcome == null) {
                dossier.recall(store, pass);
            }
        } catch (JournalException e) {
            dossier.faults.add(Fault.JOURNAL_GAP);
            damage.accept(new Damage("index", 0, String.valueOf(e.getMessage())));
        }
    }

    private Pass readDossiers(Collection<KeyName> keys, PayloadDecoder words) {
        Dossiers dossiers = new Dossiers(keys, words);
        return read(dossiers, dossiers::onOutcome);
    }

    private Pass read(Dossiers dossiers, Consumer<KeyOutcome> keys) {
        StoreReader journal = StoreReader.of(store);
        Reading reading = newReading(journal, dossiers);
        Consumer<KeyOutcome> counted = key -> {
            reading.tally.count(key);
            keys.accept(key);
        };
        reading.retired = keys;
        reading.damageListener = damage;
        Ending ending;
        try {
            Findings findings =
                    journal.readAll(new Limit(reading, lastTime, lastSequence, flushedSequence(), progress));
            ending = ending(journal, findings, reading);
        } catch (Limit.Reached e) {
            ending = null;
        }
        Map<KeyName, KeyOutcome> restated =
                ending == null || reading.damage.isEmpty() ? new LinkedHashMap<>() : latestState(reading.sequence);
        reading.forEachRemaining(ending, key -> {
            KeyOutcome better = restated.remove(key.name());
            counted.accept(better == null || key.outcome() == better.outcome() ? key : better);
        });
        restated.values().forEach(counted);
        progress.accept(1);
        return new Pass(journal, reading, ending);
    }

    /** A checkpoint that is newer than all damage has what the lost records did to the keys that are still there. */
    private Map<KeyName, KeyOutcome> latestState(long sequence) {
        StoreReader journal = StoreReader.of(store);
        Reading reading = newReading(journal, Dossiers.none());
        Findings findings = journal.readLatest(reading);
        Map<KeyName, KeyOutcome> state = new LinkedHashMap<>();
        if (reading.damage.isEmpty() && findings.lastSequence() == sequence) {
            reading.forEachRemaining(ending(journal, findings, reading), key -> state.put(key.name(), key));
        }
        return state;
    }

    private static Ending ending(StoreReader journal, Findings findings, Reading reading) {
        long epoch = reading.ledger.epoch();
        if (epoch != 0 && journal.epoch() != 0 && epoch != journal.epoch()) {
            // Repaired or adopted, and not opened since.
            reading.sawNewEpoch = true;
            return Ending.UNCERTAIN;
        }
        return journal.ending(findings);
    }

    private static Reading newReading(StoreReader journal, Dossiers dossiers) {
        return journal.side() == Side.HOST ? new HostReading(dossiers) : new DeviceReading(dossiers);
    }

    private long flushedSequence() {
        try {
            return store.readMark();
        } catch (IOException e) {
            // The reading itself will report it.
            return Long.MAX_VALUE;
        }
    }
}
