package dev.detent;

import static dev.detent.Workbench.PULSE;
import static dev.detent.api.Outcome.EXECUTED;
import static dev.detent.api.Outcome.NOT_EXECUTED;
import static dev.detent.api.Outcome.UNKNOWN;
import static dev.detent.inspect.Step.Plain.DELIVERED;
import static dev.detent.inspect.Step.Sent.Request.EXECUTE;
import static dev.detent.inspect.Step.Sent.Request.EXECUTE_AGAIN;
import static dev.detent.inspect.Step.Sent.Request.QUERY;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.api.Key;
import dev.detent.api.NextStep;
import dev.detent.api.Payload;
import dev.detent.inspect.Event;
import dev.detent.inspect.Fault;
import dev.detent.inspect.Inspection;
import dev.detent.inspect.KeyName;
import dev.detent.inspect.Step;
import dev.detent.inspect.Story;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ExplainTest {
    private static final List<KeyName> FIRST = List.of(new KeyName("", "doses", Key.of(1)));
    private static final Duration BRIEF = Duration.ofMillis(50);

    @TempDir
    Path folder;

    @Test
    void aLostReplyIsToldFromBothSidesWithEachRequestsIdentityAndBudget() {
        try (Workbench bench = new Workbench(folder)) {
            bench.links.losesReply = () -> true;
            long ticket = bench.submit(PULSE, 1);
            bench.runUntil(() -> !bench.effects.isEmpty());
            bench.runFor(Duration.ofNanos(500_000));
            bench.links.losesReply = () -> false;
            bench.outcomeOf(ticket);
        }
        Story story = joined();
        assertEquals(
                List.of(Step.Accepted.class, EXECUTE, Step.Starting.class, Step.Ran.class, QUERY, EXECUTED, DELIVERED),
                outline(story));
        assertEquals(List.of(Fault.REPLY_LOST), story.faults());
        List<Step.Sent> requests = steps(story, Step.Sent.class);
        assertTrue(requests.get(0).id() < requests.get(1).id());
        for (Step.Sent request : requests) {
            assertEquals(OptionalLong.of(1), request.connection());
            assertEquals(
                    new Step.Started(request.instance()),
                    host().summary().incidents().get(0).step());
            assertTrue(request.timeLeft().toNanos() > 0, request::toString);
        }
    }

    @Test
    void aLostRequestIsToldApartFromALostReply() {
        try (Workbench bench = new Workbench(folder)) {
            bench.links.losesRequest = () -> true;
            long ticket = bench.submit(PULSE, 1);
            bench.runFor(Duration.ofNanos(500_000));
            bench.links.losesRequest = () -> false;
            bench.outcomeOf(ticket);
        }
        Story story = joined();
        assertEquals(
                List.of(
                        Step.Accepted.class,
                        EXECUTE,
                        QUERY,
                        EXECUTE_AGAIN,
                        Step.Starting.class,
                        Step.Ran.class,
                        EXECUTED,
                        DELIVERED),
                outline(story));
        assertEquals(List.of(Fault.REQUEST_LOST), story.faults());
    }

    @Test
    void theDevicesJournalShowsThatAnUnansweredCommandRan() {
        try (Workbench bench = new Workbench(folder)) {
            bench.links.losesReply = () -> true;
            bench.outcomeOf(bench.submit(bench.stream, PULSE, 1, BRIEF));
            assertEquals(List.of(1L), bench.effects);
        }
        Story alone = host().explain(FIRST).get(0);
        assertEquals(UNKNOWN, alone.outcome());
        assertEquals(List.of(Fault.NO_REPLY), alone.faults());
        assertEquals(NextStep.AWAIT_RESOLUTION, alone.next());
        assertEquals(EXECUTED, joined().outcome());
    }

    @Test
    void noRecordOnTheDeviceProvesNothingUntilItsProcessHasEnded() {
        try (Workbench bench = new Workbench(folder)) {
            bench.links.losesRequest = () -> true;
            bench.outcomeOf(bench.submit(bench.stream, PULSE, 1, BRIEF));
            bench.detent.close();
            assertEquals(UNKNOWN, joined().outcome());
            assertEquals(List.of(), bench.effects);
        }
        assertEquals(NOT_EXECUTED, joined().outcome());
    }

    @Test
    void aWrongFindingIsFlagged() {
        try (Workbench bench = new Workbench(folder)) {
            bench.links.losesReply = () -> true;
            bench.outcomeOf(bench.submit(bench.stream, PULSE, 1, BRIEF));
            bench.runFor(BRIEF);
            bench.stream.resolve(Key.of(1), NOT_EXECUTED, "the tank looks full");
        }
        Story story = joined();
        assertEquals(EXECUTED, story.outcome());
        assertEquals(1, story.contradictions().size());
        assertEquals(List.of(new Step.Finding(NOT_EXECUTED, "the tank looks full")), steps(story, Step.Finding.class));
    }

    @Test
    void aDecoderWordsThePayloadAndItsFailureIsOnlyNoted() {
        try (Workbench bench = new Workbench(folder)) {
            bench.pulse(1);
        }
        Inspection decoding = host().decodeWith((operation, bytes) -> Optional.of(bytes.getLong(0) + " ml"));
        assertEquals("1 ml", payloadIn(decoding));

        Inspection failing = host().decodeWith((operation, bytes) -> Optional.of(bytes.getLong(1) + " ml"));
        assertTrue(payloadIn(failing).startsWith("0x0100000000000000 (the decoder failed"));
    }

    @Test
    void aKeyThatWasNeverSeenHasNoOutcome() {
        try (Workbench bench = new Workbench(folder)) {
            bench.pulse(2);
        }
        Story story = joined();
        assertFalse(story.own().isPresent());
        assertEquals(NextStep.CHECK_RECORDS, story.next());
        assertEquals(UNKNOWN, story.outcome());
        assertThrows(IllegalArgumentException.class, () -> host().explain(FIRST, host()));
    }

    @Test
    void aTimedKeyGivenWithAnotherTimeIsNeverAdvisedToBeSubmitted() {
        Instant created = Instant.parse("2026-01-31T09:30:00.678Z");
        Key real = Key.of(created, "A7");
        Key roundedUp = Key.of(created.plusMillis(322), "A7");
        try (Workbench bench = new Workbench(folder, host -> host.keysPerStream(2), device -> device)) {
            for (Key key : List.of(real, later(created, 2), later(created, 3), later(created, 4))) {
                bench.stream.call(PULSE, key, Payload.of(1), Workbench.TIMEOUT);
            }
        }
        for (Key typed : List.of(roundedUp, Key.of(created.minusMillis(678), "A7"))) {
            Story story =
                    host().explain(List.of(new KeyName("", "doses", typed))).get(0);
            assertEquals(NextStep.LOOK_UP_FIRST, story.next());
            assertEquals(real, story.namesakes().get(0).key());
        }
    }

    @Test
    void aKeyThatRanOnOneDeviceIsNotAdvisedForAnother() {
        try (Workbench bench = new Workbench(folder)) {
            bench.detent.device("unused", "local:unused").stream("doses");
            CommandStream absent = bench.detent.device("absent", "local:absent").stream("doses");
            assertEquals(
                    NOT_EXECUTED,
                    bench.outcomeOf(bench.submit(absent, PULSE, 1, BRIEF)).outcome());
            assertTrue(bench.pulse(1).succeeded());
        }
        assertEquals(
                List.of("pump true NOTHING", "unused false LOOK_UP_FIRST", "absent true LOOK_UP_FIRST"),
                host().explain(FIRST, Inspection.of(folder.resolve("device"))).stream()
                        .map(story -> story.name().device() + " " + story.isFound() + " " + story.next())
                        .toList());
    }

    @Test
    void aNewKeyIsAdvisedOnlyWhereNoOtherJournalCanHaveRunTheOldOne() {
        try (Workbench bench = new Workbench(folder, host -> host.keysPerStream(2), device -> device)) {
            bench.outcomeOf(bench.submit(bench.stream, PULSE, 1, Duration.ZERO));
            for (long key = 2; key <= 5; key++) {
                bench.pulse(key);
            }
            bench.restartHost("other");
            assertEquals(NextStep.USE_NEW_KEY, host().explain(FIRST).get(0).next());

            assertTrue(bench.pulse(1).succeeded());
            bench.restartHost("host");
        }
        assertEquals(NextStep.CHECK_RECORDS, host().explain(FIRST).get(0).next());
    }

    private static Key later(Instant time, int seconds) {
        return Key.of(time.plusSeconds(seconds), "order-" + seconds);
    }

    private Inspection host() {
        return Inspection.of(folder.resolve("host"));
    }

    private Story joined() {
        return host().explain(FIRST, Inspection.of(folder.resolve("device"))).get(0);
    }

    private static List<Object> outline(Story story) {
        return story.events().stream().map(Event::step).map(ExplainTest::gist).toList();
    }

    private static Object gist(Step step) {
        if (step instanceof Step.Sent sent) {
            return sent.request();
        }
        if (step instanceof Step.Settled settled) {
            return settled.outcome();
        }
        return step instanceof Step.Plain ? step : step.getClass();
    }

    private static String payloadIn(Inspection host) {
        return steps(host.explain(FIRST).get(0), Step.Accepted.class).get(0).payload();
    }

    private static <S extends Step> List<S> steps(Story story, Class<S> type) {
        return story.events().stream()
                .map(Event::step)
                .filter(type::isInstance)
                .map(type::cast)
                .toList();
    }
}
