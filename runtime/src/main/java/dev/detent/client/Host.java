package dev.detent.client;

import dev.detent.api.OutcomeHandler;
import dev.detent.api.Reason;
import dev.detent.engine.DeviceSession;
import dev.detent.engine.Engine;
import dev.detent.engine.StreamSession;
import dev.detent.engine.Unknowns.News;
import dev.detent.health.Health;
import dev.detent.ledger.HostLedger;
import dev.detent.ledger.Origin;
import dev.detent.log.Side;
import dev.detent.monitor.AppendOnlyList;
import dev.detent.monitor.Counters;
import dev.detent.monitor.LoopSource;
import dev.detent.monitor.Monitor;
import dev.detent.monitor.StreamSource;
import dev.detent.protocol.LineContext;
import dev.detent.wal.Journal;
import java.lang.invoke.VarHandle;
import java.time.Duration;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.agrona.CloseHelper;
import org.agrona.LangUtil;
import org.agrona.concurrent.IdleStrategy;
import org.agrona.concurrent.NanoClock;
import org.jspecify.annotations.Nullable;

/** A running host: its threads, and the ways in which other threads wait for its engine. */
public final class Host implements AutoCloseable {
    /**
     * Who turns the engine.
     *
     * @param inline whether that is whoever polls or waits, instead of a thread of its own
     * @param idle makes the strategy for the thread that does, or null for the default
     */
    public record Threading(boolean inline, @Nullable Supplier<IdleStrategy> idle, NanoClock clock) {}

    private static final long TELL_WITHIN_NS = 1_000_000_000;

    final Conductor conductor;
    final LineContext context;
    final OutcomeRing futures;
    private final Journal journal;
    private final Threading threading;
    private final boolean simulated;
    private final BlockingIdleStrategy completerIdle = BlockingIdleStrategy.parking();
    private final RingSource rings;
    private final MonitorAgent monitorAgent;
    private final List<Submitter> allSubmitters = new AppendOnlyList<>();
    private final Map<StreamSession, Submitter> submitters = new ConcurrentHashMap<>();
    private final Queue<Runnable> refusedFutures = new ConcurrentLinkedQueue<>();
    private final AtomicBoolean closing = new AtomicBoolean();
    private final @Nullable AgentThread engineThread;
    private volatile @Nullable AgentThread completer;
    private volatile boolean hasMadeFutures;
    private volatile @Nullable ResolutionListener listener;

    public Host(
            LineContext context,
            Journal journal,
            Origin origin,
            HostLedger ledger,
            Threading threading,
            Monitor.Options watching) {
        this.context = context;
        this.journal = journal;
        this.threading = threading;
        simulated = watching.simulated();
        conductor = new Conductor(context, journal, origin, ledger, !threading.inline && threading.idle == null);
        rings = new RingSource(conductor, context.counters());
        futures = rings.watch(new OutcomeRing(conductor.engine(), context, completerIdle::wake));
        monitorAgent = new MonitorAgent(newMonitor(watching), simulated, conductor.engine()::takeRecoveryAction);
        engineThread = threading.inline
                ? null
                : new AgentThread(
                        "detent-engine",
                        true,
                        conductor::turn,
                        threading.idle == null
                                ? Objects.requireNonNull(conductor.blockingIdle())
                                : threading.idle.get(),
                        conductor::abort);
    }

    private Monitor newMonitor(Monitor.Options options) {
        Counters counters = context.counters();
        Duration stallAfter = context.settings().stallAfter();
        LoopSource loop = new LoopSource(Side.HOST, counters, journal, this::oughtToTurn);
        return new Monitor(
                options,
                counters,
                stallAfter,
                List.of(
                        loop,
                        rings,
                        new StreamSource(
                                counters, stallAfter, context.settings().listedDevices())));
    }

    private boolean oughtToTurn() {
        if (!threading.inline || conductor.failure() != null) {
            return true;
        }
        boolean hasCommands = false;
        for (int i = 0; i < allSubmitters.size() && !hasCommands; i++) {
            hasCommands = allSubmitters.get(i).hasCommands();
        }
        return hasCommands;
    }

    public Health health() {
        return monitorAgent.health();
    }

    /** For a caller that the engine will wake. An inline engine's caller turns it, and so has to poll its links. */
    BlockingIdleStrategy newCallerIdle() {
        return threading.inline ? BlockingIdleStrategy.polling() : BlockingIdleStrategy.untilWoken();
    }

