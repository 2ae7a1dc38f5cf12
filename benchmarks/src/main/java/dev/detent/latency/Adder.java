package dev.detent.latency;

import static dev.detent.device.SimulatedDevice.ADD;
import static dev.detent.device.SimulatedDevice.GET;

import dev.detent.CommandStream;
import dev.detent.api.Key;
import dev.detent.api.Payload;
import dev.detent.api.Reason;
import dev.detent.api.Result;
import dev.detent.device.SimulatedDevice;
import dev.detent.handler.DeviceDefinition;
import java.nio.ByteOrder;
import java.util.concurrent.CompletableFuture;
import org.agrona.concurrent.UnsafeBuffer;

/** The command that Detent is measured with, which adds one to the simulated device's register. One thread uses it. */
public final class Adder {
    private static final long PATIENCE_NS = Tuning.PATIENCE.toNanos();

    private final UnsafeBuffer payload;

    public Adder(int payloadBytes) {
        payload = new UnsafeBuffer(Noise.bytes(payloadBytes));
        payload.putBytes(0, Payload.of(1), 0, Math.min(Long.BYTES, payloadBytes));
    }

    public DeviceDefinition.Builder device() {
        return SimulatedDevice.builder().maxPayload(Math.max(256, payload.capacity()));
    }

    /** False if the host is busy. Any other refusal throws. */
    public boolean submit(CommandStream stream, long key, long nowNs) {
        Noise.vary(payload, 0, key);
        return isAccepted(key, stream.submit(ADD, key, payload, 0, payload.capacity(), nowNs + PATIENCE_NS));
    }

    /** The same, under another key than the command's number. */
    boolean submit(CommandStream stream, Key id, long key, long nowNs) {
        Noise.vary(payload, 0, key);
        return isAccepted(key, stream.submit(ADD, id, payload, 0, payload.capacity(), nowNs + PATIENCE_NS));
    }

    private static boolean isAccepted(long key, long ticket) {
        if (ticket < 0 && Reason.ofRefusal(ticket) != Reason.BUSY) {
            throw new IllegalStateException("key " + key + " was refused: " + Reason.ofRefusal(ticket));
        }
        return ticket > 0;
    }

    public Result call(CommandStream stream, long key) {
        return call(stream, Key.of(key), key);
    }

    Result call(CommandStream stream, Key id, long key) {
        Noise.vary(payload, 0, key);
        return stream.call(ADD, id, payload.byteArray(), Tuning.PATIENCE);
    }

    public CompletableFuture<Result> callAsync(CommandStream stream, long key) {
        return callAsync(stream, Key.of(key), key);
    }

    CompletableFuture<Result> callAsync(CommandStream stream, Key id, long key) {
        Noise.vary(payload, 0, key);
        return stream.callAsync(ADD, id, payload.byteArray(), Tuning.PATIENCE);
    }

    /** Asks a device that may need the caller to turn it. */
    public static long total(CommandStream stream, Runnable turnBothSides) {
        CompletableFuture<Result> answer = stream.callAsync(GET, Key.NONE, new byte[0], Tuning.PATIENCE);
        while (!answer.isDone()) {
            turnBothSides.run();
        }
        return total(answer.join());
    }

    /** Asks a device that has a thread of its own. */
    public static long total(CommandStream stream) {
        return total(stream.call(GET, Key.NONE, new byte[0], Tuning.PATIENCE));
    }

    private static long total(Result answer) {
        return succeeded(answer).bytes().getLong(0, ByteOrder.LITTLE_ENDIAN);
    }

    public static Result succeeded(Result result) {
        if (!result.succeeded()) {
            throw new IllegalStateException("a command failed: " + result.copy());
        }
        return result;
    }
}
