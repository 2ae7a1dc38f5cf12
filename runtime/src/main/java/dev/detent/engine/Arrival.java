package dev.detent.engine;

import dev.detent.api.Key;
import dev.detent.api.Operation;
import org.jspecify.annotations.Nullable;

/** A command as the application submitted it. The engine copies what it needs, and does not keep this. */
public interface Arrival {
    /** Comes back with the outcome, as {@link Command#attachment}. Only arrivals that share one can share a run. */
    Object attachment();

    /** Higher than that of every earlier arrival. */
    long ticket();

    Operation operation();

    /** The code of a {@link dev.detent.api.KeyKind}. */
    short keyKind();

    long keyHigh();

    long keyLow();

    /** The whole key, if it is text. */
    @Nullable
    Key textKey();

    long deadlineNs();

    /** Holds the payload at its start, and may be longer. */
    byte[] payload();

    int payloadLength();
}
