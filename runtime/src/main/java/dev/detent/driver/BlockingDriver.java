package dev.detent.driver;

import dev.detent.api.Reason;
import dev.detent.limits.Limits;
import dev.detent.limits.Names;
import dev.detent.link.Address;
import java.lang.System.Logger.Level;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Makes a driver of a vendor's library whose calls block.
 *
 * <pre>{@code
 * Driver acme = BlockingDriver.builder("acme", address -> AcmePump.connect(address.rest()))
 *         .on("dispense", (pump, attempt) -> pump.dispense(attempt.payload().getLong(0)))
 *         .build();
 * }</pre>
 *
 * <p>A device gets one call at a time. No command waits in a queue here: it stays with Detent until a thread is free,
 * and its start deadline is checked once more just before the call. A call that outlasts its deadline by
 * {@code stallAfter} is interrupted. What the library throws is journaled as the device's trouble.
 *
 * @param <T> the library's handle on one device. If it is {@link AutoCloseable}, it is closed when it is given up.
 */
public final class BlockingDriver<T> implements Driver {
    /** Connects to a device. While it throws, the device is unreachable, and its commands are NOT_EXECUTED. */
    public interface Opener<T> {
        T open(Address address) throws Exception;
    }

    /** A call into the library, for an {@link Attempt} or a {@link Query}. If it throws, the device is opened anew. */
    public interface Action<T, R extends Answerable> {
        void run(T device, R request) throws Exception;
    }

    /** Adds to what is known of a device that has just been opened. */
    public interface Describer<T> {
        Profile describe(T device, Profile profile) throws Exception;
    }

    private static final long LONGEST_OPEN_NS = 60_000_000_000L;

    private final String scheme;
    private final Opener<T> opener;
    private final Map<String, Action<T, Attempt>> actions;
    private final @Nullable Action<T, Query> probe;
    private final Describer<T> describer;
    private final int threads;
    private final Executor executor;
    private final AtomicInteger jobs = new AtomicInteger();

    /** Opening a device that is switched off takes long, so half of the threads are kept for those that work. */
    private final Executor opens;

    private BlockingDriver(Builder<T> builder) {
        scheme = builder.scheme;
        opener = builder.opener;
        actions = new LinkedHashMap<>(builder.actions);
        probe = builder.probe;
        describer = builder.describer;
        threads = builder.threads;
        executor = builder.executor != null ? builder.executor : newPool("detent-driver-" + scheme, threads);
        opens = new LimitedExecutor(this::dispatch, Math.max(1, threads / 2));
    }

    public static <T> Builder<T> builder(String scheme, Opener<T> opener) {
        return new Builder<>(scheme, opener);
    }

    /**
     * A pool of a fixed size would start a thread for each call until it is full, and then take them in turn. This one
     * uses the thread that was busy last, whose caches are warm. Its threads end when idle, so it needs no shutdown.
     */
    private static Executor newPool(String name, int size) {
        Executor pool =
                new ThreadPoolExecutor(0, Integer.MAX_VALUE, 10, TimeUnit.SECONDS, new SynchronousQueue<>(), job -> {
                    Thread thread = new Thread(job, name);
                    thread.setDaemon(true);
                    return thread;
                });
        return new LimitedExecutor(pool, size);
    }

    private void dispatch(Runnable job) {
        jobs.incrementAndGet();
        executor.execute(job);
    }

    /** Mends or refuses what a describer says that cannot hold for calls into a library. */
    private Profile checked(Profile said) {
        if (!said.recorded().isEmpty() && probe == null) {
            throw new IllegalArgumentException("a device with records needs a probe that reads them");
        }
        // A request is answered once more when its call returns, so it can never be used for another.
        return new Profile(
                said.operations(),
                said.maxPayload(),
                said.identity(),
                said.keysRememberedFor(),
                said.recorded(),
                said.storeId(),
                said.mark(),
                false);
    }

    @Override
    public Set<String> schemes() {
        return Set.of(scheme);
    }

    @Override
    public Channel open(Address address, ChannelContext context) {
        return new BlockingChannel(address, context);
    }

    /** One device. Its jobs run one after another, and only they touch the library's handle. */
    private final class BlockingChannel implements Channel {
        private final Address address;
        private final ChannelContext context;

        /** Each connect and disconnect begins a new one, so that an earlier job does not speak for it. */
        private volatile int connection;

        /** The connection in which a call has thrown. It takes no more, though the engine may not have heard yet. */
        private volatile int broken = -1;

        private CompletableFuture<?> lastJob = CompletableFuture.completedFuture(null);

        /** Until it ends, the device cannot be opened again. */
        private CompletableFuture<?> stuckJob = lastJob;

        private long giveUpAtNs = NEVER;
        private @Nullable Thread caller;
        private @Nullable T device;
        private boolean cannotSettleLost;

        BlockingChannel(Address address, ChannelContext context) {
            this.address = address;
            this.context = context;
        }

        @Override
        public void connect() {
            int own = nextConnection();
            if (!stuckJob.isDone()) {
                context.disconnected(whyStuck());
                return;
            }
            start(context.host().nowNs() + LONGEST_OPEN_NS, opens, () -> {
                closeDevice();
                if (connection != own) {
                    return;
                }
                try {
                    T opened = opener.open(address);
                    device = opened;
                    Profile profile = checked(describer.describe(opened, Profile.of(actions.keySet())));
                    cannotSettleLost =
                            probe == null && profile.keysRememberedFor().isZero();
                    tell(own, () -> context.connected(profile));
                } catch (Throwable e) {
                    closeDevice();
                    tell(own, () -> context.disconnected(address + ": " + e));
                }
            });
        }

