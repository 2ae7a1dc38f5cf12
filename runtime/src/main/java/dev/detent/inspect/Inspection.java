package dev.detent.inspect;

import dev.detent.api.Settings;
import dev.detent.chronicle.ChronicleStore;
import dev.detent.client.JvmFlags;
import dev.detent.ledger.DeviceLedger;
import dev.detent.ledger.HostLedger;
import dev.detent.limits.Limits;
import dev.detent.log.Damage;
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
 * none. Listeners and consumers are called on the caller's thread, and what they are given may be kept.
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
        return read(WatchedKeys.none(), keys).summarize();
    }

    /**
     * Replays a live journal, and returns a task to run now and then. Each run hands over the outcomes that were
     * recorded since the one before, so a key may come again.
     */
    public Runnable follow(Consumer<KeyOutcome> keys) {
        Replayer replayer = read(WatchedKeys.none(), keys);
        Cursor cursor = replayer.cursor();
        if (cursor.ending() == null) {
            throw new IllegalStateException("a journal can be followed only from its end");
        }
        replayer.beginFollowing();
        return () -> {
            if (flushedSequence() > cursor.sequence()) {
                replayer.journal().readAfter(cursor.sequence(), replayer);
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
        Replayer own = readHistories(keys, decoder);
        List<KeyName> onDevice = new ArrayList<>();
        for (KeyHistory history : own.watched.histories()) {
            if (own instanceof HostReplayer host && history instanceof HostKeyHistory key) {
                recallIfAbsent(key, host);
                key.nameOnDevice().ifPresent(onDevice::add);
            }
        }
        Replayer other = device == null ? null : device.readHistories(onDevice, decoder);
        return own.watched.histories().stream()
                .map(history -> StoryBuilder.of(history, own, other))
                .toList();
    }

    private void recallIfAbsent(HostKeyHistory history, HostReplayer host) {
        try {
            if (history.outcome() == null) {
                host.recall(history, store);
            }
        } catch (JournalException e) {
            history.blame(Fault.JOURNAL_GAP);
            damage.accept(new Damage("index", 0, String.valueOf(e.getMessage())));
        }
    }

    private Replayer readHistories(Collection<KeyName> keys, PayloadDecoder payloads) {
        WatchedKeys watched = new WatchedKeys(keys, payloads);
        return read(watched, watched::onOutcome);
    }

    private Replayer read(WatchedKeys watched, Consumer<KeyOutcome> keys) {
        Replayer replayer = newReplayer(watched, keys, damage);
        Findings findings;
        try {
            findings = replayer.journal()
                    .readAll(new StopPoint(replayer, lastTime, lastSequence, flushedSequence(), progress));
        } catch (StopPoint.Reached e) {
            findings = null;
        }
        replayer.stop(findings);
        Map<KeyName, KeyOutcome> latest = findings != null && replayer.summary.hasDamage()
                ? latestState(replayer.cursor().sequence())
                : new LinkedHashMap<>();
        replayer.forEachRemaining(key -> {
            KeyOutcome better = latest.isEmpty() ? null : latest.remove(key.name());
            replayer.finish(better == null || key.outcome() == better.outcome() ? key : better);
        });
        latest.values().forEach(replayer::finish);
        progress.accept(1);
        return replayer;
    }

    /** A checkpoint that is newer than all damage has what the lost records did to the keys that are still there. */
    private Map<KeyName, KeyOutcome> latestState(long sequence) {
        Replayer replayer = newReplayer(WatchedKeys.none(), key -> {}, place -> {});
        Findings findings = replayer.journal().readLatest(replayer);
        Map<KeyName, KeyOutcome> state = new LinkedHashMap<>();
        if (!replayer.summary.hasDamage() && findings.lastSequence() == sequence) {
            replayer.stop(findings);
            replayer.forEachRemaining(key -> state.put(key.name(), key));
        }
        return state;
    }

    private Replayer newReplayer(WatchedKeys watched, Consumer<KeyOutcome> keys, Consumer<Damage> damageListener) {
        StoreReader journal = StoreReader.of(store);
        if (journal.side() == Side.DEVICE) {
            return new DeviceReplayer(journal, new DeviceLedger(), watched, keys, damageListener);
        }
        return new HostReplayer(journal, HostLedger.forReplay(!watched.isEmpty()), watched, keys, damageListener);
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
