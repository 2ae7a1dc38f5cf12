package dev.detent.transport;

import dev.detent.link.Link;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.util.LinkedHashSet;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.agrona.CloseHelper;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** All the sockets of one transport, and the two buffers that they share. */
final class Sockets implements Polled, Poller.Sleep {
    private enum Kind {
        LINK,
        LISTENER,
        DOORBELL
    }

    /** Up to this many sockets are simply read, which saves a system call on every message. */
    private static final int DIRECT_LIMIT = 2;
    /** While links are read directly, the selector has only listeners, and they can wait this long. */
    private static final long ACCEPT_INTERVAL_NS = TimeUnit.MICROSECONDS.toNanos(200);

    /** A socket that stays ready and yields nothing, such as a listener out of descriptors, must not cost a core. */
    private static final int MOST_EMPTY_WAKE_UPS = 8;

    private static final long MILLISECOND_NS = TimeUnit.MILLISECONDS.toNanos(1);

    private final Poller poller;
    private final Readiness readiness;
    private final ByteBuffer inbound = ByteBuffer.allocateDirect(Link.MAX_SEND);
    private final ByteBuffer outbound = ByteBuffer.allocateDirect(Link.MAX_SEND);
    private final DirectBuffer received = new UnsafeBuffer(inbound);
    private final Set<Entry> links = new LinkedHashSet<>();

    /** The links again, while they are few enough to be read directly. Copied on change, since a poll may change them. */
    private Entry[] direct = {};

    private int listeners;
    private long nextAcceptNs = System.nanoTime();
    private boolean takingTurns;

    /** Made at the first sleep. From then on the links that are read directly are watched as well. */
    private volatile @Nullable WakeUpPipe pipe;

    /** Whether the last sleep ended because a socket was ready. */
    private boolean foundReady;

    private int emptyWakeUps;

    Sockets(Poller poller, Readiness readiness) {
        this.poller = poller;
        this.readiness = readiness;
    }

    /** Takes over a socket. Its target is polled at least whenever one of the operations is ready. */
    Entry addLink(SelectableChannel channel, int ops, Polled target) {
        Entry entry = new Entry(channel, ops, target, Kind.LINK);
        takeTurns();
        links.add(entry);
        entry.update();
        onLinksChanged();
        return entry;
    }

    /** The same for a socket at which new peers appear, which is in no hurry. */
    Entry addListener(SelectableChannel channel, int ops, Polled target) {
        Entry entry = new Entry(channel, ops, target, Kind.LISTENER);
        takeTurns();
        listeners++;
        entry.update();
        return entry;
    }

    /** The same for a socket that only ends sleeps. It costs a thread that never sleeps nothing. */
    Entry addDoorbell(SelectableChannel channel, int ops, Polled target) {
        Entry entry = new Entry(channel, ops, target, Kind.DOORBELL);
        entry.update();
        return entry;
    }

    /** The emptied buffer to read into; {@link #received} shows its bytes. */
    ByteBuffer inbound() {
        return inbound.clear();
    }

    DirectBuffer received() {
        return received;
    }

    /** Copies bytes to where the operating system can take them. */
    ByteBuffer outbound(DirectBuffer buffer, int offset, int length) {
        buffer.getBytes(offset, outbound.clear(), 0, length);
        return outbound.limit(length);
    }

    @Override
    public int poll() {
        if (foundReady) {
            foundReady = false;
            int events = select();
            emptyWakeUps = events > 0 ? 0 : emptyWakeUps + 1;
            return events;
        }
        if (links.size() > DIRECT_LIMIT) {
            return select();
        }
        // Listeners come first, so that reading the clock does not stand between a request and its answer.
        int events = listeners > 0 && isTimeToAccept() ? select() : 0;
        for (Entry link : direct) {
            events += link.target.poll();
        }
        return events;
    }

    private boolean isTimeToAccept() {
        long nowNs = System.nanoTime();
        if (nowNs - nextAcceptNs < 0) {
            return false;
        }
        nextAcceptNs = nowNs + ACCEPT_INTERVAL_NS;
        return true;
    }

    /** Returns false if there is no descriptor to spare for it just now. */
    boolean prepareToSleep() {
        try {
            WakeUpPipe made = pipe;
            (made == null ? openPipe() : made).drain();
            return true;
        } catch (IOException e) {
            return false;
        }
    }

    private WakeUpPipe openPipe() throws IOException {
        WakeUpPipe made = new WakeUpPipe();
        addDoorbell(made.source(), SelectionKey.OP_READ, made);
        pipe = made;
        links.forEach(Entry::update);
        takeTurns();
        return made;
    }

    @Override
    public boolean block(long timeoutNs) {
        try {
            foundReady = readiness.await((int) Math.max(1, timeoutNs / MILLISECOND_NS));
        } catch (IOException e) {
            throw new UncheckedIOException("the selector failed", e);
        }
        if (!foundReady) {
            emptyWakeUps = 0;
        }
        return emptyWakeUps < MOST_EMPTY_WAKE_UPS;
    }

    @Override
    public void wakeUp() {
        Objects.requireNonNull(pipe).wakeUp();
    }

    /** Called after every socket has been closed. */
    void close() {
        poller.remove(this);
        CloseHelper.quietClose(readiness);
        WakeUpPipe made = pipe;
        if (made != null) {
            made.close();
        }
    }

    private void takeTurns() {
        if (!takingTurns) {
            takingTurns = true;
            poller.add(this);
        }
    }

    private int select() {
        try {
            return readiness.poll();
        } catch (IOException e) {
            throw new UncheckedIOException("the selector failed", e);
        }
    }

    /** The others are affected only around the limit. */
    private void onLinksChanged() {
        if (links.size() <= DIRECT_LIMIT + 1) {
            direct = links.toArray(Entry[]::new);
            links.forEach(Entry::update);
        }
    }

    /** One socket's place here. */
    final class Entry {
        private final SelectableChannel channel;
        private final Polled target;
        private final Kind kind;
        private int wantedOps;
        private int watchedOps;

        private Entry(SelectableChannel channel, int ops, Polled target, Kind kind) {
            this.channel = channel;
            this.kind = kind;
            this.wantedOps = ops;
            this.target = target;
        }

        void want(int ops) {
            wantedOps = ops;
            update();
        }

        void close() {
            want(0);
            CloseHelper.quietClose(channel);
            if (kind == Kind.LISTENER) {
                listeners--;
            } else if (kind == Kind.LINK) {
                links.remove(this);
                onLinksChanged();
            }
        }

        private void update() {
            int ops = kind != Kind.LINK || pipe != null || links.size() > DIRECT_LIMIT ? wantedOps : 0;
            if (ops != watchedOps) {
                try {
                    readiness.watch(channel, watchedOps, ops, target);
                } catch (IOException e) {
                    throw new UncheckedIOException("the selector failed", e);
                }
                watchedOps = ops;
            }
        }
    }
}
