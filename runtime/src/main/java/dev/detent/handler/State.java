package dev.detent.handler;

import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;

/**
 * The device's journaled memory: {@code stateBytes} long, zero at first, and restored after a restart. Every handler
 * may read it. Atomic and repeatable handlers may write it, and their writes are undone if they throw or reject.
 * Use it only while the handler runs, and on its thread.
 */
public interface State {
    /** The eight bytes from this offset on. */
    long getLong(int at);

    /** Sets the eight bytes from this offset on. */
    void putLong(int at, long value);

    /** Copies from the state, at this offset, into the destination. */
    void getBytes(int at, MutableDirectBuffer destination, int offset, int length);

    /** Copies from the source into the state, at this offset. */
    void putBytes(int at, DirectBuffer source, int offset, int length);
}