    /** Why no command at all is accepted just now, or null. */
    public @Nullable Reason obstacle() {
        return conductor.obstacle();
    }

    public long nowNs() {
        return threading.clock.nanoTime();
    }

    public OutcomeRing newOutcomeRing() {
        return rings.watch(new OutcomeRing(conductor.engine(), context, () -> {}));
    }

    public Submitter submitter(StreamSession session) {
        return submitters.computeIfAbsent(session, known -> {
            Submitter submitter = new Submitter(this, known);
            allSubmitters.add(submitter);
            return submitter;
        });
    }

    /** Returns the number of outcomes delivered. */
    public int poll(OutcomeRing ring, OutcomeHandler handler) {
        if (!threading.inline) {
            int handed = 1; // A handler that throws has had one too.
            try {
                handed = ring.poll(handler);
                return handed;
            } finally {
                handedOver(handed);
            }
        }
        conductor.turn();
        int delivered = ring.poll(handler) + (hasMadeFutures ? completeFutures() : 0);
        if (simulated && listener != null) {
            delivered += listener.deliverIfSimulated();
        }
        if (delivered > 0) {
            // Journals the deliveries and sends what the callbacks submitted, so that the next command finds a clear
            // path.
            conductor.turn();
        }
        monitorAgent.afterTurn(context.clock());
        return delivered;
    }

    private int completeFutures() {
        int count = handedOver(futures.completeFutures()) + completeRefusedFutures();
        if (count == 0) {
            return 0;
        }
        // A close that came during a callback could not take the last futures, and nobody will come back for them.
        VarHandle.fullFence();
        return conductor.isStopped() ? count + futures.completeFutures() : count;
    }

    /** For any thread. The completion is run where futures are completed. */
    void onFutureRefused(Runnable completion) {
        refusedFutures.add(completion);
        completerIdle.wake();
    }

    int completeRefusedFutures() {
        int count = 0;
        for (Runnable completion = refusedFutures.poll(); completion != null; completion = refusedFutures.poll()) {
            completion.run();
            count++;
        }
        return count;
    }

    /** The engine has those commands to free. */
    private int handedOver(int outcomes) {
        if (outcomes > 0) {
            conductor.wake();
        }
        return outcomes;
    }

    /** Futures are completed by a thread of their own, so that what is chained to them cannot hold up the engine. */
    void startCompleter() {
        hasMadeFutures = true;
        if (completer == null && !threading.inline) {
            synchronized (this) {
                if (completer == null && !closing.get()) {
                    completer = new AgentThread("detent-futures", true, this::completeFutures, completerIdle);
                }
            }
        }
    }

    public void cancel(long ticket, boolean remote) {
        while (!conductor.cancel(ticket, remote)) {
            turnIfInline();
            Thread.onSpinWait();
        }
    }

    public void halt(DeviceSession session) {
        if (conductor.waitingRoom().occupants() > 0) {
            conductor.post(() -> conductor.waitingRoom().onHalt(session));
        }
        conductor.engine().halt(session);
        conductor.wake();
        turnIfInline();
    }

    public void resume(DeviceSession session) {
        Runnable resumption = conductor.engine().resumption(session);
        run(engine -> resumption.run());
    }

    private int turnInline() {
        int work = conductor.turn();
        monitorAgent.afterTurn(context.clock());
        return work;
    }

    /** Whether an inline engine's last turn is long enough ago for a suspend to lie between. */
    boolean hasRestedInline() {
        return threading.inline && nowNs() - context.clock().nowNs() >= Engine.LEAST_SUSPEND_NS;
    }

    void turnIfInline() {
        if (threading.inline) {
            conductor.turn();
        }
    }

    /** Runs a task on the engine, after all that this thread has submitted, and waits for it. */
    public void run(Consumer<Engine> task) {
        query(engine -> {
            task.accept(engine);
            return true;
        });
    }

    /** Like {@link #run}, and returns once what the task journaled is flushed. */
    public void runDurably(Consumer<Engine> task) {
        long sequence = query(engine -> {
            task.accept(engine);
            return engine.unknowns().flush();
        });
        await(engine -> engine.unknowns().isFlushed(sequence));
    }

