package dev.detent.inspect;

import static java.util.Objects.requireNonNull;

import dev.detent.api.Key;
import dev.detent.api.KeyKind;
import dev.detent.api.Outcome;
import dev.detent.api.Reason;
import dev.detent.api.RecoveryStep;
import dev.detent.ledger.Abandonment;
import dev.detent.ledger.HostDevice;
import dev.detent.ledger.HostKey;
import dev.detent.ledger.HostLedger;
import dev.detent.ledger.HostStream;
import dev.detent.ledger.IndexedKey;
import dev.detent.ledger.KnownDevice;
import dev.detent.log.Ending;
import dev.detent.record.ArmedDecoder;
import dev.detent.record.ConnectedDecoder;
import dev.detent.record.DeliveredDecoder;
import dev.detent.record.DeliveriesDecoder;
import dev.detent.record.DeviceMetDecoder;
import dev.detent.record.EndedDecoder;
import dev.detent.record.FindingDecoder;
import dev.detent.record.GapFoundDecoder;
import dev.detent.record.IntentDecoder;
import dev.detent.record.IntentsDecoder;
import dev.detent.record.KeyNamedDecoder;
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
import dev.detent.window.KeyedRecord;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** A pass over a host's journal. */
final class HostReading extends Reading {
    /** A connection as the host journaled it. */
    record Connection(long generation, long bootId, long storeId) {}

    private final HostLedger host;
    private final IntentsDecoder intents = new IntentsDecoder();
    private final SuccessesDecoder successes = new SuccessesDecoder();
    private final DeliveriesDecoder deliveries = new DeliveriesDecoder();
    private final RunReader entries = new RunReader();
    private final IntentDecoder intent = new IntentDecoder();
    private final TextIntentDecoder textIntent = new TextIntentDecoder();
    private final SettledDecoder settled = new SettledDecoder();
    private final DeliveredDecoder delivered = new DeliveredDecoder();
    private final RetriedDecoder retried = new RetriedDecoder();
    private final EndedDecoder ended = new EndedDecoder();
    private final Map<String, Connection> connections = new HashMap<>();

    /** The device and the stream of each use by another journal, whether or not it is acknowledged by now. */
    private final Set<List<String>> sharedStreams = new HashSet<>();

    HostReading(Dossiers dossiers) {
        this(dossiers.areWanted() ? new HostLedger() : HostLedger.withoutFingerprints(), dossiers);
    }

    private HostReading(HostLedger host, Dossiers dossiers) {
        super(host, dossiers);
        this.host = host;
    }

    @Override
    void observe(DirectBuffer buffer, int at) {
        int block = header.blockLength();
        int version = header.version();
        switch (header.templateId()) {
            case IntentsDecoder.TEMPLATE_ID -> onIntents(intents.wrap(buffer, at, block, version));
            case SuccessesDecoder.TEMPLATE_ID -> onSuccesses(successes.wrap(buffer, at, block, version));
            case DeliveriesDecoder.TEMPLATE_ID -> {
                if (dossiers.areWanted()) {
                    onDeliveries(deliveries.wrap(buffer, at, block, version));
                }
            }
            case IntentDecoder.TEMPLATE_ID -> onIntent(intent.wrap(buffer, at, block, version));
            case SettledDecoder.TEMPLATE_ID -> onSettled(settled.wrap(buffer, at, block, version));
            case DeliveredDecoder.TEMPLATE_ID -> {
                if (dossiers.areWanted()) {
                    onDelivered(delivered.wrap(buffer, at, block, version));
                }
            }
            case RetriedDecoder.TEMPLATE_ID -> onRetried(retried.wrap(buffer, at, block, version));
            case EndedDecoder.TEMPLATE_ID -> onEnded(ended.wrap(buffer, at, block, version));
            case TextIntentDecoder.TEMPLATE_ID -> onTextIntent(textIntent.wrap(buffer, at, block, version));
            case TextEndedDecoder.TEMPLATE_ID -> onTextEnded(new TextEndedDecoder().wrap(buffer, at, block, version));
            case KeyNamedDecoder.TEMPLATE_ID -> onBroughtBack(new KeyNamedDecoder().wrap(buffer, at, block, version));
            case ArmedDecoder.TEMPLATE_ID -> onArmed(new ArmedDecoder().wrap(buffer, at, block, version));
            case FindingDecoder.TEMPLATE_ID -> onFinding(new FindingDecoder().wrap(buffer, at, block, version));
            case ConnectedDecoder.TEMPLATE_ID -> onConnected(new ConnectedDecoder().wrap(buffer, at, block, version));
            case GapFoundDecoder.TEMPLATE_ID ->
                onGap(new GapFoundDecoder().wrap(buffer, at, block, version).evidence());
            case DeviceMetDecoder.TEMPLATE_ID -> onDeviceMet(new DeviceMetDecoder().wrap(buffer, at, block, version));
            case StreamSharedDecoder.TEMPLATE_ID ->
                onStreamShared(new StreamSharedDecoder().wrap(buffer, at, block, version));
            case RecoveryDecoder.TEMPLATE_ID -> onRecovery(new RecoveryDecoder().wrap(buffer, at, block, version));
            default -> {
                // It names something, or concerns the ledger alone.
            }
        }
    }

