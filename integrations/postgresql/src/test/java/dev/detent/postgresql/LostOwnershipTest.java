package dev.detent.postgresql;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.CommandStream;
import dev.detent.Detent;
import dev.detent.DeviceServer;
import dev.detent.api.Key;
import dev.detent.api.NextStep;
import dev.detent.api.Operation;
import dev.detent.api.Payload;
import dev.detent.api.Reason;
import dev.detent.api.Result;
import dev.detent.handler.DeviceDefinition;
import dev.detent.handler.Records;
import dev.detent.log.OpenMode;
import dev.detent.testing.Waiting;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Follows the next steps of the two reasons that only a journal in a database gives. */
@Tag("system")
class LostOwnershipTest {
    private static final Operation DOSE = Operation.once("dose");
    private static final Duration LEASE = Duration.ofSeconds(1);

    private final List<Long> doses = new CopyOnWriteArrayList<>();

    @Test
    void anOrderRunsOnceWhenTheDatabaseIsBackOrOnTheHostThatTookOver() throws Exception {
        DeviceDefinition pump = DeviceDefinition.builder()
                .records(Records.VOLATILE)
                .guarded(DOSE.name(), call -> doses.add(call.payload().getLong(0)))
                .build();
        try (PostgresServer database = PostgresServer.create();
                Relay relay = new Relay(database.port());
                DeviceServer device = DeviceServer.builder(pump).listen("local:lost-ownership");
                Detent first = open(PostgresServer.url("127.0.0.1:" + relay.port(), "orders"))) {
            CommandStream stream = first.device("pump", device.address()).stream("doses");
            relay.set(Relay.State.CUT);
            assertRefused(first, stream, 1, Reason.JOURNAL_AWAY);
            relay.set(Relay.State.OPEN);
            assertRuns(stream, 1);

            relay.set(Relay.State.CUT);
            try (Detent second = open(database.url("orders"))) {
                relay.set(Relay.State.OPEN);
                assertRefused(first, stream, 2, Reason.DEPOSED);
                assertRuns(second.device("pump", device.address()).stream("doses"), 2);
            }
        }
        assertEquals(List.of(1L, 2L), doses);
    }

    private static Detent open(String url) throws InterruptedException {
        return Detent.builder().openWhenFree(PostgresJournal.at(url).withLease(LEASE), OpenMode.OPEN_OR_CREATE);
    }

    private static void assertRefused(Detent host, CommandStream stream, long order, Reason reason) {
        Waiting.await(() -> host.obstacle().equals(Optional.of(reason)));
        Result result = dose(stream, order);
        assertEquals(reason, result.reason());
        assertEquals(NextStep.MEND_CAUSE, NextStep.after(result, DOSE.effect()));
    }

    /** The database may take a moment to be back, and so short a lease may lapse again on a busy machine. */
    private static void assertRuns(CommandStream stream, long order) {
        Result result = dose(stream, order);
        while (result.reason() == Reason.JOURNAL_AWAY || result.reason() == Reason.START_WITHIN) {
            LockSupport.parkNanos(10_000_000);
            result = dose(stream, order);
        }
        assertTrue(result.succeeded(), result::toString);
    }

    private static Result dose(CommandStream stream, long order) {
        return stream.call(DOSE, Key.of(order), Payload.of(order), Duration.ofMinutes(1));
    }
}
