package dev.detent.engine;

import dev.detent.api.Key;
import dev.detent.api.KeyKind;
import dev.detent.api.Outcome;
import dev.detent.api.Reason;
import dev.detent.health.Counter;
import dev.detent.hotpath.ByteCopy;
import dev.detent.ledger.Abandonment;
import dev.detent.ledger.HostKey;
import dev.detent.ledger.HostRecorder;
import dev.detent.ledger.HostStream;
import dev.detent.ledger.IndexedKey;
import dev.detent.ledger.Settlement;
import dev.detent.monitor.Counters;
import dev.detent.monitor.StreamVitals;
import dev.detent.monitor.TurnClock;
import dev.detent.run.RunWriter;
import dev.detent.window.KeyWindow;
import dev.detent.window.KeyedRecord;
import dev.detent.window.TextIndex;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import org.agrona.DirectBuffer;
import org.agrona.collections.Object2IntCounterMap;
import org.jspecify.annotations.Nullable;

/** One stream's keys: what is known of each, which may be forgotten, and what the application has yet to hear. */
final class KeyTable {
    private static final int MAX_DELIVERIES_IN_RECORD = 256;

    /** To forget a stray key that is far too high would raise the floor above every key to come. */
    private static final int HIGHEST_KEPT = 8;

    private final HostStream stream;
    private final KeyWindow<HostKey> keys;
    private final TextIndex<HostKey> texts;
    private final StreamVitals vitals;
    private final HostJournal journal;
    private final HostRecorder recorder;
    private final TurnClock clock;
    private final Counters counters;
    private final int remembered;
    private final int capacity;
    private final Settlement news = new Settlement();

    /** How many accepted commands have each text key and no number yet. No record shows that they may still run. */
    private final Object2IntCounterMap<Key> unnumbered = new Object2IntCounterMap<>(0);

    private final Predicate<HostKey> letGo = this::letGo;

    /** The last batch with the outcome of a key that may have been forgotten. */
    private long forgottenSequence;

    /** How many commands hold a key, from their admission until the application has had their outcomes. */
    private int holdingCommands;

    private boolean clogged;
    private int deliveriesInRecord;
    /** The key that was last added for a command. */
    private long newestHigh;

    private long newestLow;

    private long keepHigh;
    private long keepLow;
    private int keepRank;
    private volatile boolean hasNews;

    KeyTable(EngineContext context, HostStream stream, StreamVitals vitals) {
        this.stream = stream;
        this.vitals = vitals;
        keys = stream.keys();
        journal = context.journal();
        recorder = journal.recorder();
        clock = context.clock();
        counters = context.counters();
        remembered = context.settings().keysPerStream();
        capacity = KeyWindow.capacityFor(remembered);
        texts = new TextIndex<>(keys);
    }

    int streamIndex() {
        return stream.index();
    }

    // Finding and adding keys.

    @Nullable
    HostKey find(long high, long low) {
        return keys.find(high, low);
    }

    boolean isForgotten(long high, long low) {
        return keys.isAtOrBelowFloor(high, low);
    }

    /** Whether a key that has no record can never get one. That does not happen to a text key. */
    boolean isPast(Key key) {
        return key.kind() != KeyKind.NONE && key.kind() != KeyKind.TEXT && isPast(key.high(), key.low());
    }

    boolean isPast(Command command) {
        return command.hasKey() && !command.hasTextKey() && isPast(command.keyHigh(), command.keyLow());
    }

    private boolean isPast(long high, long low) {
        return isForgotten(high, low) || stream.hasPassed(high, low);
    }

    /** What is known of the command's key. For a text key whose search is done, that may be in no window. */
    @Nullable
    HostKey stateOf(Command command) {
        if (!command.hasTextKey()) {
            return command.hasKey() ? find(command.keyHigh(), command.keyLow()) : null;
        }
        HostKey key = stream.findText(command.key());
        KeySearch search = command.search();
        IndexedKey indexed = key == null && search != null && search.isDone() ? search.result() : null;
        return indexed == null ? key : indexed.state();
    }

