package dev.detent.engine;

import dev.detent.api.Effect;
import dev.detent.api.KeyKind;
import dev.detent.api.Operation;
import dev.detent.api.Reason;
import dev.detent.api.RecoveryStep;
import dev.detent.api.StreamKind;
import dev.detent.hotpath.ReadyQueue;
import dev.detent.ledger.HostStream;
import dev.detent.monitor.DeviceVitals;
import dev.detent.monitor.StreamVitals;
import dev.detent.monitor.TurnClock;
import dev.detent.protocol.Answer;
import dev.detent.protocol.DeviceProfile;
import dev.detent.run.RunReader;
import dev.detent.wire.Verdict;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The live side of one stream. It puts the stream's parts together, passes each event to the one that it concerns, and
 * then asks for a turn to send if there is a need. Its public methods are for any thread.
 */
public final class StreamSession extends ReadyQueue.Member {
    /** What a stream uses of its device. */
    record DeviceParts(
            Connection connection, Dialer dialer, HaltLatch halt, Supervisor supervisor, DeviceVitals vitals) {}

    private final EngineContext context;
    private final HostStream stream;
    private final Connection connection;
    private final Dialer dialer;
    private final HaltLatch halt;
    private final Supervisor supervisor;
    private final ReadyQueue<StreamSession> ready;
    private final HostJournal journal;
    private final TurnClock clock;
    private final AtomicReference<KeyKind> keyKind;

    private final Timers.Timer timer;
    private final KeyTable keys;
    private final CommandQueue queue;
    private final ProbeTimer probeTimer;
    private final StreamProgress progress;
    private final @Nullable Recipe recipe;
    private final Reconciler reconciler;
    private final Terminals terminals;
    private final Admission admission;
    private final NumberSearch numberSearch;
    private final Numbering numbering;
    private final StreamSender sender;
    private final StreamReceiver receiver;

    /** Made once, because a halt allocates nothing. */
    private final Consumer<Command> forbidUnlessRead = this::forbidUnlessRead;

    private boolean hasArrivals;
    private @Nullable StreamRetirement retirement;

    /** Ends what a crash left live in the stream. Nothing is sent because of that but questions (P6). */
    StreamSession(
            EngineContext context,
            HostStream stream,
            DeviceParts device,
            Outcomes outcomes,
            ReadyQueue<StreamSession> ready) {
        this.stream = stream;
        this.context = context;
        this.ready = ready;
        connection = device.connection;
        dialer = device.dialer;
        halt = device.halt;
        supervisor = device.supervisor;
        journal = context.journal();
        clock = context.clock();
        keyKind = new AtomicReference<>(stream.keyKind());

        timer = context.timers().add(this::onTime);
        StreamVitals vitals = context.counters().addStream(device.vitals, stream.name());
        keys = new KeyTable(context, stream, vitals);
        queue = new CommandQueue(context.commands(), false);
        probeTimer = new ProbeTimer(context, connection, timer);
        progress = new StreamProgress(context, stream.name(), vitals, device.vitals, connection, supervisor);
        recipe = stream.kind() == StreamKind.RECIPE ? new Recipe(context, stream) : null;
        reconciler = new Reconciler(context, stream, keys, probeTimer, progress, connection, timer);
        IntentWriter intents = new IntentWriter(context, stream, keys, queue, connection);
        terminals = new Terminals(
                context, stream, keys, queue, intents, probeTimer, recipe, reconciler, progress, connection, outcomes);
        admission =
                new Admission(context, stream, keys, queue, intents, terminals, recipe, progress, connection, timer);
        numberSearch = new NumberSearch(context, stream, connection, probeTimer, timer);
        numbering = new Numbering(context, stream, keys, queue, intents, terminals, numberSearch, progress, connection);
        sender = new StreamSender(
                context, stream, keys, queue, intents, terminals, probeTimer, numberSearch, recipe, connection, halt);
        receiver = new StreamReceiver(
                context, keys, queue, intents, sender, numberSearch, terminals, probeTimer, progress, connection);

        outcomes.addStream(keys);
        if (keys.recover(context.settings().startWithin().toNanos())) {
            reconciler.onDoubt();
        }
    }

    public HostStream stream() {
        return stream;
    }

    /** Whether there may be resolutions or redeliveries to take. */
    public boolean hasNews() {
        return keys.hasNews();
    }

