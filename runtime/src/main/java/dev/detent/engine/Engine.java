package dev.detent.engine;

import dev.detent.api.Reason;
import dev.detent.hotpath.ReadyQueue;
import dev.detent.ledger.HostLedger;
import dev.detent.ledger.Origin;
import dev.detent.monitor.SuspendDetector;
import dev.detent.monitor.TurnClock;
import dev.detent.protocol.LineContext;
import dev.detent.store.Lease;
import dev.detent.wal.Journal;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The host's state machine, as its one thread sees it. The methods of a turn come first, in the order of a turn. */
public final class Engine {
    /** The monotonic clock counts at least this much of a suspend. */
    public static final long LEAST_SUSPEND_NS = SuspendDetector.INTERVAL_NS;

    private final TurnClock clock;
    private final HostJournal journal;
    private final Timers timers = new Timers();
    private final SuspendDetector suspends;
    private final CommandTable commands;
    private final OperationTable operations;
    private final Outcomes outcomes;
    private final Consumer<Command> application;
    private final Queue<Runnable> recoveryActions = new ConcurrentLinkedQueue<>();
    private final SystemAction systemAction;
    private final Lines lines;
    private final Directory directory;
    private final Unknowns unknowns;

    /** The streams that may have something to send, and the connections that have gathered something. */
    private final ReadyQueue<StreamSession> ready = new ReadyQueue<>();

    private final ReadyQueue<Connection> unflushed = new ReadyQueue<>();
    private @Nullable KeyTable lastFilled;
    private volatile boolean haltRequested;
    private long allMissedNs;

    /**
     * Takes over a ledger that the journal has just been replayed into.
     *
     * @param application takes each command at its terminal outcome, with its followers, until it is {@linkplain #onReturned returned}
     */
    public Engine(LineContext host, Journal log, Origin origin, HostLedger ledger, Consumer<Command> application) {
        this.application = application;
        clock = host.clock();
        journal = new HostJournal(host, log, origin, ledger);
        commands = new CommandTable(host.settings().liveCommands());
        EngineContext context = new EngineContext(
                host.instance(), host.settings(), clock, host.counters(), host.random(), journal, timers, commands);
        suspends = new SuspendDetector(clock);
        operations = new OperationTable(journal);
        LeaseWatch lease = new LeaseWatch(context);
        boolean leased = log.lease() != Lease.PERMANENT;
        Consumer<Command> withhold = lease::withholdNotExecuted;
        outcomes = new Outcomes(context, leased ? withhold.andThen(application) : application);
        Budgets budgets = new Budgets(context);
        systemAction = new SystemAction(context, budgets, recoveryActions, timers.add(this::pollSystemAction));
        Supervisor.Recovery recovery = new Supervisor.Recovery(budgets, systemAction, recoveryActions);
        lines = new Lines(host);
        directory = new Directory(context, lines, recovery, outcomes, ready, unflushed);
        unknowns = new Unknowns(context, directory, operations, lease);
        if (leased) {
            timers.add(() -> lease.onTime(directory.devices())).fireBy(clock.nowNs());
        }
        journal.flush();
    }

    /** Takes back these places of a command's run, whose outcomes the application has had or whose callbacks threw. */
    public void onReturned(int command, int fromPlace, int toPlace, boolean taken) {
        outcomes.onReturned(commands.get(command), fromPlace, toPlace, taken);
    }

    /** Records the last turn's successes and frees what was returned. Nothing below may come before it in a turn. */
    public void catchUp() {
        outcomes.catchUp();
    }

    /** Only more of this may come before {@link #finishArrivals}. The caller keeps the live commands within the settings' limit. */
    public void accept(StreamSession stream, Arrival arrival) {
        outcomes.onAccepted();
        if (!stream.follow(arrival)) {
            Command command = commands.take();
            command.prepare(stream.stream(), arrival);
            operations.identify(command);
            stream.accept(command);
        }
    }

    /** Writes each stream's new intents as a run. */
    public void finishArrivals() {
        outcomes.notePeak();
        for (int i = 0; i < ready.size(); i++) {
            StreamSession stream = ready.get(i);
            if (stream.finishArrivals() && stream.keys().isFull()) {
                lastFilled = stream.keys();
            }
        }
    }

