package dev.detent.check;

import dev.detent.api.StreamKind;
import java.util.ArrayList;
import java.util.List;

/** All that happened in one stream, from whichever host. */
public final class StreamHistory {
    /** A recipe was told to go on, at some time between these two. */
    record Resumption(Moment called, Moment returned) {}

    final DeviceHistory device;
    final StreamKind kind;

    /** Each journal numbers text keys in its own way, so a device cannot tell that two journals mean the same one. */
    final boolean holdsText;

    final List<KeyHistory> keys = new ArrayList<>();
    final List<SubmitCall> submissions = new ArrayList<>();
    final List<Execution> executions = new ArrayList<>();
    final List<Resumption> resumptions = new ArrayList<>();
    private final String name;

    StreamHistory(DeviceHistory device, String name, StreamKind kind, boolean holdsText) {
        this.device = device;
        this.name = name;
        this.kind = kind;
        this.holdsText = holdsText;
    }

    /**
     * Begins the history of a new intent.
     *
     * @param name its key, or any other name that is its own
     * @param once whether either side says that it must not run twice
     */
    public KeyHistory newKey(Object name, OperationKind kind, boolean once) {
        KeyHistory key = new KeyHistory(this, name, kind, once);
        keys.add(key);
        return key;
    }

    /** Whether more than one memory had by then used the stream, so that none of them could speak for all its keys. */
    boolean wasShared(Moment by) {
        return !submissions.isEmpty() && wasUsedByOtherThan(submissions.get(0).memory, by);
    }

    /** Whether any memory but this one had by then used the stream. */
    boolean wasUsedByOtherThan(HostMemory own, Moment by) {
        return submissions.stream().anyMatch(other -> other.at.isBefore(by) && !other.memory.equals(own));
    }

    @Override
    public String toString() {
        return name;
    }
}
