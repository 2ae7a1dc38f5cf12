package dev.detent.inspect;

import static java.util.Objects.requireNonNull;

import dev.detent.api.Key;
import dev.detent.api.KeyKind;
import dev.detent.api.Outcome;
import dev.detent.api.Reason;
import dev.detent.api.RecoveryStep;
import dev.detent.inspect.KeyOutcome.Label;
import dev.detent.inspect.Step.Sent.Request;
import dev.detent.ledger.HostKey;
import dev.detent.ledger.HostStream;
import dev.detent.ledger.IndexedKey;
import dev.detent.log.Side;
import dev.detent.record.RetriedDecoder;
import dev.detent.record.SettledDecoder;
import dev.detent.record.SuccessesDecoder;
import dev.detent.record.Switch;
import dev.detent.wire.Question;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import org.agrona.DirectBuffer;
import org.jspecify.annotations.Nullable;

/** What a host's journal shows of one key. */
final class HostKeyHistory extends KeyHistory {
    private static final int MAX_CONNECTIONS = 100;

    /** What the host recorded of an outcome, alone or in a run. The fields are those of a Settled record. */
    private record Recorded(
            Outcome outcome,
            Reason reason,
            int attempts,
            long latencyNs,
            long firstRequestId,
            long firstSentAfterNs,
            boolean resolution,
            boolean duplicate) {}

    private final HostStream stream;
    private final DeviceHistory device;
    private long memoryId;
    private long lastMemoryId;
    private long lastBootId;
    private boolean once;
    private boolean live;

    /** The last number that a text key had, or 0. */
    private long number;

    // The rest is about the latest submission.
    private final NavigableMap<Long, Long> connectionsByTime = new TreeMap<>();
    private @Nullable Event submission;
    private @Nullable Event firstRetry;
    private long intentUtcNs = Long.MAX_VALUE;
    private long startByUtcNs = Long.MAX_VALUE;
    private long deadlineUtcNs;
    private long disconnectedUtcNs;
    private int attemptsBefore;
    private int resends;

    HostKeyHistory(KeyName name, HostStream stream, DeviceHistory device, Cursor cursor, PayloadText text) {
        super(Side.HOST, name, cursor, text);
        this.stream = stream;
        this.device = device;
    }

    HostStream stream() {
        return stream;
    }

    boolean isOnce() {
        return once;
    }

    /** A key that was only ever turned away has no record that says so. */
    boolean isRepeatable() {
        return !once && fingerprint() != 0;
    }

    boolean isLive() {
        return live;
    }

    /** Whether some attempt may have run. */
    boolean isInDoubt() {
        return memoryId != HostKey.NOT_IN_DOUBT;
    }

    boolean isInWindow() {
        return key() != null;
    }

    @Override
    boolean isBelowFloor() {
        Key key = name().key();
        return !isText() && !stream.holdsText() && stream.keys().isAtOrBelowFloor(key.high(), key.low());
    }

    /** The device memory that it was last sent under, even if it is no longer in doubt. */
    long lastMemoryId() {
        return lastMemoryId;
    }

    /** The device's boot on the last connection that may have carried it, or 0 if that is not known. */
    long lastBootId() {
        return lastBootId;
    }

    /** When its last submission could no longer start. */
    long startByUtcNs() {
        return startByUtcNs;
    }

    /** Whether the key's device is known to have had this store. */
    boolean hasMet(long storeId) {
        Step.Connected latest = device.connection();
        return storeId != 0 && (lastMemoryId == storeId || (latest != null && latest.storeId() == storeId));
    }

    boolean wasStreamShared() {
        return device.wasShared(stream.name()) || stream.device().known().isShared(stream.name());
    }

    /** The key as its device knows it. A text key has no such name until it is first sent. */
    Optional<KeyName> nameOnDevice() {
        if (!isText()) {
            return stream.holdsText() ? Optional.empty() : Optional.of(new KeyName("", stream.name(), name().key()));
        }
        return number == 0 ? Optional.empty() : Optional.of(new KeyName("", stream.name(), Key.of(number)));
    }

    @Override
    void takeState() {
        HostKey key = key();
        if (key != null) {
            number = key.low();
            memoryId = key.memoryId();
            lastMemoryId = key.inDoubt() ? memoryId : lastMemoryId;
            once = key.once();
            live = key.outcome() == null;
            setState(key.fingerprint(), live || key.listed());
        }
    }

    void onIntent(int operationIndex, DirectBuffer payload, long deadlineInNs, long startWithinNs) {
        takeState();
        HostKey key = key();
        attemptsBefore = key == null ? 0 : key.attempts();
        resends = 0;
        firstRetry = null;
        disconnectedUtcNs = 0;
        intentUtcNs = cursor.utcNs();
        deadlineUtcNs = intentUtcNs + deadlineInNs;
        startByUtcNs = intentUtcNs + startWithinNs;
        connectionsByTime.clear();
        noteConnection();
        String operation = cursor.operation(operationIndex);
        submission = add(new Step.Accepted(
                operation,
                text.payload(operation, payload),
                once,
                Duration.ofNanos(deadlineInNs),
                isText() ? OptionalLong.of(number) : OptionalLong.empty(),
                isInDoubt()));
    }

