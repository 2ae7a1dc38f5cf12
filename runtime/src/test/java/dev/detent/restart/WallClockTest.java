package dev.detent.restart;

import static dev.detent.testing.Waiting.await;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.Detent;
import dev.detent.Environment;
import dev.detent.Finding;
import dev.detent.Operator;
import dev.detent.api.Key;
import dev.detent.api.Operation;
import dev.detent.api.Outcome;
import dev.detent.handler.Completion;
import dev.detent.log.OpenMode;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class WallClockTest extends RestartFixture {
    @Test
    void aClockThatWasSetAheadDoesNotLetAWaitingPulseBeCalledNotExecuted() {
        CompletableFuture<Completion> move = new CompletableFuture<>();
        pump.start(pump.define()
                .guarded("move", call -> move.complete(call.finishLater()))
                .build());
        Environment system = Environment.system();
        Environment anHourAgo = new Environment(
                system.clock(),
                () -> system.wallClock().nanoTime() - Duration.ofHours(1).toNanos(),
                system.random(),
                system.background());
        Fuse fuse = new Fuse();
        host = Detent.builder()
                .environment(anHourAgo)
                .settings(settings.startWithin(Duration.ofSeconds(20)).build())
                .open(fuse.guard(folder), OpenMode.CREATE);
        doses = host.device("pump", pump.address).stream("doses");
        var moving = begin(Operation.once("move"), 1, 1);
        var waiting = begin(PULSE, 2, 1);
        await(() -> pump.accepted() == 2 && move.isDone());
        fuse.blow();
        host.close();

        Finding notYet = new Finding("pump", "doses", Key.of(2), Outcome.NOT_EXECUTED, "the cup is empty");
        Exception refusal = assertThrows(IllegalStateException.class, () -> Operator.resolve(folder, notYet, PATIENCE));
        assertTrue(refusal.getMessage().contains("could still start"), refusal.getMessage());

        assertEquals(0, pump.effectsOf(2));
        move.join().finish();
        await(() -> pump.effectsOf(2) == 1);
        assertEquals(Outcome.UNKNOWN, moving.join().outcome());
        assertEquals(Outcome.UNKNOWN, waiting.join().outcome());
    }
}
