package dev.detent;

import dev.detent.api.DeviceState;
import dev.detent.api.Effect;
import dev.detent.api.Key;
import dev.detent.api.Operation;
import dev.detent.api.OutcomeHandler;
import dev.detent.api.Reason;
import dev.detent.api.Result;
import dev.detent.client.AgentThread;
import dev.detent.fieldbus.ModbusOperations;
import dev.detent.limits.Limits;
import dev.detent.modbus.ModbusRequest;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Map;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import org.agrona.collections.Long2ObjectHashMap;
import org.agrona.concurrent.IdleStrategy;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Reads from Modbus devices again and again. A read is never submitted while its last is live, and a period that goes by
 * meanwhile is left out, so reads cannot pile up on a slow line. They use the stream {@value #STREAM} of each device, so
 * writes in any other stream go ahead of them.
 *
 * <p>At most eight reads of one device are live at a time, and all reads together take at most half of the host's {@link
 * dev.detent.api.Settings#liveCommands}. The others wait in the order in which they became due, so an overloaded line slows all of its
 * reads down alike.
 *
 * <p>Either call {@link #poll} from a loop of your own, or {@link #start} a thread that does. Any thread may use it. Close
 * it before its host.
 */
public final class CyclicReads implements AutoCloseable {
    /** The name of the stream that the reads use on each device. */
    public static final String STREAM = "cyclic-reads";

    /** Enough to keep a line busy between two polls, and few enough for a slow line to serve within their deadlines. */
    private static final int LIVE_PER_DEVICE = 8;

    private static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(5);
    private static final long SHORTEST_SLEEP_NS = TimeUnit.MILLISECONDS.toNanos(1);
    private static final long LONGEST_SLEEP_NS = TimeUnit.MILLISECONDS.toNanos(50);

    private final Detent detent;
    private final Duration timeout;
    private final Inbox inbox;
    private final OutcomeHandler router = this::onOutcome;
    private final Map<String, DeviceQueue> byDevice = new ConcurrentHashMap<>();

    /** The cycles that any thread has added or cancelled since the last poll. */
    private final Queue<Cycle> changed = new ConcurrentLinkedQueue<>();

    /** Held by whoever polls. It guards the three collections below, and the device queues. */
    private final ReentrantLock polling = new ReentrantLock();

    // A cycle goes round from scheduled to its device's queue, then to ready, then to live, and back.
    private final Queue<Cycle> scheduled = new PriorityQueue<>((one, other) -> Long.signum(one.dueNs - other.dueNs));
    private final Queue<Cycle> ready = new ArrayDeque<>();
    private final Long2ObjectHashMap<Cycle> live = new Long2ObjectHashMap<>();

    private volatile long nextDueNs;
    private volatile boolean closed;
    private @Nullable AgentThread thread;

    /** One read that is repeated until it is cancelled. Any thread may use it. */
    public final class Cycle {
        private final DeviceQueue queue;
        private final Operation operation;
        private final UnsafeBuffer pdu;
        private final long periodNs;
        private final OutcomeHandler handler;
        private long dueNs = detent.nowNs();
        private long queuedNs;
        private volatile long skipped;
        private volatile boolean cancelled;

        private Cycle(DeviceQueue queue, ModbusRequest read, long periodNs, OutcomeHandler handler) {
            this.queue = queue;
            this.periodNs = periodNs;
            this.handler = handler;
            operation = ModbusOperations.of(read).startingWithin(timeout);
            pdu = new UnsafeBuffer(read.toBytes());
        }

        /** How many periods have been left out. If it grows, the line cannot carry all that is asked of it. */
        public long skipped() {
            return skipped;
        }

        /** Ends it. The handler hears nothing more, unless another thread is just calling it. */
        public void cancel() {
            cancelled = true;
            changed.add(this);
        }

        private boolean hasEnded() {
            return cancelled || closed;
        }

        /** Returns false if the host has no room for it just now. */
        @SuppressWarnings("NonAtomicVolatileUpdate") // Only the thread that polls writes it.
        private boolean submit(long nowNs) {
            // While a device is away, the wait in its queue counts too, so that every handler hears of that in time.
            long deadlineNs = (queue.isConnected() ? nowNs : queuedNs) + timeout.toNanos();
            long ticket = queue.stream.submit(operation, pdu, 0, pdu.capacity(), deadlineNs);
            if (ticket == -Reason.BUSY.code()) {
                return false;
            }
            long missed = (nowNs - dueNs) / periodNs;
            skipped += missed;
            dueNs += (missed + 1) * periodNs;
            if (ticket > 0) {
                live.put(ticket, this);
            } else {
                onRefused(Reason.ofRefusal(ticket));
            }
            return true;
        }

        private void onRefused(Reason reason) {
            if (reason == Reason.CLOSED) {
                cancel();
            }
            endRound();
            // A call with no time starts nothing, and returns the refusal as a result.
            handler.onOutcome(queue.stream.call(operation, Key.NONE, pdu.byteArray(), Duration.ZERO));
        }

        private void endRound() {
            queue.release();
            if (!hasEnded()) {
                scheduled.add(this);
            }
        }
    }

    /** Lets a few of one device's reads go on to be submitted, and holds back the others that are due. */
    private final class DeviceQueue {
        private final Device device;
        private final CommandStream stream;
        private final Queue<Cycle> waiting = new ArrayDeque<>();
        private int places = Math.min(LIVE_PER_DEVICE, detent.settings.liveCommandsPerStream());

        DeviceQueue(Device device, CommandStream stream) {
            this.device = device;
            this.stream = stream;
        }

        boolean isConnected() {
            DeviceState state = device.state();
            return state == DeviceState.CONNECTED || state == DeviceState.HALTED;
        }

        void add(Cycle due, long nowNs) {
            due.queuedNs = nowNs;
            if (places > 0) {
                places--;
                ready.add(due);
            } else {
                waiting.add(due);
            }
        }

        void release() {
            if (waiting.isEmpty()) {
                places++;
            } else {
                ready.add(waiting.remove());
            }
        }
    }

    /** Gives each read 5 s. */
    public CyclicReads(Detent detent) {
        this(detent, DEFAULT_TIMEOUT);
    }

    /** @param timeout the deadline of each read, within which it also has to wait for the line */
    public CyclicReads(Detent detent, Duration timeout) {
        Limits.check("the timeout", timeout);
        this.detent = detent;
        this.timeout = timeout;
        inbox = detent.newInbox();
    }

    /**
     * Copies the request, and reads at once and then with this period. The handler gets every result, also of reads that
     * fail, on the thread that polls. This call waits.
     *
     * @throws IllegalArgumentException if the request may write
     */
    public Cycle add(Device device, ModbusRequest read, Duration period, OutcomeHandler handler) {
        if (ModbusOperations.of(read).effect() != Effect.READ) {
            throw new IllegalArgumentException(read.operation() + " is no read, so it cannot be cyclic");
        }
        if (closed) {
            throw new IllegalStateException("these cyclic reads have been closed");
        }
        long periodNs = Limits.check("the period", period);
        CommandStream stream = device.stream(STREAM).deliveringTo(inbox);
        DeviceQueue queue = byDevice.computeIfAbsent(device.name(), name -> new DeviceQueue(device, stream));
        Cycle cycle = new Cycle(queue, read, periodNs, Objects.requireNonNull(handler));
        changed.add(cycle);
        return cycle;
    }

    /**
     * Hands over the results that are ready and submits the reads that are due, without waiting or allocating. Returns
     * how many results there were. If a handler throws, so does this, and its cycle goes on.
     */
    public int poll() {
        if (polling.isHeldByCurrentThread() || !polling.tryLock()) {
            return 0;
        }
        try {
            int results = inbox.poll(router);
            takeChanges();
            long nowNs = detent.nowNs();
            queueWhatIsDue(nowNs);
            submitWhatIsReady(nowNs);
            nextDueNs = nowNs + timeUntilWorkNs(nowNs);
            return results;
        } finally {
            finishPolling();
        }
    }

    /** Polls on a daemon thread until {@link #close}. What a handler throws there is logged. */
    public synchronized CyclicReads start() {
        if (thread == null) {
            thread = new AgentThread("detent-cyclic-reads", true, this::pollAndLog, new UntilDue());
        }
        return this;
    }

    /** Cancels every cycle, and stops the thread. A handler may call this too. */
    @Override
    public void close() {
        closed = true;
        AgentThread running;
        synchronized (this) {
            running = thread;
            thread = null;
        }
        if (running != null) {
            running.stop(timeout.toMillis());
        }
        if (!polling.isHeldByCurrentThread() && polling.tryLock()) {
            finishPolling();
        }
    }

    private void finishPolling() {
        try {
            if (closed) {
                drain();
            }
        } finally {
            polling.unlock();
        }
    }

    /** An outcome that is never polled would hold its place in the host for ever. */
    private void drain() {
        live.keySet().forEach(detent::cancel);
        while (!live.isEmpty()) {
            if (inbox.poll(router) == 0) {
                LockSupport.parkNanos(SHORTEST_SLEEP_NS);
            }
        }
    }

    private void takeChanges() {
        for (Cycle cycle = changed.poll(); cycle != null; cycle = changed.poll()) {
            if (cycle.cancelled) {
                scheduled.remove(cycle);
            } else {
                scheduled.add(cycle);
            }
        }
    }

    private void queueWhatIsDue(long nowNs) {
        while (!scheduled.isEmpty() && nowNs - scheduled.element().dueNs >= 0) {
            Cycle due = scheduled.remove();
            due.queue.add(due, nowNs);
        }
    }

    private void submitWhatIsReady(long nowNs) {
        int mostLive = Math.max(1, detent.settings.liveCommands() / 2);
        while (!ready.isEmpty() && live.size() < mostLive) {
            Cycle cycle = ready.remove();
            if (cycle.hasEnded()) {
                cycle.endRound();
            } else if (!cycle.submit(nowNs)) {
                ready.add(cycle);
                return;
            }
        }
    }

    private long timeUntilWorkNs(long nowNs) {
        if (!live.isEmpty() || !ready.isEmpty()) {
            return 0;
        }
        return scheduled.isEmpty() ? LONGEST_SLEEP_NS : Math.min(LONGEST_SLEEP_NS, scheduled.element().dueNs - nowNs);
    }

    private void onOutcome(Result result) {
        Cycle cycle = live.remove(result.ticket());
        cycle.endRound();
        if (!cycle.hasEnded()) {
            cycle.handler.onOutcome(result);
        }
    }

    private int pollAndLog() {
        try {
            return poll();
        } catch (RuntimeException e) {
            System.getLogger("dev.detent").log(Level.ERROR, "the handler of a cyclic read threw", e);
            return 0;
        }
    }

    /** Nothing wakes an inbox's reader, so it looks every millisecond while a read is live. */
    private final class UntilDue implements IdleStrategy {
        @Override
        public void idle(int work) {
            idle();
        }

        @Override
        public void idle() {
            LockSupport.parkNanos(Math.max(SHORTEST_SLEEP_NS, nextDueNs - detent.nowNs()));
        }

        @Override
        public void reset() {}
    }
}
