package dev.detent.transport;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.agrona.collections.ArrayUtil;
import org.jspecify.annotations.Nullable;

/** What one transport has open, what needs a turn in each poll, and the work that other threads have left for it. */
final class Poller {
    /** A link or listener, which its transport closes if the user has not. */
    interface Resource extends AutoCloseable {
        @Override
        void close();
    }

    /** One way for the polling thread to block. */
    interface Sleep {
        /** Returns false if it does not hold the thread, which then has to poll. */
        boolean block(long timeoutNs);

        /** For any thread. It also ends a block that is about to begin. */
        void wakeUp();
    }

    /** Links and listeners have timers of their own, of half a second or more, which they look at in each poll. */
    private static final long LONGEST_SLEEP_NS = 100_000_000;

    /** Not every link can tell when it has room again. */
    private static final long RETRY_SEND_NS = 1_000_000;

    private final Set<Resource> resources = new LinkedHashSet<>();
    private final Queue<Runnable> posted = new ConcurrentLinkedQueue<>();
    // Copied on change, so that a callback can open and close links in the middle of a poll.
    private Polled[] turns = {};
    private boolean closed;
    private boolean sendRefused;
    private volatile boolean woken;
    private volatile @Nullable Sleep sleep;

    void own(Resource resource) {
        resources.add(resource);
    }

    void disown(Resource resource) {
        resources.remove(resource);
    }

    void add(Polled polled) {
        turns = ArrayUtil.add(turns, polled);
    }

    void remove(Polled polled) {
        turns = ArrayUtil.remove(turns, polled);
    }

    /**
     * Runs the task in a later poll. Any thread may call this. Once the transport has closed, the task runs at once: it
     * finds its link closed, and frees whatever it was bringing.
     */
    void post(Runnable task) {
        synchronized (this) {
            if (!closed) {
                posted.add(task);
                wakeUp();
                return;
            }
        }
        task.run();
    }

    int poll() {
        int events = posted.isEmpty() ? 0 : runPosted();
        for (Polled polled : turns) {
            events += polled.poll();
        }
        return events;
    }

    void onSendRefused() {
        sendRefused = true;
    }

    /** See {@link dev.detent.link.Transport#await}. */
    boolean await(Sleep way, long timeoutNs) {
        long limitNs = Math.min(timeoutNs, sendRefused ? RETRY_SEND_NS : LONGEST_SLEEP_NS);
        sendRefused = false;
        // Either a waker sees this, or the read of woken below sees the waker.
        sleep = way;
        try {
            for (Polled polled : turns) {
                if (!polled.beforeSleep()) {
                    return false;
                }
            }
            return woken || way.block(limitNs);
        } finally {
            sleep = null;
            woken = false;
            for (Polled polled : turns) {
                polled.afterSleep();
            }
        }
    }

    /** For any thread, once it has left something for the next poll. */
    void wakeUp() {
        woken = true;
        Sleep current = sleep;
        if (current != null) {
            current.wakeUp();
        }
    }

    void requireOpen() {
        if (closed) {
            throw new IllegalStateException("the transport is closed");
        }
    }

    void close() {
        List.copyOf(resources).forEach(Resource::close);
        synchronized (this) {
            closed = true;
        }
        runPosted();
    }

    /** Leaves what these tasks post for the next poll: a handler that redials at once must not hold this one for ever. */
    private int runPosted() {
        int count = posted.size();
        Runnable task;
        for (int i = 0; i < count && (task = posted.poll()) != null; i++) {
            task.run();
        }
        return count;
    }
}
