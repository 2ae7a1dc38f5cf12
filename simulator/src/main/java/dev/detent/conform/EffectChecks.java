package dev.detent.conform;

import static dev.detent.conform.RuleCheck.require;
import static dev.detent.wire.Verdict.DONE;
import static dev.detent.wire.Verdict.HALTED;
import static dev.detent.wire.Verdict.KEY_REQUIRED;
import static dev.detent.wire.Verdict.LATE;
import static dev.detent.wire.Verdict.REJECTED;
import static dev.detent.wire.Verdict.UNKNOWN_OPERATION;

import dev.detent.conform.DeviceMessage.Answer;
import dev.detent.conform.DeviceMessage.Offer;
import dev.detent.wire.Signal;
import dev.detent.wire.WireEffect;
import dev.detent.wire.WireRecords;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** ONCE commands and halts on a device that keeps its power. None is repeated after silence. */
final class EffectChecks {
    static final List<RuleCheck> ALL = List.of(
            check("R3", "a ONCE key runs once", EffectChecks::once),
            check("refusals", "a ONCE command without a key is KEY_REQUIRED", EffectChecks::keyless),
            check("refusals", "a ONCE command past its deadline is LATE", EffectChecks::late),
            check("refusals", "an opcode not offered is UNKNOWN_OPERATION", EffectChecks::unoffered),
            check("halt", "a halt refuses commands, and fences earlier requests", EffectChecks::halt));

    private EffectChecks() {}

    /** With a counter, each also holds what the device said against what it did. */
    private static RuleCheck check(String rule, String claim, Consumer<CheckContext> body) {
        return new RuleCheck(rule, claim, 1, context -> {
            context.requirePermissionToAct();
            boolean counts = context.options.effectCounter != null;
            long countedBefore = counts ? context.rig.countEffects() : 0;
            int reportedBefore = context.effects;
            body.accept(context);
            if (counts) {
                long counted = context.rig.countEffects() - countedBefore;
                int reported = context.effects - reportedBefore;
                require(counted == reported, "it reported " + reported + " effects, and the rig counted " + counted);
            }
        });
    }

    /** Requires that the operation took the user's payload. */
    static Answer accepted(Answer answer) {
        if (answer.is(DONE, REJECTED).verdict() == REJECTED) {
            throw RuleCheck.skip("the operation rejected the payload: give one that it accepts with --payload");
        }
        return answer;
    }

    private static void once(CheckContext context) {
        HostSession session = context.hello();
        if (session.onceOperation().records() == WireRecords.NONE) {
            throw RuleCheck.skip("the device keeps no records");
        }
        ExecuteRequest request = session.effect();
        Answer first = accepted(session.run(request));
        RecordChecks.repeats(context.hello().run(request), first);
    }

    private static void keyless(CheckContext context) {
        HostSession session = context.hello();
        session.run(session.request(session.onceOperation(), context.options.payload))
                .is(KEY_REQUIRED);
    }

    private static void late(CheckContext context) {
        HostSession session = context.hello();
        session.run(session.effect().startingBy(session.welcome.clockNs())).is(LATE);
    }

    private static void unoffered(CheckContext context) {
        HostSession session = context.hello();
        Set<Integer> offered =
                session.welcome.offers().stream().map(Offer::opcode).collect(Collectors.toSet());
        int opcode = IntStream.iterate(0, i -> i + 1)
                .filter(i -> !offered.contains(i))
                .findFirst()
                .orElseThrow();
        Offer none = new Offer(opcode, WireEffect.ONCE, WireRecords.NONE, "");
        session.run(session.request(none, context.options.payload).keyed(context.freshKey()))
                .is(UNKNOWN_OPERATION);
    }

    private static void halt(CheckContext context) {
        HostSession bystander = context.helloToRead();
        HostSession session = context.hello();
        ExecuteRequest command = session.effect();
        long beforeHalt = context.nextRequestId();
        try {
            session.halt();
            session.send(beforeHalt, session.read().at(1, 1));
            session.askForProgress().hasTaken(0);
            require(!session.admits(bystander.envelope), "a token from before the halt was still good");
            session.run(command).is(HALTED);
            session.run(session.read()).is(DONE);
            require(context.hello().signal(Signal.PING).halted(), "a Hello lifted the halt");
        } finally {
            context.resume();
        }
    }
}
