package dev.detent.protocol;

import java.util.Map;

/**
 * What a device said of itself on one connection.
 *
 * @param runBytes how much the entries of a run may take up, or 0 if it takes no runs
 */
public record DeviceProfile(
        long generation,
        long bootId,
        long storeId,
        int maxPayload,
        int queueDepth,
        int keysPerStream,
        boolean cancels,
        boolean retires,
        int runBytes,
        Map<String, Offer> offers) {
    static final long THE_ONLY_BOOT = 1;

    /** For a device that has no queue, and never shows that it has restarted. */
    static DeviceProfile oneAtATime(long generation, int maxPayload, Map<String, Offer> offers) {
        return new DeviceProfile(
                generation, THE_ONLY_BOOT, THE_ONLY_BOOT, maxPayload, 1, Integer.MAX_VALUE, false, false, 0, offers);
    }

    /** For a device that has no queue, and whose store remembers only its last key. */
    static DeviceProfile withOneRecord(long generation, long storeId, int maxPayload, Map<String, Offer> offers) {
        return new DeviceProfile(generation, storeId, storeId, maxPayload, 1, 1, false, false, 0, offers);
    }
}
