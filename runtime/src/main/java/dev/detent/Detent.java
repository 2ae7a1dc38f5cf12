package dev.detent;

import dev.detent.api.Key;
import dev.detent.api.OutcomeHandler;
import dev.detent.api.Reason;
import dev.detent.api.Result;
import dev.detent.api.Settings;
import dev.detent.chronicle.ChronicleStore;
import dev.detent.client.Host;
import dev.detent.client.Library;
import dev.detent.driver.Driver;
import dev.detent.engine.DeviceSession;
import dev.detent.engine.Lines;
import dev.detent.health.Counter;
import dev.detent.health.Health;
import dev.detent.ledger.HostLedger;
import dev.detent.ledger.Origin;
import dev.detent.limits.Limits;
import dev.detent.limits.Names;
import dev.detent.link.Address;
import dev.detent.link.CallerId;
import dev.detent.log.JournalStore;
import dev.detent.log.OpenMode;
import dev.detent.log.Side;
import dev.detent.monitor.Counters;
import dev.detent.monitor.TurnClock;
import dev.detent.protocol.Announcement;
import dev.detent.protocol.DialInTransport;
import dev.detent.protocol.Drivers;
import dev.detent.protocol.LineContext;
import dev.detent.store.Lease;
import dev.detent.store.Store;
import dev.detent.wal.Log;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/**
 * A host: it sends commands to devices, never runs an intent twice, and says truthfully what became of each.
 *
 * <p>Any thread may use it and all that it hands out. It owns its journal folder until it is closed. Methods that are
 * not said to be free of waiting take one round trip to the engine, and throw {@link IllegalStateException} once it is
 * closed.
 */
public final class Detent implements AutoCloseable {
    final Host host;
    final Settings settings;
    private final Counters counters;
    private final Drivers drivers;
    private final DialInTransport dialIn;
    private final Inbox inbox;
    private final boolean created;
    private final Lease lease;
    private final Supplier<String> journalTrouble;
    private volatile @Nullable OperatorService operatorService;

    private Detent(Host host, LineContext context, DialInTransport dialIn, Log log) {
        this.host = host;
        this.dialIn = dialIn;
        settings = context.settings();
        counters = context.counters();
        drivers = context.drivers();
        created = log.created();
        lease = log.lease();
        journalTrouble = log::trouble;
        inbox = new Inbox(host);
    }

    /** Opens an existing journal with the defaults. A missing one is an error: it would have forgotten every key. */
    public static Detent open(Path journal) {
        return builder().open(journal, OpenMode.OPEN);
    }

    /** Makes a new journal with the defaults. An existing one is an error. */
    public static Detent create(Path journal) {
        return builder().open(journal, OpenMode.CREATE);
    }

    /** Opens a journal with the defaults, or makes it. A wrong path then starts with no memory of any key. */
    public static Detent openOrCreate(Path journal) {
        return builder().open(journal, OpenMode.OPEN_OR_CREATE);
    }

    /** For anything but the defaults. */
    public static Builder builder() {
        return new Builder();
    }

    /** Whether opening made the journal. */
    public boolean created() {
        return created;
    }

    /**
     * Whether the journal is surely this host's, and can be reached. That is always so for one in a folder. Otherwise
     * commands are refused, until the database is back or the host turns out to be {@linkplain #isDeposed deposed}. Does
     * not wait.
     */
    public boolean ownsJournal() {
        return lease.trouble().isEmpty();
    }

    /**
     * Whether another host has taken the journal, or its database has lost what this one wrote. It then sends no command
     * ever again, and says NOT_EXECUTED of no ONCE key: close it. Does not wait.
     */
    public boolean isDeposed() {
        return lease.isLost();
    }

    /** What has failed here and need not fail in a successor. A folder's disk would, so its host stays, for halts. */
    Optional<String> reasonToResign() {
        Reason obstacle = host.obstacle();
        if (obstacle == Reason.JOURNAL_FAILED && lease != Lease.PERMANENT) {
            return Optional.of(journalTrouble.get());
        }
        return obstacle == Reason.ENGINE_FAILED ? Optional.of(obstacle.explanation()) : Optional.empty();
    }

