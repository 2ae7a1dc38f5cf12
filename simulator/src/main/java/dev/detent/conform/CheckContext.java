package dev.detent.conform;

import dev.detent.conform.DeviceMessage.Offer;
import dev.detent.conform.DeviceMessage.Welcome;
import dev.detent.wire.Question;
import dev.detent.wire.Signal;
import dev.detent.wire.Verdict;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** What the checks of one run share, and the tally of what they use. */
final class CheckContext {
    final BlockingLink wire;
    final CheckOptions options;
    final TestRig rig;
    final RandomGenerator random = new SecureRandom();

    /** The streams that the device may have because of this run. */
    final Set<String> streams = new LinkedHashSet<>();

    /** The commands with keys that have run in the checks' main stream. */
    final NavigableMap<WireKey, ExecuteRequest> ran = new TreeMap<>();

    /** The operations that a power cut has left in doubt, and which so are known to store their start. */
    final Set<Integer> seenInDoubt = new HashSet<>();

    boolean usedStream;
    int keyedCommands;
    int effects;
    int halts;

    /** The high half puts this run's keys above the floor that earlier runs left. */
    private WireKey lastKey = new WireKey(System.currentTimeMillis(), 0);

    private long lastRequestId;
    private @Nullable Offer harmless;

    CheckContext(BlockingLink wire, CheckOptions options) {
        this.wire = wire;
        this.options = options;
        rig = new TestRig(options, wire);
    }

    HostSession hello() {
        return new HostSession(this);
    }

    /** Says Hello last, because finding the operation takes the stream under a token of its own. */
    HostSession helloToRead() {
        harmlessOperation();
        return hello();
    }

    /** Cuts the power while the device is idle, and greets it when it is back. */
    HostSession restart() {
        Welcome before = hello().welcome;
        rig.letWritesFinish();
        rig.cyclePower();
        return helloAfterRestart(before);
    }

    HostSession helloAfterRestart(Welcome before) {
        return rig.awaitDevice(
                this::hello,
                session -> session.envelope.bootId() != before.envelope().bootId());
    }

    long nextRequestId() {
        return ++lastRequestId;
    }

    WireKey freshKey() {
        return freshKey(0, lastKey.low() + 1);
    }

    /** The caller sees to it that this is above the last. */
    WireKey freshKey(int stepOfHigh, long low) {
        lastKey = new WireKey(lastKey.high() + stepOfHigh, low);
        return lastKey;
    }

    void useStream(String name) {
        if (!options.mayUseStream) {
            throw RuleCheck.skip("it needs a stream");
        }
        usedStream = true;
        streams.add(name);
    }

    /** Frees a stream, which ends every token. */
    void retire(String name) {
        RuleCheck.despiteLoss(() -> hello().ask(ExecuteRequest.none().in(name), Question.RETIRE))
                .is(Verdict.DONE, Verdict.NO_RECORD);
        streams.remove(name);
        if (name.equals(Conformance.STREAM)) {
            ran.clear();
        }
    }

    /** Why no check may act or halt, or null. */
    @Nullable
    String whyEffectsAreBarred() {
        if (!options.mayAct) {
            return "it could have an effect, and needs --allow-effects";
        }
        return hello().signal(Signal.PING).halted()
                ? "the device is halted, and that is not for a check to lift"
                : null;
    }

    void requirePermissionToAct() {
        String reason = whyEffectsAreBarred();
        if (reason != null) {
            throw RuleCheck.skip(reason);
        }
    }

    void resume() {
        Finding resumed = new RuleCheck("halt", "", again -> {
                    RuleCheck.require(!again.hello().signal(Signal.RESUME).halted(), "it said so after RESUME");
                })
                .run(this);
        RuleCheck.require(
                resumed.status() == Finding.Status.PASSED, "the device may still be halted: " + resumed.detail());
    }

    boolean hasHarmlessOperation() {
        return harmless != null;
    }

    /** The first READ that the device carries out with an empty payload. */
    Offer harmlessOperation() {
        if (harmless == null) {
            HostSession session = hello();
            harmless = session.reads()
                    .filter(offer -> !rejects(session, session.request(offer, new byte[0])))
                    .findFirst()
                    .orElseThrow(
                            () -> RuleCheck.skip("the device has no READ operation that accepts an empty payload"));
        }
        return harmless;
    }

    /** Commands without keys yet, which their operations should turn down: a READ if there is one, and a ONCE one. */
    List<ExecuteRequest> requestsToBeRejected() {
        List<ExecuteRequest> requests = new ArrayList<>();
        HostSession session = hello();
        session.reads()
                .flatMap(offer -> List.of(new byte[0], new byte[] {-1}, new byte[] {-1, -1, -1}).stream()
                        .filter(payload -> payload.length <= session.welcome.maxPayload())
                        .map(payload -> session.request(offer, payload)))
                .filter(request -> rejects(session, request))
                .findFirst()
                .ifPresent(requests::add);
        byte[] payload = options.rejectedPayload;
        if (payload != null && whyEffectsAreBarred() == null) {
            requests.add(session.request(session.onceOperation(), payload));
        }
        return requests;
    }

    /** A READ that fails on an odd payload in some other way is of no use here, and no fault either. */
    private static boolean rejects(HostSession session, ExecuteRequest read) {
        DeviceMessage.Answer answer = session.run(read);
        return (read.payload.length == 0 ? answer.is(Verdict.DONE, Verdict.REJECTED) : answer).verdict()
                == Verdict.REJECTED;
    }
}
