package dev.detent.inspect;

import dev.detent.inspect.Step.Connected;
import dev.detent.inspect.Step.Connected.Change;
import dev.detent.ledger.KnownDevice;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a host's history shows of one device, and its ledger does not keep. */
final class DeviceHistory {
    /** The streams that another journal has used, whether or not that is acknowledged by now. */
    private final Set<String> sharedStreams = new HashSet<>();

    private @Nullable Connected connection;

    Connected onConnected(long generation, long bootId, long storeId) {
        Change change = Change.NONE;
        if (connection != null && connection.bootId() != bootId) {
            change = connection.storeId() == storeId ? Change.RESTARTED : Change.NEW_STORE;
        }
        connection = new Connected(generation, bootId, storeId, change);
        return connection;
    }

    void onStreamShared(String stream) {
        sharedStreams.add(stream);
    }

    /** The latest connection, or null if that is not in retained history. */
    @Nullable
    Connected connection() {
        return connection;
    }

    boolean wasShared(String stream) {
        return sharedStreams.contains(stream) || sharedStreams.contains(KnownDevice.ANY_STREAM);
    }
}
