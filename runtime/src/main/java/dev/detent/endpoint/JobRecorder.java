package dev.detent.endpoint;

import dev.detent.handler.Commit;
import dev.detent.ledger.DeviceRecorder;
import dev.detent.wal.Journal;
import dev.detent.wire.Verdict;

/**
 * Journals what jobs have done, and tells each which batch its effect or its answer has to wait for (R7). The successes of
 * a run of atomic commands are gathered, and share one record and one change of state.
 */
final class JobRecorder {
    /** With the longest result and all of the state on top, a run's records still fit one claim. */
    private static final int RUN_BYTES = 8 * 1024;

    private final Journal journal;
    private final DeviceRecorder recorder;
    private final WorkingState state;

    /** The batch of the last change of state, which no answer may reveal before it is flushed. */
    private long stateSequence;

    // The jobs just before the current one that have ended and are not yet recorded. Only a stream's turn leaves any.
    private long gatheredFrom;
    private int gathered;
    private int gatheredBytes;

    JobRecorder(Journal journal, DeviceRecorder recorder, WorkingState state) {
        this.journal = journal;
        this.recorder = recorder;
        this.state = state;
    }

    /** A host may ask for any operation to run only once, so every style but atomic is guarded if it has a record. */
    private static boolean isGuarded(Job job, Commit commit) {
        return job.hasRecord() && commit != Commit.ATOMIC;
    }

    /** Returns the batch that must be flushed before the current job's handler runs. */
    long beforeEffect(ServedStream stream, Job job, Commit commit) {
        if (!job.continuesRun() || stream.jobs().next() != gatheredFrom + gathered || gatheredBytes > RUN_BYTES) {
            recordGathered(stream);
        }
        if (isGuarded(job, commit)) {
            recorder.started(stream.journaled(), job);
            return journal.sequence();
        }
        // An effect in the world must not follow an atomic command that a power cut could still undo.
        return commit == Commit.ATOMIC || commit == Commit.READ ? 0 : stream.atomicSequence();
    }

    /** The current job's handler has returned, and the job goes on. */
    void onFinishingLater() {
        state.keep();
        state.record(0);
    }

    /** Ends the current job as DONE. */
    void onDone(ServedStream stream, Job job, Commit commit, ReplyBuffer reply) {
        if (commit == Commit.ATOMIC && job.hasRecord() && reply.status() == 0) {
            state.keep();
            job.end(Verdict.DONE, 0, reply.bytes());
            gatheredFrom = stream.jobs().next() - gathered++;
            gatheredBytes += DeviceRecorder.RUN_ENTRY_OVERHEAD + job.bytes().length();
            return;
        }
        recordGathered(stream);
        state.keep();
        boolean changed =
                state.record(Math.max(reply.bytes().length(), job.bytes().length()));
        if (job.hasRecord()) {
            recorder.finished(stream.journaled(), job, reply.status(), reply.bytes());
            if (changed || commit == Commit.ATOMIC) {
                onAtomicRecorded(stream);
            }
        } else if (commit != Commit.READ) {
            recorder.acted(stream.journaled(), job, reply.status());
        }
        job.end(Verdict.DONE, reply.status(), reply.bytes());
        holdAnswer(job);
    }

    /** Drops the record of a job that has had no effect. */
    void onRejected(ServedStream stream, Job job, Commit commit, Verdict why) {
        if (isGuarded(job, commit) && !job.isIn(JobPhase.QUEUED)) {
            recorder.withdrawn(stream.journaled(), job, why);
        } else if (job.hasRecord()) {
            stream.keys().remove(job.keyHigh(), job.keyLow());
        }
    }

    /** Any result may show the state, so the answer of a job that has ended waits until that is flushed. */
    void holdAnswer(Job job) {
        job.answerAfter(stateSequence);
    }

    /** Call before a stream's turn ends. */
    void recordGathered(ServedStream stream) {
        if (gathered > 0) {
            record(stream);
        }
    }

    private void record(ServedStream stream) {
        JobQueue jobs = stream.jobs();
        Job first = jobs.at(gatheredFrom);
        long end = gatheredFrom + gathered;
        state.record(gatheredBytes);
        if (gathered == 1) {
            recorder.finished(stream.journaled(), first, 0, first.bytes());
        } else {
            recorder.beginRun(stream.journaled(), first, gatheredBytes);
            for (long number = gatheredFrom; number < end; number++) {
                recorder.addToRun(stream.journaled(), jobs.at(number));
            }
            recorder.endRun();
        }
        onAtomicRecorded(stream);
        for (long number = gatheredFrom; number < end; number++) {
            holdAnswer(jobs.at(number));
        }
        gathered = 0;
        gatheredBytes = 0;
    }

    private void onAtomicRecorded(ServedStream stream) {
        stateSequence = journal.sequence();
        stream.onAtomicRecorded(stateSequence);
    }
}
