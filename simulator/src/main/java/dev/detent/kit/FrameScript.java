package dev.detent.kit;

import dev.detent.wire.AskDecoder;
import dev.detent.wire.Verdict;
import dev.detent.world.Wiretap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** Loses the frames that a test has named. Commands are numbered from 1, as they are first sent. */
final class FrameScript extends Wiretap {
    final Set<Integer> lostRequests = new HashSet<>();
    final Set<Integer> lostReplies = new HashSet<>();

    private final Map<Long, Integer> numbersBySubmission = new HashMap<>();
    private final Map<Long, Integer> numbersByRequest = new HashMap<>();
    private final Effects effects;
    private boolean passes;
    private int requests;
    private int replies;

    FrameScript(Effects effects) {
        this.effects = effects;
    }

    boolean passes(byte[] frame) {
        passes = true;
        read(frame);
        return passes;
    }

    /** For a protocol that cannot be read, in which each frame counts as a request or a reply. */
    boolean passesUnread(boolean fromHost) {
        return fromHost ? !lostRequests.remove(++requests) : !lostReplies.remove(++replies);
    }

    @Override
    protected void onExecute(Execute execute) {
        numbersBySubmission.putIfAbsent(execute.submission(), numbersBySubmission.size() + 1);
        Integer number = numbersBySubmission.get(execute.submission());
        numbersByRequest.put(execute.requestId(), number);
        passes &= !lostRequests.remove(number);
        effects.onSent(execute.stream(), execute.key());
    }

    @Override
    protected void onAsk(AskDecoder ask) {
        numbersByRequest.put(ask.requestId(), numbersBySubmission.get(ask.submission()));
    }

    @Override
    protected void onAnswer(Answer answer) {
        passes &= answer.verdict() == Verdict.RUNNING || !lostReplies.remove(numbersByRequest.get(answer.requestId()));
    }
}
