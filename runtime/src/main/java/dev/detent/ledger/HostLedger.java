package dev.detent.ledger;

import dev.detent.api.Key;
import dev.detent.api.KeyKind;
import dev.detent.api.Outcome;
import dev.detent.api.Reason;
import dev.detent.api.StreamKind;
import dev.detent.log.RecordHandler;
import dev.detent.record.ArmedDecoder;
import dev.detent.record.BudgetsDecoder;
import dev.detent.record.ConnectedDecoder;
import dev.detent.record.DeliveredDecoder;
import dev.detent.record.DeliveriesDecoder;
import dev.detent.record.DeviceHeardDecoder;
import dev.detent.record.DeviceMetDecoder;
import dev.detent.record.DeviceNamedDecoder;
import dev.detent.record.DeviceRetiredDecoder;
import dev.detent.record.EndedDecoder;
import dev.detent.record.EpochAcceptedDecoder;
import dev.detent.record.FindingDecoder;
import dev.detent.record.ForgotDecoder;
import dev.detent.record.GapFoundDecoder;
import dev.detent.record.IntentDecoder;
import dev.detent.record.IntentsDecoder;
import dev.detent.record.KeyStateDecoder;
import dev.detent.record.KeysPassedDecoder;
import dev.detent.record.RecipeGateDecoder;
import dev.detent.record.RecoveryDecoder;
import dev.detent.record.RetriedDecoder;
import dev.detent.record.SettledDecoder;
import dev.detent.record.StreamNamedDecoder;
import dev.detent.record.StreamSharedDecoder;
import dev.detent.record.SuccessesDecoder;
import dev.detent.record.Switch;
import dev.detent.record.TextIntentDecoder;
import dev.detent.record.WindowSizedDecoder;
import dev.detent.run.Fingerprint;
import dev.detent.run.RunReader;
import dev.detent.window.KeyWindow;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.agrona.DirectBuffer;

/** The host's durable state. The live engine, crash recovery, checkpoints and replay all build it by this code. */
public final class HostLedger extends BaseLedger {
    /** Stands in for the accepted epoch once a gap is found within it. */
    private static final long NO_EPOCH = -1;

    private static final int KEYS_PER_CHECKPOINT_STEP = 16;

    private final DeviceHeardDecoder heard = new DeviceHeardDecoder();
    private final IntentDecoder intent = new IntentDecoder();
    private final IntentsDecoder intents = new IntentsDecoder();
    private final SuccessesDecoder successes = new SuccessesDecoder();
    private final DeliveriesDecoder deliveries = new DeliveriesDecoder();
    private final RunReader entries = new RunReader();
    private final ArmedDecoder armed = new ArmedDecoder();
    private final SettledDecoder settled = new SettledDecoder();
    private final DeliveredDecoder delivered = new DeliveredDecoder();
    private final RecipeGateDecoder gate = new RecipeGateDecoder();
    private final KeyStateDecoder keyState = new KeyStateDecoder();
    private final List<HostDevice> devices = new ArrayList<>();
    private final List<HostStream> streams = new ArrayList<>();
    private final TextRecords texts;
    private final DeviceLookup lookup = new DeviceLookup();
    private final CheckpointOutput checkpointOutput = new CheckpointOutput();
    private final HostRecorder checkpointRecorder = new HostRecorder(checkpointOutput);
    private final Checkpoint checkpointSteps = this::checkpointStep;
    private final boolean hashesPayloads;

    /** The streams whose keys the checkpoint under way still lacks. */
    private int nextStreamToCheckpoint;

    private int streamsToCheckpoint;
    private long acceptedEpoch;
    private int window;
    private Spending systemActions = Spending.NONE;
    private int runLength;

    public HostLedger() {
        this(true, true);
    }

    private HostLedger(boolean hashesPayloads, boolean feedsIndex) {
        this.hashesPayloads = hashesPayloads;
        texts = new TextRecords(this::stream, feedsIndex);
    }

