package dev.detent.inspect;

import dev.detent.api.KeyKind;
import dev.detent.api.Outcome;
import dev.detent.api.Reason;
import dev.detent.engine.Verdicts;
import dev.detent.inspect.KeyOutcome.Label;
import dev.detent.ledger.DeviceKey;
import dev.detent.ledger.DeviceLedger;
import dev.detent.log.Damage;
import dev.detent.record.ActedDecoder;
import dev.detent.record.FinishedRunDecoder;
import dev.detent.record.ForgotDecoder;
import dev.detent.record.MessageHeaderDecoder;
import dev.detent.record.ProgressDecoder;
import dev.detent.record.Switch;
import dev.detent.record.WithdrawnDecoder;
import dev.detent.run.RunReader;
import dev.detent.wal.StoreReader;
import dev.detent.window.KeyWindow;
import dev.detent.window.KeyedRecord;
import dev.detent.wire.Verdict;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.agrona.DirectBuffer;
import org.jspecify.annotations.Nullable;

/** A pass over a device's journal. */
final class DeviceReplayer extends Replayer {
    private final DeviceLedger ledger;
    private final ProgressDecoder progress = new ProgressDecoder();
    private final FinishedRunDecoder finishedRun = new FinishedRunDecoder();
    private final ForgotDecoder forgot = new ForgotDecoder();
    private final RunReader entries = new RunReader();
    private final ActedDecoder acted = new ActedDecoder();
    private final WithdrawnDecoder withdrawn = new WithdrawnDecoder();

    DeviceReplayer(
            StoreReader journal,
            DeviceLedger ledger,
            WatchedKeys watched,
            Consumer<KeyOutcome> finalOutcomes,
            Consumer<Damage> damageListener) {
        super(journal, ledger, watched, finalOutcomes, damageListener);
        this.ledger = ledger;
    }

    @Override
    void onHistoryRecord(MessageHeaderDecoder header, int length) {
        DirectBuffer buffer = header.buffer();
        int at = header.offset() + MessageHeaderDecoder.ENCODED_LENGTH;
        int block = header.blockLength();
        int version = header.version();
        int template = header.templateId();
        if (template == ForgotDecoder.TEMPLATE_ID) {
            onForgot(forgot.wrap(buffer, at, block, version), header, length);
        } else if (template == WithdrawnDecoder.TEMPLATE_ID) {
            // The ledger drops the key, so its operation must be taken first.
            int operation = operationOf(withdrawn.wrap(buffer, at, block, version));
            if (apply(header, length)) {
                onWithdrawn(withdrawn, operation);
            }
        } else if (!onCommonRecord(header, length) && apply(header, length)) {
            switch (template) {
                case ProgressDecoder.TEMPLATE_ID -> onProgress(progress.wrap(buffer, at, block, version));
                case FinishedRunDecoder.TEMPLATE_ID -> onFinishedRun(finishedRun.wrap(buffer, at, block, version));
                case ActedDecoder.TEMPLATE_ID -> onActed(acted.wrap(buffer, at, block, version));
                default -> {
                    // It concerns the ledger alone.
                }
            }
        }
    }

    private void onForgot(ForgotDecoder record, MessageHeaderDecoder header, int length) {
        ReplayedStream stream = stream(record.stream());
        if (stream != null) {
            takeLeavingKeys(stream, record);
        }
        if (apply(header, length) && stream != null) {
            finishRefusalsBelowFloor(stream);
        }
    }

    private void onProgress(ProgressDecoder record) {
        ReplayedStream stream = stream(record.stream());
        if (stream != null) {
            stream.setKeyKind(KeyKind.ofCode(record.keyKind()));
            onProgress(stream, record.keyHigh(), record.keyLow(), record.finished() == Switch.ON);
        }
    }

    private void onFinishedRun(FinishedRunDecoder record) {
        ReplayedStream stream = stream(record.stream());
        if (stream != null) {
            stream.setKeyKind(KeyKind.ofCode(record.keyKind()));
            RunReader run = entries.wrap(record.buffer(), record.limit());
            while (run.next()) {
                onProgress(stream, run.keyHigh(), run.keyLow(), true);
            }
        }
    }

    private void onProgress(ReplayedStream stream, long high, long low, boolean finished) {
        if (finished) {
            summary.addIntents(1);
            summary.addOutcome(Outcome.EXECUTED);
            onOutcome(stream, high, low);
        } else {
            stream.refusals().remove(high, low);
        }
        if (stream.history(high, low) instanceof DeviceKeyHistory history) {
            history.onProgress();
        }
    }

    private int operationOf(WithdrawnDecoder record) {
        ReplayedStream stream = stream(record.stream());
        KeyedRecord key = stream == null ? null : stream.keys().find(record.keyHigh(), record.keyLow());
        return key instanceof DeviceKey started ? started.operation() : -1;
    }

    private void onWithdrawn(WithdrawnDecoder record, int operation) {
        ReplayedStream stream = stream(record.stream());
        if (stream == null) {
            return;
        }
        Reason reason = Verdicts.reasonOf(Verdict.get(record.verdict()));
        summary.addOutcome(Outcome.NOT_EXECUTED);
        refuse(stream, record.keyHigh(), record.keyLow(), Outcome.NOT_EXECUTED, reason, operation, 0);
        if (stream.history(record.keyHigh(), record.keyLow()) instanceof DeviceKeyHistory history) {
            history.onWithdrawn(reason);
        }
    }

    private void onActed(ActedDecoder record) {
        ReplayedStream stream = stream(record.stream());
        if (stream != null) {
            stream.counts().addKeyless();
            summary.addOutcome(Outcome.EXECUTED);
        }
    }

    @Override
    @Nullable
    ReplayedStream newStream(int index) {
        if (index >= ledger.streams().size()) {
            return null;
        }
        String name = ledger.streams().get(index).name();
        Supplier<KeyWindow<DeviceKey>> keys = () -> ledger.streams().get(index).keys();
        KeyKind kind = keys.get().size() == 0 ? KeyKind.NONE : keys.get().at(0).kind();
        ReplayedStream stream = streamOf(index, new Label("", name, kind, null), keys::get, () -> false);
        for (KeyName wanted : watched.wantedIn("", name)) {
            // A device knows a text key only by its number.
            if (wanted.key().kind() != KeyKind.TEXT) {
                watch(stream, new DeviceKeyHistory(wanted, keys, cursor, watched.text()));
            }
        }
        return stream;
    }

    @Override
    String deviceName(int index) {
        return "";
    }

    @Override
    Optional<DirectBuffer> deviceState() {
        return Optional.of(PayloadText.copyOf(ledger.state()));
    }

    @Override
    KeyOutcome describe(ReplayedStream stream, KeyedRecord record) {
        DeviceKey key = (DeviceKey) record;
        boolean interrupted = cursor.isWriterGone() || cursor.hasPassedStartSince(key);
        Reason unfinished = interrupted ? Reason.INTERRUPTED : Reason.STILL_RUNNING;
        return new KeyOutcome(
                stream.label(),
                key.high(),
                key.low(),
                cursor.operation(key.operation()),
                key.finished() ? Outcome.EXECUTED : Outcome.UNKNOWN,
                key.finished() ? Reason.COMPLETED : unfinished,
                false,
                key.status(),
                key.finished() ? key.content() : null,
                0,
                !key.finished() && !interrupted,
                false,
                false,
                cursor.timeOf(key));
    }
}
