package dev.detent.transport;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntSupplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What links do that have connections: they lose nothing, and each side learns when the other closes. */
abstract class ConnectionContract extends LinkContract {
    @Override
    void awaitEnd(Rig.Pair pair) {
        rig.until(() -> pair.host().isClosed() || pair.device().isClosed());
    }

    @Test
    void eachSideHearsOnceThatTheOtherClosed() {
        Rig.Pair first = pair();
        Rig.Pair second = pair();
        first.host().link.close();
        second.device().link.close();
        rig.until(() -> first.device().isClosed() && second.host().isClosed());
        rig.settle();
        assertEquals(1, first.device().closes.size());
        assertEquals(1, second.host().closes.size());
        assertFalse(second.host().send("more"));
    }

    @Test
    void aLastReplyArrivesThoughTheCloseFollowsAtOnce() {
        Rig.Pair pair = pair();
        pair.device().send("done");
        pair.device().link.onAnswered();
        pair.device().link.close();

        rig.until(pair.host()::isClosed);

        assertEquals("done", pair.host().text());
    }

    @Test
    void aCloseWakesTheOtherSide() {
        List<Rig.Pair> pairs = Stream.generate(this::pair).limit(7).toList();
        rig.settle();
        IntSupplier closed = () ->
                (int) pairs.stream().filter(pair -> pair.device().isClosed()).count();
        Iterator<Rig.Pair> next = pairs.iterator();
        Rig.assertWakes(rig.device, () -> next.next().host().link.close(), closed);
    }

    @Test
    void connectingWithNoListenerFailsAndNamesTheAddress() {
        listener.close();
        End end = rig.dial(connectAddress());
        assertFalse(end.isClosed());
        rig.until(end::isClosed);
        assertEquals(0, end.opens);
        Rig.assertMentions(end.closes.get(0), connectAddress().toString());
    }

    @Test
    void aHostThatWasNotYetAcceptedHearsThatTheListenerClosed() {
        End end = rig.dial(connectAddress());
        for (int i = 0; i < 20; i++) {
            rig.host.poll();
            LockSupport.parkNanos(1_000_000);
        }
        listener.close();
        rig.until(end::isClosed);
        assertEquals(List.of(), rig.accepted);
    }

    @Test
    void theAcceptorCanTurnAHostAway() {
        listener.close();
        End refused = new End();
        listener = rig.device.listen(listener.address(), link -> {
            link.close();
            return refused;
        });
        rig.until(rig.dial(connectAddress())::isClosed);
        assertEquals(List.of(), refused.closes);
    }

    @Test
    void severalHostsAreKeptApart() {
        List<Rig.Pair> pairs =
                new ArrayList<>(Stream.generate(this::pair).limit(5).toList());
        while (!pairs.isEmpty()) {
            pairs.forEach(this::assertCarriesBothWays);
            pairs.remove(0).host().link.close();
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 3})
    void aFullLinkRefusesWholeSendsAndLosesNone(int otherLinks) {
        for (int i = 0; i < otherLinks; i++) {
            pair();
        }
        Rig.Pair pair = pair();
        Random random = new Random(2);
        ByteArrayOutputStream sent = new ByteArrayOutputStream();
        for (int round = 0; round < 2; round++) {
            byte[] message = new byte[50_001];
            for (random.nextBytes(message); pair.host().send(message); random.nextBytes(message)) {
                sent.writeBytes(message);
                assertTrue(sent.size() < 100_000_000, "the link never filled");
            }
            rig.until(() -> pair.device().bytes.size() >= sent.size());
        }
        rig.settle();
        assertArrayEquals(sent.toByteArray(), pair.device().bytes.toByteArray());
    }

    @Test
    void aFloodOnOneLinkDoesNotHoldUpAnother() {
        Rig.Pair flooded = pair();
        Rig.Pair quiet = pair();
        byte[] message = new byte[4096];
        flooded.device().whenBytesArrive = () -> flooded.host().send(message);
        for (int i = 0; i < 20; i++) {
            flooded.host().send(message);
        }
        assertCarriesBothWays(quiet);
    }
}
