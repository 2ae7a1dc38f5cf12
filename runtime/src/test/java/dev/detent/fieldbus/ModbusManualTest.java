package dev.detent.fieldbus;

import static dev.detent.testing.Ports.freePort;
import static dev.detent.testing.Waiting.await;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.CyclicReads;
import dev.detent.Device;
import dev.detent.ManualSample;
import dev.detent.api.DeviceState;
import dev.detent.api.Outcome;
import dev.detent.log.OpenMode;
import dev.detent.modbus.ModbusRequest;
import java.net.InetAddress;
import java.net.Socket;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.DoubleConsumer;
import org.junit.jupiter.api.Test;

/** Runs the samples of the pages on Modbus. */
class ModbusManualTest extends Bench {
    @Test
    void theFirstSampleWritesItsDoseAndReadsALevel() throws Exception {
        server = new Server(false, machine);
        server.conduct = exchange ->
                exchange.reply(exchange.isWrite() ? machine.apply(exchange.pdu) : new byte[] {4, 4, 0x3F, -64, 0, 0});
        host = builder().open(folder.resolve("journal"), OpenMode.CREATE);

        assertSucceeded(sample("modbus.md", "readInput").run(folder, "Detent detent", "read", host));
        assertEffects(5);
        assertEquals(1.5f, Float.intBitsToFloat(machine.get(11) << 16 | machine.get(12)));
    }

    @Test
    void theProbeSampleIsSettledThoughItsReplyIsLost() throws Exception {
        startTcp("probe=doses:holding:11:high-first");
        server.onNextWrite(exchange -> {
            machine.apply(exchange.pdu);
            exchange.hangUp();
        });
        String given = "ModbusStream doses, ModbusRequest request, int amount, int orderNumber";

        sample("modbus-outcomes.md", "addInt(orderNumber")
                .run(folder, given, "null", doses, new ModbusRequest(), 5, 1042);
        await(() -> known(1042) == Outcome.EXECUTED);
        assertEffects(5);
    }

    @Test
    void theMailboxSampleRunsItsCommand() throws Exception {
        Controller controller = new Controller();
        machine = controller;
        server = new Server(false, machine);
        server.conduct = exchange -> {
            controller.scan();
            exchange.reply(machine.apply(exchange.pdu));
        };
        host = builder().open(folder.resolve("journal"), OpenMode.CREATE);
        String given = "Detent detent, ModbusRequest request, int PRESS, int force";

        assertSucceeded(
                sample("modbus-mailbox.md", "mailbox=").run(folder, given, "result", host, new ModbusRequest(), 7, 40));
        assertEffects(7);
    }

    @Test
    void theCyclicSampleKeepsItsGaugeUpToDate() throws Exception {
        startTcp(PATIENT);
        List<Double> levels = new CopyOnWriteArrayList<>();
        String given = "Detent detent, Device pump, DoubleConsumer gauge";
        try (CyclicReads reads = sample("modbus.md", "CyclicReads")
                .run(folder, given, "reads", host, device, (DoubleConsumer) levels::add)) {
            await(() -> levels.contains(0.0));
            machine.set(30, 0x3FC0);
            await(() -> levels.contains(1.5));
        }
    }

    @Test
    void theSamplesOfIdentificationAndOfARawRequestSendWhatTheySay() throws Exception {
        startTcp(PATIENT);
        server.conduct = exchange -> exchange.reply(
                exchange.pdu[0] == 5 ? exchange.pdu : new byte[] {43, 14, 1, 1, 0, 0, 1, 0, 2, 'A', 'c'});
        String given = "ModbusStream doses, ModbusRequest request";

        assertEquals("Ac", sample("modbus.md", "identify").run(folder, given, "vendor", doses, null));
        assertSucceeded(sample("modbus.md", "raw(").run(folder, given, "toggled", doses, new ModbusRequest()));
        assertEquals(
                List.of("2b0e0100", "0500035500"),
                server.received().stream()
                        .map(each -> HexFormat.of().formatHex(each.pdu))
                        .toList());
    }

    @Test
    void theDialInSampleTakesItsConverter() throws Exception {
        host = builder().open(folder.resolve("journal"), OpenMode.CREATE);
        int port = freePort();
        Device meter = ManualSample.of("modbus-lines.md", "listenFor")
                .replacing("5020", port)
                .run(folder, "Detent detent", "meter", host);
        try (Socket converter = new Socket(InetAddress.getLoopbackAddress(), port)) {
            converter.getOutputStream().write("site-7".getBytes(US_ASCII));
            assertTrue(meter.await(DeviceState.CONNECTED, PATIENCE));
        }
    }

    private ManualSample sample(String page, String words) throws Exception {
        String loopback = "127.0.0.1:" + server.port();
        return ManualSample.of(page, words).replacing("192.0.2.7:502", loopback).replacing("192.0.2.8:502", loopback);
    }
}
