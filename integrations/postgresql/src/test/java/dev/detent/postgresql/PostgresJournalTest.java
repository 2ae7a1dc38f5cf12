package dev.detent.postgresql;

import static dev.detent.api.Outcome.EXECUTED;
import static dev.detent.api.Outcome.UNKNOWN;
import static dev.detent.testing.Waiting.await;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.CommandStream;
import dev.detent.Detent;
import dev.detent.Device;
import dev.detent.Finding;
import dev.detent.Journals;
import dev.detent.Operator;
import dev.detent.Standby;
import dev.detent.api.DeviceState;
import dev.detent.api.Key;
import dev.detent.api.Reason;
import dev.detent.api.Result;
import dev.detent.api.Settings;
import dev.detent.chronicle.ChronicleStore;
import dev.detent.log.JournalException;
import dev.detent.log.JournalOptions;
import dev.detent.log.JournalStore;
import dev.detent.log.OpenMode;
import dev.detent.store.IndexContract;
import dev.detent.store.Store;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.postgresql.ds.PGSimpleDataSource;

/** Each test has a journal of its own, in one database. */
@Tag("system")
class PostgresJournalTest {
    private static final Duration PATIENCE = Duration.ofSeconds(20);
    private static final Duration SHORT_LEASE = Duration.ofMillis(800);

    private static PostgresServer server;

    private final String name = UUID.randomUUID().toString();
    private Plant plant;

    @TempDir
    Path folder;

    @BeforeAll
    static void startServer() throws IOException {
        server = PostgresServer.create();
    }

    @AfterAll
    static void stopServer() {
        server.close();
    }

    @BeforeEach
    void startPlant() throws Exception {
        plant = new Plant(folder);
    }

    @AfterEach
    void stopPlant() {
        plant.close();
    }

    @Nested
    class ItsIndex extends IndexContract {
        @Override
        protected Store newStore() {
            return Store.of(journal());
        }
    }

    @Test
    void aFolderWithTextKeysMovesThereAndBackWithoutAGap() {
        Path local = folder.resolve("host");
        Settings fewKeys = Settings.builder().keysPerStream(8).build();
        try (Detent host = Detent.builder().settings(fewKeys).open(local, OpenMode.CREATE)) {
            assertEquals(EXECUTED, dose(host, Key.text("order-1"), 1).outcome());
        }
        Journals.move(ChronicleStore.at(local), journal());
        assertFalse(refusal(ChronicleStore.at(local)).getMessage().contains(PostgresServer.PASSWORD));

        PGSimpleDataSource source = new PGSimpleDataSource();
        source.setUrl(server.jdbcUrl());
        try (Detent host = Detent.builder().settings(fewKeys).open(PostgresJournal.in(source, name), OpenMode.OPEN)) {
            assertFalse(host.hasJournalGap());
            for (long order = 1; order <= 40; order++) {
                assertEquals(
                        EXECUTED, dose(host, Key.text("order-" + order), order).outcome());
            }
        }
        Journals.move(journal(), ChronicleStore.at(local));
        try (Detent host = Detent.open(local)) {
            assertFalse(host.hasJournalGap());
            assertEquals(EXECUTED, dose(host, Key.text("order-2"), 2).outcome());
        }
        assertEquals(LongStream.rangeClosed(1, 40).boxed().toList(), plant.ordersOf("pump"));
    }

    @Test
    void checkpointsLetOldHistoryGo() {
        JournalOptions small =
                JournalOptions.defaults().withSegmentBytes(8192).withRetention(32_768, Duration.ofDays(1));
        Settings settings = Settings.builder().journal(small).keysPerStream(8).build();
        try (Detent host = Detent.builder().settings(settings).open(journal(), OpenMode.CREATE)) {
            for (long order = 1; order <= 400; order++) {
                assertEquals(EXECUTED, dose(host, Key.of(order), order).outcome());
            }
        }
        Journals.Check check = Journals.verify(journal());
        assertTrue(check.findings().isIntact() && check.findings().startSequence() > 0, check::toString);
        try (Detent host = Detent.builder().open(journal(), OpenMode.OPEN)) {
            assertEquals(
                    EXECUTED,
                    host.lookup("pump", "orders", Key.of(400)).orElseThrow().outcome());
        }
    }

