package dev.detent.handler;

import dev.detent.limits.Names;
import org.jspecify.annotations.Nullable;

/**
 * One operation of a {@link DeviceDefinition}, as its builder makes it. Immutable.
 *
 * @param probe null unless the operation is guarded and has one
 */
public record ServedOperation(
        String name,
        Commit commit,
        Handler handler,
        @Nullable Probe probe) {
    public ServedOperation {
        Names.check("an operation", name);
    }
}
