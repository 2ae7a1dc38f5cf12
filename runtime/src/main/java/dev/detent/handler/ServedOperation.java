package dev.detent.handler;

import dev.detent.limits.Names;
import org.jspecify.annotations.Nullable;

/** One operation of a {@link DeviceDefinition}. */
public record ServedOperation(
        String name,
        Commit commit,
        Handler handler,
        @Nullable Probe probe) {
    public ServedOperation {
        Names.check("an operation", name);
    }
}
