package dev.detent.command;

import org.jspecify.annotations.Nullable;

/** The commands that are still to be sent. One thread uses it. */
interface CommandSource extends AutoCloseable {
    /** The next command, or null if none is ready. Throws once all before a bad one have been removed. */
    @Nullable
    ParsedCommand peek();

    /** Removes the command that {@link #peek} returned. */
    void remove();

    boolean isExhausted();

    /** Sleeps until a command is ready, but for no longer than this. It may return early. */
    void await(long limitNs);

    @Override
    default void close() {}
}
