package dev.detent.endpoint;

import dev.detent.api.KeyKind;
import dev.detent.endpoint.StreamFence.Passage;
import dev.detent.handler.Commit;
import dev.detent.handler.DeviceDefinition;
import dev.detent.handler.Records;
import dev.detent.health.Counter;
import dev.detent.hotpath.ByteCopy;
import dev.detent.ledger.DeviceKey;
import dev.detent.ledger.DeviceRecorder;
import dev.detent.ledger.JournalOutput;
import dev.detent.limits.Names;
import dev.detent.monitor.Counters;
import dev.detent.monitor.TurnClock;
import dev.detent.protocol.Session;
import dev.detent.wire.Question;
import dev.detent.wire.Verdict;
import org.jspecify.annotations.Nullable;

/** Takes requests: first the fence (R2), then the key (R3), and only then any refusal. A lone Execute is a run of one. */
final class Intake {
    private final boolean keepsRecords;
    private final int maxPayload;
    private final DeviceFence deviceFence;
    private final ServedStreams streams;
    private final ServedOperations operations;
    private final Runner runner;
    private final Prober prober;
    private final Answers answers;
    private final Interlock interlock;
    private final DeviceRecorder recorder;
    private final JournalOutput output;
    private final TurnClock clock;
    private final Counters counters;
    private final ByteCopy result = new ByteCopy();

    Intake(
            DeviceDefinition definition,
            DeviceFence deviceFence,
            ServedStreams streams,
            ServedOperations operations,
            Runner runner,
            Prober prober,
            Answers answers,
            Interlock interlock,
            DeviceRecorder recorder,
            JournalOutput output,
            TurnClock clock,
            Counters counters) {
        keepsRecords = definition.records() != Records.NONE;
        maxPayload = definition.maxPayload();
        this.deviceFence = deviceFence;
        this.streams = streams;
        this.operations = operations;
        this.runner = runner;
        this.prober = prober;
        this.answers = answers;
        this.interlock = interlock;
        this.recorder = recorder;
        this.output = output;
        this.clock = clock;
        this.counters = counters;
    }

    /** Takes an Execute, or all of an ExecuteRun. */
    void onExecute(InboundRequest request, JournalHandshake host) {
        ServedStream stream = pastFence(request);
        if (stream != null) {
            takeCommands(stream, request, host);
            // Request ids count up, so the fence had nothing to say of the rest.
            stream.fence().passUpTo(request.requestId());
        }
        counters.add(Counter.REQUESTS, request.count());
    }

    void onAsk(InboundRequest request, Question question) {
        counters.increment(Counter.REQUESTS);
        if (question == Question.RETIRE) {
            onRetire(request);
            return;
        }
        ServedStream stream = pastFence(request);
        if (stream == null || (isRecorded(request) && answerForKey(stream, request, question))) {
            return;
        }
        Job job = stream.jobs().find(request.address().session().token(), request.position());
        if (job == null) {
            answers.verdict(stream, request, Verdict.NO_RECORD);
        } else if (job.isIn(JobPhase.ANSWERED)) {
            answers.repeat(stream, request, job.verdict(), job.status(), job.bytes(), job.submission());
        } else {
            answerForJob(stream, job, request, question);
        }
    }

    /** The stream's fence goes with it, so no request of before may be admitted afterwards (R14). */
    private void onRetire(InboundRequest request) {
        ServedStream stream = streams.find(request.frame(), request.nameAt(), request.nameLength());
        if (stream == null || stream.journaled().retired()) {
            answers.withoutStream(request, Verdict.NO_RECORD);
        } else if (pastFence(request) != null) {
            Verdict verdict = verdictOnRetiring(stream);
            answers.verdict(stream, request, verdict);
            if (verdict == Verdict.DONE) {
                streams.setRetired(stream, true);
                deviceFence.endAllTokens();
            }
        }
    }

    private Verdict verdictOnRetiring(ServedStream stream) {
        if (stream.jobs().head() < stream.jobs().tail()) {
            return Verdict.QUEUE_FULL;
        }
        if (!streams.canRetireMore()) {
            return Verdict.RECORDS_FULL;
        }
        return output.hasRoom() ? Verdict.DONE : Verdict.STORE_UNAVAILABLE;
    }

    /** Moves to the message's first request that passes, and returns its stream, or null if none does. */
    private @Nullable ServedStream pastFence(InboundRequest request) {
        ServedStream stream = findOrAddStream(request);
        if (stream == null) {
            return null;
        }
        Session from = request.address().session();
        do {
            Passage passage = deviceFence.isFenced(from, request.requestId())
                    ? Passage.STALE
                    : stream.fence().pass(from, request.requestId());
            if (passage == Passage.PASSED) {
                return stream;
            }
            counters.increment(Counter.FENCED);
            if (passage == Passage.OTHER_OWNER) {
                answers.verdict(stream, request, Verdict.NOT_OWNER);
            }
        } while (request.next());
        return null;
    }

    /** Even a question makes a stream, because its answer has to fence the requests before it. */
    private @Nullable ServedStream findOrAddStream(InboundRequest request) {
        if (request.keyKind() > KeyKind.TIMED.code()) {
            counters.increment(Counter.MALFORMED_FRAMES);
            return null;
        }
        ServedStream stream = streams.find(request.frame(), request.nameAt(), request.nameLength());
        return stream != null && !stream.journaled().retired() ? stream : addStream(request, stream);
    }

