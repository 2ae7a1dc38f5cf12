package dev.detent;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.log.JournalException;
import dev.detent.log.OpenMode;
import dev.detent.testing.Waiting;
import java.nio.file.Path;
import java.util.Map;
import org.agrona.concurrent.IdleStrategy;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(60)
class StandbyTest {
    @TempDir
    Path folder;

    @Test
    void itTakesAFolderAsItsOwnerClosesAndHandsItOnInTurn() throws InterruptedException {
        Detent owner = Detent.create(folder);
        owner.device("pump", "local:standby-test");
        try (Standby standby = Detent.builder().standBy(folder, OpenMode.OPEN, host -> {})) {
            awaitLockedOut(standby);
            assertTrue(standby.host().isEmpty());
            owner.close();

            Detent next = standby.awaitHost();
            assertEquals(Map.of("pump", "local:standby-test"), next.devices());
            assertTrue(next.ownsJournal());
            assertFalse(next.hasJournalGap());
        }
        Detent.open(folder).close();
    }

    @Test
    void closingEndsTheWait() throws InterruptedException {
        try (Detent owner = Detent.create(folder)) {
            Standby standby = Detent.builder().standBy(folder, OpenMode.OPEN, host -> {});
            awaitLockedOut(standby);
            standby.close();

            assertThrows(IllegalStateException.class, standby::awaitHost);
            assertTrue(standby.failure().isEmpty());
            assertTrue(owner.ownsJournal());
        }
    }

    @Test
    void whatWaitingCannotMendStopsIt() {
        try (Standby standby = Detent.builder().standBy(folder, OpenMode.OPEN, host -> {})) {
            Throwable cause = assertThrows(IllegalStateException.class, standby::awaitHost)
                    .getCause();
            assertEquals(
                    JournalException.Kind.MISSING,
                    assertInstanceOf(JournalException.class, cause).kind());
        }
    }

    @Test
    void aListenerThatThrowsLeavesTheJournalFree() {
        try (Standby standby = Detent.builder().standBy(folder, OpenMode.CREATE, host -> host.device("pump", "?"))) {
            assertThrows(IllegalStateException.class, standby::awaitHost);
            Detent.open(folder).close();
        }
    }

    @Test
    void aHostWhoseEngineHasFailedLeavesTheJournalToTheNextProcess() throws InterruptedException {
        IdleStrategy failing = new IdleStrategy() {
            @Override
            public void idle(int work) {
                idle();
            }

            @Override
            public void idle() {
                throw new ArithmeticException("planted");
            }

            @Override
            public void reset() {}
        };
        try (Standby standby = Detent.builder().idle(() -> failing).standBy(folder, OpenMode.CREATE, host -> {})) {
            Waiting.await(() -> standby.failure().isPresent());
            assertTrue(standby.failure().orElseThrow().getMessage().contains("the engine stopped"));
            Detent.open(folder).close();
        }
    }

    private static void awaitLockedOut(Standby standby) {
        Waiting.await(() -> standby.trouble().contains("is in use by"));
    }
}
