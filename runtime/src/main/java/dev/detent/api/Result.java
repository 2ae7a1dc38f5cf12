package dev.detent.api;

import java.nio.ByteOrder;
import org.agrona.DirectBuffer;

/**
 * An outcome with all that is known about it. One passed to an {@link OutcomeHandler} by {@code poll} is reused after
 * the call: {@link #copy} it to keep it. All others are immutable.
 */
public interface Result {
    /** What {@code submit} returned, or 0 if this is not the end of a submission. */
    long ticket();

    /** The device's name in the journal. */
    String device();

    /** The stream's name. */
    String stream();

    /** The operation's name. */
    String operation();

    /** The key, or {@link Key#NONE}. May allocate. */
    Key key();

    /** The number of a {@link Key#of(long)} key, without allocating. */
    long keyNumber();

    /** Whether it ran. For a ONCE command this speaks for the key, over all of its submissions. */
    Outcome outcome();

    /** Why it ended so. {@link NextStep#after} says what to do about it. */
    Reason reason();

    /**
     * What a driver adds to the reason, such as the bytes of a reply that did not fit and the setting that would take it.
     * Usually there is nothing. It is not journaled, so later news of the key lacks it.
     */
    default String detail() {
        return "";
    }

    /** The device's status: 0 for success. */
    int status();

    /** The device's result: its length is the buffer's {@code capacity()}. */
    DirectBuffer bytes();

    /**
     * The device's result as a number, if its handler gave one with {@code result(long)}. Does not allocate.
     *
     * @throws IllegalStateException if the result is not eight bytes long, as when the command did not run
     */
    default long value() {
        DirectBuffer bytes = bytes();
        if (bytes.capacity() != Long.BYTES) {
            throw new IllegalStateException("the result is no number: the command is " + outcome() + ", with "
                    + bytes.capacity() + " bytes of result");
        }
        return bytes.getLong(0, ByteOrder.LITTLE_ENDIAN);
    }

    /** How often, over all submissions of the key, it was sent or its lost answer had to be fetched. */
    int attempts();

    /** For UNKNOWN: whether the device may still settle it. If not, only an operator can. */
    boolean resolvable();

    /** Whether it ran for an earlier submission of the key, and this one only learned the result. */
    boolean duplicate();

    /** Whether the application may already have heard this, before the host restarted. */
    boolean redelivered();

    /** Whether it ran and the device reported success. */
    default boolean succeeded() {
        return outcome() == Outcome.EXECUTED && status() == 0;
    }

    /** An immutable result with the same contents. */
    Result copy();
}
