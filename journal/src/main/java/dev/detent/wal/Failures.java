package dev.detent.wal;

import dev.detent.log.Damage;
import dev.detent.log.JournalException;
import dev.detent.log.JournalException.Kind;
import dev.detent.log.Side;
import dev.detent.store.ShortageException;
import dev.detent.store.Store;
import dev.detent.store.StoreAwayException;
import dev.detent.store.StoreLockedException;
import dev.detent.store.StoreRefusedException;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NotDirectoryException;
import java.util.Locale;
import java.util.Objects;

/** Puts into words why a journal cannot be used, and what to do about it. */
final class Failures {
    private Failures() {}

    static JournalException missing(Store store) {
        return new JournalException(Kind.MISSING, store, "holds no journal: check the path, or create one");
    }

    static JournalException exists(Store store) {
        return new JournalException(Kind.EXISTS, store, "holds a journal already: open it, or choose an empty folder");
    }

    static JournalException notAJournal(Store store, String stranger) {
        return new JournalException(
                Kind.NOT_A_JOURNAL,
                store,
                "is no journal, and holds other files such as '" + stranger.replaceAll("\\p{Cntrl}", "?")
                        + "': check the path, or choose an empty folder");
    }

    static JournalException wrongSide(Store store, Side found, Side wanted) {
        return new JournalException(
                Kind.WRONG_SIDE,
                store,
                "is a " + word(found) + "'s journal: give the " + word(wanted) + " a folder of its own");
    }

    static JournalException newerFormat(Store store, int version) {
        return new JournalException(
                Kind.NEWER_FORMAT,
                store,
                "has journal format " + version + ", and this Detent reads up to " + Manifest.VERSION
                        + ": use a newer Detent");
    }

    static JournalException copied(Store store, String formerPlace) {
        return new JournalException(
                Kind.MOVED,
                store,
                "is a copy or a restored backup of " + formerPlace
                        + ": if the original is out of use for good, run 'detent journal adopt' on it");
    }

    static JournalException movedAway(Store store, String newPlace) {
        return new JournalException(Kind.MOVED, store, "was moved to " + newPlace + ": use it there");
    }

    static JournalException damaged(Store store, Damage damage) {
        return new JournalException(
                Kind.DAMAGED,
                store,
                "is damaged (" + damage + "): salvage it into a new folder with 'detent journal repair'");
    }

    static JournalException unusableRecord(Store store, RuntimeException cause) {
        JournalException exception = new JournalException(
                Kind.DAMAGED,
                store,
                "has a record that cannot be applied (" + Objects.toString(cause.getMessage(), cause.toString())
                        + "): if a newer Detent wrote it, use that; if not, salvage it into a new folder with"
                        + " 'detent journal repair'");
        exception.initCause(cause);
        return exception;
    }

    static JournalException beyondRepair(Store store) {
        return new JournalException(
                Kind.DAMAGED, store, "is damaged, and nothing in it can be read: create a new journal elsewhere");
    }

    static JournalException of(Store store, IOException cause) {
        JournalException exception;
        if (cause instanceof StoreLockedException) {
            exception = new JournalException(
                    Kind.LOCKED,
                    store,
                    "is in use by " + cause.getMessage()
                            + ": stop that first, because another journal would not know its keys");
        } else if (Thread.currentThread().isInterrupted()) {
            exception = new JournalException(
                    Kind.INTERRUPTED, store, "was left unharmed, because the thread was interrupted: try again");
        } else if (cause instanceof StoreAwayException) {
            exception = new JournalException(Kind.AWAY, store, String.valueOf(cause.getMessage()));
        } else if (cause instanceof StoreRefusedException) {
            exception = new JournalException(Kind.IO, store, String.valueOf(cause.getMessage()));
        } else if (cause instanceof ShortageException) {
            exception = new JournalException(Kind.FULL, store, String.valueOf(cause.getMessage()));
        } else if (cause instanceof NotDirectoryException) {
            exception = new JournalException(Kind.NOT_A_JOURNAL, store, "is not a folder: check the path");
        } else if (cause instanceof AccessDeniedException) {
            exception = new JournalException(
                    Kind.IO, store, "denies access to " + cause.getMessage() + ": run as the journal's owner");
        } else {
            exception = new JournalException(
                    Kind.IO, store, "cannot be used (" + cause + "): check the disk, then open the journal again");
        }
        exception.initCause(cause);
        return exception;
    }

    private static String word(Side side) {
        return side.name().toLowerCase(Locale.ROOT);
    }
}
