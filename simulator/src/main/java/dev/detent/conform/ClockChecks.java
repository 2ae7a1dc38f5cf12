package dev.detent.conform;

import static dev.detent.wire.Verdict.LATE;

import dev.detent.conform.DeviceMessage.Answer;
import dev.detent.wire.Signal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The clock's rate, and when the device looks at it (R9). */
final class ClockChecks {
    static final RuleCheck RATE =
            new RuleCheck("R9", "the clock counts nanoseconds, and is not slow", ClockChecks::rate);
    static final RuleCheck AFTER_WRITE =
            new RuleCheck("R9", "a deadline that passes while the start is stored is LATE", ClockChecks::afterWrite);

    private static final int SAMPLES = 5;
    private static final long COARSEST_TICK_NS = 2_000_000_000L;
    private static final long SHORTEST_INTERVAL_NS = 20_000_000;
    private static final long LONGEST_INTERVAL_NS = 30_000_000_000L;

    /** With an interval of this many times the error of a reading, a clock that is 1.5% slow cannot pass. */
    private static final int INTERVAL_PER_ERROR = 150;

    private static final long SHORTEST_WRITES_RACED_NS = 1_000_000;
    private static final int RACES = 20;
    private static final int WINS_NEEDED = 3;

    /** The device read its clock at some moment between our two. */
    private record Reading(long sentNs, long deviceNs, long heardNs) {
        long roundTripNs() {
            return heardNs - sentNs;
        }
    }

    /** A command behind a ping in one frame, on the device's clock. The lead is from the ping before to that one. */
    private record Timing(long leadNs, long arrivedNs, Answer answer) {
        long tookNs() {
            return answer.clockNs() - arrivedNs;
        }
    }

    private ClockChecks() {}

    private static Reading read(HostSession session) {
        long sentNs = System.nanoTime();
        long deviceNs = session.signal(Signal.PING).clockNs();
        return new Reading(sentNs, deviceNs, System.nanoTime());
    }

    private static Reading quickestReading(HostSession session) {
        return Stream.generate(() -> read(session))
                .limit(SAMPLES)
                .min(Comparator.comparingLong(Reading::roundTripNs))
                .orElseThrow();
    }

    /** No two readings can differ by less than a tick. */
    private static long longestPossibleTickNs(HostSession session) {
        long tickNs = Long.MAX_VALUE;
        Reading first = read(session);
        Reading last = first;
        for (int pings = 0; pings < SAMPLES || tickNs == Long.MAX_VALUE; pings++) {
            Reading next = read(session);
            RuleCheck.require(next.deviceNs >= last.deviceNs, "it went backwards");
            RuleCheck.require(
                    next.deviceNs > first.deviceNs || next.sentNs - first.heardNs < COARSEST_TICK_NS, "it stood still");
            tickNs = next.deviceNs > last.deviceNs ? Math.min(tickNs, next.deviceNs - last.deviceNs) : tickNs;
            last = next;
        }
        return Math.min(tickNs, COARSEST_TICK_NS);
    }

    /** A fast clock only makes commands late too soon, so it may be further out than a slow one. */
    private static void rate(CheckContext context) {
        HostSession session = context.hello();
        long tickNs = longestPossibleTickNs(session);
        Reading first = quickestReading(session);
        long intervalNs = INTERVAL_PER_ERROR * (tickNs + first.roundTripNs());
        context.wire.pause(Math.max(SHORTEST_INTERVAL_NS, Math.min(intervalNs, LONGEST_INTERVAL_NS)));
        Reading last = quickestReading(session);

        long countedNs = last.deviceNs - first.deviceNs;
        long leastNs = last.sentNs - first.heardNs;
        long mostNs = last.heardNs - first.sentNs;
        String counted = "it counted " + countedNs + " in " + leastNs + " to " + mostNs + " ns";
        if (countedNs + tickNs < leastNs * (1 - context.options.driftPpm / 1e6)) {
            throw RuleCheck.retryableFailure(
                    counted + ", so commands can start late: mend it, or raise the hosts' driftPpm and --drift-ppm");
        }
        if (countedNs - tickNs > mostNs * 1.1) {
            throw RuleCheck.retryableFailure(counted);
        }
    }

