package dev.detent.inspect;

import static java.util.Objects.requireNonNull;

import dev.detent.api.Key;
import dev.detent.api.KeyKind;
import dev.detent.api.Outcome;
import dev.detent.api.Reason;
import dev.detent.api.RecoveryStep;
import dev.detent.inspect.KeyOutcome.Label;
import dev.detent.ledger.Abandonment;
import dev.detent.ledger.HostKey;
import dev.detent.ledger.HostLedger;
import dev.detent.ledger.HostStream;
import dev.detent.ledger.IndexedKey;
import dev.detent.log.Damage;
import dev.detent.record.ArmedDecoder;
import dev.detent.record.ConnectedDecoder;
import dev.detent.record.DeliveredDecoder;
import dev.detent.record.DeliveriesDecoder;
import dev.detent.record.DeviceHeardDecoder;
import dev.detent.record.DeviceMetDecoder;
import dev.detent.record.EndedDecoder;
import dev.detent.record.FindingDecoder;
import dev.detent.record.ForgotDecoder;
import dev.detent.record.GapFoundDecoder;
import dev.detent.record.IntentDecoder;
import dev.detent.record.IntentsDecoder;
import dev.detent.record.KeyNamedDecoder;
import dev.detent.record.MessageHeaderDecoder;
import dev.detent.record.RecoveryDecoder;
import dev.detent.record.RetriedDecoder;
import dev.detent.record.SettledDecoder;
import dev.detent.record.StreamSharedDecoder;
import dev.detent.record.SuccessesDecoder;
import dev.detent.record.Switch;
import dev.detent.record.TextEndedDecoder;
import dev.detent.record.TextIntentDecoder;
import dev.detent.run.RunReader;
import dev.detent.store.Store;
import dev.detent.wal.StoreReader;
import dev.detent.window.KeyedRecord;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** A pass over a host's journal. */
final class HostReplayer extends Replayer {
    private final HostLedger ledger;
    private final IntentsDecoder intents = new IntentsDecoder();
    private final SuccessesDecoder successes = new SuccessesDecoder();
    private final DeliveriesDecoder deliveries = new DeliveriesDecoder();
    private final ForgotDecoder forgot = new ForgotDecoder();
    private final RunReader entries = new RunReader();
    private final IntentDecoder intent = new IntentDecoder();
    private final TextIntentDecoder textIntent = new TextIntentDecoder();
    private final SettledDecoder settled = new SettledDecoder();
    private final DeliveredDecoder delivered = new DeliveredDecoder();
    private final RetriedDecoder retried = new RetriedDecoder();
    private final EndedDecoder ended = new EndedDecoder();
    private final Map<String, DeviceHistory> devices = new HashMap<>();

    /** One for each stream, by its index. */
    private final List<DeferredKeys> deferred = new ArrayList<>();

    /** The streams that may have deferred keys, so that a fleet's others need not be visited. */
    private final BitSet deferring = new BitSet();

    HostReplayer(
            StoreReader journal,
            HostLedger ledger,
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
        switch (header.templateId()) {
            case IntentsDecoder.TEMPLATE_ID -> onIntents(intents.wrap(buffer, at, block, version), header, length);
            case SuccessesDecoder.TEMPLATE_ID ->
                onSuccesses(successes.wrap(buffer, at, block, version), header, length);
            case DeliveriesDecoder.TEMPLATE_ID ->
                onDeliveries(deliveries.wrap(buffer, at, block, version), header, length);
            case ForgotDecoder.TEMPLATE_ID -> onForgot(forgot.wrap(buffer, at, block, version), header, length);
            case IntentDecoder.TEMPLATE_ID -> {
                intent.wrap(buffer, at, block, version);
                makeWayFor(intent.stream(), intent.keyHigh(), intent.keyLow());
                if (apply(header, length)) {
                    onIntent(intent);
                }
            }
            case SettledDecoder.TEMPLATE_ID -> {
                settled.wrap(buffer, at, block, version);
                makeWayFor(settled.stream(), settled.keyHigh(), settled.keyLow());
                if (apply(header, length)) {
                    onSettled(settled);
                }
            }
            case DeliveredDecoder.TEMPLATE_ID -> {
                delivered.wrap(buffer, at, block, version);
                makeWayFor(delivered.stream(), delivered.keyHigh(), delivered.keyLow());
                if (apply(header, length)) {
                    onDelivered(delivered.stream(), delivered.keyHigh(), delivered.keyLow());
                }
            }
            case EndedDecoder.TEMPLATE_ID -> {
                if (apply(header, length)) {
                    onEnded(ended.wrap(buffer, at, block, version));
                }
            }
            case RetriedDecoder.TEMPLATE_ID -> {
                if (apply(header, length)) {
                    onRetried(retried.wrap(buffer, at, block, version));
                }
            }
            case DeviceHeardDecoder.TEMPLATE_ID -> apply(header, length);
            default -> {
                // Any other record is rare, or is for a stream of text. It may concern any key.
                catchUpLedger();
                if (!onCommonRecord(header, length) && apply(header, length)) {
                    onOtherRecord(header.templateId(), buffer, at, block, version);
                }
            }
        }
    }

