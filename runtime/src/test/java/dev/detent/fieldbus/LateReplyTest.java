package dev.detent.fieldbus;

import static dev.detent.api.Outcome.EXECUTED;
import static dev.detent.api.Outcome.UNKNOWN;
import static dev.detent.testing.Waiting.await;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.api.DeviceState;
import dev.detent.api.Key;
import dev.detent.api.Result;
import dev.detent.modbus.ModbusRequest;
import dev.detent.modbus.ModbusValues;
import java.io.IOException;
import java.time.Duration;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A gateway keeps the replies that it could not deliver, and hands them out in order to whoever asks next. */
class LateReplyTest extends Bench {
    private static final int REFUSED = 99;

    private final Queue<byte[]> undelivered = new ConcurrentLinkedQueue<>();
    private volatile boolean holdsAll;

    @ParameterizedTest
    @ValueSource(
            strings = {
                "modbus-tcp:",
                "modbus-tcp:&ignore=transaction-id",
                "modbus-tcp:&ignore=transaction-id,unit-id",
                "modbus-rtu-tcp:&quiet=1ms&echo=no"
            })
    void anEarlierHostsRefusalIsNotTakenForTheNextHostsWrite(String kind) throws IOException {
        start(kind, HASTY);
        leaveRefusalUndelivered();
        crashAndOpen(address(kind, HASTY));
        assertSucceeded(dose(5));
        assertSucceeded(dose(5));
        assertEffects(5);
    }

    @ParameterizedTest
    @ValueSource(strings = {"modbus-tcp:&ignore=transaction-id", "modbus-rtu-tcp:&quiet=1ms&echo=no"})
    void aRefusalIsNotTakenForTheNextWriteHoweverLateItComes(String kind) throws IOException {
        start(kind, HASTY);
        leaveRefusalUndelivered();
        await(() -> !host.unknowns().isEmpty());
        pause(50);
        assertSucceeded(dose(5));
        assertEffects(5);
    }

    @ParameterizedTest
    @ValueSource(strings = {"modbus-tcp:&ignore=transaction-id", "modbus-rtu-tcp:"})
    void severalRepliesThatAreOwedToEarlierHostsAllPassFirst(String kind) throws IOException {
        start(kind, PATIENT);
        holdsAll = true;
        for (int hosts = 1; hosts <= 2; hosts++) {
            int owed = hosts;
            var unused = doses.callAsync(new ModbusRequest().readHolding(0, 1), Key.NONE, PATIENCE);
            await(() -> undelivered.size() == owed);
            crashAndOpen(address(kind, PATIENT));
        }
        undelivered.add(server.received().get(0).frame(Machine.exception(new byte[] {6}, 3)));
        holdsAll = false;
        assertSucceeded(dose(5));
        assertEffects(5);
    }

    @ParameterizedTest
    @ValueSource(strings = {"modbus-tcp:&ignore=transaction-id", "modbus-rtu-tcp:&quiet=1ms"})
    void aRefusalThatComesAfterTheGatewayGaveUpIsNotTakenForTheNextWrite(String kind) throws IOException {
        start(kind, PATIENT);
        server.onNextWrite(exchange -> {
            undelivered.add(exchange.frame(answer(exchange.pdu)));
            exchange.reply(Machine.exception(exchange.pdu, 11));
        });
        assertEquals(11, dose(REFUSED).status());
        assertSucceeded(dose(5));
        assertEffects(5);
    }

    @Tag("system")
    @ParameterizedTest
    @CsvSource({
        "1, true, modbus-rtu-tcp:&quiet=1ms",
        "2, false, modbus-rtu-tcp:&quiet=1ms",
        "3, true, modbus-tcp:&ignore=transaction-id"
    })
    void outcomesAndReadingsAreTrueWhileRepliesAreLostOrFallBehind(long seed, boolean hasInputs, String kind)
            throws IOException {
        Random faults = new Random(seed);
        Random work = new Random(seed);
        for (int register = 20; register < 40; register++) {
            machine.set(register, register);
        }
        server = new Server(kind.contains("rtu"), machine);
        server.conduct = exchange -> {
            byte[] reply = exchange.frame(answer(exchange.pdu));
            int roll = faults.nextInt(100);
            if (roll >= 3 && (hasInputs || exchange.pdu[0] != 4)) {
                undelivered.add(reply);
            }
            // Mostly one reply for each request, which keeps a backlog out of sight.
            for (int count = roll < 10 ? 0 : roll < 70 ? 1 : 9; count > 0 && !undelivered.isEmpty(); count--) {
                exchange.write(undelivered.remove());
            }
        };
        open(address(kind, "timeout=15ms"));
        int confirmed = 0;
        for (int number = 100; number < 170 || confirmed < 20; number++) {
            assertTrue(number < 1000, "hardly anything gets through");
            Duration brief = Duration.ofMillis(300);
            int register = 20 + work.nextInt(20);
            Result read = doses.call(new ModbusRequest().readHolding(register, 1), brief);
            assertTrue(!read.succeeded() || ModbusValues.unsignedShort(read.bytes(), 0) == register);
            // All confirmations of this function look alike.
            int value = work.nextInt(3) == 0 ? REFUSED : number;
            Result write = doses.call(new ModbusRequest().writeRegisters(10).addShort(value), Key.of(number), brief);
            if (write.outcome() != UNKNOWN) {
                assertEquals(machine.effects().contains(number), write.outcome() == EXECUTED, write::toString);
            }
            confirmed += write.outcome() == EXECUTED ? 1 : 0;
            if (device.state() == DeviceState.FAILED) {
                device.recover();
            }
        }
    }

    private void start(String kind, String options) throws IOException {
        server = new Server(kind.contains("rtu"), machine);
        server.conduct = exchange -> {
            undelivered.add(exchange.frame(answer(exchange.pdu)));
            while (!holdsAll && !undelivered.isEmpty()) {
                exchange.write(undelivered.remove());
                pause(undelivered.isEmpty() ? 0 : 20);
            }
        };
        open(address(kind, options));
    }

    private void leaveRefusalUndelivered() {
        server.onNextWrite(exchange -> undelivered.add(exchange.frame(answer(exchange.pdu))));
        doses.submit(request(REFUSED), 1, host.nowNs() + PATIENCE.toNanos());
        await(() -> server.writesReceived() == 1 && !undelivered.isEmpty());
    }

    private byte[] answer(byte[] request) {
        boolean refused = request[0] > 4 && request[request.length - 2] == 0 && request[request.length - 1] == REFUSED;
        return refused ? Machine.exception(request, 3) : machine.apply(request);
    }

    /** A kind is a scheme, and after its colon the settings that go with it. */
    private String address(String kind, String options) {
        return kind.replace(":", "://127.0.0.1:" + server.port() + "/1?" + options);
    }
}
