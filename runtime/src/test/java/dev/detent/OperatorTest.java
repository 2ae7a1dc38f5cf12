package dev.detent;

import static dev.detent.testing.Waiting.await;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.api.Key;
import dev.detent.api.Operation;
import dev.detent.api.Outcome;
import dev.detent.api.Reason;
import dev.detent.api.Result;
import dev.detent.chronicle.ChronicleStore;
import dev.detent.handler.DeviceDefinition;
import dev.detent.handler.Records;
import dev.detent.log.OpenMode;
import dev.detent.store.Store;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.agrona.concurrent.IdleStrategy;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OperatorTest {
    private static final Duration PATIENCE = Duration.ofMinutes(1);
    private static final Finding RAN = new Finding("pump", "doses", Key.of(1), Outcome.EXECUTED, "the cup\nis full");

    @TempDir
    Path journal;

    @BeforeEach
    void leaveAKeyInDoubt() {
        DeviceDefinition unsure = DeviceDefinition.builder()
                .records(Records.VOLATILE)
                .guarded("pulse", call -> call.finishLater().abandon())
                .build();
        try (DeviceServer server = DeviceServer.builder(unsure).listen("local:" + journal.getFileName());
                Detent detent = Detent.create(journal)) {
            Result result = detent.device("pump", server.address()).stream("doses")
                    .call(Operation.once("pulse"), Key.of(1), new byte[0], PATIENCE);
            assertEquals(Reason.INTERRUPTED, result.reason());
        }
    }

    @Test
    void aFindingGoesStraightIntoAJournalThatNobodyHas() {
        Operator.resolve(journal, RAN, PATIENCE);

        try (Detent detent = Detent.open(journal)) {
            assertEquals(Outcome.EXECUTED, outcomeIn(detent));
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aLiveHostTakesAFindingAndHandsItToItsApplication(boolean inline) throws IOException {
        try (Detent detent = (inline ? Detent.builder().inline() : Detent.builder()).open(journal, OpenMode.OPEN)) {
            Operator.resolve(journal, RAN, PATIENCE);

            assertEquals(1, detent.pollResolutions(news -> assertEquals(Reason.OPERATOR, news.reason())));
            assertEquals(Outcome.EXECUTED, outcomeIn(detent));
        }
        assertEquals(List.of(), letters());
    }

    @Test
    void aLiveHostSaysWhyItRefusesAFinding() {
        try (Detent detent = Detent.open(journal)) {
            Finding stray = new Finding("pump", "doses", Key.of(2), Outcome.EXECUTED, "");

            Exception refusal =
                    assertThrows(IllegalStateException.class, () -> Operator.resolve(journal, stray, PATIENCE));

            assertTrue(refusal.getMessage().contains("doses:2 is not in doubt"), refusal.getMessage());
            assertEquals(Outcome.UNKNOWN, outcomeIn(detent));
        }
    }

    @Test
    void aRequestThatNobodyTakesIsWithdrawn() throws IOException {
        Store holder = ChronicleStore.at(journal);
        holder.lock();
        try {
            Exception timeout = assertThrows(
                    IllegalStateException.class, () -> Operator.resolve(journal, RAN, Duration.ofMillis(50)));

            assertTrue(timeout.getMessage().contains("nothing was recorded"), timeout.getMessage());
            assertEquals(List.of(), letters());
        } finally {
            holder.unlock();
        }
        try (Detent detent = Detent.open(journal)) {
            assertEquals(Outcome.UNKNOWN, outcomeIn(detent));
        }
    }

    @Test
    void anEngineThatWasStuckDoesNotRecordAFindingThatHasExpired() throws IOException {
        CompletableFuture<Boolean> stuck = new CompletableFuture<>();
        CompletableFuture<Boolean> freed = new CompletableFuture<>();
        try (Detent detent =
                Detent.builder().idle(() -> new BlockingIdle(stuck, freed)).open(journal, OpenMode.OPEN)) {
            stuck.join();
            Instant expires = Instant.now().plusMillis(400);
            Files.writeString(inMailbox("late.request"), expires + "\n" + new OperatorRequest.Resolve(RAN).encode());
            ring();
            await(() -> Instant.now().isAfter(expires.plusMillis(100)));
            freed.complete(true);

            assertTrue(answerTo("late").contains("not recorded"));
            assertEquals(Outcome.UNKNOWN, outcomeIn(detent));
        } finally {
            freed.complete(true);
        }
    }

    @Test
    void requestsThatAreMalformedOrHugeAreAnsweredAndDoNotStopTheMailbox() throws IOException {
        try (Detent detent = Detent.open(journal)) {
            Files.writeString(inMailbox("cut.request"), Instant.now() + "\npump");
            Files.write(inMailbox("huge.request"), new byte[1 << 20]);
            ring();

            assertTrue(answerTo("cut").contains("incomplete"));
            assertTrue(answerTo("huge").contains("more than"));
            Operator.resolve(journal, RAN, PATIENCE);
            assertEquals(Outcome.EXECUTED, outcomeIn(detent));
        }
    }

    private static Outcome outcomeIn(Detent detent) {
        return detent.lookup("pump", "doses", Key.of(1)).orElseThrow().outcome();
    }

    private void ring() throws IOException {
        Files.write(inMailbox(FolderMailbox.BELL), new byte[0]);
    }

    private Path inMailbox(String name) {
        return journal.resolve(FolderMailbox.FOLDER).resolve(name);
    }

    private String answerTo(String id) throws IOException {
        await(() -> Files.exists(inMailbox(id + ".answer")));
        return Files.readString(inMailbox(id + ".answer"));
    }

    private List<Path> letters() throws IOException {
        try (Stream<Path> files = Files.list(journal.resolve(FolderMailbox.FOLDER))) {
            return files.filter(file -> !file.endsWith(FolderMailbox.BELL)).toList();
        }
    }

    /** Holds the engine's thread between two turns. */
    private record BlockingIdle(CompletableFuture<Boolean> stuck, CompletableFuture<Boolean> freed)
            implements IdleStrategy {
        @Override
        public void idle(int workCount) {
            idle();
        }

        @Override
        public void idle() {
            stuck.complete(true);
            freed.join();
            LockSupport.parkNanos(100_000);
        }

        @Override
        public void reset() {}
    }
}
