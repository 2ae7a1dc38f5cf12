package dev.detent.api;

import dev.detent.limits.Limits;
import dev.detent.limits.Names;
import java.time.Duration;
import java.util.Objects;

/**
 * Something that a device can be told to do, by the name under which the device offers it. Immutable: keep each in a
 * constant, and use it with any device.
 */
public final class Operation {
    private final String name;
    private final Effect effect;
    private final long startWithinNs;

    /** Throws {@link IllegalArgumentException} unless the name is 1 to 64 ASCII letters, digits and {@code _ . / -}. */
    public Operation(String name, Effect effect) {
        this(name, effect, 0);
    }

    private Operation(String name, Effect effect, long startWithinNs) {
        this.startWithinNs = startWithinNs;
        this.name = Names.check("an operation", name);
        this.effect = Objects.requireNonNull(effect);
    }

    /** One that must not run twice, and so needs a key. */
    public static Operation once(String name) {
        return new Operation(name, Effect.ONCE);
    }

    /** One that sets a target state, and may be sent again if its reply is lost. */
    public static Operation repeatable(String name) {
        return new Operation(name, Effect.REPEATABLE);
    }

    /** One that changes nothing. */
    public static Operation read(String name) {
        return new Operation(name, Effect.READ);
    }

    /**
     * The same operation with a start deadline of its own, in place of {@link Settings#startWithin}: a move that may
     * take a minute, but must not begin more than 100 ms after it was submitted.
     */
    public Operation startingWithin(Duration duration) {
        return new Operation(name, effect, Limits.check("startingWithin", duration));
    }

    /** 0 unless it has a start deadline of its own. */
    public long startWithinNs() {
        return startWithinNs;
    }

    public String name() {
        return name;
    }

    public Effect effect() {
        return effect;
    }

    @Override
    public String toString() {
        return name + " (" + effect + ")";
    }
}
