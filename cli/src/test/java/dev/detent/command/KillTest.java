package dev.detent.command;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.detent.api.KeyKind;
import dev.detent.log.Side;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Real processes are killed, and judged by the effects file. */
class KillTest {
    @TempDir
    Path temp;

    @Test
    void aKilledHostAndAKilledDeviceKeepThePromises() throws IOException {
        try (DeviceProcess site = new DeviceProcess(temp)) {
            CrashRounds rounds = new CrashRounds(site, temp, KeyKind.NUMBER, 1);
            rounds.kill(Side.HOST);
            rounds.kill(Side.DEVICE);
            rounds.finish();
            assertEquals(List.of(), rounds.checker.violations);
        }
    }

    @Tag("system")
    @ParameterizedTest
    @EnumSource(names = {"NUMBER", "TEXT"})
    @Timeout(value = 3, unit = TimeUnit.HOURS)
    void killsAtRandomMomentsKeepThePromises(KeyKind keys) throws IOException {
        try (DeviceProcess site = new DeviceProcess(temp)) {
            CrashRounds rounds = new CrashRounds(site, temp, keys, Long.getLong("detent.seed", 2));
            for (int round = 0; round < Integer.getInteger("detent.rounds", 6); round++) {
                switch (round % 6) {
                    case 0, 2, 4 -> rounds.kill(Side.HOST);
                    case 1 -> rounds.kill(Side.DEVICE);
                    case 3 -> rounds.killBoth();
                    default -> rounds.crashDevice();
                }
                assertEquals(List.of(), rounds.checker.violations, "round " + round);
            }
            rounds.finish();
            System.out.println("Kills, " + keys + ": " + rounds);
            assertEquals(List.of(), rounds.checker.violations);
        }
    }

    @Tag("system")
    @ParameterizedTest
    @CsvSource({
        "add,      before-record, 0,  5",
        "add,      before-effect, 0,  5",
        "add,      after-effect,  0,  5",
        "add,      before-reply,  0,  5",
        "dispense, before-record, 0,  1",
        "dispense, before-effect, 0,  1",
        "dispense, after-effect,  0,  1",
        "dispense, before-reply,  0,  1",
        "pulse,    before-record, 0,  1",
        "pulse,    before-effect, 11, 0",
        "pulse,    after-effect,  11, 1",
        "pulse,    before-reply,  0,  1"
    })
    void aCrashAtANamedPointEndsAsItsCommitStyleSays(String operation, String point, int status, long effects)
            throws IOException {
        try (DeviceProcess site = new DeviceProcess(temp)) {
            site.startDevice("--fault", "crash=" + point);
            Object[] send = site.host("send", "--key", "doses:1", operation, 5);
            CompletableFuture<Cli.Run> sent = CompletableFuture.supplyAsync(() -> Cli.run(send));
            assertEquals(137, site.device.await().status());
            site.startDevice();

            assertEquals(status, sent.join().status(), sent.join()::toString);
            assertEquals(status, Cli.run(site.host("reconcile")).status());
            assertEquals(status, Cli.run(send).status());
            assertEquals(
                    effects,
                    operation.equals("add") ? site.register() : site.effects().getOrDefault(5L, 0L));
        }
    }
}
