package dev.detent.engine;

import dev.detent.api.StreamKind;
import dev.detent.ledger.HostKey;
import dev.detent.ledger.HostRecorder;
import dev.detent.ledger.HostStream;
import dev.detent.monitor.TurnClock;
import dev.detent.protocol.Offer;
import org.jspecify.annotations.Nullable;

/**
 * Writes the intents that let one stream's commands speak for their keys (R5). Those of new keys gather in a run, which
 * {@link #finishRun} must write before anything else reads those keys or ends those commands.
 */
final class IntentWriter {
    private final HostStream stream;
    private final KeyTable keys;
    private final CommandQueue queue;
    private final Connection connection;
    private final HostJournal journal;
    private final HostRecorder recorder;
    private final TurnClock clock;

    /** The leader of the open run. */
    private @Nullable Command leader;

    private boolean takesFollowers;
    private long memoryId;
    private long quietAtNs;
    private long startWithinNs;

    IntentWriter(EngineContext context, HostStream stream, KeyTable keys, CommandQueue queue, Connection connection) {
        this.stream = stream;
        this.keys = keys;
        this.queue = queue;
        this.connection = connection;
        journal = context.journal();
        recorder = journal.recorder();
        clock = context.clock();
    }

    /** For a command that holds a new key's record, and is added to the queue next. */
    void intendNew(Command command) {
        finishRun();
        beginRun(command, memoryIdFor(command), command.startByNs());
        intend(command, command.keyRecord(), command.fingerprint());
    }

    /** The leader of the open run, if that may have followers. */
    @Nullable
    Command leader() {
        return takesFollowers ? leader : null;
    }

    /** Applies the intent of the open run's leader or of its latest follower. The leader speaks for both keys. */
    void intend(Command first, HostKey key, long fingerprint) {
        key.giveTo(first.index());
        key.quietAt(quietAtNs);
        recorder.intend(stream, key, fingerprint, first, memoryId, startWithinNs);
        keys.keep(key.high(), key.low());
    }

    /** For a command that holds the record of a key which earlier submissions have used. */
    void intendAgain(Command command) {
        finishRun();
        HostKey key = command.keyRecord();
        command.inherit(key);
        boolean waitsForResolve = command.once() && key.overruled();
        beginRun(
                command,
                key.inDoubt() ? key.memoryId() : waitsForResolve ? HostKey.NOT_IN_DOUBT : memoryIdFor(command),
                Math.max(command.startByNs(), key.quietAtNs()));
        intend(command, key, command.fingerprint());
        finishRun();
    }

    private long memoryIdFor(Command command) {
        if (!command.once()) {
            return HostKey.UNRECORDED;
        }
        Offer offer = connection.offer(command.definition());
        boolean waitsItsTurn = connection.takesOneAtATime() && !queue.isEmpty();
        return offer == null || waitsItsTurn ? HostKey.NOT_IN_DOUBT : offer.memoryIdToArm();
    }

    private void beginRun(Command first, long runMemoryId, long runQuietAtNs) {
        leader = first;
        // A device that takes one command at a time gets no runs, because only the first of one could name its memory.
        takesFollowers = stream.kind() == StreamKind.ORDERED
                && (runMemoryId == HostKey.NOT_IN_DOUBT || !connection.takesOneAtATime());
        memoryId = runMemoryId;
        quietAtNs = runQuietAtNs;
        startWithinNs = runQuietAtNs - clock.nowNs();
    }

    void finishRun() {
        if (leader != null) {
            writeRun(leader);
        }
    }

    private void writeRun(Command first) {
        if (first.hasTextKey()) {
            recorder.textIntent(stream, first, first.textKeyAsFirstSent(), memoryId, startWithinNs);
        } else {
            recorder.intents(stream, first, first.entryBytes(), memoryId, startWithinNs);
        }
        if (first.once() || stream.kind() == StreamKind.RECIPE) {
            first.onJournaled(journal.sequence());
        }
        leader = null;
    }

    /** Whether the journal does not yet name the memory that this device would record the key in. */
    static boolean needsArming(Command command, Offer offer) {
        HostKey key = command.heldKey();
        return key != null
                && (command.once() ? key.memoryId() != offer.memoryIdToArm() : offer.once())
                && !command.delivery().inDoubt()
                && !command.isJoiner()
                && (!key.overruled() || (command.delivery().hasNoRecord() && !command.hasTextKey()));
    }

    /** Arms all from here on that will need it, so that they share a flush. */
    void armFrom(Command from) {
        for (Command command = from; command != null; command = command.next()) {
            Offer offer = connection.offer(command.definition());
            if (offer != null && needsArming(command, offer)) {
                arm(command, offer.memoryIdToArm());
            }
        }
    }

    /** Names the device's memory for a key whose intent could not. */
    void arm(Command command, long deviceMemoryId) {
        journal.recorder().armed(stream, command.keyRecord(), deviceMemoryId);
        command.markOnce();
        command.sendAfterFlushOf(journal.sequence());
        keys.keep(command.keyHigh(), command.keyLow());
    }
}
