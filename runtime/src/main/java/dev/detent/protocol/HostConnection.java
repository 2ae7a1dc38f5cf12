package dev.detent.protocol;

import dev.detent.frame.FrameFault;
import dev.detent.frame.MessageCursor;
import dev.detent.health.Counter;
import dev.detent.link.Address;
import dev.detent.link.CallerId;
import dev.detent.link.Link;
import dev.detent.monitor.TurnClock;
import dev.detent.run.RunReader;
import dev.detent.wire.AnswerDecoder;
import dev.detent.wire.AnswerRunDecoder;
import dev.detent.wire.ControlAnswerDecoder;
import dev.detent.wire.DeviceMarkDecoder;
import dev.detent.wire.Question;
import dev.detent.wire.Signal;
import dev.detent.wire.UnwelcomeDecoder;
import dev.detent.wire.Verdict;
import org.agrona.collections.LongArrayList;

/** One connection from the host's side: its greeting, its heartbeat, and the check that an answer belongs to it. */
final class HostConnection extends FrameReceiver {
    private static final long PING_ID = 0;

    /** How many heartbeats a reading of the device's clock lasts for. */
    private static final int READING_LIFE = 4;

    private enum Stage {
        DIALING,
        GREETING,
        READY,
        CLOSED
    }

    private final LineContext context;
    private final TurnClock clock;
    private final LineListener listener;
    private final DeviceVerifier verifier;
    private final Link link;
    private final FrameSender out;
    private final RequestWriter requests;
    private final DeviceClock deviceClock;
    private final Session session = new Session();
    private final AnswerDecoder answerDecoder = new AnswerDecoder();
    private final AnswerRunDecoder runDecoder = new AnswerRunDecoder();
    private final RunReader results = new RunReader();
    private final ControlAnswerDecoder controlAnswer = new ControlAnswerDecoder();
    private final DeviceMarkDecoder deviceMark = new DeviceMarkDecoder();
    private final Answer answer = new Answer();
    private final Heartbeat heartbeat;
    private final boolean dialledByDevice;
    private final long dialedNs;

    /** Each Hello's nonce is one above the last, so that a Welcome shows how long its own round trip took. */
    private final long firstNonce;

    private final LongArrayList helloTimesNs = new LongArrayList();
    private Stage stage = Stage.DIALING;
    private boolean wrongVersion;

    HostConnection(
            LineContext context,
            Address address,
            long generation,
            LineListener listener,
            DeviceVerifier verifier,
            RoundTrip roundTrip) {
        super(context.counters());
        this.context = context;
        this.listener = listener;
        this.verifier = verifier;
        clock = context.clock();
        heartbeat = new Heartbeat(context.settings(), clock, roundTrip);
        dialledByDevice = CallerId.isDialIn(address);
        deviceClock = new DeviceClock(clock, context.settings().driftPpm(), READING_LIFE * heartbeat.intervalNs());
        firstNonce = context.random().nextLong();
        session.setHost(context.instance(), generation);
        dialedNs = clock.nowNs();
        link = context.transport().connect(address, this);
        out = new FrameSender(link, clock);
        requests = new RequestWriter(out, session);
    }

    boolean execute(Request request, int count) {
        if (stage == Stage.READY && (deviceClock.isFresh() || hasReadingFor(request))) {
            long startByNs = deviceClock.toDevice(request.command.startByNs());
            return count == 1 ? requests.execute(request, startByNs) : requests.executeRun(request, count, startByNs);
        }
        return false;
    }

    /** If no reading of the device's clock is young enough to put the deadline on, a ping is to bring one. */
    private boolean hasReadingFor(Request request) {
        if (deviceClock.canServe(request.command.startByNs(), READING_LIFE * heartbeat.intervalNs())) {
            return true;
        }
        listener.onDueBy(heartbeat.pingSoon());
        return false;
    }

    boolean ask(Request request, Question question) {
        return stage == Stage.READY && requests.ask(request, question);
    }

    boolean signal(long requestId, Signal signal) {
        return stage == Stage.READY && requests.control(requestId, signal);
    }

    long leastAnswerNs() {
        return link.nanosPerByte() * FrameSizes.TYPICAL_EXCHANGE;
    }

    boolean flush() {
        if (heartbeat.isSlow()) {
            listener.onDueBy(heartbeat.expectAnswer());
        }
        return stage == Stage.CLOSED || out.flush();
    }

    long onTime() {
        if (stage == Stage.DIALING && dialledByDevice) {
            return TurnClock.NEVER;
        }
        if (stage != Stage.CLOSED && clock.nowNs() >= heartbeat.dueNs()) {
            tick();
        }
        return stage == Stage.CLOSED ? TurnClock.NEVER : heartbeat.dueNs();
    }

    private void tick() {
        if (heartbeat.tick() && !link.isNegotiating()) {
            fail(
                    wrongVersion
                            ? "the device speaks another version of the protocol"
                            : switch (stage) {
                                case DIALING -> "the connection was not made in time";
                                case GREETING -> "nothing that speaks Detent's protocol answered";
                                case READY, CLOSED -> "the device fell silent";
                            });
        } else if (stage != Stage.DIALING && heartbeat.takePing()) {
            if (stage == Stage.GREETING) {
                requests.hello(firstNonce + helloTimesNs.size(), verifier);
                helloTimesNs.addLong(clock.nowNs());
            } else {
                requests.control(PING_ID, Signal.PING);
            }
            out.flush();
        }
    }

