package dev.detent.conform;

import static dev.detent.conform.RuleCheck.require;
import static dev.detent.wire.Question.QUERY;
import static dev.detent.wire.Question.RESOLVE;
import static dev.detent.wire.Verdict.CONFLICT;
import static dev.detent.wire.Verdict.DONE;
import static dev.detent.wire.Verdict.LATE;
import static dev.detent.wire.Verdict.NO_RECORD;
import static dev.detent.wire.Verdict.REJECTED;

import dev.detent.conform.DeviceMessage.Answer;
import java.util.List;

/** Records, shown with READ commands that have keys. */
final class RecordChecks {

    static final List<RuleCheck> ALL = List.of(
            new RuleCheck("R3", "a key that has run is answered from its record", RecordChecks::repeat),
            new RuleCheck("R3", "the record answers before any refusal", RecordChecks::recordFirst),
            new RuleCheck("R3", "a key with another fingerprint is a CONFLICT", RecordChecks::conflict),
            new RuleCheck("R3", "a refused key leaves no record, and can run later", RecordChecks::refused),
            new RuleCheck("R3", "a command that its operation rejects leaves no record", RecordChecks::rejected),
            new RuleCheck("R10", "RESOLVE does not erase a record that is DONE", RecordChecks::resolve));

    private RecordChecks() {}

    /** Requires that it came from the record which the first answer left. */
    static Answer repeats(Answer again, Answer first) {
        require(again.is(DONE).repeated(), "it ran the key again, or did not set the flag 'repeated'");
        require(again.statusAndResult().equals(first.statusAndResult()), "the status or result had changed");
        return again;
    }

    private static void repeat(CheckContext context) {
        HostSession session = context.helloToRead();
        ExecuteRequest request = session.keyedRead();
        session.ask(request, QUERY).is(NO_RECORD);
        Answer first = session.run(request).is(DONE);
        require(!first.repeated() && !first.duplicate(), "a first answer had a flag set");
        require(!repeats(session.ask(request, QUERY), first).duplicate(), "the same submission was called a duplicate");
        request.submission++;
        Answer another = repeats(context.hello().run(request), first);
        require(another.duplicate(), "another submission was not called a duplicate");
        another.hasTaken(1);
    }

    private static void recordFirst(CheckContext context) {
        HostSession session = context.helloToRead();
        ExecuteRequest request = session.keyedRead();
        Answer first = session.run(request).is(DONE);
        repeats(session.run(request.startingBy(session.welcome.clockNs())), first);
        repeats(session.execute(request.at(9, 1)), first);
    }

    private static void conflict(CheckContext context) {
        HostSession session = context.helloToRead();
        ExecuteRequest request = session.keyedRead();
        Answer first = session.run(request).is(DONE);
        request.fingerprint ^= Long.MIN_VALUE;
        session.run(request).is(CONFLICT);
        request.fingerprint ^= Long.MIN_VALUE;
        repeats(session.ask(request, QUERY), first);
    }

    private static void refused(CheckContext context) {
        HostSession session = context.helloToRead();
        ExecuteRequest request = session.keyedRead();
        long inTimeNs = request.startByNs;
        session.run(request.startingBy(session.welcome.clockNs())).is(LATE);
        session.ask(request, QUERY).is(NO_RECORD);
        session.run(request.startingBy(inTimeNs)).is(DONE);
    }

    private static void resolve(CheckContext context) {
        HostSession session = context.helloToRead();
        ExecuteRequest request = session.keyedRead();
        Answer first = session.run(request).is(DONE);
        repeats(session.ask(request, RESOLVE), first);
        repeats(session.ask(request, QUERY), first);
    }

    private static void rejected(CheckContext context) {
        List<ExecuteRequest> requests = context.requestsToBeRejected();
        if (requests.isEmpty()) {
            throw RuleCheck.skip("no READ was rejected, so it needs --allow-effects and --rejected-payload");
        }
        HostSession session = context.hello();
        for (ExecuteRequest request : requests) {
            if (session.run(request.keyed(context.freshKey()))
                            .is(REJECTED, DONE)
                            .verdict()
                    == DONE) {
                throw RuleCheck.skip("the operation accepted the payload that it was meant to reject");
            }
            session.ask(request, QUERY).is(NO_RECORD);
        }
    }
}
