package dev.detent.fieldbus;

import static dev.detent.pdu.ModbusFunction.READ_HOLDING;
import static dev.detent.pdu.ModbusFunction.READ_INPUT;

import dev.detent.pdu.Pdu;
import java.util.EnumSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one unit's replies matched to its requests when they have no transaction id. A request waits, behind harmless
 * {@link CheckRead}s, until no older reply can be taken for its own.
 *
 * <p>This host knows exactly which replies the unit still owes it. It does not know what the unit owes to others, such
 * as an earlier process, either at the start or after a reply that nobody asked for. In those cases the unit is first
 * <i>opened</i>: it is sent a holding read and two input reads, which must be answered with nothing in between. No
 * later part of that sequence looks like its start, so older replies cannot shift it and still pass. A silence is
 * always followed by a holding read, so a host that gets no answers never leaves that sequence owed to its successor.
 */
final class Synchronizer {
    static final int OPENING_CHECKS = 3;

    /** A unit that is out of step after this many answers will not be brought in step by more. */
    private static final int MOST_OPENING_CHECKS = 3 * OPENING_CHECKS;

    private static final int PAIR_REPLY_LENGTH = 6;

    private final OwedReplies owed = new OwedReplies();
    private final Set<CheckRead> answered = EnumSet.noneOf(CheckRead.class);
    private final Set<CheckRead> ignored = EnumSet.noneOf(CheckRead.class);
    private int openingPassed;
    private int openingTried;
    private boolean pairTried;

    /** Whether the lengths of the unit's replies can be trusted to tell two reads apart. */
    private boolean checksHaveLengths = true;

    /** Whether nothing was answered since a request was last given up. */
    private boolean silent;

    /** Whether a reply that nobody asked for has come since the last request. */
    private boolean disturbed;

    // The last request. It is no check if it is a unit's own.
    private @Nullable CheckRead check;
    private int functionCode;
    private int replyLength;

    Synchronizer() {
        reopen();
    }

    boolean isOpen() {
        return openingPassed == OPENING_CHECKS;
    }

    boolean isDisturbed() {
        return disturbed;
    }

    void reopen() {
        openingPassed = 0;
        // The last check is the first that may count as answered, so a unit that ignores input reads is safe this far.
        owed.expectUnseen(OPENING_CHECKS - 1);
    }

    boolean hasTriedEnough() {
        return !isOpen() && openingTried >= MOST_OPENING_CHECKS;
    }

    /** Returns true if it has tried enough, and then counts afresh for the next connection. */
    boolean giveUpOpening() {
        boolean enough = hasTriedEnough();
        openingTried = enough ? 0 : openingTried;
        return enough;
    }

    /** What must be sent before a request whose normal reply has this length, or null if it may go now. */
    @Nullable
    CheckRead checkBefore(int nextCode, int length) {
        if (ignored.contains(CheckRead.HOLDING)) {
            return relyOnSilence();
        }
        if (!isOpen()) {
            return openingPassed == 0 || ignored.contains(CheckRead.INPUT) ? CheckRead.HOLDING : CheckRead.INPUT;
        }
        if (!owed.has(nextCode, Pdu.EXCEPTION_LENGTH)) {
            return null;
        }
        if (silent || nextCode == READ_INPUT.code()) {
            return CheckRead.HOLDING;
        }
        if (!ignored.contains(CheckRead.INPUT)) {
            return CheckRead.INPUT;
        }
        return nextCode == READ_HOLDING.code() ? checkByLength(length) : CheckRead.HOLDING;
    }

    void onSent(@Nullable CheckRead sentCheck, int sentCode, int length) {
        check = sentCheck;
        functionCode = sentCode;
        checksHaveLengths = check == null ? checksHaveLengths : length != Pdu.ANY_LENGTH;
        replyLength = length;
        disturbed = false;
        pairTried = check != null && (pairTried || check == CheckRead.HOLDING_PAIR);
        openingTried = check == null ? 0 : openingTried;
    }

    /** Returns whether the wait is over. A unit's request has had its own reply only if the unit is still open. */
    boolean onFittingReply(int length) {
        boolean own = !owed.pass(functionCode, length);
        silent = false;
        if (own) {
            owed.clear();
        }
        if (check == null) {
            return own || disturbed;
        }
        if (!own) {
            owed.add(functionCode, replyLength);
        }
        if (!isOpen()) {
            openingTried++;
            openingPassed += disturbed ? 0 : 1;
        }
        if (isOpen()) {
            answered.add(CheckRead.HOLDING);
            answered.add(check);
        }
        return true;
    }

    /** An owed reply is not struck off here, because an echo that comes late looks just like one. */
    void onOtherReply(int code, int length) {
        boolean onlySlow = (code == READ_INPUT.code() && ignored.remove(CheckRead.INPUT))
                || (code == READ_HOLDING.code() && ignored.remove(CheckRead.HOLDING));
        if (onlySlow || !isOpen() || !owed.has(code, length)) {
            disturbed = true;
            reopen();
        }
    }

    /**
     * The last request had no reply. Returns true if it was a check that the unit may be taken to ignore.
     *
     * @param optional whether that goes for all checks, and not only for the input read
     */
    boolean onSilence(boolean optional) {
        CheckRead last = check;
        if (last == null
                || disturbed
                || answered.contains(last)
                || !(optional || (last == CheckRead.INPUT && checksHaveLengths))) {
            onAbandoned();
            return false;
        }
        owed.add(functionCode, replyLength);
        ignored.add(last);
        silent = true;
        return true;
    }

    void onAbandoned() {
        owed.add(functionCode, replyLength);
        if (silent) {
            // A unit that ignores everything is dead, and may well answer checks when it is back.
            ignored.clear();
        }
        silent = true;
        openingPassed = isOpen() ? openingPassed : 0;
    }

    /** Only lengths are left to tell replies apart. An exception has none, so one that is owed is waited out. */
    private @Nullable CheckRead checkByLength(int length) {
        if (ignored.contains(CheckRead.HOLDING_PAIR) || !checksHaveLengths) {
            return relyOnSilence();
        }
        if (pairTried && (length == Pdu.ANY_LENGTH || !owed.has(READ_HOLDING.code(), length))) {
            return null;
        }
        return pairTried && length == PAIR_REPLY_LENGTH ? CheckRead.HOLDING : CheckRead.HOLDING_PAIR;
    }

    /** The unit answers no check that could prove more than the quiet time has. */
    private @Nullable CheckRead relyOnSilence() {
        owed.clear();
        openingPassed = OPENING_CHECKS;
        return null;
    }
}
