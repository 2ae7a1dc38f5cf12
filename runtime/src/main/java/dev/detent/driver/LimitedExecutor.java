package dev.detent.driver;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.Executor;

/** Passes at most so many jobs at a time to another executor, and keeps the rest in order. Any thread may use it. */
final class LimitedExecutor implements Executor {
    private final Executor target;
    private final int limit;
    private final Queue<Runnable> waiting = new ArrayDeque<>();
    private int running;

    LimitedExecutor(Executor target, int limit) {
        this.target = target;
        this.limit = limit;
    }

    @Override
    public void execute(Runnable job) {
        synchronized (this) {
            if (running == limit) {
                waiting.add(job);
                return;
            }
            running++;
        }
        start(job);
    }

    private void start(Runnable job) {
        target.execute(() -> {
            try {
                job.run();
            } finally {
                startNext();
            }
        });
    }

    private void startNext() {
        Runnable next;
        synchronized (this) {
            next = waiting.poll();
            if (next == null) {
                running--;
                return;
            }
        }
        start(next);
    }
}
