package dev.detent.wal;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;

class SpinnerTest {
    private static final long QUICK_NS = 1000;
    private static final long SLICE_NS = MILLISECONDS.toNanos(3);

    private long nowNs = -SECONDS.toNanos(1);
    private long yieldNs = QUICK_NS;
    private final Spinner spinner = new Spinner(() -> nowNs, () -> nowNs += yieldNs);

    @Test
    void onAQuietMachineAThreadSpinsFor200Microseconds() {
        assertEquals(200, spinsOfOneWait());
    }

    @Test
    void onABusyMachineAboutOneSliceASecondIsGivenAway() {
        yieldNs = SLICE_NS;
        assertTrue(spinsOfAKilohertzLoop(60) < 70);
    }

    @Test
    void spinningReturnsOnceTheMachineIsQuiet() {
        yieldNs = SLICE_NS;
        spinsOfAKilohertzLoop(60);
        yieldNs = QUICK_NS;
        nowNs += SECONDS.toNanos(1);
        assertEquals(200, spinsOfOneWait());
    }

    @Test
    void pausesThatAreFarApartEachCostOnlyAMoment() {
        for (int pause = 0; pause < 10; pause++) {
            yieldNs = SLICE_NS;
            assertEquals(1, spinsOfOneWait());
            yieldNs = QUICK_NS;
            assertFalse(spinner.spin(nowNs));
            nowNs += MILLISECONDS.toNanos(5);
            assertEquals(200, spinsOfOneWait());
            spinsOfAKilohertzLoop(1);
        }
    }

    private int spinsOfAKilohertzLoop(int seconds) {
        int spins = 0;
        for (long endNs = nowNs + SECONDS.toNanos(seconds); nowNs < endNs; nowNs += MILLISECONDS.toNanos(1)) {
            spins += spinsOfOneWait();
        }
        return spins;
    }

    private int spinsOfOneWait() {
        int spins = 0;
        for (long sinceNs = nowNs; spinner.spin(sinceNs); ) {
            spins++;
        }
        return spins;
    }
}
