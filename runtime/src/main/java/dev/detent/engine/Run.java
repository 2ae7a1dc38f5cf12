package dev.detent.engine;

import dev.detent.hotpath.ByteCopy;
import dev.detent.run.RunReader;
import dev.detent.run.RunWriter;

/**
 * The followers of one command. They have new keys, were admitted with their leader, and come right after it in the
 * stream. They are journaled, sent and answered together, so a row of a table is all that each of them needs. If
 * anything else happens to one, {@link Command#leaveRun} makes a command of each. Reused.
 *
 * <p>Followers are numbered by their places: the leader has place 0, and the first follower place 1.
 */
final class Run {
    /** A longer run would keep the device waiting for its first command, and the host for its first answer. */
    static final int MAX_COMMANDS = 64;

    private static final int MAX_ENTRY_BYTES = 4096;

    // The columns of a row.
    private static final int TICKET = 0;
    private static final int KEY_HIGH = 1;
    private static final int KEY_LOW = 2;
    private static final int DEADLINE_NS = 3;
    /** Where in the entries its payload lies, or once it has succeeded its result: the offset, and then the length. */
    private static final int CONTENT = 4;

    private static final int COLUMNS = 5;

    private final long[] rows = new long[MAX_COMMANDS * COLUMNS];
    private final byte[] payloadBytes = new byte[MAX_ENTRY_BYTES];
    private final byte[] resultBytes = new byte[MAX_ENTRY_BYTES];
    private final RunWriter payloads = new RunWriter();
    private final RunWriter results = new RunWriter();
    private int span;
    private int longestPayload;

    // The leader began with these too, but its own can change.
    private boolean once;
    private long startByNs;
    private boolean startLimited;
    private long intentSequence;

    /** The leader's request id, which is 0 until the run is sent. The followers have the next ones. */
    private long requestId;

    private long position;
    private long sentNs;

    /** Empties it, for a leader with this key. */
    void begin(long keyHigh, long keyLow, boolean isOnce, long newStartByNs, boolean isStartLimited) {
        payloads.beginAfter(payloadBytes, keyHigh, keyLow);
        results.beginAfter(resultBytes, keyHigh, keyLow);
        span = 1;
        longestPayload = 0;
        once = isOnce;
        startByNs = newStartByNs;
        startLimited = isStartLimited;
        intentSequence = 0;
        requestId = 0;
    }

    boolean hasRoomFor(int payloadLength) {
        return span < MAX_COMMANDS && fits(payloads, payloadLength);
    }

    static boolean isShortEnough(int payloadLength) {
        return RunWriter.MAX_OVERHEAD + payloadLength <= MAX_ENTRY_BYTES;
    }

    private static boolean fits(RunWriter entries, int length) {
        return isShortEnough(entries.limit() + length);
    }

    void add(long ticket, long keyHigh, long keyLow, long deadlineNs, byte[] payload, int offset, int length) {
        int row = span * COLUMNS;
        rows[row + CONTENT] = content(payloads.add(keyHigh, keyLow, payload, offset, length), length);
        rows[row + TICKET] = ticket;
        rows[row + KEY_HIGH] = keyHigh;
        rows[row + KEY_LOW] = keyLow;
        rows[row + DEADLINE_NS] = deadlineNs;
        longestPayload = Math.max(longestPayload, length);
        span++;
    }

    /** Makes this the run of the follower at a place in another, with the followers that come after it there. */
    void beginAt(Run other, int leaderPlace) {
        begin(other.keyHigh(leaderPlace), other.keyLow(leaderPlace), other.once, other.startByNs, other.startLimited);
        for (int at = leaderPlace + 1; at < other.span; at++) {
            add(
                    other.ticket(at),
                    other.keyHigh(at),
                    other.keyLow(at),
                    other.deadlineNs(at),
                    other.payloadBytes,
                    other.contentOffset(at),
                    other.contentLength(at));
        }
        intentSequence = other.intentSequence;
        if (other.requestId != 0) {
            onSent(other.requestId + leaderPlace, other.position + leaderPlace, other.sentNs);
        }
    }

    /** Drops the followers from this place on. Those that are left can no longer be sent as a run. */
    void endAt(int place) {
        span = place;
    }

    void onJournaled(long sequence) {
        intentSequence = sequence;
    }

    void onSent(long leaderRequestId, long leaderPosition, long nowNs) {
        requestId = leaderRequestId;
        position = leaderPosition;
        sentNs = nowNs;
    }

    /** Tells a follower's new delivery if it has been sent, and returns whether it has. */
    boolean replaySending(int place, Delivery delivery) {
        if (requestId != 0) {
            delivery.onExecuteSent(requestId + place, position + place, sentNs, true);
        }
        return requestId != 0;
    }

    /** Gives the followers the next results, as far as there are any and they fit. Returns the first place without one. */
    int takeResults(RunReader later) {
        int place = 1;
        for (; place < span && later.hasNext() && fits(results, later.nextLength()); place++) {
            later.next();
            int at = results.add(keyHigh(place), keyLow(place), later.bytes(), later.offset(), later.length());
            rows[place * COLUMNS + CONTENT] = content(at, later.length());
        }
        return place;
    }

    /** For followers that end without results. */
    void clearResults() {
        for (int place = 1; place < span; place++) {
            rows[place * COLUMNS + CONTENT] = content(0, 0);
        }
    }

    private static long content(int offset, int length) {
        return (long) offset << Integer.SIZE | length;
    }

    /** How many commands it has, with the leader. */
    int span() {
        return span;
    }

    boolean hasTicket(long ticket) {
        for (int place = 1; place < span; place++) {
            if (ticket(place) == ticket) {
                return true;
            }
        }
        return false;
    }

    long ticket(int place) {
        return rows[place * COLUMNS + TICKET];
    }

    long keyHigh(int place) {
        return rows[place * COLUMNS + KEY_HIGH];
    }

    long keyLow(int place) {
        return rows[place * COLUMNS + KEY_LOW];
    }

    long deadlineNs(int place) {
        return rows[place * COLUMNS + DEADLINE_NS];
    }

    int contentOffset(int place) {
        return (int) (rows[place * COLUMNS + CONTENT] >>> Integer.SIZE);
    }

    int contentLength(int place) {
        return (int) rows[place * COLUMNS + CONTENT];
    }

    void copyPayloadTo(ByteCopy payload, int place) {
        payload.set(payloadBytes, contentOffset(place), contentLength(place));
    }

    byte[] resultBytes() {
        return resultBytes;
    }

    /** The followers' keys and payloads, encoded once for both the journal and the wire. */
    RunWriter payloads() {
        return payloads;
    }

    /** Their keys and results, encoded for the journal. */
    RunWriter results() {
        return results;
    }

    int longestPayload() {
        return longestPayload;
    }

    boolean once() {
        return once;
    }

    long startByNs() {
        return startByNs;
    }

    boolean isStartLimited() {
        return startLimited;
    }

    long intentSequence() {
        return intentSequence;
    }
}
