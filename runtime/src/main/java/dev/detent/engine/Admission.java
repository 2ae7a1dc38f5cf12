package dev.detent.engine;

import dev.detent.api.Reason;
import dev.detent.api.StreamKind;
import dev.detent.ledger.HostKey;
import dev.detent.ledger.HostStream;
import dev.detent.monitor.TurnClock;
import dev.detent.run.Fingerprint;
import org.jspecify.annotations.Nullable;

/** A command's first step in its stream: the key table answers it, it joins a live one, or it gets an intent. */
final class Admission {
    private final KeyTable keys;
    private final CommandQueue queue;
    private final IntentWriter intents;
    private final Terminals terminals;
    private final @Nullable Recipe recipe;
    private final StreamProgress progress;
    private final Connection connection;
    private final Timers.Timer timer;
    private final CommandTable commands;
    private final TurnClock clock;
    private final long startWithinNs;
    private final boolean keepsOnlyLatest;

    private long lastOrder;
    private long earliestStartByNs = TurnClock.NEVER;

    Admission(
            EngineContext context,
            HostStream stream,
            KeyTable keys,
            CommandQueue queue,
            IntentWriter intents,
            Terminals terminals,
            @Nullable Recipe recipe,
            StreamProgress progress,
            Connection connection,
            Timers.Timer timer) {
        this.keys = keys;
        this.queue = queue;
        this.intents = intents;
        this.terminals = terminals;
        this.recipe = recipe;
        this.progress = progress;
        this.connection = connection;
        this.timer = timer;
        commands = context.commands();
        clock = context.clock();
        startWithinNs = context.settings().startWithin().toNanos();
        keepsOnlyLatest = stream.kind() == StreamKind.LATEST;
    }

    /**
     * Takes a command with a new key as a follower of the one before, if it can be: all that was decided for their
     * leader then holds for it too. Otherwise it is left for {@link #accept}.
     */
    boolean follow(Arrival arrival) {
        Command leader = intents.leader();
        if (leader == null || leader.order() + leader.span() != lastOrder + 1 || !leader.canLead(arrival)) {
            return false;
        }
        HostKey key = keys.addIfUnheardOf(leader, arrival.keyHigh(), arrival.keyLow());
        if (key == null) {
            return false;
        }
        lastOrder++;
        progress.onAccepted(arrival.payloadLength());
        progress.onNewIntent();
        leader.lead(arrival);
        intents.intend(
                leader,
                key,
                Fingerprint.of(leader.nameHash(), arrival.keyKind(), arrival.payload(), 0, arrival.payloadLength()));
        return true;
    }

    /** Nothing else may happen to the stream between this and {@link #finish}, except more of this. */
    void accept(Command command, @Nullable Reason obstacle) {
        command.admit(++lastOrder, clock.nowNs(), startWithinNs + connection.ownWaitNs());
        progress.onAccepted(command.payload().length());
        earliestStartByNs = Math.min(earliestStartByNs, command.startByNs());
        if (command.hasTextKey()) {
            keys.beginUnnumbered(command);
        }
        if (recipe != null) {
            recipe.add(command);
        }
        if (obstacle != null) {
            turnAway(command, obstacle);
        } else if (recipe == null) {
            enqueue(command);
        }
    }

    /** Does once what the commands accepted since the last call have in common. */
    void finish() {
        intents.finishRun();
        progress.publishArrivals();
        timer.fireBy(earliestStartByNs);
        earliestStartByNs = TurnClock.NEVER;
    }

    /** The truth about a submission that was refused: the refusal says nothing of the key's earlier attempts (P3). */
    void describeRefused(Command command, Reason refusal) {
        command.admit(++lastOrder, clock.nowNs(), startWithinNs);
        terminals.concludeUnsent(command, refusal);
    }

    /** Lets a recipe's next step in, if the one before has ended. */
    void advanceRecipe(long bootId) {
        while (recipe != null && queue.isEmpty()) {
            Command step = recipe.isSearching() ? null : recipe.takeNextStep();
            if (step == null) {
                return;
            }
            if (keys.decides(step, keys.stateOf(step)) || !recipe.isOpenTo(step)) {
                turnAway(step, Reason.PREDECESSOR_FAILED);
            } else {
                recipe.begin(step, bootId);
                enqueue(step);
                finish();
            }
        }
    }

    private void enqueue(Command command) {
        if (!command.hasKey()) {
            progress.onNewIntent();
        } else if (command.hasTextKey()) {
            // It waits in the queue for Numbering, and no run of intents may reach past it.
            intents.finishRun();
        } else if (!claimKey(command)) {
            turnAway(command, Reason.RECORDS_FULL);
            return;
        }
        Command older = keepsOnlyLatest ? queue.tail() : null;
        queue.add(command);
        if (older != null) {
            intents.finishRun();
            terminals.forbid(older, Reason.SUPERSEDED);
        }
    }

    /** Returns false if the key table answers the command, or has no room for it. */
    private boolean claimKey(Command command) {
        HostKey known = keys.find(command.keyHigh(), command.keyLow());
        if (known == null) {
            if (keys.decides(command, null) || !keys.add(command)) {
                return false;
            }
            progress.onNewIntent();
            intents.intendNew(command);
            return true;
        }
        intents.finishRun();
        if (keys.decides(command, known)) {
            return false;
        }
        keys.hold(command, known);
        if (known.isLive()) {
            commands.get(known.speaker()).leaveRun();
            known.addJoiner();
        } else {
            intents.intendAgain(command);
        }
        return true;
    }

    private void turnAway(Command command, Reason reason) {
        intents.finishRun();
        terminals.turnAway(command, reason);
    }
}
