package dev.detent.world;

import static dev.detent.world.World.MICROSECOND;
import static dev.detent.world.World.MILLISECOND;

import dev.detent.link.Link;
import dev.detent.link.LinkHandler;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** One end of a connection. What it has sent can still arrive after it is closed. */
final class SimulatedLink implements Link {
    private final SimulatedTransport transport;
    private final World world;
    final long madeNs;

    @Nullable
    SimulatedLink peer;

    @Nullable
    LinkHandler handler;

    private boolean closed;
    private long fullUntilNs;

    SimulatedLink(SimulatedTransport transport) {
        this.transport = transport;
        world = machine().world;
        madeNs = world.nowNs();
    }

    SimulatedMachine machine() {
        return transport.process.machine;
    }

    boolean isClosed() {
        return closed;
    }

    @Override
    public boolean send(DirectBuffer buffer, int offset, int length) {
        if (closed || peer == null || world.nowNs() < fullUntilNs) {
            return false;
        }
        transport.process.crashPoint();
        if (world.injects(FaultType.LINK_FULL, machine())) {
            fullUntilNs = world.nowNs() + world.random().spread(50 * MICROSECOND, 20 * MILLISECOND);
            return false;
        }
        byte[] frame = new byte[length];
        buffer.getBytes(offset, frame);
        world.network().carry(this, peer, frame);
        if (world.injects(FaultType.LINK_BROKEN, machine())) {
            breakOff("the simulated link broke");
        }
        transport.process.crashPoint();
        return true;
    }

    void deliverToPeer(byte[] frame) {
        SimulatedLink target = peer;
        if (target != null && target.closed) {
            SimulatedLink successor = world.network().openLink(target.machine(), machine());
            target = successor != null && world.injects(FaultType.FRAME_STRAYED, target.machine()) ? successor : null;
        }
        if (target != null && !target.machine().isPartitioned()) {
            target.receive(frame);
        }
    }

    private void receive(byte[] frame) {
        transport.post(() -> {
            if (!closed && handler != null) {
                handler.onBytes(new UnsafeBuffer(frame), 0, frame.length);
            }
        });
    }

    /** Closes it from outside, and tells its handler. */
    void breakOff(String cause) {
        transport.post(() -> {
            if (!closed && handler != null) {
                close();
                handler.onClose(cause);
            }
        });
    }

    @Override
    public boolean keepsBoundaries() {
        return world.network().keepsBoundaries;
    }

    @Override
    public int preferredSendLength() {
        return world.network().frameLength;
    }

    @Override
    public void close() {
        shutDown(true);
    }

    void shutDown(boolean peerIsTold) {
        SimulatedLink other = peer;
        if (!closed && peerIsTold && other != null && !machine().isPartitioned()) {
            long delayNs = world.network().latencyNs() + world.random().spread(MICROSECOND, 30 * MILLISECOND);
            world.after(delayNs, () -> other.breakOff("the other side closed the link"));
        }
        closed = true;
    }
}
