package dev.detent.client;

import com.lmax.disruptor.BusySpinWaitStrategy;
import com.lmax.disruptor.EventPoller;
import com.lmax.disruptor.InsufficientCapacityException;
import com.lmax.disruptor.Sequencer;
import com.lmax.disruptor.SingleProducerSequencer;
import dev.detent.api.OutcomeHandler;
import dev.detent.api.Result;
import dev.detent.engine.Command;
import dev.detent.engine.Engine;
import dev.detent.engine.FollowerResult;
import dev.detent.health.Counter;
import dev.detent.monitor.Counters;
import dev.detent.monitor.Tally;
import dev.detent.protocol.LineContext;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.agrona.BitUtil;
import org.agrona.LangUtil;
import org.jspecify.annotations.Nullable;

/**
 * One inbox's outcomes, on a Disruptor ring with room for every command. The poller's sequence is also how the engine
 * learns what the application has had.
 */
public final class OutcomeRing extends Outlet {
    private static final OutcomeHandler NOBODY = result -> {};
    private static final long NOT_POLLED = 0;
    private static final long POLLED = -1;

    /** Enough for any place in a run, and few enough to leave room for any command's index. */
    private static final int PLACE_BITS = 8;

    private final Engine engine;
    private final Counters counters;
    private final Runnable onPublished;
    private final Sequencer ring;
    private final EventPoller<Command> poller;

    /** For each outcome: the index of its run's leader and its place in that run, or the complement once its callback has refused it. */
    private final int[] outcomes;

    // The engine's thread owns these.
    private long added = -1;
    private long published = -1;
    private long reclaimed = -1;

    /** Lets one thread poll at a time, and tells a monitor which command its callback has, by its index plus one. */
    private final AtomicLong inHand = new AtomicLong(NOT_POLLED);

    // The thread that polls owns these.
    private final EventPoller.Handler<Command> handOver = this::handOver;
    private final FollowerResult followers = new FollowerResult();
    private final Tally handed = new Tally();
    private OutcomeHandler handler = NOBODY;
    private @Nullable Throwable thrown;

    OutcomeRing(Engine engine, LineContext context, Runnable onPublished) {
        this.engine = engine;
        this.onPublished = onPublished;
        counters = context.counters();
        int size = BitUtil.findNextPositivePowerOfTwo(context.settings().liveCommands());
        // The default wait strategy takes a monitor on every publish.
        ring = new SingleProducerSequencer(size, new BusySpinWaitStrategy());
        outcomes = new int[size];
        poller = ring.newPoller(sequence -> engine.command(leaderOf(outcomes[slotOf(sequence)])));
    }

    @Override
    void add(Command command) {
        // There is always room, so the slots are claimed together when they are published.
        for (int place = 0; place < command.span(); place++) {
            outcomes[slotOf(++added)] = command.index() << PLACE_BITS | place;
        }
    }

    private int slotOf(long sequence) {
        return (int) sequence & (outcomes.length - 1);
    }

    private static int leaderOf(int outcome) {
        return outcome >> PLACE_BITS;
    }

    private static int placeOf(int outcome) {
        return outcome & ((1 << PLACE_BITS) - 1);
    }

    @Override
    void publish() {
        if (published < added) {
            try {
                // Unlike next(), this does not assert that it is always the same thread. An inline engine has any.
                published = ring.tryNext((int) (added - published));
            } catch (InsufficientCapacityException e) {
                throw new IllegalStateException("a ring that has no gate is full", e);
            }
            ring.publish(published);
            onPublished.run();
        }
    }

    @Override
    int reclaim(Engine to) {
        long first = reclaimed;
        for (long polled = poller.getSequence().get(); reclaimed < polled; ) {
            int outcome = outcomes[slotOf(++reclaimed)];
            boolean taken = outcome >= 0;
            int count = 1;
            if (taken) {
                for (; reclaimed < polled && outcomes[slotOf(reclaimed + 1)] == outcome + count; count++) {
                    reclaimed++;
                }
            } else {
                outcome = ~outcome;
                counters.increment(Counter.CALLBACK_ERRORS);
            }
            to.onReturned(leaderOf(outcome), placeOf(outcome), placeOf(outcome) + count, taken);
        }
        return (int) (reclaimed - first);
    }

    @Override
    boolean holdsCommands() {
        return reclaimed < added;
    }

    boolean isEmpty() {
        return poller.getSequence().get() == ring.getCursor();
    }

    /** Whether a thread is polling. */
    boolean isPolled() {
        return inHand.get() != NOT_POLLED;
    }

    /** The command whose outcome a callback has, or null. */
    @Nullable
    Command commandInHand() {
        long indexPlusOne = inHand.get();
        return indexPlusOne > 0 ? engine.command((int) indexPlusOne - 1) : null;
    }

    long handedOver() {
        return handed.get();
    }

    /** For a ring whose routes all have futures. */
    int completeFutures() {
        return poll(NOBODY);
    }

    /** Returns 0 at once if another thread, or an outer call on this one, is already at it. */
    int poll(OutcomeHandler newHandler) {
        if (handed.get() > ring.getCursor() || !inHand.compareAndSet(NOT_POLLED, POLLED)) {
            return 0;
        }
        handler = newHandler;
        long before = handed.get();
        try {
            poller.poll(handOver);
        } catch (Exception e) {
            thrown = e;
        }
        int count = (int) (handed.get() - before);
        Throwable failure = thrown;
        thrown = null;
        inHand.setRelease(NOT_POLLED);
        if (failure != null) {
            LangUtil.rethrowUnchecked(failure);
        }
        return count;
    }

    /** A callback that throws ends the poll. Its exception must not reach the poller, which would repeat the event. */
    private boolean handOver(Command command, long sequence, boolean endOfBatch) {
        Route route = Route.of(command);
        int slot = slotOf(sequence);
        // First, so that a callback can submit the next command of a stream that was at its limit.
        route.live().decrementAndGet();
        inHand.setOpaque(command.index() + 1L);
        try {
            CompletableFuture<Result> future = route.future();
            if (future == null) {
                handler.onOutcome(followers.at(command, placeOf(outcomes[slot])));
            } else if (!future.complete(command.copy())) {
                outcomes[slot] = ~outcomes[slot];
            }
        } catch (Throwable e) {
            thrown = e;
            outcomes[slot] = ~outcomes[slot];
        }
        handed.increment();
        return thrown == null;
    }
}
