package dev.detent.log;

import java.time.Duration;
import java.util.Objects;

/**
 * How a journal is written. Any of these may differ from one open to the next.
 *
 * @param segmentBytes the size that segments grow to
 * @param retentionBytes the oldest history is deleted while there is more than this
 * @param retentionAge history older than this is deleted
 */
public record JournalOptions(Durability durability, int segmentBytes, long retentionBytes, Duration retentionAge) {
    public static final int MIN_SEGMENT_BYTES = 256;
    public static final int MAX_SEGMENT_BYTES = 512 << 20;

    private static final int MIB = 1 << 20;

    public JournalOptions {
        Objects.requireNonNull(durability, "durability");
        checkSegmentBytes(segmentBytes);
        if (retentionBytes < 0 || retentionAge.isNegative()) {
            throw new IllegalArgumentException(
                    "retention cannot be negative, but is " + retentionBytes + " bytes and " + retentionAge);
        }
    }

    /** Safe against power cuts, in segments of 32 MiB, with history kept for 4 GiB or 90 days. */
    public static JournalOptions defaults() {
        return new JournalOptions(Durability.POWER_CUT, 32 * MIB, 4L << 30, Duration.ofDays(90));
    }

    public JournalOptions withDurability(Durability durability) {
        return new JournalOptions(durability, segmentBytes, retentionBytes, retentionAge);
    }

    public JournalOptions withSegmentBytes(long bytes) {
        return new JournalOptions(durability, checkSegmentBytes(bytes), retentionBytes, retentionAge);
    }

    /** Limits history only. What recovery needs is kept whatever its size or age. */
    public JournalOptions withRetention(long bytes, Duration age) {
        return new JournalOptions(durability, segmentBytes, bytes, age);
    }

    /** For a tool that opens somebody else's journal, and so does not know what its owner means to keep. */
    public JournalOptions keepingAllHistory() {
        return withRetention(Long.MAX_VALUE, Duration.ofNanos(Long.MAX_VALUE));
    }

    private static int checkSegmentBytes(long bytes) {
        if (bytes < MIN_SEGMENT_BYTES || bytes > MAX_SEGMENT_BYTES) {
            throw new IllegalArgumentException(
                    "a segment takes " + MIN_SEGMENT_BYTES + " to " + MAX_SEGMENT_BYTES + " bytes, not " + bytes);
        }
        return (int) bytes;
    }
}
