package dev.detent;

import static dev.detent.Workbench.PULSE;
import static dev.detent.Workbench.assertEnded;
import static dev.detent.api.Outcome.EXECUTED;
import static dev.detent.api.Outcome.NOT_EXECUTED;
import static dev.detent.api.Outcome.UNKNOWN;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.api.Key;
import dev.detent.api.NextStep;
import dev.detent.api.Payload;
import dev.detent.api.Reason;
import dev.detent.api.Result;
import dev.detent.inspect.Inspection;
import dev.detent.inspect.KeyName;
import dev.detent.inspect.Step;
import dev.detent.inspect.Story;
import dev.detent.log.Damage;
import dev.detent.log.JournalOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TextKeyInspectionTest {
    private static final JournalOptions BRIEF_HISTORY =
            Workbench.QUICK.withSegmentBytes(64 * 1024).withRetention(128 * 1024, Duration.ofDays(1));

    @TempDir
    Path folder;

    @Test
    void anIdIsListedOnceWithItsLastOutcomeHoweverOftenItChangedItsNumberOrLeftTheWindow() {
        try (Workbench bench = new Workbench(folder, host -> host.keysPerStream(4), device -> device)) {
            leaveUnrun(bench, "late");
            leaveUnrun(bench, "soon");
            leaveUnrun(bench, "never");
            assertTrue(pulse(bench, "soon").succeeded());
            assertTrue(pulse(bench, "first").succeeded());
            fill(bench, 10);
            assertTrue(pulse(bench, "late").succeeded());
            assertTrue(pulse(bench, "first").duplicate());
        }
        List<String> listed = new ArrayList<>();
        host().replay(key -> listed.add(key.key() + " " + key.outcome()));
        assertEquals(
                List.of("first EXECUTED", "late EXECUTED", "never NOT_EXECUTED", "soon EXECUTED"),
                listed.stream()
                        .filter(line -> !line.startsWith("filler"))
                        .sorted()
                        .toList());
        assertEquals(NextStep.SUBMIT_AGAIN, explain(host(), Key.text("never")).next());
        assertTrue(explain(host(), Key.text("late")).events().stream()
                .anyMatch(event -> event.step() instanceof Step.Accepted intent
                        && intent.number().orElse(0) == 17));
    }

    @Test
    void theDevicesJournalIsJoinedByTheNumberThatTheIdHad() {
        try (Workbench bench = new Workbench(folder)) {
            pulse(bench, "2");
            bench.whileWaiting = () -> bench.links.losesReply = () -> bench.effects.size() > 1;
            assertEnded(UNKNOWN, Reason.NO_REPLY, pulse(bench, "1"));
        }
        Inspection device = Inspection.of(folder.resolve("device"));
        Story story = host().explain(List.of(name(Key.text("1"))), device).get(0);
        assertEquals(EXECUTED, story.outcome());
        assertEquals(Key.of(2), story.onDevice().orElseThrow().key());
        assertFalse(host().explain(List.of(name(Key.of(1))), device).get(0).isFound());
    }

    @Test
    void anIdIsFoundAfterRetentionHasDeletedItsHistory() throws IOException {
        long midway;
        try (Workbench bench =
                new Workbench(folder, host -> host.journal(BRIEF_HISTORY).keysPerStream(8), device -> device)) {
            pulse(bench, "ran");
            leaveUnrun(bench, "unrun");
            fill(bench, 2500);
            midway = host().summary().lastSequence() - 1;
            assertEquals(EXECUTED, explain(host(), Key.text("ran")).outcome());
        }
        host().replay(key -> assertTrue(key.key().text().startsWith("filler")));
        Story ran = explain(host(), Key.text("ran"));
        assertEquals(1, ran.own().orElseThrow().bytes().getLong(0));
        assertEquals(NextStep.NOTHING, ran.next());
        assertEquals(NOT_EXECUTED, explain(host(), Key.text("unrun")).outcome());
        assertEquals(
                List.of(Story.Fact.UNSEEN_BY_HOST),
                explain(host(), Key.text("other")).proved());
        assertEquals(
                List.of(),
                explain(host().untilSequence(midway), Key.text("ran")).proved());

        try (Stream<Path> files = Files.walk(folder.resolve("host"))) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                if (folder.relativize(file).toString().contains("index")) {
                    Files.delete(file);
                }
            }
        }
        List<Damage> damage = new ArrayList<>();
        Story lost = explain(host().onDamage(damage::add), Key.text("ran"));
        assertEquals(List.of(Story.Doubt.RECORDS_MISSING), lost.open());
        assertEquals(1, damage.size());
    }

    @Test
    void aNumberedKeyThatNeverRanIsStillKnownAsSuchAfterItsHistoryHasGone() {
        try (Workbench bench =
                new Workbench(folder, host -> host.journal(BRIEF_HISTORY).keysPerStream(8), device -> device)) {
            bench.outcomeOf(bench.submit(bench.stream, PULSE, 1, Duration.ZERO));
            for (long key = 2; host().summary().firstSequence() < 100; ) {
                for (int i = 0; i < 1000; i++) {
                    bench.pulse(key++);
                }
            }
        }
        Story story = explain(host(), Key.of(1));
        assertEnded(NOT_EXECUTED, Reason.KEY_SPENT, story.own().orElseThrow());
        assertEquals(NextStep.USE_NEW_KEY, story.next());
    }

    /** It gets a number, and its request is lost. */
    private static void leaveUnrun(Workbench bench, String id) {
        pulse(bench, "filler of a connection");
        bench.links.losesRequest = () -> true;
        bench.stream.call(PULSE, Key.text(id), Payload.of(1), Duration.ofMillis(20));
        bench.links.losesRequest = () -> false;
        bench.runUntil(() -> bench.detent.unknowns().isEmpty());
        bench.detent.pollResolutions(news -> assertEquals(NOT_EXECUTED, news.outcome()));
    }

    private static void fill(Workbench bench, int orders) {
        for (int i = 0; i < orders; i++) {
            assertTrue(pulse(bench, "filler-" + i).succeeded());
        }
    }

    private static Result pulse(Workbench bench, String id) {
        return bench.stream.call(PULSE, Key.text(id), Payload.of(1), Workbench.TIMEOUT);
    }

    private static KeyName name(Key key) {
        return new KeyName("", "doses", key);
    }

    private static Story explain(Inspection journal, Key key) {
        return journal.explain(List.of(name(key))).get(0);
    }

    private Inspection host() {
        return Inspection.of(folder.resolve("host"));
    }
}
