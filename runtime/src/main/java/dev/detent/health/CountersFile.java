package dev.detent.health;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.file.StandardOpenOption.READ;

import dev.detent.counters.CountersLayout;
import java.io.IOException;
import java.nio.ByteOrder;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.FileChannel.MapMode;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import org.agrona.IoUtil;
import org.agrona.concurrent.status.CountersReader;

/**
 * The file in which a host or device publishes its numbers ten times a second, so that another process can read them.
 * Any thread may read it, and that never holds up the runtime.
 */
public final class CountersFile {
    private CountersFile() {}

    /**
     * Reads what the folder's runtime last published, whether or not it is still running.
     *
     * @throws java.nio.file.NoSuchFileException if no runtime has published there
     */
    public static Health read(Path folder) throws IOException {
        Path path = folder.resolve(CountersLayout.NAME);
        MappedByteBuffer mapped;
        try (FileChannel channel = FileChannel.open(path, READ)) {
            long size = channel.size();
            if (size <= CountersLayout.HEADER_LENGTH
                    || size > Integer.MAX_VALUE
                    || (size - CountersLayout.HEADER_LENGTH) % CountersLayout.RECORD_LENGTH != 0) {
                throw unreadable(path);
            }
            mapped = channel.map(MapMode.READ_ONLY, 0, size);
        }
        try {
            if (mapped.order(ByteOrder.LITTLE_ENDIAN).getLong(0) != CountersLayout.MAGIC) {
                throw unreadable(path);
            }
            return read(
                    path, new CountersReader(CountersLayout.metadata(mapped), CountersLayout.values(mapped), US_ASCII));
        } finally {
            IoUtil.unmap(mapped);
        }
    }

    private static Health read(Path path, CountersReader reader) throws IOException {
        Map<Metric, Long> readings = new LinkedHashMap<>();
        for (int id = 0;
                id <= reader.maxCounterId() && reader.getCounterState(id) == CountersReader.RECORD_ALLOCATED;
                id++) {
            int labelLength =
                    reader.metaDataBuffer().getInt(CountersReader.metaDataOffset(id) + CountersReader.LABEL_OFFSET);
            if (labelLength < 0 || labelLength > CountersReader.MAX_LABEL_LENGTH) {
                throw unreadable(path);
            }
            Metric metric =
                    Metric.parse(reader.getCounterLabel(id), reader.getCounterTypeId(id) == CountersLayout.CUMULATIVE);
            readings.put(metric, reader.getCounterValue(id));
        }
        return new Health(readings);
    }

    private static IOException unreadable(Path path) {
        return new IOException(path + " is damaged, or is from another version of Detent: the next start replaces it");
    }
}
