package dev.detent.render;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.inspect.Event;
import dev.detent.inspect.Step;
import dev.detent.inspect.Step.Sent.Request;
import dev.detent.log.Side;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Random;
import java.util.stream.LongStream;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.Test;

class RenderingTest {
    @Test
    void timesThatLieCloseTogetherAreWrittenLikeAnyOther() {
        Random random = new Random(1);
        Text.Times times = new Text.Times();
        for (long utcNs : new long[] {0, 1_800_000_000_000_000_000L}) {
            for (int i = 0; i < 1000; i++) {
                assertEquals(Text.time(Instant.ofEpochSecond(0, utcNs)), times.of(utcNs));
                utcNs += random.nextInt() >> random.nextInt(Integer.SIZE);
            }
        }
    }

    @Test
    void aRunOfQuestionsIsToldByItsFirstAndItsLast() {
        List<Event> events = LongStream.rangeClosed(1, 40)
                .mapToObj(id -> sent(id == 38 ? Request.EXECUTE_AGAIN : Request.QUERY, id))
                .toList();

        List<String> lines = Stories.timeline(events);

        assertEquals(6, lines.size(), lines::toString);
        assertTrue(lines.get(0).contains("request 1 "), lines::toString);
        assertTrue(lines.get(1).endsWith("host    Asked 35 more times."), lines::toString);
        assertTrue(lines.get(2).contains("request 37 "), lines::toString);
        assertTrue(lines.get(3).contains("Sent it again"), lines::toString);
    }

    private static Event sent(Request request, long id) {
        Step step = new Step.Sent(request, id, OptionalLong.of(1), 7, Duration.ZERO);
        return new Event(Side.HOST, Instant.ofEpochSecond(id), id, step);
    }

    /** Any device may have an operation with the name of a Modbus one. */
    @Test
    void bytesThatAreNoModbusReplyAreNotReadAsOne() {
        UnsafeBuffer bytes = new UnsafeBuffer(new byte[] {1, 2, 9});
        for (String operation : List.of("read-identification", "post", "read-coils")) {
            assertEquals(Map.of(), ModbusReadings.of(operation, bytes, List.of()), operation);
        }
    }
}
