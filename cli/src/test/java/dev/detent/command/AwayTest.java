package dev.detent.command;

import static dev.detent.testing.Waiting.await;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import dev.detent.DeviceServer;
import dev.detent.api.Key;
import dev.detent.handler.DeviceDefinition;
import dev.detent.handler.Records;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A device stays away for longer than the default budget of dials, which takes real seconds to spend. */
@Tag("system")
class AwayTest {
    @TempDir
    Path folder;

    @Test
    void aBatchGoesOnWhenTheDeviceIsBack() {
        List<Key> effects = new CopyOnWriteArrayList<>();
        Object[] send = Pump.hostCommand("send", folder, "local:away", "--deadline", "2m", "--batch", "-");
        CompletableFuture<Cli.Run> batch = CompletableFuture.supplyAsync(
                () -> Cli.runWithInput("a:1 pulse 1\na:2 pulse 2\n", send), task -> new Thread(task).start());
        await(() ->
                batch.isDone() || Cli.run("stat", folder.resolve("host")).out().contains("AWAY"));
        assertFalse(batch.isDone(), () -> batch.join().toString());

        DeviceDefinition pump = DeviceDefinition.builder()
                .records(Records.VOLATILE)
                .guarded("pulse", call -> effects.add(call.key()))
                .build();
        DeviceServer server = DeviceServer.builder(pump).listen("local:away");
        try (server) {
            assertEquals(0, batch.join().status(), () -> batch.join().toString());
        }
        assertEquals(List.of(Key.of(1), Key.of(2)), effects);
    }
}
