package dev.detent.transport;

import dev.detent.link.Address;
import dev.detent.link.Link;
import dev.detent.link.LinkHandler;
import java.lang.invoke.VarHandle;
import java.util.Objects;
import java.util.function.Function;
import org.agrona.DirectBuffer;
import org.jspecify.annotations.Nullable;

/** A link over a {@link RingPair}, whether the other side is another process or another thread. */
final class RingLink extends BaseLink implements Polled {
    private static final int MESSAGES_PER_TURN = 16;
    private static final String CORRUPT = "its shared memory is corrupt";

    private record Rings(RingPair pair, Ring in, Ring out, int side, int otherSide) {}

    private @Nullable Rings rings;
    /** Null if the other side has none, and then this one has to be polled. */
    private @Nullable Doorbell doorbell;
    /** The memory has to outlive a close in a callback, whose bytes lie in it. */
    private boolean reading;

    RingLink(Poller poller, Address address, @Nullable LinkHandler handler, @Nullable Doorbell doorbell) {
        super(poller, address, handler);
        this.doorbell = doorbell;
    }

    /** Makes the device's end of a connection that a host has offered. */
    static void accept(
            Poller poller,
            Address address,
            RingPair pair,
            @Nullable Doorbell doorbell,
            Function<Link, LinkHandler> acceptor) {
        RingLink link = new RingLink(poller, address, null, doorbell);
        link.attach(new Rings(pair, pair.towardsDevice(), pair.towardsHost(), RingPair.DEVICE, RingPair.HOST));
        if (doorbell == null) {
            pair.setToken(RingPair.NO_DOORBELL);
        }
        if (pair.accept()) {
            link.ring();
            link.accept(acceptor);
        } else {
            link.close();
        }
    }

    /** Makes this the host's end, which opens when the device accepts. */
    void awaitAcceptance(RingPair pair) {
        if (isLive()) {
            attach(new Rings(pair, pair.towardsHost(), pair.towardsDevice(), RingPair.HOST, RingPair.DEVICE));
            ring();
        } else {
            pair.close();
        }
    }

    @Override
    public boolean keepsBoundaries() {
        return true;
    }

    @Override
    public int poll() {
        Rings held = rings;
        if (held == null) {
            return 0;
        }
        // Looked at before the ring, so that whatever was sent before a close is delivered.
        int state = held.pair.state();
        if (isOpen()) {
            int messages = read(held);
            if (messages > 0 || state == RingPair.ACCEPTED) {
                return messages;
            }
        } else if (state == RingPair.OFFERED) {
            return 0;
        } else if (state == RingPair.ACCEPTED) {
            if (held.pair.token() == RingPair.NO_DOORBELL) {
                closeDoorbell();
            }
            opened();
            return 1;
        }
        fail(state == RingPair.CLOSED ? Causes.PEER_CLOSED : CORRUPT);
        return 1;
    }

    @Override
    public boolean beforeSleep() {
        Rings held = Objects.requireNonNull(rings);
        if (doorbell == null) {
            return false;
        }
        held.pair.setAsleep(held.side, true);
        VarHandle.fullFence();
        if (held.pair.state() != (isOpen() ? RingPair.ACCEPTED : RingPair.OFFERED) || held.in.peek() != 0) {
            poller.wakeUp();
        }
        return true;
    }

    @Override
    public void afterSleep() {
        Rings held = Objects.requireNonNull(rings);
        held.pair.setAsleep(held.side, false);
    }

    @Override
    boolean transmit(DirectBuffer buffer, int offset, int length) {
        Rings held = Objects.requireNonNull(rings);
        int written = held.out.write(buffer, offset, length);
        if (written == Ring.CORRUPT) {
            fail(CORRUPT);
        } else if (held.pair.takeAsleep(held.otherSide)) {
            ring();
        }
        return written > 0;
    }

    @Override
    void release() {
        poller.remove(this);
        if (rings != null && reading) {
            rings.pair.markClosed();
        } else if (rings != null) {
            rings.pair.close();
        }
        rings = null;
        // Last, because it wakes the other side to look at the state.
        closeDoorbell();
    }

    private void ring() {
        if (doorbell != null) {
            doorbell.ring();
        }
    }

    private void closeDoorbell() {
        if (doorbell != null) {
            doorbell.close();
            doorbell = null;
        }
    }

    private void attach(Rings attached) {
        rings = attached;
        poller.add(this);
    }

    private int read(Rings held) {
        held.in.fetchAhead();
        int messages = 0;
        for (; messages < MESSAGES_PER_TURN && isOpen(); messages++) {
            int length = held.in.peek();
            if (length == 0) {
                break;
            } else if (length == Ring.CORRUPT) {
                fail(CORRUPT);
            } else {
                deliverMessage(held, length);
            }
        }
        return messages;
    }

    private void deliverMessage(Rings held, int length) {
        reading = true;
        try {
            deliver(held.in.memory, held.in.messageOffset(), length);
        } finally {
            reading = false;
            held.in.consume(length);
            if (rings == null) {
                held.pair.close();
            }
        }
    }
}