    /**
     * Starts to connect to a device, and to settle what the journal has in doubt on it. The name is its identity in the
     * journal. A retired device stays retired, whatever the address, until {@link Device#reinstate} is called.
     *
     * @throws IllegalArgumentException if the journal knows the name at another address, or the address by another name
     */
    public Device device(String name, String address) {
        return open(name, address, false);
    }

    /** Like {@link #device(String, String)}, for a device that {@linkplain #listen dials in} under this name. */
    public Device device(String name) {
        return device(name, CallerId.addressOf(name).toString());
    }

    /**
     * Starts to take the connections of devices that dial in. It admits those that the journal knows, or that the application
     * opens, at the address {@code dial-in:NAME}. Off loopback it needs TLS, and a device's certificate decides its name.
     *
     * @throws java.io.UncheckedIOException if the address cannot be had
     */
    public DeviceListener listen(String address) {
        return listen(address, Announcement.READER, null);
    }

    /**
     * Like {@link #listen(String)}, and asks the application about each name that the journal has not seen. One that it admits
     * is opened as by {@link #device(String)}. It is asked about one name at a time, beside the engine, and may use this host.
     */
    public DeviceListener listen(String address, Predicate<String> admits) {
        return listen(address, Announcement.READER, Objects.requireNonNull(admits));
    }

    /** Like {@link #listen(String)}, for devices of another protocol, which say in their own way who they are. */
    public DeviceListener listenFor(CallerId callers, String address) {
        return listen(address, Objects.requireNonNull(callers), null);
    }

    private DeviceListener listen(String address, CallerId callers, @Nullable Predicate<String> admits) {
        return new DeviceListener(host, dialIn, counters, Address.parse(address), callers, admits);
    }

    /**
     * Like {@link #device(String, String)}, for a device that may have a new address. If it is not the same hardware,
     * keys can run on both.
     */
    public Device movedDevice(String name, String address) {
        return open(name, address, true);
    }

    private Device open(String name, String address, boolean moved) {
        Names.check("a device", name);
        Address parsed = Address.parse(address);
        DeviceSession session = host.query(engine -> {
            DeviceSession known = engine.directory().findDevice(name);
            return known != null && known.device().retired()
                    ? known
                    : engine.directory().open(name, parsed, moved);
        });
        return new Device(host, session, inbox);
    }

    /** The name and address of every device in the journal that is not retired. */
    public Map<String, String> devices() {
        return host.query(engine -> engine.directory().addresses());
    }

    /** The clock that deadlines are on: {@link System#nanoTime}, except in a simulation. */
    public long nowNs() {
        return host.nowNs();
    }

    /** Polls the inbox that streams deliver to unless they are given another. See {@link Inbox#poll}. */
    public int poll(OutcomeHandler handler) {
        return inbox.poll(handler);
    }

    /** An inbox for a thread that wants only its own outcomes. See {@link CommandStream#deliveringTo}. */
    public Inbox newInbox() {
        return new Inbox(host);
    }

    /**
     * Ends the wait for a command, without waiting or allocating: NOT_EXECUTED if nothing was sent, else UNKNOWN. A
     * command that has already ended is left as it is.
     */
    public void cancel(long ticket) {
        host.cancel(ticket, false);
    }

    /**
     * Asks the device to cancel a command, without waiting or allocating. If it has not started, it ends NOT_EXECUTED
     * and never will. If it is running, it is asked to stop, and ends with what it did. If it has finished, its result
     * stands.
     */
    public void cancelOnDevice(long ticket) {
        host.cancel(ticket, true);
    }

    /** {@link CommandStream#pollResolutions} for every stream in the journal. This one always waits and allocates. */
    public int pollResolutions(OutcomeHandler handler) {
        return host.pollNews(null, handler);
    }

