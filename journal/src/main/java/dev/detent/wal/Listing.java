package dev.detent.wal;

import dev.detent.log.JournalException;
import dev.detent.log.OpenMode;
import dev.detent.store.Store;
import java.io.IOException;
import java.util.List;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What a folder held at one moment. Checkpoint N holds the state from which segment N and its successors go on. */
final class Listing {
    static final long FIRST_ID = 1;

    private static final int DIGITS = 12;
    private static final Pattern NUMBERED = Pattern.compile("(segment|checkpoint)-(\\d{" + DIGITS + "})");
    /** What the runtime or the filesystem may put in a folder before it is a journal. */
    private static final Set<String> NEIGHBOURS = Set.of("counters", "mailbox", "lost+found");

    final NavigableSet<Long> segments = new TreeSet<>();
    final NavigableSet<Long> checkpoints = new TreeSet<>();
    private final Store store;
    private final List<String> names;

    Listing(Store store) throws IOException {
        this.store = store;
        names = store.list();
        for (String name : names) {
            Matcher numbered = NUMBERED.matcher(name);
            if (numbered.matches()) {
                (numbered.group(1).equals("segment") ? segments : checkpoints).add(Long.parseLong(numbered.group(2)));
            }
        }
    }

    static String segment(long id) {
        return name("segment-", id);
    }

    static String checkpoint(long id) {
        return name("checkpoint-", id);
    }

    /** The names of the checkpoints and segments. */
    List<String> files() {
        return names.stream().filter(NUMBERED.asMatchPredicate()).toList();
    }

    /**
     * Whether there is a journal, however damaged. A creation that was cut short is none.
     *
     * @throws JournalException if there is none and the folder is in use for something else
     */
    boolean holdsJournal() throws IOException {
        if (!segments.isEmpty() || checkpoints.higher(FIRST_ID) != null || store.readMark() > 0) {
            return true;
        }
        // Other programs have files called "manifest" too.
        if (names.contains(Manifest.NAME)
                && (!checkpoints.isEmpty() || Manifest.read(store).isPresent())) {
            return true;
        }
        for (String name : names) {
            if (!NEIGHBOURS.contains(name) && !name.equals(checkpoint(FIRST_ID))) {
                throw Failures.notAJournal(store, name);
            }
        }
        return false;
    }

    /** Checks that the folder holds a journal, or none, as the mode requires, and tells which. */
    boolean check(OpenMode mode) throws IOException {
        boolean exists = holdsJournal();
        if (exists && mode == OpenMode.CREATE) {
            throw Failures.exists(store);
        }
        if (!exists && mode == OpenMode.OPEN) {
            throw Failures.missing(store);
        }
        return exists;
    }

    /** Takes the writer's lock. It checks the folder first too, so that no lock file is left in a wrong one. */
    static Listing lock(Store store, OpenMode mode) throws IOException {
        new Listing(store).check(mode);
        store.lock();
        boolean listed = false;
        try {
            Listing listing = new Listing(store);
            listing.check(mode);
            listed = true;
            return listing;
        } finally {
            if (!listed) {
                store.unlock();
            }
        }
    }

    private static String name(String prefix, long id) {
        String digits = Long.toString(id);
        return prefix + "0".repeat(DIGITS - digits.length()) + digits;
    }
}
