package dev.detent.conform;

import static dev.detent.conform.RuleCheck.require;
import static dev.detent.wire.Question.QUERY;
import static dev.detent.wire.Question.RETIRE;
import static dev.detent.wire.Verdict.DONE;
import static dev.detent.wire.Verdict.EXPIRED;
import static dev.detent.wire.Verdict.NO_RECORD;
import static dev.detent.wire.Verdict.STREAMS_FULL;

import dev.detent.conform.DeviceMessage.Answer;
import dev.detent.limits.Names;
import dev.detent.wire.WireRecords;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Checks that need more than one stream, and so either permission to use streams up or a device that can retire them. */
final class StreamChecks {
    /** The longest names. They differ only in the case of their last letter, and begin with the main stream's name. */
    private static final String LOWER = longName('a');

    private static final String UPPER = longName('A');

    /** Unlike the others, this name is one that a device remembers when it is retired. */
    private static final String REMEMBERED = "conform.retired";

    /** One more than a Java device can have. */
    private static final int MOST_STREAMS_TRIED = 1025;

    private @Nullable ExecuteRequest retired;

    List<RuleCheck> all() {
        return List.of(
                new RuleCheck("streams", "names that differ in any way are different streams", StreamChecks::names),
                new RuleCheck("R14", "retiring a stream frees it, and ends every token", StreamChecks::retiring),
                new RuleCheck("R14", "a key of a retired stream does not run again", this::floor),
                new RuleCheck("streams", "when all streams are taken, none makes way for another", this::full));
    }

    private static String longName(char last) {
        return Conformance.STREAM + "-".repeat(Names.MAX_LENGTH - Conformance.STREAM.length() - 1) + last;
    }

    /** Gives back all that the checks took, if the device can do that. */
    static void retireAll(CheckContext context) {
        if (!context.streams.isEmpty() && context.hello().welcome.retires()) {
            List.copyOf(context.streams).forEach(context::retire);
        }
    }

    private static void requirePermissionToFillStreams(CheckContext context) {
        if (!context.options.mayUseUpStreams()) {
            throw RuleCheck.skip("it needs --fill-streams or --wipe-command");
        }
    }

    private static void requireRetiring(HostSession session) {
        if (!session.welcome.retires()) {
            throw RuleCheck.skip("the device cannot retire streams");
        }
    }

    private static ExecuteRequest readIn(CheckContext context, HostSession session, String stream) {
        return (context.harmlessOperation().records() == WireRecords.NONE ? session.read() : session.keyedRead())
                .in(stream);
    }

    /** Runs a READ, and skips the check if the device has no room for its stream. */
    private static ExecuteRequest runIn(CheckContext context, HostSession session, String stream) {
        ExecuteRequest request = readIn(context, session, stream);
        if (session.run(request).is(DONE, STREAMS_FULL).verdict() == STREAMS_FULL) {
            throw RuleCheck.skip("the device has no room for another stream");
        }
        return request;
    }

    private static void requireKept(HostSession session, ExecuteRequest request) {
        Answer answer = session.askDespiteLoss(request);
        require(
                answer.taken() == request.position && (!request.hasKey || answer.verdict() == DONE),
                "it had forgotten the stream " + request.stream);
    }

    /** STREAMS_FULL shows as well as NO_RECORD does that the device takes the other name for a new one. */
    private static void requireApart(HostSession session, ExecuteRequest request, String other) {
        ExecuteRequest question =
                (request.hasKey ? ExecuteRequest.none().keyed(request.key) : ExecuteRequest.none()).in(other);
        Answer answer = session.ask(question, QUERY);
        require(
                answer.taken() == 0 && (answer.verdict() == NO_RECORD || answer.verdict() == STREAMS_FULL),
                "it took the stream " + other + " for " + request.stream);
    }

    private static void names(CheckContext context) {
        HostSession session = context.helloToRead();
        if (!session.welcome.retires()) {
            requirePermissionToFillStreams(context);
        }
        requireApart(session, runIn(context, session, Conformance.STREAM), LOWER);
        retireAll(context);

        session = context.hello();
        ExecuteRequest request = runIn(context, session, LOWER);
        requireKept(session, request);
        requireApart(session, request, UPPER);
        if (context.rig.isUnattended() && context.harmlessOperation().isDurable()) {
            require(
                    context.restart().askDespiteLoss(request).verdict() == DONE,
                    "a restart lost a stream with a long name");
        }
        retireAll(context);
    }

    private static void retiring(CheckContext context) {
        HostSession bystander = context.helloToRead();
        requireRetiring(bystander);
        HostSession session = context.hello();
        HostSession later = context.hello();
        runIn(context, session, Conformance.STREAM);
        session.ask(ExecuteRequest.none(), RETIRE).is(DONE);
        for (HostSession earlier : List.of(bystander, session, later)) {
            require(!session.admits(earlier.envelope), "a token from before was still good");
        }
        for (int twice = 0; twice < 2; twice++) {
            context.hello().ask(ExecuteRequest.none(), RETIRE).is(NO_RECORD);
        }
    }

    private void floor(CheckContext context) {
        HostSession session = context.helloToRead();
        requireRetiring(session);
        requirePermissionToFillStreams(context);
        ExecuteRequest request = runIn(context, session, REMEMBERED);
        if (!request.hasKey) {
            throw RuleCheck.skip("the device keeps no records");
        }
        context.retire(REMEMBERED);
        HostSession back =
                context.rig.isUnattended() && context.harmlessOperation().isDurable()
                        ? context.restart()
                        : context.hello();
        back.run(back.renewed(request)).is(EXPIRED);
        back.run(readIn(context, back, REMEMBERED)).is(DONE);
        context.retire(REMEMBERED);
        retired = request;
    }

    /** It looks back only now and then, or a device that drops the stream used longest ago would be hard to catch. */
    private void full(CheckContext context) {
        requirePermissionToFillStreams(context);
        HostSession session = context.helloToRead();
        List<ExecuteRequest> requests = new ArrayList<>(List.of(runIn(context, session, Conformance.STREAM)));
        boolean isFull = false;
        while (!isFull && requests.size() < MOST_STREAMS_TRIED) {
            ExecuteRequest request = readIn(context, session, Conformance.STREAM + "." + requests.size());
            isFull = session.runDespiteLoss(request).is(DONE, STREAMS_FULL).verdict() == STREAMS_FULL;
            if (!isFull) {
                requests.add(request);
            }
            if (isFull || Integer.bitCount(requests.size()) == 1) {
                requests.forEach(earlier -> requireKept(session, earlier));
            }
        }
        if (retired != null) {
            session.ask(retired, QUERY).is(EXPIRED);
        }
    }
}
