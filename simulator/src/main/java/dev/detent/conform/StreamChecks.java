package dev.detent.conform;

import static dev.detent.conform.Check.require;
import static dev.detent.wire.Question.QUERY;
import static dev.detent.wire.Question.RETIRE;
import static dev.detent.wire.Verdict.DONE;
import static dev.detent.wire.Verdict.EXPIRED;
import static dev.detent.wire.Verdict.NO_RECORD;
import static dev.detent.wire.Verdict.STREAMS_FULL;

import dev.detent.conform.Heard.Answer;
import dev.detent.limits.Names;
import dev.detent.wire.WireRecords;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Checks that need more than one stream, and so leave to use streams up, or a device that can give them back. */
final class StreamChecks {
    /** The longest names. They differ only in the case of their last letter, and begin with the main stream's name. */
    private static final String LOWER = longName('a');

    private static final String UPPER = longName('A');

    /** Unlike the others, this name is one that a device remembers when it is retired. */
    private static final String REMEMBERED = "conform.retired";

    /** One more than a Java device can have. */
    private static final int MOST_STREAMS_TRIED = 1025;

    private @Nullable Order retired;

    List<Check> all() {
        return List.of(
                new Check("streams", "names that differ in any way are different streams", StreamChecks::names),
                new Check("R14", "retiring a stream frees it, and ends every token", StreamChecks::retiring),
                new Check("R14", "a key of a retired stream does not run again", this::floor),
                new Check("streams", "when all streams are taken, none makes way for another", this::full));
    }

    private static String longName(char last) {
        return Conformance.STREAM + "-".repeat(Names.MAX_LENGTH - Conformance.STREAM.length() - 1) + last;
    }

    /** Gives back all that the checks took, if the device can do that. */
    static void retireAll(Trial trial) {
        if (!trial.streams.isEmpty() && trial.hello().welcome.retires()) {
            List.copyOf(trial.streams).forEach(trial::retire);
        }
    }

    private static void requireLeaveToUseUp(Trial trial) {
        if (!trial.setup.mayUseUpStreams()) {
            throw Check.skip("it needs --fill-streams or --wipe-command");
        }
    }

    private static void requireRetiring(Visit visit) {
        if (!visit.welcome.retires()) {
            throw Check.skip("the device cannot retire streams");
        }
    }

    private static Order readIn(Trial trial, Visit visit, String stream) {
        return (trial.harmlessOperation().records() == WireRecords.NONE ? visit.read() : visit.keyedRead()).in(stream);
    }

    /** Runs a READ, and skips the check if the device has no room for its stream. */
    private static Order runIn(Trial trial, Visit visit, String stream) {
        Order order = readIn(trial, visit, stream);
        if (visit.run(order).is(DONE, STREAMS_FULL).verdict() == STREAMS_FULL) {
            throw Check.skip("the device has no room for another stream");
        }
        return order;
    }

    private static void requireKept(Visit visit, Order order) {
        Answer answer = visit.askDespiteLoss(order);
        require(
                answer.taken() == order.position && (!order.hasKey || answer.verdict() == DONE),
                "it had forgotten the stream " + order.stream);
    }

    /** STREAMS_FULL shows as well as NO_RECORD does that the device takes the other name for a new one. */
    private static void requireApart(Visit visit, Order order, String other) {
        Order question = (order.hasKey ? Order.none().keyed(order.key) : Order.none()).in(other);
        Answer answer = visit.ask(question, QUERY);
        require(
                answer.taken() == 0 && (answer.verdict() == NO_RECORD || answer.verdict() == STREAMS_FULL),
                "it took the stream " + other + " for " + order.stream);
    }

    private static void names(Trial trial) {
        Visit visit = trial.helloToRead();
        if (!visit.welcome.retires()) {
            requireLeaveToUseUp(trial);
        }
        requireApart(visit, runIn(trial, visit, Conformance.STREAM), LOWER);
        retireAll(trial);

        visit = trial.hello();
        Order order = runIn(trial, visit, LOWER);
        requireKept(visit, order);
        requireApart(visit, order, UPPER);
        if (trial.rig.isUnattended() && trial.harmlessOperation().isDurable()) {
            require(
                    trial.restart().askDespiteLoss(order).verdict() == DONE,
                    "a restart lost a stream with a long name");
        }
        retireAll(trial);
    }

    private static void retiring(Trial trial) {
        Visit bystander = trial.helloToRead();
        requireRetiring(bystander);
        Visit visit = trial.hello();
        Visit later = trial.hello();
        runIn(trial, visit, Conformance.STREAM);
        visit.ask(Order.none(), RETIRE).is(DONE);
        for (Visit earlier : List.of(bystander, visit, later)) {
            require(!visit.admits(earlier.envelope), "a token from before was still good");
        }
        for (int twice = 0; twice < 2; twice++) {
            trial.hello().ask(Order.none(), RETIRE).is(NO_RECORD);
        }
    }

    private void floor(Trial trial) {
        Visit visit = trial.helloToRead();
        requireRetiring(visit);
        requireLeaveToUseUp(trial);
        Order order = runIn(trial, visit, REMEMBERED);
        if (!order.hasKey) {
            throw Check.skip("the device keeps no records");
        }
        trial.retire(REMEMBERED);
        Visit back =
                trial.rig.isUnattended() && trial.harmlessOperation().isDurable() ? trial.restart() : trial.hello();
        back.run(back.renewed(order)).is(EXPIRED);
        back.run(readIn(trial, back, REMEMBERED)).is(DONE);
        trial.retire(REMEMBERED);
        retired = order;
    }

    /** It looks back only now and then, or a device that drops the stream used longest ago would be hard to catch. */
    private void full(Trial trial) {
        requireLeaveToUseUp(trial);
        Visit visit = trial.helloToRead();
        List<Order> orders = new ArrayList<>(List.of(runIn(trial, visit, Conformance.STREAM)));
        boolean isFull = false;
        while (!isFull && orders.size() < MOST_STREAMS_TRIED) {
            Order order = readIn(trial, visit, Conformance.STREAM + "." + orders.size());
            isFull = visit.runDespiteLoss(order).is(DONE, STREAMS_FULL).verdict() == STREAMS_FULL;
            if (!isFull) {
                orders.add(order);
            }
            if (isFull || Integer.bitCount(orders.size()) == 1) {
                orders.forEach(earlier -> requireKept(visit, earlier));
            }
        }
        if (retired != null) {
            visit.ask(retired, QUERY).is(EXPIRED);
        }
    }
}
