package dev.detent.client;

import com.lmax.disruptor.BusySpinWaitStrategy;
import com.lmax.disruptor.EventPoller;
import com.lmax.disruptor.InsufficientCapacityException;
import com.lmax.disruptor.RingBuffer;
import dev.detent.engine.Engine;
import org.agrona.LangUtil;

/** Carries cancels to the engine. A full command ring cannot hold one up. */
final class CancelRing {
    private static final int LEAST_SIZE = 64;

    private static final class CancelEvent {
        private long ticket;
        private boolean onDevice;
    }

    private final Engine engine;
    private final CommandRing commands;
    private final RingBuffer<CancelEvent> ring;
    private final EventPoller<CancelEvent> poller;
    private final EventPoller.Handler<CancelEvent> apply = this::apply;

    /** The engine's own copy of the poller's sequence, which costs a fence to read. */
    private long applied;

    CancelRing(Engine engine, CommandRing commands) {
        this.engine = engine;
        this.commands = commands;

        ring = RingBuffer.createMultiProducer(
                CancelEvent::new, Math.max(LEAST_SIZE, commands.size()), new BusySpinWaitStrategy());
        poller = ring.newPoller();
        ring.addGatingSequences(poller.getSequence());
    }

    /** For any thread. Returns false if more cancels wait than there can be commands. */
    boolean offer(long ticket, boolean onDevice) {
        if (ticket <= 0 || ticket > commands.lastTicketIssued()) {
            return true;
        }
        try {
            long sequence = ring.tryNext();
            CancelEvent event = ring.get(sequence);
            event.ticket = ticket;
            event.onDevice = onDevice;
            ring.publish(sequence);
            return true;
        } catch (InsufficientCapacityException full) {
            return false;
        }
    }

    boolean isEmpty() {
        return !ring.isAvailable(applied);
    }

    /** Applies the cancels in order, as far as the engine has taken their commands, and returns how many. */
    int poll() {
        long before = applied;
        if (isReady(applied)) {
            try {
                poller.poll(apply);
            } catch (Exception e) {
                LangUtil.rethrowUnchecked(e);
            }
        }
        return (int) (applied - before);
    }

    private boolean isReady(long sequence) {
        return ring.isAvailable(sequence) && ring.get(sequence).ticket <= commands.lastTicketTaken();
    }

    private boolean apply(CancelEvent event, long sequence, boolean endOfBatch) {
        applied = sequence + 1;
        engine.cancel(event.ticket, event.onDevice);
        return isReady(applied);
    }
}
