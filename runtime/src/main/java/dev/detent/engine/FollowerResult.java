package dev.detent.engine;

import dev.detent.api.Key;
import dev.detent.api.Outcome;
import dev.detent.api.Reason;
import dev.detent.api.Result;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * Shows the application the outcome of one follower after another. A follower has its own ticket, key and result, and
 * all else is as its leader's. For one thread at a time.
 */
public final class FollowerResult implements Result {
    private final UnsafeBuffer bytes = new UnsafeBuffer(new byte[0]);
    private Command leader = Command.detached();
    private int place;

    /** The outcome of the command at a place of the leader's run, which for place 0 is the leader itself. */
    @SuppressWarnings("ReferenceEquality") // It only saves the garbage collector's barrier.
    public Result at(Command newLeader, int newPlace) {
        if (newPlace == 0) {
            return newLeader;
        }
        if (leader != newLeader) {
            leader = newLeader;
        }
        place = newPlace;
        return this;
    }

    @Override
    public long ticket() {
        return leader.run().ticket(place);
    }

    @Override
    public Key key() {
        return new Key(leader.keyKind(), leader.run().keyHigh(place), keyNumber());
    }

    @Override
    public long keyNumber() {
        return leader.run().keyLow(place);
    }

    @Override
    public DirectBuffer bytes() {
        Run run = leader.run();
        bytes.wrap(run.resultBytes(), run.contentOffset(place), run.contentLength(place));
        return bytes;
    }

    @Override
    public String device() {
        return leader.device();
    }

    @Override
    public String stream() {
        return leader.stream();
    }

    @Override
    public String operation() {
        return leader.operation();
    }

    @Override
    public Outcome outcome() {
        return leader.outcome();
    }

    @Override
    public Reason reason() {
        return leader.reason();
    }

    @Override
    public int status() {
        return leader.status();
    }

    @Override
    public int attempts() {
        return leader.attempts();
    }

    @Override
    public boolean resolvable() {
        return false;
    }

    @Override
    public boolean duplicate() {
        return false;
    }

    @Override
    public boolean redelivered() {
        return false;
    }

    @Override
    public Result copy() {
        return SavedResult.of(this);
    }

    @Override
    public String toString() {
        return copy().toString();
    }
}
