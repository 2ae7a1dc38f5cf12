package dev.detent.client;

import com.lmax.disruptor.BusySpinWaitStrategy;
import com.lmax.disruptor.EventPoller;
import com.lmax.disruptor.InsufficientCapacityException;
import com.lmax.disruptor.RingBuffer;
import com.lmax.disruptor.Sequence;
import dev.detent.api.Key;
import dev.detent.api.KeyKind;
import dev.detent.api.Operation;
import dev.detent.api.Reason;
import dev.detent.bytes.ArrayBuffer;
import dev.detent.engine.Arrival;
import dev.detent.engine.StreamSession;
import dev.detent.hotpath.ByteCopy;
import java.util.Objects;
import java.util.Queue;
import org.agrona.BitUtil;
import org.agrona.DirectBuffer;
import org.agrona.LangUtil;
import org.agrona.concurrent.ManyToManyConcurrentArrayQueue;
import org.jspecify.annotations.Nullable;

/**
 * The Disruptor ring that carries commands from any thread to the engine. A command's ticket is its sequence plus one.
 *
 * <p>The ring's gate moves when the application is done with a command, and not when the engine has read it. So a claim
 * that succeeds has reserved room for the command's whole life, and the engine never has to refuse one for lack of it.
 */
final class CommandRing {
    /** Longer payloads travel in pooled buffers, or every event would come to hold the longest. */
    private static final int INLINE_PAYLOAD_BYTES = 64;

    /** Takes commands off the ring, on the engine's thread. It must not throw. */
    @FunctionalInterface
    interface Receiver {
        void onCommand(StreamSession stream, Arrival command);
    }

    private static final class CommandEvent implements Arrival {
        private final byte[] inlinePayload = new byte[INLINE_PAYLOAD_BYTES];
        private @Nullable ByteCopy longPayload;
        private int payloadLength;

        /** Null if the claim was given up. */
        private @Nullable Route route;

        private @Nullable Operation operation;
        private long ticket;
        private short keyKind;
        private long keyHigh;
        private long keyLow;
        private long deadlineNs;

        /** Storing a reference costs a garbage collector's barrier, and these seldom change. */
        @SuppressWarnings("ReferenceEquality")
        private void address(Route newRoute, Operation newOperation) {
            if (route != newRoute) {
                route = newRoute;
            }
            if (operation != newOperation) {
                operation = newOperation;
            }
        }

        @Override
        public Route attachment() {
            return Objects.requireNonNull(route);
        }

        @Override
        public long ticket() {
            return ticket;
        }

        @Override
        public Operation operation() {
            return Objects.requireNonNull(operation);
        }

        @Override
        public short keyKind() {
            return keyKind;
        }

        @Override
        public long keyHigh() {
            return keyHigh;
        }

        @Override
        public long keyLow() {
            return keyLow;
        }

        @Override
        public @Nullable Key textKey() {
            return attachment().textKey();
        }

        @Override
        public long deadlineNs() {
            return deadlineNs;
        }

        @Override
        public byte[] payload() {
            return longPayload == null ? inlinePayload : longPayload.array();
        }

        @Override
        public int payloadLength() {
            return payloadLength;
        }
    }

    private final Receiver receiver;
    private final RingBuffer<CommandEvent> ring;
    private final EventPoller<CommandEvent> poller;
    private final EventPoller.Handler<CommandEvent> take = this::take;
    private final Sequence gate = new Sequence();

    /** Ends a poll, in place of the cursor, whose cache line the callers keep taking. */
    private final Sequence lastToTake = new Sequence();

    private final Queue<ByteCopy> spareBuffers;
    private volatile @Nullable Reason shut;

    // The engine's thread owns these. Reading a Sequence costs a fence, so it keeps its own copies.
    private long lastTicketTaken;
    private long lastFreed;
    private int abandonedClaims;

