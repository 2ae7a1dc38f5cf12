package dev.detent.handler;

import dev.detent.limits.Limits;
import dev.detent.limits.Names;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/**
 * What a device can do, and its limits, made and explained by its {@link Builder}. Immutable, and checked when built.
 */
public record DeviceDefinition(
        List<ServedOperation> operations,
        Records records,
        int stateBytes,
        int maxPayload,
        int maxResult,
        int maxStreams,
        int keysPerStream,
        int queueDepth,
        int maxHosts,
        Runnable onHalt,
        Duration hostSilence,
        Runnable onHostSilent,
        Consumer<Exception> onError,
        String identity) {

    public DeviceDefinition {
        if (!identity.isEmpty()) {
            Names.check("a device", identity);
        }
        operations = List.copyOf(operations);
        Limits.check("the number of operations", operations.size(), 1, 256);
        Limits.check("stateBytes", stateBytes, 0, Limits.MAX_BYTES);
        Limits.check("maxPayload", maxPayload, 0, Limits.MAX_BYTES);
        Limits.check("maxResult", maxResult, Long.BYTES, Limits.MAX_BYTES);
        Limits.check("maxStreams", maxStreams, 1, 1024);
        Limits.check("keysPerStream", keysPerStream, 1, Limits.MAX_KEYS_PER_STREAM);
        Limits.check("queueDepth", queueDepth, 1, 1 << 14);
        Limits.check("maxHosts", maxHosts, 1, 4096);
        Limits.check("hostSilence", hostSilence);
        Set<String> names = new HashSet<>();
        for (ServedOperation operation : operations) {
            if (!names.add(operation.name())) {
                throw new IllegalArgumentException("two operations are named '" + operation.name() + "'");
            }
        }
    }

    public static Builder builder() {
        return new Builder();
    }

    /**
     * Starts from the defaults, and is for one thread. {@link Commit} explains the four kinds of operation, of which a
     * device has 1 to 256 in all.
     */
    public static final class Builder {
        private final List<ServedOperation> operations = new ArrayList<>();
        private String identity = "";
        private Records records = Records.DURABLE;
        private int stateBytes = 256;
        private int maxPayload = 256;
        private int maxResult = 256;
        private int maxStreams = 16;
        private int keysPerStream = 1024;
        private int queueDepth = 256;
        private int maxHosts = 16;
        private Runnable onHalt = () -> {};
        private Duration hostSilence = Limits.MAX_DURATION;
        private Runnable onHostSilent = () -> {};
        private Consumer<Exception> onError =
                error -> System.getLogger("dev.detent").log(Level.WARNING, "a device's handler threw", error);

        private Builder() {}

        /** Adds an operation that changes nothing. */
        public Builder read(String name, Handler handler) {
            return add(new ServedOperation(name, Commit.READ, handler, null));
        }

        /** Adds an operation that sets a target state, and may run again. */
        public Builder repeatable(String name, Handler handler) {
            return add(new ServedOperation(name, Commit.REPEATABLE, handler, null));
        }

        /**
         * Adds a ONCE operation whose handler has no effect outside {@link Call#state}. After a crash it may be called
         * again.
         */
        public Builder atomic(String name, Handler handler) {
            return add(new ServedOperation(name, Commit.ATOMIC, handler, null));
        }

        /** Adds a ONCE operation that acts on hardware. If a crash interrupts it, its key stays UNKNOWN. */
        public Builder guarded(String name, Handler handler) {
            return add(new ServedOperation(name, Commit.GUARDED, handler, null));
        }

        /** Adds a ONCE operation that acts on hardware. If a crash interrupts it, the probe says what happened. */
        public Builder guarded(String name, Handler handler, Probe probe) {
            return add(new ServedOperation(name, Commit.GUARDED, handler, probe));
        }

        private Builder add(ServedOperation operation) {
            operations.add(operation);
            return this;
        }

        /**
         * A name that stays with this hardware, such as its serial number, whatever becomes of its address and its
         * journal. A host pins the first that it meets, and sends nothing to a device that states another.
         */
        public Builder identity(String name) {
            identity = Names.check("a device", name);
            return this;
        }

        /** How long the device remembers keys. The default is {@link Records#DURABLE}. */
        public Builder records(Records kind) {
            records = kind;
            return this;
        }

        /** The length of {@link State}: 256 by default, and at most 65,536. */
        public Builder stateBytes(int bytes) {
            stateBytes = bytes;
            return this;
        }

        /** The longest payload that is taken: 256 bytes by default, and at most 65,536. */
        public Builder maxPayload(int bytes) {
            maxPayload = bytes;
            return this;
        }

        /** The longest result that a handler may give: 256 bytes by default, and 8 to 65,536. */
        public Builder maxResult(int bytes) {
            maxResult = bytes;
            return this;
        }

        /**
         * How many streams the device serves at once: 16 by default. A stream keeps its place until a host retires it.
         */
        public Builder maxStreams(int streams) {
            maxStreams = streams;
            return this;
        }

        /** How many keys a stream remembers: 1,024 by default, and at most 65,536. */
        public Builder keysPerStream(int keys) {
            keysPerStream = keys;
            return this;
        }

        /** How many commands one stream may have accepted and not answered. */
        public Builder queueDepth(int commands) {
            queueDepth = commands;
            return this;
        }

        /** How many connections are served at once. */
        public Builder maxHosts(int connections) {
            maxHosts = connections;
            return this;
        }

        /**
         * Puts the hardware in its safe state. It runs on the device's thread for each halt, perhaps more than once, and
         * within {@code listen} if the device starts halted, and first of all if the server fails.
         */
        public Builder onHalt(Runnable action) {
            onHalt = action;
            return this;
        }

        /** Runs on the device's thread, once each time that no host has been heard for this long after one was. */
        public Builder onHostSilent(Duration silence, Runnable action) {
            hostSilence = silence;
            onHostSilent = action;
            return this;
        }

        /**
         * Takes what handlers, probes and actions throw, an {@link Error} as the cause of an {@link
         * java.util.concurrent.ExecutionException}. By default that is logged, and so is what the consumer throws.
         */
        public Builder onError(Consumer<Exception> consumer) {
            onError = consumer;
            return this;
        }

        /** Throws {@link IllegalArgumentException} for a limit that is out of range, or two operations of one name. */
        public DeviceDefinition build() {
            return new DeviceDefinition(
                    operations,
                    records,
                    stateBytes,
                    maxPayload,
                    maxResult,
                    maxStreams,
                    keysPerStream,
                    queueDepth,
                    maxHosts,
                    onHalt,
                    hostSilence,
                    onHostSilent,
                    onError,
                    identity);
        }
    }
}
