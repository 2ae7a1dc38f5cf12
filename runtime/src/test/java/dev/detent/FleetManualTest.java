package dev.detent;

import static dev.detent.testing.Ports.freePort;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.api.DeviceState;
import dev.detent.api.Key;
import dev.detent.api.Payload;
import dev.detent.handler.DeviceDefinition;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the samples of docs/fleets.md. */
@Tag("system")
class FleetManualTest {
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    @TempDir
    Path folder;

    @Test
    void theLockerDialsItsHostAndOpensOnce() throws Exception {
        List<Long> opened = new CopyOnWriteArrayList<>();
        DeviceDefinition locker = DeviceDefinition.builder()
                .guarded("pulse", call -> opened.add(call.payload().getLong(0)))
                .build();
        int port = freePort();
        try (Detent detent = Detent.create(folder.resolve("host"))) {
            CommandStream doors = ManualSample.of("fleets.md", "detent.listen")
                    .replacing("7404", port)
                    .run(folder, "Detent detent", "doors", detent);
            try (DeviceServer server = ManualSample.of("fleets.md", ".dial(")
                    .replacing("7404", port)
                    .run(folder, "DeviceDefinition definition, Path folder", "server", locker, folder.resolve("l"))) {
                assertTrue(detent.device("locker-7").await(DeviceState.CONNECTED, PATIENCE), server::trouble);
                assertTrue(doors.call(Workbench.PULSE, Key.of(1), Payload.of(3), PATIENCE)
                        .succeeded());
                assertTrue(doors.call(Workbench.PULSE, Key.of(1), Payload.of(3), PATIENCE)
                        .duplicate());
            }
        }
        assertEquals(List.of(3L), opened);
    }
}
