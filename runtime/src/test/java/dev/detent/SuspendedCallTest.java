package dev.detent;

import static dev.detent.Workbench.PULSE;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.api.Key;
import dev.detent.api.Payload;
import dev.detent.api.Result;
import dev.detent.api.Settings;
import dev.detent.handler.DeviceDefinition;
import dev.detent.handler.Records;
import dev.detent.log.OpenMode;
import dev.detent.wal.Log;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.agrona.concurrent.IdleStrategy;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SuspendedCallTest {
    @TempDir
    Path folder;

    private long trueNs;
    private long suspendedNs;

    @Test
    void aCallMadeAfterASuspendIsNotChargedForIt() {
        List<Long> effects = new ArrayList<>();
        List<Log> logs = new ArrayList<>();
        Random random = new Random(1);
        DeviceDefinition pump = DeviceDefinition.builder()
                .records(Records.VOLATILE)
                .guarded("pulse", call -> effects.add(call.key().low()))
                .build();
        // The device is on the same machine, and sleeps with it.
        Environment machine = new Environment(
                () -> trueNs - suspendedNs, () -> trueNs, random::nextLong, work -> logs.add((Log) work));
        try (DeviceServer server =
                DeviceServer.builder(pump).inline().environment(machine).listen("local:suspended")) {
            IdleStrategy stepping = new IdleStrategy() {
                @Override
                public void idle(int workCount) {
                    idle();
                }

                @Override
                public void idle() {
                    trueNs += 100_000;
                    server.poll();
                    logs.forEach(Log::doBackgroundWork);
                }

                @Override
                public void reset() {}
            };
            try (Detent host = Detent.builder()
                    .inline()
                    .idle(() -> stepping)
                    .environment(machine)
                    .settings(Settings.builder().journal(Workbench.QUICK).build())
                    .open(folder, OpenMode.CREATE)) {
                CommandStream doses = host.device("pump", server.address()).stream("doses");
                assertTrue(doses.call(PULSE, Key.of(1), Payload.of(1), Workbench.TIMEOUT)
                        .succeeded());
                trueNs += Duration.ofHours(1).plusMillis(10).toNanos();
                suspendedNs += Duration.ofHours(1).toNanos();

                Result second = doses.call(PULSE, Key.of(2), Payload.of(2), Workbench.TIMEOUT);
                assertEquals(List.of(1L, 2L), effects, second::toString);
            }
        }
    }
}
