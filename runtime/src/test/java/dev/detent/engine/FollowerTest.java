package dev.detent.engine;

import static dev.detent.engine.EngineRig.DOSE;
import static dev.detent.engine.EngineRig.MIX;
import static dev.detent.engine.EngineRig.SECOND;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.sun.management.ThreadMXBean;
import dev.detent.api.Operation;
import dev.detent.api.Result;
import dev.detent.engine.EngineRig.Execute;
import dev.detent.ledger.HostKey;
import dev.detent.protocol.Answer;
import dev.detent.run.RunReader;
import dev.detent.run.RunWriter;
import dev.detent.wire.Verdict;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** A run is only a shorter way to hold its commands' state, so nothing that happens may show whether there was one. */
class FollowerTest {
    @Test
    void aStreamDoesTheSameWithAndWithoutFollowers() {
        int followers = 0;
        for (int seed = 0; seed < 300; seed++) {
            Stream with = new Stream(seed, true);
            Stream without = new Stream(seed, false);
            for (int step = 0; step < 60; step++) {
                assertEquals(without.step(), with.step(), "seed " + seed + ", step " + step);
            }
            followers += with.followers;
        }
        assertTrue(followers > 5000, followers + " commands followed");
    }

    @Test
    void aFollowerWaitsForItsIntentsFlushAfterItsLeaderHasGone() {
        EngineRig rig = new EngineRig(settings -> settings);
        StreamSession session = rig.newStreamSession();
        rig.connect(256, 4096);
        Command leader = rig.command(DOSE, 1, SECOND);
        session.accept(leader);
        assertTrue(follows(rig, session, 2));
        session.finishArrivals();

        session.cancel(leader, false);
        session.send();
        assertEquals(List.of(), rig.line.take());
        rig.flush();
        session.send();
        assertEquals(List.of("execute 2"), rig.line.take());
    }

    @Test
    void aFollowerThatBecomesACommandTakesNoAnswerToTheLastUserOfItsTag() {
        EngineRig rig = new EngineRig(settings -> settings);
        StreamSession session = rig.newStreamSession();
        rig.connect(256, 4096);
        LongStream.rangeClosed(1, 2).forEach(key -> follows(rig, session, key));
        rig.submit(session, MIX, 3, SECOND, true);
        session.finishArrivals();
        rig.flush();
        session.send();
        assertEquals(List.of("run 1-2", "execute 3"), rig.line.take());
        Answer third = new Answer();
        third.requestId = rig.line.lastId;
        third.tag = rig.line.lastTag;
        third.verdict = Verdict.DONE;
        third.taken = 3;
        Command tagged = rig.context.commands().get(third.tag);
        session.onAnswer(tagged, third);
        rig.returnOldestOutcome(true);
        rig.outcomes.catchUp();

        session.cancel(rig.context.commands().live(2), true);
        session.send();
        assertEquals(third.tag, rig.line.lastTag);
        session.onAnswer(tagged, third);

        assertEquals(List.of(3L), rig.ended.stream().map(Result::keyNumber).toList());
    }

    @Test
    void aKeyThatTheWindowHasForgottenFollowsNobody() {
        EngineRig rig = new EngineRig(settings -> settings.keysPerStream(128));
        StreamSession session = rig.newStreamSession();
        settleKeys(rig, session, 1, 200);
        session.accept(rig.command(DOSE, 201, SECOND));
        assertTrue(follows(rig, session, 202));
        assertFalse(follows(rig, session, 1));
    }

    @Test
    void forgettingAheadKeepsTheFloorBelowTheNewestFollower() {
        EngineRig rig = new EngineRig(settings -> settings.keysPerStream(32));
        StreamSession session = rig.newStreamSession();
        settleKeys(rig, session, 1001, 1032);
        session.accept(rig.command(DOSE, 1033, SECOND));
        assertTrue(follows(rig, session, 1));
        session.finishArrivals();

        session.keys().forgetAhead();

        assertFalse(session.keys().isForgotten(0, 2));
    }

    @Test
    void commandsThatArriveInPairsDoNotEachCostHalfARun() {
        EngineRig rig = new EngineRig(settings -> settings.keysPerStream(8192));
        StreamSession session = rig.newStreamSession();
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        long before = threads.getCurrentThreadAllocatedBytes();
        for (long key = 1; key <= 4096; key += 2) {
            follows(rig, session, key);
            follows(rig, session, key + 1);
            session.finishArrivals();
        }
        long each = (threads.getCurrentThreadAllocatedBytes() - before) / 4096;
        assertTrue(each < 3000, each + " bytes a command");
    }

    @Test
    void anOutcomeThatWaitsAloneForTheApplicationHoldsNoRun() {
        EngineRig rig = new EngineRig(settings -> settings);
        StreamSession session = rig.newStreamSession();
        leaveSpareRuns(rig, 2);
        rig.connect(256, 4096);
        LongStream.rangeClosed(1, 8).forEach(key -> follows(rig, session, key));
        session.finishArrivals();
        rig.flush();
        session.send();

        for (Execute request : rig.line.executes) {
            Answer answer = new Answer();
            answer.requestId = request.requestId();
            answer.tag = Tags.ofRun(0);
            answer.verdict = Verdict.DONE;
            answer.taken = 8;
            answer.answered = request.position();
            session.onAnswer(null, answer);
        }

        assertEquals(8, rig.heldOutcomes());
        follows(rig, session, 9);
        assertTrue(follows(rig, session, 10));
    }

    private static void settleKeys(EngineRig rig, StreamSession session, long first, long last) {
        for (long key = first; key <= last; key++) {
            Command command = rig.command(DOSE, key, SECOND);
            session.accept(command);
            session.finishArrivals();
            session.cancel(command, false);
            rig.returnOldestOutcome(true);
            rig.outcomes.catchUp();
        }
    }