    /** Whether a key above this one has run, which would explain a device's floor that has passed it. */
    boolean hasRunAbove(HostKey key) {
        for (int i = rankAbove(key.high(), key.low()); i < keys.size(); i++) {
            if (keys.at(i).outcome() == Outcome.EXECUTED || keys.at(i).listed()) {
                return true;
            }
        }
        return false;
    }

    int size() {
        return keys.size();
    }

    /** The key with this many below it. */
    HostKey at(int rank) {
        return keys.at(rank);
    }

    /** The rank of the lowest key above this one, which need not have a record. */
    int rankAbove(long high, long low) {
        return keys.rankAbove(high, low);
    }

    /** Whether the table alone answers a submission, given its key's record if there is one. */
    boolean decides(Command command, @Nullable HostKey key) {
        if (key == null) {
            return isPast(command) || hasTwinOf(command);
        }
        return conflicts(command, key) || key.outcome() == Outcome.EXECUTED || isSpent(command, key);
    }

    /** Whether the key has not run, and the command cannot run under it. A text key gets a new number instead. */
    static boolean isSpent(Command command, HostKey key) {
        // After a finding the device may still have a record, which only a question with its fingerprint erases.
        return key.outcome() == Outcome.NOT_EXECUTED
                && !command.hasTextKey()
                && (key.reason() == Reason.KEY_SPENT || (key.overruled() && differs(command, key)));
    }

    /** The remembered timed key with the same text as this one, whatever its time. */
    @Nullable
    HostKey findByText(long high, long low) {
        return texts.find(high, low);
    }

    /** Whether a new key has the text of a remembered one with another time, and either must not run twice. */
    boolean hasTwinOf(Command command) {
        HostKey twin = command.hasTimedKey() ? findByText(command.keyHigh(), command.keyLow()) : null;
        return twin != null && (command.once() || twin.once());
    }

    static boolean conflicts(Command command, HostKey key) {
        // If the device found a conflict, then it has the key's true fingerprint, and we have a wrong one.
        boolean deviceDecides = key.reason() == Reason.KEY_CONFLICT && !key.listed();
        // What had no effect has left no record on the device, so a corrected payload may take its place.
        boolean unrun = key.outcome() == Outcome.NOT_EXECUTED || (command.hasTextKey() && isUnknownOnlyByGap(key));
        return differs(command, key) && !deviceDecides && !unrun;
    }

    private static boolean differs(Command command, HostKey key) {
        return key.fingerprint() != command.fingerprint() && key.fingerprint() != HostKey.LOST_FINGERPRINT;
    }

    /** Whether nothing of this journal's can have run the key or still run it, but something unknown to it may have. */
    static boolean isUnknownOnlyByGap(HostKey key) {
        return key.outcome() == Outcome.UNKNOWN
                && !key.inDoubt()
                && !key.isLive()
                && (key.reason() == Reason.JOURNAL_GAP || key.reason() == Reason.STREAM_TAKEN);
    }

    /**
     * Makes a record for the key of a leader's next follower, and holds it. Returns null if there is no room, or if anything
     * is known of the key or of another with its text.
     */
    @Nullable
    HostKey addIfUnheardOf(Command leader, long high, long low) {
        if (find(high, low) != null
                || isPast(high, low)
                || (leader.hasTimedKey() && findByText(high, low) != null)
                || !hasRoomFor(high, low)) {
            return null;
        }
        HostKey key = newRecord(leader.hasTimedKey(), high, low);
        key.hold();
        holdingCommands++;
        return key;
    }

