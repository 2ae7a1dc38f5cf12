package dev.detent.command;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** One command, once or at a period. A period that goes by while the command is still live is left out. */
final class RepeatedCommand implements CommandSource {
    private final ParsedCommand command;
    private final long periodNs;
    private long dueNs = System.nanoTime();
    private long left;

    /** The period may be zero if the command is sent only once. */
    RepeatedCommand(ParsedCommand command, Duration period, long times) {
        this.command = command;
        periodNs = period.toNanos();
        left = times;
    }

    @Override
    public @Nullable ParsedCommand peek() {
        return isExhausted() || System.nanoTime() - dueNs < 0 ? null : command;
    }

    @Override
    public void remove() {
        if (--left > 0) {
            dueNs += ((System.nanoTime() - dueNs) / periodNs + 1) * periodNs;
        }
    }

    @Override
    public boolean isExhausted() {
        return left == 0;
    }

    @Override
    public void await(long limitNs) {
        LockSupport.parkNanos(Math.min(limitNs, dueNs - System.nanoTime()));
    }
}
