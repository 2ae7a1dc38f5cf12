package dev.detent.restart;

import static dev.detent.api.Outcome.EXECUTED;
import static dev.detent.api.Outcome.NOT_EXECUTED;
import static dev.detent.api.Outcome.UNKNOWN;
import static dev.detent.testing.Waiting.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.CommandStream;
import dev.detent.Detent;
import dev.detent.Device;
import dev.detent.api.Backoff;
import dev.detent.api.DeviceState;
import dev.detent.api.Key;
import dev.detent.api.Payload;
import dev.detent.api.Reason;
import dev.detent.api.Remedy;
import dev.detent.api.Result;
import dev.detent.api.Settings;
import dev.detent.api.StreamKind;
import dev.detent.chronicle.ChronicleStore;
import dev.detent.endpoint.RunSender;
import dev.detent.health.Counter;
import dev.detent.ledger.DeviceLedger;
import dev.detent.ledger.HostLedger;
import dev.detent.ledger.Spending;
import dev.detent.log.HistoryHandler;
import dev.detent.log.JournalOptions;
import dev.detent.log.OpenMode;
import dev.detent.log.Side;
import dev.detent.record.DeliveredDecoder;
import dev.detent.record.FinishedRunDecoder;
import dev.detent.record.IndexEntryDecoder;
import dev.detent.record.IntentDecoder;
import dev.detent.record.MessageHeaderDecoder;
import dev.detent.wal.Ledger;
import dev.detent.wal.StoreReader;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.agrona.IoUtil;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Journals that releases wrote must open whole. There is a pair for each format, and each tells the same story. A pair
 * is never changed once its format is released.
 */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class StoredJournalTest extends RestartFixture {
    private static final int TEXT_KEYS = 30;
    private static final Path STORED = Path.of("src/test/resources/journals");

    /** Only format 1 has the first two, and the last is in the index. */
    private static final Set<Integer> NOT_IN_A_NEW_LOG =
            Set.of(IntentDecoder.TEMPLATE_ID, DeliveredDecoder.TEMPLATE_ID, IndexEntryDecoder.TEMPLATE_ID);

    static List<Path> pairs() throws IOException {
        try (Stream<Path> pairs = Files.list(STORED)) {
            return pairs.sorted().toList();
        }
    }

    @BeforeEach
    void keepSmall() {
        pump.address = "local:stored";
        pump.portable = true;
        pump.keysPerStream = 6;
        pump.options = JournalOptions.defaults().withSegmentBytes(16 * 1024);
        settings.keysPerStream(6).journal(pump.options);
    }

    @ParameterizedTest
    @MethodSource("pairs")
    void aStoredPairKnowsAllThatItKnew(Path pair) throws IOException {
        Folders.copy(pair.resolve("host"), folder);
        Folders.copy(pair.resolve("device"), pump.folder);
        checkStory();
    }

    @Test
    void theLatestPairHasEveryTypeOfRecord() throws IOException {
        Set<Integer> found = new TreeSet<>();
        Path pair = pairs().get(pairs().size() - 1);
        for (String side : List.of("host", "device")) {
            StoreReader reader = StoreReader.of(ChronicleStore.at(pair.resolve(side)));
            Ledger ledger = reader.side() == Side.HOST ? new HostLedger() : new DeviceLedger();
            HistoryHandler types = (buffer, offset, length) -> found.add(Folders.typeOf(buffer, offset));
            assertTrue(reader.readAll(ledger::onRecord).isIntact());
            reader.readAll(types);
            reader.readLatest(types);
        }
        try (InputStream schema = MessageHeaderDecoder.class.getResourceAsStream("/dev/detent/sbe/record.xml")) {
            List<Integer> all = Pattern.compile("<sbe:message name=\"\\w+\" id=\"(\\d+)\"")
                    .matcher(new String(schema.readAllBytes(), UTF_8))
                    .results()
                    .map(message -> Integer.parseInt(message.group(1)))
                    .filter(type -> !NOT_IN_A_NEW_LOG.contains(type))
                    .toList();
            assertEquals(new TreeSet<>(all), found, "store a new pair, as docs/journal-format.md says");
        }
    }

    /** With {@code -Ddetent.storeJournals=FORMAT}, this stores the pair that the other tests then read. */
    @Test
    @Order(1)
    void thisVersionTellsTheSameStory() throws IOException {
        writeStory();
        String name = System.getProperty("detent.storeJournals");
        if (name != null) {
            assertTrue(
                    Folders.history(pump.folder).stream()
                            .anyMatch(record -> record.type() == FinishedRunDecoder.TEMPLATE_ID),
                    "the device was too slow to finish two keys in one turn: run this again");
            store(folder, STORED.resolve(name).resolve("host"));
            store(pump.folder, STORED.resolve(name).resolve("device"));
        }
        checkStory();
    }

    private void writeStory() {
        resetAnAbsentValve();
        openHost();
        CompletableFuture<Result> beforeConnecting = begin(PULSE, 1, 1);
        await(() -> doses.lookup(Key.of(1)).isPresent());
        pump.start();
        assertRan(beforeConnecting.join());
        assertRan(doses.call(SET, Key.NONE, Payload.of(30), PATIENCE));
        assertRan(call(ADD, 2, 12));
        RunSender.sendZeros(pump.address, "sums", CrashingPump.ADD_OPCODE, 3);
        pump.rejects = true;
        assertEquals(NOT_EXECUTED, call(PULSE, 3, 1).outcome());
        pump.rejects = false;
        useOtherKeys();
        assertRan(device.stream("typo").call(PULSE, Key.of(1), Payload.of(1), PATIENCE));
        assertTrue(device.retireStream("typo", PATIENCE));
        leaveInDoubt(4, CrashingPump.Point.AFTER_EFFECT);
        assertEquals(3, step(1, CrashingPump.JAM).status());
        killHost();
        letAnotherJournalUseAStream();

        openHost();
        assertEquals(UNKNOWN, leaveInDoubt(5, CrashingPump.Point.AFTER_EFFECT).outcome());
        doses.resolve(Key.of(5), EXECUTED, "the cup is full");
        assertRan(order(TEXT_KEYS));
        for (int key = 6; key <= 8; key++) {
            assertRan(call(DISPENSE, key, key));
        }
        device.halt();
        await(() -> device.state() == DeviceState.HALTED);
        closeBoth();
    }

    /** Enough text keys to be in the window, the index and in between, and a number that comes too late. */
    private void useOtherKeys() {
        for (int order = 0; order < TEXT_KEYS; order++) {
            assertRan(order(order));
        }
        assertTrue(order(0).duplicate());
        CommandStream late = device.stream("late");
        for (int key = 10; key < 16; key++) {
            assertRan(late.call(PULSE, Key.of(key), Payload.of(1), PATIENCE));
        }
        assertEnded(NOT_EXECUTED, Reason.KEY_SPENT, late.call(PULSE, Key.of(1), Payload.of(1), PATIENCE));
    }

    private Result order(int number) {
        return device.stream("orders").call(PULSE, Key.text("Zürich " + number), Payload.of(number), PATIENCE);
    }

    private void letAnotherJournalUseAStream() {
        try (Detent other = Detent.builder().settings(settings.build()).open(temp.resolve("other"), OpenMode.CREATE)) {
            assertRan(other.device("pump", pump.address).stream("rinses")
                    .call(PULSE, Key.of(100), Payload.of(1), PATIENCE));
        }
    }

    private void resetAnAbsentValve() {
        Settings impatient = Settings.builder()
                .redial(new Backoff(1, Duration.ofMillis(1), Duration.ofMillis(1)))
                .deviceReset(Remedy.of((name, evidence) -> {}))
                .journal(pump.options)
                .build();
        Fuse portable = new Fuse();
        portable.portable = true;
        try (Detent first = Detent.builder()
                .settings(impatient)
                .replacingLostJournal()
                .open(portable.guard(folder), OpenMode.CREATE)) {
            first.acknowledgeJournalGap();
            Device valve = first.device("valve", "local:absent");
            Result read = valve.stream("levels").call(GET, Key.NONE, new byte[0], PATIENCE);
            assertEquals(NOT_EXECUTED, read.outcome());
            await(() -> first.counter(Counter.RESETS) == 1);
            first.device("spare", "local:spare").retire();
        }
    }

    private void checkStory() {
        HostLedger ledger = new HostLedger();
        StoreReader.of(ChronicleStore.at(folder)).readLatest(ledger::onRecord);
        assertEquals(new Spending(1, false), ledger.devices().get(0).resets());
        startBoth();
        assertFalse(host.hasJournalGap());
        assertEquals(42, register());
        assertEnded(NOT_EXECUTED, Reason.HALTED, call(PULSE, 9, 1));
        device.resume();

        assertEnded(UNKNOWN, Reason.KEY_EXPIRED, lookup(1));
        assertEnded(NOT_EXECUTED, Reason.REJECTED, lookup(3));
        assertEnded(UNKNOWN, Reason.INTERRUPTED, lookup(4));
        assertEnded(EXECUTED, Reason.OPERATOR, lookup(5));
        assertEquals(8, lookup(8).bytes().getLong(0));
        assertEquals(List.of(4L), unknowns());
        assertEnded(NOT_EXECUTED, Reason.PREDECESSOR_FAILED, step(2, 1));

        if (device.streams().contains("orders")) {
            IntStream.range(0, TEXT_KEYS)
                    .forEach(number -> assertTrue(order(number).duplicate()));
            assertEnded(
                    NOT_EXECUTED,
                    Reason.KEY_SPENT,
                    device.stream("late").lookup(Key.of(1)).orElseThrow());
        }

        boolean hasRetiredStream = device.streams().contains("typo");
        host.close();
        folder = temp.resolve("a host that has to ask");
        openHost();
        if (hasRetiredStream) {
            assertEnded(
                    UNKNOWN, Reason.KEY_EXPIRED, device.stream("typo").call(PULSE, Key.of(1), Payload.of(1), PATIENCE));
        }
        assertEnded(UNKNOWN, Reason.KEY_EXPIRED, call(PULSE, 1, 1));
        assertEnded(UNKNOWN, Reason.INTERRUPTED, call(PULSE, 4, 1));
        assertTrue(call(DISPENSE, 8, 8).duplicate());
    }

    private Result step(long step, long amount) {
        CommandStream recipe = device.stream("recipe", StreamKind.RECIPE);
        return recipe.call(PULSE, Key.of(7, step), Payload.of(amount), PATIENCE);
    }

    private static void store(Path journal, Path to) throws IOException {
        IoUtil.delete(to.toFile(), false);
        Files.createDirectories(to);
        try (Stream<Path> files = Files.list(journal)) {
            for (Path file : files.toList()) {
                String name = file.getFileName().toString();
                if (name.matches("identity|manifest|mark|(checkpoint|segment|index)-.*")) {
                    Folders.copy(file, to.resolve(name));
                }
            }
        }
    }
}
