package dev.detent.check;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** One call of a handler. */
public final class Execution {
    enum Fate {
        NO_EFFECT,
        EFFECT,
        /** It changed the state, and a crash took that back. */
        UNDONE,
        /** It changed the state before a crash, and nobody has seen the state since. */
        UNSEEN
    }

    final KeyHistory key;
    final int variant;
    final Moment at;

    /** The atomic execution whose change of state it could see. */
    final @Nullable Execution saw;

    Fate fate = Fate.NO_EFFECT;
    int status;

    /** Whether its handler said how it went. */
    boolean reported;

    Moment ended = Moment.NEVER;

    Execution(KeyHistory key, int variant, Moment at, @Nullable Execution saw) {
        this.key = key;
        this.variant = variant;
        this.at = at;
        this.saw = saw;
    }

    /** A unique positive number. It leads the result, and an atomic execution writes it to the state. */
    public long number() {
        return at.serial();
    }

    /** The bytes that it replies with: its number and some more, or none if only READ commands have results. */
    public byte[] result() {
        if (key.stream.device.onlyReadsHaveResults && key.kind != OperationKind.READ) {
            return new byte[0];
        }
        ByteBuffer result = ByteBuffer.allocate(Long.BYTES + (int) Math.max(0, number() % 16 - 8));
        result.putLong(number());
        while (result.hasRemaining()) {
            result.put((byte) (number() + result.position()));
        }
        return result.array();
    }

    public int status() {
        return status;
    }

    boolean tookEffect() {
        return fate == Fate.EFFECT;
    }

    boolean mayHaveTakenEffect() {
        return fate == Fate.EFFECT || fate == Fate.UNSEEN;
    }
}
