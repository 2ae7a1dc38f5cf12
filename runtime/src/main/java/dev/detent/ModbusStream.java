package dev.detent;

import dev.detent.api.Key;
import dev.detent.api.Result;
import dev.detent.fieldbus.ModbusOperations;
import dev.detent.fieldbus.Registration;
import dev.detent.link.CallerId;
import dev.detent.modbus.Identification;
import dev.detent.modbus.ModbusRequest;
import dev.detent.modbus.ModbusValues;
import java.time.Duration;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import org.agrona.DirectBuffer;

/**
 * A {@link CommandStream} to a Modbus device that takes {@link ModbusRequest}s, on the same terms: any number of
 * threads may use it, and {@code submit} copies the request and neither waits nor allocates. Read a result's bytes with
 * {@link ModbusValues}. Its status is the device's exception code, if there was one.
 */
public final class ModbusStream {
    /**
     * For {@link Detent#listenFor}: tells the serial converters that dial in apart by the registration that each sends
     * first.
     */
    public static final CallerId REGISTRATION = Registration.READER;

    private final CommandStream stream;

    /** Wraps a stream of a device that has a Modbus address. The stream itself stays usable, as for lookups. */
    public ModbusStream(CommandStream stream) {
        this.stream = stream;
    }

    /** Submits a read or a repeatable write, without a key. */
    public long submit(ModbusRequest request, long deadlineNs) {
        return submit(request, Key.NONE, deadlineNs);
    }

    /** Submits a request with the key {@link Key#of(long)}, without making one. */
    public long submit(ModbusRequest request, long key, long deadlineNs) {
        DirectBuffer pdu = request.pdu();
        return stream.submit(ModbusOperations.of(request), key, pdu, 0, pdu.capacity(), deadlineNs);
    }

    /** Submits a request with a key of any kind. */
    public long submit(ModbusRequest request, Key key, long deadlineNs) {
        DirectBuffer pdu = request.pdu();
        return stream.submit(ModbusOperations.of(request), key, pdu, 0, pdu.capacity(), deadlineNs);
    }

    /** Submits a read or a repeatable write without a key, and waits for its outcome. */
    public Result call(ModbusRequest request, Duration timeout) {
        return call(request, Key.NONE, timeout);
    }

    /** See {@link CommandStream#call}. */
    public Result call(ModbusRequest request, Key key, Duration timeout) {
        return stream.call(ModbusOperations.of(request), key, request.toBytes(), timeout);
    }

    /**
     * Reads all of the device's identification objects in a scope, in as many requests as it takes, each with the timeout.
     *
     * @return the objects by their ids, such as {@link Identification#VENDOR}
     * @throws IllegalStateException with the outcome, if a request does not succeed
     */
    public SortedMap<Integer, String> identify(Identification.Scope scope, Duration timeout) {
        SortedMap<Integer, String> objects = new TreeMap<>();
        for (int first = 0; ; ) {
            Result result = call(new ModbusRequest().readIdentification(scope, first), timeout);
            if (!result.succeeded()) {
                throw new IllegalStateException("the device did not identify itself: " + result);
            }
            Identification part = Identification.of(result.bytes());
            objects.putAll(part.objects());
            // A device that does not get further would be asked for ever.
            if (part.next().orElse(first) <= first) {
                return objects;
            }
            first = part.next().getAsInt();
        }
    }

    /** See {@link CommandStream#callAsync}. */
    public CompletableFuture<Result> callAsync(ModbusRequest request, Key key, Duration timeout) {
        return stream.callAsync(ModbusOperations.of(request), key, request.toBytes(), timeout);
    }
}
