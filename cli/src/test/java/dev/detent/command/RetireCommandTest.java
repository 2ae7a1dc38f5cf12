package dev.detent.command;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.CommandStream;
import dev.detent.Detent;
import dev.detent.DeviceServer;
import dev.detent.api.Key;
import dev.detent.api.Operation;
import dev.detent.api.Payload;
import dev.detent.api.Reason;
import dev.detent.api.Result;
import dev.detent.handler.DeviceDefinition;
import dev.detent.handler.Records;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RetireCommandTest {
    @TempDir
    Path folder;

    private final List<Key> effects = new CopyOnWriteArrayList<>();

    @AutoClose
    private final DeviceServer server = DeviceServer.builder(DeviceDefinition.builder()
                    .records(Records.VOLATILE)
                    .guarded("pulse", call -> effects.add(call.key()))
                    .guarded("move", call -> call.finishLater().abandon())
                    .build())
            .listen("tcp://127.0.0.1:0");

    @Test
    void aRetiredDeviceIsSentNothingUntilItIsReinstatedAndItsDoubtsStayListed() {
        Expect.success(run("send", "--key", "a:1", "pulse", 1));
        Expect.outcome(11, "UNKNOWN/INTERRUPTED", run("send", "--key", "a:2", "move", 1));
        Expect.error(1, "no device 'typo'", retire("typo"));

        assertEquals(1, retire("default").json().get(0).get("unknown").asInt());

        Cli.Run refused = run("send", "--key", "a:3", "pulse", 1);
        Expect.outcome(10, "NOT_EXECUTED/DEVICE_RETIRED", refused);
        assertTrue(refused.err().contains("--reinstate"), refused.err());
        Expect.error(1, "--reinstate", run("resume"));
        Expect.outcome(11, "UNKNOWN/INTERRUPTED", run("reconcile"));
        assertEquals(List.of(Key.of(1)), effects);

        Expect.success(run("send", "--reinstate", "--key", "a:1", "pulse", 1));
        Expect.success(run("send", "--key", "a:3", "pulse", 1));
        assertEquals(List.of(Key.of(1), Key.of(3)), effects);
    }

    @Test
    void aLiveHostRetiresItOnRequest() {
        try (Detent detent = Detent.create(folder.resolve("host"))) {
            CommandStream doors = detent.device("locker", server.address()).stream("doors");

            assertEquals(0, retire("locker").status());

            Result result = doors.call(Operation.once("pulse"), Key.of(1), Payload.of(), Duration.ofMinutes(1));
            assertEquals(Reason.DEVICE_RETIRED, result.reason());
            assertEquals(List.of(), effects);
        }
    }

    private Cli.Run run(String command, Object... rest) {
        return Cli.run(Pump.hostCommand(command, folder, server.address(), rest));
    }

    private Cli.Run retire(String device) {
        return Cli.run("retire", "--json", "--wait", "60s", "--journal", folder.resolve("host"), "--device", device);
    }
}
