package dev.detent.fieldbus;

import static dev.detent.api.Outcome.EXECUTED;
import static dev.detent.api.Outcome.NOT_EXECUTED;
import static dev.detent.api.Outcome.UNKNOWN;
import static dev.detent.testing.Waiting.await;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.api.DeviceState;
import dev.detent.api.Key;
import dev.detent.api.Reason;
import dev.detent.api.Result;
import dev.detent.modbus.ModbusRequest;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A plain device keeps no records, so a write is sent once, and one without a reply is UNKNOWN. */
class LostReplyTest extends Bench {
    @Test
    void aHundredWritesWithTenRepliesLostTakeEffectOnceEachAndARerunSendsNothing() throws IOException {
        startTcp(PATIENT);
        server.conduct = exchange -> {
            byte[] reply = machine.apply(exchange.pdu);
            if (machine.get(10) % 10 == 3) {
                exchange.hangUp();
            }
            exchange.reply(reply);
        };
        for (int run = 0; run < 2; run++) {
            for (int number = 1; number <= 100; number++) {
                assertEquals(number % 10 == 3 ? UNKNOWN : EXECUTED, dose(number).outcome());
            }
            assertEquals(IntStream.rangeClosed(1, 100).boxed().toList(), machine.effects());
            assertEquals(100, server.received().size());
            open(tcp(1, PATIENT));
            assertEquals(10, host.unknowns().size());
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"stays silent", "hangs up", "stops half way"})
    void aWriteThatRanWithoutAReplyIsUnknownAndTheNextGetsANewConnection(String fault) throws IOException {
        startTcp(HASTY);
        server.onNextWrite(exchange -> {
            byte[] reply = exchange.frame(machine.apply(exchange.pdu));
            exchange.write(Arrays.copyOf(reply, fault.equals("stops half way") ? 9 : 0));
            if (fault.equals("hangs up")) {
                exchange.hangUp();
            }
        });
        Result lost = dose(1);
        assertEnded(UNKNOWN, Reason.NO_REPLY, lost);
        assertFalse(lost.resolvable());
        assertSucceeded(dose(2));
        assertEffects(1, 2);
        assertEquals(2, server.connections.get());
        assertEquals(fault.equals("hangs up") ? 0 : 1, server.resets.get());
    }

    @Test
    void aReplyAfterTheTimeoutIsNotTakenForTheNextRequestsEvenInTheSamePacket() throws IOException {
        startTcp(HASTY);
        byte[][] late = new byte[1][];
        server.onNextWrite(exchange -> late[0] = exchange.frame(machine.apply(exchange.pdu)));
        server.onNextWrite(
                exchange -> exchange.write(Exchange.join(late[0], exchange.frame(Machine.exception(exchange.pdu, 3)))));
        assertEquals(UNKNOWN, dose(1).outcome());
        assertEnded(NOT_EXECUTED, Reason.REJECTED, doses.call(request(1), Key.of(2), PATIENCE));
        assertEffects(1);
    }

    @Test
    void aReplyAfterTheDeadlineButWithinTheTimeoutResolvesTheUnknown() throws IOException {
        startTcp(PATIENT);
        assertSucceeded(dose(1));
        CompletableFuture<Void> release = new CompletableFuture<>();
        server.onNextWrite(exchange -> {
            release.join();
            exchange.reply(machine.apply(exchange.pdu));
        });
        Result result = doses.call(request(2), Key.of(2), Duration.ofMillis(400));
        release.complete(null);
        assertEnded(UNKNOWN, Reason.NO_REPLY, result);
        await(() -> known(2) == EXECUTED);
        assertEffects(1, 2);
    }

    @Test
    void aReplyAfterACancelResolvesTheUnknown() throws IOException {
        startTcp(PATIENT);
        server.onNextWrite(exchange -> {
            await(() -> !host.unknowns().isEmpty());
            exchange.reply(machine.apply(exchange.pdu));
        });
        long ticket = doses.submit(request(1), 1, host.nowNs() + PATIENCE.toNanos());
        await(() -> server.writesReceived() == 1);
        host.cancel(ticket);
        assertSucceeded(dose(2));
        await(() -> known(1) == EXECUTED);
        assertEffects(1, 2);
    }

