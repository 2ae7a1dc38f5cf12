package dev.detent.ledger;

import dev.detent.api.Key;
import dev.detent.api.Outcome;
import dev.detent.hotpath.ByteCopy;
import dev.detent.record.IndexEntryDecoder;
import dev.detent.record.IndexEntryEncoder;
import dev.detent.record.MessageHeaderDecoder;
import dev.detent.record.MessageHeaderEncoder;
import dev.detent.store.Index;
import dev.detent.store.Store;
import dev.detent.wal.Indexes;
import java.util.Arrays;
import java.util.Objects;
import java.util.Optional;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * What is kept for ever of a text key that has left its window.
 *
 * @param number the last that it had
 * @param state is in no window, and does not change. Its operation is given by name instead.
 */
public record IndexedKey(Key key, long number, String operation, HostKey state) {
    private static final int FIXED_BYTES =
            MessageHeaderEncoder.ENCODED_LENGTH + IndexEntryEncoder.BLOCK_LENGTH + 3 * Integer.BYTES;

    /**
     * Looks for a key that is not in its stream's window, for a reader who has just built the ledger from the store's
     * latest records. It changes nothing, and works beside a writer and after retention has deleted the key's history.
     *
     * @throws dev.detent.log.JournalException if the index is damaged
     */
    public static Optional<IndexedKey> find(Store store, HostLedger ledger, HostStream stream, Key key) {
        Index.Id id = stream.idOf(key);
        return Optional.ofNullable(ledger.unindexed().find(id))
                .or(() -> Indexes.find(store, ledger.unindexed().instalments(), id))
                .map(IndexedKey::of);
    }

    public static IndexedKey of(Index.Entry entry) {
        IndexEntryDecoder in = new IndexEntryDecoder()
                .wrapAndApplyHeader(new UnsafeBuffer(entry.value()), 0, new MessageHeaderDecoder());
        HostKey state = HostKey.indexed(in);
        Key key = Key.text(in.text());
        String operation = in.operation();
        state.setContent(in.buffer(), in.limit() + IndexEntryDecoder.resultHeaderLength(), in.resultLength());
        return new IndexedKey(key, in.number(), operation, state);
    }

    /** Stands for a key of which nothing is known but that a gap may hide it. */
    public static IndexedKey hiddenByGap(Key key) {
        return new IndexedKey(key, 0, "unknown", HostKey.hiddenByGap());
    }

    static Index.Entry entryOf(HostStream stream, HostKey record, Key key, String operation) {
        ByteCopy result = record.result();
        byte[] bytes = new byte[FIXED_BYTES + 3 * (key.text().length() + operation.length()) + result.length()];
        IndexEntryEncoder out = new IndexEntryEncoder()
                .wrapAndApplyHeader(new UnsafeBuffer(bytes), 0, new MessageHeaderEncoder())
                .number(record.low())
                .fingerprint(record.fingerprint())
                .status(record.status())
                .attempts(record.attempts())
                .outcome(Objects.requireNonNullElse(record.outcome(), Outcome.UNKNOWN)
                        .code())
                .reason(record.reason().code())
                .inDoubt(Recorder.asSwitch(record.inDoubt()));
        out.flags().clear().once(record.once()).overruled(record.overruled());
        out.text(key.text()).operation(operation).putResult(result.array(), 0, result.length());
        return new Index.Entry(stream.idOf(key), Arrays.copyOf(bytes, out.limit()));
    }
}