    private void onIntents(IntentsDecoder record) {
        tally.intents += host.runLength();
        Track track = track(record.stream());
        if (track == null) {
            return;
        }
        track.setKind(KeyKind.ofCode(record.keyKind()));
        if (!followsEachKey(track)) {
            return;
        }
        RunReader run = entries.wrap(record.buffer(), record.limit());
        while (run.next()) {
            dropRefusal(track, run.keyHigh(), run.keyLow());
            if (track.dossier(run.keyHigh(), run.keyLow()) instanceof HostDossier dossier) {
                DirectBuffer payload = new UnsafeBuffer(run.bytes(), run.offset(), run.length());
                dossier.onIntent(record.operation(), payload, record.deadlineInNs(), record.startWithinNs());
            }
        }
    }

    private void onSuccesses(SuccessesDecoder record) {
        int count = host.runLength();
        tally.timeline.add(Outcome.EXECUTED, count);
        tally.latencies.add(record.latencyNs(), count);
        tally.requests += count;
        Track track = track(record.stream());
        if (track == null || !followsEachKey(track)) {
            return;
        }
        RunReader run = entries.wrap(record.buffer(), record.limit());
        for (int index = 0; run.next(); index++) {
            dropRefusal(track, run.keyHigh(), run.keyLow());
            announce(track, run.keyHigh(), run.keyLow());
            if (track.dossier(run.keyHigh(), run.keyLow()) instanceof HostDossier dossier) {
                dossier.onSettled(News.of(record, index));
                if (record.delivered() == Switch.ON) {
                    dossier.onDelivered();
                }
            }
        }
    }

    /** If not, the ledger's pass over a run is the only one. */
    private boolean followsEachKey(Track track) {
        return news != null || track.watches.size() > 0 || !track.textWatches.isEmpty() || track.refusals.size() > 0;
    }

    private void onDeliveries(DeliveriesDecoder record) {
        RunReader run = entries.wrap(record.buffer(), record.limit());
        while (run.next()) {
            if (dossier(record.stream(), run.keyHigh(), run.keyLow()) instanceof HostDossier dossier) {
                dossier.onDelivered();
            }
        }
    }

    private void onIntent(IntentDecoder record) {
        tally.intents++;
        Track track = track(record.stream());
        if (track != null) {
            track.setKind(KeyKind.ofCode(record.keyKind()));
            dropRefusal(track, record.keyHigh(), record.keyLow());
            if (track.dossier(record.keyHigh(), record.keyLow()) instanceof HostDossier dossier) {
                int at = record.limit() + IntentDecoder.payloadHeaderLength();
                DirectBuffer payload = new UnsafeBuffer(record.buffer(), at, record.payloadLength());
                dossier.onIntent(record.operation(), payload, record.deadlineInNs(), record.startWithinNs());
            }
        }
    }

    private void onTextIntent(TextIntentDecoder record) {
        tally.intents++;
        if (enterWindow(record.stream(), record.number()) instanceof HostDossier dossier) {
            record.skipText();
            int at = record.limit() + TextIntentDecoder.payloadHeaderLength();
            DirectBuffer payload = new UnsafeBuffer(record.buffer(), at, record.payloadLength());
            dossier.onIntent(record.operation(), payload, record.deadlineInNs(), record.startWithinNs());
        }
    }

    private void onBroughtBack(KeyNamedDecoder record) {
        if (enterWindow(record.stream(), record.number()) instanceof HostDossier dossier) {
            dossier.takeState();
        }
    }

    /** A text key has taken a number. Returns its dossier, if its story was asked for. */
    private @Nullable Dossier enterWindow(int stream, long number) {
        Track track = track(stream);
        KeyedRecord record = track == null ? null : track.keys.find(0, number);
        Key text = record == null ? null : Track.textOf(record);
        if (track == null || text == null) {
            return null;
        }
        dropRefusal(track, text);
        return track.textWatches.get(text);
    }

