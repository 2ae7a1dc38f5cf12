package dev.detent.ledger;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import dev.detent.hotpath.ByteCopy;
import dev.detent.record.ActedEncoder;
import dev.detent.record.FinishedRunEncoder;
import dev.detent.record.ProgressEncoder;
import dev.detent.record.StateChangedEncoder;
import dev.detent.record.StreamRetiredEncoder;
import dev.detent.record.WithdrawnEncoder;
import dev.detent.run.RunWriter;
import dev.detent.wire.Verdict;

/** Writes a device's records. The schema says what each one means. */
public final class DeviceRecorder extends Recorder {
    /** The most that a key takes in the record of a run, beyond its result. */
    public static final int RUN_ENTRY_OVERHEAD = RunWriter.MAX_OVERHEAD + Long.BYTES;

    private final ProgressEncoder progress = new ProgressEncoder();
    private final FinishedRunEncoder finishedRun = new FinishedRunEncoder();
    private final RunWriter entries = new RunWriter();
    private final WithdrawnEncoder withdrawn = new WithdrawnEncoder();
    private final StateChangedEncoder stateChanged = new StateChangedEncoder();
    private final ActedEncoder acted = new ActedEncoder();

    public DeviceRecorder(JournalOutput output) {
        super(output);
    }

    DeviceRecorder(CheckpointOutput output) {
        super(output);
    }

    public void streamNamed(int stream, String name) {
        streamNamed(stream, 0, (short) 0, name);
    }

    public void retired(DeviceStream stream, boolean retired) {
        DeviceKey highest = stream.highestKey();
        if (retired && highest != null) {
            // Those who read the history learn of an eviction from this record.
            forgot(stream.index(), 0, 0, highest.high(), highest.low());
        }
        add(new StreamRetiredEncoder()
                .wrapAndApplyHeader(buffer, claim(0), header).stream(stream.index())
                        .retired(asSwitch(retired))
                        .limit());
    }

    public void started(DeviceStream stream, Work work) {
        progress(stream, work, false, 0, work.bytes());
    }

    public void finished(DeviceStream stream, Work work, int status, ByteCopy result) {
        progress(stream, work, true, status, result);
    }

    private void progress(DeviceStream stream, Work work, boolean finished, int status, ByteCopy content) {
        int limit = encodeProgress(stream, work, finished, status, content);
        apply(stream, work, finished, status, content);
        addApplied(limit);
    }

    private static void apply(DeviceStream stream, Work work, boolean finished, int status, ByteCopy content) {
        DeviceKey key = stream.keyToChange(work.keyHigh(), work.keyLow());
        key.progress(work.keyKind(), work.fingerprint(), work.submission(), work.operationIndex(), status, finished);
        key.setContent(content.array(), 0, content.length());
    }

    int encodeProgress(DeviceStream stream, Work work, boolean finished, int status, ByteCopy content) {
        return progress.wrapAndApplyHeader(buffer, claim(content.length()), header).stream(stream.index())
                .keyHigh(work.keyHigh())
                .keyLow(work.keyLow())
                .fingerprint(work.fingerprint())
                .submission(work.submission())
                .status(status)
                .operation(work.operationIndex())
                .keyKind(work.keyKind())
                .finished(asSwitch(finished))
                .putContent(content.array(), 0, content.length())
                .limit();
    }

    /**
     * Begins one record for commands that succeeded, and that have one operation and kind of key, and submissions that
     * count up. No other record may be written until {@link #endRun}.
     *
     * @param length their results' lengths, plus {@link #RUN_ENTRY_OVERHEAD} for each
     */
    public void beginRun(DeviceStream stream, Work first, int length) {
        finishedRun.wrapAndApplyHeader(buffer, claim(length), header).stream(stream.index())
                .submission(first.submission())
                .operation(first.operationIndex())
                .keyKind(first.keyKind());
        entries.begin(buffer.byteArray(), finishedRun.limit());
    }

    /** Takes the run's next command, whose bytes are its result by now. */
    public void addToRun(DeviceStream stream, Work work) {
        ByteCopy result = work.bytes();
        int at = entries.claim(work.keyHigh(), work.keyLow(), Long.BYTES + result.length());
        buffer.putLong(at, work.fingerprint(), LITTLE_ENDIAN);
        result.copyTo(buffer.byteArray(), at + Long.BYTES);
        apply(stream, work, true, 0, result);
    }

    public void endRun() {
        addApplied(entries.finish());
    }

    public void withdrawn(DeviceStream stream, Work work, Verdict verdict) {
        add(withdrawn.wrapAndApplyHeader(buffer, claim(0), header).stream(stream.index())
                .keyHigh(work.keyHigh())
                .keyLow(work.keyLow())
                .verdict(verdict.value())
                .limit());
    }

    /** Shares its batch with the next record, whose variable part is at most {@code nextLength} long. */
    public void stateChanged(DeviceLedger ledger, byte[] state, int at, int length, int nextLength) {
        int limit = encodeState(state, at, length, nextLength);
        System.arraycopy(state, at, ledger.stateUpTo(at + length), at, length);
        addApplied(limit);
    }

    int encodeState(byte[] state, int at, int length, int nextLength) {
        return stateChanged
                .wrapAndApplyHeader(buffer, claim(length + FIXED_LENGTH + nextLength), header)
                .at(at)
                .putContent(state, at, length)
                .limit();
    }

    public void acted(DeviceStream stream, Work work, int status) {
        ByteCopy payload = work.bytes();
        addApplied(acted.wrapAndApplyHeader(buffer, claim(payload.length()), header).stream(stream.index())
                .status(status)
                .operation(work.operationIndex())
                .putPayload(payload.array(), 0, payload.length())
                .limit());
    }
}
