package dev.detent.wal;

import dev.detent.log.HistoryHandler;

/** A ledger that can be fed a history with gaps. Its checkpoint is one that an ordinary ledger accepts. */
public interface Salvage extends Ledger, HistoryHandler {
    /** The time of the last batch that it was given. */
    long utcNs();
}
