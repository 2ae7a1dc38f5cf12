package dev.detent.engine;

import static dev.detent.engine.EngineRig.DOSE;
import static dev.detent.engine.EngineRig.SECOND;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.api.Outcome;
import dev.detent.api.Reason;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class KeyTableTest {
    private EngineRig rig;
    private KeyTable keys;
    private IntentWriter intents;

    KeyTableTest() {
        remember(4);
    }

    private void remember(int keysPerStream) {
        rig = new EngineRig(settings -> settings.keysPerStream(keysPerStream));
        keys = new KeyTable(rig.context, rig.stream, rig.context.counters().addStream(rig.vitals, "doses"));
        intents = new IntentWriter(
                rig.context, rig.stream, keys, new CommandQueue(rig.context.commands(), false), rig.connection);
        rig.connect(8, 0);
    }

    private Command intend(long key) {
        Command command = rig.command(DOSE, key, SECOND);
        command.admit(key, rig.context.clock().nowNs(), SECOND);
        assertTrue(keys.add(command));
        intents.intendNew(command);
        intents.finishRun();
        return command;
    }

    private void end(Command command, Outcome outcome, boolean taken) {
        if (outcome == Outcome.UNKNOWN) {
            command.delivery().onExecuteSent(1, 1, 0, true);
        }
        command.conclude(outcome, outcome == Outcome.UNKNOWN ? Reason.NO_REPLY : Reason.COMPLETED, 0);
        keys.settle(command);
        keys.onOutcomeReturned(command, 0, taken);
        keys.endDeliveries();
    }

    @Test
    void aKeyInDoubtOutlastsTheSettledKeysAboveIt() {
        end(intend(1), Outcome.UNKNOWN, true);
        LongStream.rangeClosed(2, 9).forEach(key -> end(intend(key), Outcome.EXECUTED, true));
        assertTrue(keys.find(0, 1).listed());
        assertNull(keys.find(0, 2));
        assertTrue(keys.decides(rig.command(DOSE, 2, SECOND), null));
    }

    @Test
    void aFullWindowForgetsAheadOnlyWhatItNeedNotRemember() {
        remember(32);
        LongStream.rangeClosed(1, 33).forEach(key -> end(intend(key), Outcome.EXECUTED, true));
        assertFalse(keys.forgetAhead());
        end(intend(34), Outcome.EXECUTED, true);
        assertTrue(keys.forgetAhead());
        assertEquals(32, keys.size());
        assertTrue(keys.isForgotten(0, 2));
        assertFalse(keys.isForgotten(0, 3));
    }

    @Test
    void forgettingAheadKeepsTheFloorBelowTheNewestKey() {
        remember(32);
        LongStream.rangeClosed(1001, 1033).forEach(key -> end(intend(key), Outcome.EXECUTED, true));
        end(intend(1), Outcome.EXECUTED, true);
        assertFalse(keys.forgetAhead());
        end(intend(2), Outcome.EXECUTED, true);
    }

    @Test
    void newsThatNobodyHasTakenFillsTheWindowUntilItIsTaken() {
        LongStream.rangeClosed(1, 4).forEach(key -> end(intend(key), Outcome.EXECUTED, false));
        assertFalse(keys.add(rig.command(DOSE, 5, SECOND)));
        keys.takeNews().forEach(key -> keys.onNewsReturned(key, key.version(), true));
        assertTrue(keys.add(rig.command(DOSE, 5, SECOND)));
    }

    @Test
    void theKeepMarkPassesAKeyOnlyOnceItsOutcomeIsFlushed() {
        end(intend(1), Outcome.EXECUTED, true);
        intend(2);
        assertEquals(1, keys.advanceKeepMark().low());
        rig.flush();
        assertEquals(2, keys.advanceKeepMark().low());
    }
}
