package dev.detent;

import static dev.detent.Workbench.PULSE;
import static dev.detent.Workbench.assertEnded;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.api.Key;
import dev.detent.api.Outcome;
import dev.detent.api.Payload;
import dev.detent.api.Reason;
import dev.detent.api.Result;
import dev.detent.handler.DeviceDefinition;
import dev.detent.handler.Records;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Keys 1 and 2 are interrupted, and the device's probe can tell of a key only once its sensor works. */
class ReconciliationTest {
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    @TempDir
    Path journal;

    private final Set<Long> sensed = ConcurrentHashMap.newKeySet();
    private final AtomicInteger effects = new AtomicInteger();
    private DeviceServer server;
    private Detent detent;

    @BeforeEach
    void leaveKeysInDoubt() {
        DeviceDefinition unsure = DeviceDefinition.builder()
                .records(Records.VOLATILE)
                .guarded(
                        "pulse",
                        call -> {
                            effects.incrementAndGet();
                            call.finishLater().abandon();
                        },
                        call -> {
                            call.result(7);
                            return sensed.contains(call.key().low()) ? Outcome.EXECUTED : Outcome.UNKNOWN;
                        })
                .build();
        server = DeviceServer.builder(unsure).listen("local:" + journal.getFileName());
        detent = Detent.create(journal);
        CommandStream doses = detent.device("pump", server.address()).stream("doses");
        for (long key = 1; key <= 2; key++) {
            assertEnded(Outcome.UNKNOWN, Reason.INTERRUPTED, doses.call(PULSE, Key.of(key), Payload.of(key), PATIENCE));
        }
        sensed.add(2L);
    }

    @AfterEach
    void close() {
        detent.close();
        server.close();
        assertEquals(2, effects.get());
    }

    @Test
    void aLiveHostAsksItsDeviceAndKeepsTheNewsForItsApplication() {
        Reconciliation asked = Operator.reconcile(journal, "pump", PATIENCE);

        assertTrue(asked.finished());
        assertEquals(List.of("2 EXECUTED", "1 UNKNOWN"), describe(asked.results()));
        assertEquals(7, asked.results().get(0).bytes().getLong(0));
        List<Result> news = new ArrayList<>();
        detent.pollResolutions(news::add);
        assertEquals(List.of("2 EXECUTED"), describe(news));
    }

    @Test
    void withNoHostTheDeviceIsDialledAtItsAddressInTheJournal() {
        detent.close();
        assertTrue(Operator.reconcile(journal, "pump", PATIENCE).finished());

        detent = Detent.open(journal);
        assertEquals(List.of("1 UNKNOWN"), describe(detent.unknowns()));
    }

    @Test
    void anAbsentDeviceLeavesItUnfinished() {
        server.close();
        Reconciliation asked = Operator.reconcile(journal, "pump", Duration.ofSeconds(1));

        assertFalse(asked.finished());
        assertEquals(List.of("1 UNKNOWN", "2 UNKNOWN"), describe(asked.results()));
    }

    @Test
    void aLiveHostSaysWhichDevicesItCanAsk() {
        detent.close();
        detent = Detent.open(journal);

        assertTrue(refusalFor("pump").contains("has not opened device 'pump'"));
        assertTrue(refusalFor("valve").contains("no device 'valve', only [pump]"));
    }

    private String refusalFor(String device) {
        return assertThrows(IllegalStateException.class, () -> Operator.reconcile(journal, device, PATIENCE))
                .getMessage();
    }

    private static List<String> describe(List<Result> results) {
        return results.stream().map(key -> key.key() + " " + key.outcome()).toList();
    }
}
