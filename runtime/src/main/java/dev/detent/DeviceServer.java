package dev.detent;

import dev.detent.api.Backoff;
import dev.detent.api.Settings;
import dev.detent.chronicle.ChronicleStore;
import dev.detent.client.AgentThread;
import dev.detent.client.BlockingIdleStrategy;
import dev.detent.client.MonitorAgent;
import dev.detent.endpoint.Endpoint;
import dev.detent.endpoint.HostDialer;
import dev.detent.handler.DeviceDefinition;
import dev.detent.handler.Records;
import dev.detent.health.Counter;
import dev.detent.health.Health;
import dev.detent.ledger.DeviceLedger;
import dev.detent.ledger.ForgetfulJournal;
import dev.detent.limits.Limits;
import dev.detent.limits.Names;
import dev.detent.link.Address;
import dev.detent.link.CallerId;
import dev.detent.link.Listener;
import dev.detent.link.Transport;
import dev.detent.log.JournalOptions;
import dev.detent.log.JournalStore;
import dev.detent.log.OpenMode;
import dev.detent.log.Side;
import dev.detent.monitor.Board;
import dev.detent.monitor.Counters;
import dev.detent.monitor.LoopSource;
import dev.detent.monitor.Monitor;
import dev.detent.monitor.SuspendDetector;
import dev.detent.monitor.TurnClock;
import dev.detent.protocol.FrameSizes;
import dev.detent.store.Store;
import dev.detent.wal.Journal;
import dev.detent.wal.Log;
import java.lang.System.Logger.Level;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/**
 * Serves a {@link DeviceDefinition} to hosts, so that each key takes effect at most once. It owns its journal and its
 * links until it is closed.
 *
 * <p>Handlers run on its one thread, which keeps the JVM alive until then. An inline server has no thread, and one
 * thread of the application calls {@link #poll} and {@link #close}. Any thread may call the other methods.
 */
public final class DeviceServer implements AutoCloseable {
    private static final long INTERRUPT_AFTER_MILLIS = 2000;
    private static final long GIVE_UP_AFTER_MILLIS = 1000;

    /**
     * How it meets its hosts.
     *
     * @param name what it dials them as, or null if it listens at the one address
     */
    private record Contact(
            List<Address> addresses, @Nullable String name, Duration heartbeat) {}

    private final TurnClock clock;
    private final Counters counters = new Counters();
    private final Transport transport;
    private final Journal journal;
    private final Endpoint endpoint;
    private final String address;
    private final @Nullable HostDialer dialer;

    /** Under a slow heartbeat, a host cannot tell from the silence that this machine has slept. */
    private final @Nullable SuspendDetector suspends;

    private final MonitorAgent monitorAgent;
    private final @Nullable AgentThread thread;
    private final @Nullable BlockingIdleStrategy blocking;
    private final AtomicBoolean closing = new AtomicBoolean();
    private final CompletableFuture<Boolean> ended = new CompletableFuture<>();
    private volatile boolean released;
    private boolean interruptHeld;

    private DeviceServer(Builder builder, Contact contact, Transport transport, Journal journal, DeviceLedger ledger) {
        Environment machine = builder.environment();
        this.transport = transport;
        this.journal = journal;
        clock = new TurnClock(machine.clock(), machine.wallClock());
        suspends = contact.heartbeat.isZero() ? null : new SuspendDetector(clock);
        long bootId = machine.random().getAsLong();
        boolean mayLackRecords = journal instanceof Log log && ledger.mayLackRecordsOf(log);
        endpoint = new Endpoint(
                builder.definition,
                bootId,
                clock,
                counters,
                journal,
                ledger,
                mayLackRecords,
                this::holdInterrupt,
                this::wake);
        if (journal instanceof Log log) {
            // A boot is stored before any host hears of it, so one that the journal lacks shows a rollback.
            log.flush();
            machine.background().accept(log);
        }
        blocking = builder.inline || builder.idle != null
                ? null
                : BlockingIdleStrategy.on(transport, clock::read, this::nextDueNs);
        journal.onProgress(this::wake);
        endpoint.askForHeartbeat(contact.heartbeat);
        if (contact.name == null) {
            dialer = null;
            address = listen(contact.addresses.get(0), builder.definition);
        } else {
            dialer = endpoint.newDialer(transport, contact.addresses, contact.name, builder.redial, machine.random());
            address = CallerId.addressOf(contact.name).toString();
        }
        Monitor.Options watching = builder.watching(builder.store);
        List<Board.Source> sources = List.of(new LoopSource(Side.DEVICE, counters, journal, () -> true));
        Monitor monitor = new Monitor(watching, counters, Settings.defaults().stallAfter(), sources);
        monitorAgent = new MonitorAgent(monitor, watching.simulated(), () -> null);
        returnInterrupt();
        thread = builder.inline
                ? null
                : new AgentThread(
                        "detent-device",
                        false,
                        this::turn,
                        builder.idle == null ? Objects.requireNonNull(blocking) : builder.idle.get(),
                        this::fail);
    }

