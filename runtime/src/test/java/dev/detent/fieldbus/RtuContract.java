package dev.detent.fieldbus;

import static dev.detent.api.Outcome.NOT_EXECUTED;
import static dev.detent.api.Outcome.UNKNOWN;
import static dev.detent.testing.Waiting.await;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.ModbusStream;
import dev.detent.api.DeviceState;
import dev.detent.api.Key;
import dev.detent.api.Reason;
import dev.detent.api.Result;
import dev.detent.health.Counter;
import dev.detent.modbus.ModbusRequest;
import dev.detent.modbus.ModbusValues;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** RTU has no request ids, and a line may hand our own frames back. */
abstract class RtuContract extends Bench {
    private static final String BRIEF = HASTY + "&quiet=20ms";

    abstract String rtu(int unit, String options);

    Scheme.Frames frames() {
        return Scheme.Frames.RTU;
    }

    @BeforeEach
    void startServer() throws IOException {
        server = new Server(frames(), machine);
    }

    @Test
    void aReplyAfterTheTimeoutIsNotTakenForTheNextRequestsThoughItWouldFit() {
        open(rtu(1, HASTY + "&quiet=1s&echo=no"));
        server.onNextWrite(exchange -> {
            byte[] reply = machine.apply(exchange.pdu);
            await(() -> !host.unknowns().isEmpty());
            pause(50);
            server.sendToThisOrNextClient(exchange.frame(reply));
        });
        server.onNextWrite(exchange -> exchange.reply(Machine.exception(exchange.pdu, 3)));
        assertEnded(UNKNOWN, Reason.NO_REPLY, dose(1));
        assertEnded(NOT_EXECUTED, Reason.REJECTED, doses.call(request(1), Key.of(2), PATIENCE));
        assertEffects(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "&echo=no"})
    void aLateRefusalOfAKilledHostsWriteIsNotTakenForTheNextHosts(String setting) {
        String options = BRIEF + setting;
        open(rtu(1, options));
        CompletableFuture<Exchange> unanswered = new CompletableFuture<>();
        server.onNextWrite(unanswered::complete);
        doses.submit(request(1), 1, host.nowNs() + PATIENCE.toNanos());
        Exchange old = unanswered.join();
        // It comes at the worst moment: just after the next request to that unit, unless the timeout is over by then.
        AtomicBoolean owed = new AtomicBoolean(true);
        server.conduct = exchange -> {
            if (exchange.unit == 1 && owed.getAndSet(false) && exchange.arrivedNs - old.arrivedNs < 400_000_000) {
                exchange.reply(Machine.exception(old.pdu, 3));
                pause(10);
            }
            exchange.reply(machine.apply(exchange.pdu));
        };
        crashAndOpen(rtu(1, options));
        ModbusStream other = new ModbusStream(host.device("other", rtu(2, options)).stream("a"));
        assertSucceeded(other.call(new ModbusRequest().readHolding(0, 1), PATIENCE));
        Result result = dose(2);
        await(() -> machine.get(10) == 2);
        assertSucceeded(result);
        assertEffects(2);
    }

    @ParameterizedTest
    @CsvSource({"true, true", "false, true", "true, false", "false, false"})
    void aLateReplyToAKilledHostsReadDoesNotPutTheNextHostsReadingsOneBehind(
            boolean hasRegisterZero, boolean answersOtherFunctions) {
        machine.set(10, 110);
        machine.set(11, 111);
        machine.set(12, 112);
        UnaryOperator<byte[]> unit =
                pdu -> hasRegisterZero || pdu[2] != 0 ? machine.apply(pdu) : Machine.exception(pdu, 2);
        String options = "timeout=1s&quiet=20ms";
        Exchange old = leaveReadUnanswered(options);
        // The unit has a queue, and starts on each reply only when it has finished the one before.
        AtomicBoolean owed = new AtomicBoolean(true);
        server.conduct = exchange -> {
            if (owed.getAndSet(false)) {
                exchange.reply(unit.apply(old.pdu));
                pause(100);
            }
            if (answersOtherFunctions || exchange.pdu[0] == 3) {
                exchange.reply(unit.apply(exchange.pdu));
            }
        };
        crashAndOpen(rtu(1, options));
        assertReads(11, hasRegisterZero ? 1 : 2, 111);
        assertReads(12, 1, 112);
    }