    @Test
    void aStandbyWaitsForTheOwnerAndDoesNotWaitOutTheLeaseOfOneThatClosed() throws InterruptedException {
        Detent owner = Detent.builder().open(journal().withLease(Duration.ofHours(1)), OpenMode.CREATE);
        dose(owner, Key.of(1), 1);
        try (Standby standby = Detent.builder().standBy(journal(), OpenMode.OPEN, host -> {})) {
            await("it has seen the owner write", () -> {
                dose(owner, Key.of(1), 1);
                return standby.trouble().contains("is in use by process");
            });
            long startNs = System.nanoTime();
            owner.close();
            Detent next = standby.awaitHost();
            System.out.println("handed over in " + (System.nanoTime() - startNs) / 1_000_000 + " ms");
            assertEquals(EXECUTED, dose(next, Key.of(1), 1).outcome());
        }
        assertEquals(List.of(1L), plant.ordersOf("pump"));
    }

    @Test
    void whileTheDatabaseIsAwayCommandsAreRefusedAndAHaltWorks() throws IOException {
        try (Relay network = new Relay(server.port());
                Detent host = Detent.builder().open(through(network), OpenMode.CREATE)) {
            Device pump = host.device("pump", plant.pumpAddress());
            dose(host, Key.of(1), 1);
            network.set(Relay.State.CUT);
            await(
                    "the lease has run out",
                    () -> host.lookup("pump", "orders", Key.of(2)).isPresent());
            Result refused = dose(host, Key.of(2), 2);
            assertEquals(List.of(UNKNOWN, Reason.JOURNAL_AWAY), List.of(refused.outcome(), refused.reason()));
            pump.halt();
            assertTrue(pump.await(DeviceState.HALTED, PATIENCE));
            assertTrue(plant.halts.get() > 0, "the hook runs for each halt that is sent, and a slow one is sent again");

            network.set(Relay.State.OPEN);
            await("it is back", host::ownsJournal);
            pump.resume();
            await("work resumes", () -> dose(host, Key.of(2), 2).outcome() == EXECUTED);
            assertEquals(List.of(1L, 2L), plant.ordersOf("pump"));
        }
    }

    @Test
    void aDeposedHostDeniesNoKeyAndTheDeviceTurnsItAway() throws Exception {
        try (Relay network = new Relay(server.port());
                Detent old = Detent.builder().open(through(network), OpenMode.CREATE)) {
            dose(old, Key.of(1), 1);
            network.set(Relay.State.CUT);
            try (Detent next = Detent.builder().openWhenFree(journal(), OpenMode.OPEN)) {
                assertEquals(EXECUTED, dose(next, Key.of(2), 2).outcome());
                network.set(Relay.State.OPEN);
                await("it knows", old::isDeposed);

                assertEquals(UNKNOWN, dose(old, Key.of(2), 2).outcome());
                assertEquals(
                        Reason.DEPOSED,
                        old.lookup("pump", "orders", Key.of(2)).orElseThrow().reason());
                Device pump = old.device("pump", plant.pumpAddress());
                pump.halt();
                await("its term is turned down", () -> pump.trouble().contains("a later owner"));
                assertEquals(EXECUTED, dose(next, Key.of(3), 3).outcome());
            }
        }
        assertEquals(List.of(1L, 2L, 3L), plant.ordersOf("pump"));
    }

    @Test
    void aStandbyThatIsDeposedWhileItOpensTheJournalWaitsAgain() throws InterruptedException {
        Detent.builder().open(journal(), OpenMode.CREATE).close();
        AtomicBoolean first = new AtomicBoolean(true);
        Store overtaken = beforeEachNewSegment(() -> {
            if (first.getAndSet(false)) {
                server.sql("UPDATE detent_journal SET term = term + 2, owner = NULL WHERE name = '" + name + "'");
            }
        });
        try (Standby standby = Detent.builder().standBy(overtaken, OpenMode.OPEN, host -> {})) {
            assertEquals(EXECUTED, dose(standby.awaitHost(), Key.of(1), 1).outcome());
        }
    }