    /**
     * For a reader that sees each key leave its window, and so needs no index entry made of it. Such a ledger must not be
     * checkpointed. Without fingerprints, it also saves hashing every payload.
     */
    public static HostLedger forReplay(boolean withFingerprints) {
        return new HostLedger(withFingerprints, false);
    }

    /** How many keys the Intents or Successes record that was applied last holds. */
    public int runLength() {
        return runLength;
    }

    public List<HostDevice> devices() {
        return devices;
    }

    public DeviceLookup lookup() {
        return lookup;
    }

    public List<HostStream> streams() {
        return streams;
    }

    public UnindexedKeys unindexed() {
        return texts.unindexed();
    }

    @Override
    public long indexInstalments() {
        return unindexed().instalments();
    }

    /** If this is not the journal's epoch, records may be missing, and nobody has acknowledged that. */
    public long acceptedEpoch() {
        return acceptedEpoch;
    }

    /** Whether the journal, in this epoch, may have lost records without anybody having acknowledged that. */
    boolean hasGap(long journalEpoch) {
        return acceptedEpoch != journalEpoch;
    }

    /** The same for one stream, which also has a gap once another journal has used it. */
    public boolean hasGapIn(HostStream stream, long journalEpoch) {
        return hasGap(journalEpoch) || stream.device().known().isShared(stream.name());
    }

    /** How many keys each stream was last told to remember, or 0 if the journal does not say. */
    public int window() {
        return window;
    }

    public Spending systemActions() {
        return systemActions;
    }

    @Override
    boolean apply(int template, DirectBuffer buffer, int at, int block, int version) {
        switch (template) {
            case IntentsDecoder.TEMPLATE_ID -> onIntents(intents.wrap(buffer, at, block, version));
            case SuccessesDecoder.TEMPLATE_ID -> onSuccesses(successes.wrap(buffer, at, block, version));
            case DeliveriesDecoder.TEMPLATE_ID -> onDeliveries(deliveries.wrap(buffer, at, block, version));
            case IntentDecoder.TEMPLATE_ID -> onIntent(intent.wrap(buffer, at, block, version));
            case SettledDecoder.TEMPLATE_ID -> onSettled(settled.wrap(buffer, at, block, version));
            case DeliveredDecoder.TEMPLATE_ID -> onDelivered(delivered.wrap(buffer, at, block, version));
            case ArmedDecoder.TEMPLATE_ID -> onArmed(armed.wrap(buffer, at, block, version));
            case RecipeGateDecoder.TEMPLATE_ID ->
                stream(gate.wrap(buffer, at, block, version).stream()).apply(gate);
            case KeyStateDecoder.TEMPLATE_ID -> onKeyState(keyState.wrap(buffer, at, block, version));
            case FindingDecoder.TEMPLATE_ID -> onFinding(new FindingDecoder().wrap(buffer, at, block, version));
            case BudgetsDecoder.TEMPLATE_ID -> onBudgets(new BudgetsDecoder().wrap(buffer, at, block, version));
            case DeviceNamedDecoder.TEMPLATE_ID ->
                onDeviceNamed(new DeviceNamedDecoder().wrap(buffer, at, block, version));
            case DeviceRetiredDecoder.TEMPLATE_ID ->
                device(new DeviceRetiredDecoder()
                                .wrap(buffer, at, block, version)
                                .device())
                        .onRetired();
            case EpochAcceptedDecoder.TEMPLATE_ID ->
                acceptedEpoch = new EpochAcceptedDecoder()
                        .wrap(buffer, at, block, version)
                        .epoch();
            case DeviceHeardDecoder.TEMPLATE_ID ->
                device(heard.wrap(buffer, at, block, version).device()).known().apply(heard);
            case DeviceMetDecoder.TEMPLATE_ID -> onDeviceMet(new DeviceMetDecoder().wrap(buffer, at, block, version));
            case StreamSharedDecoder.TEMPLATE_ID ->
                onStreamShared(new StreamSharedDecoder().wrap(buffer, at, block, version));
            case WindowSizedDecoder.TEMPLATE_ID ->
                window = new WindowSizedDecoder()
                        .wrap(buffer, at, block, version)
                        .keys();
            case GapFoundDecoder.TEMPLATE_ID -> {
                acceptedEpoch = NO_EPOCH;
                onNewEpoch();
            }
            case EndedDecoder.TEMPLATE_ID,
                    RetriedDecoder.TEMPLATE_ID,
                    ConnectedDecoder.TEMPLATE_ID,
                    RecoveryDecoder.TEMPLATE_ID -> {
                // History only.
            }
            case TextIntentDecoder.TEMPLATE_ID -> stamp(texts.onIntent(buffer, at, block, version));
            case KeysPassedDecoder.TEMPLATE_ID ->
                onKeysPassed(new KeysPassedDecoder().wrap(buffer, at, block, version));
            default -> {
                return texts.apply(template, buffer, at, block, version);
            }
        }
        return true;
    }

