package dev.detent.fieldbus;

import static dev.detent.api.Outcome.EXECUTED;
import static dev.detent.api.Outcome.UNKNOWN;
import static dev.detent.modbus.WordOrder.LOW_FIRST;
import static dev.detent.testing.Waiting.await;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.ModbusStream;
import dev.detent.api.Key;
import dev.detent.api.Result;
import dev.detent.modbus.ModbusRequest;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** A probe can prove that a write ran, and never that it did not. */
class ReadBackTest extends Bench {
    private static final String PROBED = PATIENT + "&probe=doses:holding:11:low-first";

    @Override
    ModbusRequest request(int number) {
        return new ModbusRequest().writeRegisters(10).addShort(number).addInt(number, LOW_FIRST);
    }

    @Test
    void aWriteWhoseReplyWasLostIsProvedBeforeTheNextOverwritesTheEvidence() throws IOException {
        startTcp(PROBED);
        server.onNextWrite(this::runAndHangUp);
        var first = doses.callAsync(request(1), Key.of(1), PATIENCE);
        assertSucceeded(dose(2));
        assertSucceeded(first.join());
        assertFalse(first.join().duplicate());
        assertEffects(1, 2);
    }

    @Test
    void aTextKeyIsProvedByItsTagAndNeverByTheNumberThatTheHostGaveIt() throws IOException {
        startTcp(PROBED);
        server.onNextWrite(this::runAndHangUp);
        assertEquals(UNKNOWN, doses.call(request(1), Key.text("B2"), PATIENCE).outcome());

        Key order = Key.text("A7");
        ModbusRequest tagged =
                new ModbusRequest().writeRegisters(10).addShort(2).addInt(order.tag(), LOW_FIRST);
        server.onNextWrite(this::runAndHangUp);
        assertSucceeded(doses.call(tagged, order, PATIENCE));
        assertTrue(doses.call(tagged, order, PATIENCE).duplicate());
        assertEffects(1, 2);
    }

    @Test
    void aWriteLeftInTheBacklogStaysUnknownUntilItHasRun() throws IOException {
        startTcp(PROBED);
        CompletableFuture<byte[]> backlog = new CompletableFuture<>();
        server.onNextWrite(exchange -> {
            backlog.complete(exchange.pdu);
            exchange.hangUp();
        });
        assertEquals(UNKNOWN, dose(1).outcome());
        assertEquals(UNKNOWN, dose(1).outcome());
        assertTrue(device.reconcile(PATIENCE));
        assertEquals(UNKNOWN, known(1));
        assertTrue(server.received().size() > server.writesReceived(), "the probe never looked");

        machine.apply(backlog.join());
        Result again = dose(1);
        assertSucceeded(again);
        assertTrue(again.duplicate());
        assertEffects(1);
    }

    @Test
    void aRestartedHostProbesByItself() throws IOException {
        startTcp(PROBED);
        server.onNextWrite(exchange -> machine.apply(exchange.pdu));
        assertTrue(doses.submit(request(1), 1, host.nowNs() + PATIENCE.toNanos()) > 0);
        await(() -> !machine.effects().isEmpty());
        crashAndOpen(tcp(1, PROBED));
        await(() -> known(1) == EXECUTED);
        assertEffects(1);
    }

    @Test
    void blankRegistersAndAnotherStreamsNumberProveNothing() throws IOException {
        startTcp(PROBED);
        server.onNextWrite(Exchange::hangUp);
        assertEquals(UNKNOWN, dose(0).outcome());
        assertSucceeded(dose(1));
        server.onNextWrite(Exchange::hangUp);
        ModbusStream rinses = new ModbusStream(device.stream("rinses"));
        assertEquals(UNKNOWN, rinses.call(request(1), Key.of(1), PATIENCE).outcome());
        assertTrue(device.reconcile(PATIENCE));
        assertEquals(2, host.unknowns().size());
        assertEffects(1);
    }

    private void runAndHangUp(Exchange exchange) throws IOException {
        machine.apply(exchange.pdu);
        exchange.hangUp();
    }
}
