package dev.detent.fieldbus;

import static dev.detent.testing.Ports.freePort;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.detent.Detent;
import dev.detent.transport.Cable;
import dev.detent.transport.Certificates;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Servers made with Debian's libmodbus-dev and python3-pymodbus. A serial line is two pseudo-terminals that socat joins. */
@Tag("system")
class DebianServersTest extends ForeignServerContract {
    private final List<Process> processes = new ArrayList<>();
    private Cable cable;

    @AfterEach
    void stopProcesses() {
        processes.forEach(process -> process.destroyForcibly().onExit().join());
        if (cable != null) {
            cable.unplug();
        }
    }

    @ParameterizedTest
    @CsvSource({"libmodbus, tcp", "pymodbus, tcp", "pymodbus, udp", "pymodbus, rtu-tcp", "pymodbus, ascii-tcp"})
    void everyFunctionWorksOverANetwork(String library, String kind) throws Exception {
        int port = freePort();
        serve(library, kind, String.valueOf(port));
        String settings = PATIENT + (kind.equals("udp") ? "&repeats=no" : "");
        check(library, builder(), "modbus-" + kind + "://127.0.0.1:" + port + "/1?" + settings);
    }

    @Test
    void everyFunctionWorksOverTls() throws Exception {
        int port = freePort();
        Certificates keys = Certificates.make(folder);
        serve(
                "pymodbus",
                "tls",
                String.valueOf(port),
                keys.pem("device").toString(),
                keys.pem("host").toString());
        check(
                "pymodbus",
                builder().links(keys.options("host", "device")),
                "modbus-tls://127.0.0.1:" + port + "/1?" + PATIENT);
    }

    @ParameterizedTest
    @CsvSource({"libmodbus, rtu", "pymodbus, rtu", "pymodbus, ascii"})
    void everyFunctionWorksOverASerialPort(String library, String kind) throws Exception {
        Path near = folder.resolve("near");
        Path far = folder.resolve("far");
        cable = Cable.between(near, far);
        serve(library, kind, far.toString());
        check(library, builder(), "modbus-" + kind + ":" + near + "?baud=9600&unit=1&" + PATIENT);
    }

    private void check(String library, Detent.Builder builder, String address) {
        checkEveryFunction(builder, address);
        if (library.equals("pymodbus")) {
            checkIdentification();
        }
    }

    private void serve(String library, String... arguments) throws Exception {
        List<String> command = new ArrayList<>();
        if (library.equals("libmodbus")) {
            String program = folder.resolve("server").toString();
            assertEquals(
                    0,
                    start("cc", "-o", program, source("server.c"), "-lmodbus").waitFor());
            command.add(program);
        } else {
            command.addAll(List.of("/usr/bin/python3", source("server.py")));
        }
        command.addAll(List.of(arguments));
        assertEquals(
                "ready",
                start(command.toArray(String[]::new)).inputReader(UTF_8).readLine());
    }

    private String source(String name) throws Exception {
        return Path.of(DebianServersTest.class.getResource("/modbus/" + name).toURI())
                .toString();
    }

    private Process start(String... command) throws IOException {
        Process process =
                new ProcessBuilder(command).redirectError(Redirect.INHERIT).start();
        processes.add(process);
        return process;
    }
}
