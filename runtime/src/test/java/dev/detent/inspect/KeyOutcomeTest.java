package dev.detent.inspect;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;

import dev.detent.api.Key;
import dev.detent.api.KeyKind;
import dev.detent.api.Outcome;
import dev.detent.api.Reason;
import dev.detent.hotpath.ByteCopy;
import dev.detent.inspect.KeyOutcome.Label;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KeyOutcomeTest {
    @ParameterizedTest
    @ValueSource(ints = {0, 1, 7, 8, 9, 40})
    void itKeepsItsResultWhenTheRecordIsReused(int length) {
        byte[] result = new byte[length];
        new Random(length).nextBytes(result);
        ByteCopy record = new ByteCopy();
        record.set(result, 0, length);
        KeyOutcome outcome = executed(KeyKind.NUMBER, 0, 1, record);
        record.set(-1L);

        byte[] kept = new byte[outcome.bytes().capacity()];
        outcome.bytes().getBytes(0, kept);
        assertArrayEquals(result, kept);
    }

    @Test
    void equalityLooksAtTheResultAndNotAtWhatTheRecordHeldBefore() {
        KeyOutcome outcome = executed(KeyKind.NUMBER, 0, 1, oneByteOver(0, 5));
        KeyOutcome same = executed(KeyKind.NUMBER, 0, 1, oneByteOver(-1, 5));

        assertEquals(outcome, same);
        assertEquals(outcome.hashCode(), same.hashCode());
        assertNotEquals(outcome, executed(KeyKind.NUMBER, 0, 1, oneByteOver(0, 6)));
        assertNotEquals(outcome, executed(KeyKind.NUMBER, 0, 2, oneByteOver(0, 5)));
    }

    @Test
    void aKeyWhoseKindIsLostIsShownByItsBits() {
        assertEquals(Key.of(7), executed(KeyKind.NONE, 0, 7, new ByteCopy()).key());
        assertEquals(Key.of(3, 7), executed(KeyKind.NONE, 3, 7, new ByteCopy()).key());
        assertEquals(Key.of(0, 7), executed(KeyKind.PAIR, 0, 7, new ByteCopy()).key());
    }

    private static ByteCopy oneByteOver(long earlier, int value) {
        ByteCopy record = new ByteCopy();
        record.set(earlier);
        record.set(new byte[] {(byte) value}, 0, 1);
        return record;
    }

    private static KeyOutcome executed(KeyKind kind, long high, long low, ByteCopy result) {
        Label label = new Label("pump", "doses", kind, null);
        return new KeyOutcome(
                label,
                high,
                low,
                "dispense",
                Outcome.EXECUTED,
                Reason.COMPLETED,
                false,
                0,
                result,
                1,
                false,
                false,
                false,
                0);
    }
}
