package dev.detent.log;

/** Whose records a journal holds. */
public enum Side {
    HOST,
    DEVICE
}