    /** Makes a record for a new key and lets the command hold it. Returns false if nothing may be forgotten for it. */
    boolean add(Command command) {
        if (!hasRoomFor(command.keyHigh(), command.keyLow())) {
            // Half a window of them is no passing backlog, and no single key that came too late.
            showClogged(countUnsettled() >= remembered / 2);
            if (keys.rank(command.keyHigh(), command.keyLow()) == 0
                    && command.once()
                    && !journal.gaps().in(stream)) {
                // A full window forgets only below a new key, so this one would never get in.
                recorder.keyPassed(stream, command.keyHigh(), command.keyLow());
            }
            return false;
        }
        showClogged(false);
        if (journal.ledger().window() != remembered) {
            recorder.windowSized(remembered);
        }
        hold(command, newRecord(command.hasTimedKey(), command.keyHigh(), command.keyLow()));
        return true;
    }

    private HostKey newRecord(boolean timed, long high, long low) {
        newestHigh = high;
        newestLow = low;
        if (timed) {
            texts.add(high, low);
        }
        return keys.findOrAdd(high, low);
    }

    private boolean hasRoomFor(long high, long low) {
        return !isFull() || makeRoom(high, low);
    }

    boolean isFull() {
        return keys.size() >= capacity;
    }

    /** Makes the room that the next key would have to wait for. Returns whether it has forgotten any. */
    boolean forgetAhead() {
        int before = keys.size();
        boolean forgot = isFull()
                && journal.hasRoom()
                && recorder.forgetLowest(stream.index(), keys, before - remembered, newestHigh, newestLow, letGo);
        keepRank = Math.max(0, keepRank - (before - keys.size()));
        return forgot;
    }

    /**
     * Half of the window is for live commands. A command stops counting as live when its callback begins, but holds its
     * key until that returns, so the window stretches by whatever commands hold beyond their half.
     */
    private boolean makeRoom(long high, long low) {
        int before = keys.size();
        boolean made = recorder.makeRoom(stream.index(), keys, remembered, high, low, letGo);
        keepRank = Math.max(0, keepRank - (before - keys.size()));
        return made || keys.size() < capacity + holdingCommands - (remembered / 2 - 1);
    }

    /** Forgets the keys that nothing waits for, and gives back their memory. The floor keeps them from running again. */
    void forgetSettled() {
        if (keys.size() > HIGHEST_KEPT) {
            HostKey bound = keys.at(keys.size() - HIGHEST_KEPT);
            recorder.makeRoom(stream.index(), keys, 0, bound.high(), bound.low(), letGo);
        }
        journal.index().advance();
        keys.trim();
        texts.trim();
        showClogged(false);
    }

    private boolean letGo(HostKey key) {
        boolean forgettable = key.isForgettable();
        if (forgettable) {
            forgottenSequence = Math.max(forgottenSequence, key.settledSequence());
        }
        return forgettable;
    }

    /** How many keys keep their places until the application settles them or takes their news. */
    private int countUnsettled() {
        int count = 0;
        for (int i = 0; i < keys.size(); i++) {
            HostKey key = keys.at(i);
            count += key.listed() || (key.undelivered() && !key.isHeld()) ? 1 : 0;
        }
        return count;
    }

    private void showClogged(boolean isClogged) {
        if (clogged != isClogged) {
            clogged = isClogged;
            vitals.windowFull = isClogged;
        }
    }

    void hold(Command command, HostKey key) {
        command.hold(key);
        holdingCommands++;
    }

    // Text keys.

    void declareText() {
        if (!stream.holdsText()) {
            recorder.textStream(stream, 0, journal.gaps().hasEverBeenIn(stream));
        }
    }

    KeySearch search(Key text) {
        return new KeySearch(stream, text, journal.ledger().unindexed(), journal.index());
    }

    /** For an accepted command with a text key. It counts as unnumbered until {@link #endUnnumbered}. */
    void beginUnnumbered(Command command) {
        declareText();
        command.setSearch(search(command.key()));
        unnumbered.incrementAndGet(command.key());
    }

    /** The command has got its first number, or is about to end without one. */
    void endUnnumbered(Command command) {
        unnumbered.decrementAndGet(command.key());
    }

