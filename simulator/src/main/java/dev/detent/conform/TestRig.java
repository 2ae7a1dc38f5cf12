package dev.detent.conform;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Works the user's power switch, eraser and counter, and waits for the device to come back. */
final class TestRig {
    private static final long START_LIMIT_NS = Duration.ofMinutes(1).toNanos();
    private static final long RETRY_NS = Duration.ofMillis(20).toNanos();

    /** Twice as long as the protocol gives a device to store a DONE. */
    private static final long LONGEST_GRACE_NS = Duration.ofSeconds(1).toNanos();

    private final CheckOptions options;
    private final BlockingLink wire;
    private final long graceNs;
    private int cuts;

    TestRig(CheckOptions options, BlockingLink wire) {
        this.options = options;
        this.wire = wire;
        graceNs = Math.min(options.patience.toNanos(), LONGEST_GRACE_NS);
    }

    int cuts() {
        return cuts;
    }

    boolean isUnattended() {
        return options.cuts > 0;
    }

    void letWritesFinish() {
        wire.pause(graceNs);
    }

    void cyclePower() {
        wire.hangUp();
        cuts++;
        Objects.requireNonNull(options.powerCycle).run();
    }

    /** Takes one step after another until the power fails under it, which it begins to do after the delay. */
    void cyclePowerDuring(long delayNs, int mostSteps, Runnable step) {
        cuts++;
        CompletableFuture<Void> cycle = CompletableFuture.runAsync(
                Objects.requireNonNull(options.powerCycle),
                CompletableFuture.delayedExecutor(
                        delayNs, TimeUnit.NANOSECONDS, action -> new Thread(action, "detent-conform-power").start()));
        wire.stopWaitingWhen(cycle::isDone);
        try {
            for (int steps = 0; steps < mostSteps && !cycle.isDone(); steps++) {
                step.run();
            }
        } catch (RuleCheck.Stop stop) {
            if (!stop.isRetryable()) {
                throw stop;
            }
        } finally {
            wire.stopWaitingWhen(() -> false);
            finish(cycle);
        }
    }

    private void finish(CompletableFuture<Void> cycle) {
        while (!cycle.isDone()) {
            wire.pause(graceNs / 100);
        }
        wire.hangUp();
        try {
            cycle.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }

    void wipe() {
        wire.hangUp();
        Objects.requireNonNull(options.wipe).run();
    }

    long countEffects() {
        LongSupplier counter = options.effectCounter;
        if (counter == null) {
            throw RuleCheck.skip("it needs --count-command");
        }
        return counter.getAsLong();
    }

    /** A switch may act a moment after its command has returned, so a device that has not restarted gets some grace. */
    <T> T awaitDevice(Supplier<T> greet, Predicate<T> hasRestarted) {
        long startNs = System.nanoTime();
        while (true) {
            long waitedNs = System.nanoTime() - startNs;
            try {
                T greeted = greet.get();
                if (hasRestarted.test(greeted) || waitedNs >= graceNs) {
                    return greeted;
                }
            } catch (RuleCheck.Stop stop) {
                if (!stop.isRetryable()) {
                    throw stop;
                }
                if (waitedNs >= START_LIMIT_NS) {
                    String cause = "the device was not back a minute after its restart: " + stop.getMessage();
                    throw new UncheckedIOException(cause, new IOException(cause));
                }
            }
            wire.pause(Math.min(RETRY_NS, graceNs));
        }
    }
}
