package dev.detent.fieldbus;

import static dev.detent.api.Outcome.UNKNOWN;
import static dev.detent.testing.Waiting.await;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.sun.management.UnixOperatingSystemMXBean;
import dev.detent.ModbusStream;
import dev.detent.api.DeviceState;
import dev.detent.api.Key;
import dev.detent.api.Result;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** One connection, which its units share and which devices close when they like. */
class ConnectionTest extends Bench {
    @Test
    void aCloseThatCameWhileTheHostWasNotLookingCostsNoUnknown() throws IOException {
        server = new Server(false, machine);
        open(builder().inline(), "journal", tcp(1, PATIENT));
        for (int number = 1; number <= 5; number++) {
            assertSucceeded(doses.call(request(number).repeatable(), PATIENCE));
            server.hangUp();
            pause(50);
        }
        Result last = doses.call(request(6).repeatable(), PATIENCE);
        assertEquals(1, last.attempts());
        assertEffects(1, 2, 3, 4, 5, 6);
    }

    @Test
    void closingResetsTheConnectionOnlyIfARequestIsUnanswered() throws IOException {
        startTcp(PATIENT);
        assertSucceeded(dose(1));
        open(tcp(1, PATIENT));
        assertSucceeded(dose(2));
        assertEquals(0, server.resets.get());

        server.onNextWrite(exchange -> {});
        doses.submit(request(3), 3, host.nowNs() + PATIENCE.toNanos());
        await(() -> server.writesReceived() == 3);
        host.close();
        await(() -> server.resets.get() == 1);
    }

    @Test
    void threadsAndDescriptorsStayFlatOverAThousandReconnects() throws IOException {
        server = new Server(false, machine);
        open(builder().inline(), "journal", tcp(1, PATIENT));
        var system = (UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
        assertSucceeded(dose(1));
        long descriptors = system.getOpenFileDescriptorCount();
        int threads = Thread.activeCount();
        for (int number = 0; number < 1000; number++) {
            server.onNextWrite(Exchange::hangUp);
            assertSucceeded(doses.call(request(number).repeatable(), PATIENCE));
        }
        assertEquals(1001, server.connections.get());
        assertTrue(system.getOpenFileDescriptorCount() <= descriptors + 5);
        assertTrue(Thread.activeCount() <= threads + 2);
    }

    @Test
    void aDeviceThatDropsEveryRequestIsRedialledAtAPaceAndThenGivenUp() throws IOException {
        startTcp(PATIENT);
        server.conduct = Exchange::hangUp;
        for (int number = 1; device.state() != DeviceState.FAILED; number++) {
            assertTrue(number <= 9 && !dose(number).succeeded());
        }
        List<Exchange> requests = server.received();
        assertEquals(8, server.connections.get());
        assertTrue(requests.get(7).arrivedNs - requests.get(6).arrivedNs >= 90_000_000);
    }

    @Test
    void unitsZeroAnd255AreSentAsGivenOnOneConnection() throws IOException {
        server = new Server(false, machine);
        open(tcp(0, PATIENT));
        assertSucceeded(dose(1));
        assertSucceeded(unit(255, "a", PATIENT).call(request(2), Key.of(2), PATIENCE));
        assertEquals(List.of(0, 255), units());
        assertEquals(1, server.connections.get());
    }

    @Test
    void unitsTakeTurnsHoweverManyStreamsTheyHave() throws IOException {
        server = new Server(false, machine);
        open(builder().inline(), "journal", tcp(1, PATIENT));
        List<ModbusStream> streams = List.of(
                doses, unit(1, "b", PATIENT), unit(1, "c", PATIENT), unit(2, "a", PATIENT), unit(3, "a", PATIENT));
        streams.forEach(each -> assertSucceeded(each.call(request(0).repeatable(), PATIENCE)));
        for (ModbusStream each : streams) {
            for (int i = 0; i < 30; i++) {
                assertTrue(each.submit(request(i).repeatable(), host.nowNs() + PATIENCE.toNanos()) > 0);
            }
        }
        for (int ended = 0; ended < 150; ) {
            ended += host.poll(Bench::assertSucceeded);
        }
        List<Integer> contended = units().subList(streams.size(), streams.size() + 90);
        for (int unit = 1; unit <= 3; unit++) {
            int wanted = unit;
            long turns = contended.stream().filter(each -> each == wanted).count();
            assertTrue(turns >= 29, contended::toString);
        }
    }

    @Test
    void oneDeadUnitAmongThreeDoesNotStopTheOthers() throws IOException {
        startTcp(PATIENT);
        server.conduct = exchange -> {
            if (exchange.unit != 2) {
                exchange.reply(machine.apply(exchange.pdu));
            }
        };
        ModbusStream dead = unit(2, "a", "timeout=20ms");
        ModbusStream third = unit(3, "a", PATIENT);
        List<CompletableFuture<Result>> lost = new ArrayList<>();
        for (int number = 1; number <= 12; number++) {
            lost.add(dead.callAsync(request(0), Key.of(number), PATIENCE));
        }
        int number = 0;
        while (!lost.get(11).isDone()) {
            assertSucceeded(dose(++number));
            assertSucceeded(third.call(request(++number), Key.of(number), PATIENCE));
            pause(5);
        }
        assertEquals(number, machine.effects().size());
        assertEquals(
                8,
                lost.stream().filter(each -> each.join().outcome() == UNKNOWN).count());
        assertEquals(DeviceState.CONNECTED, device.state());
    }

    private ModbusStream unit(int unit, String name, String options) {
        return new ModbusStream(host.device(unit == 1 ? "pump" : "unit" + unit, tcp(unit, options)).stream(name));
    }

    private List<Integer> units() {
        return server.received().stream().map(exchange -> exchange.unit).toList();
    }
}
