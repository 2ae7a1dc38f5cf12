package dev.detent.engine;

import dev.detent.api.Operation;
import dev.detent.api.Reason;
import dev.detent.health.Counter;
import dev.detent.hotpath.ReadyQueue;
import dev.detent.ledger.HostStream;
import dev.detent.monitor.Counters;
import dev.detent.monitor.TurnClock;
import dev.detent.protocol.DeviceProfile;
import dev.detent.protocol.DeviceVerifier;
import dev.detent.protocol.Line;
import dev.detent.protocol.Offer;
import dev.detent.protocol.Request;
import dev.detent.wire.Question;
import dev.detent.wire.Signal;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One device's line, and what the device has said of itself on it. It numbers the requests of all its streams,
 * and without the journal's lease lets nothing through but a halt (R13).
 */
final class Connection extends ReadyQueue.Member {
    private final ReadyQueue<Connection> unflushed;
    private final DeviceVerifier verifier;
    private final QuestionBudget questionBudget;
    private final HostJournal journal;
    private final TurnClock clock;
    private final Counters counters;

    /** Null until the application asks for the device. */
    private @Nullable Line line;

    private volatile @Nullable DeviceProfile profile;
    private @Nullable Operation offeredFor;
    private @Nullable Offer offer;
    private long lastRequestId;
    private int gathered;

    /** It joins the given queue whenever it has gathered something to send. */
    Connection(EngineContext context, DeviceVerifier verifier, ReadyQueue<Connection> unflushed) {
        this.verifier = verifier;
        this.unflushed = unflushed;
        journal = context.journal();
        clock = context.clock();
        counters = context.counters();
        questionBudget = new QuestionBudget(context.settings(), clock.nowNs());
    }

    boolean hasLine() {
        return line != null;
    }

    void use(Line opened) {
        line = opened;
    }

    void closeLine() {
        if (line != null) {
            line.close();
            line = null;
        }
    }

    void dial() {
        line().connect();
    }

    void hangUp() {
        if (line != null) {
            line.disconnect();
        }
    }

    /** Takes what the device said in its greeting, or null when the connection has ended. */
    void setProfile(@Nullable DeviceProfile connected) {
        profile = connected;
        offeredFor = null;
    }

    /** Null while there is no connection. */
    @Nullable
    DeviceProfile profile() {
        return profile;
    }

    /** For any thread. */
    boolean isUp() {
        return profile != null;
    }

    Reason whyDown() {
        return verifier.impostor().isEmpty() ? Reason.UNREACHABLE : Reason.WRONG_DEVICE;
    }

    /** The device has a record in this stream that this journal never caused. */
    void onRecordOfOthers(HostStream stream) {
        verifier.onRecordOfOthers(stream);
    }

    /** What the connected device says of the operation, or null. */
    @Nullable
    Offer offer(Operation operation) {
        if (operation != offeredFor) {
            offer = offer(operation.name());
            offeredFor = operation;
        }
        return offer;
    }

    @Nullable
    Offer offer(String operation) {
        DeviceProfile connected = profile;
        return connected == null ? null : connected.offers().get(operation);
    }

    boolean takesOneAtATime() {
        DeviceProfile connected = profile;
        return connected != null && connected.queueDepth() == 1;
    }

    boolean canCancel() {
        DeviceProfile connected = profile;
        return connected != null && connected.cancels();
    }

    long leastAnswerNs() {
        return line == null ? 0 : line.leastAnswerNs();
    }

    long roundTripTimeoutNs() {
        return line == null ? 0 : line.roundTripTimeoutNs();
    }

    long ownWaitNs() {
        return line == null ? 0 : line.ownWaitNs();
    }

    boolean isDialledByDevice() {
        return line != null && line.isDialledByDevice();
    }

    /** Gives the request its id, and the rest of its run the ids after that. Returns false if nothing was sent. */
    boolean execute(Request request, int count) {
        if (!journal.holdsLease()) {
            return false;
        }
        request.id = lastRequestId + 1;
        lastRequestId += count;
        return onRequests(count == 1 ? line().execute(request) : line().executeRun(request, count), count);
    }

    /** Gives the request its id. Returns false if nothing was sent. */
    boolean ask(Request request, Question question) {
        request.id = ++lastRequestId;
        boolean sent = onRequests(journal.holdsLease() && line().ask(request, question), 1);
        if (sent) {
            counters.increment(Counter.QUESTIONS);
        }
        return sent;
    }

    private boolean onRequests(boolean sent, int count) {
        if (sent) {
            gathered += count;
            unflushed.add(this);
        }
        return sent;
    }

    /** A signal goes at once, without waiting for the end of the turn. */
    boolean signal(Signal signal) {
        boolean sent = (signal == Signal.HALT || journal.holdsLease()) && line().signal(++lastRequestId, signal);
        flush();
        return sent;
    }

    long lastRequestId() {
        return lastRequestId;
    }

    /**
     * Hands what was gathered to the link, and returns how many requests are new since the last time. What finds no room
     * is tried again in the next turn.
     */
    int flush() {
        if (line != null && !line.flush()) {
            unflushed.add(this);
        }
        int requests = gathered;
        gathered = 0;
        counters.add(Counter.REQUESTS, requests);
        return requests;
    }

    long onTime() {
        return line == null ? TurnClock.NEVER : line.onTime();
    }

    /** Whether the budget has a token for a question that no answer prompted. */
    boolean mayAskUnprompted() {
        boolean allowed = clock.nowNs() >= questionBudget.availableAtNs();
        if (!allowed) {
            counters.increment(Counter.ALLOWANCE_WAITS);
        }
        return allowed;
    }

    void onAskedUnprompted() {
        questionBudget.spend(clock.nowNs());
    }

    void onUnpromptedAnswered() {
        questionBudget.onAnswered(clock.nowNs());
    }

    void onFinished(int commands) {
        questionBudget.onFinished(commands, clock.nowNs());
    }

    private Line line() {
        return Objects.requireNonNull(line);
    }
}
