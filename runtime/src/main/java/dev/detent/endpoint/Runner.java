package dev.detent.endpoint;

import dev.detent.endpoint.LaterCompletion.Conclusion;
import dev.detent.handler.Commit;
import dev.detent.handler.Reply;
import dev.detent.handler.ServedOperation;
import dev.detent.health.Counter;
import dev.detent.ledger.DeviceKey;
import dev.detent.ledger.JournalOutput;
import dev.detent.monitor.Counters;
import dev.detent.monitor.TurnClock;
import dev.detent.wal.Journal;
import dev.detent.wire.Verdict;

/** Moves a stream's jobs through their phases, one at a time: the flush, then the deadline, the effect and the record. */
final class Runner {
    /** After this long a stream gives way, so that answers, halts and other streams do not wait for its queue. */
    private static final long SLICE_NS = 20_000;

    private static final long NO_WAIT = -1;

    private final ServedOperations operations;
    private final Callbacks callbacks;
    private final WorkingState state;
    private final JobRecorder records;
    private final Prober prober;
    private final Answers answers;
    private final JournalOutput output;
    private final TurnClock clock;
    private final Counters counters;

    /** How many jobs of this turn have ended DONE. */
    private int executed;

    /** How long the last run to start had waited, until that is recorded. */
    private long waitedNs = NO_WAIT;

    Runner(
            ServedOperations operations,
            Callbacks callbacks,
            WorkingState state,
            JobRecorder records,
            Prober prober,
            Answers answers,
            JournalOutput output,
            TurnClock clock,
            Counters counters) {
        this.operations = operations;
        this.callbacks = callbacks;
        this.state = state;
        this.records = records;
        this.prober = prober;
        this.answers = answers;
        this.output = output;
        this.clock = clock;
        this.counters = counters;
    }

    /** Gives the stream one turn, and returns how many of its jobs ended. */
    int run(ServedStream stream) {
        JobQueue jobs = stream.jobs();
        long first = jobs.next();
        long sliceEndNs = clock.nowNs() + SLICE_NS;
        while (jobs.next() < jobs.tail() && clock.nowNs() < sliceEndNs && advance(stream, jobs.current())) {
            jobs.advance();
        }
        records.recordGathered(stream);
        counters.add(Counter.EXECUTED, executed);
        executed = 0;
        int ended = (int) (jobs.next() - first);
        return clock.statedNs() < jobs.earliestStartByNs() ? ended : ended + rejectLate(stream);
    }

    /** Takes the job as far as it can go now, and returns whether it has ended. */
    private boolean advance(ServedStream stream, Job job) {
        ServedOperation operation = operations.get(job.opcode());
        Commit commit = operation.commit();
        if (job.isIn(JobPhase.QUEUED) && (commit == Commit.READ || output.status() != Journal.Status.BEHIND)) {
            job.prepare(records.beforeEffect(stream, job, commit));
        }
        if (job.isIn(JobPhase.STARTING) && mayStart(stream, job)) {
            invoke(stream, job, operation);
        }
        if (job.isIn(JobPhase.RUNNING)) {
            checkCompletion(stream, job, commit);
        }
        return job.isIn(JobPhase.ENDED) || job.isIn(JobPhase.ANSWERED);
    }

    /** Rejects the job if it never may. */
    private boolean mayStart(ServedStream stream, Job job) {
        if (job.gate() != 0 && !output.awaitFlush(job.gate())) {
            if (!output.hasRoom()) {
                reject(stream, job, Verdict.STORE_UNAVAILABLE, 0);
            }
            return false;
        }
        // The flush or the last handler may have taken any time, so not even a run can share this reading (R9).
        clock.read();
        if (clock.statedNs() >= job.startByNs()) {
            reject(stream, job, Verdict.LATE, 0);
            return false;
        }
        if (!job.continuesRun()) {
            recordWait();
            waitedNs = clock.nowNs() - job.acceptedNs();
        }
        return true;
    }

    /** Recording takes two atomic updates, which need not delay an answer. */
    void recordWait() {
        if (waitedNs != NO_WAIT) {
            counters.latencies.record(waitedNs);
            waitedNs = NO_WAIT;
        }
    }