    void onArmed(long newMemoryId) {
        takeState();
        add(new Step.Cleared(newMemoryId == HostKey.UNRECORDED ? OptionalLong.empty() : OptionalLong.of(newMemoryId)));
    }

    void onRetried(RetriedDecoder record) {
        Request request = Request.EXECUTE_AGAIN;
        if (record.question() == 0) {
            resends++;
            blame(once ? Fault.REQUEST_LOST : Fault.NO_REPLY);
        } else {
            request = switch (Question.get(record.question())) {
                case CANCEL -> Request.CANCEL;
                case RESOLVE -> Request.RESOLVE;
                default -> Request.QUERY;
            };
        }
        Event event = add(sent(request, record.requestId(), cursor.utcNs(), record.remainingNs()));
        firstRetry = firstRetry == null ? event : firstRetry;
    }

    void onSettled(SettledDecoder record) {
        onSettled(new Recorded(
                Outcome.ofCode(record.outcome()),
                Reason.ofCode(record.reason()),
                record.attempts(),
                record.latencyNs(),
                record.firstRequestId(),
                record.firstSentAfterNs(),
                record.flags().resolution(),
                record.flags().duplicate()));
        if (record.flags().delivered()) {
            onDelivered();
        }
    }

    /** The key is the run's entry with this index. */
    void onSuccess(SuccessesDecoder run, int index) {
        onSettled(new Recorded(
                Outcome.EXECUTED,
                Reason.COMPLETED,
                1,
                run.latencyNs(),
                run.firstRequestId() + index,
                run.firstSentAfterNs(),
                false,
                false));
        if (run.delivered() == Switch.ON) {
            onDelivered();
        }
    }

    private void onSettled(Recorded end) {
        if (end.firstRequestId() != 0) {
            insertFirstRequest(end);
        }
        if (end.resolution()) {
            blameInHindsight(end);
        } else {
            blame(end);
        }
        takeState();
        HostKey key = key();
        int status = key == null ? 0 : key.status();
        String result = key == null || end.outcome() != Outcome.EXECUTED
                ? ""
                : text.result(
                        cursor.operation(key.operation()), status, key.result().view());
        Optional<Duration> latency =
                end.resolution() ? Optional.empty() : Optional.of(Duration.ofNanos(end.latencyNs()));
        add(new Step.Settled(
                end.outcome(), end.reason(), status, result, isFromDevice(end.reason()), end.duplicate(), latency));
    }

    /** The first request has no record of its own. The outcome's record tells when it was sent. */
    private void insertFirstRequest(Recorded end) {
        // A batch is stamped after its records were made, so of two estimates the earlier is the better.
        long admittedUtcNs = Math.min(intentUtcNs, cursor.utcNs() - end.latencyNs());
        Instant time = Instant.ofEpochSecond(0, admittedUtcNs + end.firstSentAfterNs());
        List<Event> events = events();
        int earliest = submission == null ? events.size() : events.lastIndexOf(submission) + 1;
        int at = firstRetry == null || !events.contains(firstRetry) ? events.size() : events.lastIndexOf(firstRetry);
        while (at > earliest
                && events.get(at - 1).time().isAfter(time)
                && !isDecisionOfHost(events.get(at - 1).step())) {
            at--;
        }
        if (at > 0 && time.isBefore(events.get(at - 1).time())) {
            time = events.get(at - 1).time();
        }
        long sentUtcNs = Duration.between(Instant.EPOCH, time).toNanos();
        long leftNs = submission == null ? 0 : deadlineUtcNs - sentUtcNs;
        insert(at, time, cursor.sequence(), sent(Request.EXECUTE, end.firstRequestId(), sentUtcNs, leftNs));
        if (disconnectedUtcNs > sentUtcNs) {
            blame(Fault.STALE_REPLY);
        }
    }

    /** The first request cannot have left before such a step, whatever the times say. */
    private static boolean isDecisionOfHost(Step step) {
        return step instanceof Step.Cleared
                || step instanceof Step.Finding
                || step instanceof Step.Restated
                || (step instanceof Step.Settled settled && !settled.byDevice());
    }

