package dev.detent.ledger;

import dev.detent.api.Key;
import dev.detent.api.KeyKind;
import dev.detent.api.Outcome;
import dev.detent.api.RecoveryStep;
import dev.detent.api.Result;
import dev.detent.api.StreamKind;
import dev.detent.hotpath.ByteCopy;
import dev.detent.record.ArmedEncoder;
import dev.detent.record.BudgetsEncoder;
import dev.detent.record.ConnectedEncoder;
import dev.detent.record.DeliveriesEncoder;
import dev.detent.record.DeviceNamedEncoder;
import dev.detent.record.DeviceRetiredEncoder;
import dev.detent.record.EndedEncoder;
import dev.detent.record.EpochAcceptedEncoder;
import dev.detent.record.FindingEncoder;
import dev.detent.record.GapFoundEncoder;
import dev.detent.record.IndexedEncoder;
import dev.detent.record.IntentsEncoder;
import dev.detent.record.KeyNamedEncoder;
import dev.detent.record.KeyStateEncoder;
import dev.detent.record.KeysPassedEncoder;
import dev.detent.record.RecipeGateEncoder;
import dev.detent.record.RecoveryEncoder;
import dev.detent.record.RetriedEncoder;
import dev.detent.record.SettledEncoder;
import dev.detent.record.SuccessesEncoder;
import dev.detent.record.TextEndedEncoder;
import dev.detent.record.TextIntentEncoder;
import dev.detent.record.TextStreamEncoder;
import dev.detent.record.UnindexedEncoder;
import dev.detent.record.WindowSizedEncoder;
import dev.detent.run.RunWriter;
import dev.detent.store.Index;

/** Writes the host's records. The schema says what each one means. */
public final class HostRecorder extends Recorder {
    private final IntentsEncoder intents = new IntentsEncoder();
    private final SuccessesEncoder successes = new SuccessesEncoder();
    private final ArmedEncoder armed = new ArmedEncoder();
    private final RetriedEncoder retried = new RetriedEncoder();
    private final SettledEncoder settled = new SettledEncoder();
    private final DeliveriesEncoder deliveries = new DeliveriesEncoder();
    private final EndedEncoder ended = new EndedEncoder();
    private final RecipeGateEncoder gate = new RecipeGateEncoder();
    private final KeyStateEncoder keyState = new KeyStateEncoder();
    private final KeysPassedEncoder keysPassed = new KeysPassedEncoder();
    private final TextIntentEncoder textIntent = new TextIntentEncoder();
    private final RunWriter entries = new RunWriter();
    private final ByteCopy result = new ByteCopy();

    public HostRecorder(JournalOutput output) {
        super(output);
    }

    HostRecorder(CheckpointOutput output) {
        super(output);
    }

    public void epochAccepted(long epoch) {
        add(new EpochAcceptedEncoder()
                .wrapAndApplyHeader(buffer, claim(0), header)
                .epoch(epoch)
                .limit());
    }

    public void gapFound(String evidence) {
        add(new GapFoundEncoder()
                .wrapAndApplyHeader(buffer, claim(evidence), header)
                .evidence(clip(evidence))
                .limit());
    }

    public void windowSized(int keys) {
        add(new WindowSizedEncoder()
                .wrapAndApplyHeader(buffer, claim(0), header)
                .keys(keys)
                .limit());
    }

    public void deviceRetired(HostDevice device) {
        add(new DeviceRetiredEncoder()
                .wrapAndApplyHeader(buffer, claim(0), header)
                .device(device.index())
                .limit());
    }

    public void deviceNamed(int device, String name, String address) {
        add(new DeviceNamedEncoder()
                .wrapAndApplyHeader(buffer, claim(3 * (name.length() + address.length())), header)
                .device(device)
                .name(name)
                .address(address)
                .limit());
    }

    public void streamNamed(int stream, HostDevice device, StreamKind kind, String name) {
        streamNamed(stream, device.index(), kind.code(), name);
    }