    private String listen(Address at, DeviceDefinition definition) {
        Listener listener = transport.listen(at, endpoint::accept);
        // A result that the link cannot carry would leave a command that ran UNKNOWN for ever.
        int resultRoom = FrameSizes.resultRoom(listener.maxSendLength());
        Limits.check("maxResult at " + at, definition.maxResult(), 0, resultRoom);
        return listener.address().toString();
    }

    /** The first step towards serving this device. */
    public static Builder builder(DeviceDefinition definition) {
        return new Builder(definition);
    }

    /** The address that a host opens it at: with the port that was picked if 0 was asked for, or {@code dial-in:NAME}. */
    public String address() {
        return address;
    }

    /** Why a device that dials has no host just now, or nothing. Any thread may ask. */
    public String trouble() {
        return dialer == null ? "" : dialer.trouble();
    }

    /** Whether starting made the journal. */
    public boolean created() {
        return journal instanceof Log log && log.created();
    }

    /** Takes one turn of an inline server, without waiting or allocating, and returns how much there was to do. */
    public int poll() {
        if (thread != null) {
            throw new IllegalStateException("only an inline server is polled");
        }
        int work = turn();
        monitorAgent.afterTurn(clock);
        returnInterrupt();
        return work;
    }

    /** An interrupt that one handler leaves behind would fail the next one's waits. */
    private void holdInterrupt() {
        if (Thread.interrupted()) {
            interruptHeld = true;
        }
    }

    /** For callbacks that ran on the application's thread, whose interrupt it is. */
    private void returnInterrupt() {
        if (interruptHeld) {
            interruptHeld = false;
            Thread.currentThread().interrupt();
        }
    }

    private void wake() {
        if (blocking != null) {
            blocking.wake();
        }
    }

    private long nextDueNs() {
        return Math.min(endpoint.nextDueNs(), dialer == null ? TurnClock.NEVER : dialer.nextDueNs());
    }

    private int turn() {
        if (released) {
            return 0;
        }
        try {
            clock.read();
            if (suspends != null) {
                clock.onSlept(suspends.missedNs());
            }
            counters.increment(Counter.TURNS);
            return transport.poll() + endpoint.doWork() + (dialer == null ? 0 : dialer.doWork());
        } catch (RuntimeException | Error e) {
            fail(e);
            throw e;
        }
    }

    /** The state is suspect. No halt can reach the hardware any more, and hosts must stop waiting for it. */
    private void fail(Throwable cause) {
        if (released) {
            return;
        }
        try {
            endpoint.haltHardware();
            release();
        } finally {
            ended.completeExceptionally(cause);
        }
    }

    /** One count since this server started. Any thread may ask. */
    public long counter(Counter counter) {
        return counters.get(counter);
    }

    /** Every counter, and what is stalled. Any thread may ask, also while a handler blocks. */
    public Health health() {
        return monitorAgent.health();
    }

    /** Waits until the server is closed. Throws {@link java.util.concurrent.CompletionException} if it has failed. */
    public void join() {
        ended.join();
    }

    /**
     * Rejects the commands that have not started, asks running ones to stop, and flushes the journal. One that has not
     * finished by then is in doubt at the next start, as after a crash. A handler that blocks is interrupted after two
     * seconds, and a second later this returns without it: the server then finishes closing when the handler returns.
     */
    @Override
    public void close() {
        if (closing.getAndSet(true)) {
            return;
        }
        if (thread == null || stops(thread)) {
            shutDown();
            return;
        }
        // The journal stays locked meanwhile, or the next server could clear a key that the handler still acts on.
        Thread closer = new Thread(
                () -> {
                    thread.stop(0);
                    shutDown();
                },
                "detent-device-close");
        closer.setDaemon(!thread.isCurrent());
        closer.start();
        if (!thread.isCurrent()) {
            ended.complete(true);
        }
    }

    private static boolean stops(AgentThread thread) {
        if (thread.stop(INTERRUPT_AFTER_MILLIS)) {
            return true;
        }
        if (!thread.isCurrent()) {
            System.getLogger("dev.detent").log(Level.WARNING, "a handler is holding up close, and is interrupted");
            thread.interrupt();
        }
        return thread.stop(GIVE_UP_AFTER_MILLIS);
    }

