package dev.detent.conform;

import static dev.detent.conform.RuleCheck.require;
import static dev.detent.wire.Question.QUERY;
import static dev.detent.wire.Verdict.DONE;
import static dev.detent.wire.Verdict.EXPIRED;
import static dev.detent.wire.Verdict.NO_RECORD;
import static dev.detent.wire.Verdict.RECORDS_FULL;

import dev.detent.conform.DeviceMessage.Answer;
import dev.detent.wire.Verdict;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * How keys are told apart, ordered and evicted, shown with READ commands. A huge key would stay in the stream for good,
 * so those are only asked about.
 */
final class KeyChecks {
    private static final int LARGEST_WINDOW_FILLED = 4096;

    /** A device may hold this many more keys than it states, and still show its floor. */
    private static final int MOST_SLACK = 128;

    /** Enough to take the floor across each boundary that {@link #awkwardKeys} has. */
    private static final int EVICTIONS_WATCHED = 5;

    /** The lowest bit of each byte, and the sign bits of both halves and of their words. */
    private static final int[] BITS = IntStream.range(0, 2 * Long.SIZE)
            .filter(bit -> bit % Byte.SIZE == 0 || bit % Integer.SIZE == Integer.SIZE - 1)
            .toArray();

    private @Nullable ExecuteRequest evicted;

    List<RuleCheck> all() {
        return List.of(
                new RuleCheck("keys", "key 0 is a key like any other", KeyChecks::zero),
                new RuleCheck(
                        "keys", "keys that differ in any one byte have records of their own", KeyChecks::distinct),
                new RuleCheck(
                        "R8", "the lowest key is evicted, never a kept one, and does not run again", this::window),
                new RuleCheck("keys", "keys are ordered as unsigned numbers of 128 bits", this::ordering));
    }

    /** Key 1 goes first, so that its absence shows that no run has ever got as far as key 0. */
    private static void zero(CheckContext context) {
        HostSession session = context.helloToRead();
        ExecuteRequest one = session.keyedRead(new WireKey(0, 1));
        ExecuteRequest zero = session.keyedRead(WireKey.ZERO);
        boolean isNew = session.ask(one, QUERY).verdict() == NO_RECORD && session.welcome.keysPerStream() > 1;
        if (isNew && session.run(one).is(DONE, RECORDS_FULL).verdict() == DONE) {
            session.ask(zero, QUERY).is(NO_RECORD);
        }
        Answer first = session.run(zero).is(DONE, EXPIRED, RECORDS_FULL);
        if (first.verdict() == DONE) {
            RecordChecks.repeats(session.run(zero), first);
        }
    }

    private static void distinct(CheckContext context) {
        HostSession session = context.helloToRead();
        ExecuteRequest request = session.keyedRead();
        request.fingerprint = context.random.nextLong();
        session.run(request).is(DONE);
        for (int bit : BITS) {
            // The other key may have run too, but then with another fingerprint.
            ExecuteRequest other =
                    ExecuteRequest.none().keyed(WireKey.of(request.key.number().flipBit(bit)));
            other.fingerprint = request.fingerprint;
            require(
                    session.askDespiteLoss(other).verdict() != DONE,
                    "it answered for " + other.key + " from the record of " + request.key);
        }
    }

    /** Rising keys whose first few fall if they are compared bytewise, as signed, or without their high half. */
    private static List<WireKey> awkwardKeys(CheckContext context, int count) {
        List<WireKey> keys = new ArrayList<>(List.of(
                context.freshKey(1, Long.MAX_VALUE),
                context.freshKey(0, Long.MIN_VALUE),
                context.freshKey(1, 0xff),
                context.freshKey(0, 0x100)));
        while (keys.size() < count) {
            keys.add(context.freshKey());
        }
        return keys;
    }

