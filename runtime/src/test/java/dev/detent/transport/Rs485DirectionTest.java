package dev.detent.transport;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.link.Address;
import dev.detent.link.Transport;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** RS-485 direction control, judged by the system calls that reach a stand-in for a port's driver. */
@Tag("system")
class Rs485DirectionTest {
    private record Event(long atUs, String what) {}

    @TempDir
    Path folder;

    private Cable cable;

    @BeforeEach
    void plugIn() throws IOException {
        cable = Cable.between(folder.resolve("near"), folder.resolve("far"));
    }

    @AfterEach
    void unplug() {
        cable.unplug();
    }

    @ParameterizedTest
    @CsvSource({"high, low", "low, high"})
    void softwareHoldsRtsFromBeforeTheFirstBitUntilAfterTheLast(String sending, String idle) throws Exception {
        List<Event> events = echo("rs485=software&rts-before=20ms&rts-after=30ms&rts=" + sending, "(?s).*drain\n.+\n");
        int first = events.stream().map(Event::what).toList().indexOf("write") - 2;
        List<Event> send = events.subList(first, first + 5);
        assertEquals(
                List.of(idle, sending, "write", "drain", idle),
                send.stream().map(Event::what).toList());
        assertTrue(send.get(2).atUs - send.get(1).atUs >= 20_000);
        assertTrue(send.get(4).atUs - send.get(3).atUs >= 30_000);
    }

    @Test
    void theKernelIsToldTheLevelAndTheDelays() throws Exception {
        assertTrue(echo("rs485=kernel&rts=low&rts-before=2ms&rts-after=3ms", "(?s).*").stream()
                .anyMatch(event -> event.what.equals("enabled=1,high=0,before=2,after=3")));
    }

    @Test
    void aPortWithoutRtsDoesNotOpen() {
        try (Transport transport = new StandardTransport(LinkOptions.defaults())) {
            Address address = Address.parse("serial:" + folder.resolve("far") + "?rs485=software");
            Rig.assertMentions(
                    assertThrows(UncheckedIOException.class, () -> transport.listen(address, Echo::new))
                            .getMessage(),
                    "no RTS line");
        }
    }

    private List<Event> echo(String settings, String lastEvents) throws Exception {
        String source =
                Path.of(getClass().getResource("/serial/uart.c").toURI()).toString();
        String library = folder.resolve("uart.so").toString();
        Path log = folder.resolve("log");
        assertEquals(
                0,
                new ProcessBuilder("cc", "-shared", "-fPIC", "-o", library, source)
                        .start()
                        .waitFor());
        String address = "serial:" + folder.resolve("far") + "?" + settings;
        Map<String, String> environment = Map.of("LD_PRELOAD", library, "UART_LOG", log.toString());
        try (OtherProcess device = OtherProcess.listeningAt(address, environment);
                RandomAccessFile near =
                        new RandomAccessFile(folder.resolve("near").toFile(), "rw")) {
            near.write(7);
            assertEquals(7, near.read());
            long endNs = System.nanoTime() + Rig.PATIENCE_NS;
            while (!Files.readString(log).matches(lastEvents) && System.nanoTime() < endNs) {
                LockSupport.parkNanos(1_000_000);
            }
        }
        return Files.readAllLines(log).stream()
                .map(line -> line.split(" "))
                .map(words -> new Event(Long.parseLong(words[0]), words[1]))
                .toList();
    }
}
