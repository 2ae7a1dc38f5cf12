package dev.detent.injection;

import dev.detent.frame.FrameReader;
import dev.detent.link.Link;
import dev.detent.link.LinkHandler;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.function.Function;
import org.agrona.DirectBuffer;
import org.jspecify.annotations.Nullable;

/** Stands between a device and one link, and decides the fate of each frame in either direction. */
final class FaultyLink implements Link, LinkHandler {
    /** Past this many waiting frames, requests are lost and replies held back, as on a congested line. */
    private static final int MOST_WAITING = 4096;

    private record Waiting(FrameCopy frame, long dueNs, long order) implements Comparable<Waiting> {
        @Override
        public int compareTo(Waiting other) {
            return dueNs == other.dueNs ? Long.compare(order, other.order) : Long.signum(dueNs - other.dueNs);
        }
    }

    private final Link inner;
    private final Faults faults;
    private final FrameReader fromHost = FrameCopy.reader(this::onRequest);
    private final FrameReader fromDevice = FrameCopy.reader(this::onReply);
    private final Queue<Waiting> requests = new PriorityQueue<>();
    private final Queue<Waiting> replies = new PriorityQueue<>();
    private @Nullable LinkHandler device;
    private long frames;
    private boolean cut;
    private boolean closed;

    /** The function gives the real link, whose handler this is to be. */
    FaultyLink(Function<LinkHandler, Link> real, Faults faults) {
        this.faults = faults;
        inner = real.apply(this);
    }

    LinkHandler offerTo(Function<Link, LinkHandler> acceptor) {
        device = acceptor.apply(this);
        return this;
    }

    boolean isClosed() {
        return closed;
    }

    boolean holdsAnything() {
        return cut || !requests.isEmpty() || !replies.isEmpty();
    }

    /** Passes on what is due. The device hears of a cut only here, because a send must not call back. */
    int poll() {
        int work = 0;
        for (; !closed && isDue(requests); work++) {
            FrameCopy frame = requests.remove().frame;
            faults.pass(CrashPoint.BEFORE_RECORD, frame.commands());
            Objects.requireNonNull(device).onBytes(frame.bytes(), 0, frame.length());
        }
        work += sendReplies();
        if (cut && !closed) {
            inner.close();
            onClose("a simulated fault cut the connection");
        }
        return work;
    }

    private int sendReplies() {
        int sent = 0;
        for (; !closed && isDue(replies); sent++) {
            FrameCopy frame = replies.element().frame;
            if (!inner.send(frame.bytes(), 0, frame.length())) {
                break;
            }
            replies.remove();
        }
        return sent;
    }

    private static boolean isDue(Queue<Waiting> queue) {
        return !queue.isEmpty() && System.nanoTime() - queue.element().dueNs >= 0;
    }

    private void onRequest(FrameCopy frame) {
        if (requests.size() < MOST_WAITING) {
            decide(frame, faults.dropRequest, requests);
        }
    }

    private void onReply(FrameCopy frame) {
        faults.pass(CrashPoint.BEFORE_REPLY, frame.results());
        decide(frame, faults.dropReply, replies);
    }

    private void decide(FrameCopy frame, double loss, Queue<Waiting> queue) {
        cut |= frame.carriesWork() && faults.happens(faults.disconnect);
        if (cut || (frame.carriesWork() && faults.happens(loss))) {
            return;
        }
        Waiting waiting = new Waiting(frame, System.nanoTime() + (frame.carriesWork() ? faults.delayNs : 0), ++frames);
        queue.add(waiting);
        if (frame.carriesWork() && faults.happens(faults.duplicate)) {
            queue.add(waiting);
        }
    }

    @Override
    public void onOpen() {
        Objects.requireNonNull(device).onOpen();
    }

    @Override
    public void onBytes(DirectBuffer buffer, int offset, int length) {
        fromHost.accept(buffer, offset, length);
        if (inner.keepsBoundaries()) {
            fromHost.discardIncomplete();
        }
    }

    @Override
    public void onClose(String cause) {
        closed = true;
        Objects.requireNonNull(device).onClose(cause);
    }

    @Override
    public boolean send(DirectBuffer buffer, int offset, int length) {
        if (closed || replies.size() >= MOST_WAITING) {
            return false;
        }
        fromDevice.accept(buffer, offset, length);
        sendReplies();
        return true;
    }

    @Override
    public boolean keepsBoundaries() {
        return inner.keepsBoundaries();
    }

    @Override
    public int preferredSendLength() {
        return inner.preferredSendLength();
    }

    @Override
    public void close() {
        closed = true;
        inner.close();
    }
}