    public void connected(HostDevice device, long generation, long bootId, long storeId) {
        add(new ConnectedEncoder()
                .wrapAndApplyHeader(buffer, claim(0), header)
                .device(device.index())
                .generation(generation)
                .bootId(bootId)
                .storeId(storeId)
                .limit());
    }

    public void recovery(HostDevice device, RecoveryStep step, String evidence) {
        add(new RecoveryEncoder()
                .wrapAndApplyHeader(buffer, claim(evidence), header)
                .device(device.index())
                .step(step.code())
                .evidence(clip(evidence))
                .limit());
    }

    public void budgets(HostDevice device, Spending resets, Spending systemActions, boolean owesSystemAction) {
        add(new BudgetsEncoder()
                .wrapAndApplyHeader(buffer, claim(0), header)
                .device(device.index())
                .resets(resets.tries())
                .systemActions(systemActions.tries())
                .resetsEarnedBack(asSwitch(resets.earnedBack()))
                .systemActionsEarnedBack(asSwitch(systemActions.earnedBack()))
                .owesSystemAction(asSwitch(owesSystemAction))
                .limit());
    }

    /** Applies an intent of the first command's run to its key's record. {@link #intents} must follow before the next commit. */
    public void intend(
            HostStream stream, HostKey key, long fingerprint, Submission first, long memoryId, long startWithinNs) {
        stream.toChange(key).intend(fingerprint, memoryId, startWithinNs, first.operationIndex(), first.once());
    }

    /**
     * Writes the intents that {@link #intend} has applied, of a command and its followers.
     *
     * @param entryBytes the most that their entries take up
     */
    public void intents(HostStream stream, Submission first, int entryBytes, long memoryId, long startWithinNs) {
        intents.wrapAndApplyHeader(buffer, claim(entryBytes), header).stream(stream.index())
                .nameHash(first.nameHash())
                .memoryId(memoryId)
                .startWithinNs(startWithinNs)
                .deadlineInNs(first.deadlineNs() - first.admittedNs())
                .operation(first.operationIndex())
                .keyKind(first.keyKind().code())
                .once(asSwitch(first.once()));
        stream.noteKeyKind(first.keyKind().code());
        entries.begin(buffer.byteArray(), intents.limit());
        first.addEntriesTo(entries);
        addApplied(entries.finish());
    }

    /** The same for a text key, which has the record of its number. */
    public void textIntent(HostStream stream, Submission command, Key key, long memoryId, long startWithinNs) {
        ByteCopy payload = command.payload();
        textIntent.wrapAndApplyHeader(buffer, claim(Key.MAX_TEXT_BYTES + payload.length()), header).stream(
                        stream.index())
                .number(command.keyLow())
                .fingerprint(command.fingerprint())
                .memoryId(memoryId)
                .startWithinNs(startWithinNs)
                .deadlineInNs(command.deadlineNs() - command.admittedNs())
                .operation(command.operationIndex())
                .once(asSwitch(command.once()))
                .text(key.text())
                .putPayload(payload.array(), 0, payload.length());
        stream.name(command.keyRecord(), key);
        addApplied(textIntent.limit());
    }

    public void textStream(HostStream stream, long lastNumber, boolean behind) {
        add(new TextStreamEncoder()
                .wrapAndApplyHeader(buffer, claim(0), header).stream(stream.index())
                        .lastNumber(lastNumber)
                        .behind(asSwitch(behind))
                        .limit());
    }

    /** Brings a text key back into its window, under a number that has no record there. */
    public void restored(HostStream stream, IndexedKey indexed, long number, int operation) {
        indexed.state().setOperation(operation);
        keyState(stream, indexed.state(), 0, number);
        keyNamed(stream, number, indexed.key());
    }

    public void indexed(long instalments, int keys) {
        add(new IndexedEncoder()
                .wrapAndApplyHeader(buffer, claim(0), header)
                .instalments(instalments)
                .keys(keys)
                .limit());
    }

