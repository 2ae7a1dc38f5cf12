package dev.detent.latency;

import dev.detent.CommandStream;
import dev.detent.Inbox;
import dev.detent.api.Key;
import dev.detent.api.OutcomeHandler;
import dev.detent.api.Reason;
import dev.detent.api.Result;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongConsumer;
import org.agrona.collections.LongArrayQueue;
import org.jspecify.annotations.Nullable;

/** One caller of a {@link Rig}, with a stream and an inbox of its own, through the public API. */
abstract class DetentExchange implements Exchange {
    final Rig rig;
    final Adder adder;
    final Inbox inbox;
    final CommandStream stream;
    final LongConsumer answered;

    private DetentExchange(Rig rig, LongConsumer answered) {
        this.rig = rig;
        this.answered = answered;
        adder = new Adder(rig.payloadBytes);
        inbox = rig.host.newInbox();
        stream = rig.newStream().deliveringTo(inbox);
    }

    static Exchange on(Rig rig, LongConsumer answered) {
        return switch (rig.setup.api()) {
            case SUBMIT -> submitting(rig, answered);
            case CALL -> new Calling(rig, answered);
            case FUTURES -> new Promising(rig, answered);
        };
    }

    private static Exchange submitting(Rig rig, LongConsumer answered) {
        if (rig.setup.isFaulty()) {
            return new Resubmitting(rig, answered);
        }
        return rig.setup.tuning() == Tuning.ONE_THREAD ? new TurningBoth(rig, answered) : new Submitting(rig, answered);
    }

    void onOutcome(Result result) {
        answered.accept(Adder.succeeded(result).keyNumber());
    }

    final Key idOf(long key) {
        return rig.setup.hasTextKeys() ? Key.text(TextIds.of(key)) : Key.of(key);
    }

    /** For a command that was sent under {@link #idOf}. */
    final void onResult(Result result) {
        Adder.succeeded(result);
        answered.accept(rig.setup.hasTextKeys() ? TextIds.keyOf(result.key().text()) : result.keyNumber());
    }

    @SuppressWarnings("ThreadPriorityCheck") // The engine and the flushers may need this core.
    final void idle(int work) {
        if (work == 0 && !rig.setup.tuning().isInline()) {
            Thread.yield();
        }
    }

    @Override
    public final Exchange forAnotherThread(LongConsumer itsAnswers) {
        return on(rig, itsAnswers);
    }

    @Override
    public long effects() {
        return Adder.total(stream);
    }

    @Override
    public final boolean deduplicates() {
        return true;
    }

    @Override
    public final void close() {
        rig.close();
    }

    private static class Submitting extends DetentExchange {
        private final OutcomeHandler outcomes = this::onOutcome;
        private final CommandStream[] streams;

        Submitting(Rig rig, LongConsumer answered) {
            super(rig, answered);
            streams = new CommandStream[rig.setup.streams()];
            Arrays.setAll(streams, i -> i == 0 ? stream : rig.newStream().deliveringTo(inbox));
        }

        @Override
        public boolean send(long key, long nowNs) {
            return adder.submit(streams[(int) KeyOrder.rank(key) & (streams.length - 1)], key, nowNs);
        }

        @Override
        public void poll() {
            idle(inbox.poll(outcomes));
        }
    }

    private static final class TurningBoth extends Submitting {
        TurningBoth(Rig rig, LongConsumer answered) {
            super(rig, answered);
        }

        @Override
        public void poll() {
            super.poll();
            rig.turnDevice();
        }

        @Override
        public long effects() {
            return Adder.total(stream, this::poll);
        }
    }

    /** Faults can use up a command's attempts. Like an application, this then submits the same key again. */
    private static final class Resubmitting extends Submitting {
        private final LongArrayQueue again = new LongArrayQueue(2 * Load.MOST_IN_FLIGHT, -1);

        Resubmitting(Rig rig, LongConsumer answered) {
            super(rig, answered);
        }

        @Override
        void onOutcome(Result result) {
            switch (result.reason()) {
                case ATTEMPTS_SPENT, OVERTAKEN, NO_RECORD, NO_REPLY -> again.addLong(result.keyNumber());
                default -> super.onOutcome(result);
            }
        }

        @Override
        public boolean send(long key, long nowNs) {
            return again.isEmpty() && super.send(key, nowNs);
        }

        @Override
        public void poll() {
            super.poll();
            while (!again.isEmpty() && super.send(again.peekLong(), System.nanoTime())) {
                again.pollLong();
            }
        }
    }

    private static final class Calling extends DetentExchange {
        private @Nullable Result result;

        Calling(Rig rig, LongConsumer answered) {
            super(rig, answered);
        }

        @Override
        public boolean send(long key, long nowNs) {
            if (result != null) {
                return false;
            }
            result = adder.call(stream, idOf(key), key);
            return true;
        }

        @Override
        public void poll() {
            if (result != null) {
                onResult(result);
                result = null;
            }
        }
    }

    private static final class Promising extends DetentExchange {
        private final Queue<CompletableFuture<Result>> live = new ArrayDeque<>();
        private final OutcomeHandler outcomes = this::onOutcome;

        Promising(Rig rig, LongConsumer answered) {
            super(rig, answered);
        }

        @Override
        public boolean send(long key, long nowNs) {
            CompletableFuture<Result> future = adder.callAsync(stream, idOf(key), key);
            return !(future.isDone() && future.join().reason() == Reason.BUSY) && live.add(future);
        }

        @Override
        public void poll() {
            // The inbox stays empty, and polling it is what turns an inline host.
            int work = inbox.poll(outcomes);
            for (; !live.isEmpty() && live.element().isDone(); work++) {
                onResult(live.remove().join());
            }
            idle(work);
        }
    }
}
