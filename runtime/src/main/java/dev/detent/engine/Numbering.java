package dev.detent.engine;

import static java.util.Objects.requireNonNull;

import dev.detent.api.Reason;
import dev.detent.ledger.HostKey;
import dev.detent.ledger.HostStream;
import dev.detent.ledger.IndexedKey;
import dev.detent.protocol.DeviceProfile;
import dev.detent.protocol.Offer;
import org.jspecify.annotations.Nullable;

/**
 * Admits the text keys of one stream. A command waits in the stream's queue without a record, until the index has said
 * what is known of its id and the device can be sent to. The id then keeps its number only if an attempt under that
 * number may have run. Otherwise it gets the stream's next, which is above any floor that the device can have.
 */
final class Numbering {
    private final HostStream stream;
    private final HostJournal journal;
    private final KeyTable keys;
    private final CommandQueue queue;
    private final IntentWriter intents;
    private final Terminals terminals;
    private final NumberSearch numberSearch;
    private final StreamProgress progress;
    private final Connection connection;

    Numbering(
            EngineContext context,
            HostStream stream,
            KeyTable keys,
            CommandQueue queue,
            IntentWriter intents,
            Terminals terminals,
            NumberSearch numberSearch,
            StreamProgress progress,
            Connection connection) {
        this.stream = stream;
        this.keys = keys;
        this.queue = queue;
        this.intents = intents;
        this.terminals = terminals;
        this.numberSearch = numberSearch;
        this.progress = progress;
        this.connection = connection;
        journal = context.journal();
    }

    /** Admits in order what can be. Returns whether to try again on the next turn, even if nothing happens. */
    boolean advance() {
        Step step = Step.NEXT;
        boolean searching = false;
        for (Command command = queue.cursor(); command != null && !searching; command = command.next()) {
            if (!command.isLive() || !command.hasTextKey()) {
                continue;
            }
            searching = command.isSearching();
            if (!searching && command.awaitsNumber()) {
                step = admit(command, step);
            }
            // It is about to get a new number, and the numbers of those behind it must be higher.
            if (step == Step.NEXT && command.isLive() && command.isOverruled()) {
                step = Step.SLEEP;
            }
        }
        progress.publishArrivals();
        return searching || step == Step.RETRY;
    }

    /** What is known of its id answers a command at once. All else waits for the commands before it. */
    private Step admit(Command command, Step ofEarlier) {
        HostKey known = keys.stateOf(command);
        boolean isNew = command.heldKey() == null;
        if (isNew && keys.decides(command, known)) {
            terminals.turnAway(command, Reason.RECORDS_FULL);
            return ofEarlier;
        }
        if (ofEarlier != Step.NEXT) {
            return ofEarlier;
        }
        if (isNew && known != null && keepsItsNumber(known, command)) {
            takeOver(command);
            return Step.NEXT;
        }
        return giveNumber(command, known);
    }

    /** After an operator's "not executed" the device is asked once more, because it may turn out to have finished. */
    private static boolean keepsItsNumber(HostKey known, Command command) {
        return known.isLive() || known.inDoubt() || (known.overruled() && known.fingerprint() == command.fingerprint());
    }

    private void takeOver(Command command) {
        HostKey key = stream.findText(command.key());
        if (key == null) {
            IndexedKey indexed = requireNonNull(requireNonNull(command.search()).result());
            key = keys.restore(indexed, command.operationIndex());
        }
        keys.endUnnumbered(command);
        command.setSearch(null);
        command.takeNumber(key.low());
        keys.hold(command, key);
        if (key.isLive()) {
            key.addJoiner();
        } else {
            intents.intendAgain(command);
        }
    }

    private Step giveNumber(Command command, @Nullable HostKey known) {
        DeviceProfile device = connection.profile();
        if (device == null) {
            // Numbers that are used up without reaching the device would hide from the number search what came after
            // them.
            return Step.SLEEP;
        }
        Offer offer = connection.offer(command.definition());
        if (offer == null) {
            return end(command, Reason.UNKNOWN_OPERATION);
        }
        if (known != null && command.heldKey() == null) {
            command.inherit(known);
        }
        if (!numberSearch.permits(command, offer, device)) {
            return Step.SLEEP;
        }
        if (terminals.gapMayHide(command)) {
            return end(command, Reason.JOURNAL_GAP);
        }
        if (!journal.index().advance()) {
            return journal.hasFailed() ? end(command, Reason.JOURNAL_FAILED) : Step.RETRY;
        }
        if (!keys.addNumbered(command, stream.lastNumber() + 1)) {
            return end(command, Reason.RECORDS_FULL);
        }
        command.setSearch(null);
        if (known == null) {
            progress.onNewIntent();
        }
        intents.intendNew(command);
        intents.finishRun();
        return Step.NEXT;
    }

    private Step end(Command command, Reason reason) {
        terminals.end(command, reason);
        return Step.NEXT;
    }
}