    private void onIntents(IntentsDecoder record) {
        HostStream stream = stream(record.stream());
        short keyKind = record.keyKind();
        long nameHash = record.nameHash();
        long memoryId = record.memoryId();
        long startWithinNs = record.startWithinNs();
        int operation = record.operation();
        boolean once = record.once() == Switch.ON;
        stream.noteKeyKind(keyKind);
        RunReader run = entries.wrap(record.buffer(), record.limit());
        for (runLength = 0; run.next(); runLength++) {
            long fingerprint = hashesPayloads
                    ? Fingerprint.of(nameHash, keyKind, run.bytes(), run.offset(), run.length())
                    : HostKey.LOST_FINGERPRINT;
            stamp(stream.toChange(stream.keys().findOrAdd(run.keyHigh(), run.keyLow())))
                    .intend(fingerprint, memoryId, startWithinNs, operation, once);
        }
    }

    private void onSuccesses(SuccessesDecoder record) {
        HostStream stream = stream(record.stream());
        boolean delivered = record.delivered() == Switch.ON;
        RunReader run = entries.wrap(record.buffer(), record.limit());
        for (runLength = 0; run.next(); runLength++) {
            HostKey key = stamp(key(stream, run.keyHigh(), run.keyLow()));
            key.succeed(delivered);
            key.setContent(run.bytes(), run.offset(), run.length());
        }
    }

    private void onDeliveries(DeliveriesDecoder record) {
        HostStream stream = stream(record.stream());
        RunReader run = entries.wrap(record.buffer(), record.limit());
        while (run.next()) {
            key(stream, run.keyHigh(), run.keyLow()).deliver();
        }
    }

    private void onIntent(IntentDecoder record) {
        HostStream stream = stream(record.stream());
        stream.noteKeyKind(record.keyKind());
        stamp(stream.toChange(stream.keys().findOrAdd(record.keyHigh(), record.keyLow())))
                .intend(
                        record.fingerprint(),
                        record.memoryId(),
                        record.startWithinNs(),
                        record.operation(),
                        record.once() == Switch.ON);
    }

    private void onArmed(ArmedDecoder record) {
        key(record.stream(), record.keyHigh(), record.keyLow()).arm(record.memoryId());
    }

    private void onSettled(SettledDecoder record) {
        short outcome = Outcome.ofCode(record.outcome()).code();
        short reason = Reason.ofCode(record.reason()).code();
        byte flags = (byte) record.flags().getRaw();
        HostKey key = stamp(key(record.stream(), record.keyHigh(), record.keyLow()));
        key.settle(outcome, reason, record.status(), record.attempts(), record.memoryId(), flags);
        watchIfUnrun(stream(record.stream()), key);
        key.setContent(record.buffer(), record.limit() + SettledDecoder.resultHeaderLength(), record.resultLength());
    }

    private void onDelivered(DeliveredDecoder record) {
        key(record.stream(), record.keyHigh(), record.keyLow()).deliver();
    }

    private void onFinding(FindingDecoder record) {
        HostKey key = stamp(key(record.stream(), record.keyHigh(), record.keyLow()));
        key.takeFinding(Outcome.ofCode(record.outcome()));
        watchIfUnrun(stream(record.stream()), key);
    }

