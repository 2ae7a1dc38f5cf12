package dev.detent.ledger;

import dev.detent.api.KeyKind;
import dev.detent.log.RecordHandler;
import dev.detent.record.ActedDecoder;
import dev.detent.record.FinishedRunDecoder;
import dev.detent.record.ProgressDecoder;
import dev.detent.record.StateChangedDecoder;
import dev.detent.record.StreamNamedDecoder;
import dev.detent.record.StreamRetiredDecoder;
import dev.detent.record.Switch;
import dev.detent.record.WithdrawnDecoder;
import dev.detent.run.RunReader;
import dev.detent.wal.Log;
import dev.detent.window.KeyWindow;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;

/** A device's durable state. The live endpoint, crash recovery, checkpoints and replay all build it by this code. */
public final class DeviceLedger extends BaseLedger {
    private static final int KEYS_IN_A_STEP = 32;

    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private final ProgressDecoder progress = new ProgressDecoder();
    private final FinishedRunDecoder finishedRun = new FinishedRunDecoder();
    private final RunReader entries = new RunReader();
    private final WithdrawnDecoder withdrawn = new WithdrawnDecoder();
    private final StateChangedDecoder stateChanged = new StateChangedDecoder();
    private final List<DeviceStream> streams = new ArrayList<>();
    private final CheckpointOutput checkpointOutput = new CheckpointOutput();
    private final DeviceRecorder checkpointRecorder = new DeviceRecorder(checkpointOutput);
    private final Work work = new Work();
    private final KnownHosts hosts = new KnownHosts();
    private byte[] stateBytes = new byte[0];
    private final UnsafeBuffer state = new UnsafeBuffer(stateBytes);
    private boolean halted;
    private int streamsToCheckpoint;

    public List<DeviceStream> streams() {
        return streams;
    }

    public KnownHosts hosts() {
        return hosts;
    }

    /** The handlers' state, as far as it was ever written. The rest is zero. */
    public DirectBuffer state() {
        return state;
    }

    public boolean halted() {
        return halted;
    }

    /**
     * Whether the journal that it was just replayed from may have lost records since a device last started. A halt or a
     * change of state may be among them, so only a person can say that work may go on.
     */
    public boolean mayLackRecordsOf(Log journal) {
        return !journal.hasFirstEpoch() && epoch() != journal.epoch();
    }

    @Override
    boolean apply(int template, DirectBuffer buffer, int at, int block, int version) {
        switch (template) {
            case ProgressDecoder.TEMPLATE_ID -> onProgress(progress.wrap(buffer, at, block, version));
            case FinishedRunDecoder.TEMPLATE_ID -> onFinishedRun(finishedRun.wrap(buffer, at, block, version));
            case StateChangedDecoder.TEMPLATE_ID -> onStateChanged(stateChanged.wrap(buffer, at, block, version));
            case WithdrawnDecoder.TEMPLATE_ID -> {
                withdrawn.wrap(buffer, at, block, version);
                keysOf(withdrawn.stream()).remove(withdrawn.keyHigh(), withdrawn.keyLow());
            }
            case StreamRetiredDecoder.TEMPLATE_ID ->
                onStreamRetired(new StreamRetiredDecoder().wrap(buffer, at, block, version));
            case ActedDecoder.TEMPLATE_ID -> {
                // History only.
            }
            default -> {
                return hosts.apply(template, buffer, at, block, version);
            }
        }
        return true;
    }

    private void onProgress(ProgressDecoder record) {
        short kind = KeyKind.ofCode(record.keyKind()).code();
        boolean finished = record.finished() == Switch.ON;
        DeviceKey key = stamp(streamAt(record.stream()).keyToChange(record.keyHigh(), record.keyLow()));
        key.progress(kind, record.fingerprint(), record.submission(), record.operation(), record.status(), finished);
        key.setContent(record.buffer(), record.limit() + ProgressDecoder.contentHeaderLength(), record.contentLength());
    }

