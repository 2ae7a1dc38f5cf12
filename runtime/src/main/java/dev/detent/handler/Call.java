package dev.detent.handler;

import dev.detent.api.Key;
import org.agrona.DirectBuffer;

/**
 * One command, as its handler or probe sees it. It, its payload and its state are valid only on the device's thread,
 * and only until the handler returns.
 */
public interface Call extends Reply {
    /** The name of the command's stream. */
    String stream();

    /** The key of a ONCE command, or {@link Key#NONE}. May allocate. */
    Key key();

    /** The payload: its length is the buffer's {@code capacity()}. Check that before you act, and reject a bad one. */
    DirectBuffer payload();

    /** The device's journaled memory. */
    State state();

    /**
     * Lets the command go on after the handler returns. Its stream waits for it, and other streams do not. Reply
     * through the completion from then on.
     *
     * @throws IllegalStateException in an atomic handler or a probe
     */
    Completion finishLater();
}
