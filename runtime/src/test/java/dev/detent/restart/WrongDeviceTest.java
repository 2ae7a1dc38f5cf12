package dev.detent.restart;

import static dev.detent.api.Outcome.UNKNOWN;
import static dev.detent.testing.Waiting.await;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.api.DeviceState;
import dev.detent.api.Key;
import dev.detent.api.Payload;
import dev.detent.api.Reason;
import dev.detent.api.Result;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Another device answers at a known one's address. */
class WrongDeviceTest extends RestartFixture {
    private CrashingPump mixer;

    @BeforeEach
    void addAMixer() {
        mixer = new CrashingPump(temp.resolve("mixer"));
    }

    @AfterEach
    void closeTheMixer() {
        mixer.close();
    }

    @Test
    void devicesThatSwapAddressesAreGivenAwayByTheirStores() {
        mixer.start();
        startBoth();
        assertRan(call(PULSE, 1, 1));
        assertRan(host.device("mixer", mixer.address).stream("doses").call(PULSE, Key.of(1), Payload.of(1), PATIENCE));
        host.close();

        swapAddresses();
        String pumpsOwn = mixer.address;
        String mixersOwn = pump.address;
        pump.address = pumpsOwn;
        openHost();
        pump.address = mixersOwn;

        assertEquals("NOT_EXECUTED WRONG_DEVICE", refusalOf(2));
        assertEquals(List.of(0, 0), List.of(pump.effectsOf(2), mixer.effectsOf(2)));
        await(() -> host.health().stalls().toString().contains("device pump, answered by mixer"));

        swapAddresses();
        assertRan(call(PULSE, 2, 1));
        assertEquals(List.of(1, 0), List.of(pump.effectsOf(2), mixer.effectsOf(2)));
        await(() -> host.health().stalls().isEmpty());
    }

    @Test
    void aPinnedIdentityOutlastsTheStoreAndKeepsAStrangerOutUntilItIsCalledTheReplacement() {
        pump.start(pump.define().identity("sn-1").build());
        openHost();
        assertRan(call(PULSE, 1, 1));
        pump.close();
        pump.folder = temp.resolve("wiped");
        pump.start(pump.define().identity("sn-1").build());
        device.resume();
        register();
        var unused = interrupt(PULSE, 2, CrashingPump.Point.AFTER_EFFECT);
        host.close();

        mixer.address = pump.address;
        mixer.start(mixer.define().identity("sn-2").build());
        openHost();
        assertEquals("NOT_EXECUTED WRONG_DEVICE", refusalOf(3));
        assertTrue(device.trouble().contains("sn-2"), device.trouble());
        assertEquals(0, mixer.effectsOf(3));

        device.replace();
        assertEnded(UNKNOWN, Reason.DEVICE_FORGOT, call(PULSE, 2, 1));
        assertRan(call(PULSE, 3, 1));
        assertEquals(List.of(0, 1), List.of(mixer.effectsOf(2), mixer.effectsOf(3)));

        host.close();
        mixer.close();
        startBoth();
        assertEquals("NOT_EXECUTED WRONG_DEVICE", refusalOf(4));
        assertEquals(0, pump.effectsOf(4));
    }

    private String refusalOf(long key) {
        await(() -> !device.trouble().isEmpty() || device.state() == DeviceState.CONNECTED);
        Result result = doses.call(PULSE, Key.of(key), Payload.of(1), Duration.ofMillis(100));
        return result.outcome() + " " + result.reason();
    }

    private void swapAddresses() {
        pump.close();
        mixer.close();
        String address = pump.address;
        pump.address = mixer.address;
        mixer.address = address;
        pump.start();
        mixer.start();
    }
}
