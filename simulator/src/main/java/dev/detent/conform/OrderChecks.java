package dev.detent.conform;

import static dev.detent.conform.RuleCheck.require;
import static dev.detent.wire.Verdict.DONE;
import static dev.detent.wire.Verdict.LATE;
import static dev.detent.wire.Verdict.NOT_OWNER;
import static dev.detent.wire.Verdict.NO_RECORD;
import static dev.detent.wire.Verdict.TOO_LARGE;

import dev.detent.conform.DeviceMessage.Answer;
import dev.detent.limits.Names;
import dev.detent.protocol.FrameSizes;
import java.util.List;

/** Fences, positions and deadlines, shown with READ commands that have no key. */
final class OrderChecks {
    static final List<RuleCheck> ALL = List.of(
            new RuleCheck("R2", "a request id is accepted only once", OrderChecks::sameId),
            new RuleCheck("R2", "a command that comes after a later question does not run", OrderChecks::delayed),
            new RuleCheck("R2", "an earlier token loses the stream to a later one", OrderChecks::owner),
            new RuleCheck("R6", "a command after a gap waits until the gap is filled", OrderChecks::gap),
            new RuleCheck("R6", "a gap that the host has given up on is passed, for good", OrderChecks::givenUp),
            new RuleCheck("R9", "a command past its deadline is LATE, and takes its position", OrderChecks::late),
            new RuleCheck("refusals", "a payload over the limit is TOO_LARGE", OrderChecks::tooLarge));

    private OrderChecks() {}

    private static void sameId(CheckContext context) {
        HostSession session = context.helloToRead();
        long id = session.run(session.read()).is(DONE).requestId();
        session.send(id, session.read().at(2, 2));
        session.askForProgress().hasTaken(1);
    }

    private static void delayed(CheckContext context) {
        HostSession session = context.helloToRead();
        long earlier = context.nextRequestId();
        session.askForProgress().is(NO_RECORD).hasTaken(0);
        session.send(earlier, session.read().at(1, 1));
        session.askForProgress().hasTaken(0);
        require(
                context.wire
                        .find(Answer.class, heard -> heard.requestId() == earlier)
                        .isEmpty(),
                "it answered the earlier request");
    }

    private static void owner(CheckContext context) {
        HostSession earlier = context.helloToRead();
        HostSession later = context.hello();
        earlier.run(earlier.read()).is(DONE);
        later.askForProgress().hasTaken(0);
        earlier.run(earlier.read()).is(NOT_OWNER);
        later.askForProgress().hasTaken(0);
    }

    private static void gap(CheckContext context) {
        HostSession session = context.helloToRead();
        session.execute(session.read().at(2, 1)).is(NO_RECORD).hasTaken(0);
        session.execute(session.read().at(1, 1)).is(DONE).hasTaken(1);
        Answer second = session.execute(session.read().at(2, 1)).is(DONE);
        second.hasTaken(2);
        require(second.answered() == 2, "it answered answered = " + second.answered() + " where 2 was due");
    }

    private static void givenUp(CheckContext context) {
        HostSession session = context.helloToRead();
        session.execute(session.read().at(3, 3)).is(DONE).hasTaken(3);
        session.execute(session.read().at(2, 2)).is(NO_RECORD).hasTaken(3);
    }

    private static void late(CheckContext context) {
        HostSession session = context.helloToRead();
        session.run(session.read().startingBy(session.welcome.clockNs()))
                .is(LATE)
                .hasTaken(1);
    }

    private static void tooLarge(CheckContext context) {
        HostSession session = context.helloToRead();
        int room = FrameSizes.payloadRoom(Math.min(session.welcome.maxFrame(), GreetingChecks.LONGEST_FRAME_TRIED))
                + Names.MAX_LENGTH
                - Conformance.STREAM.length();
        if (session.welcome.maxPayload() < 0 || session.welcome.maxPayload() >= room) {
            throw RuleCheck.skip("such a payload would not fit the frames that are tried");
        }
        ExecuteRequest request = session.read();
        request.payload = new byte[session.welcome.maxPayload() + 1];
        session.run(request).is(TOO_LARGE).hasTaken(1);
    }
}