    @Test
    void aLateReplyToAKilledHostsReadDoesNotHideAnEcho() {
        Exchange old = leaveReadUnanswered(PATIENT);
        AtomicBoolean owed = new AtomicBoolean(true);
        server.conduct = exchange -> {
            if (owed.getAndSet(false)) {
                exchange.reply(machine.apply(old.pdu));
                pause(50);
            }
            exchange.reply(exchange.pdu);
            exchange.reply(exchange.isWrite() ? Machine.exception(exchange.pdu, 3) : machine.apply(exchange.pdu));
        };
        crashAndOpen(rtu(1, PATIENT));
        assertEnded(NOT_EXECUTED, Reason.REJECTED, dose(1));
        assertEffects();
    }

    @ParameterizedTest
    @CsvSource({"true, '[3, 4, 4, 6, 3, 3]'", "false, '[3, 4, 4, 3, 3]'"})
    void aUnitThatStaysInStepCostsOnlyItsThreeOpeningReads(boolean writesFirst, String functions) {
        open(rtu(1, PATIENT));
        if (writesFirst) {
            assertSucceeded(dose(1));
        }
        assertReads(11, 1, 0);
        assertReads(11, 1, 0);
        assertEquals(
                functions,
                server.received().stream().map(each -> each.pdu[0]).toList().toString());
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "&echo=yes"})
    void anEchoIsNeverTakenForTheReply(String setting) {
        server.conduct = exchange -> {
            exchange.reply(exchange.pdu);
            exchange.reply(machine.apply(exchange.pdu));
        };
        server.onNextWrite(exchange -> exchange.reply(exchange.pdu));
        open(rtu(1, BRIEF + setting));
        assertEnded(UNKNOWN, Reason.NO_REPLY, dose(1));
        assertSucceeded(dose(2));
        assertEffects(2);
    }

    @Test
    void aDamagedReplyIsUnknownAndAStrayByteBeforeOneDoesNoHarm() {
        open(rtu(1, BRIEF));
        server.onNextWrite(exchange -> {
            byte[] reply = exchange.frame(machine.apply(exchange.pdu));
            reply[reply.length - 1] ^= 1;
            exchange.write(reply);
        });
        server.onNextWrite(exchange -> {
            exchange.write(new byte[] {0});
            exchange.reply(machine.apply(exchange.pdu));
        });
        assertEnded(UNKNOWN, Reason.NO_REPLY, dose(1));
        assertSucceeded(dose(2));
        assertEffects(1, 2);
    }

    @Test
    void aConvertersNameBeforeEachReplyDoesNoHarm() {
        server.conduct = exchange -> exchange.write(
                Exchange.join(new byte[] {'I', 'D', '0', '1'}, exchange.frame(machine.apply(exchange.pdu))));
        open(rtu(1, PATIENT));
        assertSucceeded(doses.call(request(1), Key.of(1), Duration.ofSeconds(5)));
        assertEffects(1);
        assertEquals(4, server.received().size());
    }

    @Test
    void changingBytesBeforeEachReplyEndInAHintAndNotInAStormOfReads() {
        server.conduct = exchange -> exchange.write(Exchange.join(
                new byte[] {'#', '#', '#', (byte) (0x40 + server.received().size() % 32)},
                exchange.frame(machine.apply(exchange.pdu))));
        open(rtu(1, PATIENT));
        var unused = doses.callAsync(request(1), Key.of(1), PATIENCE);
        await(() -> server.received().size() > 200
                || (device.state() != DeviceState.CONNECTED && device.trouble().contains("echo=no")));
        assertTrue(server.received().size() <= 200);
        assertEffects();
        open(rtu(1, PATIENT + "&echo=no"));
        assertSucceeded(dose(2));
        assertEffects(2);
    }

    @Test
    void aReplyThatNobodyAskedForEndsTheShiftThatASecondMasterBegan() throws IOException {
        open(rtu(1, PATIENT + "&quiet=5ms"));
        // Another master's confirmation passes for the first write's. From then on the unit is a reply behind.
        Queue<byte[]> behind = new ConcurrentLinkedQueue<>();
        assertSucceeded(dose(1));
        server.onNextWrite(exchange -> {
            exchange.reply(exchange.pdu);
            behind.add(exchange.frame(machine.apply(exchange.pdu)));
            behind.add(exchange.frame(Machine.exception(exchange.pdu, 3)));
        });
        assertSucceeded(dose(2));
        await(() -> behind.size() == 2);
        server.conduct = exchange -> {
            if (!behind.isEmpty()) {
                exchange.write(behind.remove());
                pause(20);
            }
            exchange.reply(machine.apply(exchange.pdu));
        };
        long heard = host.health().get(Counter.DUPLICATE_REPLY);
        server.sendToThisOrNextClient(behind.remove());
        await(() -> host.health().get(Counter.DUPLICATE_REPLY) > heard);
        pause(20);
        assertSucceeded(dose(3));
        assertEffects(1, 2, 3);
    }

    @Test
    void aWriteIsUnknownIfAnotherMastersRepliesComeWhileItsOwnIsAwaited() {
        open(rtu(1, PATIENT + "&quiet=5ms"));
        server.onNextWrite(exchange -> {
            exchange.reply(new byte[] {3, 2, 0, 7});
            exchange.reply(Machine.exception(exchange.pdu, 3));
            exchange.reply(machine.apply(exchange.pdu));
        });
        Result doubted = dose(1);
        assertEquals("UNKNOWN OUT_OF_STEP", doubted.outcome() + " " + doubted.reason());
        assertSucceeded(dose(2));
        assertEffects(1, 2);
    }

    @Test
    void aUnitThatIgnoresEveryReadStillTakesWritesIfEchoIsSet() {
        server.conduct = exchange -> {
            if (exchange.isWrite()) {
                exchange.reply(machine.apply(exchange.pdu));
            }
        };
        server.onNextWrite(exchange -> exchange.reply(machine.apply(exchange.pdu)));
        server.onNextWrite(exchange -> machine.apply(exchange.pdu));
        open(rtu(1, BRIEF + "&echo=no"));
        assertSucceeded(dose(1));
        assertEquals(UNKNOWN, dose(2).outcome());
        assertSucceeded(dose(3));
        assertEffects(1, 2, 3);
        assertTrue(server.received().stream().noneMatch(each -> !each.isWrite() && each.pdu[1] == 0));
    }

    @Test
    void aUnitThatAnswersOnlyForItsOwnRegistersIsCheckedAtTheOneThatIsNamed() {
        server.conduct = exchange -> {
            if (exchange.pdu[2] >= 10) {
                exchange.reply(machine.apply(exchange.pdu));
            }
        };
        open(rtu(1, PATIENT + "&check=12"));
        assertSucceeded(dose(1));
        assertEffects(1);
    }

    @Test
    void aBroadcastIsSentOnceAndIsUnknown() {
        server.conduct = exchange -> machine.apply(exchange.pdu);
        open(rtu(0, BRIEF));
        assertEnded(UNKNOWN, Reason.BROADCAST, dose(1));
        assertEnded(UNKNOWN, Reason.BROADCAST, doses.call(request(2).repeatable(), PATIENCE));
        assertEnded(
                NOT_EXECUTED, Reason.UNKNOWN_OPERATION, doses.call(new ModbusRequest().readHolding(0, 1), PATIENCE));
        await(() -> server.received().size() == 2);
        assertEquals(
                List.of(0, 0), server.received().stream().map(each -> each.unit).toList());
    }

    @Test
    void aDeadUnitDoesNotStopTheOthersOnItsBus() {
        server.conduct = exchange -> {
            if (exchange.unit != 2) {
                exchange.reply(machine.apply(exchange.pdu));
            }
        };
        open(rtu(1, PATIENT + "&quiet=5ms"));
        ModbusStream dead = new ModbusStream(host.device("dead", rtu(2, "timeout=20ms&quiet=5ms")).stream("a"));
        var lost = dead.callAsync(new ModbusRequest().readHolding(0, 1), Key.NONE, PATIENCE);
        int number = 0;
        while (!lost.isDone()) {
            assertSucceeded(dose(++number));
            pause(5);
        }
        assertTrue(number > 1 && !lost.join().succeeded());
        assertEquals(number, machine.effects().size());
        var last = doses.call(new ModbusRequest().readHolding(10, 1), PATIENCE);
        assertEquals(number, ModbusValues.unsignedShort(last.bytes(), 0));
    }

    /** Returns a read of register 10 that the unit has yet to answer. */
    private Exchange leaveReadUnanswered(String options) {
        open(rtu(1, options));
        assertReads(20, 1, 0);
        CompletableFuture<Exchange> unanswered = new CompletableFuture<>();
        server.conduct = unanswered::complete;
        var unused = doses.callAsync(new ModbusRequest().readHolding(10, 1), Key.NONE, PATIENCE);
        return unanswered.join();
    }

    private void assertReads(int address, int count, int first) {
        Result read = doses.call(new ModbusRequest().readHolding(address, count), PATIENCE);
        assertSucceeded(read);
        assertEquals(first, ModbusValues.unsignedShort(read.bytes(), 0));
    }
}
