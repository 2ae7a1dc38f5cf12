package dev.detent.fieldbus;

import static dev.detent.api.Outcome.NOT_EXECUTED;
import static dev.detent.api.Outcome.UNKNOWN;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.api.Key;
import dev.detent.api.Reason;
import dev.detent.api.Result;
import dev.detent.modbus.ModbusRequest;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.SocketAddress;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A network that loses, repeats and reorders replies. */
class UdpTest extends Bench {
    private final DatagramSocket socket = new DatagramSocket(0, InetAddress.getLoopbackAddress());
    private SocketAddress client;

    UdpTest() throws IOException {}

    @AfterEach
    void closeSocket() {
        socket.close();
    }

    @Test
    void onANetworkThatRepeatsRequestsAWriteIsSentOnlyIfItMayRunAgain() {
        start(PATIENT, exchange -> {
            machine.apply(exchange.pdu);
            send(exchange.frame(machine.apply(exchange.pdu)));
        });

        Result once = dose(1);
        assertEffects();
        assertEnded(NOT_EXECUTED, Reason.MAY_REPEAT, once);

        assertSucceeded(doses.call(request(2).repeatable(), PATIENCE));
        assertSucceeded(doses.call(new ModbusRequest().readHolding(10, 1), PATIENCE));
    }

    @Test
    void onSuchANetworkAPostToAMailboxRunsOnce() {
        Controller controller = new Controller();
        machine = controller;
        start(PATIENT + "&mailbox=" + Controller.MAILBOX, exchange -> {
            for (int copy = 0; copy < 2; copy++) {
                send(exchange.frame(controller.apply(exchange.pdu)));
                controller.scan();
            }
        });

        assertSucceeded(doses.call(new ModbusRequest().post().addShort(7), Key.of(1), PATIENCE));
        assertEffects(7);
    }

    @Test
    void noEarlierReplyPassesForALaterWritesThoughItWouldFit() {
        Random random = new Random(1);
        List<byte[]> earlier = new ArrayList<>();
        start(PATIENT + "&repeats=no", exchange -> {
            for (int i = 0; i < 3 && !earlier.isEmpty(); i++) {
                byte[] old = earlier.get(random.nextInt(earlier.size()));
                send(Arrays.copyOf(old, random.nextBoolean() ? old.length : 1 + random.nextInt(old.length)));
            }
            // All writes look alike, and every third is refused.
            byte[] reply = earlier.size() % 3 == 2 ? Machine.exception(exchange.pdu, 3) : machine.apply(exchange.pdu);
            earlier.add(exchange.frame(reply));
            send(exchange.frame(reply));
        });
        for (int i = 0; i < 60; i++) {
            Result result = doses.call(request(5), Key.of(i), PATIENCE);
            assertEquals(i % 3 == 2, result.outcome() == NOT_EXECUTED);
            assertEquals(i + 1 - (i + 1) / 3, machine.effects().size());
        }
    }

    @Tag("system")
    @Test
    void aLostReplyLeavesAWriteUnknownAndUnrepeatedAndAReadIsSentAgain() {
        List<byte[]> replies = new ArrayList<>();
        start(HASTY + "&repeats=no", exchange -> {
            replies.add(exchange.frame(machine.apply(exchange.pdu)));
            // The second and third are lost, and the first comes again in their place.
            send(replies.get(replies.size() <= 3 ? 0 : replies.size() - 1));
        });
        assertSucceeded(dose(1));
        assertEnded(UNKNOWN, Reason.NO_REPLY, doses.call(request(1), Key.of(2), PATIENCE));
        assertSucceeded(doses.call(new ModbusRequest().readHolding(10, 1), PATIENCE));
        assertEffects(1, 1);
    }

    @Test
    @Tag("system")
    void noPortUsesATransactionIdTwice() {
        Set<String> seen = new HashSet<>();
        start(PATIENT, exchange -> {
            boolean fresh = seen.add(client + " " + exchange.transaction);
            send(exchange.frame(fresh ? machine.apply(exchange.pdu) : Machine.exception(exchange.pdu, 3)));
        });
        ModbusRequest read = new ModbusRequest().readHolding(10, 1);
        int[] counts = new int[2];
        while (counts[1] < 66_000) {
            counts[0] += counts[0] < 66_000 && doses.submit(read, host.nowNs() + PATIENCE.toNanos()) > 0 ? 1 : 0;
            if (host.poll(result -> assertTrue(result.succeeded() && ++counts[1] > 0)) == 0
                    && counts[0] - counts[1] > 200) {
                pause(1);
            }
        }
    }

    private void start(String options, Server.Conduct conduct) {
        new Thread(() -> serve(conduct), "modbus-test-server").start();
        open("modbus-udp://127.0.0.1:" + socket.getLocalPort() + "/1?" + options);
    }

    private void serve(Server.Conduct conduct) {
        try {
            while (true) {
                DatagramPacket packet = new DatagramPacket(new byte[260], 260);
                socket.receive(packet);
                client = packet.getSocketAddress();
                DataInputStream in = new DataInputStream(new ByteArrayInputStream(packet.getData()));
                conduct.handle(new Exchange(Scheme.Frames.MBAP, in, null, null));
            }
        } catch (IOException closed) {
            // The test is over.
        }
    }

    private void send(byte[] datagram) throws IOException {
        socket.send(new DatagramPacket(datagram, datagram.length, client));
    }
}
