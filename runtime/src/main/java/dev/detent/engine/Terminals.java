package dev.detent.engine;

import dev.detent.api.Outcome;
import dev.detent.api.Reason;
import dev.detent.ledger.HostKey;
import dev.detent.ledger.HostStream;
import dev.detent.monitor.TurnClock;
import dev.detent.protocol.Offer;
import dev.detent.run.RunReader;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Gives each of a stream's commands its one terminal outcome (P1). Callers give the reason, and doubt alone decides the
 * outcome (P3).
 */
final class Terminals {
    private final HostStream stream;
    private final KeyTable keys;
    private final CommandQueue queue;
    private final IntentWriter intents;
    private final ProbeTimer probeTimer;
    private final @Nullable Recipe recipe;
    private final Reconciler reconciler;
    private final StreamProgress progress;
    private final Connection connection;
    private final Outcomes outcomes;
    private final HostJournal journal;
    private final TurnClock clock;

    /** The order of the latest command that has ended and may have started. */
    private long startedOrder;

    private boolean oldestSucceeded;

    Terminals(
            EngineContext context,
            HostStream stream,
            KeyTable keys,
            CommandQueue queue,
            IntentWriter intents,
            ProbeTimer probeTimer,
            @Nullable Recipe recipe,
            Reconciler reconciler,
            StreamProgress progress,
            Connection connection,
            Outcomes outcomes) {
        this.stream = stream;
        this.keys = keys;
        this.queue = queue;
        this.intents = intents;
        this.probeTimer = probeTimer;
        this.recipe = recipe;
        this.reconciler = reconciler;
        this.progress = progress;
        this.connection = connection;
        this.outcomes = outcomes;
        journal = context.journal();
        clock = context.clock();
    }

    boolean hasEndedOneThatMayHaveStartedAfter(Command command) {
        return startedOrder > command.order();
    }

    /**
     * Ends a command that has been given its result, and returns how many of its followers have ended with it. Call
     * {@link #finishSuccesses} after the last of an answer.
     *
     * @param later stands before the results of the requests that came next, which were plain successes
     */
    int executed(Command command, RunReader later) {
        HostKey key = command.heldKey();
        boolean plain = command.status() == 0 && command.attempts() == 1 && !command.duplicate();
        if (!plain || key == null || key.hasJoiners() || key.listed() || recipe != null) {
            settle(command);
            return 0;
        }
        // Nothing else in this turn turns on the key, so the application need not wait for its record.
        noteEnd(command);
        oldestSucceeded |= queue.isHead(command);
        command.succeedWithFollowers(later);
        int followers = command.span() - 1;
        if (followers > 0) {
            startedOrder = Math.max(startedOrder, command.order() + followers);
        }
        queue.removeWithFollowers(command);
        outcomes.publishUnrecorded(command);
        progress.onSucceeded(1 + followers);
        return followers;
    }

    void finishSuccesses() {
        progress.publishSuccesses();
        if (oldestSucceeded) {
            oldestSucceeded = false;
            probeTimer.onOldestEnded(!queue.isEmpty());
        }
    }

    /** Ends a command that speaks for its key, and has no result. */
    void rejected(Command command, Reason reason, int status) {
        Delivery delivery = command.delivery();
        if (delivery.inDoubt()) {
            command.conclude(Outcome.UNKNOWN, reason, status);
        } else if (gapMayHide(command) && !isVouchedFor(command)) {
            command.conclude(Outcome.UNKNOWN, whyUnvouched(), status);
        } else {
            command.conclude(Outcome.NOT_EXECUTED, reason, status);
        }
        settle(command);
    }

    /** A device knows only a text key's present number, and the key may have had others in a gap. */
    private boolean isVouchedFor(Command command) {
        return command.delivery().isProvedByDurableRecords() && !progress.isTaken() && !command.hasTextKey();
    }

    /** Ends any live command that has no result. */
    void end(Command command, Reason reason) {
        if (!command.isInStreamQueue() || (command.hasKey() && command.heldKey() == null)) {
            turnAway(command, reason);
        } else if (command.isJoiner()) {
            command.keyRecord().removeJoiner();
            command.concludeAsInFlight();
            publishAside(command);
        } else {
            rejected(command, reason, 0);
        }
    }

