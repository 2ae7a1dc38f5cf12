package dev.detent.fieldbus;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fazecast.jSerialComm.SerialPort;
import dev.detent.Detent;
import dev.detent.ModbusStream;
import dev.detent.api.Key;
import dev.detent.api.Settings;
import dev.detent.log.OpenMode;
import dev.detent.modbus.ModbusRequest;
import dev.detent.testing.Jdk;
import dev.detent.transport.Cable;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A host in a process of its own, on a pseudo-terminal. */
@Tag("system")
class SerialHostTest extends Bench {
    private Cable cable;

    /** Writes 1 unless it is to exit at once. Its shutdown hook submits 2, and closes the host without waiting. */
    static final class Application {
        public static void main(String[] args) {
            Settings settings = Settings.builder()
                    .startWithin(PATIENCE)
                    .closeWithin(PATIENCE)
                    .build();
            Detent host = Detent.builder().settings(settings).open(Path.of(args[0], "journal"), OpenMode.CREATE);
            ModbusStream pump = new ModbusStream(
                    host.device("pump", "modbus-rtu:" + args[0] + "/port?unit=1&" + PATIENT).stream("doses"));
            if (args[1].equals("works first")) {
                pump.call(new ModbusRequest().writeRegister(10, 1), Key.of(1), PATIENCE);
                SerialPort.addShutdownHook(new Thread(() -> {
                    // The library would close the port after this, while the unit has yet to answer.
                    pause(100);
                    System.out.println("the library ran my hook");
                }));
            }
            Runtime.getRuntime().addShutdownHook(new Thread(() -> {
                var off = pump.callAsync(new ModbusRequest().writeRegister(10, 2), Key.of(2), Duration.ofSeconds(10));
                host.close();
                System.out.println(off.join().outcome());
            }));
            System.exit(0);
        }
    }

    @BeforeEach
    void plugIn() throws IOException {
        server = new Server(true, machine);
        cable = Cable.toLoopback(folder.resolve("port"), server.port());
    }

    @AfterEach
    void unplug() {
        cable.unplug();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aWriteFromAShutdownHookReachesTheUnit(boolean worksFirst) throws Exception {
        server.conduct = exchange -> {
            pause(exchange.isWrite() ? 400 : 0);
            exchange.reply(machine.apply(exchange.pdu));
        };
        String printed = output(application(worksFirst ? "works first" : "exits at once"));
        assertEquals(worksFirst ? List.of(1, 2) : List.of(2), machine.effects());
        assertTrue(printed.lines().anyMatch("EXECUTED"::equals), printed);
        assertEquals(worksFirst, printed.contains("the library ran my hook"));
    }

    @Test
    void aPortInTheKernelsRs485ModeStaysInIt() throws Exception {
        String shim = folder.resolve("rs485.so").toString();
        String source = Path.of(
                        SerialHostTest.class.getResource("/modbus/rs485.c").toURI())
                .toString();
        output(new ProcessBuilder("cc", "-shared", "-fPIC", "-o", shim, source));
        ProcessBuilder application = application("works first");
        application.environment().put("LD_PRELOAD", shim);
        assertEquals(
                List.of("RS-485 is on"),
                output(application)
                        .lines()
                        .filter(line -> line.startsWith("RS-485"))
                        .distinct()
                        .toList());
        assertEquals(1, machine.effects().get(0));
    }

    private ProcessBuilder application(String conduct) {
        List<String> command = Jdk.java(Application.class, Jdk.QUICK_JIT);
        command.addAll(List.of(folder.toString(), conduct));
        return new ProcessBuilder(command);
    }

    private static String output(ProcessBuilder builder) throws Exception {
        Process process = builder.redirectError(Redirect.INHERIT).start();
        String printed = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertEquals(0, process.waitFor());
        return printed;
    }
}
