package dev.detent.scenario;

import dev.detent.api.Key;
import dev.detent.check.KeyHistory;
import dev.detent.check.Promise;
import dev.detent.check.Violation;
import java.util.Arrays;
import org.agrona.DirectBuffer;

/**
 * Something that the application wants done. It outlives hosts, as a row in the application's database would.
 *
 * @param number leads its payload, so that a handler can say what it ran; a shorter payload is known by its key
 * @param oddByte where the payload that misuses its key differs; at the payload's length, it has one more zero
 */
record Intent(
        int number,
        SimulatedStream stream,
        Action action,
        Key key,
        int payloadLength,
        int oddByte,
        KeyHistory history) {
    /** Variant 1 misuses the key. */
    byte[] payload(int variant) {
        byte[] payload = new byte[payloadLength + (oddByte == payloadLength ? variant : 0)];
        for (int i = 0; i < payloadLength; i++) {
            payload[i] = (byte) (i < Integer.BYTES ? number >> (Byte.SIZE * i) : 31 * number + 67 * i);
        }
        if (oddByte < payloadLength) {
            payload[oddByte] ^= (byte) (variant << (number % Byte.SIZE));
        }
        return payload;
    }

    int variantIn(DirectBuffer payload) {
        byte[] bytes = new byte[payload.capacity()];
        payload.getBytes(0, bytes);
        for (int variant = 0; variant < 2; variant++) {
            if (Arrays.equals(bytes, payload(variant))) {
                return variant;
            }
        }
        throw new Violation(Promise.P3, history, "reached its device with a payload that nobody submitted");
    }

    boolean hasKey() {
        return !key.equals(Key.NONE);
    }

    @Override
    public String toString() {
        return history + " " + action;
    }
}