    /** Like {@link #run}. The task throws to report a misuse, and only before it has changed anything. */
    public <T> T query(Function<Engine, T> task) {
        CompletableFuture<T> answer = new CompletableFuture<>();
        // An engine that stops drops its tasks and wakes nobody.
        BlockingIdleStrategy idle = threading.inline ? BlockingIdleStrategy.polling() : BlockingIdleStrategy.parking();
        conductor.post(() -> {
            try {
                T value = task.apply(conductor.engine());
                // Whoever waits may look at once for the terminals that came before the task, or of it.
                conductor.publishOutcomes();
                answer.complete(value);
            } catch (IllegalArgumentException | IllegalStateException e) {
                answer.completeExceptionally(e);
            }
            idle.wake();
        });
        waitUntil(() -> answer.isDone() || conductor.isStopped(), idle);
        if (!answer.isDone()) {
            Throwable failure = conductor.failure();
            throw new IllegalStateException(failure == null ? "Detent is closed" : "the engine has failed", failure);
        }
        try {
            return answer.join();
        } catch (CompletionException e) {
            LangUtil.rethrowUnchecked(e.getCause());
            throw e;
        }
    }

    /** Waits until a condition holds on the engine. */
    public void await(Function<Engine, Boolean> condition) {
        waitUntil(() -> query(condition), BlockingIdleStrategy.polling());
    }

    /** An interrupt does not end the wait, which is always bounded, and is kept for the caller. */
    void waitUntil(BooleanSupplier done, IdleStrategy usual) {
        IdleStrategy idle = threading.inline && threading.idle != null ? threading.idle.get() : usual;
        boolean interrupted = false;
        try {
            for (int work = 1; !done.getAsBoolean(); work = threading.inline ? turnInline() : 0) {
                interrupted |= work == 0 && Thread.interrupted();
                idle.idle(work);
            }
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    /** Hands over the resolutions and redeliveries of one stream, or of all. */
    public int pollNews(@Nullable StreamSession session, OutcomeHandler handler) {
        return offerNews(session, news -> {
            handler.onOutcome(news.result());
            return true;
        });
    }

    /** Returns how much the taker took. What it did not take comes again. */
    int offerNews(@Nullable StreamSession session, Predicate<News> taker) {
        List<News> news = query(engine -> engine.unknowns().takeNews(session));
        BitSet taken = new BitSet();
        try {
            for (int i = 0; i < news.size(); i++) {
                taken.set(i, taker.test(news.get(i)));
            }
        } finally {
            conductor.post(() -> {
                for (int i = 0; i < news.size(); i++) {
                    conductor.engine().unknowns().release(news.get(i), taken.get(i));
                }
            });
        }
        return taken.cardinality();
    }

    public synchronized void listenForResolutions(OutcomeHandler handler) {
        if (closing.get() || listener != null) {
            throw new IllegalStateException(closing.get() ? "Detent is closed" : "resolutions already have a listener");
        }
        listener = new ResolutionListener(this, handler, simulated);
    }

    @Override
    public void close() {
        if (closing.getAndSet(true)) {
            return;
        }
        conductor.shutDoor();
        try {
            drain();
        } finally {
            if (engineThread != null) {
                engineThread.stop(0);
            }
            stopListener();
            stopCompleter();
            completeFutures();
            CloseHelper.closeAll(monitorAgent, context.transport(), journal);
        }
    }

    private void drain() {
        try {
            long endNs = nowNs() + context.settings().closeWithin().toNanos();
            await(engine -> !engine.hasUnfinishedWork() || nowNs() >= endNs);
            run(Engine::stop);
            stopListener();
            stopCompleter();
            completeFutures();
            // Callers whose waits have just ended ask what is known of their keys.
            long toldByNs = Math.max(endNs, nowNs() + TELL_WITHIN_NS);
            await(engine -> conductor.waitingRoom().occupants() == 0 || nowNs() >= toldByNs);
            conductor.post(conductor::finish);
            waitUntil(conductor::isStopped, BlockingIdleStrategy.polling());
        } catch (IllegalStateException e) {
            if (!conductor.isStopped()) {
                throw e;
            }
            // An engine that fails has ended every command, and has told whoever was turning it.
        }
    }

    private void stopListener() {
        ResolutionListener stopping;
        synchronized (this) {
            stopping = listener;
            listener = null;
        }
        if (stopping != null) {
            stopping.stop(context.settings().closeWithin());
        }
    }

    private void stopCompleter() {
        AgentThread thread;
        // The wait is outside the lock, which a callback takes if it submits.
        synchronized (this) {
            thread = completer;
            completer = null;
        }
        if (thread != null) {
            // A callback that never returns must not keep the journal open.
            thread.stop(context.settings().closeWithin().toMillis() + 1);
        }
    }
}
