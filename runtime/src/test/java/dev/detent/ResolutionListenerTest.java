package dev.detent;

import static dev.detent.Workbench.PULSE;
import static dev.detent.Workbench.assertEnded;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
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
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ResolutionListenerTest {
    @TempDir
    Path folder;

    @Test
    void itHearsWhatBecameOfAnUnknownOnceAndNotAgainAfterARestart() {
        List<Result> heard = new ArrayList<>();
        try (Workbench bench = new Workbench(folder)) {
            bench.detent.onResolution(heard::add);
            loseRepliesTo(bench, 1);
            bench.runFor(Duration.ofSeconds(10));
            bench.restartHost("host");
            bench.detent.onResolution(heard::add);
            bench.runFor(Duration.ofSeconds(1));

            assertEquals(List.of(1L), bench.effects);
            assertEquals(1, heard.size());
            assertEnded(Outcome.EXECUTED, Reason.COMPLETED, heard.get(0));
            assertThrows(IllegalStateException.class, () -> bench.detent.onResolution(heard::add));
        }
    }

    @Test
    void aKeyOnWhichItThrowsComesAgainEachSecondAndHoldsUpNoOther() {
        List<Result> refused = new ArrayList<>();
        List<Result> heard = new ArrayList<>();
        try (Workbench bench = new Workbench(folder)) {
            loseRepliesTo(bench, 1, 2);
            bench.runUntil(() -> bench.detent.unknowns().isEmpty());
            bench.detent.onResolution(result -> {
                if (result.keyNumber() == 1 && refused.size() < 3) {
                    refused.add(result);
                    throw new IllegalStateException("a planted failure");
                }
                heard.add(result);
            });
            bench.runFor(Duration.ofMillis(2500));
            assertEquals(List.of(2L), heard.stream().map(Result::keyNumber).toList());

            bench.runFor(Duration.ofSeconds(2));
            assertEquals(List.of(2L, 1L), heard.stream().map(Result::keyNumber).toList());
            assertTrue(heard.get(1).redelivered());
        }
    }

    @Test
    void itIsNotToldNotExecutedOfAKeyThatHasRunWhileItWasBusy() {
        List<String> heard = new ArrayList<>();
        try (Workbench bench = new Workbench(folder)) {
            bench.links.losesRequest = () -> true;
            bench.pulse(1);
            bench.pulse(2);
            bench.links.losesRequest = () -> false;
            bench.runUntil(() -> bench.detent.unknowns().isEmpty());
            bench.detent.onResolution(result -> {
                heard.add(result.key() + " " + result.outcome());
                if (result.keyNumber() == 1) {
                    heard.add("2 " + bench.pulse(2).outcome());
                }
            });
            bench.runFor(Duration.ofSeconds(2));

            assertEquals(List.of(2L), bench.effects);
            assertEquals(List.of("1 NOT_EXECUTED", "2 EXECUTED"), heard);
        }
    }

    @Test
    void itsOwnThreadBringsAnOperatorsFindingAndMayCallTheHost() throws InterruptedException {
        Duration patience = Duration.ofMinutes(1);
        BlockingQueue<Result> lookedUp = new LinkedBlockingQueue<>();
        DeviceDefinition unsure = DeviceDefinition.builder()
                .records(Records.VOLATILE)
                .guarded("pulse", call -> call.finishLater().abandon())
                .build();
        try (DeviceServer server = DeviceServer.builder(unsure).listen("local:" + folder.getFileName());
                Detent detent = Detent.create(folder)) {
            CommandStream doses = detent.device("pump", server.address()).stream("doses");
            detent.onResolution(
                    result -> lookedUp.add(doses.lookup(result.key()).orElseThrow()));
            assertEnded(Outcome.UNKNOWN, Reason.INTERRUPTED, doses.call(PULSE, Key.of(1), Payload.of(1), patience));

            Operator.resolve(folder, new Finding("pump", "doses", Key.of(1), Outcome.EXECUTED, ""), patience);
            assertEnded(Outcome.EXECUTED, Reason.OPERATOR, lookedUp.poll(patience.toSeconds(), SECONDS));
        }
    }

    private static void loseRepliesTo(Workbench bench, long... keys) {
        bench.links.losesReply = () -> true;
        for (long key : keys) {
            assertEnded(Outcome.UNKNOWN, Reason.NO_REPLY, bench.pulse(key));
        }
        bench.links.losesReply = () -> false;
    }
}
