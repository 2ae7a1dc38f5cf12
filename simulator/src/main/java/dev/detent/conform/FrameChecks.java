package dev.detent.conform;

import static dev.detent.wire.Question.QUERY;

import dev.detent.wire.Signal;
import java.util.Arrays;
import java.util.List;

/** Frames as links and hosts really deliver them: in pieces, run together, and with several requests. */
final class FrameChecks {
    private static final long PAUSE_NS = 5_000_000;

    static final List<RuleCheck> ALL = List.of(
            new RuleCheck("frames", "a frame may come in any pieces", FrameChecks::pieces),
            new RuleCheck("frames", "a frame may follow noise or another frame at once", FrameChecks::runTogether),
            new RuleCheck("frames", "every request in a frame is handled, in order", FrameChecks::several));

    private FrameChecks() {}

    private static HostSession helloOnStream(CheckContext context) {
        HostSession session = context.hello();
        if (context.wire.keepsBoundaries()) {
            throw RuleCheck.skip("this link carries each frame by itself");
        }
        return session;
    }

    private static void pieces(CheckContext context) {
        HostSession session = helloOnStream(context);
        long id = context.nextRequestId();
        byte[] frame =
                new FrameBuilder(session.envelope).control(id, Signal.PING).bytes();
        int from = 0;
        // Within the magic and the length, after the header, within the body, and before the last byte.
        for (int to : new int[] {1, 6, 12, 31, frame.length - 1, frame.length}) {
            context.wire.send(Arrays.copyOfRange(frame, from, to));
            context.wire.pause(PAUSE_NS);
            from = to;
        }
        session.controlAnswerTo(id);
    }

    /** What comes first needs no answer, because a device that is busy sending may drop what arrives. */
    private static void runTogether(CheckContext context) {
        HostSession session = helloOnStream(context);
        byte[] ignored = new FrameBuilder(session.envelope).controlAnswer().bytes();
        for (int length : new int[] {ignored.length, 1, 3}) {
            long id = context.nextRequestId();
            byte[] ping =
                    new FrameBuilder(session.envelope).control(id, Signal.PING).bytes();
            byte[] both = Arrays.copyOf(ignored, length + ping.length);
            System.arraycopy(ping, 0, both, length, ping.length);
            context.wire.send(both);
            session.controlAnswerTo(id);
        }
    }

    private static void several(CheckContext context) {
        HostSession session = context.helloToRead();
        long execute = context.nextRequestId();
        long ping = context.nextRequestId();
        session.send(new FrameBuilder(session.envelope)
                .execute(execute, session.read().at(1, 1))
                .control(ping, Signal.PING));
        session.controlAnswerTo(ping);
        session.answerTo(execute).hasTaken(1);

        long ask = context.nextRequestId();
        long second = context.nextRequestId();
        FrameBuilder askFirst = new FrameBuilder(session.envelope)
                .ask(ask, ExecuteRequest.none(), QUERY)
                .execute(second, session.read().at(2, 2));
        if (askFirst.length() <= session.welcome.maxFrame()) {
            session.send(askFirst);
            session.answerTo(second).hasTaken(2);
            session.answerTo(ask).hasTaken(1);
        }

        long third = context.nextRequestId();
        long fourth = context.nextRequestId();
        FrameBuilder twoCommands = new FrameBuilder(session.envelope)
                .execute(third, session.read().at(3, 3))
                .execute(fourth, session.read().at(4, 3));
        if (twoCommands.length() <= session.welcome.maxFrame()) {
            // With a queue depth of 1 the second may be refused, but it takes its position all the same.
            session.send(twoCommands);
            session.answerTo(fourth).hasTaken(4);
            session.answerTo(third);
        }
    }
}
