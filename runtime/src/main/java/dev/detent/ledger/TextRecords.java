package dev.detent.ledger;

import dev.detent.api.Key;
import dev.detent.record.IndexedDecoder;
import dev.detent.record.KeyNamedDecoder;
import dev.detent.record.Switch;
import dev.detent.record.TextEndedDecoder;
import dev.detent.record.TextIntentDecoder;
import dev.detent.record.TextStreamDecoder;
import dev.detent.record.UnindexedDecoder;
import dev.detent.store.Index;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.function.IntFunction;
import org.agrona.DirectBuffer;

/** The part of a host's ledger that applies the records of text keys, and takes such keys as they leave their windows. */
final class TextRecords {
    private final TextIntentDecoder intent = new TextIntentDecoder();
    private final UnindexedKeys unindexed = new UnindexedKeys();
    private final IntFunction<HostStream> streams;
    private final boolean feedsIndex;

    /** What the checkpoint under way still lacks. */
    private Iterator<Index.Entry> toCheckpoint = Collections.emptyIterator();

    TextRecords(IntFunction<HostStream> streams, boolean feedsIndex) {
        this.streams = streams;
        this.feedsIndex = feedsIndex;
    }

    UnindexedKeys unindexed() {
        return unindexed;
    }

    /** Applies a TextIntent, and returns its key's record. */
    HostKey onIntent(DirectBuffer buffer, int at, int block, int version) {
        intent.wrap(buffer, at, block, version);
        HostStream stream = streams.apply(intent.stream());
        HostKey key = stream.keys().findOrAdd(0, intent.number());
        stream.name(key, Key.text(intent.text()));
        key.intend(
                intent.fingerprint(),
                intent.memoryId(),
                intent.startWithinNs(),
                intent.operation(),
                intent.once() == Switch.ON);
        return key;
    }

    /** Applies one of the other records of text keys, or returns false. */
    boolean apply(int template, DirectBuffer buffer, int at, int block, int version) {
        switch (template) {
            case TextStreamDecoder.TEMPLATE_ID -> {
                TextStreamDecoder record = new TextStreamDecoder().wrap(buffer, at, block, version);
                streams.apply(record.stream()).holdText(record.lastNumber(), record.behind() == Switch.ON);
            }
            case KeyNamedDecoder.TEMPLATE_ID -> onNamed(new KeyNamedDecoder().wrap(buffer, at, block, version));
            case UnindexedDecoder.TEMPLATE_ID -> {
                UnindexedDecoder record = new UnindexedDecoder().wrap(buffer, at, block, version);
                byte[] value = new byte[record.entryLength()];
                record.getEntry(value, 0, value.length);
                unindexed.add(new Index.Entry(new Index.Id(record.idHigh(), record.idLow()), value));
            }
            case IndexedDecoder.TEMPLATE_ID -> {
                IndexedDecoder record = new IndexedDecoder().wrap(buffer, at, block, version);
                unindexed.onIndexed(record.instalments(), record.keys());
            }
            case TextEndedDecoder.TEMPLATE_ID -> {
                // History only.
            }
            default -> {
                return false;
            }
        }
        return true;
    }

    private void onNamed(KeyNamedDecoder record) {
        HostStream stream = streams.apply(record.stream());
        HostKey key = stream.keys().find(0, record.number());
        // Its state is missing only from a damaged journal, which has a gap anyway.
        if (key != null) {
            stream.name(key, Key.text(record.text()));
        }
    }

    /** Takes the names of the operations. */
    void onLeaving(HostStream stream, HostKey record, List<String> operations) {
        Key key = record.textKey();
        if (key == null) {
            return;
        }
        if (feedsIndex) {
            int operation = record.operation();
            boolean named = operation >= 0 && operation < operations.size();
            unindexed.add(IndexedKey.entryOf(stream, record, key, named ? operations.get(operation) : "unknown"));
        }
        stream.unname(record);
    }

    void beginCheckpoint(HostRecorder out) {
        if (unindexed.instalments() > 0) {
            out.indexed(unindexed.instalments(), 0);
        }
        if (unindexed.bytes() > 0) {
            toCheckpoint = unindexed.entries().iterator();
        }
    }

    /** Returns whether the checkpoint has all that it needs of this. */
    boolean checkpointStep(HostRecorder out, int keys) {
        for (int i = 0; i < keys && toCheckpoint.hasNext(); i++) {
            out.unindexed(toCheckpoint.next());
        }
        return !toCheckpoint.hasNext();
    }
}