    private void onOtherRecord(int template, DirectBuffer buffer, int at, int block, int version) {
        switch (template) {
            case TextIntentDecoder.TEMPLATE_ID -> onTextIntent(textIntent.wrap(buffer, at, block, version));
            case TextEndedDecoder.TEMPLATE_ID -> onTextEnded(new TextEndedDecoder().wrap(buffer, at, block, version));
            case KeyNamedDecoder.TEMPLATE_ID -> onBackFromIndex(new KeyNamedDecoder().wrap(buffer, at, block, version));
            case ArmedDecoder.TEMPLATE_ID -> onArmed(new ArmedDecoder().wrap(buffer, at, block, version));
            case FindingDecoder.TEMPLATE_ID -> onFinding(new FindingDecoder().wrap(buffer, at, block, version));
            case ConnectedDecoder.TEMPLATE_ID -> onConnected(new ConnectedDecoder().wrap(buffer, at, block, version));
            case GapFoundDecoder.TEMPLATE_ID ->
                onGap(new Step.Gap(
                        new GapFoundDecoder().wrap(buffer, at, block, version).evidence()));
            case DeviceMetDecoder.TEMPLATE_ID -> onDeviceMet(new DeviceMetDecoder().wrap(buffer, at, block, version));
            case StreamSharedDecoder.TEMPLATE_ID ->
                onStreamShared(new StreamSharedDecoder().wrap(buffer, at, block, version));
            case RecoveryDecoder.TEMPLATE_ID -> onRecovery(new RecoveryDecoder().wrap(buffer, at, block, version));
            default -> {
                // It concerns the ledger alone.
            }
        }
    }

    // Runs.

    private void onIntents(IntentsDecoder record, MessageHeaderDecoder header, int length) {
        ReplayedStream stream = stream(record.stream());
        int taken = stream == null || isFollowing()
                ? 0
                : deferred.get(stream.index()).takeIntents(record);
        if (taken > 0) {
            deferring.set(record.stream());
            summary.addIntents(taken);
            return;
        }
        if (!apply(header, length)) {
            return;
        }
        summary.addIntents(ledger.runLength());
        stream = stream(record.stream());
        if (stream == null) {
            return;
        }
        stream.setKeyKind(KeyKind.ofCode(record.keyKind()));
        RunReader run = entries.wrap(record.buffer(), record.limit());
        while (stream.hasKeysOfInterest() && run.next()) {
            stream.refusals().remove(run.keyHigh(), run.keyLow());
            if (stream.history(run.keyHigh(), run.keyLow()) instanceof HostKeyHistory history) {
                DirectBuffer payload = new UnsafeBuffer(run.bytes(), run.offset(), run.length());
                history.onIntent(record.operation(), payload, record.deadlineInNs(), record.startWithinNs());
            }
        }
    }

    private void onSuccesses(SuccessesDecoder record, MessageHeaderDecoder header, int length) {
        int count =
                deferring.get(record.stream()) ? deferred.get(record.stream()).takeSuccesses(record) : 0;
        if (count == 0) {
            if (!apply(header, length)) {
                return;
            }
            count = ledger.runLength();
            onEachSuccess(record);
        }
        summary.addOutcomes(Outcome.EXECUTED, count, record.latencyNs());
        summary.addRequests(count);
    }

