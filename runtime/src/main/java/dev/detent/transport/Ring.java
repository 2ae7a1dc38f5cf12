package dev.detent.transport;

import static org.agrona.BitUtil.CACHE_LINE_LENGTH;

import dev.detent.link.Link;
import org.agrona.BitUtil;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * Messages from one thread to another, through memory that neither trusts. Each side has its own object, and either
 * writes or reads.
 *
 * <p>A message starts on a cache line, with its length, which is written last and only once. Agrona's ring writes it
 * twice and packs messages together, so that the line which the reader is polling changes cores several times.
 */
final class Ring {
    /** What {@link #peek} and {@link #write} return if the other side has written nonsense. */
    static final int CORRUPT = -1;

    static final int CAPACITY = 256 * 1024;

    /** The reader's position lies apart from all that it polls. */
    static final int READ_POSITION = CAPACITY + 6 * CACHE_LINE_LENGTH;

    static final int LENGTH = READ_POSITION + 2 * CACHE_LINE_LENGTH;

    private static final int HEADER = Long.BYTES;
    private static final long NOTHING = 0;
    private static final long WRAP = Long.MIN_VALUE;

    /**
     * The reader publishes its position only after this many bytes, because that costs a fence. Even so, the writer finds
     * room in an empty ring for the largest send and its wrap.
     */
    private static final int MOST_UNPUBLISHED_BYTES = CAPACITY / 4;

    final UnsafeBuffer memory;
    private long position;

    /** Keeps the compiler from dropping the reads of {@link #fetchAhead}. */
    @SuppressWarnings("UnusedVariable")
    private long fetched;

    /** The reader's position, as the writer last saw it or as the reader last published it. */
    private long publishedPosition;

    Ring(UnsafeBuffer memory) {
        this.memory = memory;
    }

    /** Returns the length, 0 if there is no room, or {@link #CORRUPT}. */
    int write(DirectBuffer source, int offset, int length) {
        int at = offsetOf(position);
        int size = sizeOf(length);
        boolean wraps = at + size > CAPACITY;
        long end = position + size + (wraps ? CAPACITY - at : 0);
        if (end + HEADER - publishedPosition > CAPACITY) {
            publishedPosition = memory.getLongAcquire(READ_POSITION);
            if (publishedPosition > position || publishedPosition < position - CAPACITY) {
                return CORRUPT;
            }
            if (end + HEADER - publishedPosition > CAPACITY) {
                return 0;
            }
        }
        int start = wraps ? 0 : at;
        memory.putBytes(start + HEADER, source, offset, length);
        memory.putLong(offsetOf(end), NOTHING);
        // Stronger than needed, because Java 17 on Arm makes a release a full fence and this a single instruction.
        memory.putLongVolatile(start, length);
        if (wraps) {
            memory.putLongVolatile(at, WRAP);
        }
        position = end;
        return length;
    }

    /** Reads the lines of a short message and the header after it, so that they come together and not in turn. */
    void fetchAhead() {
        int at = offsetOf(position);
        fetched += memory.getLong(at + CACHE_LINE_LENGTH)
                + memory.getLong(at + 2 * CACHE_LINE_LENGTH)
                + memory.getLong(at + 3 * CACHE_LINE_LENGTH)
                + memory.getLong(at + 4 * CACHE_LINE_LENGTH);
    }

    /** The length of the next message, 0 if there is none, or {@link #CORRUPT}. */
    int peek() {
        int at = offsetOf(position);
        long length = memory.getLongAcquire(at);
        if (length == WRAP) {
            position += CAPACITY - at;
            at = 0;
            length = memory.getLongAcquire(at);
        }
        return length < 0 || length > Math.min(Link.MAX_SEND, CAPACITY - at - HEADER) ? CORRUPT : (int) length;
    }

    /** Where in {@link #memory} the message that {@link #peek} found lies. */
    int messageOffset() {
        return offsetOf(position) + HEADER;
    }

    void consume(int length) {
        position += sizeOf(length);
        if (position - publishedPosition >= MOST_UNPUBLISHED_BYTES) {
            publishedPosition = position;
            memory.putLongRelease(READ_POSITION, position);
        }
    }

    private static int offsetOf(long position) {
        return (int) position & (CAPACITY - 1);
    }

    private static int sizeOf(int length) {
        return BitUtil.align(HEADER + length, CACHE_LINE_LENGTH);
    }
}
