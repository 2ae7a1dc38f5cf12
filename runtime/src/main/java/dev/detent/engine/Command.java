package dev.detent.engine;

import dev.detent.api.Effect;
import dev.detent.api.Key;
import dev.detent.api.KeyKind;
import dev.detent.api.Operation;
import dev.detent.api.Outcome;
import dev.detent.api.Reason;
import dev.detent.api.Result;
import dev.detent.hotpath.ByteCopy;
import dev.detent.ledger.HostKey;
import dev.detent.ledger.HostStream;
import dev.detent.ledger.Submission;
import dev.detent.limits.Limits;
import dev.detent.run.Fingerprint;
import dev.detent.run.RunReader;
import dev.detent.run.RunWriter;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One accepted command. The engine owns it until its terminal outcome, the application then reads it as a {@link
 * Result}, and the engine reuses it once the application is done.
 *
 * <p>It may lead a {@link Run} of followers, which have no objects of their own. That is only a shorter way to hold the
 * same state: whoever walks to the {@link #next} command finds that each follower has become a command. Only sending and
 * plain success take a run as a whole.
 *
 * <p>Enums are held as their codes, and neighbours as their indexes, because storing a reference costs a garbage
 * collector's barrier.
 */
public final class Command extends Report implements Submission {
    /** Where commands and runs come from. */
    interface Pool {
        Command get(int index);

        Command take();

        boolean hasSpareRun();

        /** There must be a spare one. */
        Run takeRun();

        void free(Run run);

        /** The command with this index now has the ticket, or leads the run that has it. */
        void assign(long ticket, int command);
    }

    static final int NONE = -1;

    private static final Operation NO_OPERATION = Operation.read("none");
    private static final long MAX_DEADLINE_NS = Limits.MAX_DURATION.toNanos();
    private static final long MAX_DELIVERY_MARGIN_NS = 5_000_000;
    private static final short NOT_FORBIDDEN = 0;

    private final int index;
    private final @Nullable Pool pool;
    private final Delivery delivery = new Delivery();
    private final ByteCopy payload = new ByteCopy();

    // What the application chose.
    private @Nullable Object attachment;
    private @Nullable HostStream stream;
    private Operation operation = NO_OPERATION;
    private long ticket;
    private short keyKind;
    private long keyHigh;
    private long keyLow;
    private long deadlineNs;

    /** Left over from an earlier use unless the key is text. Its halves above are then its number, once it has one. */
    private Key textKey = Key.NONE;

    // What admission made of that.
    private int operationIndex;
    private long nameHash;
    private long fingerprint;
    private boolean once;
    private long order;

    private long admittedNs;
    private long startByNs;
    private boolean startLimited;
    private @Nullable HostKey key;
    private long intentSequence;
    private short forbidden;
    private boolean wasUnrun;

    /** Held from a text key's admission until it has a record or an outcome. */
    private @Nullable KeySearch search;

    // Its place in a queue.
    private boolean live;
    private boolean waitsInRecipe;
    private int previous = NONE;
    private int next = NONE;
    private @Nullable Run run;

    // Its outcome.
    private boolean owesOutcome;
    private long endedNs;

    /** For how many of its run the application's callback has returned. */
    private int taken;

    Command(int index, @Nullable Pool pool) {
        this.index = index;
        this.pool = pool;
    }

    /** A command that never enters a queue: it only carries a question, or a report to the application. */
    public static Command detached() {
        return new Command(NONE, null);
    }

    /** Takes all that the application chose. From now on the application is owed an outcome. */
    void prepare(HostStream toStream, Arrival arrival) {
        prepare(toStream, arrival.operation(), arrival.ticket(), arrival.deadlineNs());
        setKey(arrival.keyKind(), arrival.keyHigh(), arrival.keyLow());
        Key text = arrival.textKey();
        if (text != null) {
            setKey(text);
        }
        owe(arrival.attachment());
        payload.set(arrival.payload(), 0, arrival.payloadLength());
    }

    @SuppressWarnings("ReferenceEquality") // It only saves the garbage collector's barrier.
    private void owe(Object newAttachment) {
        if (attachment != newAttachment) {
            attachment = newAttachment;
        }
        owesOutcome = true;
        pool().assign(ticket, index);
    }

    /** Takes what the application chose, apart from the key and the {@link #payload}. */
    public void prepare(HostStream toStream, Operation newOperation, long newTicket, long newDeadlineNs) {
        if (stream != toStream) {
            stream = toStream;
        }
        if (operation != newOperation) {
            operation = newOperation;
        }
        ticket = newTicket;
        deadlineNs = newDeadlineNs;
    }

    public void setKey(short kindCode, long high, long low) {
        keyKind = kindCode;
        keyHigh = high;
        keyLow = low;
    }

    public void setKey(Key chosen) {
        setKey(chosen.kind().code(), chosen.high(), chosen.low());
        textKey = chosen;
    }

    /** Gives it its operation's index in the ledger, which is negative if there is none, and its fingerprint. */
    void identify(int newOperationIndex, long newNameHash) {
        operationIndex = newOperationIndex;
        nameHash = newNameHash;
        // Two journals may give one number to different ids with the same payload, and the device must tell them apart.
        long seed = hasTextKey() ? nameHash ^ textKey.low() : nameHash;
        fingerprint = hasKey() ? Fingerprint.of(seed, keyKind, payload.array(), 0, payload.length()) : 0;
        once = operation.effect() == Effect.ONCE;
    }

    /** Makes it the subject of a question about a key that no command speaks for. */
    void standFor(KeyKind kind, HostKey subject) {
        setKey(kind.code(), subject.high(), subject.low());
        textKey = Objects.requireNonNullElse(subject.textKey(), Key.NONE);
        fingerprint = subject.fingerprint();
        once = true;
    }

    /** Makes it the subject of a question about a number that no key has had. */
    void standFor(long number) {
        setKey(KeyKind.NUMBER.code(), 0, number);
        once = true;
    }

    /** Starts its life in a stream. It must start early enough for the answer to be back by its deadline. */
    void admit(long newOrder, long nowNs, long defaultStartWithinNs) {
        begin(newOrder, nowNs);
        key = null;
        long ownNs = operation.startWithinNs();
        long latestNs = deadlineNs - Math.min((deadlineNs - nowNs) / 10, MAX_DELIVERY_MARGIN_NS);
        startByNs = Math.min(latestNs, nowNs + (ownNs == 0 ? defaultStartWithinNs : ownNs));
        startLimited = startByNs < latestNs;
    }

    private void begin(long newOrder, long nowNs) {
        order = newOrder;
        clearHistory();
        admittedNs = nowNs;
        deadlineNs = withinLimit(deadlineNs);
        intentSequence = 0;
        forbidden = NOT_FORBIDDEN;
        wasUnrun = false;
        taken = 0;
        delivery.reset();
    }

    private long withinLimit(long chosenDeadlineNs) {
        return Math.max(admittedNs, Math.min(chosenDeadlineNs, admittedNs + MAX_DEADLINE_NS));
    }

    void bringStartForward(long byNs) {
        startLimited |= startByNs > admittedNs;
        startByNs = Math.max(admittedNs, startByNs - byNs);
    }

    /**
     * Whether it can share a journal record and a message with the first command of a run, from which it is this many
     * places away. A run has the first command's deadlines, so its own may be later by at most 1%.
     */
    boolean continuesRunOf(Command first, int places) {
        return order == first.order + places
                && operationIndex == first.operationIndex
                && keyKind == first.keyKind
                && once == first.once
                && isJustAfter(startByNs, first.startByNs, admittedNs)
                && isJustAfter(deadlineNs, first.deadlineNs, admittedNs);
    }

    private static boolean isJustAfter(long timeNs, long firstNs, long nowNs) {
        return timeNs >= firstNs && timeNs - firstNs <= (timeNs - nowNs) >> 7;
    }

    /** Whether a command that arrives right after it and its followers, in the same turn, can follow it too. */
    @SuppressWarnings("ReferenceEquality")
    boolean canLead(Arrival later) {
        return later.operation() == operation
                && later.attachment() == attachment
                && later.keyKind() == keyKind
                && (later.deadlineNs() == deadlineNs
                        || isJustAfter(withinLimit(later.deadlineNs()), deadlineNs, admittedNs))
                && hasRoomFor(later.payloadLength());
    }

    private boolean hasRoomFor(int payloadLength) {
        return run == null ? Run.isShortEnough(payloadLength) && pool().hasSpareRun() : run.hasRoomFor(payloadLength);
    }

    /** Takes a command that it {@link #canLead} as its last follower. That starts by the leader's time. */
    void lead(Arrival later) {
        if (run == null) {
            Run begun = pool().takeRun();
            begun.begin(keyHigh, keyLow, once, startByNs, startLimited);
            run = begun;
        }
        run.add(
                later.ticket(),
                later.keyHigh(),
                later.keyLow(),
                later.deadlineNs(),
                later.payload(),
                0,
                later.payloadLength());
        pool().assign(later.ticket(), index);
    }

    /** How many commands it stands for: itself and its followers. */
    public int span() {
        return run == null ? 1 : run.span();
    }

    /** It must have followers. */
    Run run() {
        return Objects.requireNonNull(run);
    }

    /** The most that the entries of it and its followers take up, until they are sent. */
    int entryBytes() {
        return RunWriter.MAX_OVERHEAD
                + payload.length()
                + (run == null ? 0 : run.payloads().limit());
    }

    /** The same for their results, once they have succeeded. */
    int resultBytes() {
        return RunWriter.MAX_OVERHEAD
                + result().length()
                + (run == null ? 0 : run.results().limit());
    }

    int longestPayload() {
        return Math.max(payload.length(), run == null ? 0 : run.longestPayload());
    }

    /** Makes each of its followers a command, right behind it in the queue. Those that ended with it stay as they are. */
    void leaveRun() {
        if (run != null && live) {
            promoteFrom(1);
            freeRun();
        }
    }

    /**
     * For a plain success: ends its followers with the results that come next. The first that gets none leads the rest,
     * if there is a run to spare.
     */
    void succeedWithFollowers(RunReader later) {
        if (run == null) {
            return;
        }
        int place = run.takeResults(later);
        if (place + 1 < run.span() && pool().hasSpareRun()) {
            Run rest = pool().takeRun();
            rest.beginAt(run, place);
            Command heir = promote(place);
            heir.run = rest;
            run.endAt(place);
            for (int at = 1; at < rest.span(); at++) {
                heir.speakFor(rest, at);
            }
        } else {
            promoteFrom(place);
        }
        if (place == 1) {
            freeRun();
        }
    }

    private void promoteFrom(int firstPlace) {
        for (int place = span() - 1; place >= firstPlace; place--) {
            promote(place);
            run().endAt(place);
        }
    }

    /** Makes a command of the follower at this place, and puts it right behind this one. */
    private Command promote(int place) {
        Run from = run();
        Command heir = pool().take();
        heir.prepare(hostStream(), operation, from.ticket(place), from.deadlineNs(place));
        heir.setKey(keyKind, from.keyHigh(place), from.keyLow(place));
        from.copyPayloadTo(heir.payload, place);
        heir.begin(order + place, admittedNs);
        heir.operationIndex = operationIndex;
        heir.nameHash = nameHash;
        heir.once = from.once();
        heir.startByNs = from.startByNs();
        heir.startLimited = from.isStartLimited();
        heir.intentSequence = from.intentSequence();
        heir.countAttempts(from.replaySending(place, heir.delivery) ? 1 : 0);
        heir.key = heir.speakFor(from, place);
        heir.fingerprint = heir.key.fingerprint();

        heir.enterQueue(false);
        heir.previous = index;
        heir.next = next;
        if (next != NONE) {
            pool().get(next).previous = heir.index;
        }
        next = heir.index;
        heir.owe(attachment());
        return heir;
    }

    /** Takes over the ticket and the key of a follower, and returns the key's record. */
    private HostKey speakFor(Run followers, int place) {
        HostKey record =
                Objects.requireNonNull(hostStream().keys().find(followers.keyHigh(place), followers.keyLow(place)));
        record.giveTo(index);
        pool().assign(followers.ticket(place), index);
        return record;
    }

    void freeRun() {
        if (run != null) {
            pool().free(run);
            run = null;
        }
    }

    private Pool pool() {
        return Objects.requireNonNull(pool);
    }

    /** Its place in the {@link CommandTable}. */
    public int index() {
        return index;
    }

    HostStream hostStream() {
        return Objects.requireNonNull(stream);
    }

    Operation definition() {
        return operation;
    }

    boolean isRead() {
        return operation.effect() == Effect.READ;
    }

    Delivery delivery() {
        return delivery;
    }

    /** Its place among its stream's submissions. */
    long order() {
        return order;
    }

    boolean hasKey() {
        return keyKind != KeyKind.NONE.code();
    }

    boolean hasTimedKey() {
        return keyKind == KeyKind.TIMED.code();
    }

    boolean hasTextKey() {
        return keyKind == KeyKind.TEXT.code();
    }

    /** With {@link #idLow}, the application's key. Unlike a text key's number, that never changes. */
    long idHigh() {
        return hasTextKey() ? textKey.high() : keyHigh;
    }

    long idLow() {
        return hasTextKey() ? textKey.low() : keyLow;
    }

    @Nullable
    KeySearch search() {
        return search;
    }

    void setSearch(@Nullable KeySearch newSearch) {
        search = newSearch;
    }

    /** Whether the index has yet to say what is known of its text key. */
    boolean isSearching() {
        return search != null && !search.isDone();
    }

    /** Whether its text key has no number, or one that the device has just confirmed to be of no further use. */
    boolean awaitsNumber() {
        return hasTextKey() && (key == null || (key.overruled() && delivery.hasNoRecord()));
    }

    void takeNumber(long number) {
        keyHigh = 0;
        keyLow = number;
    }

    /** Whether the device must hear of an operator's "not executed" before its key runs (R10). */
    boolean isOverruled() {
        return key != null && key.overruled();
    }

    /** Whether its key was NOT_EXECUTED when it took that over. */
    boolean wasUnrun() {
        return wasUnrun;
    }

    /** The record that it holds in the key window, if any. */
    @Nullable
    HostKey heldKey() {
        return key;
    }

    void hold(HostKey record) {
        key = record;
        record.hold();
    }

    /** It and its followers no longer hold their records. */
    void onKeysReleased() {
        key = null;
    }

    /** Whether it waits for an earlier submission of its key. */
    boolean isJoiner() {
        return key != null && key.speaker() != index;
    }

    /** Takes over a key that earlier submissions have used. */
    void inherit(HostKey known) {
        once |= known.once();
        setAttempts(known.attempts());
        wasUnrun = known.outcome() == Outcome.NOT_EXECUTED;
        if (known.inDoubt()) {
            delivery.inheritDoubt();
        }
    }

    void markOnce() {
        once = true;
    }

    /** The journal batch that must be flushed before it is sent, or 0. */
    long intentSequence() {
        return intentSequence;
    }

    /** Its intent is in this batch, with those of its followers. */
    void onJournaled(long sequence) {
        intentSequence = sequence;
        if (run != null) {
            run.onJournaled(sequence);
        }
    }

    /** It alone needs a later batch. */
    void sendAfterFlushOf(long sequence) {
        leaveRun();
        intentSequence = sequence;
    }

    /** Why it must not be sent again, whatever else allows it, or null. */
    @Nullable
    Reason forbidden() {
        return forbidden == NOT_FORBIDDEN ? null : Reason.ofCode(forbidden);
    }

    void forbid(Reason why) {
        forbidden = why.code();
    }

    /** It has been sent, and its followers with the request ids and positions that come next. */
    void onExecuteSent(long requestId, long position, long nowNs, boolean counts) {
        delivery.onExecuteSent(requestId, position, nowNs, counts);
        countAttempts(counts ? 1 : 0);
        if (run != null) {
            run.onSent(requestId, position, nowNs);
        }
    }

    /** Whether it is in a queue. Only {@link CommandQueue} changes that, and the links. */
    boolean isLive() {
        return live;
    }

    /** Whether it is past any recipe's gate, and in its stream's own queue. */
    boolean isInStreamQueue() {
        return live && !waitsInRecipe;
    }

    void enterQueue(boolean ofRecipe) {
        live = true;
        waitsInRecipe = ofRecipe;
    }

    void leaveQueue() {
        live = false;
    }

    int previousIndex() {
        return previous;
    }

    int nextIndex() {
        return next;
    }

    void linkPrevious(int command) {
        previous = command;
    }

    void linkNext(int command) {
        next = command;
    }

    /** The command after it, which may have been its first follower until now. */
    @Nullable
    Command next() {
        leaveRun();
        return afterRun();
    }

    /** The command after it and its followers. */
    @Nullable
    Command afterRun() {
        return next == NONE ? null : pool().get(next);
    }

    @Override
    void conclude(Outcome outcome, Reason reason, int status) {
        super.conclude(outcome, reason == Reason.DEADLINE && startLimited ? Reason.START_WITHIN : reason, status);
    }

    /** Its key has no record, and can never get one. */
    void concludeAsForgotten() {
        if (hostStream().hasPassed(keyHigh, keyLow)) {
            conclude(Outcome.NOT_EXECUTED, Reason.KEY_SPENT, 0);
        } else {
            conclude(Outcome.UNKNOWN, Reason.KEY_EXPIRED, 0);
        }
    }

    /** The result of a refusal when the engine can no longer be asked what became of the key's earlier attempts. */
    public Result unconsulted(Reason refusal) {
        conclude(hasKey() ? Outcome.UNKNOWN : Outcome.NOT_EXECUTED, refusal, 0);
        return copy();
    }

    long endedNs() {
        return endedNs;
    }

    void endAt(long nowNs) {
        endedNs = nowNs;
    }

    /** Whether the application has had its outcome and those of its followers, and each callback has returned. */
    boolean wasTaken() {
        return taken == span();
    }

    void onTaken(int commands) {
        taken += commands;
    }

    boolean owesOutcome() {
        return owesOutcome;
    }

    /** Whether that is the ticket of this command or a follower, and has had no outcome. */
    boolean owesOutcomeTo(long someTicket) {
        return owesOutcome && (ticket == someTicket || (run != null && run.hasTicket(someTicket)));
    }

    /** Its outcome, and those of the followers that it still has, go to the application. */
    void onPublished() {
        if (!owesOutcome) {
            throw new IllegalStateException("a second terminal for " + this);
        }
        owesOutcome = false;
    }

    /** After a broken invariant: makes it and its followers UNKNOWN, without trusting or changing any other state. */
    void abandon() {
        conclude(Outcome.UNKNOWN, Reason.ENGINE_FAILED, 0);
        if (run != null) {
            run.clearResults();
        }
    }

    /** What came with its {@link Arrival}. */
    public Object attachment() {
        return Objects.requireNonNull(attachment);
    }

    @Override
    public ByteCopy payload() {
        return payload;
    }

    @Override
    public KeyKind keyKind() {
        return KeyKind.ofCode(keyKind).asSent();
    }

    @Override
    public String keyText() {
        return hasTextKey() ? textKeyAsFirstSent().text() : "";
    }

    /** A UUID may come back in the other letter case, which a device that remembers ids would take for a new one. */
    Key textKeyAsFirstSent() {
        return Objects.requireNonNullElse(key == null ? null : key.textKey(), textKey);
    }

    @Override
    public long keyHigh() {
        return keyHigh;
    }

    @Override
    public long keyLow() {
        return keyLow;
    }

    @Override
    public HostKey keyRecord() {
        return Objects.requireNonNull(key);
    }

    @Override
    public long fingerprint() {
        return fingerprint;
    }

    @Override
    public long nameHash() {
        return nameHash;
    }

    @Override
    public int operationIndex() {
        return operationIndex;
    }

    @Override
    public boolean once() {
        return once;
    }

    @Override
    public long admittedNs() {
        return admittedNs;
    }

    @Override
    public long startByNs() {
        return startByNs;
    }

    @Override
    public long deadlineNs() {
        return deadlineNs;
    }

    @Override
    public int addEntriesTo(RunWriter entries) {
        entries.add(keyHigh, keyLow, payload.array(), 0, payload.length());
        if (run != null) {
            entries.addAll(run.payloads());
        }
        return span();
    }

    /** Adds the keys and results of it and its followers, which have succeeded. */
    void addResultsTo(RunWriter entries) {
        entries.add(keyHigh, keyLow, result().array(), 0, result().length());
        if (run != null) {
            entries.addAll(run.results());
        }
    }

    @Override
    public Command following() {
        return pool().get(next);
    }

    @Override
    public long ticket() {
        return ticket;
    }

    @Override
    public String device() {
        return hostStream().device().name();
    }

    @Override
    public String stream() {
        return hostStream().name();
    }

    @Override
    public String operation() {
        return operation.name();
    }

    @Override
    public Key key() {
        return hasTextKey() ? textKey : new Key(keyKind(), keyHigh, keyLow);
    }

    @Override
    public long keyNumber() {
        return idLow();
    }
}
