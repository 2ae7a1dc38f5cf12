package dev.detent.transport;

import java.nio.ByteBuffer;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * One side's hold on the memory of one connection: a few words for its state, then a ring for each direction. Memory
 * that is all zeros is a fresh offer. No two connections share memory, so a writer that dies inside a ring harms only
 * its own.
 */
final class RingPair {
    /** The two sides, as the places of their words in the header. */
    static final int HOST = 0;

    static final int DEVICE = Integer.BYTES;

    static final long NO_DOORBELL = 0;

    static final int OFFERED = 0;
    static final int ACCEPTED = 1;
    static final int CLOSED = 2;

    static final int HEADER_LENGTH = 128;
    private static final int STATE_OFFSET = 0;
    private static final int TOKEN_OFFSET = 8;
    private static final int ASLEEP_OFFSET = 16;
    static final int LENGTH = HEADER_LENGTH + 2 * Ring.LENGTH;

    private final UnsafeBuffer memory;
    private final Runnable free;

    RingPair(ByteBuffer memory, Runnable free) {
        this.memory = new UnsafeBuffer(memory);
        this.free = free;
    }

    Ring towardsDevice() {
        return new Ring(new UnsafeBuffer(memory, HEADER_LENGTH, Ring.LENGTH));
    }

    Ring towardsHost() {
        return new Ring(new UnsafeBuffer(memory, HEADER_LENGTH + Ring.LENGTH, Ring.LENGTH));
    }

    int state() {
        return memory.getIntVolatile(STATE_OFFSET);
    }

    /** Names the host's {@link SocketDoorbell}. A device that has not found it clears this before it accepts. */
    long token() {
        return memory.getLongVolatile(TOKEN_OFFSET);
    }

    void setToken(long token) {
        memory.putLongVolatile(TOKEN_OFFSET, token);
    }

    /** A side says that it sleeps and then looks at its ring; the other writes to that ring and then looks here. */
    void setAsleep(int side, boolean asleep) {
        memory.putIntVolatile(ASLEEP_OFFSET + side, asleep ? 1 : 0);
    }

    /** Returns true once for each time that the side has said that it sleeps. */
    boolean takeAsleep(int side) {
        return memory.getIntVolatile(ASLEEP_OFFSET + side) != 0 && memory.getAndSetInt(ASLEEP_OFFSET + side, 0) != 0;
    }

    /** False if the host has already given up. */
    boolean accept() {
        return memory.compareAndSetInt(STATE_OFFSET, OFFERED, ACCEPTED);
    }

    void markClosed() {
        memory.putIntVolatile(STATE_OFFSET, CLOSED);
    }

    /** Tells the other side, and lets go of the memory: touching it afterwards would crash the JVM. */
    void close() {
        markClosed();
        free.run();
    }
}
