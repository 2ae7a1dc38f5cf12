package dev.detent.engine;

import dev.detent.health.Counter;
import dev.detent.ledger.HostStream;
import dev.detent.monitor.Counters;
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
    private static final int MAX_RUN_COMMANDS = 256;
    private static final int MAX_RUN_BYTES = 8 * 1024;

    private final CommandTable commands;
    private final Counters counters;
    private final Consumer<Command> application;

    /** By the ledger's indexes of their streams. */
    private final List<KeyTable> keyTables = new ArrayList<>();

    private final IntArrayList unrecorded = new IntArrayList();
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
        counters.livePeak.raiseTo(++live);
    }

    void publish(Command command) {
        live--;
        counters.outcomePeak.raiseTo(++undelivered);
        application.accept(command);
    }

    void publishUnrecorded(Command command) {
        unrecorded.addInt(command.index());
        publish(command);
    }

    /** The application has had the outcome, or its callback threw. */
    void onReturned(Command command, boolean taken) {
        command.markTaken(taken);
        returned.addInt(command.index());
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

    /** Returns the run's length. */
    private int recordRunFrom(int from) {
        Command first = unrecordedAt(from);
        int places = 0;
        while (unrecordedAt(from - places).isFollower()) {
            places++;
        }
        Command leader = unrecordedAt(from - places);
        int most = Math.min(unrecorded.size() - from, MAX_RUN_COMMANDS);
        int bytes = first.result().length();
        int count = 1;
        for (; count < most; count++) {
            Command later = unrecordedAt(from + count);
            if (later.wasTaken() != first.wasTaken()
                    || bytes + later.result().length() > MAX_RUN_BYTES
                    || !succeededAlike(leader, later, places + count)) {
                break;
            }
            bytes += later.result().length();
        }
        KeyTable keys = keysOf(first);
        keys.beginSuccesses(leader, places, first.wasTaken(), count, bytes);
        for (int i = 0; i < count; i++) {
            keys.addSuccess(unrecordedAt(from + i));
        }
        long sequence = keys.endSuccesses();
        for (int i = 0; i < count; i++) {
            unrecordedAt(from + i).keyRecord().onSettledIn(sequence);
        }
        counters.latencies.record(leader.endedNs() - leader.admittedNs(), count);
        return count;
    }

    private Command unrecordedAt(int place) {
        return commands.get(unrecorded.getInt(place));
    }

    /** For a command that is so many places after the leader, if all between them have succeeded alike. */
    private static boolean succeededAlike(Command leader, Command later, int places) {
        return later.isFollower()
                || (later.hostStream() == leader.hostStream()
                        && later.delivery().firstRequestId()
                                == leader.delivery().firstRequestId() + places
                        && later.delivery().firstSentNs() == leader.delivery().firstSentNs()
                        && later.admittedNs() == leader.admittedNs()
                        && later.endedNs() == leader.endedNs());
    }

    private void freeReturned() {
        Command first = commands.get(returned.getInt(0));
        HostStream stream = first.hostStream();
        KeyTable keys = keysOf(first);
        for (int i = 0; i < returned.size(); i++) {
            Command command = commands.get(returned.getInt(i));
            if (command.hostStream() != stream) {
                keys.endDeliveries();
                stream = command.hostStream();
                keys = keysOf(command);
            }
            if (command.heldKey() != null) {
                keys.onOutcomeReturned(command);
            }
            commands.free(command);
        }
        keys.endDeliveries();
        undelivered -= returned.size();
        counters.add(Counter.DELIVERED, returned.size());
        returned.clear();
    }

    private KeyTable keysOf(Command command) {
        return keyTables.get(command.hostStream().index());
    }
}