    private void onTextEnded(TextEndedDecoder record) {
        Outcome outcome = Outcome.ofCode(record.outcome());
        Reason reason = Reason.ofCode(record.reason());
        tally.timeline.add(outcome);
        tally.latencies.add(record.latencyNs(), 1);
        Track track = track(record.stream());
        if (track == null) {
            return;
        }
        Key text = Key.text(record.text());
        // Any other answer may have come from the index, or before it was asked, and so is no news of the key.
        boolean isNews =
                outcome == Outcome.NOT_EXECUTED || reason == Reason.JOURNAL_GAP || reason == Reason.STREAM_TAKEN;
        if (isNews && requireNonNull(track.onHost).findText(text) == null) {
            refuse(track, text, outcome, reason, record.operation(), record.status());
        }
        if (track.textWatches.get(text) instanceof HostDossier dossier) {
            int at = record.limit() + TextEndedDecoder.payloadHeaderLength();
            DirectBuffer payload = new UnsafeBuffer(record.buffer(), at, record.payloadLength());
            dossier.onEnded(record.operation(), payload, outcome, reason);
        }
    }

    private void onSettled(SettledDecoder record) {
        if (!record.flags().resolution()) {
            tally.timeline.add(Outcome.ofCode(record.outcome()));
            tally.latencies.add(record.latencyNs(), 1);
            tally.requests += record.firstRequestId() == 0 ? 0 : 1;
        }
        Track track = track(record.stream());
        if (track != null) {
            dropRefusal(track, record.keyHigh(), record.keyLow());
            announce(track, record.keyHigh(), record.keyLow());
            if (track.dossier(record.keyHigh(), record.keyLow()) instanceof HostDossier dossier) {
                dossier.onSettled(News.of(record));
                if (record.flags().delivered()) {
                    dossier.onDelivered();
                }
            }
        }
    }

    private void onFinding(FindingDecoder record) {
        Track track = track(record.stream());
        if (track != null) {
            dropRefusal(track, record.keyHigh(), record.keyLow());
            announce(track, record.keyHigh(), record.keyLow());
            if (track.dossier(record.keyHigh(), record.keyLow()) instanceof HostDossier dossier) {
                dossier.onFinding(Outcome.ofCode(record.outcome()), record.note());
            }
        }
    }

    private void onEnded(EndedDecoder record) {
        Outcome outcome = Outcome.ofCode(record.outcome());
        tally.timeline.add(outcome);
        tally.latencies.add(record.latencyNs(), 1);
        Track track = track(record.stream());
        KeyKind kind = KeyKind.ofCode(record.keyKind());
        if (track == null) {
            return;
        }
        if (kind == KeyKind.NONE) {
            track.counts.keyless++;
            return;
        }
        long high = record.keyHigh();
        long low = record.keyLow();
        boolean unrecorded = track.keys.find(high, low) == null && !track.keys.isAtOrBelowFloor(high, low);
        if (unrecorded) {
            if (track.label().kind() == KeyKind.NONE) {
                track.setKind(kind);
            }
            refuse(track, high, low, outcome, Reason.ofCode(record.reason()), record.operation(), record.status());
        }
        if (track.dossier(high, low) instanceof HostDossier dossier) {
            int at = record.limit() + EndedDecoder.payloadHeaderLength();
            DirectBuffer payload = new UnsafeBuffer(record.buffer(), at, record.payloadLength());
            dossier.onEnded(record.operation(), payload, outcome, Reason.ofCode(record.reason()));
        }
    }

    private void onDelivered(DeliveredDecoder record) {
        if (dossier(record.stream(), record.keyHigh(), record.keyLow()) instanceof HostDossier dossier) {
            dossier.onDelivered();
        }
    }

    private void onRetried(RetriedDecoder record) {
        tally.requests++;
        if (dossier(record.stream(), record.keyHigh(), record.keyLow()) instanceof HostDossier dossier) {
            dossier.onRetried(record);
        }
    }

    private void onArmed(ArmedDecoder record) {
        if (dossier(record.stream(), record.keyHigh(), record.keyLow()) instanceof HostDossier dossier) {
            dossier.onArmed(record.memoryId());
        }
    }

    private @Nullable Dossier dossier(int stream, long high, long low) {
        Track track = track(stream);
        return track == null ? null : track.dossier(high, low);
    }

    private void onConnected(ConnectedDecoder record) {
        String device = deviceName(record.device());
        Connection now = new Connection(record.generation(), record.bootId(), record.storeId());
        Connection before = connections.put(device, now);
        String change = "";
        if (before != null && before.bootId != now.bootId) {
            change = before.storeId == now.storeId ? "; the device has restarted" : "; the device has a new store";
        }
        tally.onConnected(device, time());
        dossiers.forDevice(device, HostDossier::onConnected);
        incident(
                device,
                "CONNECTED",
                "connection " + now.generation + ", boot " + Wording.id(now.bootId) + ", store "
                        + Wording.id(now.storeId) + change);
    }

