package dev.detent.conform;

import static dev.detent.conform.RuleCheck.require;
import static dev.detent.wire.Verdict.DONE;
import static dev.detent.wire.Verdict.EXPIRED;

import dev.detent.conform.DeviceMessage.Answer;
import dev.detent.conform.DeviceMessage.Welcome;
import dev.detent.wire.Signal;
import dev.detent.wire.Verdict;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What must change when an idle device loses its power, and what must not. The checks share one cut. */
final class PowerCutChecks {
    /** How many keys to ask about on each side of the floor, and at the top. */
    private static final int KEYS_AROUND = 4;

    /** What the device said before the cut. If it was not halted, the objection says why. */
    private record Before(
            Welcome welcome,
            Map<ExecuteRequest, Answer> answers,
            @Nullable String whyNotHalted) {}

    private @Nullable Before before;
    private boolean stayedHalted;

    List<RuleCheck> all() {
        return List.of(
                new RuleCheck("R4", "a restart changes the boot id, and ends every token", this::boot),
                new RuleCheck(
                        "R7", "the store id and finished records outlive a power cut", context -> keys(context, DONE)),
                new RuleCheck(
                        "R7",
                        "the floor outlives a power cut, also after a refusal",
                        context -> keys(context, EXPIRED)),
                new RuleCheck("halt", "a halt outlives a power cut", this::halt));
    }

    private Before cutOnce(CheckContext context) {
        if (context.options.powerCycle == null) {
            throw RuleCheck.skip("it needs --power-cycle or --power-command");
        }
        if (before != null) {
            return before;
        }
        Map<ExecuteRequest, Answer> answers = context.hasHarmlessOperation() ? prepareKeys(context) : Map.of();
        HostSession session = context.hello();
        String reason = session.welcome.isDurable() ? context.whyEffectsAreBarred() : "the device has no durable store";
        try {
            if (reason == null) {
                session.halt();
            }
            before = new Before(session.welcome, answers, reason);
            HostSession back = context.restart();
            stayedHalted = RuleCheck.despiteLoss(() -> back.signal(Signal.PING)).halted();
        } finally {
            if (reason == null) {
                context.resume();
            }
        }
        return before;
    }

    /** Ends with refusals that may evict a key and then erase their own record, and the floor with it if they are wrong. */
    private static Map<ExecuteRequest, Answer> prepareKeys(CheckContext context) {
        if (!context.harmlessOperation().isDurable()) {
            return Map.of();
        }
        List<ExecuteRequest> rejected = context.requestsToBeRejected();
        HostSession session = context.hello();
        session.run(session.keyedRead()).is(DONE);
        session.run(session.keyedRead().startingBy(session.welcome.clockNs()));
        rejected.forEach(request -> session.run(request.keyed(context.freshKey())));

        Map<ExecuteRequest, Answer> answers = new LinkedHashMap<>();
        int above = 0;
        for (ExecuteRequest request : context.ran.descendingMap().values()) {
            if (above < KEYS_AROUND || Math.abs(above - session.welcome.keysPerStream()) <= KEYS_AROUND) {
                answers.put(request, session.askDespiteLoss(request));
            }
            above++;
        }
        ExecuteRequest lowest = context.ran.firstEntry().getValue();
        answers.put(lowest, session.askDespiteLoss(lowest));
        return answers;
    }

    private void boot(CheckContext context) {
        DeviceMessage.Envelope old = cutOnce(context).welcome.envelope();
        HostSession session = context.hello();
        require(session.envelope.bootId() != old.bootId(), "the boot id is the same as before");
        require(!session.admits(old), "it answered a token from before");
    }

    /** A key whose eviction was never stored may rightly have its record back. */
    private void keys(CheckContext context, Verdict verdictBefore) {
        Before cut = cutOnce(context);
        if (cut.answers.values().stream().noneMatch(answer -> answer.verdict() == verdictBefore)) {
            throw RuleCheck.skip("it needs a stream, and a READ operation with durable records");
        }
        HostSession session = context.hello();
        require(session.welcome.storeId() == cut.welcome.storeId(), "the store id has changed");
        cut.answers.forEach((request, earlier) -> {
            if (earlier.verdict() == DONE && verdictBefore == DONE) {
                RecordChecks.repeats(session.askDespiteLoss(request), earlier);
            } else if (earlier.verdict() == verdictBefore) {
                session.askDespiteLoss(request).is(EXPIRED, DONE);
            }
        });
    }

    private void halt(CheckContext context) {
        String reason = cutOnce(context).whyNotHalted;
        if (reason != null) {
            throw RuleCheck.skip(reason);
        }
        require(stayedHalted, "it was not halted after the restart");
    }
}