    /**
     * Hands the listener all that {@link #pollResolutions} would, as it comes, beginning with what is waiting. It is called
     * on a thread of its own, and may wait or call this host. A result on which it throws comes again a second later,
     * marked as redelivered.
     *
     * @throws IllegalStateException if this host already has a listener
     */
    public void onResolution(OutcomeHandler listener) {
        host.listenForResolutions(Objects.requireNonNull(listener, "listener"));
    }

    /** Every key that is UNKNOWN and has not been settled, on any device, from this run or an earlier one. */
    public List<Result> unknowns() {
        return host.query(engine -> engine.unknowns().list());
    }

    /** {@link CommandStream#lookup}, without connecting to the device. */
    public Optional<Result> lookup(String device, String stream, Key key) {
        // Here, and not on the engine, which takes any surprise for a broken invariant.
        Objects.requireNonNull(key, "key");
        return host.query(engine -> Optional.ofNullable(engine.directory().findStream(device, stream)))
                .flatMap(session -> host.submitter(session).lookup(key));
    }

    /** {@link CommandStream#resolve}, without connecting to the device. */
    public void resolve(Finding finding) {
        new Resolver(host).record(finding);
    }

    /**
     * Whether the journal may have lost records: it was repaired, restored or replaced, it met a power cut that it did
     * not guard against, or another journal has used one of its streams. Until {@link #acknowledgeJournalGap}, a ONCE
     * key is NOT_EXECUTED only on the word of a device with durable records, and is not sent to any other.
     */
    public boolean hasJournalGap() {
        return host.query(engine -> engine.unknowns().hasGap());
    }

    /** Says that every intent from before the gap has been accounted for, and will not be submitted if it ran. */
    public void acknowledgeJournalGap() {
        host.runDurably(engine -> engine.unknowns().acknowledgeGap());
    }

    /** Why every command is refused just now, whatever its device: as when the disk is full. Does not wait. */
    public Optional<Reason> obstacle() {
        return Optional.ofNullable(host.obstacle());
    }

    /** One count since this host was opened. Does not wait. */
    public long counter(Counter counter) {
        return counters.get(counter);
    }

    /** Every counter, and what is stalled. It does not wait for the engine, so it works when that is stuck. */
    public Health health() {
        return host.health();
    }

    /**
     * Refuses new commands, gives live ones {@link Settings#closeWithin} to finish, and ends the rest. Outcomes can
     * still be polled afterwards; those of ONCE commands that were not polled before are redelivered at the next start.
     */
    @Override
    public void close() {
        CloseHelper.closeAll(host, drivers, operatorService);
    }

    /**
     * Opens hosts. It starts from the defaults: a thread for the engine, and a journal that survives power cuts. It is
     * for one thread, and the caller closes each host that it opens.
     */
    public static final class Builder extends RuntimeBuilder<Builder> {
        private Settings settings = Settings.defaults();

        private final List<Driver> drivers = new ArrayList<>();
        private @Nullable WarmUp warmUp;
        private boolean replacing;

        private Builder() {
            Library.DISRUPTOR.check();
        }

        /** Limits and policies, in place of {@link Settings#defaults}. */
        public Builder settings(Settings own) {
            settings = own;
            return this;
        }

        /** Adds a driver. For its schemes it takes the place of one on the class path, or a standard one. */
        public Builder driver(Driver own) {
            drivers.add(Objects.requireNonNull(own));
            return this;
        }

        /**
         * Makes {@code open} first spend about this long on compiling the path of a command, so that the first real
         * ones are as fast as later ones. The commands go from a scratch host to a scratch device, whose journals are
         * in {@code java.io.tmpdir} and are deleted afterwards. None reaches this host's journal, counters or devices.
         *
         * @param address one like those that will be used. It is not dialled: only its kind of link counts.
         */
        public Builder warmUp(String address, Duration duration) {
            warmUp = new WarmUp(Address.parse(address), Limits.check("the warm-up", duration));
            return this;
        }

