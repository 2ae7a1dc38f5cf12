package dev.detent.command;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** The commands of a batch. They are read on a thread of their own, so that outcomes never wait for input. */
final class BatchCommands implements CommandSource {
    private static final int READ_AHEAD = 1024;

    private final BlockingQueue<ParsedCommand> queue = new ArrayBlockingQueue<>(READ_AHEAD);

    /** Taking many from the queue at once wakes the reader once, and not for each line. */
    private final Queue<ParsedCommand> taken = new ArrayDeque<>();

    private final Thread reader;
    private volatile boolean ended;
    private volatile @Nullable RuntimeException failure;

    /** The thread that is in {@link #await}, if any. */
    private volatile @Nullable Thread sleeper;

    BatchCommands(BatchReader batch) {
        reader = new Thread(() -> read(batch), "detent-batch");
        reader.setDaemon(true);
        reader.start();
    }

    private void read(BatchReader batch) {
        try (batch) {
            for (ParsedCommand command = batch.next(); command != null; command = batch.next()) {
                queue.put(command);
                wakeSleeper();
            }
        } catch (IOException e) {
            failure = new UncheckedIOException(e);
        } catch (RuntimeException e) {
            failure = e;
        } catch (InterruptedException closed) {
            return;
        }
        ended = true;
        wakeSleeper();
    }

    private void wakeSleeper() {
        Thread waiting = sleeper;
        if (waiting != null) {
            LockSupport.unpark(waiting);
        }
    }

    @Override
    public @Nullable ParsedCommand peek() {
        RuntimeException bad = failure;
        if (taken.isEmpty()) {
            queue.drainTo(taken);
        }
        ParsedCommand next = taken.peek();
        if (next == null && bad != null) {
            throw bad;
        }
        return next;
    }

    @Override
    public void remove() {
        taken.remove();
    }

    @Override
    public boolean isExhausted() {
        return ended && failure == null && queue.isEmpty() && taken.isEmpty();
    }

    @Override
    public void await(long limitNs) {
        sleeper = Thread.currentThread();
        if (!ended && queue.isEmpty() && taken.isEmpty()) {
            LockSupport.parkNanos(limitNs);
        }
        sleeper = null;
    }

    @Override
    public void close() {
        reader.interrupt();
    }
}