    /**
     * Sets deadlines just after a command's arrival. Running it then is right for a device that writes only afterwards,
     * so it is a fault only in an operation that is known to store its start.
     */
    private static void afterWrite(CheckContext context) {
        List<ExecuteRequest> rejected = context.requestsToBeRejected();
        HostSession session = context.helloToRead();
        long readNs = leastTimeOf(context, session, session::read);
        long writesNs = leastTimeOf(context, session, session::keyedRead) - readNs;
        if (writesNs < SHORTEST_WRITES_RACED_NS) {
            throw RuleCheck.skip("the device's answers wait for no write that is long enough to show it");
        }
        long refusalNs = leastTimeOf(context, session, () -> session.read().startingBy(session.welcome.clockNs()));

        List<ExecuteRequest> storeTheirStart = new ArrayList<>();
        for (ExecuteRequest request : rejected) {
            // A rejection has no other reason to take as long as the writes of a command.
            long extraNs = leastTimeOf(context, session, () -> request.keyed(context.freshKey())) - refusalNs;
            if (extraNs > writesNs / 2 && extraNs < 2 * writesNs) {
                storeTheirStart.add(request);
            }
        }
        Stream.concat(
                        Stream.of(session.read()),
                        context.whyEffectsAreBarred() == null ? Stream.of(session.effect()) : Stream.empty())
                .filter(request -> context.seenInDoubt.contains(request.opcode))
                .forEach(storeTheirStart::add);

        for (ExecuteRequest request : storeTheirStart) {
            if (!isLateAfterWrite(context, session, request, refusalNs, writesNs)) {
                throw RuleCheck.retryableFailure(
                        "it called the operation after the deadline, which passed during the write");
            }
        }
        if (storeTheirStart.isEmpty() && !isLateAfterWrite(context, session, session.read(), refusalNs, writesNs)) {
            throw RuleCheck.skip(
                    "a READ ran, which is wrong only if its start is stored: to tell, give --allow-effects with"
                            + " --rejected-payload or --power-command");
        }
    }

    private static boolean isLateAfterWrite(
            CheckContext context, HostSession session, ExecuteRequest request, long refusalNs, long writesNs) {
        long leadNs = 0;
        int wins = 0;
        for (int race = 0; race < RACES && wins < WINS_NEEDED; race++) {
            Timing timing =
                    time(context, session, request.keyed(context.freshKey()), leadNs + refusalNs + writesNs / 8);
            leadNs = timing.leadNs;
            long marginNs = request.startByNs - timing.arrivedNs - refusalNs;
            if (timing.answer.verdict() == LATE) {
                wins += marginNs > writesNs / 16 ? 1 : 0;
            } else if (marginNs < writesNs / 4 && timing.tookNs() > refusalNs + writesNs / 2) {
                return false;
            }
        }
        if (wins < WINS_NEEDED) {
            throw RuleCheck.skip("the link's timing is too uneven to aim a deadline at a write");
        }
        return true;
    }

    private static long leastTimeOf(CheckContext context, HostSession session, Supplier<ExecuteRequest> requests) {
        return Stream.generate(() -> time(context, session, requests.get(), 0))
                .limit(SAMPLES)
                .mapToLong(Timing::tookNs)
                .min()
                .orElseThrow();
    }

    /** A time above 0 sets the deadline that long after a ping. */
    private static Timing time(CheckContext context, HostSession session, ExecuteRequest request, long startWithinNs) {
        return RuleCheck.despiteLoss(() -> timeOnce(context, session, request, startWithinNs));
    }

    private static Timing timeOnce(
            CheckContext context, HostSession session, ExecuteRequest request, long startWithinNs) {
        long beforeNs = session.signal(Signal.PING).clockNs();
        if (startWithinNs > 0) {
            request.startingBy(beforeNs + startWithinNs);
        }
        long ping = context.nextRequestId();
        Answer answer = session.runBehind(new FrameBuilder(session.envelope).control(ping, Signal.PING), request);
        long arrivedNs = session.controlAnswerTo(ping).clockNs();
        return new Timing(arrivedNs - beforeNs, arrivedNs, answer);
    }
}