    private static void leaveSpareRuns(EngineRig rig, int spare) {
        CommandTable commands = rig.context.commands();
        List<Run> taken = new ArrayList<>();
        while (commands.hasSpareRun()) {
            taken.add(commands.takeRun());
        }
        taken.subList(0, spare).forEach(commands::free);
    }

    private static boolean follows(EngineRig rig, StreamSession session, long key) {
        return rig.submit(session, DOSE, key, SECOND, true);
    }

    private static final class Stream {
        private final EngineRig rig = new EngineRig(settings -> settings.keysPerStream(128));
        private final StreamSession session = rig.newStreamSession();

        private final SplittableRandom random;
        private final boolean mayFollow;
        private int followers;
        private long lastKey;
        private int answered;
        private int returned;

        Stream(int seed, boolean mayFollow) {
            this.mayFollow = mayFollow;
            random = new SplittableRandom(seed);
            if (mayFollow && seed % 4 == 0) {
                leaveSpareRuns(rig, 1 + seed % 3);
            }
            connect();
        }

        /** Takes a turn in which one thing happens, and returns all that can be seen afterwards. */
        List<Object> step() {
            switch (random.nextInt(16)) {
                case 0, 1, 2, 3, 4 -> submit();
                case 5, 6, 7, 8, 9, 10 -> succeed();
                case 11 -> reject();
                case 12 -> cancel();
                case 13, 14 -> passTime();
                default -> interrupt();
            }
            List<Object> seen = new ArrayList<>();
            rig.ended.forEach(result -> seen.add(result.ticket() + " " + result + " "
                    + HexFormat.of().formatHex(result.bytes().byteArray())));
            rig.ended.clear();
            returnSome();
            if (random.nextInt(4) > 0) {
                rig.flush();
            }
            if (random.nextInt(4) > 0) {
                session.send();
            }
            seen.addAll(rig.line.executes);
            seen.add(rig.line.take().stream()
                    .filter(sent -> sent.matches("[A-Z]+ .*"))
                    .toList());
            for (int i = 0; i < session.keys().size(); i++) {
                HostKey key = session.keys().at(i);
                seen.add(Arrays.asList(
                        key.low(),
                        key.fingerprint(),
                        key.outcome(),
                        key.memoryId(),
                        key.undelivered(),
                        key.isLive(),
                        key.isHeld(),
                        key.contentLength()));
            }
            return seen;
        }

        private void connect() {
            rig.connect(random.nextBoolean() ? 256 : 1 + random.nextInt(12), random.nextBoolean() ? 4096 : 120);
        }

        private void submit() {
            long withinNs = SECOND / (1 + random.nextInt(20));
            for (int left = random.nextInt(12); left > 0 && rig.lastTicket() - returned < 60; left--) {
                long key = random.nextInt(12) == 0 ? Math.max(0, lastKey - random.nextInt(9)) : (lastKey += 2);
                Operation operation = random.nextInt(12) == 0 ? MIX : DOSE;
                followers += rig.submit(session, operation, key, withinNs, mayFollow) ? 1 : 0;
            }
            session.finishArrivals();
        }

        /** Answers some requests in a row, and now and then loses the answer before them. */
        private void succeed() {
            answered += answered < rig.line.executes.size() && random.nextInt(10) == 0 ? 1 : 0;
            int count = Math.min(1 + random.nextInt(10), rig.line.executes.size() - answered);
            if (count > 0) {
                byte[] bytes = new byte[32 * 1024];
                RunWriter results = new RunWriter();
                results.begin(bytes, 0);
                Answer answer = answerNext();
                for (int i = 0; i < count; i++) {
                    // Some results are too long for a run to hold many.
                    bytes[results.claim(0, 0, random.nextInt(8) == 0 ? 3000 : 1)] = (byte) (answer.requestId + i);
                }
                results.finish();
                answered += count - 1;
                session.onSuccesses(answer, new RunReader().wrap(bytes, 0));
            }
        }

        private void reject() {
            if (answered < rig.line.executes.size()) {
                Answer answer = answerNext();
                answer.verdict = random.nextBoolean() ? Verdict.REJECTED : Verdict.NO_RECORD;
                answer.taken = random.nextBoolean() ? answer.taken : answer.answered - 1;
                session.onAnswer(null, answer);
            }
        }

        private Answer answerNext() {
            Execute request = rig.line.executes.get(answered++);
            Answer answer = new Answer();
            answer.requestId = request.requestId();
            answer.tag = Tags.ofRun(0);
            answer.taken = rig.line.executes.get(rig.line.executes.size() - 1).position();
            answer.answered = request.position();
            return answer;
        }

        private void cancel() {
            Command command = rig.context.commands().live(rig.lastTicket() - random.nextInt(20));
            if (command != null) {
                session.cancel(command, random.nextBoolean());
            }
        }

        private void passTime() {
            rig.advance(random.nextLong(SECOND / 10));
            rig.context.timers().fire(rig.context.clock().nowNs());
        }

        private void interrupt() {
            switch (random.nextInt(3)) {
                case 0 -> session.onHalt();
                case 1 -> session.onTimeMissed(random.nextLong(SECOND / 10));
                default -> {
                    session.onDisconnected();
                    answered = rig.line.executes.size();
                    connect();
                }
            }
        }

        private void returnSome() {
            for (; rig.heldOutcomes() > 0 && random.nextInt(16) > 0; returned++) {
                rig.returnOldestOutcome(random.nextInt(16) > 0);
            }
            rig.outcomes.catchUp();
        }
    }
}
