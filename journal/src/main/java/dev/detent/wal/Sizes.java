package dev.detent.wal;

import dev.detent.log.Durability;
import dev.detent.log.JournalOptions;

/** The sizes that follow from a journal's options. */
final class Sizes {
    private static final int MIB = 1 << 20;

    private Sizes() {}

    /** A store with a lease loses whatever is not forced. Its segments are small, so that a takeover has little to replay. */
    static JournalOptions forLeasedStore(JournalOptions options) {
        return new JournalOptions(
                Durability.POWER_CUT,
                Math.min(options.segmentBytes(), 4 * MIB),
                options.retentionBytes(),
                options.retentionAge());
    }

    /** Small, so that a short-lived process opens quickly. */
    static int firstSegmentBytes(JournalOptions options) {
        return Math.min(options.segmentBytes(), MIB);
    }

    /** The room on disk that is kept for records that end work already begun. */
    static int reserveBytes(JournalOptions options) {
        return Math.min(options.segmentBytes() / 4, 4 * MIB);
    }

    /** The room to leave free. Without it, a full journal could neither delete its history nor be opened again. */
    static long headroomBytes(JournalOptions options, long checkpointBytes) {
        return 2 * (checkpointBytes + firstSegmentBytes(options));
    }

    /** Keeps replay short, without spending more on checkpoints than on half the history. */
    static long bytesBetweenCheckpoints(JournalOptions options, long checkpointBytes) {
        return Math.max(firstSegmentBytes(options) / 2, 2 * checkpointBytes);
    }

    /** The most that waits in memory for a segment. */
    static int backlogBytes(JournalOptions options) {
        return Math.max(MIB, Integer.highestOneBit(Math.min(options.segmentBytes(), 32 * MIB)));
    }

    /** The size past which a batch is committed without being asked. */
    static int batchBytes(JournalOptions options) {
        return Math.min(options.segmentBytes() / 4, 64 * 1024);
    }
}
