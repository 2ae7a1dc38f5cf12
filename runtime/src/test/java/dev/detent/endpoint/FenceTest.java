package dev.detent.endpoint;

import static dev.detent.endpoint.StreamFence.Passage.OTHER_OWNER;
import static dev.detent.endpoint.StreamFence.Passage.PASSED;
import static dev.detent.endpoint.StreamFence.Passage.STALE;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.protocol.Session;
import org.junit.jupiter.api.Test;

class FenceTest {
    private final StreamFence stream = new StreamFence();
    private final DeviceFence device = new DeviceFence(7);

    private Session greet(long instance) {
        Session hello = new Session();
        hello.setHost(instance, 0);
        return device.issueToken(hello);
    }

    @Test
    void aStreamPassesOnlyRequestsAboveAllThatHavePassed() {
        Session host = greet(1);
        assertEquals(PASSED, stream.pass(host, 5));
        assertEquals(STALE, stream.pass(host, 5));
        stream.passUpTo(9);
        stream.passUpTo(Long.MIN_VALUE);
        assertEquals(STALE, stream.pass(host, 9));
        assertEquals(PASSED, stream.pass(host, 10));
    }

    @Test
    void aLaterTokenTakesTheStreamAndStartsItsPositionsAgain() {
        Session other = greet(1);
        Session before = greet(2);
        Session after = greet(2);
        stream.pass(before, 100);
        stream.take(1, 1);

        assertEquals(PASSED, stream.pass(after, 1));

        assertEquals(STALE, stream.pass(before, 101));
        assertEquals(OTHER_OWNER, stream.pass(other, 102));
        assertEquals(0, stream.taken(after));
        assertEquals(Long.MAX_VALUE, stream.taken(before));
    }

    @Test
    void aPositionIsTakenIfItIsNextOrTheHostHasGivenUpOnTheGap() {
        assertTrue(stream.take(1, 1));
        assertFalse(stream.take(1, 1));
        assertFalse(stream.take(4, 3));
        assertTrue(stream.take(4, 4));
        assertFalse(stream.take(2, 4));
    }

    @Test
    void aDeviceAdmitsOnlyTheTokensThatThisBootIssued() {
        Session first = greet(1);
        Session unissued = greet(1);
        assertTrue(device.admits(first));
        unissued.setDevice(unissued.bootId(), unissued.token() + 1);
        assertFalse(device.admits(unissued));
        first.setDevice(first.bootId() + 1, first.token());
        assertFalse(device.admits(first));
    }

    @Test
    void aHaltFencesEveryEarlierTokenAndRequest() {
        Session earlier = greet(1);
        Session halter = greet(2);
        Session later = greet(3);

        device.raiseTo(halter, 10);

        assertFalse(device.admits(earlier));
        assertTrue(device.isFenced(halter, 10));
        assertFalse(device.isFenced(halter, 11));
        assertFalse(device.isFenced(later, 1));
    }
}