        /**
         * Says that a journal which {@code open} makes takes the place of one that was lost. It then {@linkplain
         * Detent#hasJournalGap has a gap}, so no key that the lost one ran is reported as not executed.
         */
        public Builder replacingLostJournal() {
            replacing = true;
            return this;
        }

        /** Throws {@link dev.detent.log.JournalException}, with the cause and the remedy, if it cannot be opened. */
        public Detent open(Path journal, OpenMode mode) {
            return open(ChronicleStore.at(journal), mode);
        }

        /** Like {@link #open(Path, OpenMode)}, but if another process has the journal, it waits until that lets go. */
        public Detent openWhenFree(Path journal, OpenMode mode) throws InterruptedException {
            return Standby.openWhenFree(now -> open(journal, now), mode, cause -> warmUpOnce());
        }

        /** Like {@link #open(JournalStore, OpenMode)}, but it waits while the journal has an owner, or its database is away. */
        public Detent openWhenFree(JournalStore store, OpenMode mode) throws InterruptedException {
            return Standby.openWhenFree(now -> open(store, now), mode, cause -> warmUpOnce());
        }

        /** Returns at once, and opens a host as soon as the journal is free. The builder must not be changed afterwards. */
        public Standby standBy(Path journal, OpenMode mode, Standby.Listener listener) {
            return new Standby(now -> open(journal, now), this::warmUpOnce, mode, listener);
        }

        /**
         * Returns at once, and opens a host whenever the journal is free. The builder must not be changed afterwards. A
         * {@link #transport} of the application's own serves only the first host, which closes it: use {@link #transports}.
         */
        public Standby standBy(JournalStore store, OpenMode mode, Standby.Listener listener) {
            return new Standby(now -> open(store, now), this::warmUpOnce, mode, listener);
        }

        /** Opens a journal anywhere: in a database, or in a simulation. */
        public Detent open(JournalStore journal, OpenMode mode) {
            Store store = Store.of(journal);
            Environment machine = environment();
            HostLedger ledger = new HostLedger();
            Log log = openLog(store, Side.HOST, mode, settings.journal(), ledger);
            TurnClock clock = new TurnClock(machine.clock(), machine.wallClock());
            DialInTransport links = null;
            try {
                links = new DialInTransport(transport.get(), clock);
                machine.background().accept(log);
                warmUpOnce();
                LineContext context = new LineContext(
                        machine.random().getAsLong(),
                        settings,
                        links,
                        clock,
                        new Counters(),
                        new SplittableRandom(machine.random().getAsLong()),
                        log.lease(),
                        Lines.drivers(drivers, watching(store).logged()));
                Host.Threading threading = new Host.Threading(inline, idle, machine.clock());
                // A crash can come between a journal's creation and its first record.
                boolean isNew = log.hasFirstEpoch() && ledger.acceptedEpoch() == 0;
                Origin origin = !isNew ? Origin.EXISTING : replacing ? Origin.REPLACEMENT : Origin.NEW;
                Host host = new Host(context, log, origin, ledger, threading, watching(store));
                Detent detent = new Detent(host, context, links, log);
                FolderMailbox.of(store)
                        .ifPresent(mailbox -> detent.operatorService = new OperatorService(host, mailbox));
                return detent;
            } catch (RuntimeException e) {
                CloseHelper.quietCloseAll(links, log);
                throw e;
            }
        }

        /** A standby does it while it waits, so that it does not hold up a takeover. */
        private void warmUpOnce() {
            if (warmUp != null) {
                warmUp.run(threadedAlike(), settings.journal().durability());
                warmUp = null;
            }
        }

        private Builder threadedAlike() {
            Builder scratch = new Builder();
            scratch.inline = inline;
            scratch.idle = idle;
            scratch.logged = false;
            return scratch;
        }

        @Override
        Builder self() {
            return this;
        }
    }
}