    private void onEachSuccess(SuccessesDecoder record) {
        ReplayedStream stream = stream(record.stream());
        if (stream == null || !(isFollowing() || stream.hasKeysOfInterest())) {
            return;
        }
        RunReader run = entries.wrap(record.buffer(), record.limit());
        for (int index = 0; run.next(); index++) {
            onOutcome(stream, run.keyHigh(), run.keyLow());
            if (stream.history(run.keyHigh(), run.keyLow()) instanceof HostKeyHistory history) {
                history.onSuccess(record, index);
            }
        }
    }

    private void onDeliveries(DeliveriesDecoder record, MessageHeaderDecoder header, int length) {
        boolean taken =
                deferring.get(record.stream()) && deferred.get(record.stream()).takeDeliveries(record) > 0;
        if (!taken && apply(header, length) && !watched.isEmpty()) {
            RunReader run = entries.wrap(record.buffer(), record.limit());
            while (run.next()) {
                onDelivered(record.stream(), run.keyHigh(), run.keyLow());
            }
        }
    }

    private void makeWayFor(int stream, long high, long low) {
        if (deferring.get(stream)) {
            deferred.get(stream).releaseIfReached(high, low);
        }
    }

    @Override
    void catchUpLedger() {
        for (int i = deferring.nextSetBit(0); i >= 0; i = deferring.nextSetBit(i + 1)) {
            deferred.get(i).release();
        }
        deferring.clear();
    }

    private void onForgot(ForgotDecoder record, MessageHeaderDecoder header, int length) {
        ReplayedStream stream = stream(record.stream());
        if (stream != null) {
            DeferredKeys highest = deferred.get(stream.index());
            highest.prepareToForget(record);
            takeLeavingKeys(stream, record);
            highest.forget(record, finalOutcomes());
        }
        if (apply(header, length) && stream != null) {
            finishRefusalsBelowFloor(stream);
        }
    }

    // Lone commands.

    private void onIntent(IntentDecoder record) {
        summary.addIntents(1);
        ReplayedStream stream = stream(record.stream());
        if (stream != null) {
            stream.setKeyKind(KeyKind.ofCode(record.keyKind()));
            stream.refusals().remove(record.keyHigh(), record.keyLow());
            if (stream.history(record.keyHigh(), record.keyLow()) instanceof HostKeyHistory history) {
                DirectBuffer payload = new UnsafeBuffer();
                record.wrapPayload(payload);
                history.onIntent(record.operation(), payload, record.deadlineInNs(), record.startWithinNs());
            }
        }
    }

    private void onArmed(ArmedDecoder record) {
        if (history(record.stream(), record.keyHigh(), record.keyLow()) instanceof HostKeyHistory history) {
            history.onArmed(record.memoryId());
        }
    }

    private void onRetried(RetriedDecoder record) {
        summary.addRequests(1);
        if (history(record.stream(), record.keyHigh(), record.keyLow()) instanceof HostKeyHistory history) {
            history.onRetried(record);
        }
    }

    private void onSettled(SettledDecoder record) {
        if (!record.flags().resolution()) {
            summary.addOutcomes(Outcome.ofCode(record.outcome()), 1, record.latencyNs());
            summary.addRequests(record.firstRequestId() == 0 ? 0 : 1);
        }
        ReplayedStream stream = stream(record.stream());
        if (stream != null) {
            onOutcome(stream, record.keyHigh(), record.keyLow());
            if (stream.history(record.keyHigh(), record.keyLow()) instanceof HostKeyHistory history) {
                history.onSettled(record);
            }
        }
    }

    private void onFinding(FindingDecoder record) {
        ReplayedStream stream = stream(record.stream());
        if (stream != null) {
            onOutcome(stream, record.keyHigh(), record.keyLow());
            if (stream.history(record.keyHigh(), record.keyLow()) instanceof HostKeyHistory history) {
                history.onFinding(Outcome.ofCode(record.outcome()), record.note());
            }
        }
    }