    @Test
    void withNoTimeoutGivenASilentRequestIsGivenUpAtItsDeadline() throws IOException {
        startTcp("");
        assertSucceeded(doses.call(request(1).repeatable(), PATIENCE));
        server.onNextWrite(exchange -> machine.apply(exchange.pdu));
        Duration brief = Duration.ofMillis(450);
        assertEquals(UNKNOWN, doses.call(request(2), Key.of(2), brief).outcome());
        assertNotEquals(NOT_EXECUTED, doses.call(request(3), Key.of(3), brief).outcome());
        await(() -> machine.get(10) == 3);
    }

    @Test
    void aRepeatableWriteIsSentAgainBeforeTheNext() throws IOException {
        startTcp(PATIENT);
        server.onNextWrite(Exchange::hangUp);
        var first = doses.callAsync(request(1).repeatable(), Key.NONE, PATIENCE);
        var second = doses.callAsync(request(2).repeatable(), Key.NONE, PATIENCE);
        assertSucceeded(first.join());
        assertSucceeded(second.join());
        assertEquals(2, first.join().attempts());
        assertEffects(1, 2);
    }

    @Test
    void aWriteThatWaitedBehindASilentOneUntilItsDeadlineWasNotExecuted() throws IOException {
        startTcp(PATIENT);
        server.onNextWrite(exchange -> machine.apply(exchange.pdu));
        var silent = doses.callAsync(request(1), Key.of(1), PATIENCE);
        await(() -> server.writesReceived() == 1);
        assertEnded(NOT_EXECUTED, Reason.DEADLINE, doses.call(request(2), Key.of(2), Duration.ofMillis(50)));
        server.hangUp();
        assertEquals(UNKNOWN, silent.join().outcome());
        assertSucceeded(dose(2));
        assertEffects(1, 2);
    }

    @Test
    void aWriteToADeviceThatIsOffWasNotExecuted() throws Exception {
        server = new Server(false, machine);
        server.close();
        open(tcp(1, PATIENT));
        assertEnded(NOT_EXECUTED, Reason.DEVICE_FAILED, dose(1));
    }

    @Test
    void aCrashLeavesOnlyTheWriteOnTheWireInDoubtAndItIsNeverSentAgain() throws IOException {
        startTcp(PATIENT);
        assertSucceeded(dose(1));
        server.onNextWrite(exchange -> machine.apply(exchange.pdu));
        for (int number = 2; number <= 4; number++) {
            assertTrue(doses.submit(request(number), number, host.nowNs() + PATIENCE.toNanos()) > 0);
        }
        await(() -> machine.effects().size() == 2 && known(4) == UNKNOWN);
        crashAndOpen(tcp(1, PATIENT));
        assertEquals(UNKNOWN, known(2));
        assertEquals(NOT_EXECUTED, known(3));
        assertEquals(UNKNOWN, dose(2).outcome());
        assertSucceeded(dose(3));
        assertSucceeded(dose(4));
        assertEffects(1, 2, 3, 4);
    }

    @Test
    void aWriteRunsAgainOnlyAfterAnOperatorFindsThatItDidNot() throws IOException {
        startTcp(PATIENT);
        server.onNextWrite(Exchange::hangUp);
        assertEquals(
                UNKNOWN,
                doses.call(request(1), Key.of(1), Duration.ofSeconds(1)).outcome());
        pause(1000);
        assertEffects();
        stream.resolve(Key.of(1), NOT_EXECUTED, "the tank is still full");
        assertSucceeded(dose(1));
        assertEffects(1);
    }

    @Test
    void aHaltLetsNoFurtherWriteOutButStillAllowsReads() throws IOException {
        startTcp(PATIENT);
        assertSucceeded(dose(1));
        device.halt();
        await(() -> device.state() == DeviceState.HALTED);
        assertEnded(NOT_EXECUTED, Reason.HALTED, dose(2));
        assertSucceeded(doses.call(new ModbusRequest().readHolding(10, 1), PATIENCE));
        device.resume();
        assertSucceeded(dose(3));
        assertEffects(1, 3);
    }
}
