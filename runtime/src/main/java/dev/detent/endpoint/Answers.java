package dev.detent.endpoint;

import dev.detent.hotpath.ByteCopy;
import dev.detent.ledger.JournalOutput;
import dev.detent.protocol.Session;
import dev.detent.run.RunWriter;
import dev.detent.wire.AnswerEncoder;
import dev.detent.wire.AnswerRunEncoder;
import dev.detent.wire.Verdict;

/**
 * Writes answers. One that is given on the spot is dropped if the link has no room, because the host will ask again. The
 * answer of a job that has had an effect waits for its flush, for those before it, and for room.
 */
final class Answers {
    static final ByteCopy NO_RESULT = new ByteCopy();

    private final JournalOutput output;
    private final AnswerEncoder answer = new AnswerEncoder();
    private final AnswerRunEncoder answerRun = new AnswerRunEncoder();
    private final RunWriter results = new RunWriter();

    Answers(JournalOutput output) {
        this.output = output;
    }

    void verdict(ServedStream stream, InboundRequest to, Verdict verdict) {
        onTheSpot(stream, to, verdict, 0, NO_RESULT, false, false);
    }

    /** Answers again for a command of this submission that had ended before the request came. */
    void repeat(ServedStream stream, InboundRequest to, Verdict verdict, int status, ByteCopy result, long submission) {
        onTheSpot(stream, to, verdict, status, result, submission != to.submission(), true);
    }

    /** For a stream that the device does not have, and so has taken nothing in. */
    void withoutStream(InboundRequest to, Verdict verdict) {
        if (begin(to.address(), to.requestId(), to.tag(), NO_RESULT)) {
            answer.taken(0).answered(0);
            end(verdict, 0, NO_RESULT, false, false);
        }
    }

    void running(ServedStream stream, Job job) {
        if (begin(job.address(), job.requestId(), job.tag(), NO_RESULT)) {
            putProgress(stream, job.address(), stream.jobs().head());
            end(Verdict.RUNNING, 0, NO_RESULT, job.isDuplicate(), false);
        }
    }

    /** Gives a job's last answer, and returns false if its link has no room. */
    boolean last(ServedStream stream, Job job) {
        if (!begin(job.address(), job.requestId(), job.tag(), job.bytes())) {
            return false;
        }
        long head = stream.jobs().head();
        putProgress(stream, job.address(), stream.jobs().at(head) == job ? head + 1 : head);
        end(job.verdict(), job.status(), job.bytes(), job.isDuplicate(), false);
        return true;
    }

    /** Answers the stream's ended jobs in order, as far as they are flushed, and returns how many that was. */
    int sendDue(ServedStream stream) {
        JobQueue jobs = stream.jobs();
        long first = jobs.head();
        while (jobs.head() < jobs.next()) {
            Job job = jobs.at(jobs.head());
            if (job.isIn(JobPhase.ANSWERED)) {
                jobs.release();
            } else if (!output.awaitFlush(job.gate()) || !sendFromHead(stream, job)) {
                break;
            }
        }
        return (int) (jobs.head() - first);
    }

    /** Answers the oldest job, and the successes of its run that wait for the same flush. False if there is no room. */
    private boolean sendFromHead(ServedStream stream, Job oldest) {
        JobQueue jobs = stream.jobs();
        ReturnAddress to = oldest.address();
        long end = jobs.head() + 1;
        int length = entryLength(oldest);
        if (oldest.fitsAnswerRun()) {
            for (int room = to.responder().roomForEntries(); end < jobs.next(); end++) {
                Job job = jobs.at(end);
                boolean follows = job.continuesRun() && job.fitsAnswerRun() && job.gate() == oldest.gate();
                if (!follows || length + entryLength(job) > room) {
                    break;
                }
                length += entryLength(job);
            }
        }
        if (end > jobs.head() + 1 ? sendRun(stream, oldest, end, length) : sendAlone(stream, oldest)) {
            return true;
        }
        // A host that is gone, or has been replaced, must not hold up the stream.
        if (to.responder().isOpen() && stream.fence().isOwnedBy(to.session().token())) {
            return false;
        }
        while (jobs.head() < end) {
            jobs.releaseAnswered();
        }
        return true;
    }

    private boolean sendAlone(ServedStream stream, Job oldest) {
        boolean sent = last(stream, oldest);
        if (sent) {
            stream.jobs().releaseAnswered();
        }
        return sent;
    }

    private boolean sendRun(ServedStream stream, Job oldest, long end, int entriesLength) {
        Responder out = oldest.address().responder();
        Session to = oldest.address().session();
        int at = out.append(to, AnswerRunEncoder.BLOCK_LENGTH + Integer.BYTES + entriesLength);
        if (at == Responder.NO_ROOM) {
            return false;
        }
        answerRun
                .wrapAndApplyHeader(out.buffer(), at, out.header())
                .requestId(oldest.requestId())
                .taken(stream.fence().taken(to))
                .answered(stream.answered(to, end))
                .tag(oldest.tag());
        results.begin(out.buffer().byteArray(), answerRun.limit());
        addResults(stream.jobs(), (int) (end - stream.jobs().head()));
        results.finish();
        return true;
    }

    private void addResults(JobQueue jobs, int count) {
        for (int i = 0; i < count; i++) {
            ByteCopy result = jobs.releaseAnswered().bytes();
            results.add(0, 0, result.array(), 0, result.length());
        }
    }

    private static int entryLength(Job job) {
        return RunWriter.MIN_OVERHEAD + job.bytes().length();
    }

    private void onTheSpot(
            ServedStream stream,
            InboundRequest to,
            Verdict verdict,
            int status,
            ByteCopy result,
            boolean duplicate,
            boolean repeated) {
        if (begin(to.address(), to.requestId(), to.tag(), result)) {
            putProgress(stream, to.address(), stream.jobs().head());
            end(verdict, status, result, duplicate, repeated);
        }
    }

    private boolean begin(ReturnAddress to, long requestId, int tag, ByteCopy result) {
        Responder out = to.responder();
        int at = out.append(to.session(), AnswerEncoder.BLOCK_LENGTH + Integer.BYTES + result.length());
        if (at == Responder.NO_ROOM) {
            return false;
        }
        answer.wrapAndApplyHeader(out.buffer(), at, out.header())
                .requestId(requestId)
                .tag(tag);
        return true;
    }

    private void putProgress(ServedStream stream, ReturnAddress to, long firstUnanswered) {
        answer.taken(stream.fence().taken(to.session())).answered(stream.answered(to.session(), firstUnanswered));
    }

    private void end(Verdict verdict, int status, ByteCopy result, boolean duplicate, boolean repeated) {
        answer.status(status).verdict(verdict);
        answer.flags().clear().duplicate(duplicate).repeated(repeated);
        answer.putResult(result.array(), 0, result.length());
    }
}