    /** Whether a submission of this text key waits for its number. */
    boolean isUnnumbered(@Nullable Key text) {
        return text != null && unnumbered.containsKey(text);
    }

    /** Like {@link #add}, for a text key and a new number. The command lets go of any number that it had. */
    boolean addNumbered(Command command, long number) {
        HostKey former = command.heldKey();
        command.takeNumber(number);
        if (!add(command)) {
            command.takeNumber(former == null ? 0 : former.low());
            return false;
        }
        if (former == null) {
            endUnnumbered(command);
        } else {
            former.onSpeakerEnded();
            former.release();
            holdingCommands--;
        }
        return true;
    }

    /** Gives a text key a record in the window again, with its last number unless lost records have made that unsafe. */
    HostKey restore(IndexedKey indexed, int operation) {
        long number = indexed.number();
        if (number == 0 || !isForgotten(0, number) || find(0, number) != null) {
            number = stream.lastNumber() + 1;
        }
        declareText();
        recorder.restored(stream, indexed, number, operation);
        return Objects.requireNonNull(find(0, number));
    }

    // The keep mark (R8): the lowest key whose final answer the host has not flushed.

    long keepHigh() {
        return keepHigh;
    }

    long keepLow() {
        return keepLow;
    }

    void keep(long high, long low) {
        if (KeyedRecord.compare(high, low, keepHigh, keepLow) < 0) {
            keepHigh = high;
            keepLow = low;
        }
    }

    /** The batch that must be flushed before the mark moves, since a key that is forgotten here cannot hold it back. */
    long forgottenSequence() {
        return forgottenSequence;
    }

    /** Moves the mark up to the lowest key that the device must keep, and returns it. There must be a live ONCE key. */
    HostKey advanceKeepMark() {
        long flushedSequence = journal.flushedSequence();
        int rank = keys.rank(keepHigh, keepLow, keepRank);
        HostKey key = keys.at(rank);
        while (!key.once() || !(key.isLive() || key.resolvable() || key.settledSequence() > flushedSequence)) {
            if (++rank == keys.size()) {
                throw new IllegalStateException("no live key at or above the keep mark");
            }
            key = keys.at(rank);
        }
        keepRank = rank;
        keepHigh = key.high();
        keepLow = key.low();
        return key;
    }

    /** Whether a key is at least this many places above the mark, as that was last advanced. */
    boolean isAboveKeepMarkBy(HostKey key, int places) {
        return isAnyAboveKeepMarkBy(places) && keys.rank(key.high(), key.low()) - keepRank >= places;
    }

    boolean isAnyAboveKeepMarkBy(int places) {
        return keys.size() - keepRank > places;
    }

    // Recording what becomes known.

    /** Records the outcome of the command that speaks for its key. */
    void settle(Command command) {
        HostKey key = command.keyRecord();
        Delivery delivery = command.delivery();
        Reason reason = command.reason();
        boolean inDoubt = command.outcome() == Outcome.UNKNOWN && delivery.inDoubt();
        // A key that the device says is another's, or long past, is no open question of ours unless it was before.
        // But another host's work can push out the record of an attempt of ours whose answer was lost.
        // And a text key is ours, whatever else has had its number.
        boolean foreign = !command.hasTextKey()
                && (reason == Reason.KEY_CONFLICT || (reason == Reason.KEY_EXPIRED && !delivery.mayHaveStarted()));
        describeEnd(command);
        news.listed = inDoubt && command.once() && (key.listed() || !foreign);
        key.onSpeakerEnded();
        write(key, command.outcome(), reason, inDoubt, command.result());
        command.carry(key);
        command.annotateFrom(key);
    }

    /**
     * Opens a record for successes at the first attempt, which differ only in their keys, results and request ids, and
     * returns the writer that takes their entries. No other record may be written until {@link #endSuccesses}.
     */
    RunWriter beginSuccesses(Command first, int entryBytes) {
        describeEnd(first);
        return recorder.beginSuccesses(stream, entryBytes, news);
    }

