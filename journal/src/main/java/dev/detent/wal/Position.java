package dev.detent.wal;

/** A point in a journal's history: the sequence and time of the last batch before it. */
record Position(long sequence, long utcNs) {}
