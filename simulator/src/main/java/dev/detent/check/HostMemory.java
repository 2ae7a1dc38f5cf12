package dev.detent.check;

/**
 * Identifies what a host remembers. Two events have equal memories if one host saw both, and lost nothing in between.
 *
 * @param journal changes when the journal is lost, and when the application acknowledges a gap in it
 * @param gaps changes when the journal may have lost its tail
 * @param rollbacks changes, and the journal with it, when the journal is put back to a snapshot
 */
record HostMemory(int host, int journal, int gaps, int rollbacks) {
    boolean isSameJournal(HostMemory other) {
        return host == other.host && journal == other.journal;
    }

    /** Whether its host has never lost anything. */
    boolean isWhole() {
        return journal == 0 && gaps == 0;
    }

    /** Whether it may hold what an earlier memory held, without the later records. */
    boolean isPartOf(HostMemory earlier) {
        return (isSameJournal(earlier) && !equals(earlier)) || (host == earlier.host && rollbacks > earlier.rollbacks);
    }
}
