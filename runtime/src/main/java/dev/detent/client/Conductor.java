package dev.detent.client;

import dev.detent.api.Reason;
import dev.detent.engine.Arrival;
import dev.detent.engine.Command;
import dev.detent.engine.Engine;
import dev.detent.engine.StreamSession;
import dev.detent.health.Counter;
import dev.detent.hotpath.ReadyQueue;
import dev.detent.ledger.HostLedger;
import dev.detent.ledger.Origin;
import dev.detent.protocol.LineContext;
import dev.detent.wal.Journal;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import org.agrona.LangUtil;
import org.jspecify.annotations.Nullable;

/** Turns the engine, and is the only way in to it. Any thread may take a turn, but only one at a time does. */
final class Conductor {
    /**
     * So many commands are sent before the next are admitted, so that the device works while the host does. With fewer,
     * streams that take turns would have short runs.
     */
    private static final int COMMANDS_PER_SEND = 128;

    /** Threads that keep posting must not keep the engine from its halts, links and deadlines. */
    private static final int TASKS_PER_TURN = 16;

    /** A task runs only after the commands that were submitted before it. */
    private record Task(long afterTicket, Runnable action) {}

    private final LineContext context;
    private final Engine engine;
    private final CommandRing commands;
    private final CancelRing cancels;
    private final WaitingRoom waitingRoom;
    private final Queue<Task> tasks = new ConcurrentLinkedQueue<>();
    private final AtomicBoolean turning = new AtomicBoolean();

    /** Null unless the engine has a thread of its own that idles in the default way. */
    private final @Nullable BlockingIdleStrategy blocking;

    /** The outlets that hold commands. */
    private final ReadyQueue<Outlet> outlets = new ReadyQueue<>();

    private boolean hasUnpublished;
    private volatile @Nullable Reason journalObstacle;
    private volatile boolean stopped;
    private volatile @Nullable Throwable failure;

    Conductor(LineContext context, Journal journal, Origin origin, HostLedger ledger, boolean blocks) {
        this.context = context;

        engine = new Engine(context, journal, origin, ledger, this::onOutcome);
        commands = new CommandRing(context.settings().liveCommands(), this::onCommand);
        cancels = new CancelRing(engine, commands);
        waitingRoom = new WaitingRoom(engine, context.clock());
        journalObstacle = engine.obstacle();
        blocking = blocks ? BlockingIdleStrategy.on(context.transport(), context.clock()::read, this::nextDueNs) : null;
        journal.onProgress(this::wake);
    }

    /** Returns how much there was to do, or 0 if another thread is at it. */
    int turn() {
        if (!turning.compareAndSet(false, true)) {
            return 0;
        }
        try {
            return stopped ? 0 : doWork();
        } catch (Throwable e) {
            abort(e);
            throw e;
        } finally {
            turning.setRelease(false);
        }
    }

    private int doWork() {
        context.clock().read();
        context.counters().increment(Counter.TURNS);
        int work = takeBackDelivered();
        work += waitingRoom.serve();
        work += admitCommands();
        work += cancels.poll();
        work += runTasks();
        if (stopped) {
            return work;
        }
        work += engine.send();
        // Answers come before timers, so that a result which is already here beats its deadline.
        int news = context.transport().poll() + engine.fireTimers();
        if (news > 0 && engine.wantsToSend()) {
            work += engine.send();
        }
        work += hasUnpublished ? 1 : 0;
        publishOutcomes();
        if (engine.obstacle() != journalObstacle) {
            journalObstacle = engine.obstacle();
            work++; // Calls may be waiting for this.
        }
        work += news;
        return work > 0 ? work : engine.forgetAhead();
    }

    private long nextDueNs() {
        return Math.min(engine.nextDueNs(), waitingRoom.nextDueNs());
    }

    private int takeBackDelivered() {
        int count = 0;
        for (int turns = outlets.size(); turns > 0; turns--) {
            Outlet outlet = outlets.take();
            count += outlet.reclaim(engine);
            if (outlet.holdsCommands()) {
                outlets.add(outlet);
            }
        }
        engine.catchUp();
        if (count > 0) {
            commands.onCommandsFreed(count);
        }
        return count;
    }

