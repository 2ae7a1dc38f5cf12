package dev.detent.monitor;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.detent.counters.CountersLayout;
import dev.detent.files.Drafts;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;
import java.util.function.LongSupplier;
import org.agrona.BitUtil;
import org.agrona.BufferUtil;
import org.agrona.CloseHelper;
import org.agrona.concurrent.UnsafeBuffer;
import org.agrona.concurrent.status.CountersManager;
import org.agrona.concurrent.status.CountersReader;

/**
 * Writes the counters file. It is changed by ordinary writes, because on a full copy-on-write disk a store through a
 * mapping would fault the process. It never changes its length: to grow, or to drop a metric, it is replaced.
 */
final class CountersWriter {
    /** A journal ignores names that end like this, and deletes those that a crash left. */
    private static final String DRAFT = CountersLayout.NAME + ".detent-draft";

    private static final int LEAST_CAPACITY = 128;

    private final FileChannel channel;
    private final ByteBuffer image;
    private final CountersManager manager;
    private final int removals;

    /** By counter id. The image gives each value a cache line, so a pass compares with these copies instead. */
    private final LongSupplier[] suppliers;

    private final long[] values;
    private int shown;

    /** The part of the image that the file lacks. */
    private int staleFrom;

    private int staleTo;

    private CountersWriter(FileChannel channel, int capacity, int removals) {
        this.channel = channel;
        this.removals = removals;
        image = ByteBuffer.allocateDirect(CountersLayout.HEADER_LENGTH + capacity * CountersLayout.RECORD_LENGTH);
        new UnsafeBuffer(image).putLong(0, CountersLayout.MAGIC, ByteOrder.LITTLE_ENDIAN);
        manager = new CountersManager(CountersLayout.metadata(image), CountersLayout.values(image), US_ASCII);
        suppliers = new LongSupplier[capacity];
        values = new long[capacity];
        staleTo = image.capacity();
    }

    /** Makes a file that holds the board, in place of any other. */
    static CountersWriter create(Path folder, Board board) throws IOException {
        int capacity = Math.max(LEAST_CAPACITY, BitUtil.findNextPositivePowerOfTwo(board.gauges.size()));
        Path draft = folder.resolve(DRAFT);
        CountersWriter file = new CountersWriter(
                FileChannel.open(
                        draft,
                        Set.of(CREATE_NEW, WRITE),
                        PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------"))),
                capacity,
                board.removals());
        try {
            file.update(board);
            Drafts.publish(draft, folder.resolve(CountersLayout.NAME), file::writeStale);
            return file;
        } catch (IOException e) {
            file.close();
            throw e;
        }
    }

    /** An interrupt of the writing thread closes the file, which is then replaced. */
    boolean holds(Board board) {
        return channel.isOpen() && board.removals() == removals && board.gauges.size() <= manager.capacity();
    }

    /** Writes as much of the board as fits, if anything has changed. */
    void write(Board board) {
        update(board);
        try {
            writeStale();
        } catch (IOException diskIsFull) {
            // The next call tries again.
        }
    }

    void close() {
        CloseHelper.quietClose(channel);
        // A collection may be far off, and a fleet's file is replaced often.
        BufferUtil.free(image);
    }

    private void update(Board board) {
        int room = board.removals() == removals ? Math.min(board.gauges.size(), manager.capacity()) : 0;
        for (int id = shown; id < room; id++) {
            Board.Gauge gauge = board.gauges.get(id);
            manager.allocate(
                    gauge.metric().toString(),
                    gauge.metric().cumulative() ? CountersLayout.CUMULATIVE : CountersLayout.GAUGE);
            suppliers[shown++] = gauge.value();
            markStale(
                    CountersLayout.metadataStart(image) + CountersReader.metaDataOffset(id),
                    CountersReader.METADATA_LENGTH);
        }
        for (int id = 0; id < shown; id++) {
            long value = suppliers[id].getAsLong();
            if (values[id] != value) {
                values[id] = value;
                manager.setCounterValue(id, value);
                markStale(CountersLayout.HEADER_LENGTH + CountersReader.counterOffset(id), Long.BYTES);
            }
        }
    }

    private void markStale(int offset, int length) {
        staleFrom = Math.min(staleFrom, offset);
        staleTo = Math.max(staleTo, offset + length);
    }

    private void writeStale() throws IOException {
        while (staleFrom < staleTo) {
            staleFrom += channel.write(image.limit(staleTo).position(staleFrom), staleFrom);
        }
        staleFrom = Integer.MAX_VALUE;
        staleTo = 0;
    }
}
