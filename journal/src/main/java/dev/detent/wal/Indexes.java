package dev.detent.wal;

import dev.detent.log.Damage;
import dev.detent.log.JournalException;
import dev.detent.store.Index;
import dev.detent.store.Index.Entry;
import dev.detent.store.Store;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * What is done to a journal's index from outside its writer. The index never lags behind what the records say of it, so
 * whoever reads both beside a live writer reads the records first. Public methods throw {@link JournalException}.
 */
public final class Indexes {
    private static final String NAME = "index";

    /** A damaged stretch has many buckets, and the first few say enough. */
    private static final int MOST_DAMAGE_NAMED = 10;

    private Indexes() {}

    /** Takes the number of instalments that the records tell of. */
    public static Optional<Entry> find(Store store, long instalments, Index.Id id) {
        try (Index index = store.openIndex()) {
            require(store, index.instalments(), instalments);
            return Optional.ofNullable(index.find(List.of(id)).get(0));
        } catch (IOException e) {
            throw Failures.of(store, e);
        }
    }

    /** Reads all of the index, which must have the instalments that the records tell of. */
    public static List<Damage> verify(Store store, long instalments) {
        List<Damage> damage = new ArrayList<>();
        try (Index index = store.openIndex()) {
            Index.Cursor entries = index.scan(noteIn(damage));
            Entry entry;
            do {
                entry = entries.next();
            } while (entry != null);
            lack(index.instalments(), instalments).ifPresent(damage::add);
            return damage;
        } catch (IOException e) {
            throw Failures.of(store, e);
        }
    }

    /** Throws if the index lacks any of the instalments that the records tell of. It reads no entry. */
    public static void require(Store store, long instalments) {
        try (Index index = store.openIndex()) {
            require(store, index.instalments(), instalments);
        } catch (IOException e) {
            throw Failures.of(store, e);
        }
    }

    /** Throws if an index has fewer instalments than the records tell of. Their keys would run again. */
    static void require(Store store, long found, long instalments) {
        lack(found, instalments).ifPresent(damage -> {
            throw Failures.damaged(store, damage);
        });
    }

    private static Optional<Damage> lack(long found, long instalments) {
        return found >= instalments
                ? Optional.empty()
                : Optional.of(new Damage(
                        NAME, 0, "instalment " + (found + 1) + " of " + instalments + " is missing or unreadable"));
    }

    /** Copies all that can be read, and returns what cannot. The copy counts no more instalments than the original. */
    static List<Damage> copy(Store source, Store target) throws IOException {
        List<Damage> damage = new ArrayList<>();
        try (Index from = source.openIndex();
                Index to = target.openIndex()) {
            Index.Cursor entries = from.scan(noteIn(damage));
            if (from.instalments() > 0) {
                to.add(from.instalments(), from.mostEntries(), entries);
            } else if (from.mostEntries() > 0) {
                damage.add(new Damage(NAME, 0, "its first instalment is missing or unreadable"));
                to.add(1, from.mostEntries(), entries);
            }
        }
        return damage;
    }

    static void force(Store store) throws IOException {
        try (Index index = store.openIndex()) {
            index.force();
        }
    }

    static void delete(Store store) throws IOException {
        try (Index index = store.openIndex()) {
            index.clear();
        }
    }

    private static Consumer<String> noteIn(List<Damage> damage) {
        return problem -> {
            if (damage.size() < MOST_DAMAGE_NAMED) {
                damage.add(new Damage(NAME, 0, problem));
            }
        };
    }
}
