package dev.detent.command;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.Detent;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the commands do when --device is left out of a journal whose devices have names. */
class DeviceNameTest {
    @TempDir
    Path folder;

    @Test
    void aForgottenNameFindsTheDeviceAndNeverWritesAgain() throws Exception {
        Path writes = folder.resolve("writes");
        try (Child unit = Child.start(
                "modbus-device", "--listen", "modbus-tcp://127.0.0.1:0/1", "--effects", writes, "--lose-every", 2)) {
            String listening = unit.awaitLine("listening ");
            String address = listening + "?timeout=30s";
            Expect.success(write(address, "a:1", "--device", "doser"));

            assertTrue(Expect.success(write(address, "a:1")).get("duplicate").asBoolean());
            Expect.error(2, "--device; it knows doser", write(address.replace("127.0.0.1", "localhost"), "a:1"));
            Expect.error(2, "give --moved", write(address, "a:1", "--device", "mixer"));
            assertEquals(List.of("write-register 10 5"), Files.readAllLines(writes));

            assertEquals(11, write(listening + "?timeout=100ms", "a:2").status());
            assertEquals(
                    11, run("reconcile", "--to", address, "--deadline", "100ms").status());
            try (Detent live = Detent.open(journal())) {
                live.device("doser", address);
                Cli.Run asked = run("reconcile", "--to", address, "--deadline", "1s");
                assertTrue(asked.out().contains("doser"), asked::toString);
                Expect.error(1, "have it call Device.halt()", run("halt", "--to", address));
                Expect.outcome(0, "EXECUTED/OPERATOR", run("resolve", "--wait", "60s", "a:2", "executed"));
                assertEquals(List.of(), live.unknowns());
            }
        }
    }

    @Test
    void aForgottenNameFindsARetiredDeviceToo() throws Exception {
        Path writes = folder.resolve("writes");
        try (Child unit = Child.start("modbus-device", "--listen", "modbus-tcp://127.0.0.1:0/1", "--effects", writes)) {
            String address = unit.awaitLine("listening ") + "?timeout=30s";
            Expect.success(write(address, "a:1", "--device", "doser"));
            assertEquals(0, run("retire", "--wait", "60s", "--device", "doser").status());

            Expect.outcome(10, "NOT_EXECUTED/DEVICE_RETIRED", write(address, "a:2"));
            Expect.error(2, "--device; it knows doser", write(address.replace("127.0.0.1", "localhost"), "a:1"));
            Expect.success(write(address, "a:1", "--reinstate"));
            assertEquals(List.of("write-register 10 5"), Files.readAllLines(writes));
        }
    }

    @Test
    void resolveDoesNotGuessBetweenDevicesThatHaveTheStream() {
        try (Detent detent = Detent.create(journal())) {
            detent.device("left", "shm:" + folder.resolve("left")).stream("a");
            detent.device("right", "shm:" + folder.resolve("right")).stream("a");
        }
        Expect.error(2, "--device; it knows left, right", run("resolve", "a:1", "executed"));
    }

    private Cli.Run write(String address, String key, String... options) {
        Stream<String> words = Stream.of("--to", address, "--deadline=30s", "--key", key, "write-register", "10", "5");
        return run("send", Stream.concat(Stream.of(options), words).toArray(String[]::new));
    }

    private Cli.Run run(String command, String... words) {
        return Cli.run(Stream.concat(Stream.of(command, "--json", "--journal", journal()), Stream.of(words))
                .toArray());
    }

    private Path journal() {
        return folder.resolve("host");
    }
}
