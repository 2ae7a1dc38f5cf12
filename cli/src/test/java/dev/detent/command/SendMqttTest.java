package dev.detent.command;

import static dev.detent.testing.Ports.freePort;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.wal.Shell;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SendMqttTest {
    @TempDir
    Path folder;

    /** It needs Debian's mosquitto. */
    @Test
    @Tag("system")
    void aKeyRunsOnceThroughABrokerThatAsksForAPassword() throws Exception {
        int port = freePort();
        Shell.run(folder, "mosquitto_passwd -c -b users plant sesame");
        Files.writeString(
                folder.resolve("conf"),
                "user %s\nlistener %d 127.0.0.1\npassword_file users\n"
                        .formatted(System.getProperty("user.name"), port));
        Path password = Files.writeString(folder.resolve("password"), "\uFEFFsesame\r\n");
        Object[] login = {
            "--broker", "mqtt://127.0.0.1:" + port, "--broker-user", "plant", "--broker-password-file", password
        };
        Object[] device = {
            "device", "--listen", "mqtt:lockers/7", "--records", "volatile", "--effects", folder.resolve("effects")
        };
        Process broker = new ProcessBuilder("/usr/sbin/mosquitto", "-c", "conf")
                .directory(folder.toFile())
                .start();
        try (Child locker = Child.start(Pump.join(device, login))) {
            Object[] send = Pump.hostCommand(
                    "send", folder, locker.awaitLine("listening "), Pump.join(login, "--key", "doors:1", "pulse", 5));

            Expect.success(Cli.run(send));
            assertTrue(Expect.success(Cli.run(send)).get("duplicate").asBoolean());
            assertEquals(List.of("pulse 5"), Pump.effectsIn(folder));
        } finally {
            broker.destroyForcibly().waitFor();
        }
    }

    @ParameterizedTest
    @CsvSource({
        "mqtt:a, --log, after --broker",
        "mqtt://127.0.0.1/a, --log, is at mqtt:TOPIC",
        "local:a, --broker=mqtt://127.0.0.1, only for an address like",
        "mqtt:a, --broker=mqtt://plant:sesame@127.0.0.1, with --broker-user"
    })
    void wrongUsageNamesTheRemedyAndMakesNoJournal(String address, String option, String remedy) {
        Cli.Run run = Cli.run(Pump.hostCommand("send", folder, address, option, "get"));

        Expect.error(2, remedy, run);
        assertFalse(run.err().contains("sesame") || Files.exists(folder.resolve("host")));
    }
}
