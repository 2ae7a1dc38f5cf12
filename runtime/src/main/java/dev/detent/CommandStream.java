package dev.detent;

import dev.detent.api.Key;
import dev.detent.api.KeyKind;
import dev.detent.api.Operation;
import dev.detent.api.Outcome;
import dev.detent.api.OutcomeHandler;
import dev.detent.api.Reason;
import dev.detent.api.Result;
import dev.detent.client.Host;
import dev.detent.client.Route;
import dev.detent.client.Submitter;
import dev.detent.engine.StreamSession;
import dev.detent.limits.Limits;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * An ordered series of commands to one device, with its own window of keys. Any number of threads may use it.
 *
 * <p>{@code submit} never waits or allocates. It copies the payload and returns a positive ticket, and exactly one
 * outcome then comes to the stream's inbox, by the first engine turn at or after the deadline. Or it returns a negative
 * number (see {@link Reason#ofRefusal}) and has started nothing, which says nothing of the key's earlier submissions.
 * Its deadline is an instant on {@link Detent#nowNs}.
 */
public final class CommandStream {
    private final Host host;
    private final StreamSession session;
    private final Submitter submitter;
    private final Route route;

    CommandStream(Host host, StreamSession session, Inbox inbox) {
        this.host = host;
        this.session = session;
        submitter = host.submitter(session);
        route = submitter.routeTo(inbox.ring);
    }

    public String name() {
        return session.stream().name();
    }

    /** The kind of key that the stream keeps to, or NONE if it has had no key. Does not wait. */
    public KeyKind keyKind() {
        return session.keyKind();
    }

    /**
     * Declares that the stream holds {@linkplain Key#text(String) text keys}, as its first such key would. It then refuses keys of other kinds. Returns this stream.
     *
     * @throws IllegalArgumentException if it has had keys of another kind
     */
    public CommandStream holdingText() {
        host.run(engine -> engine.unknowns().declareText(session));
        return this;
    }

    /** The same stream, with the outcomes of what is submitted through the new handle going to another inbox. */
    public CommandStream deliveringTo(Inbox other) {
        if (other.host != host) {
            throw new IllegalArgumentException("the inbox belongs to another Detent");
        }
        return new CommandStream(host, session, other);
    }

    /** Submits a READ or REPEATABLE command without a key. */
    public long submit(Operation operation, DirectBuffer payload, int offset, int length, long deadlineNs) {
        return submitter.submit(route, operation, KeyKind.NONE, 0, 0, payload, offset, length, deadlineNs);
    }

    /** Submits a command with the key {@link Key#of(long)}, without making one. */
    public long submit(Operation operation, long key, DirectBuffer payload, int offset, int length, long deadlineNs) {
        return key < 0
                ? submitter.refuse(Reason.WRONG_KEY_KIND)
                : submitter.submit(route, operation, KeyKind.NUMBER, 0, key, payload, offset, length, deadlineNs);
    }

    /** Submits a command with a key of any kind. A text key allocates. */
    public long submit(Operation operation, Key key, DirectBuffer payload, int offset, int length, long deadlineNs) {
        return submitter.submit(route, operation, key, payload, offset, length, deadlineNs);
    }

    /**
     * Submits a command and waits for room and for its outcome, at most for the timeout. Calls that wait for room get it
     * in the order in which they came, and {@code submit} is refused with BUSY meanwhile. A refusal comes back as a
     * result too, and that speaks for the key: it is NOT_EXECUTED only if no earlier submission is in doubt. An interrupt
     * does not end the wait, and stays set.
     *
     * @param key {@link Key#NONE} for a READ or REPEATABLE command that has none
     * @throws IllegalArgumentException if the stream can never take such a command, as when a ONCE one has no key
     */
    public Result call(Operation operation, Key key, byte[] payload, Duration timeout) {
        return submitter.call(operation, key, new UnsafeBuffer(payload), deadline(host, timeout));
    }

    /**
     * Like {@link #call}, but the future waits in place of the thread. Up to 65,536 of a stream's calls can wait for room,
     * and further ones are refused with BUSY. The future never fails. It is completed on a thread shared by all futures,
     * or on an inline runtime by {@code poll}, so what is chained to it must not wait for another. Cancelling it does
     * not cancel the command, whose outcome then comes through {@link #pollResolutions}.
     */
    public CompletableFuture<Result> callAsync(Operation operation, Key key, byte[] payload, Duration timeout) {
        return submitter.callAsync(operation, key, new UnsafeBuffer(payload), deadline(host, timeout));
    }

    /**
     * Hands over later news of ONCE keys, and returns how many pieces: what became of those that ended UNKNOWN, and
     * outcomes that a crash may have kept from the application. Such news stays in the key window until it is taken,
     * here or by submitting the key again. When there is none, this neither waits nor allocates.
     */
    public int pollResolutions(OutcomeHandler handler) {
        return session.hasNews() ? host.pollNews(session, handler) : 0;
    }

    /** What the journal knows of a key, without asking the device. Empty if it has never seen it. */
    public Optional<Result> lookup(Key key) {
        return submitter.lookup(key);
    }

    /**
     * Records what somebody found out about a key that is UNKNOWN, and returns once that is flushed. After NOT_EXECUTED
     * the key may run, unless the device turns out to have finished it.
     *
     * @throws IllegalStateException if the key is not in doubt or is live, or for NOT_EXECUTED if a request that was sent
     *     could still start it. The message then says when to look at the device again.
     */
    public void resolve(Key key, Outcome finding, String note) {
        new Resolver(host).record(new Finding(session.stream().device().name(), name(), key, finding, note));
    }

    /** Lets a recipe go on, past a step that did not succeed or a restart of the device. Does nothing during a step. */
    public void resume() {
        host.runDurably(engine -> engine.resumeRecipe(session));
    }

    static long deadline(Host host, Duration timeout) {
        Duration bounded = timeout.compareTo(Limits.MAX_DURATION) > 0 ? Limits.MAX_DURATION : timeout;
        return host.nowNs() + (bounded.isNegative() ? 0 : bounded.toNanos());
    }
}
