package dev.detent.scenario;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import dev.detent.api.Effect;
import dev.detent.api.Key;
import dev.detent.api.Result;
import dev.detent.check.KeyHistory;
import dev.detent.check.Promise;
import dev.detent.check.Violation;
import dev.detent.world.SeededRandom;
import java.util.ArrayList;
import java.util.List;
import org.agrona.DirectBuffer;

/** Every intent of a simulation. Hosts share them, so two may submit the same one. */
final class Intents {
    final List<SimulatedStream> streams = new ArrayList<>();
    private final List<Intent> all = new ArrayList<>();

    private final SeededRandom random;

    Intents(SeededRandom random) {
        this.random = random;
    }

    /** An intent with a plain payload. */
    Intent add(SimulatedStream stream, Action action, Key key) {
        return add(stream, action, key, Long.BYTES);
    }

    /** The payload is made longer if the intent could not otherwise be told from others. */
    Intent add(SimulatedStream stream, Action action, Key key, int payloadLength) {
        int number = all.size();
        boolean keyless = key.equals(Key.NONE);
        boolean knownByKey = !keyless
                && !stream.holdsText()
                && action.operation.effect() == Effect.ONCE
                && payloadLength < Integer.BYTES - 1;
        int length = knownByKey ? payloadLength : Math.max(Integer.BYTES, payloadLength);
        int oddByte = length + 1 - (int) random.spread(1, length + 1 - (knownByKey ? 0 : Integer.BYTES));
        KeyHistory history = stream.history.newKey(keyless ? "#" + number : key, action.work, action.isOnce());
        Intent intent = new Intent(number, stream, action, key, length, oddByte, history);
        all.add(intent);
        if (intent.hasKey()) {
            stream.keyed.add(intent);
            stream.byKey.put(key, intent);
        }
        return intent;
    }

    /** The intent of a command on the wire or in a handler. */
    Intent in(String streamName, Key key, DirectBuffer payload) {
        if (payload.capacity() < Integer.BYTES) {
            return of(streamName, key);
        }
        int number = payload.getInt(0, LITTLE_ENDIAN);
        Intent intent = number >= 0 && number < all.size() ? all.get(number) : null;
        if (intent == null
                || !intent.stream().name.equals(streamName)
                || !(key.equals(Key.NONE) || intent.stream().holdsText() || key.equals(intent.key()))) {
            throw new Violation(Promise.P3, streamName + ":" + key, "travels with a payload that is not its own");
        }
        return intent;
    }

    Intent of(Result result) {
        return of(result.stream(), result.key());
    }

    private Intent of(String streamName, Key key) {
        for (SimulatedStream stream : streams) {
            Intent intent = stream.name.equals(streamName) ? stream.byKey.get(key) : null;
            if (intent != null) {
                return intent;
            }
        }
        throw new Violation(Promise.P3, streamName + ":" + key, "turned up, and was never submitted");
    }
}