    @Test
    void anOwnerWhoseJournalHasFailedLetsAStandbyTakeOver() throws InterruptedException {
        AtomicBoolean broken = new AtomicBoolean();
        Store failing = beforeEachNewSegment(() -> {
            if (broken.get()) {
                throw new OutOfMemoryError("planted");
            }
        });
        Settings small = Settings.builder()
                .journal(JournalOptions.defaults().withSegmentBytes(8192))
                .build();
        try (Standby owner = Detent.builder().settings(small).standBy(failing, OpenMode.CREATE, host -> {})) {
            Detent host = owner.awaitHost();
            CommandStream orders = host.device("pump", plant.pumpAddress()).stream("orders");
            broken.set(true);
            for (long order = 1; host.obstacle().isEmpty(); order++) {
                orders.call(Plant.DOSE, Key.of(order), Plant.payload(order), PATIENCE);
            }
            await("it has given up", () -> owner.failure().isPresent());
            String cause = owner.failure().orElseThrow().getMessage();
            assertTrue(cause.contains("planted"), cause);
            try (Detent next = Detent.builder().open(journal(), OpenMode.OPEN)) {
                assertEquals(EXECUTED, dose(next, Key.of(1), 1).outcome());
            }
        }
        assertEquals(plant.ordersOf("pump").stream().distinct().toList(), plant.ordersOf("pump"));
    }

    @Test
    void anOperatorReachesTheOwner() {
        try (Detent host = Detent.builder().open(journal().withLease(SHORT_LEASE), OpenMode.CREATE)) {
            dose(host, Key.of(1), 1);
            Finding finding = new Finding("pump", "orders", Key.of(1), EXECUTED, "seen");
            Exception answer =
                    assertThrows(IllegalStateException.class, () -> Operator.resolve(journal(), finding, PATIENCE));
            assertTrue(answer.getMessage().contains("is not in doubt"), answer.getMessage());
        }
    }

    @Test
    void aCommitThatIsCancelledWhileItWaitsForAReplicaDoesNotCount() {
        try (Detent host = Detent.builder().open(journal(), OpenMode.CREATE)) {
            CommandStream orders = host.device("pump", plant.pumpAddress()).stream("orders");
            server.set("synchronous_standby_names", "absent");
            try {
                server.await("SELECT count(*) > 0 FROM pg_stat_activity WHERE wait_event = 'SyncRep'");
                var call = orders.callAsync(Plant.DOSE, Key.of(1), Plant.payload(1), Duration.ofSeconds(1));
                while (!call.isDone()) {
                    server.sql("SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE wait_event = 'SyncRep'");
                }
                assertNotEquals(EXECUTED, call.join().outcome());
                assertEquals(List.of(), plant.ordersOf("pump"));
            } finally {
                server.set("synchronous_standby_names", "");
            }
        }
    }

    @Test
    void aRestoredDumpMustBeAdoptedAndHasAGap() {
        Detent.builder().open(journal(), OpenMode.CREATE).close();
        server.restoreFromDump();

        assertEquals(JournalException.Kind.MOVED, refusal(journal()).kind());
        assertTrue(Journals.adopt(journal()));
        try (Detent host = Detent.builder().open(journal(), OpenMode.OPEN)) {
            assertTrue(host.hasJournalGap());
        }
    }

    @Test
    void aWrongPasswordIsNamedAndNotShown() {
        JournalException wrong = refusal(PostgresJournal.at(server.url(name).replace("s3cret", "s4cret")));
        assertEquals(JournalException.Kind.IO, wrong.kind());
        assertTrue(wrong.getMessage().contains("password authentication failed"), wrong.getMessage());
        assertFalse(wrong.getMessage().contains("s4cret"));
    }

    private PostgresJournal journal() {
        return PostgresJournal.at(server.url(name));
    }

    private Store beforeEachNewSegment(Runnable mishap) {
        Store real = Store.of(journal());
        return (Store) Proxy.newProxyInstance(
                Store.class.getClassLoader(), new Class<?>[] {Store.class}, (proxy, method, arguments) -> {
                    if (method.getName().equals("prepare")) {
                        mishap.run();
                    }
                    try {
                        return method.invoke(real, arguments);
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                });
    }

    private PostgresJournal through(Relay network) {
        return PostgresJournal.at(PostgresServer.url("127.0.0.1:" + network.port(), name))
                .withLease(SHORT_LEASE);
    }

    private static JournalException refusal(JournalStore journal) {
        return assertThrows(JournalException.class, () -> Detent.builder().open(journal, OpenMode.OPEN));
    }

    private Result dose(Detent host, Key key, long order) {
        return host.device("pump", plant.pumpAddress()).stream("orders")
                .call(Plant.DOSE, key, Plant.payload(order), PATIENCE);
    }
}
