package dev.detent.transport;

import dev.detent.link.Address;
import dev.detent.link.Link;
import dev.detent.link.LinkHandler;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.function.Function;
import org.agrona.DirectBuffer;
import org.jspecify.annotations.Nullable;

/** The life of a link, whatever carries it: when it may send, and what its handler hears and when. */
abstract class BaseLink implements Link, Poller.Resource {
    private enum State {
        CONNECTING,
        OPEN,
        /** Released, and the handler is yet to be told. */
        BROKEN,
        CLOSED
    }

    final Poller poller;
    private final Address address;
    private State state = State.CONNECTING;
    private @Nullable LinkHandler handler;
    private Runnable withdrawJob = () -> {};

    /** An accepted link has no handler until {@link #accept}. */
    BaseLink(Poller poller, Address address, @Nullable LinkHandler handler) {
        this.poller = poller;
        this.address = address;
        this.handler = handler;
        poller.own(this);
    }

    /** Takes all of the bytes or none. Returns false only if none of them can ever arrive. */
    abstract boolean transmit(DirectBuffer buffer, int offset, int length);

    /** Frees what the link holds. Called once, perhaps from within one of its own callbacks. */
    abstract void release();

    @Override
    public final boolean send(DirectBuffer buffer, int offset, int length) {
        if (length < 0 || length > MAX_SEND) {
            throw new IllegalArgumentException("one send carries 0 to " + MAX_SEND + " bytes, not " + length);
        }
        if (state != State.OPEN) {
            return false;
        }
        if (length == 0 || transmit(buffer, offset, length)) {
            return true;
        }
        poller.onSendRefused();
        return false;
    }

    @Override
    public final void close() {
        end(State.CLOSED);
        poller.disown(this);
    }

    final boolean isOpen() {
        return state == State.OPEN;
    }

    final boolean isLive() {
        return state == State.OPEN || state == State.CONNECTING;
    }

    final void opened() {
        state = State.OPEN;
        Objects.requireNonNull(handler).onOpen();
    }

    final void accept(Function<Link, LinkHandler> acceptor) {
        state = State.OPEN;
        try {
            handler = acceptor.apply(this);
        } finally {
            if (handler == null) {
                close();
            }
        }
    }

    final void deliver(DirectBuffer buffer, int offset, int length) {
        Objects.requireNonNull(handler).onBytes(buffer, offset, length);
    }

    final void fail(Exception failure) {
        fail(Causes.of(failure));
    }

    /** Ends the link now and tells the handler in a later poll, because a send or connect must not call back. */
    final void fail(String cause) {
        failWithFullCause(address + ": " + cause);
    }

    final void failWithFullCause(String cause) {
        if (isLive()) {
            end(State.BROKEN);
            poller.post(() -> report(cause));
        }
    }

    /** Runs a job on another thread, then hands its result over in a poll, also if the link has ended by then. */
    final <T> void inBackground(Workers workers, Callable<T> work, Consumer<T> then) {
        Runnable job = () -> {
            try {
                T result = work.call();
                poller.post(() -> then.accept(result));
            } catch (Exception e) {
                poller.post(() -> fail(e));
            }
        };
        withdrawJob = () -> workers.withdraw(job);
        workers.start(job);
    }

    private void report(String cause) {
        if (state == State.BROKEN) {
            close();
            if (handler != null) {
                handler.onClose(cause);
            }
        }
    }

    private void end(State last) {
        boolean wasLive = isLive();
        state = last;
        if (wasLive) {
            withdrawJob.run();
            release();
        }
    }
}
