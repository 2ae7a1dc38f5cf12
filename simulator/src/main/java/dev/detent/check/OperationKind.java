package dev.detent.check;

/** What an operation does on its device. */
public enum OperationKind {
    READ,
    REPEATABLE,
    /** Changes only the journaled state, so a crash may undo it. */
    ATOMIC,
    /** Acts on the world, and a probe can tell whether it did. */
    PROBED,
    /** Acts on the world, and leaves no sign. */
    BLIND
}