    CommandRing(int liveCommands, Receiver receiver) {
        this.receiver = receiver;
        int size = BitUtil.findNextPositivePowerOfTwo(liveCommands);
        // The default wait strategy takes a monitor on every publish.
        ring = RingBuffer.createMultiProducer(CommandEvent::new, size, new BusySpinWaitStrategy());
        poller = ring.newPoller(lastToTake);
        ring.addGatingSequences(gate);
        lastFreed = -1L - (size - liveCommands);
        gate.set(lastFreed);
        // The ring remembers its gate as -1 until a claim fails by that, which this one does.
        ring.hasAvailableCapacity(size + 1);
        spareBuffers = new ManyToManyConcurrentArrayQueue<>(Math.max(2, size));
    }

    int size() {
        return ring.getBufferSize();
    }

    /** For any thread. Returns a ticket, or the negated code of the reason for refusing. The bounds must be checked. */
    long submit(
            Route route,
            Operation operation,
            KeyKind kind,
            long high,
            long low,
            DirectBuffer payload,
            int offset,
            int length,
            long deadlineNs) {
        long sequence;
        try {
            sequence = ring.tryNext();
        } catch (InsufficientCapacityException full) {
            return -Reason.BUSY.code();
        }
        CommandEvent event = ring.get(sequence);
        // Either this sees the door shut, or whoever shut it sees this claim and waits for it.
        Reason refusal = shut;
        boolean filled = false;
        try {
            if (refusal != null) {
                return -refusal.code();
            }
            copyPayload(event, payload, offset, length);
            event.address(route, operation);
            event.ticket = sequence + 1;
            event.keyKind = kind.code();
            event.keyHigh = high;
            event.keyLow = low;
            event.deadlineNs = deadlineNs;
            filled = true;
            return sequence + 1;
        } finally {
            if (!filled) {
                event.route = null;
            }
            // A claim that is never published would stop the ring.
            ring.publish(sequence);
        }
    }

    private void copyPayload(CommandEvent event, DirectBuffer payload, int offset, int length) {
        event.payloadLength = length;
        if (length <= INLINE_PAYLOAD_BYTES) {
            ArrayBuffer.copy(payload, offset, event.inlinePayload, 0, length);
            return;
        }
        ByteCopy spare = spareBuffers.poll();
        event.longPayload = spare != null ? spare : new ByteCopy();
        event.longPayload.set(payload, offset, length);
    }

    /** For any thread. From now on every submission is refused. */
    void shut(Reason reason) {
        shut = reason;
    }

    /** For any thread. Why it is shut, or null. */
    @Nullable
    Reason whyShut() {
        return shut;
    }

    /** For any thread. */
    long lastTicketIssued() {
        return ring.getCursor() + 1;
    }

    /** For any thread. Commands that the engine has not taken yet. */
    long backlog() {
        long taken = poller.getSequence().get();
        return ring.getCursor() - taken;
    }

    long lastTicketTaken() {
        return lastTicketTaken;
    }

    boolean hasNext() {
        return ring.isAvailable(lastTicketTaken);
    }

    /** Hands the receiver the next commands that are ready, up to a number, and returns how many. */
    int poll(int most) {
        long first = lastTicketTaken;
        lastToTake.set(first + most - 1);
        try {
            poller.poll(take);
        } catch (Exception e) {
            LangUtil.rethrowUnchecked(e);
        }
        if (abandonedClaims > 0) {
            onCommandsFreed(abandonedClaims);
            abandonedClaims = 0;
        }
        return (int) (lastTicketTaken - first);
    }

    private boolean take(CommandEvent event, long sequence, boolean endOfBatch) {
        lastTicketTaken = sequence + 1;
        Route route = event.route;
        if (route == null) {
            abandonedClaims++;
        } else {
            receiver.onCommand(route.stream(), event);
        }
        ByteCopy buffer = event.longPayload;
        if (buffer != null) {
            event.longPayload = null;
            spareBuffers.offer(buffer);
        }
        return true;
    }

    /** Lets this many more commands in. */
    void onCommandsFreed(int count) {
        lastFreed += count;
        gate.set(lastFreed);
    }
}
