package dev.detent.conform;

import dev.detent.frame.FrameFault;
import dev.detent.frame.FrameHandler;
import dev.detent.frame.FrameReader;
import dev.detent.frame.MessageCursor;
import dev.detent.link.Address;
import dev.detent.link.Link;
import dev.detent.link.LinkHandler;
import dev.detent.link.Transport;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.BackoffIdleStrategy;
import org.agrona.concurrent.IdleStrategy;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** A link that is waited on, and what was lately heard on it. It connects when there is something to send. */
final class BlockingLink implements LinkHandler, FrameHandler {
    private static final int REMEMBERED = 256;

    private final Transport transport;
    private final Address address;
    private final long patienceNs;
    private final IdleStrategy idle = new BackoffIdleStrategy();
    private final ArrayDeque<DeviceMessage> newestFirst = new ArrayDeque<>();
    private FrameReader reader = new FrameReader(this);
    private BooleanSupplier isHopeless = () -> false;
    private @Nullable Link link;
    private @Nullable String closedBecause;
    private @Nullable FrameFault fault;

    BlockingLink(Transport transport, Address address, Duration patience) {
        this.transport = transport;
        this.address = address;
        patienceNs = patience.toNanos();
    }

    void send(byte[] bytes) {
        if (link == null) {
            closedBecause = null;
            reader = new FrameReader(this);
            link = transport.connect(address, this);
        }
        fault = null;
        Link current = link;
        until(() -> current.send(new UnsafeBuffer(bytes), 0, bytes.length), "the link took no frame");
    }

    <T extends DeviceMessage> T await(Class<T> type, Predicate<T> wanted) {
        until(() -> find(type, wanted).isPresent(), "no " + type.getSimpleName() + " came");
        return find(type, wanted).orElseThrow();
    }

    <T extends DeviceMessage> Optional<T> find(Class<T> type, Predicate<T> wanted) {
        return newestFirst.stream()
                .filter(type::isInstance)
                .map(type::cast)
                .filter(wanted)
                .findFirst();
    }

    /** For a link that is connected. */
    boolean keepsBoundaries() {
        return link != null && link.keepsBoundaries();
    }

    /** From now on no wait goes on once this holds, because the power has been cut. */
    void stopWaitingWhen(BooleanSupplier condition) {
        isHopeless = condition;
    }

    void pause(long durationNs) {
        for (long startNs = System.nanoTime(); System.nanoTime() - startNs < durationNs; ) {
            idle.idle(transport.poll());
        }
    }

    boolean hasHeard() {
        return !newestFirst.isEmpty();
    }

    private void until(BooleanSupplier done, String otherwise) {
        long startNs = System.nanoTime();
        boolean overdue = false;
        while (!done.getAsBoolean()) {
            if (closedBecause != null || overdue) {
                String cause = closedBecause != null
                        ? closedBecause
                        : otherwise + (fault == null ? "" : "; bytes came that were " + fault);
                hangUp();
                throw RuleCheck.retryableFailure(cause);
            }
            // Judged before the poll, so that a pause of our own is not held against the device.
            overdue = System.nanoTime() - startNs > patienceNs || isHopeless.getAsBoolean();
            idle.idle(transport.poll());
        }
    }

    void hangUp() {
        if (link != null) {
            link.close();
            link = null;
        }
    }

    @Override
    public void onBytes(DirectBuffer buffer, int offset, int length) {
        reader.accept(buffer, offset, length);
        if (keepsBoundaries()) {
            reader.discardIncomplete();
        }
    }

    @Override
    public void onClose(String cause) {
        closedBecause = cause;
    }

    @Override
    public void onFrame(MessageCursor messages) {
        for (DeviceMessage heard : DeviceMessage.read(messages)) {
            if (newestFirst.size() == REMEMBERED) {
                newestFirst.removeLast();
            }
            newestFirst.addFirst(heard);
        }
    }

    @Override
    public void onFault(FrameFault refused) {
        fault = refused;
    }
}
