package dev.detent.health;

import java.time.Duration;
import java.util.Locale;

/**
 * Expected work that is not finishing. Immutable. A name that does not apply to the stage is empty.
 *
 * @param operation for {@link Stage#IDENTITY}, the device that answers instead
 * @param length how long the work has waited
 */
public record Stall(Stage stage, String device, String stream, String operation, Duration length) {
    @Override
    public String toString() {
        return stage.name().toLowerCase(Locale.ROOT) + " stalled for "
                + String.format(Locale.ROOT, "%.1f s: ", length.toMillis() / 1e3) + stage.meaning()
                + (device.isEmpty() ? "" : " (device " + device)
                + (stream.isEmpty() ? "" : ", stream " + stream)
                + (operation.isEmpty() ? "" : (stage == Stage.IDENTITY ? ", answered by " : ", operation ") + operation)
                + (device.isEmpty() ? "" : ")");
    }
}
