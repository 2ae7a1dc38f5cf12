package dev.detent.endpoint;

import dev.detent.protocol.Session;

/** Which host owns one stream, and how far its requests (R2) and its positions (R6) have come. */
final class StreamFence {
    enum Passage {
        PASSED,
        STALE,
        OTHER_OWNER
    }

    private long token;
    private long instance;
    private long lastRequestId;
    private long taken;
    private boolean hasKeys;

    /** Lets a request pass only if it is above all that have passed before. */
    Passage pass(Session from, long requestId) {
        if (from.token() < token) {
            return from.instance() == instance ? Passage.STALE : Passage.OTHER_OWNER;
        }
        if (from.token() > token) {
            token = from.token();
            instance = from.instance();
            taken = 0;
            hasKeys = false;
        } else if (requestId <= lastRequestId) {
            return Passage.STALE;
        }
        lastRequestId = requestId;
        return Passage.PASSED;
    }

    /** The rest of a run, up to this request, has followed one that passed. */
    void passUpTo(long requestId) {
        lastRequestId = Math.max(lastRequestId, requestId);
    }

    /** Takes a position if it is next, or if the host has given up on all that were missed. */
    boolean take(long position, long base) {
        boolean inOrder = position > taken && position <= Math.max(taken + 1, base);
        if (inOrder) {
            taken = position;
        }
        return inOrder;
    }

    /** Notes that a key was accepted, and returns whether it is the first under this token. */
    boolean noteKey() {
        boolean first = !hasKeys;
        hasKeys = true;
        return first;
    }

    boolean isOwnedBy(long otherToken) {
        return otherToken == token;
    }

    /** To an earlier owner it claims everything, so that nothing is sent again on its word. */
    long taken(Session to) {
        return isOwnedBy(to.token()) ? taken : Long.MAX_VALUE;
    }
}