    private void onDeviceMet(DeviceMetDecoder record) {
        if (record.rolledBack() == Switch.ON) {
            dossiers.forDevice(deviceName(record.device()), HostDossier::onDeviceRolledBack);
            incident(deviceName(record.device()), "ROLLED_BACK", "its store lacks records that it had flushed");
        } else if (record.replaced() == Switch.ON) {
            incident(deviceName(record.device()), "REPLACED", "other hardware has taken its place");
        }
    }

    private void onStreamShared(StreamSharedDecoder record) {
        if (record.gap() == Switch.ON) {
            String stream = record.stream();
            sharedStreams.add(List.of(deviceName(record.device()), stream));
            incident(
                    deviceName(record.device()),
                    "STREAM_SHARED",
                    "another journal has used " + (stream.isEmpty() ? "its streams" : "stream " + stream));
        }
    }

    private void onRecovery(RecoveryDecoder record) {
        String device = deviceName(record.device());
        short code = record.step();
        String evidence = record.evidence();
        if (code == RecoveryStep.DISCONNECTED.code()) {
            tally.onDisconnected(device, time(), evidence);
            dossiers.forDevice(device, HostDossier::onDisconnected);
        }
        String step = Arrays.stream(RecoveryStep.values())
                .filter(known -> known.code() == code)
                .map(RecoveryStep::name)
                .findAny()
                .orElse("STEP_" + code);
        incident(device, step, evidence);
    }

    /** The device's latest connection, if that is in retained history. */
    @Nullable
    Connection connection(String device) {
        return connections.get(device);
    }

    boolean hasMet(String device, long storeId) {
        Connection latest = connections.get(device);
        return latest != null && latest.storeId == storeId;
    }

    boolean wasShared(String device, String stream) {
        return sharedStreams.contains(List.of(device, stream))
                || sharedStreams.contains(List.of(device, KnownDevice.ANY_STREAM))
                || isShared(device, stream);
    }

    /** Whether the stream has a gap that nobody has acknowledged. */
    boolean hasOpenGap(Track track) {
        return host.acceptedEpoch() != host.epoch() || isShared(track.device, track.stream);
    }

    /** Throws {@link dev.detent.log.JournalException} if the index is damaged. */
    Optional<IndexedKey> findInIndex(Store store, Track track, Key text) {
        return IndexedKey.find(store, host, requireNonNull(track.onHost), text);
    }

    private boolean isShared(String device, String stream) {
        return device(device).filter(found -> found.known().isShared(stream)).isPresent();
    }

    String address(String device) {
        return device(device).map(HostDevice::address).orElse("");
    }

    private Optional<HostDevice> device(String name) {
        return host.devices().stream()
                .filter(known -> known.name().equals(name))
                .findAny();
    }

    @Override
    @Nullable
    Track newTrack(int index) {
        if (index >= host.streams().size()) {
            return null;
        }
        HostStream stream = host.streams().get(index);
        Track track = new Track(stream, tally.of(stream.device().name(), stream.name()));
        track.setKind(stream.keyKind());
        return track;
    }

    @Override
    String deviceName(int index) {
        return index < host.devices().size() ? host.devices().get(index).name() : "lost-device-" + index;
    }

    @Override
    KeyOutcome describe(Track track, KeyedRecord record, @Nullable Ending ending) {
        HostKey key = (HostKey) record;
        Outcome recorded = key.outcome();
        Reason reason = key.reason();
        boolean resolvable = key.resolvable();
        if (recorded == null) {
            // Live. Only if its host is known to be dead does "not sent yet" mean "never sent".
            boolean dead = ending == Ending.CRASHED || ending == Ending.CLOSED;
            Abandonment end = Abandonment.of(key, hasOpenGap(track));
            recorded = dead ? end.outcome() : Outcome.UNKNOWN;
            reason = dead ? end.reason() : Reason.KEY_IN_FLIGHT;
            reason = precedesGap(key) ? Reason.JOURNAL_GAP : reason;
            resolvable = (key.inDoubt() || !dead) && key.memoryId() != HostKey.UNRECORDED;
        }
        boolean doubted = recorded == Outcome.NOT_EXECUTED && (mayBeOverturned(key, ending) || key.inDoubt());
        return new KeyOutcome(
                track.holdsText() ? track.label(requireNonNull(Track.textOf(key))) : track.label(),
                key.high(),
                key.low(),
                operation(key.operation()),
                doubted ? Outcome.UNKNOWN : recorded,
                recorded,
                doubted ? Reason.JOURNAL_GAP : reason,
                key.status(),
                key.result(),
                key.attempts(),
                resolvable,
                key.duplicate(),
                key.undelivered(),
                timeOf(key));
    }
}
