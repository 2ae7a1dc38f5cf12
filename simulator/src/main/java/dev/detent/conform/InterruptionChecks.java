package dev.detent.conform;

import static dev.detent.conform.RuleCheck.require;
import static dev.detent.wire.Question.CANCEL;
import static dev.detent.wire.Question.QUERY;
import static dev.detent.wire.Question.RESOLVE;
import static dev.detent.wire.Verdict.DONE;
import static dev.detent.wire.Verdict.EXPIRED;
import static dev.detent.wire.Verdict.IN_DOUBT;
import static dev.detent.wire.Verdict.NO_RECORD;

import dev.detent.wire.Verdict;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Power cuts in the middle of commands. Nothing outside can aim a cut, so the device is kept busy with one command after
 * another, and is cut many times.
 */
final class InterruptionChecks {
    /** A rig that takes longer than this to cut the power finds the device idle. */
    private static final int MOST_COMMANDS_FOR_A_CUT = 1000;

    /**
     * The last command before a cut, and what the device says of it afterwards.
     *
     * @param finished how many before it were answered DONE
     */
    private record Interrupted(ExecuteRequest request, Verdict verdict, int finished) {}

    private @Nullable ExecuteRequest inDoubt;
    private boolean neverInDoubt;

    List<RuleCheck> all() {
        return List.of(
                new RuleCheck(
                        "R7", "what it says of an interrupted command is what the rig counted", 1, this::truthful),
                new RuleCheck("R7", "a key in doubt stays so through questions, repeats and restarts", 1, this::stays),
                new RuleCheck("R10", "RESOLVE erases a record that is in doubt, for good", 1, this::resolve));
    }

    private static void requireRig(CheckContext context) {
        if (!context.rig.isUnattended()) {
            throw RuleCheck.skip("it needs --power-command");
        }
    }

    private Interrupted interrupt(CheckContext context, boolean acts) {
        HostSession session = acts ? context.hello() : context.helloToRead();
        if (!(acts ? session.onceOperation() : context.harmlessOperation()).isDurable()) {
            throw RuleCheck.skip("the device has no durable records");
        }
        List<ExecuteRequest> sent = new ArrayList<>();
        Runnable command = () -> {
            sent.add(acts ? session.effect() : session.keyedRead());
            EffectChecks.accepted(session.run(sent.get(sent.size() - 1)));
        };
        long startNs = System.nanoTime();
        command.run();
        // A rig that is quick and punctual would otherwise strike the same moment of a command each time.
        long delayNs = context.random.nextLong(1 + System.nanoTime() - startNs);
        context.rig.cyclePowerDuring(delayNs, MOST_COMMANDS_FOR_A_CUT, command);

        HostSession back = context.helloAfterRestart(session.welcome);
        require(back.welcome.storeId() == session.welcome.storeId(), "the cut cost the device its store");
        if (acts && sent.size() > 1) {
            back.askDespiteLoss(sent.get(sent.size() - 2)).is(DONE, IN_DOUBT, EXPIRED);
        }
        ExecuteRequest last = sent.get(sent.size() - 1);
        Verdict verdict =
                back.askDespiteLoss(last).is(DONE, IN_DOUBT, NO_RECORD).verdict();
        inDoubt = verdict == IN_DOUBT ? last : null;
        if (verdict == IN_DOUBT) {
            context.seenInDoubt.add(last.opcode);
        }
        return new Interrupted(last, verdict, sent.size() - 1);
    }

    private void truthful(CheckContext context) {
        requireRig(context);
        context.requirePermissionToAct();
        long before = context.rig.countEffects();
        int unanswered = 0;
        for (int cut = 0; cut < context.options.cuts; cut++) {
            Interrupted last = interrupt(context, true);
            long after = context.rig.countEffects();
            long ofLast = after - before - last.finished;
            before = after;
            require(
                    ofLast == 0 || ofLast == 1,
                    (last.finished + 1) + " commands had " + (last.finished + ofLast) + " effects");
            require(last.verdict != NO_RECORD || ofLast == 0, "it has no record of a command that took effect");
            require(last.verdict != DONE || ofLast == 1, "it answered DONE for a command that had no effect");
            unanswered += context.ran.containsKey(last.request.key) ? 0 : 1;
        }
        neverInDoubt = context.seenInDoubt.isEmpty();
        if (unanswered == 0) {
            throw RuleCheck.skip("no cut struck a command: take a slower operation, or a quicker --power-command");
        }
    }

    /** Cuts until a key is in doubt, unless one still is. */
    private ExecuteRequest keyInDoubt(CheckContext context) {
        requireRig(context);
        boolean acts = context.whyEffectsAreBarred() == null;
        for (int cut = 0; inDoubt == null && !neverInDoubt && cut < context.options.cuts; cut++) {
            interrupt(context, acts);
        }
        ExecuteRequest request = inDoubt;
        inDoubt = null;
        neverInDoubt = request == null;
        if (request == null) {
            throw RuleCheck.skip(
                    "no cut left a key in doubt: that takes a slow operation which is not atomic and has no probe");
        }
        return request;
    }

    private void stays(CheckContext context) {
        ExecuteRequest request = keyInDoubt(context);
        HostSession session = context.hello();
        session.ask(request, QUERY).is(IN_DOUBT);
        session.ask(request, CANCEL).is(IN_DOUBT);
        session.run(session.renewed(request)).is(IN_DOUBT);
        context.restart().askDespiteLoss(request).is(IN_DOUBT);
        inDoubt = request;
    }

    private void resolve(CheckContext context) {
        ExecuteRequest request = keyInDoubt(context);
        HostSession session = context.hello();
        session.ask(request, RESOLVE).is(NO_RECORD);
        session.ask(request, QUERY).is(NO_RECORD);
        context.restart().askDespiteLoss(request).is(NO_RECORD);
    }
}
