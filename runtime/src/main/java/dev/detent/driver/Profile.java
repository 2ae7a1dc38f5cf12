package dev.detent.driver;

import dev.detent.limits.Limits;
import dev.detent.limits.Names;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Set;

/**
 * What a driver says of a device that it has connected to. Start with {@link #of}; each other method returns a changed
 * copy, and explains its part.
 */
public record Profile(
        List<String> operations,
        int maxPayload,
        String identity,
        Duration keysRememberedFor,
        Set<String> recorded,
        long storeId,
        long mark,
        boolean reusesRequests) {

    public Profile {
        operations = List.copyOf(operations);
        operations.forEach(name -> Names.check("an operation", name));
        recorded = Set.copyOf(recorded);
        Limits.check("maxPayload", maxPayload, 0, Limits.MAX_BYTES);
        if (!operations.containsAll(recorded)) {
            throw new IllegalArgumentException("the recorded operations " + recorded + " are not all in " + operations);
        }
        if (!recorded.isEmpty() && storeId <= 0) {
            throw new IllegalArgumentException("a store's id must be above 0, unlike " + storeId);
        }
    }

    /** A device that offers these operations and remembers nothing, so a ONCE command is sent to it at most once. */
    public static Profile of(Collection<String> operations) {
        return new Profile(List.copyOf(operations), Limits.MAX_BYTES, "", Duration.ZERO, Set.of(), 0, 0, false);
    }

    public static Profile of(String... operations) {
        return of(List.of(operations));
    }

    /** A longer payload is NOT_EXECUTED, and the driver never sees it. */
    public Profile maxPayload(int bytes) {
        return new Profile(operations, bytes, identity, keysRememberedFor, recorded, storeId, mark, reusesRequests);
    }

    /** What sets the device apart, such as its serial number. The first is pinned, and nothing is sent to another. */
    public Profile identity(String name) {
        return new Profile(operations, maxPayload, name, keysRememberedFor, recorded, storeId, mark, reusesRequests);
    }

    /**
     * For at least this long after it gets a key, the device answers a repeat with the first result and runs nothing. A
     * ONCE command in doubt is then sent again within that time, and never after it.
     */
    public Profile rememberingKeysFor(Duration time) {
        Limits.check("the time for which keys are remembered", time);
        return new Profile(operations, maxPayload, identity, time, recorded, storeId, mark, reusesRequests);
    }

    /**
     * The device keeps a record, across power cuts, of at least the last key of each stream that it took for these
     * operations. For them, {@link Query#noRecord} must be a proof: the key has not run in this store, and nothing that
     * was sent before the query can still make it run. Detent then reports NOT_EXECUTED, or sends the command again.
     *
     * @param id names the store. It is unique, and changes whenever records may have been lost.
     * @param markNow how far the store has come, as in {@link ChannelContext#noteMark}
     */
    public Profile recording(Set<String> names, long id, long markNow) {
        return new Profile(operations, maxPayload, identity, keysRememberedFor, names, id, markNow, reusesRequests);
    }

    /**
     * The driver never touches an attempt or query again once it has answered it, so Detent uses the object for the next
     * and makes no garbage. A second answer would then be taken for another command's.
     */
    public Profile reusingRequests() {
        return new Profile(operations, maxPayload, identity, keysRememberedFor, recorded, storeId, mark, true);
    }
}