    private void onFinishedRun(FinishedRunDecoder record) {
        short kind = KeyKind.ofCode(record.keyKind()).code();
        DeviceStream stream = streamAt(record.stream());
        long submission = record.submission();
        for (entries.wrap(record.buffer(), record.limit()); entries.next(); submission++) {
            if (entries.length() < Long.BYTES) {
                throw new IllegalStateException("an entry of its run has no fingerprint");
            }
            DeviceKey key = stamp(stream.keyToChange(entries.keyHigh(), entries.keyLow()));
            key.progress(
                    kind, (long) LONGS.get(entries.bytes(), entries.offset()), submission, record.operation(), 0, true);
            key.setContent(entries.bytes(), entries.offset() + Long.BYTES, entries.length() - Long.BYTES);
        }
    }

    private void onStateChanged(StateChangedDecoder record) {
        record.getContent(stateUpTo(record.at() + record.contentLength()), record.at(), record.contentLength());
    }

    /** The state's bytes, at least this many of them. */
    byte[] stateUpTo(int end) {
        if (end > stateBytes.length) {
            stateBytes = Arrays.copyOf(stateBytes, end);
            state.wrap(stateBytes);
        }
        return stateBytes;
    }

    @Override
    void onStreamNamed(StreamNamedDecoder record) {
        int index = record.stream();
        reach(streams, index - 1, "stream", this::addStream);
        addStream(record.name(), index);
    }

    private void onStreamRetired(StreamRetiredDecoder record) {
        DeviceStream stream = streamAt(record.stream());
        streams.set(stream.index(), record.retired() == Switch.ON ? stream.retire() : stream.serveAgain());
    }

    private void addStream(String name, int index) {
        append(streams, index, new DeviceStream(index, name, new KeyWindow<>(DeviceKey::new), false));
    }

    @Override
    void onNewEpoch() {
        // The epoch is the store id, so hosts know. Every record that is left is still true of its key.
    }

    @Override
    void closeGaps() {
        for (DeviceStream stream : streams) {
            for (int i = 0; i < stream.keys().size(); i++) {
                // Or a later operation would take the index, and its probe would be asked about this key.
                reachOperation(stream.keys().at(i).operation());
            }
        }
    }

    @Override
    void onHalted(int device, boolean latch) {
        halted = latch;
    }

    @Override
    KeyWindow<DeviceKey> keysOf(int stream) {
        return streamAt(stream).keys();
    }

    private DeviceStream streamAt(int stream) {
        if (stream >= streams.size()) {
            reach(streams, stream, "stream", this::addStream);
        }
        return streams.get(stream);
    }

    /** All but the keys is given at once. A key is given in a step, or else just before it changes. */
    @Override
    public Checkpoint beginCheckpoint(RecordHandler checkpoint) {
        checkpointOutput.sendTo(checkpoint);
        DeviceRecorder out = checkpointRecorder;
        checkpointNames(out);
        out.halted(0, halted);
        hosts.checkpoint(out);
        out.add(out.encodeState(stateBytes, 0, stateBytes.length, 0));
        for (DeviceStream stream : streams) {
            out.streamNamed(stream.index(), stream.name());
            out.floor(stream.index(), stream.keys());
            if (stream.retired()) {
                out.retired(stream, true);
            }
            stream.keys().beginSnapshot(key -> restate(stream, key));
        }
        streamsToCheckpoint = streams.size();
        return this::stepCheckpoint;
    }

    private boolean stepCheckpoint() {
        if (streamsToCheckpoint > 0 && keysOf(streamsToCheckpoint - 1).snapshotStep(KEYS_IN_A_STEP)) {
            streamsToCheckpoint--;
        }
        return streamsToCheckpoint == 0;
    }

    private void restate(DeviceStream stream, DeviceKey key) {
        if (key.isJournaled()) {
            DeviceRecorder out = checkpointRecorder;
            out.add(out.encodeProgress(stream, work.copy(key), key.finished(), key.status(), work.bytes()));
        }
    }
}