    void unindexed(Index.Entry entry) {
        add(new UnindexedEncoder()
                .wrapAndApplyHeader(buffer, claim(entry.value().length), header)
                .idHigh(entry.id().high())
                .idLow(entry.id().low())
                .putEntry(entry.value(), 0, entry.value().length)
                .limit());
    }

    /**
     * Opens a record of successes, and returns the writer that takes their keys and results. No other record may be written
     * until {@link #endRun}, and each must be {@linkplain #applySuccess applied} before the next commit.
     */
    public RunWriter beginSuccesses(HostStream stream, int entryBytes, Settlement shared) {
        successes.wrapAndApplyHeader(buffer, claim(entryBytes), header).stream(stream.index())
                .latencyNs(shared.latencyNs)
                .firstRequestId(shared.firstRequestId)
                .firstSentAfterNs(shared.firstSentAfterNs)
                .delivered(asSwitch(shared.delivered));
        entries.begin(buffer.byteArray(), successes.limit());
        return entries;
    }

    public void applySuccess(HostStream stream, HostKey key, byte[] result, int offset, int length, boolean delivered) {
        stream.toChange(key).succeed(delivered);
        key.setContent(result, offset, length);
    }

    /** Opens a run for {@link #delivery}. No other record may be written until {@link #endRun}. */
    public void beginDeliveries(HostStream stream, int mostKeys) {
        deliveries.wrapAndApplyHeader(buffer, claimKeys(mostKeys), header).stream(stream.index());
        entries.begin(buffer.byteArray(), deliveries.limit());
    }

    public void delivery(HostStream stream, HostKey key) {
        entries.claim(key.high(), key.low(), 0);
        stream.toChange(key).deliver();
    }

    public void endRun() {
        addApplied(entries.finish());
    }

    private int claimKeys(int count) {
        return claim(count * RunWriter.MAX_OVERHEAD);
    }

    public void armed(HostStream stream, HostKey key, long memoryId) {
        add(armed.wrapAndApplyHeader(buffer, claim(0), header).stream(stream.index())
                .keyHigh(key.high())
                .keyLow(key.low())
                .memoryId(memoryId)
                .limit());
    }

    public void retried(HostStream stream, HostKey key, long requestId, long remainingNs, short question) {
        add(retried.wrapAndApplyHeader(buffer, claim(0), header).stream(stream.index())
                .keyHigh(key.high())
                .keyLow(key.low())
                .requestId(requestId)
                .remainingNs(remainingNs)
                .question(question)
                .limit());
    }

    public void settled(HostStream stream, HostKey key, Settlement news, ByteCopy result) {
        settled.wrapAndApplyHeader(buffer, claim(result.length()), header).stream(stream.index())
                .keyHigh(key.high())
                .keyLow(key.low())
                .memoryId(news.memoryId)
                .latencyNs(news.latencyNs)
                .firstRequestId(news.firstRequestId)
                .firstSentAfterNs(news.firstSentAfterNs)
                .status(news.status)
                .attempts(news.attempts)
                .outcome(news.outcome)
                .reason(news.reason)
                .putResult(result.array(), 0, result.length());
        byte flags = news.flags();
        buffer.putByte(settled.offset() + SettledEncoder.flagsEncodingOffset(), flags);
        add(settled.limit());
    }

    public void ended(HostStream stream, Submission command, Result result, long latencyNs) {
        ByteCopy payload = command.payload();
        addApplied(ended.wrapAndApplyHeader(buffer, claim(payload.length()), header).stream(stream.index())
                .keyHigh(command.keyHigh())
                .keyLow(command.keyLow())
                .latencyNs(latencyNs)
                .status(result.status())
                .attempts(result.attempts())
                .operation(command.operationIndex())
                .keyKind(command.keyKind().code())
                .outcome(result.outcome().code())
                .reason(result.reason().code())
                .putPayload(payload.array(), 0, payload.length())
                .limit());
    }