    private @Nullable ServedStream addStream(InboundRequest request, @Nullable ServedStream retired) {
        if (streams.isFull()) {
            do {
                // STREAMS_FULL would promise that the key has not run (R14).
                boolean expired = retired != null
                        && isRecorded(request)
                        && retired.keys().isAtOrBelowFloor(request.keyHigh(), request.keyLow());
                answers.withoutStream(request, expired ? Verdict.EXPIRED : Verdict.STREAMS_FULL);
            } while (request.next());
            return null;
        }
        if (retired != null) {
            return streams.setRetired(retired, false);
        }
        String name = request.streamName();
        if (!Names.isValid(name)) {
            counters.increment(Counter.MALFORMED_FRAMES);
            return null;
        }
        return streams.add(name);
    }

    private void takeCommands(ServedStream stream, InboundRequest request, JournalHandshake host) {
        boolean recorded = isRecorded(request);
        Verdict ofRun = refusalOfRun(request, recorded);
        int accepted = 0;
        boolean queued = false;
        do {
            queued = take(stream, request, recorded, ofRun, queued);
            accepted += queued ? 1 : 0;
        } while (request.next());
        if (accepted == 0) {
            return;
        }
        counters.add(Counter.ACCEPTED, accepted);
        streams.activate(stream);
        if (request.hasKey() && stream.fence().noteKey()) {
            host.onFirstKey(request.address().session(), stream.journaled());
        }
        if (recorded) {
            host.onKey();
        }
    }

    /** Queues the present command or answers it, and returns whether it was queued. */
    private boolean take(
            ServedStream stream, InboundRequest request, boolean recorded, @Nullable Verdict ofRun, boolean follows) {
        boolean inOrder = stream.fence().take(request.position(), request.basePosition());
        if (recorded && answerForKey(stream, request, Question.QUERY)) {
            return false;
        }
        Verdict refusal = inOrder ? refusal(stream, request, recorded, ofRun) : Verdict.NO_RECORD;
        if (refusal != null) {
            answers.verdict(stream, request, refusal);
            return false;
        }
        JobQueue jobs = stream.jobs();
        if (recorded) {
            stream.keys().findOrAdd(request.keyHigh(), request.keyLow()).giveTo(jobs.tail());
        }
        jobs.add(request.startByNs())
                .queue(request, operations.indexOf(request.opcode()), recorded, follows, clock.nowNs());
        return true;
    }

    /** Returns false if the key has no record and is above the floor, so that nothing has been answered. */
    private boolean answerForKey(ServedStream stream, InboundRequest request, Question question) {
        DeviceKey key = stream.keys().find(request.keyHigh(), request.keyLow());
        if (key != null && answerForRecord(stream, key, request, question)) {
            return true;
        }
        boolean expired = stream.keys().isAtOrBelowFloor(request.keyHigh(), request.keyLow());
        if (expired) {
            answers.verdict(stream, request, Verdict.EXPIRED);
        }
        return expired;
    }

    /** Returns false if a probe or an operator has erased the record, so that nothing has been answered. */
    private boolean answerForRecord(ServedStream stream, DeviceKey key, InboundRequest request, Question question) {
        Job job = stream.jobOf(key);
        if ((job == null ? key.fingerprint() : job.fingerprint()) != request.fingerprint()) {
            answers.verdict(stream, request, Verdict.CONFLICT);
        } else if (job != null) {
            answerForJob(stream, job, request, question);
        } else if (!key.finished() && !prober.settle(stream.journaled(), key, question == Question.RESOLVE)) {
            return false;
        } else if (key.finished()) {
            answers.repeat(stream, request, Verdict.DONE, key.status(), key.copyContentTo(result), key.submission());
        } else {
            answers.repeat(stream, request, Verdict.IN_DOUBT, 0, Answers.NO_RESULT, key.submission());
        }
        return true;
    }

    private void answerForJob(ServedStream stream, Job job, InboundRequest request, Question question) {
        job.answerTo(request);
        if (question == Question.CANCEL) {
            runner.stop(stream, job, Verdict.CANCELLED);
        }
        if (!job.isIn(JobPhase.ANSWERED)) {
            answers.running(stream, job);
        }
    }

    /** What stands against all the commands of a message. */
    private @Nullable Verdict refusalOfRun(InboundRequest request, boolean recorded) {
        if (!operations.offers(request.opcode())) {
            return Verdict.UNKNOWN_OPERATION;
        }
        Commit commit = operations.get(request.opcode()).commit();
        if (!request.hasKey() && (commit == Commit.ATOMIC || commit == Commit.GUARDED)) {
            return Verdict.KEY_REQUIRED;
        }
        if (commit != Commit.READ && interlock.isHalted()) {
            return Verdict.HALTED;
        }
        return (commit != Commit.READ || recorded) && !output.hasRoom() ? Verdict.STORE_UNAVAILABLE : null;
    }

    /** A fault of the command is named before a state of the device, which may pass. */
    private @Nullable Verdict refusal(
            ServedStream stream, InboundRequest request, boolean recorded, @Nullable Verdict ofRun) {
        if (request.payloadLength() > maxPayload) {
            return ofRun == Verdict.UNKNOWN_OPERATION || ofRun == Verdict.KEY_REQUIRED ? ofRun : Verdict.TOO_LARGE;
        }
        if (ofRun != null) {
            return ofRun;
        }
        if (request.replaces()) {
            runner.supersedeNewest(stream);
        }
        if (stream.jobs().isFull()) {
            return Verdict.QUEUE_FULL;
        }
        return recorded && !stream.makeRoom(recorder, request.keepHigh(), request.keepLow())
                ? Verdict.RECORDS_FULL
                : null;
    }

    private boolean isRecorded(InboundRequest request) {
        return keepsRecords && request.hasKey();
    }
}
