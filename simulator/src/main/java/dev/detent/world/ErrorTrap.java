package dev.detent.world;

import dev.detent.handler.Call;
import dev.detent.handler.DeviceDefinition;
import dev.detent.handler.Probe;
import dev.detent.handler.ServedOperation;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/**
 * A server outlives whatever its handlers throw, but here an Error may be a simulated crash or a failed check. This keeps a
 * dead process from acting in the rest of its turn, and brings the Error out when the turn is over.
 */
final class ErrorTrap {
    private final SimulatedProcess process;
    private @Nullable Error caught;

    ErrorTrap(SimulatedProcess process) {
        this.process = process;
    }

    DeviceDefinition around(DeviceDefinition device) {
        return Definitions.wrap(device, this::around, this::around, thrown -> report(device, thrown));
    }

    void rethrow() {
        if (caught != null) {
            throw caught;
        }
    }

    private ServedOperation around(ServedOperation operation) {
        Probe probe = operation.probe();
        return new ServedOperation(
                operation.name(),
                operation.commit(),
                call -> operation.handler().handle(ifAlive(call)),
                probe == null ? null : call -> probe.probe(ifAlive(call)));
    }

    private Runnable around(Runnable hook) {
        return () -> {
            if (process.isAlive()) {
                hook.run();
            }
        };
    }

    private Call ifAlive(Call call) {
        if (!process.isAlive()) {
            throw new Crash();
        }
        return call;
    }

    private void report(DeviceDefinition device, Exception thrown) {
        if (thrown instanceof ExecutionException
                && thrown.getCause() instanceof Error error
                && (error instanceof Crash || error instanceof AssertionError)) {
            keep(error);
            return;
        }
        try {
            device.onError().accept(thrown);
        } catch (Error error) {
            keep(error);
        }
    }

    private void keep(Error error) {
        if (caught == null) {
            caught = error;
        }
    }
}