    public void textEnded(HostStream stream, Submission command, Result result, long latencyNs) {
        ByteCopy payload = command.payload();
        addApplied(new TextEndedEncoder()
                .wrapAndApplyHeader(buffer, claim(Key.MAX_TEXT_BYTES + payload.length()), header).stream(stream.index())
                        .latencyNs(latencyNs)
                        .status(result.status())
                        .attempts(result.attempts())
                        .operation(command.operationIndex())
                        .outcome(result.outcome().code())
                        .reason(result.reason().code())
                        .text(command.keyText())
                        .putPayload(payload.array(), 0, payload.length())
                        .limit());
    }

    public void finding(HostStream stream, HostKey key, Outcome outcome, String note) {
        add(new FindingEncoder()
                .wrapAndApplyHeader(buffer, claim(note), header).stream(stream.index())
                        .keyHigh(key.high())
                        .keyLow(key.low())
                        .outcome(outcome.code())
                        .note(clip(note))
                        .limit());
    }

    public void gateShut(HostStream stream, KeyKind kind, long keyHigh, long keyLow, long bootId) {
        gate(stream, true, kind, keyHigh, keyLow, bootId);
    }

    public void gateOpened(HostStream stream, long bootId) {
        gate(stream, false, KeyKind.NONE, 0, 0, bootId);
    }

    void gate(HostStream stream, boolean shut, KeyKind kind, long keyHigh, long keyLow, long bootId) {
        add(gate.wrapAndApplyHeader(buffer, claim(0), header).stream(stream.index())
                .keyHigh(keyHigh)
                .keyLow(keyLow)
                .bootId(bootId)
                .shut(asSwitch(shut))
                .keyKind(kind.code())
                .limit());
    }

    public void keyPassed(HostStream stream, long high, long low) {
        keysPassed.wrapAndApplyHeader(buffer, claimKeys(1), header).stream(stream.index());
        entries.begin(buffer.byteArray(), keysPassed.limit());
        entries.claim(high, low, 0);
        add(entries.finish());
    }

    void keysPassed(HostStream stream) {
        PassedKeys passed = stream.passedKeys();
        if (passed != null && passed.size() > 0) {
            keysPassed.wrapAndApplyHeader(buffer, claimKeys(passed.size()), header).stream(stream.index());
            entries.begin(buffer.byteArray(), keysPassed.limit());
            for (int age = 0; age < passed.size(); age++) {
                entries.claim(passed.high(age), passed.low(age), 0);
            }
            endRun();
        }
    }

    void keyState(HostStream stream, HostKey key) {
        keyState(stream, key, key.high(), key.low());
        Key text = key.textKey();
        if (text != null) {
            keyNamed(stream, key.low(), text);
        }
    }

    private void keyNamed(HostStream stream, long number, Key key) {
        add(new KeyNamedEncoder()
                .wrapAndApplyHeader(buffer, claim(key.text()), header).stream(stream.index())
                        .number(number)
                        .text(key.text())
                        .limit());
    }

    private void keyState(HostStream stream, HostKey key, long high, long low) {
        Outcome outcome = key.outcome();
        key.copyContentTo(result);
        keyState.wrapAndApplyHeader(buffer, claim(result.length()), header).stream(stream.index())
                .keyHigh(high)
                .keyLow(low)
                .fingerprint(key.fingerprint())
                .memoryId(key.memoryId())
                .startWithinNs(key.startWithinNs())
                .status(key.status())
                .attempts(key.attempts())
                .operation(key.operation())
                .keyKind(stream.keyKind().code())
                .outcome(outcome == null ? HostKey.LIVE : outcome.code())
                .reason(key.reason().code());
        keyState.flags()
                .clear()
                .once(key.once())
                .listed(key.listed())
                .resolvable(key.resolvable())
                .undelivered(key.undelivered())
                .overruled(key.overruled());
        add(keyState.putResult(result.array(), 0, result.length()).limit());
    }
}
