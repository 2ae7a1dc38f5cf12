package dev.detent.monitor;

import dev.detent.api.DeviceState;
import java.util.List;
import java.util.function.Supplier;

/** What a host shows of one device. */
public final class DeviceVitals {
    /** Work that found no connection. */
    public final Outage unreachable = new Outage();

    /** Such a device comes and goes by itself, so its absence is no stall. */
    public volatile boolean dialsIn;

    final List<StreamVitals> streams = new AppendOnlyList<>();
    final String name;
    final Supplier<DeviceState> state;
    final Supplier<String> trouble;

    /** The other device that answers at its address, or the empty string. */
    final Supplier<String> impostor;

    DeviceVitals(String name, Supplier<DeviceState> state, Supplier<String> trouble, Supplier<String> impostor) {
        this.name = name;
        this.state = state;
        this.trouble = trouble;
        this.impostor = impostor;
    }
}