    private static void watchIfUnrun(HostStream stream, HostKey key) {
        if (isUnrun(key) && !stream.holdsText()) {
            stream.keepPassedKeys();
        }
    }

    private static boolean isUnrun(HostKey key) {
        return key.once() && key.outcome() == Outcome.NOT_EXECUTED;
    }

    @Override
    void onForgot(ForgotDecoder record) {
        HostStream stream = stream(record.stream());
        PassedKeys passed = stream.passedKeys();
        if (passed != null || stream.holdsText()) {
            KeyWindow<HostKey> keys = stream.keys();
            int rank = keys.rank(record.firstHigh(), record.firstLow());
            for (; rank < keys.size() && keys.at(rank).compareTo(record.lastHigh(), record.lastLow()) <= 0; rank++) {
                HostKey key = keys.at(rank);
                if (stream.holdsText()) {
                    texts.onLeaving(stream, key, operations());
                } else if (passed != null && isUnrun(key)) {
                    passed.add(key.high(), key.low());
                }
            }
        }
        super.onForgot(record);
    }

    private void onKeysPassed(KeysPassedDecoder record) {
        PassedKeys passed = stream(record.stream()).keepPassedKeys();
        for (RunReader run = entries.wrap(record.buffer(), record.limit()); run.next(); ) {
            passed.add(run.keyHigh(), run.keyLow());
        }
    }

    private void onKeyState(KeyStateDecoder record) {
        HostStream stream = stream(record.stream());
        stream.restoreKeyKind(KeyKind.ofCode(record.keyKind()));
        HostKey key = stream.keys().findOrAdd(record.keyHigh(), record.keyLow());
        key.restore(record);
        key.setContent(record.buffer(), record.limit() + KeyStateDecoder.resultHeaderLength(), record.resultLength());
        watchIfUnrun(stream, key);
    }

    private void onBudgets(BudgetsDecoder record) {
        device(record.device()).apply(record);
        systemActions = new Spending(record.systemActions(), record.systemActionsEarnedBack() == Switch.ON);
    }

    private void onDeviceMet(DeviceMetDecoder record) {
        HostDevice device = device(record.device());
        lookup.remove(device);
        long voided = device.known().apply(record);
        lookup.add(device);
        if (voided != 0) {
            forEachStream(device, KnownDevice.ANY_STREAM, stream -> {
                for (int i = 0; i < stream.keys().size(); i++) {
                    stream.toChange(stream.keys().at(i)).voidMemory(voided);
                }
            });
        }
    }

    private void onStreamShared(StreamSharedDecoder record) {
        HostDevice device = device(record.device());
        KnownDevice.Sharing sharing = new KnownDevice.Sharing(record.use(), record.bootId(), record.gap() == Switch.ON);
        String stream = record.stream();
        device.known().apply(stream, sharing);
        if (sharing.gap()) {
            forEachStream(device, stream, HostStream::allowForLostRecords);
        }
    }

    private void forEachStream(HostDevice device, String streamName, Consumer<HostStream> action) {
        for (HostStream stream : device.streams()) {
            if (streamName.equals(KnownDevice.ANY_STREAM) || streamName.equals(stream.name())) {
                action.accept(stream);
            }
        }
    }

    private void onDeviceNamed(DeviceNamedDecoder record) {
        int index = record.device();
        String name = record.name();
        if (index >= devices.size()) {
            reach(devices, index - 1, "device", this::addDevice);
            addDevice(name, index);
        }
        devices.get(index).onNamed(record.address());
    }

    @Override
    void onStreamNamed(StreamNamedDecoder record) {
        int index = record.stream();
        HostDevice device = device(record.device());
        reach(streams, index - 1, "stream", this::addLostStream);
        StreamKind kind = StreamKind.ofCode(record.kind());
        append(streams, index, new HostStream(index, device, record.name(), kind));
        device.add(streams.get(index));
    }