    private void shutDown() {
        try {
            if (!released) {
                endpoint.shutDown();
            }
        } finally {
            release();
            CloseHelper.quietClose(monitorAgent);
            ended.complete(true);
        }
    }

    private void release() {
        if (!released) {
            released = true;
            CloseHelper.quietCloseAll(transport, journal);
        }
    }

    /**
     * Starts a server, which the caller closes. It is for one thread. A device with durable records, which is the
     * default, needs a journal; any other must not have one.
     */
    public static final class Builder extends RuntimeBuilder<Builder> {
        private static final Duration DIALLING_HEARTBEAT = Duration.ofSeconds(30);
        private static final Duration SLOWEST_HEARTBEAT = Duration.ofHours(1);

        private final DeviceDefinition definition;
        private @Nullable Duration heartbeat;
        private Backoff redial = new Backoff(Integer.MAX_VALUE, Duration.ofSeconds(1), Duration.ofMinutes(1));
        private JournalOptions options = JournalOptions.defaults();
        private @Nullable Store store;
        private OpenMode mode = OpenMode.OPEN;

        private Builder(DeviceDefinition definition) {
            this.definition = definition;
        }

        /** The folder in which the device keeps its records and its state. */
        public Builder journal(Path folder, OpenMode openMode) {
            return journal(ChronicleStore.at(folder), openMode);
        }

        /** Like {@link #journal(Path, OpenMode)}, for a journal anywhere. */
        public Builder journal(JournalStore own, OpenMode openMode) {
            store = Store.of(own);
            mode = openMode;
            return this;
        }

        /** What the journal survives, and how much history it keeps. */
        public Builder journalOptions(JournalOptions own) {
            options = own;
            return this;
        }

        /**
         * Asks hosts to ping an idle connection only this often, to save a metered link or a battery. By default a device
         * that listens leaves that to the host, and one that dials asks for 30 s, or less if its silence hook needs that.
         */
        public Builder heartbeat(Duration interval) {
            Limits.check("the heartbeat", interval);
            if (interval.compareTo(SLOWEST_HEARTBEAT) > 0) {
                throw new IllegalArgumentException("the heartbeat can be at most an hour, not " + interval);
            }
            if (interval.multipliedBy(2).compareTo(definition.hostSilence()) > 0) {
                throw new IllegalArgumentException("a heartbeat of " + interval + " would set off the silence hook, at "
                        + definition.hostSilence() + ": ask for half of that at most");
            }
            heartbeat = interval;
            return this;
        }

        /**
         * A device that dials waits for a random time below a limit before it dials again. The limit doubles from the first to
         * the longest, by default from a second to a minute.
         */
        public Builder redial(Duration first, Duration longest) {
            redial = new Backoff(Integer.MAX_VALUE, first, longest);
            return this;
        }

        /** Opens the journal, probes what a crash left in doubt, and starts to serve. */
        public DeviceServer listen(String address) {
            return start(new Contact(
                    List.of(Address.parse(address)), null, Objects.requireNonNullElse(heartbeat, Duration.ZERO)));
        }

        /**
         * Like {@link #listen}, for a device that hosts cannot reach. It dials a host that {@linkplain Detent#listen
         * listens}, and dials again whenever the connection is lost. Over TLS, the name must be its certificate's common name.
         *
         * @param standbys are tried in turn with the first, for as long as none greets it
         */
        public DeviceServer dial(String name, String host, String... standbys) {
            Names.check("a device", name);
            List<Address> hosts = Stream.concat(Stream.of(host), Stream.of(standbys))
                    .map(Address::parse)
                    .toList();
            Duration usual = Collections.min(
                    List.of(DIALLING_HEARTBEAT, definition.hostSilence().dividedBy(4)));
            return start(new Contact(hosts, name, Objects.requireNonNullElse(heartbeat, usual)));
        }

        private DeviceServer start(Contact contact) {
            if ((definition.records() == Records.DURABLE) != (store != null)) {
                throw new IllegalStateException(
                        store == null
                                ? "a device with durable records needs a journal: give it one, or choose other records"
                                : "only a device with durable records can have a journal");
            }
            DeviceLedger ledger = new DeviceLedger();
            Transport links = transport.get();
            Journal journal = null;
            try {
                contact.addresses.forEach(links::check);
                journal = store == null
                        ? new ForgetfulJournal(environment().random().getAsLong())
                        : openLog(store, Side.DEVICE, mode, options, ledger);
                return new DeviceServer(this, contact, links, journal, ledger);
            } catch (RuntimeException | Error e) {
                CloseHelper.quietCloseAll(links, journal);
                throw e;
            }
        }

        @Override
        Builder self() {
            return this;
        }
    }
}