        @Override
        @SuppressWarnings("NullAway") // The profile has only the operations that have an action.
        public boolean send(Attempt attempt) {
            return call(attempt, attempt.deadlineNs(), (opened, request) -> {
                if (request.mayStart()) {
                    actions.get(request.operation()).run(opened, request);
                    request.done();
                }
            });
        }

        @Override
        public boolean ask(Query query) {
            Action<T, Query> declared = probe;
            if (declared == null) {
                return Channel.super.ask(query);
            }
            return call(query, context.host().nowNs(), (opened, request) -> {
                declared.run(opened, request);
                request.noRecord();
            });
        }

        @SuppressWarnings("NullAway") // A request comes only while the device is open.
        private <R extends Answerable> boolean call(R request, long dueNs, Action<T, R> action) {
            if (isBusy() || broken == connection || jobs.get() >= threads) {
                return false;
            }
            int own = connection;
            start(dueNs + context.host().settings().stallAfter().toNanos(), BlockingDriver.this::dispatch, () -> {
                try {
                    action.run(device, request);
                } catch (Throwable e) {
                    broken = own;
                    if (!request.isAnswered()) {
                        fail(request, e);
                    }
                    tell(own, () -> context.disconnected(address + ": " + e));
                }
            });
            return true;
        }

        private void fail(Answerable request, Throwable error) {
            if (cannotSettleLost) {
                // The next connection could tell no more, so the application need not wait for it.
                request.inDoubt(Reason.DRIVER_FAILED, 0);
            }
            request.failed(error);
        }

        @Override
        public boolean isBusy() {
            return !lastJob.isDone();
        }

        @Override
        public long onTime() {
            if (context.host().nowNs() >= giveUpAtNs) {
                disconnect();
                stuckJob = lastJob;
                context.disconnected(whyStuck());
            }
            return giveUpAtNs;
        }

        private String whyStuck() {
            return address + ": a call has not returned, and was interrupted";
        }

        @Override
        public void disconnect() {
            nextConnection();
            interruptCaller();
            if (stuckJob.isDone()) {
                start(NEVER, BlockingDriver.this::dispatch, this::closeDevice);
            }
        }

        @SuppressWarnings("NonAtomicVolatileUpdate") // Only the engine's thread writes it.
        private int nextConnection() {
            return ++connection;
        }

        private void tell(int own, Runnable news) {
            context.execute(() -> {
                if (connection == own) {
                    news.run();
                }
            });
        }

        private void start(long limitNs, Executor dispatcher, Runnable job) {
            giveUpAtNs = limitNs;
            context.wakeBy(limitNs);
            lastJob = lastJob.thenRunAsync(() -> runInterruptibly(job), dispatcher);
            // This also wakes the engine, which offers again what it was refused.
            var unused = lastJob.thenRun(() -> context.execute(this::onJobEnded));
        }

        private void onJobEnded() {
            if (lastJob.isDone()) {
                giveUpAtNs = NEVER;
            }
        }

        private void runInterruptibly(Runnable job) {
            setCaller(Thread.currentThread());
            try {
                job.run();
            } finally {
                setCaller(null);
                jobs.decrementAndGet();
            }
        }

        private synchronized void setCaller(@Nullable Thread thread) {
            caller = thread;
        }

        private synchronized void interruptCaller() {
            if (caller != null) {
                caller.interrupt();
            }
        }

        private void closeDevice() {
            try {
                if (device instanceof AutoCloseable closeable) {
                    closeable.close();
                }
            } catch (Throwable e) {
                System.getLogger("dev.detent").log(Level.WARNING, "closing " + address + " threw", e);
            }
            device = null;
        }
    }

    /** A scheme, how to open a device, and at least one operation. */
    public static final class Builder<T> {
        private final String scheme;
        private final Opener<T> opener;
        private final Map<String, Action<T, Attempt>> actions = new LinkedHashMap<>();
        private @Nullable Action<T, Query> probe;
        private Describer<T> describer = (device, profile) -> profile;
        private int threads = 8;
        private @Nullable Executor executor;

        private Builder(String scheme, Opener<T> opener) {
            this.scheme = scheme;
            this.opener = opener;
        }

        /** Offers an operation. A call that returns without answering has succeeded, and one that throws is in doubt. */
        public Builder<T> on(String operation, Action<T, Attempt> action) {
            if (actions.putIfAbsent(Names.check("an operation", operation), action) != null) {
                throw new IllegalArgumentException("the operation '" + operation + "' is offered twice");
            }
            return this;
        }

        /** Looks for a key that is in doubt. A call that returns without answering has found no record. */
        public Builder<T> probe(Action<T, Query> action) {
            probe = action;
            return this;
        }

        /** For a device that has an identity, or remembers keys. */
        public Builder<T> describe(Describer<T> own) {
            describer = own;
            return this;
        }

        /** How many calls may be under way on all devices together. The default is 8. */
        public Builder<T> threads(int most) {
            threads = Limits.check("threads", most, 1, 10_000);
            return this;
        }

        /** Runs the calls here, and not on threads of the driver's own. It must take every job. */
        public Builder<T> executor(Executor own) {
            executor = own;
            return this;
        }

        public BlockingDriver<T> build() {
            if (actions.isEmpty()) {
                throw new IllegalArgumentException(
                        "the driver of '" + scheme + "' offers no operation: add one with on");
            }
            return new BlockingDriver<>(this);
        }
    }
}
