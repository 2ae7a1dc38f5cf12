package dev.detent.wal;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.detent.log.RecordHandler;
import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;

/** A ledger of records numbered from 0. It fails on any that is skipped, repeated or altered. */
final class Numbers implements Ledger {
    private static final int SHORTEST = 1 + Long.BYTES;
    private static final byte NUMBER = 'N';
    private static final byte COUNT = 'C';
    private static final byte BALLAST = 'B';

    private final int checkpointBallast;
    private final UnsafeBuffer record = new UnsafeBuffer(new byte[20_000]);
    long count;
    /** How many records came one by one, and not from a checkpoint. */
    long replayed;

    Numbers() {
        this(0);
    }

    /** Each unit of ballast makes a checkpoint 20 KB longer. */
    Numbers(int checkpointBallast) {
        this.checkpointBallast = checkpointBallast;
    }

    static void write(Journal journal, long number) {
        write(journal, number, 20 + (int) (number % 131));
    }

    static void write(Journal journal, long number, int length) {
        int offset = journal.claim(length);
        MutableDirectBuffer buffer = journal.buffer();
        buffer.setMemory(offset, length, (byte) number);
        buffer.putByte(offset, NUMBER);
        buffer.putLong(offset + 1, number);
        journal.add(length);
    }

    /** The number in a record, or -1 if it is a checkpoint's. */
    static long numberIn(DirectBuffer buffer, int offset) {
        return buffer.getByte(offset) == NUMBER ? buffer.getLong(offset + 1) : -1;
    }

    /** How many numbers a whole history would have held up to this record, or 0 if it does not say. */
    static long countAfter(DirectBuffer buffer, int offset) {
        return buffer.getByte(offset) == COUNT ? buffer.getLong(offset + 1) : numberIn(buffer, offset) + 1;
    }

    @Override
    public void onRecord(DirectBuffer buffer, int offset, int length) {
        if (buffer.getByte(offset) == COUNT) {
            assertEquals(0, count, "a checkpoint reached a ledger that was not empty");
            count = buffer.getLong(offset + 1);
        } else if (buffer.getByte(offset) != BALLAST) {
            assertEquals(count, numberIn(buffer, offset));
            for (int i = SHORTEST; i < length; i++) {
                assertEquals((byte) count, buffer.getByte(offset + i));
            }
            count++;
            replayed++;
        }
    }

    @Override
    public Checkpoint beginCheckpoint(RecordHandler out) {
        record.putByte(0, BALLAST);
        for (int i = 0; i < checkpointBallast; i++) {
            out.onRecord(record, 0, record.capacity());
        }
        record.putByte(0, COUNT);
        record.putLong(1, count);
        out.onRecord(record, 0, SHORTEST);
        return Checkpoint.COMPLETE;
    }
}
