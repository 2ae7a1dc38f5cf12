package dev.detent.engine;

import static dev.detent.engine.EngineRig.SECOND;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.monitor.TurnClock;
import org.junit.jupiter.api.Test;

class ProbeTimerTest {
    private static final long MILLI = 1_000_000;

    private final EngineRig rig = new EngineRig(settings -> settings);
    private final ProbeTimer timer = new ProbeTimer(rig.context, rig.connection, rig.timer);

    @Test
    void theWaitFollowsTheRoundTripAndDoublesWhileItIsInVain() {
        timer.onRoundTrip(4 * MILLI);
        timer.onRequest();
        assertEquals(SECOND + 12 * MILLI, timer.dueNs());
        timer.backOff();
        assertTrue(timer.dueNs() >= SECOND + 24 * MILLI);
        timer.onOldestEnded(true);
        assertEquals(SECOND + 12 * MILLI, timer.dueNs());
        timer.onOldestEnded(false);
        assertEquals(TurnClock.NEVER, timer.dueNs());
    }

    @Test
    void onlyAnAnswerFromTheProbeOnCountsAndOnlyOnce() {
        timer.onProbeSent(7);
        assertFalse(timer.onAnswer(6));
        assertTrue(timer.onAnswer(8));
        assertFalse(timer.onAnswer(9));
    }
}
