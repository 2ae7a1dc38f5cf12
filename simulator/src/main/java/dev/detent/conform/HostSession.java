package dev.detent.conform;

import static dev.detent.conform.RuleCheck.require;

import dev.detent.conform.DeviceMessage.Answer;
import dev.detent.conform.DeviceMessage.ControlAnswer;
import dev.detent.conform.DeviceMessage.Envelope;
import dev.detent.conform.DeviceMessage.Offer;
import dev.detent.conform.DeviceMessage.Unwelcome;
import dev.detent.conform.DeviceMessage.Welcome;
import dev.detent.wire.Question;
import dev.detent.wire.Signal;
import dev.detent.wire.Verdict;
import dev.detent.wire.WireEffect;
import dev.detent.wire.WireRecords;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Plays one host under one token. It says Hello when it is made, and then sends one request at a time. */
final class HostSession {
    /** So long that no check finds a command late unless it means to. */
    private static final long START_WITHIN_NS = 3_600_000_000_000L;

    final Welcome welcome;
    final Envelope envelope;
    private final CheckContext context;
    private final BlockingLink wire;
    private final Map<String, Long> lastPositions = new HashMap<>();

    HostSession(CheckContext context) {
        this.context = context;
        wire = context.wire;
        long instance = context.random.nextLong();
        long nonce = context.random.nextLong();
        wire.send(new FrameBuilder(new Envelope(instance, 1, 0, 0)).hello(nonce).bytes());
        welcome = wire.await(Welcome.class, heard -> heard.envelope().instance() == instance || heard.nonce() == nonce);
        envelope = welcome.envelope();
        require(
                welcome.nonce() == nonce && envelope.instance() == instance && envelope.generation() == 1,
                "the Welcome did not repeat the Hello's nonce, instance and generation");
    }

    /** A READ without a key. */
    ExecuteRequest read() {
        return request(context.harmlessOperation(), new byte[0]);
    }

    /** A READ with a fresh key, which the device must record like any other. */
    ExecuteRequest keyedRead() {
        return keyedRead(context.freshKey());
    }

    ExecuteRequest keyedRead(WireKey key) {
        if (context.harmlessOperation().records() == WireRecords.NONE) {
            throw RuleCheck.skip("the device keeps no records");
        }
        return read().keyed(key);
    }

    Stream<Offer> reads() {
        return welcome.offers().stream().filter(offer -> offer.effect() == WireEffect.READ);
    }

    /** The one that the user has allowed. */
    Offer onceOperation() {
        String name = context.options.operation;
        List<Offer> offers = welcome.offers().stream()
                .filter(offer -> offer.effect() == WireEffect.ONCE)
                .toList();
        if (name == null) {
            return offers.stream().findFirst().orElseThrow(() -> RuleCheck.skip("the device has no ONCE operation"));
        }
        // Skipping the checks would let a misspelled name pass for a device that conforms.
        return offers.stream()
                .filter(offer -> name.equals(offer.name()))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("the device has no ONCE operation '" + name + "', only "
                        + offers.stream().map(Offer::name).toList()));
    }

    /** That operation, with the user's payload and a fresh key. */
    ExecuteRequest effect() {
        return request(onceOperation(), context.options.payload).keyed(context.freshKey());
    }

    /** Moves the deadline of a request to this boot's clock. */
    ExecuteRequest renewed(ExecuteRequest request) {
        return request.startingBy(welcome.clockNs() + START_WITHIN_NS);
    }

    ExecuteRequest request(Offer offer, byte[] payload) {
        return renewed(new ExecuteRequest(offer.opcode(), offer.effect() != WireEffect.READ, payload));
    }

    /** Sends it at its stream's next position, and waits for its last answer. */
    Answer run(ExecuteRequest request) {
        return runBehind(new FrameBuilder(envelope), request);
    }

    /** The same, in a frame that has other requests already. */
    Answer runBehind(FrameBuilder frame, ExecuteRequest request) {
        long position = lastPositions.merge(request.stream, 1L, Long::sum);
        return execute(frame, request.at(position, position));
    }

    Answer runDespiteLoss(ExecuteRequest request) {
        return RuleCheck.despiteLoss(() -> run(request));
    }

    Answer execute(ExecuteRequest request) {
        return execute(new FrameBuilder(envelope), request);
    }

    private Answer execute(FrameBuilder frame, ExecuteRequest request) {
        long id = context.nextRequestId();
        send(frame, id, request);
        Answer answer = answerTo(id, request.stream);
        if (answer.verdict() == Verdict.DONE) {
            context.effects += request.acts && !answer.repeated() ? 1 : 0;
            if (request.hasKey && request.stream.equals(Conformance.STREAM)) {
                context.ran.put(request.key, request);
            }
        }
        return answer;
    }

    void send(long requestId, ExecuteRequest request) {
        send(new FrameBuilder(envelope), requestId, request);
    }

    private void send(FrameBuilder frame, long requestId, ExecuteRequest request) {
        context.useStream(request.stream);
        context.keyedCommands += request.hasKey ? 1 : 0;
        wire.send(frame.execute(requestId, request).bytes());
    }

    /** For a frame of requests in the main stream that have no keys. */
    void send(FrameBuilder frame) {
        context.useStream(Conformance.STREAM);
        wire.send(frame.bytes());
    }

    Answer ask(ExecuteRequest request, Question question) {
        context.useStream(request.stream);
        long id = context.nextRequestId();
        wire.send(new FrameBuilder(envelope).ask(id, request, question).bytes());
        return answerTo(id, request.stream);
    }

    Answer askDespiteLoss(ExecuteRequest request) {
        return RuleCheck.despiteLoss(() -> ask(request, Question.QUERY));
    }

    /** Asks about nothing, to hear how far the stream got. */
    Answer askForProgress() {
        return ask(ExecuteRequest.none(), Question.QUERY);
    }

    Answer answerTo(long id) {
        return answerTo(id, Conformance.STREAM);
    }

    private Answer answerTo(long id, String stream) {
        Answer answer =
                wire.await(Answer.class, heard -> heard.requestId() == id && heard.verdict() != Verdict.RUNNING);
        require(answer.envelope().equals(envelope), "the answer's envelope was not the request's");
        require(answer.tag() == FrameBuilder.tagOf(id), "the answer's tag was not the request's");
        if (answer.verdict() == Verdict.STREAMS_FULL) {
            context.streams.remove(stream);
            if (stream.equals(Conformance.STREAM)) {
                throw RuleCheck.skip("the device has no room for the stream " + stream);
            }
        }
        return answer;
    }

    void halt() {
        context.halts++;
        require(signal(Signal.HALT).halted(), "the answer to HALT did not say 'halted'");
    }

    ControlAnswer signal(Signal signal) {
        long id = context.nextRequestId();
        wire.send(new FrameBuilder(envelope).control(id, signal).bytes());
        return controlAnswerTo(id);
    }

    ControlAnswer controlAnswerTo(long id) {
        return wire.await(
                ControlAnswer.class,
                heard -> heard.requestId() == id && heard.envelope().equals(envelope));
    }

    /** Pings in another's name, and returns whether that was answered or met with Unwelcome. */
    boolean admits(Envelope other) {
        long id = context.nextRequestId();
        wire.send(new FrameBuilder(other).control(id, Signal.PING).bytes());
        DeviceMessage heard = wire.await(
                DeviceMessage.class,
                any -> any.envelope().equals(other)
                        && (any instanceof Unwelcome || (any instanceof ControlAnswer pong && pong.requestId() == id)));
        return heard instanceof ControlAnswer;
    }
}
