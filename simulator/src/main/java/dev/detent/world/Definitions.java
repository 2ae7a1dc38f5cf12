package dev.detent.world;

import dev.detent.handler.DeviceDefinition;
import dev.detent.handler.ServedOperation;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/** Puts a test's own code between a server and a device's callbacks. */
public final class Definitions {
    private Definitions() {}

    /** A copy with each operation and each hook wrapped, and with another {@code onError}. Its limits stay the same. */
    public static DeviceDefinition wrap(
            DeviceDefinition device,
            UnaryOperator<ServedOperation> aroundOperation,
            UnaryOperator<Runnable> aroundHook,
            Consumer<Exception> onError) {
        return new DeviceDefinition(
                device.operations().stream().map(aroundOperation).toList(),
                device.records(),
                device.stateBytes(),
                device.maxPayload(),
                device.maxResult(),
                device.maxStreams(),
                device.keysPerStream(),
                device.queueDepth(),
                device.maxHosts(),
                aroundHook.apply(device.onHalt()),
                device.hostSilence(),
                aroundHook.apply(device.onHostSilent()),
                onError,
                device.identity());
    }
}
