package dev.detent.wal;

import dev.detent.log.JournalException;
import dev.detent.store.StoreAwayException;
import java.io.IOException;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** One background step, run by hand or on a thread of its own. Any failure but an absent store stops the journal. */
final class Worker {
    static final long UNTIL_WOKEN = Long.MAX_VALUE;

    private static final long RETRY_NS = 50_000_000;

    interface Job {
        int doWork() throws IOException;

        /** How long the thread may sleep after it has found nothing to do. */
        default long sleepNs() {
            return UNTIL_WOKEN;
        }
    }

    private final String role;
    private final Progress progress;
    private final boolean spins;
    private final Job job;
    private volatile @Nullable Thread thread;
    private volatile boolean parked;
    private volatile boolean woken;
    private volatile boolean stopping;
    private boolean storeWasAway;

    /** After work, the thread that {@code spins} stays awake for a moment in case more follows. */
    Worker(String role, Progress progress, boolean spins, Job job) {
        this.role = role;
        this.progress = progress;
        this.spins = spins;
        this.job = job;
    }

    int doWork() {
        if (progress.hasFailed()) {
            return 0;
        }
        try {
            storeWasAway = false;
            return job.doWork();
        } catch (StoreAwayException e) {
            storeWasAway = true;
            return 0;
        } catch (IOException | JournalException e) {
            fail(e);
            return 1;
        }
    }

    void start() {
        if (thread != null || stopping) {
            throw new IllegalStateException("the journal's threads were started already, or it is closed");
        }
        Thread started = new Thread(this::run, "detent-journal-" + role);
        started.setDaemon(true);
        started.setUncaughtExceptionHandler((dead, cause) -> fail(cause));
        thread = started;
        started.start();
    }

    /** Tells the thread that there is work. Costs a system call only if it sleeps. */
    void wake() {
        woken = true;
        if (parked) {
            parked = false;
            LockSupport.unpark(thread);
        }
    }

    /** Waits for the step in hand to end, and tells whether the caller was interrupted meanwhile. */
    boolean stop() {
        stopping = true;
        wake();
        boolean interrupted = false;
        Thread running = thread;
        while (running != null && running.isAlive()) {
            try {
                running.join();
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        return interrupted;
    }

    private void run() {
        long workedAtNs = System.nanoTime();
        while (true) {
            woken = false;
            if (stopping) {
                return;
            }
            if (doWork() > 0) {
                workedAtNs = System.nanoTime();
            } else if (!spins || !Spinner.SHARED.spin(workedAtNs)) {
                parked = true;
                if (!woken) {
                    sleep(progress.hasFailed() ? UNTIL_WOKEN : storeWasAway ? RETRY_NS : job.sleepNs());
                }
                parked = false;
            }
        }
    }

    /** A sleep without a timer is cheaper to begin and to end. */
    private static void sleep(long ns) {
        if (ns == UNTIL_WOKEN) {
            LockSupport.park();
        } else {
            LockSupport.parkNanos(ns);
        }
    }

    private void fail(Throwable cause) {
        progress.fail("its " + role + " met " + cause);
        progress.announce();
    }
}