    private void blame(Recorded end) {
        boolean sent = end.firstRequestId() != 0;
        Reason reason = end.reason();
        if (reason == Reason.INTERRUPTED) {
            blame(Fault.INTERRUPTED);
        } else if (end.outcome() == Outcome.EXECUTED) {
            // Fetching a lost answer counts as an attempt.
            if (sent && end.attempts() - attemptsBefore > 1 + resends) {
                blame(Fault.REPLY_LOST);
            }
            blameInHindsight(end);
        } else if (end.outcome() == Outcome.NOT_EXECUTED) {
            boolean lost = reason == Reason.ATTEMPTS_SPENT || reason == Reason.OVERTAKEN || firstRetry != null;
            Fault afterSending = lost && !isRefusal(reason) ? Fault.REQUEST_LOST : Fault.REFUSED;
            blame(sent ? afterSending : Fault.NOT_SENT);
        } else if (sent && !isFromDevice(reason)) {
            blame(Fault.NO_REPLY);
        }
    }

    /** A later outcome shows whether it was the request or the reply that was lost. */
    private void blameInHindsight(Recorded end) {
        if (end.reason() == Reason.HOST_RESTARTED) {
            blame(Fault.HOST_STOPPED);
        } else if (end.reason() == Reason.INTERRUPTED) {
            blame(Fault.INTERRUPTED);
        } else if (once && faults().contains(Fault.NO_REPLY) && end.outcome() != Outcome.UNKNOWN) {
            blame(end.outcome() == Outcome.EXECUTED ? Fault.REPLY_LOST : Fault.REQUEST_LOST);
        }
    }

    /** A submission ended without changing the key's record. */
    void onEnded(int operationIndex, DirectBuffer payload, Outcome outcome, Reason reason) {
        if (outcome == Outcome.NOT_EXECUTED) {
            blame(Fault.NOT_ACCEPTED);
        }
        String operation = cursor.operation(operationIndex);
        add(new Step.Submitted(operation, text.payload(operation, payload)));
        add(new Step.AnsweredByHost(outcome, reason));
    }

    void onFinding(Outcome finding, String note) {
        takeState();
        add(new Step.Finding(finding, note));
    }

    void onDelivered() {
        add(Step.Plain.DELIVERED);
    }

    /** For a text key that has no outcome in retained history. */
    void onFoundInIndex(IndexedKey indexed, boolean mayLackLaterRecords) {
        HostKey state = indexed.state();
        Outcome recorded = requireNonNull(state.outcome());
        number = indexed.number();
        once = state.once();
        setState(state.fingerprint(), isUnsettled());
        KeyOutcome found = new KeyOutcome(
                new Label(name().device(), name().stream(), KeyKind.TEXT, indexed.key()),
                0,
                number,
                indexed.operation(),
                recorded,
                state.reason(),
                mayLackLaterRecords,
                state.status(),
                state.result(),
                state.attempts(),
                false,
                false,
                false,
                cursor.firstUtcNs());
        conclude(found);
        insert(
                0,
                found.time(),
                cursor.firstSequence(),
                new Step.Restated(indexed.operation(), recorded, state.reason(), true));
    }

    @Override
    void onIncident(Step step) {
        if (step == Step.Plain.ROLLED_BACK && isInDoubt()) {
            // The store has kept its id, but its lack of a record no longer says anything of this key.
            lastMemoryId = HostKey.UNRECORDED;
        } else if (live && step instanceof Step.Connected) {
            noteConnection();
        } else if (live && step instanceof Step.Recovery recovery && recovery.step() == RecoveryStep.DISCONNECTED) {
            disconnectedUtcNs = cursor.utcNs();
        }
        super.onIncident(step);
    }

    private void noteConnection() {
        Step.Connected latest = device.connection();
        lastBootId = latest == null ? 0 : latest.bootId();
        if (latest != null) {
            connectionsByTime.put(cursor.utcNs(), latest.connection());
            if (connectionsByTime.size() > MAX_CONNECTIONS) {
                // The oldest stays, because it is the one that the first request went on.
                connectionsByTime.remove(connectionsByTime.higherKey(connectionsByTime.firstKey()));
            }
        }
    }

    private Step.Sent sent(Request request, long id, long utcNs, long leftNs) {
        Map.Entry<Long, Long> then = connectionsByTime.floorEntry(utcNs);
        OptionalLong connection = then == null ? OptionalLong.empty() : OptionalLong.of(then.getValue());
        return new Step.Sent(request, id, connection, cursor.instance(), Duration.ofNanos(leftNs));
    }

    private static boolean isFromDevice(Reason reason) {
        return switch (reason) {
            case COMPLETED, NO_RECORD, INTERRUPTED, KEY_CONFLICT, KEY_EXPIRED, DEVICE_ERROR, PARTIAL_WRITE -> true;
            default -> isRefusal(reason);
        };
    }

    private static boolean isRefusal(Reason reason) {
        return switch (reason) {
            case REJECTED, QUEUE_FULL, STREAMS_FULL, STORE_UNAVAILABLE -> true;
            default -> false;
        };
    }

    private @Nullable HostKey key() {
        Key key = name().key();
        return isText() || stream.holdsText()
                ? stream.findText(key)
                : stream.keys().find(key.high(), key.low());
    }
}