    /** Why this stream would never take such a command, or null. */
    public @Nullable Reason misuse(Operation operation, KeyKind kind) {
        if (stream.kind() == StreamKind.LATEST && operation.effect() != Effect.REPEATABLE) {
            return Reason.WRONG_STREAM_KIND;
        }
        if (kind == KeyKind.NONE) {
            return operation.effect() == Effect.ONCE || recipe != null ? Reason.KEY_REQUIRED : null;
        }
        return takes(kind) ? null : Reason.WRONG_KEY_KIND;
    }

    private boolean takes(KeyKind kind) {
        return keyKind.get() == kind || keyKind.compareAndSet(KeyKind.NONE, kind) || keyKind.get() == kind;
    }

    /** The kind of key that it keeps to, or NONE if it has had no key. */
    public KeyKind keyKind() {
        return Objects.requireNonNull(keyKind.get());
    }

    void declareText() {
        if (!takes(KeyKind.TEXT)) {
            throw new IllegalArgumentException(
                    "stream '" + stream.name() + "' has " + keyKind() + " keys: use another stream for text");
        }
        keys.declareText();
    }

    /** Why the stream takes no such command just now, or null. */
    public @Nullable Reason obstacle(Operation operation) {
        if (progress.isTaken()) {
            return Reason.STREAM_TAKEN;
        }
        if (halt.isLatched() && operation.effect() != Effect.READ) {
            return Reason.HALTED;
        }
        return supervisor.obstacle();
    }

    // One command's way, in order.

    /** Returns false if the command cannot follow those that have just arrived, and is left for {@link #accept}. */
    boolean follow(Arrival arrival) {
        return admission.follow(arrival);
    }

    /** The stream then waits in the ready queue, for {@link #finishArrivals} before anything else. */
    void accept(Command command) {
        if (!hasArrivals) {
            hasArrivals = true;
            ready.add(this);
        }
        admission.accept(
                command, command.operationIndex() < 0 ? Reason.UNKNOWN_OPERATION : obstacle(command.definition()));
    }

    /** Returns whether there were any. */
    boolean finishArrivals() {
        if (!hasArrivals) {
            return false;
        }
        hasArrivals = false;
        admission.finish();
        return true;
    }

    void send() {
        advanceRecipe();
        if (stream.holdsText() && (numbering.advance() || (recipe != null && mayAdvance(recipe)))) {
            ready.add(this);
            if (!connection.isUp()) {
                // Asking for a connection in each of these turns would keep the engine from ever sleeping.
                return;
            }
        }
        DeviceProfile device = connection.profile();
        if (device == null) {
            dialer.want();
        } else if (sender.send(device) || (recipe != null && mayAdvance(recipe))) {
            ready.add(this);
        }
    }

    private boolean mayAdvance(Recipe steps) {
        return queue.isEmpty() && steps.firstWaiting() != null;
    }

    void onSuccesses(Answer answer, RunReader results) {
        receiver.onSuccesses(answer, results);
        schedule();
    }

    /** Takes an answer about one command, which is null if the tag names none. Returns whether anything waited for it. */
    boolean onAnswer(@Nullable Command tagged, Answer answer) {
        boolean background = Tags.isBackgroundQuestion(answer.tag);
        if (background && Tags.isRetirement(answer.tag)) {
            return onRetirementAnswered(answer);
        }
        Command command = tagged != null || background ? tagged : queue.findSentAs(answer.requestId);
        boolean awaited = command == null
                ? background
                        && (Tags.isNumberSearch(answer.tag) ? numberSearch.awaits(answer) : reconciler.awaits(answer))
                : command.isLive() && command.delivery().accepts(answer.requestId);
        if (!awaited) {
            progress.onUnawaited(answer.verdict == Verdict.DONE && !answer.repeated && !background);
        } else if (answer.verdict == Verdict.NOT_OWNER) {
            onTaken();
        } else if (Tags.isNumberSearch(answer.tag)) {
            numberSearch.onAnswer(answer);
        } else if (command == null) {
            reconciler.onAnswer(answer);
        } else {
            receiver.onAnswer(command, answer);
        }
        schedule();
        return awaited;
    }

    private long onTime() {
        long dueNs = terminals.expire();
        if (clock.nowNs() >= probeTimer.dueNs()) {
            sender.probe();
        }
        if (connection.isUp() && !progress.isTaken()) {
            dueNs = Math.min(dueNs, reconciler.onTime());
            dueNs = Math.min(dueNs, queue.isEmpty() ? TurnClock.NEVER : numberSearch.onTime());
        }
        if (retirement != null) {
            dueNs = Math.min(dueNs, retirement.onTime());
        }
        schedule();
        return Math.min(dueNs, probeTimer.dueNs());
    }

