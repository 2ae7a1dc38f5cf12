package dev.detent.command;

import static dev.detent.testing.Ports.freePort;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.ghgande.j2mod.modbus.procimg.SimpleDigitalOut;
import com.ghgande.j2mod.modbus.procimg.SimpleProcessImage;
import com.ghgande.j2mod.modbus.procimg.SimpleRegister;
import com.ghgande.j2mod.modbus.slave.ModbusSlave;
import com.ghgande.j2mod.modbus.slave.ModbusSlaveFactory;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SendModbusTest {
    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

    @TempDir
    Path folder;

    private String address = "modbus-tcp://127.0.0.1:0/1";

    @Test
    void whatIsWrittenToAnotherLibrarysServerIsReadBack() throws Exception {
        SimpleProcessImage image = new SimpleProcessImage(1);
        for (int i = 0; i < 10; i++) {
            image.addDigitalOut(new SimpleDigitalOut(false));
            image.addRegister(new SimpleRegister(0));
        }
        int port = freePort();
        ModbusSlave slave = ModbusSlaveFactory.createTCPSlave(LOOPBACK, port, 2, false);
        slave.addProcessImage(1, image);
        slave.open();
        try {
            address = "modbus-tcp://127.0.0.1:" + port + "/1?timeout=30s";
            Cli.Run batch = send("""
                    a:1 write-registers 1 010 0xFF -1
                    a:2 mask-write 2 0x0F 0x100
                    a:3 Write-Coils 0 1 off ON
                    a:4 write-coil 4 true
                    a:5 read-coils 0 5
                    """, "--batch", "-");
            assertEquals(0, batch.status(), batch.err());
            assertEquals("[1,0,1,0,1]", batch.json().get(4).get("values").toString());
            assertEquals(0x10F, image.getRegister(2).getValue());

            address += "&gateway=no";
            assertEquals(0, send("", "--repeatable", "write-register", "0", "7").status());
            assertEquals(
                    "[7,10,271,65535]",
                    send("", "read-holding", "0", "4")
                            .json()
                            .get(0)
                            .get("values")
                            .toString());
            checkTypes(image);
            Cli.Run refused = send("", "--key", "a:6", "write-register", "99", "1");
            assertEquals(10, refused.status());
            assertEquals(2, refused.json().get(0).get("status").asInt());
        } finally {
            slave.close();
        }
    }

    private void checkTypes(SimpleProcessImage image) {
        Cli.Run typed = send("""
                b:1 write-registers 0 Float32-CDAB:1.5 int32-dcba:-2 string2-ba:A\\x20"
                b:2 write-register 6 int16-ba:0x0102
                b:3 raw 6 0007 0xABCD
                b:4 read-holding 0 8 as float32-cdab int32-dcba string2-ba uint16
                """, "--batch", "-");
        assertEquals(
                List.of(0, 0x3FC0, 0xFEFF, 0xFFFF, 0x2041, 0x0022, 0x0201, 0xABCD),
                IntStream.range(0, 8)
                        .mapToObj(i -> image.getRegister(i).toUnsignedShort())
                        .toList());
        assertEquals("0007abcd", typed.json().get(2).get("bytes").asText());
        assertEquals(
                "[1.5,-2,\"A \\\"\",513,43981]",
                typed.json().get(3).get("values").toString());
        Cli.Run cyclic = send("", "--every", "1ms", "--times", "3", "read-holding", "2", "2", "as", "uint32-dcba");
        assertEquals(
                List.of("[4294967294]", "[4294967294]", "[4294967294]"),
                cyclic.json().stream()
                        .map(line -> line.get("values").toString())
                        .toList());
    }

    @Test
    void aBatchWithTenRepliesLostTakesEffectOnceAndRunningItAgainSendsNothing() throws Exception {
        List<Integer> effects = new CopyOnWriteArrayList<>();
        try (ServerSocket listener = new ServerSocket(0, 5, LOOPBACK)) {
            new Thread(() -> loseEveryTenthReply(listener, effects)).start();
            address = "modbus-tcp://127.0.0.1:" + listener.getLocalPort() + "/1?timeout=30s";
            String batch = IntStream.rangeClosed(1, 100)
                    .mapToObj(i -> "pulses:" + i + " write-register 0 " + i + "\n")
                    .collect(Collectors.joining());
            for (int run = 0; run < 2; run++) {
                Cli.Run sent = send(batch, "--batch", "-", "--keep-going");
                assertEquals(11, sent.status(), sent.err());
                assertEquals(
                        IntStream.rangeClosed(1, 100)
                                .mapToObj(i -> i % 10 == 0 ? "UNKNOWN" : "EXECUTED")
                                .toList(),
                        sent.json().stream()
                                .map(line -> line.get("outcome").asText())
                                .toList());
                assertEquals(IntStream.rangeClosed(1, 100).boxed().toList(), effects);
            }
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            read-holding 0 126        | must be 1 to 125
            read-holding 0            | missing its COUNT
            read-coils 0 1 2          | too many arguments
            write-register 0 65536    | must be -32768 to 65535
            write-register 0 1.5      | write a number like
            write-registers 0 float32:1.5         | with the device's byte order
            write-registers 0 float32-abcd:1e39   | fits in 32 bits
            write-registers 0 uint32-abcd:-1      | from 0 to 4294967295
            write-registers 0 string1:abc         | must be 0 to 2
            write-register 0 int32-abcd:1         | use write-registers
            read-holding 0 3 as float32-abcd      | cannot fill the 3 registers
            read-coils 0 2 as int16               | after a read of registers
            raw 65 123                            | whole bytes in hex
            raw 65 12                             | needs a key
            --every 1s --repeatable write-coil 0 1 | repeats only reads
            write-coil 0 2            | write 1 or 0
            write-registers 0         | missing its VALUE
            write-register 0 1        | needs a key
            read-register 0           | is not a Modbus operation: use read-coils
            --key a:1 dispense 5      | is not a Modbus operation
            """)
    void badArgumentsAreWrongUsage(String words, String cause) {
        Cli.Run run = send("", words.split(" ", -1));
        assertEquals(2, run.status());
        assertTrue(run.err().contains(cause), run.err());
    }

    @Test
    void aSerialPortThatIsNotThereIsNamed() {
        Path port = folder.resolve("ttyUSB0");
        String line = "modbus-rtu:" + port + "?baud=9600&parity=even&unit=1";
        Cli.Run run = Cli.run("send", "--to", line, "--journal", folder.resolve("j"), "read-holding", 0, 1);
        assertEquals(10, run.status());
        assertTrue(run.err().contains(port + " does not exist"), run.err());
    }

    private Cli.Run send(String input, String... words) {
        Stream<Object> usual =
                Stream.of("send", "--json", "--deadline=30s", "--to", address, "--journal", folder.resolve("j"));
        return Cli.runWithInput(input, Stream.concat(usual, Stream.of(words)).toArray());
    }

    private static void loseEveryTenthReply(ServerSocket listener, List<Integer> effects) {
        while (!listener.isClosed()) {
            try (Socket socket = listener.accept()) {
                byte[] frame = new byte[12];
                while (true) {
                    new DataInputStream(socket.getInputStream()).readFully(frame);
                    effects.add((int) frame[11]);
                    if (frame[11] % 10 == 0) {
                        break;
                    }
                    socket.getOutputStream().write(frame);
                }
            } catch (IOException ended) {
                // The client has gone, or the test is over.
            }
        }
    }
}
