package dev.detent.command;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import org.jspecify.annotations.Nullable;

/** The commands still to be sent. A batch is read on a thread of its own, so that outcomes never wait for input. */
final class CommandSource implements AutoCloseable {
    private static final int READ_AHEAD = 1024;

    private final BlockingQueue<ParsedCommand> queue = new ArrayBlockingQueue<>(READ_AHEAD);

    /** Taking many from the queue at once wakes the reader once, and not for each line. */
    private final Queue<ParsedCommand> taken = new ArrayDeque<>();

    private final @Nullable Thread reader;
    private volatile boolean ended;
    private volatile @Nullable RuntimeException failure;

    /** For a command that is repeated: its period, when it is next due, and how many repeats are left. */
    private long periodNs;

    private long dueNs = System.nanoTime();
    private long repeats;

    /** A period that goes by while the last is still live is left out, and not made up for. */
    CommandSource(ParsedCommand only, Duration period, long times) {
        queue.add(only);
        periodNs = period.toNanos();
        repeats = times - 1;
        ended = true;
        reader = null;
    }

    CommandSource(BatchReader batch) {
        reader = new Thread(() -> read(batch), "detent-batch");
        reader.setDaemon(true);
        reader.start();
    }

    private void read(BatchReader batch) {
        try (batch) {
            for (ParsedCommand command = batch.next(); command != null; command = batch.next()) {
                queue.put(command);
            }
        } catch (IOException e) {
            failure = new UncheckedIOException(e);
        } catch (RuntimeException e) {
            failure = e;
        } catch (InterruptedException closed) {
            return;
        }
        ended = true;
    }

    /** The next one, if it has been read. Throws once all before a bad line have been removed. */
    @Nullable
    ParsedCommand peek() {
        RuntimeException bad = failure;
        if (taken.isEmpty()) {
            queue.drainTo(taken);
        }
        ParsedCommand next = taken.peek();
        if (next == null && bad != null) {
            throw bad;
        }
        return System.nanoTime() - dueNs < 0 ? null : next;
    }

    void remove() {
        if (repeats == 0) {
            taken.remove();
        } else {
            repeats--;
            dueNs += ((System.nanoTime() - dueNs) / periodNs + 1) * periodNs;
        }
    }

    boolean isExhausted() {
        return ended && failure == null && queue.isEmpty() && taken.isEmpty();
    }

    @Override
    public void close() {
        if (reader != null) {
            reader.interrupt();
        }
    }
}
