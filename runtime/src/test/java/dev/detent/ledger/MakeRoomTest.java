package dev.detent.ledger;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.monitor.Counters;
import dev.detent.monitor.TurnClock;
import dev.detent.window.KeyWindow;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MakeRoomTest {
    private static final int REMEMBERED = 64;
    private static final int CAPACITY = KeyWindow.capacityFor(REMEMBERED);

    private final Set<Long> inUse = new HashSet<>();
    private final DeviceRecorder recorder;
    private final KeyWindow<DeviceKey> keys;

    MakeRoomTest() {
        DeviceLedger ledger = new DeviceLedger();
        TurnClock clock = new TurnClock(() -> 0, () -> 0);
        recorder = new DeviceRecorder(new JournalOutput(new ForgetfulJournal(1), ledger, clock, new Counters()));
        recorder.streamNamed(0, "doses");
        keys = ledger.streams().get(0).keys();
    }

    @Test
    void aFullWindowForgetsItsSlackInOneRun() {
        fill();

        assertTrue(makeRoom(REMEMBERED, Long.MAX_VALUE));

        assertEquals(REMEMBERED - 1, keys.size());
        assertEquals(CAPACITY - REMEMBERED, keys.floorLow());
    }

    @Test
    void aRunStartsAfterKeysInUseAndEndsBeforeTheNext() {
        fill();
        inUse.addAll(List.of(0L, 3L));

        assertTrue(makeRoom(REMEMBERED, Long.MAX_VALUE));

        assertEquals(List.of(0L, 3L, 4L), held().subList(0, 3));
        assertEquals(2, keys.floorLow());
    }

    @Test
    void nothingAtOrAboveTheBoundIsForgotten() {
        fill();
        inUse.add(0L);

        assertFalse(makeRoom(REMEMBERED, 1));
        assertFalse(keys.hasFloor());
        assertTrue(makeRoom(REMEMBERED, 3));

        assertEquals(List.of(0L, 3L), held().subList(0, 2));
    }

    @Test
    void aWindowThatWasMadeSmallerShrinksAroundItsKeysInUse() {
        fill();
        inUse.addAll(List.of(5L, 20L));

        assertTrue(makeRoom(4, Long.MAX_VALUE));

        assertEquals(List.of(5L, 20L, CAPACITY - 1L), held());
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 15, 16, 100, 1100})
    void itNeverHoldsMoreThanItsCapacityNorRemembersFewerThanItShould(int remembered) {
        Random random = new Random(remembered);
        TreeSet<Long> model = new TreeSet<>();
        for (long step = 0; step < 3000; step++) {
            long key = 3 * step + random.nextInt(20);
            if (model.contains(key) || keys.isAtOrBelowFloor(0, key)) {
                continue;
            }
            inUse.removeIf(used -> random.nextInt(30) == 0);
            boolean possible =
                    model.size() < KeyWindow.capacityFor(remembered) || !inUse.containsAll(model.headSet(key));

            assertEquals(possible, makeRoom(remembered, key));

            Set<Long> left = new HashSet<>(held());
            boolean forgot = left.size() < model.size();
            for (long known : model) {
                assertTrue(left.contains(known)
                        || (known < key && !inUse.contains(known) && keys.isAtOrBelowFloor(0, known)));
            }
            model.retainAll(left);
            assertFalse(keys.isAtOrBelowFloor(0, key));
            if (possible) {
                keys.findOrAdd(0, key);
                model.add(key);
            }
            if (possible && random.nextInt(10) == 0) {
                inUse.add(key);
            }
            assertTrue(keys.size() <= KeyWindow.capacityFor(remembered) && (!forgot || keys.size() >= remembered));
        }
        assertTrue(keys.hasFloor());
    }

    private void fill() {
        LongStream.range(0, CAPACITY).forEach(key -> keys.findOrAdd(0, key));
    }

    private boolean makeRoom(int remembered, long bound) {
        return recorder.makeRoom(0, keys, remembered, 0, bound, key -> !inUse.contains(key.low()));
    }

    private List<Long> held() {
        return IntStream.range(0, keys.size()).mapToObj(i -> keys.at(i).low()).toList();
    }
}
