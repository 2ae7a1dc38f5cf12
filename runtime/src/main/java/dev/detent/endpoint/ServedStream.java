package dev.detent.endpoint;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.detent.handler.DeviceDefinition;
import dev.detent.handler.State;
import dev.detent.hotpath.ReadyQueue;
import dev.detent.ledger.DeviceKey;
import dev.detent.ledger.DeviceRecorder;
import dev.detent.ledger.DeviceStream;
import dev.detent.protocol.Session;
import dev.detent.window.KeyWindow;
import java.util.Arrays;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One stream as the running device sees it: its journaled keys, its fence and its jobs, and what links the three. */
final class ServedStream extends ReadyQueue.Member {
    private final DeviceStream journaled;
    private final byte[] name;
    private final int keysToRemember;
    private final int capacity;
    private final StreamFence fence = new StreamFence();
    private final JobQueue jobs;
    private final Invocation call;
    private final Predicate<DeviceKey> isIdle = this::isIdle;

    /** The journal batch of the stream's last atomic command. */
    private long atomicSequence;

    /** The keep mark that came with the newest key. */
    private long lastKeepHigh;

    private long lastKeepLow;

    ServedStream(DeviceStream journaled, DeviceDefinition definition, State state, Runnable onCompletion) {
        this.journaled = journaled;
        name = journaled.name().getBytes(US_ASCII);
        keysToRemember = definition.keysPerStream();
        capacity = KeyWindow.capacityFor(keysToRemember);
        jobs = new JobQueue(definition.queueDepth());
        call = new Invocation(journaled.name(), jobs::current, state, definition.maxResult(), onCompletion);
    }

    DeviceStream journaled() {
        return journaled;
    }

    KeyWindow<DeviceKey> keys() {
        return journaled.keys();
    }

    StreamFence fence() {
        return fence;
    }

    JobQueue jobs() {
        return jobs;
    }

    /** What the handler of the current job is given. */
    Invocation call() {
        return call;
    }

    boolean isNamed(byte[] bytes, int offset, int length) {
        return Arrays.equals(name, 0, name.length, bytes, offset, offset + length);
    }

    /** The job that has the key queued or running, or its answer waiting. */
    @Nullable
    Job jobOf(DeviceKey key) {
        return key.job() >= jobs.head() ? jobs.at(key.job()) : null;
    }

    private boolean isIdle(DeviceKey key) {
        return jobOf(key) == null;
    }

    /** Makes room for one more key, or returns false. It evicts only what the host no longer needs (R8). */
    boolean makeRoom(DeviceRecorder recorder, long keepHigh, long keepLow) {
        lastKeepHigh = keepHigh;
        lastKeepLow = keepLow;
        return !isWindowFull()
                || recorder.makeRoom(journaled.index(), keys(), keysToRemember, keepHigh, keepLow, isIdle);
    }

    boolean isWindowFull() {
        return keys().size() >= capacity;
    }

    /** Makes the room that the next key would have to wait for. Returns whether it has forgotten any. */
    boolean forgetAhead(DeviceRecorder recorder) {
        int surplus = keys().size() - keysToRemember;
        return isWindowFull()
                && recorder.forgetLowest(journaled.index(), keys(), surplus, lastKeepHigh, lastKeepLow, isIdle);
    }

    /** The position up to which all have had their last answer, if the jobs before this one have. */
    long answered(Session to, long firstUnanswered) {
        if (!fence.isOwnedBy(to.token())) {
            return 0;
        }
        if (firstUnanswered == jobs.tail()) {
            return fence.taken(to);
        }
        Job oldest = jobs.at(firstUnanswered);
        return fence.isOwnedBy(oldest.token()) ? oldest.position() - 1 : 0;
    }

    long atomicSequence() {
        return atomicSequence;
    }

    void onAtomicRecorded(long batch) {
        atomicSequence = batch;
    }
}