    private void onDelivered(int stream, long high, long low) {
        if (history(stream, high, low) instanceof HostKeyHistory history) {
            history.onDelivered();
        }
    }

    /** A command had no key, or changed no key's record. */
    private void onEnded(EndedDecoder record) {
        Outcome outcome = Outcome.ofCode(record.outcome());
        Reason reason = Reason.ofCode(record.reason());
        summary.addOutcomes(outcome, 1, record.latencyNs());
        ReplayedStream stream = stream(record.stream());
        KeyKind kind = KeyKind.ofCode(record.keyKind());
        if (stream == null) {
            return;
        }
        if (kind == KeyKind.NONE) {
            stream.counts().addKeyless();
            return;
        }
        long high = record.keyHigh();
        long low = record.keyLow();
        makeWayFor(stream.index(), high, low);
        if (stream.keys().find(high, low) == null && !stream.keys().isAtOrBelowFloor(high, low)) {
            if (stream.label().kind() == KeyKind.NONE) {
                stream.setKeyKind(kind);
            }
            refuse(stream, high, low, outcome, reason, record.operation(), record.status());
        }
        if (stream.history(high, low) instanceof HostKeyHistory history) {
            DirectBuffer payload = new UnsafeBuffer();
            record.wrapPayload(payload);
            history.onEnded(record.operation(), payload, outcome, reason);
        }
    }

    private @Nullable KeyHistory history(int index, long high, long low) {
        ReplayedStream stream = stream(index);
        return stream == null ? null : stream.history(high, low);
    }

    // Text keys.

    private void onTextIntent(TextIntentDecoder record) {
        summary.addIntents(1);
        if (onNumbered(record.stream(), record.number()) instanceof HostKeyHistory history) {
            DirectBuffer payload = new UnsafeBuffer();
            record.skipText();
            record.wrapPayload(payload);
            history.onIntent(record.operation(), payload, record.deadlineInNs(), record.startWithinNs());
        }
    }

    private void onBackFromIndex(KeyNamedDecoder record) {
        if (onNumbered(record.stream(), record.number()) instanceof HostKeyHistory history) {
            history.takeState();
        }
    }

    /** A text key has entered the window under this number. Returns its history, if its story was asked for. */
    private @Nullable KeyHistory onNumbered(int index, long number) {
        ReplayedStream stream = stream(index);
        KeyedRecord record = stream == null ? null : stream.keys().find(0, number);
        Key text = record == null ? null : ReplayedStream.textOf(record);
        if (stream == null || text == null) {
            return null;
        }
        stream.refusals().remove(text);
        return stream.history(text);
    }

    private void onTextEnded(TextEndedDecoder record) {
        Outcome outcome = Outcome.ofCode(record.outcome());
        Reason reason = Reason.ofCode(record.reason());
        summary.addOutcomes(outcome, 1, record.latencyNs());
        ReplayedStream stream = stream(record.stream());
        if (stream == null) {
            return;
        }
        Key text = Key.text(record.text());
        // Any other answer may have come from the index, or before that was searched, and so says nothing new of the
        // key.
        boolean isNews =
                outcome == Outcome.NOT_EXECUTED || reason == Reason.JOURNAL_GAP || reason == Reason.STREAM_TAKEN;
        if (isNews && ledger.streams().get(stream.index()).findText(text) == null) {
            refuse(stream, text, outcome, reason, record.operation(), record.status());
        }
        if (stream.history(text) instanceof HostKeyHistory history) {
            DirectBuffer payload = new UnsafeBuffer();
            record.wrapPayload(payload);
            history.onEnded(record.operation(), payload, outcome, reason);
        }
    }

    // Devices.

    private void onConnected(ConnectedDecoder record) {
        String device = deviceName(record.device());
        summary.onConnected(device, cursor.time());
        onIncident(device, device(device).onConnected(record.generation(), record.bootId(), record.storeId()));
    }

    private void onDeviceMet(DeviceMetDecoder record) {
        if (record.rolledBack() == Switch.ON) {
            onIncident(deviceName(record.device()), Step.Plain.ROLLED_BACK);
        } else if (record.replaced() == Switch.ON) {
            onIncident(deviceName(record.device()), Step.Plain.REPLACED);
        }
    }