    /** Asks for a turn to send, if what has just happened may have left anything to do. */
    void schedule() {
        if (sender.hasWork() || recipe != null) {
            ready.add(this);
        } else if (isAsking() && !connection.isUp()) {
            dialer.want();
        }
    }

    // What can cut that way short.

    /** Ends the wait for a live command, or leaves it to the device to decide. */
    void cancel(Command command, boolean onDevice) {
        if (onDevice) {
            command.delivery().wantCancel();
            terminals.forbid(command, Reason.CANCELLED);
            if (command.isLive() && command.delivery().isEngaged()) {
                sender.askSoon(command);
            }
        } else {
            terminals.end(command, Reason.CANCELLED);
        }
        schedule();
    }

    /** Time has passed that the clock did not count. It counts against every command's start (P6). */
    void onTimeMissed(long missedNs) {
        terminals.forEachLive(command -> command.bringStartForward(missedNs));
        timer.fireBy(clock.nowNs());
    }

    void onHalt() {
        terminals.forEachLive(forbidUnlessRead);
        schedule();
    }

    private void forbidUnlessRead(Command command) {
        if (!command.isRead()) {
            terminals.forbid(command, Reason.HALTED);
        }
    }

    /** The host that has taken the stream may still be running keys in it, so there the gap stays. */
    void onGapAcknowledged() {
        if (progress.isTaken()) {
            journal.gaps().onUseByOthers(stream);
        }
    }

    private void onTaken() {
        progress.onTaken();
        journal.gaps().onUseByOthers(stream);
        journal.recordStep(stream.device(), RecoveryStep.STREAM_TAKEN, stream.name());
        endAll(Reason.STREAM_TAKEN);
    }

    void endAll(Reason reason) {
        terminals.endAll(reason);
        advanceRecipe();
        schedule();
    }

    void onDisconnected() {
        sender.onDisconnected();
    }

    void onRecoverCalled() {
        progress.onRecoverCalled();
    }

    private void advanceRecipe() {
        if (recipe != null) {
            DeviceProfile device = connection.profile();
            admission.advanceRecipe(device == null ? 0 : device.bootId());
        }
    }

    /** Lets a recipe's later steps go. Steps submitted before this call are not helped. */
    void resumeRecipe() {
        advanceRecipe();
        if (recipe != null && queue.isEmpty()) {
            recipe.open();
        }
        schedule();
    }

    // Retiring it on the device. These are for the engine's thread.

    /** Throws if that would cost this host an answer that it still needs (R14). */
    public void checkRetirable() {
        String name = "stream '" + stream.name() + "'";
        String objection = isRetiring() ? "is being retired already" : objectionToRetiring();
        if (objection != null) {
            throw new IllegalStateException(name + " " + objection);
        }
    }

    private @Nullable String objectionToRetiring() {
        if (hasCommands()) {
            return "has live commands: wait for their outcomes";
        }
        for (int i = 0; i < keys.size(); i++) {
            if (keys.at(i).listed()) {
                return "has a key in doubt: reconcile or resolve it first";
            }
        }
        return null;
    }

    public StreamRetirement retire() {
        checkRetirable();
        retirement = new StreamRetirement(context, connection, stream, this::objectionToRetiring);
        timer.fireBy(clock.nowNs());
        return retirement;
    }

    private boolean isRetiring() {
        return retirement != null && !retirement.hasEnded();
    }

    private boolean onRetirementAnswered(Answer answer) {
        if (retirement == null || !retirement.awaits(answer)) {
            return false;
        }
        retirement.onAnswer(answer);
        if (answer.verdict == Verdict.DONE) {
            // The device has ended every token, and the connection that this costs is no evidence against it.
            supervisor.onWorkFinished();
        }
        return true;
    }

    // Questions about the stream.

    boolean hasCommands() {
        return terminals.firstLive() != null;
    }

    boolean hasLongCommandInTime() {
        Command oldest = queue.head();
        return oldest != null && oldest.delivery().isRunning() && !progress.isOverdue();
    }

    /** Whether there is more to ask the device about keys in doubt. */
    boolean isAsking() {
        return (reconciler.hasWork() && !progress.isTaken()) || isRetiring();
    }

    void askAboutEverything() {
        reconciler.askAboutEverything();
        if (isRetiring()) {
            timer.fireBy(clock.nowNs());
        }
        schedule();
    }

    KeyTable keys() {
        return keys;
    }

    void describeRefused(Command command, Reason refusal) {
        admission.describeRefused(command, refusal);
    }
}
