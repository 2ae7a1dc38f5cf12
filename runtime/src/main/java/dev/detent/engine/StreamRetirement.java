package dev.detent.engine;

import dev.detent.api.Backoff;
import dev.detent.ledger.HostStream;
import dev.detent.monitor.TurnClock;
import dev.detent.protocol.Answer;
import dev.detent.protocol.DeviceProfile;
import dev.detent.protocol.Request;
import dev.detent.wire.Question;
import dev.detent.wire.Verdict;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Asks a device to retire one stream (R14), again and again until it answers. */
public final class StreamRetirement {
    private final Request request;
    private final Connection connection;
    private final Supplier<@Nullable String> objection;
    private final TurnClock clock;
    private final Backoff backoff;
    private long firstRequestId = Long.MAX_VALUE;
    private long sendAtNs;
    private int sends;
    private boolean ended;
    private boolean retired;
    private @Nullable String refusal;

    /** The objection is asked for before each request, because the application may use the stream meanwhile. */
    StreamRetirement(
            EngineContext context, Connection connection, HostStream stream, Supplier<@Nullable String> objection) {
        this.objection = objection;
        request = new Request(stream, Command.detached());
        request.tag = Tags.ofRetirement(stream.index());
        this.connection = connection;
        clock = context.clock();
        backoff = context.settings().attempts();
        sendAtNs = clock.nowNs();
    }

    public boolean hasEnded() {
        return ended;
    }

    /** Whether the device had the stream. If an answer was lost that cannot be known, and is assumed. */
    public boolean retired() {
        return retired;
    }

    /** Why the device still has the stream, or null. */
    public @Nullable String refusal() {
        return refusal;
    }

    /** Sends nothing more. A request that is on its way may still retire the stream. */
    public void abandon() {
        ended = true;
    }

    long onTime() {
        DeviceProfile device = connection.profile();
        if (ended || device == null) {
            return TurnClock.NEVER;
        }
        if (!device.retires()) {
            refuse("the device cannot retire streams");
            return TurnClock.NEVER;
        }
        if (clock.nowNs() >= sendAtNs) {
            String why = objection.get();
            if (why != null) {
                refuse("it now " + why);
                return TurnClock.NEVER;
            }
            boolean sent = connection.ask(request, Question.RETIRE);
            firstRequestId = Math.min(firstRequestId, sent ? request.id : Long.MAX_VALUE);
            long waitNs = backoff.waitNs(connection.roundTripTimeoutNs(), sent ? sends++ : 0);
            sendAtNs = clock.nowNs() + Math.max(connection.roundTripTimeoutNs(), waitNs);
        }
        return sendAtNs;
    }

    boolean awaits(Answer answer) {
        return !ended && answer.requestId >= firstRequestId;
    }

    void onAnswer(Answer answer) {
        switch (answer.verdict) {
            case DONE, NO_RECORD -> {
                ended = true;
                retired = answer.verdict == Verdict.DONE || answer.requestId > firstRequestId;
            }
            case QUEUE_FULL -> refuse("a command in it is still under way on the device");
            case RECORDS_FULL -> refuse("the device has no room to remember another retired stream");
            case NOT_OWNER -> refuse("another host is using it");
            default -> refuse("the device answered " + answer.verdict);
        }
    }

    private void refuse(String why) {
        ended = true;
        refusal = why;
    }
}
