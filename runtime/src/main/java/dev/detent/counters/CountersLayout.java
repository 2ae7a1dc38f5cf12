package dev.detent.counters;

import java.nio.ByteBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.agrona.concurrent.status.CountersReader;

/** The {@code counters} file of a journal folder: a header, then Agrona's counter values, then their metadata. */
public final class CountersLayout {
    public static final String NAME = "counters";

    /** "DETENTC1", little-endian. */
    public static final long MAGIC = 0x3143544E45544544L;

    public static final int HEADER_LENGTH = CountersReader.COUNTER_LENGTH;
    public static final int RECORD_LENGTH = CountersReader.COUNTER_LENGTH + CountersReader.METADATA_LENGTH;

    // The type ids of Agrona's counters.
    public static final int GAUGE = 1;
    public static final int CUMULATIVE = 2;

    private CountersLayout() {}

    public static UnsafeBuffer values(ByteBuffer file) {
        return new UnsafeBuffer(file, HEADER_LENGTH, capacity(file) * CountersReader.COUNTER_LENGTH);
    }

    public static UnsafeBuffer metadata(ByteBuffer file) {
        return new UnsafeBuffer(file, metadataStart(file), capacity(file) * CountersReader.METADATA_LENGTH);
    }

    public static int metadataStart(ByteBuffer file) {
        return file.capacity() - capacity(file) * CountersReader.METADATA_LENGTH;
    }

    private static int capacity(ByteBuffer file) {
        return (file.capacity() - HEADER_LENGTH) / RECORD_LENGTH;
    }
}