    private void onStreamShared(StreamSharedDecoder record) {
        if (record.gap() == Switch.ON) {
            String device = deviceName(record.device());
            String stream = record.stream();
            device(device).onStreamShared(stream);
            onIncident(device, new Step.StreamShared(stream));
        }
    }

    private void onRecovery(RecoveryDecoder record) {
        String device = deviceName(record.device());
        String evidence = record.evidence();
        if (record.step() == RecoveryStep.DISCONNECTED.code()) {
            summary.onDisconnected(device, cursor.time(), evidence);
        }
        for (RecoveryStep step : RecoveryStep.values()) {
            if (step.code() == record.step()) {
                onIncident(device, new Step.Recovery(step, evidence));
            }
        }
    }

    private DeviceHistory device(String name) {
        return devices.computeIfAbsent(name, unseen -> new DeviceHistory());
    }

    @Override
    String deviceName(int index) {
        return index < ledger.devices().size() ? ledger.devices().get(index).name() : "lost-device-" + index;
    }

    @Override
    @Nullable
    ReplayedStream newStream(int index) {
        if (index >= ledger.streams().size()) {
            return null;
        }
        HostStream known = ledger.streams().get(index);
        String device = known.device().name();
        ReplayedStream stream =
                streamOf(index, new Label(device, known.name(), known.keyKind(), null), known::keys, known::holdsText);
        deferred.add(new DeferredKeys(ledger, stream, cursor));
        for (KeyName wanted : watched.wantedIn(device, known.name())) {
            watch(stream, new HostKeyHistory(wanted, known, device(device), cursor, watched.text()));
        }
        return stream;
    }

    // Conclusions.

    @Override
    KeyOutcome describe(ReplayedStream stream, KeyedRecord record) {
        HostKey key = (HostKey) record;
        Outcome recorded = key.outcome();
        Reason reason = key.reason();
        boolean resolvable = key.resolvable();
        if (recorded == null) {
            // It is live. Only if its host is known to be dead does "not sent yet" mean "never sent".
            boolean dead = cursor.isWriterGone();
            Abandonment end =
                    Abandonment.of(key, ledger.hasGapIn(ledger.streams().get(stream.index()), cursor.epoch()));
            recorded = dead ? end.outcome() : Outcome.UNKNOWN;
            reason = dead ? end.reason() : Reason.KEY_IN_FLIGHT;
            reason = cursor.hasPassedGapSince(key) ? Reason.JOURNAL_GAP : reason;
            resolvable = (key.inDoubt() || !dead) && key.memoryId() != HostKey.UNRECORDED;
        }
        return new KeyOutcome(
                stream.holdsText() ? stream.label(requireNonNull(ReplayedStream.textOf(key))) : stream.label(),
                key.high(),
                key.low(),
                cursor.operation(key.operation()),
                recorded,
                reason,
                cursor.mayLackRecordsAfter(key) || key.inDoubt(),
                key.status(),
                key.result(),
                key.attempts(),
                resolvable,
                key.duplicate(),
                key.undelivered(),
                cursor.timeOf(key));
    }

    /**
     * For a key that has no outcome in retained history, looks for one that outlasts history. The index has that of a
     * text key, and the ledger knows which keys of other kinds left the window without having run.
     *
     * @throws JournalException if the index is damaged
     */
    void recall(HostKeyHistory history, Store store) {
        HostStream stream = history.stream();
        Key key = history.name().key();
        if (!history.isText()) {
            if (stream.hasPassed(key.high(), key.low())) {
                history.conclude(KeyOutcome.unrecorded(
                        history.name(), Outcome.NOT_EXECUTED, Reason.KEY_SPENT, cursor.firstUtcNs()));
            }
        } else if (cursor.ending() != null && stream.holdsText()) {
            // The index is as of now, so it says nothing of an earlier point at which the replay was stopped.
            IndexedKey.find(store, ledger, stream, key)
                    .ifPresent(indexed -> history.onFoundInIndex(
                            indexed, cursor.mayLackRecords() || ledger.hasGapIn(stream, cursor.epoch())));
        }
    }
}