    private void window(CheckContext context) {
        HostSession session = context.helloToRead();
        int size = session.welcome.keysPerStream();
        if (size > LARGEST_WINDOW_FILLED) {
            throw RuleCheck.skip("filling a window of " + size + " keys would wear the store too much");
        }
        List<ExecuteRequest> requests = awkwardKeys(context, size + 1 + EVICTIONS_WATCHED).stream()
                .map(session::keyedRead)
                .toList();
        ExecuteRequest lowest = requests.get(0);
        fill(context, session, requests.subList(0, size));
        session.runDespiteLoss(requests.get(size).keeping(lowest.key)).is(DONE, RECORDS_FULL);
        require(session.askDespiteLoss(lowest).verdict() == DONE, "it evicted a record at 'keep'");

        for (int i = 1; i <= EVICTIONS_WATCHED; i++) {
            ExecuteRequest next = requests.get(size + i);
            session.runDespiteLoss(i == 1 ? next.keeping(requests.get(1).key) : next)
                    .is(DONE);
            requireLowestWentFirst(session, requests.subList(0, size));
        }
        for (int more = 0; more < MOST_SLACK && session.askDespiteLoss(lowest).verdict() == DONE; more++) {
            session.runDespiteLoss(session.keyedRead()).is(DONE);
        }
        Answer again = session.run(lowest).is(EXPIRED, DONE);
        require(again.verdict() == EXPIRED || again.repeated(), "it ran an evicted key again");
        evicted = again.verdict() == EXPIRED ? lowest : null;
    }

    /** From the highest key down, so that the oldest record is not the lowest. Key 0 becomes the floor on the way. */
    private static void fill(CheckContext context, HostSession session, List<ExecuteRequest> window) {
        ExecuteRequest zero = context.ran.get(WireKey.ZERO);
        for (int held = 0; held < window.size(); held++) {
            ExecuteRequest next = window.get(window.size() - 1 - held).keeping(window.get(0).key);
            Verdict verdict =
                    session.runDespiteLoss(next).is(DONE, RECORDS_FULL).verdict();
            require(verdict == DONE, "it was full with " + held + " of " + window.size() + " keys");
            if (zero != null && session.askDespiteLoss(zero).is(DONE, EXPIRED).verdict() == EXPIRED) {
                zero = null;
            }
        }
    }

    private static void requireLowestWentFirst(HostSession session, List<ExecuteRequest> window) {
        ExecuteRequest remembered = null;
        for (int i = 0; i < window.size(); i++) {
            if (i <= EVICTIONS_WATCHED || i == window.size() - 1) {
                ExecuteRequest request = window.get(i);
                boolean isGone =
                        session.askDespiteLoss(request).is(DONE, EXPIRED).verdict() == EXPIRED;
                require(!isGone || remembered == null, "it evicted " + request.key + " before a lower key");
                remembered = isGone ? null : request;
            }
        }
    }

    /** For each bit, the nearest key that this bit alone puts above the highest, or below one that is evicted. */
    private void ordering(CheckContext context) {
        HostSession session = context.helloToRead();
        if (evicted == null) {
            throw RuleCheck.skip("it needs a key that has been evicted");
        }
        BigInteger highest = context.ran.lastKey().number();
        BigInteger belowFloor = evicted.key.number();
        for (int bit : BITS) {
            BigInteger above = highest.shiftRight(bit).add(BigInteger.ONE).shiftLeft(bit);
            BigInteger below = belowFloor.shiftRight(bit).shiftLeft(bit).subtract(BigInteger.ONE);
            requireVerdict(session, WireKey.of(above), NO_RECORD);
            if (below.signum() >= 0) {
                requireVerdict(session, WireKey.of(below), EXPIRED);
            }
        }
    }

    private static void requireVerdict(HostSession session, WireKey key, Verdict due) {
        Verdict verdict =
                session.askDespiteLoss(ExecuteRequest.none().keyed(key)).verdict();
        require(verdict == due, "it answered " + verdict + " for " + key + " where " + due + " was due");
    }
}