    @Override
    void onHalted(int device, boolean halted) {
        device(device).onHalted(halted);
    }

    @Override
    KeyWindow<HostKey> keysOf(int stream) {
        return stream(stream).keys();
    }

    private HostKey key(int stream, long high, long low) {
        return key(stream(stream), high, low);
    }

    /** The record that a journal record is about to change. */
    private HostKey key(HostStream stream, long high, long low) {
        HostKey key = stream.keys().find(high, low);
        if (key == null) {
            onMissing("a key of stream " + stream.index());
            key = stream.keys().findOrAdd(high, low);
            key.loseIntent();
        }
        return stream.toChange(key);
    }

    private HostStream stream(int index) {
        if (index >= streams.size()) {
            reach(streams, index, "stream", this::addLostStream);
        }
        return streams.get(index);
    }

    private HostDevice device(int index) {
        if (index >= devices.size()) {
            reach(devices, index, "device", this::addDevice);
        }
        return devices.get(index);
    }

    private void addDevice(String name, int index) {
        devices.add(new HostDevice(index, name));
    }

    /** It gets a device of its own, because a real one would say that it has no record in a stream of this name. */
    private void addLostStream(String name, int index) {
        HostDevice owner = new HostDevice(HostDevice.NO_INDEX, "device-of-" + name);
        streams.add(new HostStream(index, owner, name, StreamKind.ORDERED));
        owner.add(streams.get(index));
    }

    @Override
    void onNewEpoch() {
        for (HostStream stream : streams) {
            stream.shutGateAfterLoss();
            stream.allowForLostRecords();
        }
    }

    @Override
    void closeGaps() {
        List<HostKey> withoutIntent = new ArrayList<>();
        for (HostStream stream : streams) {
            if (stream.device().index() == HostDevice.NO_INDEX) {
                stream.device().setIndex(devices.size());
                devices.add(stream.device());
            }
            for (int i = 0; i < stream.keys().size(); i++) {
                HostKey key = stream.keys().at(i);
                reachOperation(key.operation());
                if (key.operation() == HostKey.LOST_OPERATION) {
                    withoutIntent.add(key);
                    if (stream.holdsText() && key.textKey() == null) {
                        stream.name(key, Key.text("lost-key-" + key.low()));
                    }
                }
            }
        }
        int anyOperation = operations().size();
        for (HostKey key : withoutIntent) {
            reachOperation(anyOperation);
            key.setOperation(anyOperation);
        }
        onNewEpoch();
        // The new journal's index has whatever is left of the old one.
        unindexed().onIndexed(0, 0);
    }

    @Override
    public Checkpoint beginCheckpoint(RecordHandler checkpoint) {
        checkpointOutput.sendTo(checkpoint);
        HostRecorder out = checkpointRecorder;
        checkpointNames(out);
        out.epochAccepted(acceptedEpoch);
        out.windowSized(window);
        for (HostDevice device : devices) {
            device.checkpoint(out, systemActions);
        }
        for (HostStream stream : streams) {
            out.streamNamed(stream.index(), stream.device(), stream.kind(), stream.name());
            out.floor(stream.index(), stream.keys());
            out.keysPassed(stream);
            if (stream.holdsText()) {
                out.textStream(stream, stream.lastNumber(), stream.isBehind());
            }
            stream.checkpointGate(out);
            stream.keys().beginSnapshot(key -> out.keyState(stream, key));
        }
        texts.beginCheckpoint(out);
        nextStreamToCheckpoint = 0;
        streamsToCheckpoint = streams.size();
        return checkpointSteps;
    }

    private boolean checkpointStep() {
        if (nextStreamToCheckpoint < streamsToCheckpoint
                && streams.get(nextStreamToCheckpoint).keys().snapshotStep(KEYS_PER_CHECKPOINT_STEP)) {
            nextStreamToCheckpoint++;
        }
        return nextStreamToCheckpoint == streamsToCheckpoint
                && texts.checkpointStep(checkpointRecorder, KEYS_PER_CHECKPOINT_STEP);
    }
}
