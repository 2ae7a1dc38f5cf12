package dev.detent.transport;

import java.io.IOException;
import java.nio.channels.SelectableChannel;

/** Asks the operating system which of many sockets need a turn. */
interface Readiness extends AutoCloseable {
    interface Factory {
        Readiness open() throws IOException;
    }

    static Readiness open() throws IOException {
        return EpollReadiness.isAvailable() ? new EpollReadiness() : new SelectorReadiness();
    }

    /** Changes the {@link SelectionKey} operations that a socket is watched for. With none, it can be closed at once. */
    void watch(SelectableChannel channel, int oldOps, int newOps, Polled target) throws IOException;

    /** Gives each ready socket one turn, and returns how many things happened. */
    int poll() throws IOException;

    /**
     * Waits until a socket is ready or the timeout, which is above 0, has passed, and returns whether one is ready. The
     * next poll then need not ask again.
     */
    boolean await(int timeoutMillis) throws IOException;

    @Override
    void close() throws IOException;
}
