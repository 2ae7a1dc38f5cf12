package dev.detent.ledger;

import dev.detent.record.BeganDecoder;
import dev.detent.record.ForgotDecoder;
import dev.detent.record.HaltedDecoder;
import dev.detent.record.MessageHeaderDecoder;
import dev.detent.record.OpenedDecoder;
import dev.detent.record.OperationNamedDecoder;
import dev.detent.record.StreamNamedDecoder;
import dev.detent.record.Switch;
import dev.detent.wal.Ledger;
import dev.detent.window.KeyWindow;
import dev.detent.window.KeyedRecord;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ObjIntConsumer;
import org.agrona.DirectBuffer;

/** Applies the records that host and device have in common. */
public abstract class BaseLedger implements Ledger {
    private final MessageHeaderDecoder header = new MessageHeaderDecoder();
    private final ForgotDecoder forgot = new ForgotDecoder();
    private final HaltedDecoder halted = new HaltedDecoder();
    private final List<String> operations = new ArrayList<>();
    private final Map<String, Integer> operationIndexes = new HashMap<>();
    private final Lineage lineage = new Lineage();
    private long instance;
    private long epoch;
    private String settings = "";
    private boolean expectsGaps;
    private int era;
    private long utcNs;

    BaseLedger() {}

    @Override
    public final void onRecord(DirectBuffer buffer, int offset, int length) {
        header.wrap(buffer, offset);
        int at = offset + MessageHeaderDecoder.ENCODED_LENGTH;
        int block = header.blockLength();
        int version = header.version();
        int template = header.templateId();
        if (template == ForgotDecoder.TEMPLATE_ID) {
            forgot.wrap(buffer, at, block, version);
            onForgot(forgot);
        } else if (!apply(template, buffer, at, block, version)) {
            applyRare(template, buffer, at, block, version);
        }
    }

    void onForgot(ForgotDecoder record) {
        keysOf(record.stream()).forget(record.firstHigh(), record.firstLow(), record.lastHigh(), record.lastLow());
    }

    private void applyRare(int template, DirectBuffer buffer, int at, int block, int version) {
        switch (template) {
            case OpenedDecoder.TEMPLATE_ID -> {
                OpenedDecoder opened = new OpenedDecoder().wrap(buffer, at, block, version);
                instance = opened.instance();
                if (opened.epoch() != epoch) {
                    onNewEpoch();
                }
                epoch = opened.epoch();
                settings = opened.settings();
            }
            case BeganDecoder.TEMPLATE_ID -> lineage.apply(new BeganDecoder().wrap(buffer, at, block, version));
            case OperationNamedDecoder.TEMPLATE_ID -> {
                OperationNamedDecoder named = new OperationNamedDecoder().wrap(buffer, at, block, version);
                int index = named.operation();
                String name = named.name();
                reachOperation(index - 1);
                append(operations, index, name);
                operationIndexes.put(name, index);
            }
            case StreamNamedDecoder.TEMPLATE_ID ->
                onStreamNamed(new StreamNamedDecoder().wrap(buffer, at, block, version));
            case HaltedDecoder.TEMPLATE_ID -> {
                halted.wrap(buffer, at, block, version);
                onHalted(halted.device(), halted.latch() == Switch.ON);
            }
            default -> throw new IllegalStateException("record type " + template + " is unknown");
        }
    }

    /** The operations' names, by the index that records use. */
    public final List<String> operations() {
        return operations;
    }

    /** The operation's index, or -1 if it has none yet. */
    public final int indexOfOperation(String name) {
        return operationIndexes.getOrDefault(name, -1);
    }

    /** The instance or boot id of the process that last opened the journal. */
    public final long instance() {
        return instance;
    }

    /** The journal's epoch when that process opened it. */
    public final long epoch() {
        return epoch;
    }

    final Lineage lineage() {
        return lineage;
    }

    /** The settings of the process that last opened the journal. */
    public final String settings() {
        return settings;
    }

    /** Applies a record of this side's own, or returns false. */
    abstract boolean apply(int template, DirectBuffer buffer, int at, int block, int version);

    abstract KeyWindow<?> keysOf(int stream);

    abstract void onStreamNamed(StreamNamedDecoder named);

    abstract void onHalted(int device, boolean halted);

    /** Records that came after all those applied so far may have been lost. */
    abstract void onNewEpoch();

    /** Ends a history with gaps, leaving a state that says no more than is known. */
    abstract void closeGaps();

    /** From now on, what a record refers to but no record brought gets a stand-in, instead of being an error. */
    public final void expectGaps() {
        expectsGaps = true;
    }

    /** Sets the {@linkplain KeyedRecord#stamp stamp} for the keys that the next records bring news of. */
    public final void stampWith(int newEra, long newUtcNs) {
        era = newEra;
        utcNs = newUtcNs;
    }

    final <K extends KeyedRecord> K stamp(K key) {
        key.stamp(era, utcNs);
        return key;
    }

    /** Throws, unless gaps are expected. */
    final void onMissing(String what) {
        if (!expectsGaps) {
            throw new IllegalStateException("it refers to " + what + ", which no earlier record brought");
        }
    }

    /** Makes sure that the list has this index, by adding stand-ins if gaps are expected. */
    final void reach(List<?> list, int index, String what, ObjIntConsumer<String> addStandIn) {
        while (list.size() <= index) {
            onMissing(what + " " + list.size());
            addStandIn.accept("lost-" + what + "-" + list.size(), list.size());
        }
    }

    final void reachOperation(int index) {
        reach(operations, index, "operation", this::addLostOperation);
    }

    private void addLostOperation(String name, int index) {
        operations.add(name);
        operationIndexes.put(name, index);
    }

    final void checkpointNames(Recorder out) {
        out.opened(instance, epoch, settings);
        lineage.checkpoint(out);
        for (int i = 0; i < operations.size(); i++) {
            out.operationNamed(i, operations.get(i));
        }
    }

    static <T> void append(List<T> list, int index, T item) {
        if (index != list.size()) {
            throw new IllegalStateException("it names item " + index + " after " + list.size() + " others");
        }
        list.add(item);
    }
}
