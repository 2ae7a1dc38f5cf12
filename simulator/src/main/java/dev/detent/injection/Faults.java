package dev.detent.injection;

import dev.detent.handler.Commit;
import dev.detent.handler.DeviceDefinition;
import dev.detent.handler.ServedOperation;
import dev.detent.link.Transport;
import dev.detent.world.Definitions;
import java.time.Duration;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.UnaryOperator;

/**
 * What goes wrong with a device, as wrappers around its transport and its handlers. Link faults strike frames that carry
 * commands, questions or answers, and spare the greeting and heartbeats. Choose the faults before the device starts.
 */
public final class Faults {
    /** What a shell reports of a process that was killed. */
    private static final int KILLED = 137;

    double dropRequest;
    double dropReply;
    double duplicate;
    double disconnect;
    long delayNs;

    private final SplittableRandom random;
    private final Set<String> stalled = new HashSet<>();
    private final Map<CrashPoint, Long> commandsUntilCrash = new EnumMap<>(CrashPoint.class);

    public Faults(long seed) {
        random = new SplittableRandom(seed);
    }

    public Faults dropRequests(double chance) {
        dropRequest = checked(chance);
        return this;
    }

    public Faults dropReplies(double chance) {
        dropReply = checked(chance);
        return this;
    }

    /** In each direction, as are delays and disconnections. */
    public Faults duplicate(double chance) {
        duplicate = checked(chance);
        return this;
    }

    public Faults delay(Duration delay) {
        delayNs = delay.toNanos();
        return this;
    }

    /** The frame is lost with the connection. */
    public Faults disconnect(double chance) {
        disconnect = checked(chance);
        return this;
    }

    /** The operation is accepted, has no effect, and never finishes. */
    public Faults stall(String operation) {
        stalled.add(operation);
        return this;
    }

    /** Halts the JVM when the nth command, counted from 1, reaches the point. */
    public Faults crash(CrashPoint point, long nth) {
        if (nth < 1) {
            throw new IllegalArgumentException("commands are counted from 1, so there is no command " + nth);
        }
        commandsUntilCrash.merge(point, nth, Math::min);
        return this;
    }

    public Transport around(Transport transport) {
        return new FaultyTransport(transport, this);
    }

    public DeviceDefinition around(DeviceDefinition device) {
        for (String name : stalled) {
            if (device.operations().stream()
                    .noneMatch(operation -> operation.name().equals(name))) {
                throw new IllegalArgumentException("the device has no operation '" + name + "' to stall");
            }
        }
        return Definitions.wrap(device, this::around, UnaryOperator.identity(), device.onError());
    }

    private ServedOperation around(ServedOperation operation) {
        if (stalled.contains(operation.name())) {
            // An atomic handler cannot finish later, and one that blocked would silence the whole device.
            Commit commit = operation.commit() == Commit.ATOMIC ? Commit.GUARDED : operation.commit();
            return new ServedOperation(operation.name(), commit, call -> call.finishLater(), operation.probe());
        }
        return new ServedOperation(
                operation.name(),
                operation.commit(),
                call -> {
                    pass(CrashPoint.BEFORE_EFFECT, 1);
                    operation.handler().handle(call);
                    pass(CrashPoint.AFTER_EFFECT, 1);
                },
                operation.probe());
    }

    void pass(CrashPoint point, int commands) {
        Long left = commandsUntilCrash.computeIfPresent(point, (same, before) -> before - commands);
        if (left != null && left <= 0) {
            Runtime.getRuntime().halt(KILLED);
        }
    }

    boolean happens(double chance) {
        return chance > 0 && random.nextDouble() < chance;
    }

    private static double checked(double chance) {
        if (!(chance >= 0 && chance <= 1)) {
            throw new IllegalArgumentException("a chance is from 0 to 1, as in 0.05, and not " + chance);
        }
        return chance;
    }
}
