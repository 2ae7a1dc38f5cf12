package dev.detent.fieldbus;

import dev.detent.pdu.Pdu;
import java.util.ArrayList;
import java.util.List;

/**
 * The replies that one unit may still send to requests which nobody awaits, oldest first. A unit answers in order, and
 * each request at most once. So an entry goes only when a reply shows that it has passed, and never with time.
 */
final class OwedReplies {
    /** Like requests in a row, as a dead unit is sent without end. */
    private static final class Run {
        private final int functionCode;
        private final int length;
        private long count = 1;

        Run(int functionCode, int length) {
            this.functionCode = functionCode;
            this.length = length;
        }

        /** An exception fits any request with its function. So does a reply whose length is not known. */
        boolean fits(int replyCode, int replyLength) {
            return replyCode == functionCode
                    && (replyLength == length || replyLength == Pdu.EXCEPTION_LENGTH || length == Pdu.ANY_LENGTH);
        }
    }

    private final List<Run> runs = new ArrayList<>();

    /** Replies of any kind, to requests that this host did not see. They come before the others. */
    private int unseen;

    void expectUnseen(int count) {
        unseen = count;
    }

    void add(int functionCode, int length) {
        Run last = runs.isEmpty() ? null : runs.get(runs.size() - 1);
        if (last != null && last.functionCode == functionCode && last.length == length) {
            last.count++;
        } else {
            runs.add(new Run(functionCode, length));
        }
    }

    /** Whether a reply to a request of this host's may be owed that looks like this one. */
    boolean has(int functionCode, int length) {
        return firstFitting(functionCode, length) >= 0;
    }

    /** Takes a reply for the oldest that it can be, which is the least it proves. Returns false if it can be none. */
    boolean pass(int functionCode, int length) {
        if (unseen > 0) {
            unseen--;
            return true;
        }
        int index = firstFitting(functionCode, length);
        if (index >= 0) {
            runs.subList(0, --runs.get(index).count == 0 ? index + 1 : index).clear();
        }
        return index >= 0;
    }

    void clear() {
        unseen = 0;
        runs.clear();
    }

    private int firstFitting(int functionCode, int length) {
        for (int i = 0; i < runs.size(); i++) {
            if (runs.get(i).fits(functionCode, length)) {
                return i;
            }
        }
        return -1;
    }
}
