package dev.detent.render;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;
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

    /** Any device may have an operation with the name of a Modbus one. */
    @Test
    void bytesThatAreNoModbusReplyAreNotReadAsOne() {
        UnsafeBuffer bytes = new UnsafeBuffer(new byte[] {1, 2, 9});
        for (String operation : List.of("read-identification", "post", "read-coils")) {
            assertEquals(Map.of(), ModbusReadings.of(operation, bytes, List.of()), operation);
        }
    }
}
