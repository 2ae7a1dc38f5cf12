package dev.detent.engine;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Objects;
import org.agrona.BitUtil;
import org.jspecify.annotations.Nullable;

/**
 * Every command that can be live, by index and by ticket. Commands and runs are made when they are first needed, and the
 * last one freed is the next one taken, so the few in use stay in the cache.
 */
final class CommandTable implements Command.Pool {
    /** A short run takes as much memory as a full one, so there are only this many more than the commands could fill. */
    private static final int SHORT_RUNS = 256;

    private final @Nullable Command[] commands;
    private final Deque<Run> freeRuns = new ArrayDeque<>();

    /** The index of the command that last had, or led, a ticket with these low bits. */
    private final int[] byTicket;

    private long lastTicket;
    private int made;
    private int spareRuns;
    private int firstFree = Command.NONE;

    CommandTable(int capacity) {
        commands = new Command[capacity];
        spareRuns = capacity / Run.MAX_COMMANDS + SHORT_RUNS;
        byTicket = new int[BitUtil.findNextPositivePowerOfTwo(capacity)];
    }

    @Override
    public Command take() {
        if (firstFree == Command.NONE) {
            Command command = new Command(made, this);
            commands[made++] = command;
            return command;
        }
        Command command = get(firstFree);
        firstFree = command.previousIndex();
        return command;
    }

    void free(Command command) {
        command.freeRun();
        command.linkPrevious(firstFree);
        firstFree = command.index();
    }

    @Override
    public boolean hasSpareRun() {
        return spareRuns > 0;
    }

    @Override
    public Run takeRun() {
        spareRuns--;
        return freeRuns.isEmpty() ? new Run() : freeRuns.pop();
    }

    @Override
    public void free(Run run) {
        spareRuns++;
        freeRuns.push(run);
    }

    @Override
    public void assign(long ticket, int command) {
        if (ticket > lastTicket - byTicket.length) {
            byTicket[slotOf(ticket)] = command;
            lastTicket = Math.max(lastTicket, ticket);
        }
    }

    /** The command that has this ticket, or leads the run that has it, if it has had no outcome yet. */
    @Nullable
    Command holderOf(long ticket) {
        // Only a command that has outlived its slot has to be searched for.
        boolean outlived = ticket <= lastTicket - byTicket.length;
        int from = outlived ? 0 : byTicket[slotOf(ticket)];
        int to = outlived ? made : Math.min(made, from + 1);
        for (int index = from; index < to; index++) {
            if (get(index).owesOutcomeTo(ticket)) {
                return get(index);
            }
        }
        return null;
    }

    /** The command with this ticket, if it has had no outcome yet. A follower becomes a command for this. */
    @Nullable
    Command live(long ticket) {
        Command holder = holderOf(ticket);
        if (holder == null || holder.ticket() == ticket) {
            return holder;
        }
        holder.leaveRun();
        return holderOf(ticket);
    }

    private int slotOf(long ticket) {
        return (int) ticket & (byTicket.length - 1);
    }

    /** How many have been made. They have the indexes below this. */
    int size() {
        return made;
    }

    /** Any thread may ask for a command whose index it has had through a ring. */
    @Override
    public Command get(int index) {
        return Objects.requireNonNull(commands[index]);
    }

    @Nullable
    Command find(int index) {
        return index >= 0 && index < made ? commands[index] : null;
    }
}
