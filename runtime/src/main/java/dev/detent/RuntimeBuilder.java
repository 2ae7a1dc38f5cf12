package dev.detent;

import dev.detent.chronicle.ChronicleStore;
import dev.detent.client.JvmFlags;
import dev.detent.health.Stage;
import dev.detent.link.Transport;
import dev.detent.log.JournalOptions;
import dev.detent.log.OpenMode;
import dev.detent.log.Side;
import dev.detent.monitor.Monitor;
import dev.detent.monitor.Watchdog;
import dev.detent.store.Store;
import dev.detent.transport.LinkOptions;
import dev.detent.transport.StandardTransport;
import dev.detent.wal.Ledger;
import dev.detent.wal.Log;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.Set;
import java.util.function.Supplier;
import org.agrona.concurrent.IdleStrategy;
import org.jspecify.annotations.Nullable;

/**
 * The choices that a host and a device have in common. A builder is for one thread.
 *
 * @param <B> the builder that each method returns
 */
public abstract sealed class RuntimeBuilder<B extends RuntimeBuilder<B>> permits Detent.Builder, DeviceServer.Builder {
    boolean inline;
    boolean logged = true;

    @Nullable
    Supplier<IdleStrategy> idle;

    Supplier<Transport> transport = () -> new StandardTransport(LinkOptions.defaults());
    private @Nullable Environment environment;
    private boolean ownEnvironment;
    private @Nullable Watchdog watchdog;

    RuntimeBuilder() {
        JvmFlags.check();
    }

    /** Starts no thread for the state machine: it turns only while the application polls, or waits in a call. */
    public final B inline() {
        inline = true;
        return self();
    }

    /**
     * How the thread that turns the state machine waits when there is nothing to do. By default it spins for a moment,
     * and then blocks until a caller, a link, the journal or a timer has work for it.
     */
    public final B idle(Supplier<IdleStrategy> strategy) {
        idle = strategy;
        return self();
    }

    /** TLS and other options for the standard links. */
    public final B links(LinkOptions options) {
        transport = () -> new StandardTransport(options);
        return self();
    }

    /** Replaces the standard links. The runtime takes the transport over, and closes it. */
    public final B transport(Transport own) {
        return transports(() -> own);
    }

    /** Like {@link #transport}, with a new one for each runtime that is opened, as a standby needs for each term. */
    public final B transports(Supplier<Transport> maker) {
        transport = maker;
        return self();
    }

    /** Replaces the clocks, random numbers and journal threads, for a simulation. */
    public final B environment(Environment own) {
        environment = own;
        ownEnvironment = true;
        return self();
    }

    /**
     * Calls the hook about ten times a second while expected work finishes or none is expected, and not while anything is
     * stalled. It runs on the monitor's thread, and should not block.
     */
    public final B watchdog(Runnable feed) {
        return watchdog(feed, EnumSet.allOf(Stage.class));
    }

    /** Like {@link #watchdog(Runnable)}, and only a stall in one of these stages starves it. */
    public final B watchdog(Runnable feed, Set<Stage> stages) {
        watchdog = new Watchdog(feed, stages);
        return self();
    }

    final Monitor.Options watching(@Nullable Store store) {
        Path folder = store instanceof ChronicleStore ? Path.of(store.location()) : null;
        boolean simulated = inline && ownEnvironment;
        return new Monitor.Options(
                folder, watchdog, simulated, logged && !simulated, environment().clock());
    }

    final Environment environment() {
        if (environment == null) {
            environment = Environment.system();
        }
        return environment;
    }

    final Log openLog(Store store, Side side, OpenMode mode, JournalOptions options, Ledger live) {
        Environment machine = environment();
        return Log.open(store, side, mode, options, live, machine.wallClock(), machine.random());
    }

    abstract B self();
}
