package dev.detent.client;

import dev.detent.link.Transport;
import dev.detent.wal.Spinner;
import java.lang.invoke.VarHandle;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongPredicate;
import java.util.function.LongSupplier;
import org.agrona.concurrent.IdleStrategy;
import org.agrona.concurrent.NanoClock;
import org.jspecify.annotations.Nullable;

/**
 * The default way to be idle: spin for a moment after work, and then block until there is more. One thread idles, and
 * any thread may {@link #wake} it.
 *
 * <p>No wake-up is lost, because blocking takes two calls. The first only announces the sleeper, and its loop then looks
 * for work once more. Work that was published before the announcement is found by that look, and whoever publishes work
 * after it sees the sleeper.
 */
public final class BlockingIdleStrategy implements IdleStrategy {
    /** Half of the monitor's interval, because it takes a loop that has not turned since its last look for stalled. */
    private static final long LONGEST_BLOCK_NS = 50_000_000;

    private static final long LONGEST_POLL_NS = 1_000_000;

    private final LongPredicate await;
    private final Runnable wakeUp;
    private final LongSupplier timeoutNs;
    private final AtomicReference<@Nullable Thread> sleeper = new AtomicReference<>();
    private boolean idling;
    private boolean announced;
    private long idleSinceNs;

    BlockingIdleStrategy(LongPredicate await, Runnable wakeUp, LongSupplier timeoutNs) {
        this.await = await;
        this.wakeUp = wakeUp;
        this.timeoutNs = timeoutNs;
    }

    /**
     * For the thread that turns a state machine. It blocks in the transport, so that the links wake it too.
     *
     * @param nextDueNs gives the time on the clock by which the state machine needs a turn even if nothing happens
     */
    public static BlockingIdleStrategy on(Transport transport, NanoClock clock, LongSupplier nextDueNs) {
        return new BlockingIdleStrategy(transport::await, transport::wakeUp, () -> {
            long dueNs = nextDueNs.getAsLong();
            long nowNs = clock.nanoTime();
            return dueNs <= nowNs ? 0 : Math.min(dueNs, nowNs + LONGEST_BLOCK_NS) - nowNs;
        });
    }

    /** For a thread that is woken whenever it has work. */
    static BlockingIdleStrategy parking() {
        return new BlockingIdleStrategy(BlockingIdleStrategy::park, () -> {}, () -> LONGEST_BLOCK_NS);
    }

    /** For a thread that is certain to be woken. Thousands may wait like this, and they cost nothing meanwhile. */
    static BlockingIdleStrategy untilWoken() {
        return new BlockingIdleStrategy(BlockingIdleStrategy::parkForGood, () -> {}, () -> Long.MAX_VALUE);
    }

    /** For a thread that has to look for some of its work. */
    static BlockingIdleStrategy polling() {
        return new BlockingIdleStrategy(timeout -> false, () -> {}, () -> LONGEST_POLL_NS);
    }

    /** For any thread, once it has published work. It makes a system call only if the idle thread may be blocked. */
    public void wake() {
        // Work is mostly published by a release, which a later read could overtake.
        VarHandle.fullFence();
        Thread thread = sleeper.get();
        if (thread != null && sleeper.compareAndSet(thread, null)) {
            wakeUp.run();
            LockSupport.unpark(thread);
        }
    }

    @Override
    public void idle(int workCount) {
        if (workCount > 0) {
            reset();
        } else {
            idle();
        }
    }

    @Override
    public void idle() {
        if (announced && sleeper.get() == null) {
            reset();
        }
        if (!idling) {
            idling = true;
            idleSinceNs = System.nanoTime();
        }
        if (announced) {
            block(System.nanoTime() - idleSinceNs);
        } else if (!Spinner.SHARED.spin(idleSinceNs)) {
            announced = true;
            sleeper.set(Thread.currentThread());
            VarHandle.fullFence();
        }
    }

    @Override
    public void reset() {
        idling = false;
        if (announced) {
            announced = false;
            sleeper.set(null);
        }
    }

    private void block(long idleNs) {
        long limitNs = timeoutNs.getAsLong();
        if (limitNs > 0 && !await.test(limitNs)) {
            // News that has to be polled for is then late by at most an eighth of its own delay.
            park(Math.min(limitNs, Math.min(idleNs / 8, LONGEST_POLL_NS)));
        }
    }

    private static boolean parkForGood(long unusedLimitNs) {
        LockSupport.park();
        return true;
    }

    private static boolean park(long limitNs) {
        LockSupport.parkNanos(limitNs);
        return true;
    }
}
