package dev.detent.engine;

import static dev.detent.engine.Command.NONE;

import org.jspecify.annotations.Nullable;

/**
 * Live commands in the order of submission, linked by their indexes. A removed command keeps its successor until it is
 * used again, so a walk can go on from it as long as it skips commands that are no longer live.
 */
final class CommandQueue {
    private final CommandTable commands;
    private final boolean ofRecipe;
    private int head = NONE;

    /** The last command, or one before it: followers that become commands are linked in by their leader. */
    private int tail = NONE;

    private int cursor = NONE;

    CommandQueue(CommandTable commands, boolean ofRecipe) {
        this.commands = commands;
        this.ofRecipe = ofRecipe;
    }

    boolean isEmpty() {
        return head == NONE;
    }

    boolean isHead(Command command) {
        return head == command.index();
    }

    @Nullable
    Command head() {
        return commands.find(head);
    }

    @Nullable
    Command tail() {
        Command last = commands.find(tail);
        while (last != null && last.nextIndex() != NONE) {
            last = commands.get(last.nextIndex());
        }
        return last;
    }

    /** No command before this one is waiting to be sent. */
    @Nullable
    Command cursor() {
        return commands.find(cursor);
    }

    boolean hasCursor() {
        return cursor != NONE;
    }

    /** The command whose latest Execute had this request id. Answers come in order, so that is mostly the first. */
    @Nullable
    Command findSentAs(long requestId) {
        Command command = head();
        while (command != null && command.delivery().executeId() != requestId) {
            command = command.next();
        }
        return command;
    }

    void add(Command command) {
        command.enterQueue(ofRecipe);
        Command last = tail();
        command.linkPrevious(last == null ? NONE : last.index());
        command.linkNext(NONE);
        if (last == null) {
            head = command.index();
        } else {
            last.linkNext(command.index());
        }
        tail = command.index();
        if (cursor == NONE) {
            cursor = tail;
        }
    }

    void remove(Command command) {
        command.leaveRun();
        removeWithFollowers(command);
    }

    void removeWithFollowers(Command command) {
        int previous = command.previousIndex();
        int next = command.nextIndex();
        if (previous == NONE) {
            head = next;
        } else {
            commands.get(previous).linkNext(next);
        }
        if (next == NONE) {
            tail = previous;
        } else {
            commands.get(next).linkPrevious(previous);
            tail = tail == command.index() ? next : tail;
        }
        if (cursor == command.index()) {
            cursor = next;
        }
        command.leaveQueue();
    }

    /** The cursor passes the command's followers too. */
    void moveCursorPast(Command command) {
        cursor = command.nextIndex();
    }

    void rewindCursor() {
        cursor = head;
    }
}
