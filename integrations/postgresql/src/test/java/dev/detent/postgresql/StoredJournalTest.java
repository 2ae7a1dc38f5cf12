package dev.detent.postgresql;

import static dev.detent.api.Outcome.EXECUTED;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.CommandStream;
import dev.detent.Detent;
import dev.detent.DeviceServer;
import dev.detent.Journals;
import dev.detent.api.Key;
import dev.detent.api.Operation;
import dev.detent.api.Payload;
import dev.detent.api.Result;
import dev.detent.api.Settings;
import dev.detent.handler.DeviceDefinition;
import dev.detent.handler.Records;
import dev.detent.log.OpenMode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Databases that releases wrote must open whole. A dump is never changed once its format is released. */
@Tag("system")
class StoredJournalTest {
    private static final Path STORED = Path.of("src/test/resources/journals");
    private static final String PUMP = "local:stored";
    private static final Operation DOSE = Operation.once("dose");
    private static final Duration PATIENCE = Duration.ofSeconds(20);

    /** With so small a window, most text keys are only in the index. */
    private static final Settings FEW_KEYS = Settings.builder().keysPerStream(6).build();

    private static final int ORDERS = 30;

    static List<Path> dumps() throws IOException {
        try (Stream<Path> dumps = Files.list(STORED)) {
            return dumps.sorted().toList();
        }
    }

    /** With {@code -Ddetent.storeJournals=FORMAT}, this stores the dump that the test then reads. */
    @BeforeAll
    static void storeIfAsked() throws Exception {
        String format = System.getProperty("detent.storeJournals");
        if (format != null) {
            try (PostgresServer server = PostgresServer.create()) {
                writeStory(journalIn(server));
                Files.write(Files.createDirectories(STORED).resolve(format + ".sql"), dump(server));
            }
        }
    }

    @ParameterizedTest
    @MethodSource("dumps")
    void aRestoredDumpKnowsAllThatItKnew(Path dump) throws IOException {
        try (PostgresServer server = PostgresServer.create()) {
            server.sql(Files.readString(dump));
            PostgresJournal journal = journalIn(server);
            assertTrue(Journals.verify(journal).findings().isIntact());
            assertTrue(Journals.adopt(journal));

            // The pump is gone, so every answer comes from the journal.
            try (Detent host = Detent.builder().settings(FEW_KEYS).open(journal, OpenMode.OPEN)) {
                for (int order = 1; order <= ORDERS; order++) {
                    Result again = order(host, order);
                    assertEquals(EXECUTED, again.outcome(), again::toString);
                    assertTrue(again.duplicate());
                }
                CommandStream rinses = host.device("pump", PUMP).stream("rinses");
                assertEquals(7, rinses.lookup(Key.of(1)).orElseThrow().bytes().getLong(0));
                assertEquals(
                        List.of(Key.of(2)),
                        host.unknowns().stream().map(Result::key).toList());
            }
        }
    }

    private static void writeStory(PostgresJournal journal) {
        DeviceDefinition echo = DeviceDefinition.builder()
                .records(Records.VOLATILE)
                .guarded(DOSE.name(), call -> call.result(call.payload().getLong(0)))
                .onError(tooShortAPayload -> {})
                .build();
        try (DeviceServer pump = DeviceServer.builder(echo).listen(PUMP);
                Detent host = Detent.builder().settings(FEW_KEYS).open(journal, OpenMode.CREATE)) {
            CommandStream rinses = host.device("pump", pump.address()).stream("rinses");
            rinses.call(DOSE, Key.of(1), Payload.of(7), PATIENCE);
            rinses.call(DOSE, Key.of(2), new byte[0], PATIENCE);
            for (int order = 1; order <= ORDERS; order++) {
                assertEquals(EXECUTED, order(host, order).outcome());
            }
        }
    }

    private static Result order(Detent host, int number) {
        return host.device("pump", PUMP).stream("orders")
                .call(DOSE, Key.text("Zürich " + number), Payload.of(number), PATIENCE);
    }

    private static PostgresJournal journalIn(PostgresServer server) {
        return PostgresJournal.at(server.url("line"));
    }

    /** Plain SQL, without comments or psql's own commands. */
    private static List<String> dump(PostgresServer server) throws IOException, InterruptedException {
        Process process = new ProcessBuilder(
                        "pg_dump", "--inserts", "-h127.0.0.1", "-p" + server.port(), "-Upostgres", "plant")
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        String text = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertEquals(0, process.waitFor());
        return text.lines().filter(line -> !line.matches("(--|\\\\).*|")).toList();
    }
}
