package dev.detent.endpoint;

import dev.detent.monitor.TurnClock;
import java.util.Arrays;
import java.util.Objects;
import org.agrona.BitUtil;
import org.jspecify.annotations.Nullable;

/**
 * One stream's jobs, numbered in the order taken. Those from {@link #head} are unanswered, and those from {@link #next}
 * have not had their turn to the end, up to {@link #tail}. A job stays after its answer until its place is needed, so
 * that a lost answer can be given again even without a record.
 */
final class JobQueue {
    private final int depth;
    private final int mask;

    /** It grows, and gets its jobs, during the first lap. */
    private @Nullable Job[] ring = new Job[1];

    private long head;
    private long next;
    private long tail;
    private long earliestStartByNs = TurnClock.NEVER;

    JobQueue(int depth) {
        this.depth = depth;
        mask = BitUtil.findNextPositivePowerOfTwo(depth) - 1;
    }

    long head() {
        return head;
    }

    long next() {
        return next;
    }

    long tail() {
        return tail;
    }

    boolean isFull() {
        return tail - head >= depth;
    }

    Job at(long number) {
        return Objects.requireNonNull(ring[(int) number & mask]);
    }

    /** The job whose turn it is. */
    Job current() {
        return at(next);
    }

    /** Returns the place at the tail, for a job that must start by this time. */
    Job add(long startByNs) {
        int place = (int) tail & mask;
        if (place == ring.length) {
            ring = Arrays.copyOf(ring, 2 * place);
        }
        if (ring[place] == null) {
            ring[place] = new Job();
        }
        earliestStartByNs = Math.min(earliestStartByNs, startByNs);
        return at(tail++);
    }

    /** Frees the place of the newest job, which has been rejected. */
    void removeNewest() {
        tail--;
    }

    /** The current job has ended. */
    void advance() {
        if (++next == tail) {
            earliestStartByNs = TurnClock.NEVER;
        }
    }

    /** The job at the head has been answered. */
    void release() {
        head++;
    }

    /** The job at the head has just had its last answer. It stays as it is until its place is needed. */
    Job releaseAnswered() {
        Job job = at(head++);
        job.markAnswered();
        return job;
    }

    /** No job that has not started is due before this. */
    long earliestStartByNs() {
        return earliestStartByNs;
    }

    /** Makes {@link #earliestStartByNs} exact again, after jobs have started or been rejected. */
    void findEarliestStart() {
        earliestStartByNs = TurnClock.NEVER;
        for (long number = next; number < tail; number++) {
            if (at(number).hasNotStarted()) {
                earliestStartByNs = Math.min(earliestStartByNs, at(number).startByNs());
            }
        }
    }

    /** The job that was sent at this position under this token, if it is still here. */
    @Nullable
    Job find(long token, long position) {
        for (long number = tail - 1; position > 0 && number >= Math.max(0, tail - 1 - mask); number--) {
            Job job = at(number);
            if (job.token() == token && job.position() == position) {
                return job;
            }
        }
        return null;
    }
}
