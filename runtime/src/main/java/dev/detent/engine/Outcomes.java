package dev.detent.engine;

import dev.detent.health.Counter;
import dev.detent.monitor.Counters;
import dev.detent.run.RunWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.agrona.collections.IntArrayList;

/**
 * Commands from their terminal outcomes until they are free again. A plain success goes to the application first and
 * to the journal in the next turn, when one record can often say both that it ran and that the application has heard.
 * After a crash in between, the device can be asked again.
 */
final class Outcomes {

    private static final int MAX_RUN_BYTES = 8 * 1024;
    private static final int RANGE_FIELDS = 4;

    private final CommandTable commands;
    private final Counters counters;
    private final Consumer<Command> application;

    /** By the ledger's indexes of their streams. */
    private final List<KeyTable> keyTables = new ArrayList<>();

    private final IntArrayList unrecorded = new IntArrayList();

    /** For each range of a run that has come back: its leader, its first place, the place after it, and 1 if it was taken. */
    private final IntArrayList returned = new IntArrayList();

    private int live;
    private int undelivered;

    Outcomes(EngineContext context, Consumer<Command> application) {
        commands = context.commands();
        counters = context.counters();
        this.application = application;
    }

    void addStream(KeyTable keys) {
        SparseLists.put(keyTables, keys.streamIndex(), keys);
    }

    void onAccepted() {
        live++;
    }

    void notePeak() {
        counters.livePeak.raiseTo(live);
    }

    void publish(Command command) {
        command.onPublished();
        notePeak();
        live -= command.span();
        undelivered += command.span();
        counters.outcomePeak.raiseTo(undelivered);
        application.accept(command);
    }

    void publishUnrecorded(Command command) {
        unrecorded.addInt(command.index());
        publish(command);
    }

    /** The application has had the outcomes of these places of a command's run, or their callbacks threw. They come in order. */
    void onReturned(Command command, int fromPlace, int toPlace, boolean taken) {
        command.onTaken(taken ? toPlace - fromPlace : 0);
        returned.addInt(command.index());
        returned.addInt(fromPlace);
        returned.addInt(toPlace);
        returned.addInt(taken ? 1 : 0);
    }

    /** Records the last turn's successes, and frees the commands that have come back. */
    void catchUp() {
        for (int from = 0; from < unrecorded.size(); ) {
            from += recordRunFrom(from);
        }
        unrecorded.clear();
        if (!returned.isEmpty()) {
            freeReturned();
        }
    }

    /** Writes one record, and returns how many of the list it took. */
    private int recordRunFrom(int from) {
        Command first = unrecordedAt(from);
        int places = first.span();
        int bytes = first.resultBytes();
        int to = from + 1;
        for (; to < unrecorded.size(); to++) {
            Command later = unrecordedAt(to);
            if (bytes + later.resultBytes() > MAX_RUN_BYTES || !succeededAlike(first, later, places)) {
                break;
            }
            places += later.span();
            bytes += later.resultBytes();
        }
        KeyTable keys = keysOf(first);
        RunWriter entries = keys.beginSuccesses(first, bytes);
        for (int i = from; i < to; i++) {
            unrecordedAt(i).addResultsTo(entries);
        }
        keys.endSuccesses();
        for (int i = from; i < to; i++) {
            keys.applySuccesses(unrecordedAt(i));
        }
        counters.latencies.record(first.endedNs() - first.admittedNs(), places);
        return to - from;
    }

    private Command unrecordedAt(int i) {
        return commands.get(unrecorded.getInt(i));
    }

    /** For a command that is so many places after the first, if all between them have succeeded alike. */
    private static boolean succeededAlike(Command first, Command later, int places) {
        return later.hostStream() == first.hostStream()
                && later.wasTaken() == first.wasTaken()
                && later.delivery().firstRequestId() == first.delivery().firstRequestId() + places
                && later.delivery().firstSentNs() == first.delivery().firstSentNs()
                && later.admittedNs() == first.admittedNs()
                && later.endedNs() == first.endedNs();
    }

    private void freeReturned() {
        KeyTable keys = keysOf(commands.get(returned.getInt(0)));
        int count = 0;
        for (int i = 0; i < returned.size(); i += RANGE_FIELDS) {
            Command command = commands.get(returned.getInt(i));
            int fromPlace = returned.getInt(i + 1);
            int toPlace = returned.getInt(i + 2);
            if (command.heldKey() != null) {
                if (keysOf(command) != keys) {
                    keys.endDeliveries();
                    keys = keysOf(command);
                }
                for (int place = fromPlace; place < toPlace; place++) {
                    keys.onOutcomeReturned(command, place, returned.getInt(i + 3) == 1);
                }
            }
            count += toPlace - fromPlace;
            if (toPlace == command.span()) {
                commands.free(command);
            }
        }
        keys.endDeliveries();
        undelivered -= count;
        counters.add(Counter.DELIVERED, count);
        returned.clear();
    }

    private KeyTable keysOf(Command command) {
        return keyTables.get(command.hostStream().index());
    }
}