    void endAll(Reason reason) {
        for (Command command = firstLive(); command != null; command = firstLive()) {
            end(command, reason);
        }
    }

    @Nullable
    Command firstLive() {
        return queue.isEmpty() && recipe != null ? recipe.firstWaiting() : queue.head();
    }

    /** Keeps a command from being sent any more, and ends it if the device has nothing to say about it. */
    void forbid(Command command, Reason reason) {
        command.forbid(reason);
        if (!command.delivery().isEngaged() && !command.delivery().inDoubt()) {
            end(command, reason);
        }
    }

    /** The action may end commands. */
    void forEachLive(Consumer<Command> action) {
        forEachFrom(queue.head(), action);
        forEachFrom(recipe == null ? null : recipe.firstWaiting(), action);
    }

    private static void forEachFrom(@Nullable Command first, Consumer<Command> action) {
        for (Command command = first; command != null; command = command.next()) {
            if (command.isLive()) {
                action.accept(command);
            }
        }
    }

    /** Ends the commands whose time is up, and returns when the next one's is. */
    long expire() {
        return Math.min(expire(queue.head()), expire(recipe == null ? null : recipe.firstWaiting()));
    }

    private long expire(@Nullable Command first) {
        long nowNs = clock.nowNs();
        long dueNs = TurnClock.NEVER;
        for (Command command = first; command != null; command = command.afterRun()) {
            if (!command.isLive()) {
                continue;
            }
            if (nowNs >= command.startByNs()) {
                // Until now, no follower could be due before its leader.
                command.leaveRun();
            }
            Delivery delivery = command.delivery();
            boolean mayBringNews = command.isJoiner() || delivery.inDoubt() || delivery.isEngaged();
            if (nowNs >= (mayBringNews ? command.deadlineNs() : command.startByNs())) {
                end(command, whyLate(command));
            } else {
                dueNs = Math.min(dueNs, nowNs < command.startByNs() ? command.startByNs() : command.deadlineNs());
            }
        }
        return dueNs;
    }

    private Reason whyLate(Command command) {
        Delivery delivery = command.delivery();
        if (delivery.isRunning()) {
            return Reason.STILL_RUNNING;
        }
        if (delivery.mayHaveStarted()) {
            return Reason.NO_REPLY;
        }
        Reason forbidden = command.forbidden();
        if (forbidden != null) {
            return forbidden;
        }
        if (!connection.isUp()) {
            return connection.whyDown();
        }
        Reason obstacle = journal.obstacle();
        if (obstacle != null && command.intentSequence() > journal.flushedSequence()) {
            return obstacle;
        }
        if (command.awaitsNumber() && journal.index().lacksRoom()) {
            return Reason.JOURNAL_FULL;
        }
        return delivery.inDoubt() ? Reason.NO_REPLY : Reason.DEADLINE;
    }

    /** Ends a command that never came to speak for its key. */
    void turnAway(Command command, Reason reason) {
        if (command.hasTextKey()) {
            keys.endUnnumbered(command);
        }
        HostKey carried = concludeUnsent(command, reason);
        if (command.hasTextKey()) {
            command.setSearch(null);
        }
        if (carried != null) {
            keys.hold(command, carried);
        }
        publishAside(command);
    }

    /**
     * Concludes a command that will not be sent. What is known of its key comes before the reason. Returns the key if
     * the command now carries that key's own news.
     */
    @Nullable
    HostKey concludeUnsent(Command command, Reason whyNotSent) {
        // Another thread ends the search. If it did so between these two lines, the other order would miss its answer.
        boolean unchecked = command.isSearching();
        HostKey key = keys.stateOf(command);
        if (key == null && keys.isPast(command)) {
            command.concludeAsForgotten();
        } else if (key == null && unchecked && mayBeOnce(command)) {
            command.conclude(Outcome.UNKNOWN, Reason.KEY_UNCHECKED, 0);
        } else if (key == null && keys.hasTwinOf(command)) {
            command.conclude(Outcome.UNKNOWN, Reason.KEY_TIME_DIFFERS, 0);
        } else if (key != null && KeyTable.conflicts(command, key)) {
            command.conclude(Outcome.UNKNOWN, Reason.KEY_CONFLICT, 0);
        } else if (key != null && key.outcome() != Outcome.NOT_EXECUTED && !KeyTable.isUnknownOnlyByGap(key)) {
            command.concludeAsRepeatOf(key);
            boolean isInWindow = !command.hasTextKey() || key.textKey() != null;
            return isInWindow && !key.isLive() ? key : null;
        } else if (command.hasKey() && anotherMayRunItsKey(command)) {
            command.concludeAsInFlight();
        } else if (gapMayHide(command)) {
            command.conclude(Outcome.UNKNOWN, whyUnvouched(), 0);
        } else {
            boolean spent = key != null && KeyTable.isSpent(command, key);
            command.conclude(Outcome.NOT_EXECUTED, spent ? Reason.KEY_SPENT : whyNotSent, 0);
        }
        return null;
    }

