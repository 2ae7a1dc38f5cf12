package dev.detent.transport;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.detent.link.Address;
import dev.detent.link.Transport;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.InvocationTargetException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.List;
import java.util.stream.Stream;
import org.agrona.DirectBuffer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AddressTest {
    private final Transport transport = new StandardTransport(LinkOptions.defaults());

    @AfterEach
    void close() {
        transport.close();
    }

    @ParameterizedTest
    @CsvSource({
        "tcp://127.0.0.1, HOST:PORT, tcp://127.0.0.1:7400",
        "tcp:127.0.0.1:7400, HOST:PORT, tcp://127.0.0.1:7400",
        "tcp://:7400, HOST:PORT, tcp://127.0.0.1:7400",
        "tcp://127.0.0.1:7400/1, nothing else, tcp://127.0.0.1:7400",
        "tcp://::1:7400, brackets, tcp://127.0.0.1:7400",
        "tcp://[::x]:7400, malformed IP, tcp://127.0.0.1:7400",
        "tcp://127.0.0.256:7400, malformed IP, tcp://127.0.0.1:7400",
        "tcp://127.0.0.010:7400, malformed IP, tcp://127.0.0.1:7400",
        "udp://127.0.0.1:65536, above 65535, udp://127.0.0.1:7400",
        "tls://127.0.0.1:7400, needs a key, withTls",
        "http://127.0.0.1:7400, not a kind of link, tcp://127.0.0.1:7400",
        "serial:?baud=9600, no port, serial:/dev/ttyUSB0",
        "serial:port?baud=fast, baud=fast, serial:/dev/ttyUSB0",
        "serial:port?baud=0, above 0, serial:/dev/ttyUSB0",
        "serial:port?parity=mark, even or odd, serial:/dev/ttyUSB0",
        "serial:port?data=9, 5 to 8, serial:/dev/ttyUSB0",
        "serial:port?stop=3, 1 or 2, serial:/dev/ttyUSB0",
        "serial:port?speed=9600, [speed], serial:/dev/ttyUSB0",
        "serial:port?baud=1&baud=2, once, serial:/dev/ttyUSB0"
    })
    void aBadAddressIsRefusedWithTheCauseAndTheRemedy(String text, String cause, String remedy) {
        String message = assertThrows(IllegalArgumentException.class, () -> transport.check(Address.parse(text)))
                .getMessage();
        Rig.assertMentions(message, text, cause, remedy);
    }

    @ParameterizedTest
    @CsvSource({"TCP://Pump_3.plant:7400, Pump_3.plant", "tcp://[::1]:7400, ::1", "udp://127.0.0.1:7400/, 127.0.0.1"})
    void hostsAreReadAsPeopleWriteThem(String text, String host) {
        HostPort parsed = HostPort.of(Address.parse(text));
        assertEquals(host, parsed.bareHost());
        assertEquals(7400, parsed.port());
    }

    @Test
    void serialSettingsComeInAnyOrderAndCaseAndHaveDefaults() {
        assertEquals(
                new SerialSettings(
                        "COM3",
                        9600,
                        7,
                        SerialSettings.Parity.EVEN,
                        2,
                        new Rs485Direction(Rs485Direction.Control.NONE, true, 0, 0)),
                SerialSettings.of(Address.parse("serial:COM3?stop=2&Parity=EVEN&data=7&baud=9600")));
        assertEquals(
                new SerialSettings(
                        "COM3",
                        115_200,
                        8,
                        SerialSettings.Parity.NONE,
                        1,
                        new Rs485Direction(Rs485Direction.Control.NONE, true, 0, 0)),
                SerialSettings.of(Address.parse("serial:COM3")));
    }

    @ParameterizedTest
    @ValueSource(strings = {"tcp://0.0.0.0:7400", "udp://0.0.0.0:7400", "tcp://[::]:7400"})
    void listeningOffLoopbackNeedsAnExplicitChoice(String text) {
        Address address = Address.parse(text);
        try (Transport guarded = withoutSockets(LinkOptions.defaults());
                Transport open = withoutSockets(LinkOptions.defaults().acceptingUnauthenticated())) {
            Rig.assertMentions(
                    assertThrows(IllegalArgumentException.class, () -> guarded.listen(address, Echo::new))
                            .getMessage(),
                    text,
                    "tls://",
                    "acceptingUnauthenticated");
            Rig.assertMentions(
                    assertThrows(UncheckedIOException.class, () -> open.listen(address, Echo::new))
                            .getMessage(),
                    "no selector");
        }
    }

    @Test
    void aConnectThatCannotEvenBeginReachesTheHandlerLater() {
        try (Transport starved = withoutSockets(LinkOptions.defaults())) {
            End end = new End();
            starved.connect(Address.parse("tcp://127.0.0.1:7400"), end);
            assertFalse(end.isClosed());
            starved.poll();
            assertEquals(List.of("tcp://127.0.0.1:7400: no selector"), end.closes);
        }
    }

    /** Can open no socket, so that nothing is bound off loopback even if the guard breaks. */
    private static Transport withoutSockets(LinkOptions options) {
        return new StandardTransport(options, ListenerLimits.STANDARD, () -> {
            throw new IOException("no selector");
        });
    }

    @Test
    void withoutItsLibraryOnlySerialIsRefused() throws Exception {
        URL[] path = Stream.of(StandardTransport.class, DirectBuffer.class)
                .map(type -> type.getProtectionDomain().getCodeSource().getLocation())
                .toArray(URL[]::new);
        try (URLClassLoader bare = new URLClassLoader(path, ClassLoader.getPlatformClassLoader())) {
            Class<?> options = bare.loadClass(LinkOptions.class.getName());
            Class<?> address = bare.loadClass(Address.class.getName());
            Object isolated = bare.loadClass(StandardTransport.class.getName())
                    .getConstructor(options)
                    .newInstance(options.getMethod("defaults").invoke(null));
            var check = isolated.getClass().getMethod("check", address);
            var parse = address.getMethod("parse", String.class);
            check.invoke(isolated, parse.invoke(null, "tcp://127.0.0.1:7400"));
            Object serial = parse.invoke(null, "serial:port");
            Rig.assertMentions(
                    assertThrows(InvocationTargetException.class, () -> check.invoke(isolated, serial))
                            .getCause()
                            .getMessage(),
                    "com.fazecast:jSerialComm");
        }
    }
}