    /** Ends the wait for a command, or leaves it to the device to decide. One that has ended is left as it is. */
    public void cancel(long ticket, boolean onDevice) {
        Command command = commands.live(ticket);
        if (command != null) {
            directory.sessionOf(command.hostStream()).cancel(command, onDevice);
        }
    }

    /** Journals what has gathered, and sends what can go. Halts go first. Returns the number of requests. */
    public int send() {
        if (haltRequested) {
            haltRequested = false;
            for (int i = 0; i < directory.devices().size(); i++) {
                directory.devices().get(i).takeHaltRequests();
            }
        }
        long missedNs = suspends.missedNs();
        if (missedNs != 0) {
            allMissedNs += missedNs;
            directory.streams().forEach(stream -> stream.onTimeMissed(missedNs));
        }
        journal.write();
        for (int turns = ready.size(); turns > 0; turns--) {
            ready.take().send();
        }
        int requests = 0;
        for (int turns = unflushed.size(); turns > 0; turns--) {
            requests += unflushed.take().flush();
        }
        // The journal's upkeep comes last, while the device is at work.
        journal.commit();
        return requests;
    }

    /** What drivers have reported comes first, like the answers on links. */
    public int fireTimers() {
        return lines.poll() + timers.fire(clock.nowNs());
    }

    /** For a turn with no other work: makes room in a window that has just filled. Returns how much there was to do. */
    public int forgetAhead() {
        KeyTable keys = lastFilled;
        if (keys == null) {
            return 0;
        }
        lastFilled = null;
        return keys.forgetAhead() ? 1 : 0;
    }

    /** Whether {@link #send} has anything to try. */
    public boolean wantsToSend() {
        return !ready.isEmpty() || !unflushed.isEmpty();
    }

    /** After a turn with no work: when the next is needed, if no caller, link or journal has news before then. */
    public long nextDueNs() {
        return Math.min(journal.nextDueNs(), timers.nextDueNs());
    }

    /** How much time the clock has missed so far, while the machine was suspended. */
    public long missedNs() {
        return allMissedNs;
    }

    /** Any thread may ask for a command whose index it has had through a ring. */
    public Command command(int index) {
        return commands.get(index);
    }

    public Directory directory() {
        return directory;
    }

    public Unknowns unknowns() {
        return unknowns;
    }

    /** Why the journal lets no command in, or null. */
    public @Nullable Reason obstacle() {
        return journal.obstacle();
    }

    /** For any thread. From now on the device's streams refuse all but READ, and the next turn tells the device. */
    public void halt(DeviceSession device) {
        device.requestHalt();
        haltRequested = true;
    }

    /** For any thread. Returns the task for the engine's thread that lifts the halts asked for until now. */
    public Runnable resumption(DeviceSession device) {
        return device.resumption();
    }

    public void recover(DeviceSession device) {
        device.recover();
    }

    /** Takes whatever answers next at the device's address for the device. */
    public void replace(DeviceSession device) {
        device.replace();
    }

    public void resumeRecipe(StreamSession stream) {
        stream.resumeRecipe();
    }

    /** For any thread but a dedicated engine's. The application's next recovery action that is to run, or null. */
    public @Nullable Runnable takeRecoveryAction() {
        return recoveryActions.poll();
    }

    private long pollSystemAction() {
        if (systemAction.pollForEnd()) {
            directory.devices().forEach(DeviceSession::onSystemActionEnded);
        }
        return TurnClock.NEVER;
    }

    /** Whether there are live commands, or a halt on its way to a device. */
    public boolean hasUnfinishedWork() {
        return haltRequested
                || journal.index().isWriting()
                || directory.devices().stream().anyMatch(DeviceSession::hasUnfinishedWork);
    }

    /** Ends whatever is still live. */
    public void stop() {
        directory.streams().forEach(stream -> stream.endAll(Reason.CLOSED));
    }

    /** After a broken invariant, in place of {@link #accept} or after it has thrown: keeps a command for {@link #abandonAll}. */
    public void acceptToAbandon(StreamSession stream, Arrival arrival) {
        if (commands.holderOf(arrival.ticket()) == null) {
            commands.take().prepare(stream.stream(), arrival);
        }
    }

    /** After a broken invariant: ends every live command as UNKNOWN, without trusting or changing any other state. */
    public void abandonAll() {
        for (int index = 0; index < commands.size(); index++) {
            Command command = commands.get(index);
            if (command.owesOutcome()) {
                command.abandon();
                command.onPublished();
                application.accept(command);
            }
        }
    }
}