    /** Then call {@link #applySuccesses} for each of the record's commands. */
    void endSuccesses() {
        recorder.endRun();
    }

    /** Applies the success of a command and its followers. If the application has had them all, they let go of their keys. */
    void applySuccesses(Command command) {
        long sequence = journal.sequence();
        boolean delivered = command.wasTaken();
        HostKey key = command.keyRecord();
        applySuccess(key, command.result().array(), 0, command.result().length(), sequence, delivered);
        command.carry(key);
        if (command.span() > 1) {
            Run run = command.run();
            // The oldest run is answered first, and the keep mark mostly stands at it.
            int rank = keys.rank(key.high(), key.low(), keepRank);
            for (int place = 1; place < run.span(); place++) {
                rank = keys.rank(run.keyHigh(place), run.keyLow(place), rank + 1);
                applySuccess(
                        keys.at(rank),
                        run.resultBytes(),
                        run.contentOffset(place),
                        run.contentLength(place),
                        sequence,
                        delivered);
            }
        }
        if (delivered) {
            holdingCommands -= command.span();
            command.onKeysReleased();
        }
    }

    private void applySuccess(HostKey key, byte[] result, int offset, int length, long sequence, boolean delivered) {
        recorder.applySuccess(stream, key, result, offset, length, delivered);
        key.onSpeakerEnded();
        key.onSettledIn(sequence);
        if (delivered) {
            key.onHeard();
            key.release();
        }
    }

    private void describeEnd(Command command) {
        Delivery delivery = command.delivery();
        news.status = command.status();
        news.attempts = command.attempts();
        news.latencyNs = command.endedNs() - command.admittedNs();
        news.firstRequestId = delivery.firstRequestId();
        news.firstSentAfterNs = delivery.wasEverSent() ? delivery.firstSentNs() - command.admittedNs() : 0;
        news.duplicate = command.duplicate();
        news.resolution = false;
        news.delivered = command.wasTaken();
    }

    /** Records later news of a key that no command speaks for. */
    void resolve(HostKey key, Outcome outcome, Reason reason, int status, DirectBuffer result) {
        boolean inDoubt = outcome == Outcome.UNKNOWN && reason != Reason.JOURNAL_GAP;
        news.listed = inDoubt && key.once();
        news.status = status;
        news.attempts = key.attempts();
        news.latencyNs = 0;
        news.firstRequestId = 0;
        news.firstSentAfterNs = 0;
        news.duplicate = false;
        news.resolution = true;
        news.delivered = false;
        news.result.set(result);
        write(key, outcome, reason, inDoubt, news.result);
        if (key.undelivered()) {
            hasNews = true;
        }
        if (!inDoubt) {
            counters.increment(Counter.RESOLUTIONS);
        }
    }

    private void write(HostKey key, Outcome outcome, Reason reason, boolean inDoubt, ByteCopy result) {
        news.outcome = outcome.code();
        news.reason = reason.code();
        news.memoryId = !inDoubt ? HostKey.NOT_IN_DOUBT : key.inDoubt() ? key.memoryId() : HostKey.UNRECORDED;
        news.resolvable = news.listed && news.memoryId != HostKey.UNRECORDED && !Verdicts.isLastWord(reason);
        if (reason == Reason.INTERRUPTED) {
            // The device that has the record answered, and that fenced every earlier request.
            key.quietAt(Long.MIN_VALUE);
        }
        news.quiet = clock.nowNs() >= key.quietAtNs();
        vitals.unknowns.add(Boolean.compare(news.listed, key.listed()));
        recorder.settled(stream, key, news, result);
        key.onSettledIn(journal.sequence());
    }