    void close() {
        stage = Stage.CLOSED;
        link.close();
    }

    private void fail(String cause) {
        close();
        listener.onDisconnected(cause);
    }

    @Override
    public void onOpen() {
        stage = Stage.GREETING;
        heartbeat.onOpened(dialledByDevice, leastAnswerNs() + (dialledByDevice ? 0 : clock.nowNs() - dialedNs));
        listener.onOpened();
    }

    @Override
    public void onClose(String cause) {
        fail(cause);
    }

    @Override
    public void onFault(FrameFault fault) {
        super.onFault(fault);
        wrongVersion |= fault == FrameFault.WRONG_VERSION && stage == Stage.GREETING;
    }

    @Override
    protected boolean keepsBoundaries() {
        return link.keepsBoundaries();
    }

    @Override
    protected void onMessages(Session from, long deviceNs, MessageCursor messages) {
        if (stage == Stage.READY && from.matches(session)) {
            onSessionFrame(deviceNs, messages);
        } else if (from.instance() != session.instance()) {
            context.counters().increment(Counter.OLD_INSTANCE);
        } else if (stage == Stage.GREETING && from.generation() == session.generation()) {
            onGreeting(from, deviceNs, messages);
        } else {
            context.counters().increment(Counter.OLD_GENERATION);
        }
    }

    /** A line that echoes brings back our own requests, whose clock reading must not pass for the device's. */
    private void onSessionFrame(long deviceNs, MessageCursor messages) {
        if (messages.next() && !messages.isRequest()) {
            onHeard(deviceNs);
            do {
                onMessage(messages);
            } while (stage == Stage.READY && messages.next());
        }
    }

    private void onGreeting(Session from, long deviceNs, MessageCursor messages) {
        Greeting greeting = Greeting.read(messages, from, firstNonce, helloTimesNs.size(), link, this::onTermRefused);
        if (greeting == null) {
            return;
        }
        String refusal = verifier.meet(greeting.introduction);
        if (refusal != null) {
            fail(refusal);
            return;
        }
        out.limitFrames(greeting.maxFrame);
        if (greeting.introduction.remembersHosts()) {
            out.sendMarks(verifier.markSender(session.instance()));
        }
        session.set(from);
        stage = Stage.READY;
        long elapsedNs = clock.nowNs() - helloTimesNs.getLong((int) (greeting.nonce - firstNonce));
        heartbeat.onGreeted(elapsedNs, greeting.heartbeatNs, firstNonce);
        onHeard(deviceNs);
        listener.onConnected(greeting.profile);
    }

    private void onTermRefused() {
        fail("a later owner of this journal has greeted the device: stop this host, or if there is no such owner any"
                + " more, restart the device");
    }

    private void onHeard(long deviceNs) {
        deviceClock.onReading(deviceNs);
        heartbeat.onHeard();
    }

    private void onMessage(MessageCursor message) {
        switch (message.templateId()) {
            case AnswerDecoder.TEMPLATE_ID ->
                onAnswer(answerDecoder.wrap(message.buffer(), message.blockOffset(), message.blockLength(), 0));
            case AnswerRunDecoder.TEMPLATE_ID ->
                onSuccesses(runDecoder.wrap(message.buffer(), message.blockOffset(), message.blockLength(), 0));
            case ControlAnswerDecoder.TEMPLATE_ID ->
                onSignalAnswered(controlAnswer.wrap(message.buffer(), message.blockOffset(), message.blockLength(), 0));
            case DeviceMarkDecoder.TEMPLATE_ID ->
                verifier.onMark(deviceMark
                        .wrap(message.buffer(), message.blockOffset(), message.blockLength(), 0)
                        .mark());
            case UnwelcomeDecoder.TEMPLATE_ID -> fail("the device has restarted, or another host halted it");
            default -> onFault(FrameFault.MALFORMED);
        }
    }

    private void onSignalAnswered(ControlAnswerDecoder decoded) {
        if (decoded.requestId() == PING_ID) {
            heartbeat.onPingAnswered();
        }
        listener.onSignalAnswered(decoded.requestId(), decoded.flags().halted());
    }

    private void onAnswer(AnswerDecoder decoded) {
        Verdict verdict = decoded.verdict();
        if (verdict == Verdict.SBE_UNKNOWN || verdict == Verdict.NULL_VAL) {
            onFault(FrameFault.MALFORMED);
            return;
        }
        if (answer.verdict != verdict) {
            answer.verdict = verdict;
        }
        answer.requestId = decoded.requestId();
        answer.taken = decoded.taken();
        answer.answered = decoded.answered();
        answer.tag = decoded.tag();
        answer.status = decoded.status();
        answer.duplicate = decoded.flags().duplicate();
        answer.repeated = decoded.flags().repeated();
        decoded.wrapResult(answer.result);
        listener.onAnswer(answer);
    }

    private void onSuccesses(AnswerRunDecoder decoded) {
        answer.requestId = decoded.requestId();
        answer.taken = decoded.taken();
        answer.answered = decoded.answered();
        answer.tag = decoded.tag();
        listener.onSuccesses(answer, results.wrap(decoded.buffer(), decoded.limit()));
    }
}
