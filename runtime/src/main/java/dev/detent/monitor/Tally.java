package dev.detent.monitor;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/** A number that one thread changes at the cost of a plain store, and any thread reads. */
public final class Tally {
    private static final VarHandle VALUE = valueHandle();

    private long value;

    public void increment() {
        add(1);
    }

    public void add(long amount) {
        VALUE.setOpaque(this, value + amount);
    }

    public void set(long newValue) {
        VALUE.setOpaque(this, newValue);
    }

    /** Keeps the highest value seen. */
    public void raiseTo(long seen) {
        if (seen > value) {
            set(seen);
        }
    }

    public long get() {
        return (long) VALUE.getOpaque(this);
    }

    private static VarHandle valueHandle() {
        try {
            return MethodHandles.lookup().findVarHandle(Tally.class, "value", long.class);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("Tally has lost its field", e);
        }
    }
}
