package dev.detent.check;

import java.util.ArrayList;
import java.util.List;

/** P1, and P8's limit on live commands: the terminals that one process is owed. */
public final class OpenTickets {
    private record Owed(long ticket, SubmitCall submission, long deadlineNs, boolean hasRoom) {}

    private final List<Owed> owed = new ArrayList<>();
    private final String host;
    private final int mostInAll;
    private final int mostPerStream;

    public OpenTickets(String host, int mostInAll, int mostPerStream) {
        this.host = host;
        this.mostInAll = mostInAll;
        this.mostPerStream = mostPerStream;
    }

    /** The deadline is on the host's clock. */
    public void accepted(long ticket, SubmitCall submission, long deadlineNs) {
        owed.add(new Owed(ticket, submission, deadlineNs, true));
        int inAll = 0;
        int inStream = 0;
        for (Owed other : owed) {
            inAll += other.hasRoom ? 1 : 0;
            inStream += other.hasRoom && other.submission.key.stream == submission.key.stream ? 1 : 0;
        }
        if (inAll > mostInAll || inStream > mostPerStream) {
            throw new Violation(Promise.P8, submission.key, "was accepted beyond the limit on live commands");
        }
    }

    /** A future is owed a terminal too, but may still be waiting for room. */
    public void promised(long standIn, SubmitCall submission, long deadlineNs) {
        owed.add(new Owed(standIn, submission, deadlineNs, false));
    }

    public SubmitCall ended(long ticket) {
        for (int i = 0; i < owed.size(); i++) {
            if (owed.get(i).ticket == ticket) {
                return owed.remove(i).submission;
            }
        }
        throw new Violation(Promise.P1, host, "gave a terminal for ticket " + ticket + ", which was owed none");
    }

    /** A poll that began at this time has handed over all that it had. */
    public void polled(long beganNs) {
        for (Owed command : owed) {
            if (command.deadlineNs <= beganNs) {
                throw new Violation(Promise.P1, command.submission.key, "had no terminal when one was due");
            }
        }
    }

    public String describe(long ticket) {
        return owed.stream()
                .filter(other -> other.ticket == ticket)
                .map(other -> other.submission.toString())
                .findFirst()
                .orElseThrow();
    }

    public int size() {
        return owed.size();
    }

    public long ticketAt(int index) {
        return owed.get(index).ticket;
    }
}
