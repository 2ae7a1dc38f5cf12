package dev.detent.api;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.detent.engine.SavedResult;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.Test;

class ResultTest {
    @Test
    void aResultIsANumberOnlyIfTheHandlerGaveOne() {
        assertEquals(-5, resultOf(Payload.of(-5)).value());
        assertThrows(IllegalStateException.class, resultOf(Payload.of())::value);
        assertThrows(IllegalStateException.class, resultOf(Payload.of(1, 2))::value);
    }

    private static Result resultOf(byte[] bytes) {
        return new SavedResult(
                1,
                "pump",
                "doses",
                "get",
                Key.NONE,
                Outcome.EXECUTED,
                Reason.COMPLETED,
                "",
                0,
                new UnsafeBuffer(bytes),
                1,
                false,
                false,
                false);
    }
}
