package dev.detent.endpoint;

import dev.detent.protocol.Session;
import java.util.LinkedHashMap;
import java.util.Map;

/** The tokens of this boot (R1), and the last halt or resume, which fences every earlier request in every stream (R2). */
final class DeviceFence {
    /** A journal that is forgotten is still held back by its lease. */
    private static final int MOST_JOURNALS = 64;

    private final long bootId;

    /** The latest term of each journal (R13), with the one that greeted longest ago first. */
    private final Map<Long, Long> terms = new LinkedHashMap<>(16, 0.75f, true);

    private long lastToken;
    private long fenceToken = 1;
    private long fenceRequestId;

    DeviceFence(long bootId) {
        this.bootId = bootId;
    }

    /** Whether a Hello may have a token. A later term than its journal has shown so far ends all earlier tokens. */
    boolean admitsTerm(long journalId, long term) {
        long latest = terms.getOrDefault(journalId, term);
        if (term < latest) {
            return false;
        }
        if (term > latest) {
            endAllTokens();
        }
        terms.put(journalId, term);
        if (terms.size() > MOST_JOURNALS) {
            terms.remove(terms.keySet().iterator().next());
        }
        return true;
    }

    void endAllTokens() {
        fenceToken = lastToken + 1;
        fenceRequestId = 0;
    }

    /** The session of a host that has just said Hello. */
    Session issueToken(Session hello) {
        Session welcomed = new Session();
        welcomed.set(hello);
        welcomed.setDevice(bootId, ++lastToken);
        return welcomed;
    }

    boolean isOfThisBoot(Session from) {
        return from.bootId() == bootId;
    }

    /** Whether the token is one of this boot's that no halt or resume has fenced. */
    boolean admits(Session from) {
        return isOfThisBoot(from) && from.token() >= fenceToken && from.token() <= lastToken;
    }

    /** Whether a halt or resume came after this request, whose token was admitted. */
    boolean isFenced(Session from, long requestId) {
        return from.token() == fenceToken && requestId <= fenceRequestId;
    }

    void raiseTo(Session from, long requestId) {
        fenceToken = from.token();
        fenceRequestId = requestId;
    }
}
