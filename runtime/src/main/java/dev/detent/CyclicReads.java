package dev.detent;

import dev.detent.api.Key;
import dev.detent.api.Operation;
import dev.detent.api.OutcomeHandler;
import dev.detent.api.Reason;
import dev.detent.api.Result;
import dev.detent.client.AgentThread;
import dev.detent.fieldbus.ModbusOperations;
import dev.detent.limits.Limits;
import dev.detent.modbus.ModbusRequest;
import dev.detent.pdu.ModbusFunction;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.Arrays;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import org.agrona.collections.ArrayUtil;
import org.agrona.collections.Long2ObjectHashMap;
import org.agrona.concurrent.IdleStrategy;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Reads from Modbus devices again and again. A read is never submitted while its last is live, and a period that goes by
 * meanwhile is left out, so reads cannot pile up on a slow line. They use the stream {@value #STREAM} of each device, so
 * writes in any other stream go ahead of them.
 *
 * <p>Either call {@link #poll} from a loop of your own, or {@link #start} a thread that does. Any thread may use it.
 */
public final class CyclicReads implements AutoCloseable {
    public static final String STREAM = "cyclic-reads";

    private static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(5);
    private static final long SHORTEST_SLEEP_NS = TimeUnit.MILLISECONDS.toNanos(1);
    private static final long LONGEST_SLEEP_NS = TimeUnit.MILLISECONDS.toNanos(50);

    private final Detent detent;
    private final Duration timeout;
    private final Inbox inbox;
    private final OutcomeHandler router = this::onOutcome;

    /** Held by whoever polls. */
    private final ReentrantLock polling = new ReentrantLock();

    private final Long2ObjectHashMap<Cycle> live = new Long2ObjectHashMap<>();
    private volatile Cycle[] cycles = {};
    private volatile long nextDueNs;
    private volatile boolean closed;
    private @Nullable AgentThread thread;

    /** One read that is repeated. */
    public final class Cycle {
        private final CommandStream stream;
        private final Operation operation;
        private final UnsafeBuffer pdu;
        private final long periodNs;
        private final OutcomeHandler handler;
        private long dueNs = detent.nowNs();
        private boolean isLive;
        private volatile long skipped;
        private volatile boolean cancelled;

        private Cycle(CommandStream stream, ModbusRequest read, long periodNs, OutcomeHandler handler) {
            this.stream = stream;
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
            synchronized (CyclicReads.this) {
                cycles = ArrayUtil.remove(cycles, this);
            }
        }

        @SuppressWarnings("NonAtomicVolatileUpdate") // Only the thread that polls writes it.
        private void submit(long nowNs) {
            long ticket = stream.submit(operation, pdu, 0, pdu.capacity(), nowNs + timeout.toNanos());
            if (ticket == -Reason.BUSY.code()) {
                return;
            }
            long missed = (nowNs - dueNs) / periodNs;
            skipped += missed;
            dueNs += (missed + 1) * periodNs;
            if (ticket > 0) {
                isLive = true;
                live.put(ticket, this);
                return;
            }
            if (ticket == -Reason.CLOSED.code()) {
                cancel();
            }
            // With no time a call starts nothing, and puts the refusal as a result.
            handler.onOutcome(stream.call(operation, Key.NONE, pdu.byteArray(), Duration.ZERO));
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
        if (ModbusFunction.named(read.operation()).writes()) {
            throw new IllegalArgumentException(read.operation() + " is no read, so it cannot be cyclic");
        }
        if (closed) {
            throw new IllegalStateException("these cyclic reads have been closed");
        }
        long periodNs = Limits.check("the period", period);
        Cycle cycle =
                new Cycle(device.stream(STREAM).deliveringTo(inbox), read, periodNs, Objects.requireNonNull(handler));
        synchronized (this) {
            cycles = ArrayUtil.add(cycles, cycle);
        }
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
            submitWhatIsDue();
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
        Arrays.stream(cycles).forEach(Cycle::cancel);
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

    private void submitWhatIsDue() {
        long nowNs = detent.nowNs();
        long waitNs = LONGEST_SLEEP_NS;
        for (Cycle cycle : cycles) {
            if (!cycle.isLive && nowNs - cycle.dueNs >= 0) {
                cycle.submit(nowNs);
            }
            waitNs = Math.min(waitNs, cycle.isLive ? 0 : cycle.dueNs - nowNs);
        }
        nextDueNs = nowNs + waitNs;
    }

    private void onOutcome(Result result) {
        Cycle cycle = live.remove(result.ticket());
        cycle.isLive = false;
        if (!cycle.cancelled) {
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