    /** Whether another submission of its key has no record yet, and may still run. */
    private boolean anotherMayRunItsKey(Command command) {
        return command.hasTextKey()
                ? keys.isUnnumbered(command.key())
                : recipe != null && recipe.holdsEarlierSubmissionOf(command);
    }

    /** Why the journal cannot say that a key in a gap has not run. */
    private Reason whyUnvouched() {
        return progress.isTaken() ? Reason.STREAM_TAKEN : Reason.JOURNAL_GAP;
    }

    /** Whether an earlier run of its key may be hidden in a gap. */
    boolean gapMayHide(Command command) {
        return command.hasKey() && journal.gaps().in(stream) && mayBeOnce(command);
    }

    /** Only the device can say that a key is not ONCE. */
    private boolean mayBeOnce(Command command) {
        Offer offer = connection.offer(command.definition());
        return command.once() || offer == null || offer.once();
    }

    private void settle(Command command) {
        noteEnd(command);
        HostKey key = command.heldKey();
        if (key == null) {
            publishAside(command);
            return;
        }
        keys.settle(command);
        if (key.resolvable()) {
            reconciler.onDoubt();
        }
        Command joiner = key.hasJoiners() ? nextJoiner(command, key) : null;
        if (joiner != null && endedForItself(command)) {
            command.concludeAsInFlight();
            publish(command);
            key.removeJoiner();
            intents.intendAgain(joiner);
            queue.rewindCursor();
            return;
        }
        publish(command);
        for (; joiner != null; joiner = nextJoiner(joiner, key)) {
            key.removeJoiner();
            joiner.concludeAsRepeatOf(key);
            publishAside(joiner);
        }
    }

    private void noteEnd(Command command) {
        command.endAt(clock.nowNs());
        if (command.delivery().mayHaveStarted() && !command.duplicate()) {
            startedOrder = Math.max(startedOrder, command.order());
        }
    }

    /** Whether a later submission of the same key might still do better. */
    private static boolean endedForItself(Command command) {
        return switch (command.reason()) {
            case DEADLINE,
                    START_WITHIN,
                    UNREACHABLE,
                    WRONG_DEVICE,
                    NO_REPLY,
                    STILL_RUNNING,
                    CANCELLED,
                    SUPERSEDED,
                    OVERTAKEN,
                    HALTED -> true;
            default -> false;
        };
    }

    private static @Nullable Command nextJoiner(Command after, HostKey key) {
        Command command = after.next();
        while (command != null && command.heldKey() != key) {
            command = command.next();
        }
        return command;
    }

    /** Publishes a command that changed no key's record. */
    private void publishAside(Command command) {
        if (command.operationIndex() >= 0 && journal.hasRoom()) {
            long latencyNs = clock.nowNs() - command.admittedNs();
            if (command.hasTextKey()) {
                journal.recorder().textEnded(stream, command, command, latencyNs);
            } else {
                journal.recorder().ended(stream, command, command, latencyNs);
            }
        }
        publish(command);
    }

    private void publish(Command command) {
        boolean wasOldest = queue.isHead(command);
        if (command.isInStreamQueue()) {
            queue.remove(command);
        }
        if (wasOldest) {
            probeTimer.onOldestEnded(!queue.isEmpty());
        }
        if (recipe != null) {
            recipe.onEnded(command);
        }
        progress.onEnded(command, wasOldest);
        outcomes.publish(command);
    }
}
