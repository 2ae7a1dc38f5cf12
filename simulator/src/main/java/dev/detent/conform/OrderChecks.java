package dev.detent.conform;

import static dev.detent.conform.Check.require;
import static dev.detent.wire.Verdict.DONE;
import static dev.detent.wire.Verdict.LATE;
import static dev.detent.wire.Verdict.NOT_OWNER;
import static dev.detent.wire.Verdict.NO_RECORD;
import static dev.detent.wire.Verdict.TOO_LARGE;

import dev.detent.conform.Heard.Answer;
import dev.detent.limits.Names;
import dev.detent.protocol.FrameSizes;
import java.util.List;

/** Fences, positions and deadlines, shown with READ commands that have no key. */
final class OrderChecks {
    static final List<Check> ALL = List.of(
            new Check("R2", "a request id is accepted only once", OrderChecks::sameId),
            new Check("R2", "a command that comes after a later question does not run", OrderChecks::delayed),
            new Check("R2", "an earlier token loses the stream to a later one", OrderChecks::owner),
            new Check("R6", "a command after a gap waits until the gap is filled", OrderChecks::gap),
            new Check("R6", "a gap that the host has given up on is passed, for good", OrderChecks::givenUp),
            new Check("R9", "a command past its deadline is LATE, and takes its position", OrderChecks::late),
            new Check("refusals", "a payload over the limit is TOO_LARGE", OrderChecks::tooLarge));

    private OrderChecks() {}

    private static void sameId(Trial trial) {
        Visit visit = trial.helloToRead();
        long id = visit.run(visit.read()).is(DONE).requestId();
        visit.send(id, visit.read().at(2, 2));
        visit.askForProgress().hasTaken(1);
    }

    private static void delayed(Trial trial) {
        Visit visit = trial.helloToRead();
        long earlier = trial.nextRequestId();
        visit.askForProgress().is(NO_RECORD).hasTaken(0);
        visit.send(earlier, visit.read().at(1, 1));
        visit.askForProgress().hasTaken(0);
        require(
                trial.wire
                        .find(Answer.class, heard -> heard.requestId() == earlier)
                        .isEmpty(),
                "it answered the earlier request");
    }

    private static void owner(Trial trial) {
        Visit earlier = trial.helloToRead();
        Visit later = trial.hello();
        earlier.run(earlier.read()).is(DONE);
        later.askForProgress().hasTaken(0);
        earlier.run(earlier.read()).is(NOT_OWNER);
        later.askForProgress().hasTaken(0);
    }

    private static void gap(Trial trial) {
        Visit visit = trial.helloToRead();
        visit.execute(visit.read().at(2, 1)).is(NO_RECORD).hasTaken(0);
        visit.execute(visit.read().at(1, 1)).is(DONE).hasTaken(1);
        Answer second = visit.execute(visit.read().at(2, 1)).is(DONE);
        second.hasTaken(2);
        require(second.answered() == 2, "it answered answered = " + second.answered() + " where 2 was due");
    }

    private static void givenUp(Trial trial) {
        Visit visit = trial.helloToRead();
        visit.execute(visit.read().at(3, 3)).is(DONE).hasTaken(3);
        visit.execute(visit.read().at(2, 2)).is(NO_RECORD).hasTaken(3);
    }

    private static void late(Trial trial) {
        Visit visit = trial.helloToRead();
        visit.run(visit.read().startingBy(visit.welcome.clockNs())).is(LATE).hasTaken(1);
    }

    private static void tooLarge(Trial trial) {
        Visit visit = trial.helloToRead();
        int room = FrameSizes.payloadRoom(Math.min(visit.welcome.maxFrame(), GreetingChecks.LONGEST_FRAME_TRIED))
                + Names.MAX_LENGTH
                - Conformance.STREAM.length();
        if (visit.welcome.maxPayload() < 0 || visit.welcome.maxPayload() >= room) {
            throw Check.skip("such a payload would not fit the frames that are tried");
        }
        Order order = visit.read();
        order.payload = new byte[visit.welcome.maxPayload() + 1];
        visit.run(order).is(TOO_LARGE).hasTaken(1);
    }
}
