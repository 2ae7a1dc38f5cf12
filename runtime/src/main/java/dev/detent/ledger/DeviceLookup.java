package dev.detent.ledger;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Finds known devices by what they said of themselves, so that meeting one of a fleet needs no look at all the others. */
public final class DeviceLookup {
    /** By identity, or for a device that has none, by its boot id and by its store id. */
    private final Map<Object, List<HostDevice>> devices = new HashMap<>();

    DeviceLookup() {}

    /** The devices that have any of these, and perhaps a few more. */
    public List<HostDevice> candidates(String identity, long bootId, long storeId) {
        return Stream.<Object>of(identity, bootId, storeId)
                .flatMap(sign -> devices.getOrDefault(sign, List.of()).stream())
                .toList();
    }

    void add(HostDevice device) {
        for (Object sign : signsOf(device.known())) {
            devices.computeIfAbsent(sign, unused -> new ArrayList<>(1)).add(device);
        }
    }

    void remove(HostDevice device) {
        for (Object sign : signsOf(device.known())) {
            devices.computeIfPresent(sign, (unused, same) -> same.remove(device) && same.isEmpty() ? null : same);
        }
    }

    private static List<Object> signsOf(KnownDevice known) {
        return known.identity().isEmpty() ? List.of(known.bootId(), known.storeId()) : List.of(known.identity());
    }
}