    private int admitCommands() {
        int count = 0;
        // The ring's gate does not move meanwhile, so this ends.
        while (commands.hasNext()) {
            if (count > 0 && cancels.isEmpty()) {
                engine.send();
            }
            count += commands.poll(COMMANDS_PER_SEND);
            if (failure != null) {
                LangUtil.rethrowUnchecked(failure);
            }
            engine.finishArrivals();
        }
        context.counters().ingressPeak.raiseTo(count);
        return count;
    }

    private void onCommand(StreamSession stream, Arrival command) {
        if (failure == null) {
            try {
                engine.accept(stream, command);
                return;
            } catch (Throwable e) {
                // If this reached the poller, it would hand over the same command again.
                failure = e;
            }
        }
        engine.acceptToAbandon(stream, command);
    }

    private int runTasks() {
        int count = 0;
        for (; count < TASKS_PER_TURN && !stopped; count++) {
            Task task = tasks.peek();
            if (task == null || Math.max(task.afterTicket, waitingRoom.lastTicket()) > commands.lastTicketTaken()) {
                break;
            }
            // Its thread may have cancelled a command just before posting it.
            cancels.poll();
            tasks.remove().action.run();
        }
        return count;
    }

    private void onOutcome(Command command) {
        Outlet outlet = Route.of(command).outlet();
        outlet.add(command);
        outlets.add(outlet);
        hasUnpublished = true;
    }

    /** For the engine's thread. Lets the application see the outcomes of this turn so far. */
    void publishOutcomes() {
        if (hasUnpublished) {
            hasUnpublished = false;
            for (int i = 0; i < outlets.size(); i++) {
                outlets.get(i).publish();
            }
        }
    }

    /** A task after which no turn follows. Outcomes may have been taken since this turn began, and must not come again. */
    void finish() {
        takeBackDelivered();
        stop();
    }

    private void stop() {
        publishOutcomes();
        waitingRoom.close(failure == null ? Reason.CLOSED : Reason.ENGINE_FAILED);
        stopped = true;
    }

    /** For the engine's thread. A broken invariant stops the engine, and every accepted command still gets its outcome. */
    void abort(Throwable cause) {
        if (stopped) {
            return;
        }
        failure = cause;
        commands.shut(Reason.ENGINE_FAILED);
        try {
            for (long last = commands.lastTicketIssued(); commands.lastTicketTaken() < last; ) {
                commands.poll(COMMANDS_PER_SEND);
            }
        } finally {
            // Taking a command can fail too, for lack of memory.
            engine.abandonAll();
            stop();
        }
    }

    // The rest is for any thread.

    /** Its methods say which of them other threads may call. */
    Engine engine() {
        return engine;
    }

    CommandRing commands() {
        return commands;
    }

    /** Its methods say which of them other threads may call. */
    WaitingRoom waitingRoom() {
        return waitingRoom;
    }

    @Nullable
    BlockingIdleStrategy blockingIdle() {
        return blocking;
    }

    /** Call after leaving something for the next turn. */
    void wake() {
        if (blocking != null) {
            blocking.wake();
        }
    }

    /** Why no command at all is accepted just now, or null. */
    @Nullable
    Reason obstacle() {
        Reason reason = commands.whyShut();
        return reason != null ? reason : journalObstacle;
    }

    /** Returns false if the engine must take a turn first. */
    boolean cancel(long ticket, boolean onDevice) {
        boolean queued = stopped || cancels.offer(ticket, onDevice);
        wake();
        return queued;
    }

    /** Once the engine has stopped, the action is dropped. */
    void post(Runnable action) {
        if (!stopped) {
            tasks.add(new Task(commands.lastTicketIssued(), action));
            wake();
        }
    }

    /** Commands that the engine has not taken yet. */
    long backlog() {
        return commands.backlog();
    }

    /** From now on every submission is refused. A task posted after this sees all that were accepted. */
    void shutDoor() {
        if (commands.whyShut() == null) {
            commands.shut(Reason.CLOSED);
        }
    }

    boolean isStopped() {
        return stopped;
    }

    @Nullable
    Throwable failure() {
        return failure;
    }
}
