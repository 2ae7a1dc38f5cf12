package dev.detent;

import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.api.Result;
import dev.detent.wal.Log;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;
import org.agrona.concurrent.IdleStrategy;

/**
 * An inline host and its devices, with real journals, on the test's thread. The clock moves a step whenever the host
 * waits, and the devices and the journals then do their work.
 */
abstract class SteppedFixture implements AutoCloseable, IdleStrategy {
    final List<DeviceServer> servers = new ArrayList<>();
    long stepNs;
    Detent detent;

    private final List<Log> logs = new ArrayList<>();
    private final Environment environment =
            new Environment(this::nowNs, this::nowNs, new SplittableRandom(1)::nextLong, log -> logs.add((Log) log));
    private long nowNs;

    SteppedFixture(Duration step) {
        stepNs = step.toNanos();
    }

    /** Takes the outcomes that {@link #runUntil} polls. */
    abstract void onOutcome(Result result);

    final <B extends RuntimeBuilder<B>> B stepped(B builder) {
        return builder.inline().environment(environment);
    }

    /** The host's journal must be the last that was opened. */
    final void closeHost() {
        detent.close();
        logs.remove(logs.size() - 1);
    }

    final long nowNs() {
        return nowNs;
    }

    final void runFor(Duration duration) {
        long endNs = nowNs + duration.toNanos();
        while (nowNs < endNs) {
            step();
        }
    }

    final void runUntil(BooleanSupplier done) {
        for (long endNs = nowNs + Duration.ofMinutes(10).toNanos(); !done.getAsBoolean(); step()) {
            assertTrue(nowNs < endNs, "it did not happen within ten minutes");
        }
    }

    private void step() {
        detent.poll(this::onOutcome);
        idle();
    }

    @Override
    public void idle() {
        nowNs += stepNs;
        // Tests of allocation come through here, so there are no iterators.
        for (int i = 0; i < servers.size(); i++) {
            servers.get(i).poll();
        }
        for (int i = 0; i < logs.size(); i++) {
            logs.get(i).doBackgroundWork();
        }
    }

    @Override
    public void reset() {}

    @Override
    public void close() {
        detent.close();
        servers.forEach(DeviceServer::close);
    }
}