    void recordFinding(HostKey key, Outcome finding, String note) {
        vitals.unknowns.add(key.listed() ? -1 : 0);
        recorder.finding(stream, key, finding, note);
        key.onSettledIn(journal.sequence());
        hasNews = true;
    }

    /** Ends what a crash left live. Returns whether the device may be able to settle any key. */
    boolean recover(long startWithinNs) {
        boolean resolvable = false;
        for (int i = 0; i < keys.size(); i++) {
            HostKey key = keys.at(i);
            if (key.undelivered() || key.listed()) {
                key.markMaybeHeard();
            }
            vitals.unknowns.add(key.listed() ? 1 : 0);
            key.quietAt(clock.nowNs() + key.startWithinNs());
            if (key.outcome() == null) {
                Abandonment end = Abandonment.of(key, journal.gaps().in(stream));
                resolve(key, end.outcome(), end.reason(), 0, ByteCopy.EMPTY);
            }
            if (key.reason() == Reason.JOURNAL_GAP) {
                // A request whose intent is lost may still be waiting to start.
                key.quietAt(Math.max(key.quietAtNs(), clock.nowNs() + startWithinNs));
            }
            resolvable |= key.resolvable();
            if (key.undelivered()) {
                hasNews = true;
            }
        }
        showClogged(keys.size() >= capacity && countUnsettled() == keys.size());
        return resolvable;
    }

    // What the application has heard.

    /** For any thread: whether there may be resolutions or redeliveries to take. */
    boolean hasNews() {
        return hasNews;
    }

    /**
     * Holds and returns the keys that have news, each until {@link #onNewsReturned}. News waits while an outcome for the
     * key is on its way, so that the application hears them in order.
     */
    List<HostKey> takeNews() {
        List<HostKey> taken = new ArrayList<>();
        hasNews = false;
        for (int i = 0; i < keys.size(); i++) {
            HostKey key = keys.at(i);
            if (key.reason() == Reason.OPERATOR && key.settledSequence() > journal.flushedSequence()) {
                // A crash could still undo the finding, and the device might then say the opposite (P7).
                hasNews = true;
            } else if (key.undelivered() && isUnnumbered(key.textKey())) {
                // That submission does not hold the key, so its end will not bring this up again.
                hasNews = true;
            } else if (key.undelivered() && !key.isHeld()) {
                key.hold();
                taken.add(key);
            }
        }
        return taken;
    }

    void onNewsReturned(HostKey key, long version, boolean taken) {
        onReturned(key, version, taken);
        endDeliveries();
        showClogged(clogged && !key.isForgettable());
    }

    /** The application is done with the outcome at a place of the command's run. Call {@link #endDeliveries} before any other record. */
    void onOutcomeReturned(Command command, int place, boolean taken) {
        holdingCommands--;
        if (place == 0) {
            onReturned(command.keyRecord(), command.keyVersion(), taken);
        } else {
            // A follower's key is EXECUTED, and so has had no later news.
            HostKey key = Objects.requireNonNull(
                    find(command.run().keyHigh(place), command.run().keyLow(place)));
            onReturned(key, key.version(), taken);
        }
    }

    private void onReturned(HostKey key, long version, boolean taken) {
        key.release();
        if (!key.undelivered() || key.isLive()) {
            return;
        }
        if (taken && key.version() == version) {
            recordDelivery(key);
            return;
        }
        if (!taken) {
            key.markMaybeHeard();
        }
        hasNews = true;
    }

    private void recordDelivery(HostKey key) {
        if (deliveriesInRecord == 0) {
            recorder.beginDeliveries(stream, MAX_DELIVERIES_IN_RECORD);
        }
        recorder.delivery(stream, key);
        key.onHeard();
        if (++deliveriesInRecord == MAX_DELIVERIES_IN_RECORD) {
            endDeliveries();
        }
    }

    void endDeliveries() {
        if (deliveriesInRecord > 0) {
            deliveriesInRecord = 0;
            recorder.endRun();
        }
    }
}