    private void invoke(ServedStream stream, Job job, ServedOperation operation) {
        Commit commit = operation.commit();
        Invocation call = stream.call();
        call.begin(commit != Commit.ATOMIC);
        state.allowWrites(commit == Commit.ATOMIC || commit == Commit.REPEATABLE);
        boolean returned = callbacks.handle(operation.handler(), call);
        state.allowWrites(false);
        if (!returned) {
            state.undo();
        }
        LaterCompletion completion = call.completion();
        if (completion != null) {
            // Even if the handler threw: what it set going may still act, so only its completion can end it.
            records.onFinishingLater();
            job.finishLater(completion);
        } else if (returned) {
            endAsReplied(stream, job, commit, call);
        } else if (commit == Commit.ATOMIC || commit == Commit.READ) {
            reject(stream, job, Verdict.REJECTED, Reply.HANDLER_THREW);
        } else {
            endInDoubt(stream, job);
        }
    }

    private void checkCompletion(ServedStream stream, Job job, Commit commit) {
        Conclusion conclusion = job.completion().conclusion();
        if (conclusion == Conclusion.FINISHED) {
            endAsReplied(stream, job, commit, job.completion());
        } else if (conclusion == Conclusion.ABANDONED) {
            endInDoubt(stream, job);
        }
    }

    private void endAsReplied(ServedStream stream, Job job, Commit commit, ReplyBuffer reply) {
        if (reply.isRejection()) {
            state.undo();
            reject(stream, job, Verdict.REJECTED, reply.status());
        } else {
            records.onDone(stream, job, commit, reply);
            executed++;
        }
    }

    /** Nobody knows how far the handler got, unless a probe can tell. */
    private void endInDoubt(ServedStream stream, Job job) {
        DeviceKey key = job.hasRecord() ? stream.keys().find(job.keyHigh(), job.keyLow()) : null;
        if (key != null && !prober.settle(stream.journaled(), key, false)) {
            answerRejected(stream, job, Verdict.REJECTED, Reply.HANDLER_THREW);
            return;
        }
        if (key != null && key.finished()) {
            job.end(Verdict.DONE, key.status(), key.content());
            executed++;
        } else {
            job.end(Verdict.IN_DOUBT, 0, Answers.NO_RESULT);
            counters.increment(Counter.UNKNOWN);
        }
        records.holdAnswer(job);
    }

    /** Ends a job that had no effect. Its record goes at once, and so does its answer. */
    private void reject(ServedStream stream, Job job, Verdict why, int status) {
        records.onRejected(stream, job, commitOf(job), why);
        answerRejected(stream, job, why, status);
    }

    private void answerRejected(ServedStream stream, Job job, Verdict why, int status) {
        job.reject(why, status);
        counters.increment(Counter.NOT_EXECUTED);
        answers.last(stream, job);
    }

    /** Returns how many it rejected. */
    private int rejectLate(ServedStream stream) {
        int rejected = 0;
        JobQueue jobs = stream.jobs();
        for (long number = jobs.next(); number < jobs.tail(); number++) {
            Job job = jobs.at(number);
            if (job.hasNotStarted() && clock.statedNs() >= job.startByNs()) {
                reject(stream, job, Verdict.LATE, 0);
                rejected++;
            }
        }
        jobs.findEarliestStart();
        return rejected;
    }

    /** Withdraws a job that has not started, or asks a running one to stop. A finished one keeps its result. */
    void stop(ServedStream stream, Job job, Verdict why) {
        if (job.hasNotStarted()) {
            reject(stream, job, why, 0);
        } else if (job.isIn(JobPhase.RUNNING)) {
            job.completion().requestStop();
        }
    }

    /** Stops every job of every stream. A halt spares those that only read. */
    void stopAll(ServedStreams streams, Verdict why) {
        for (int i = 0; i < streams.size(); i++) {
            JobQueue jobs = streams.at(i).jobs();
            for (long number = jobs.next(); number < jobs.tail(); number++) {
                if (why != Verdict.HALTED || commitOf(jobs.at(number)) != Commit.READ) {
                    stop(streams.at(i), jobs.at(number), why);
                }
            }
        }
    }

    /** Frees the place too, so that setpoints behind a slow handler never fill the queue. */
    void supersedeNewest(ServedStream stream) {
        JobQueue jobs = stream.jobs();
        if (jobs.tail() > jobs.next() && jobs.at(jobs.tail() - 1).hasNotStarted()) {
            reject(stream, jobs.at(jobs.tail() - 1), Verdict.SUPERSEDED, 0);
            jobs.removeNewest();
        }
    }

    private Commit commitOf(Job job) {
        return operations.get(job.opcode()).commit();
    }
}
