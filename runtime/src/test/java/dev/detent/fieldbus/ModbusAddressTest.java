package dev.detent.fieldbus;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.link.Address;
import dev.detent.log.OpenMode;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ModbusAddressTest extends Bench {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            modbus-tcp://127.0.0.1:502                              | needs //HOST:PORT/UNIT
            modbus-tcp://127.0.0.1/1                                | needs //HOST:PORT/UNIT
            modbus-tcp://127.0.0.1:502/256                          | a unit from 0 to 255
            modbus-tcp://127.0.0.1:502/1?timeout=5                  | a time like 500ms
            modbus-tcp://127.0.0.1:502/1?echo=no                    | its settings are gateway, ignore
            modbus-tcp://127.0.0.1:502/1?gateway=no&gateway=no      | each setting once
            modbus-tcp://127.0.0.1:502/1?mailbox=65500              | a mailbox from 0 to 65490
            modbus-tcp://127.0.0.1:502/1?probe=a:holding:1          | like doses:holding:100:high-first
            modbus-tcp://127.0.0.1:502/1?probe=a:input:1:low-first,b:input:1:low-first | the same registers
            modbus-tcp://127.0.0.1:502/1?mailbox=1&forget=18446744073709551616 | more than a ticket's 64 bits
            modbus-tcp://127.0.0.1:502/1?identity=200               | like holding:200:4
            modbus-tcp://127.0.0.1:502/1?identity=input:200:0       | of no registers
            modbus-tcp://127.0.0.1:502/1?identity=input:65535:2     | from 0 to 65534
            modbus-rtu:port?unit=0&identity=input:200:2             | is a broadcast
            modbus-rtu:port?unit=1&check=optional                   | needs echo=yes or echo=no
            modbus-rtu:port?unit=1&check=65535                      | from 0 to 65534
            modbus-rtu:port?baud=9600                               | needs a unit
            modbus-rtu:port?unit=1&parity=mark                      | none, even or odd
            modbus-rtu:port?unit=1&ignore=length                    | of confirmation, byte-count, unit-id, joined
            modbus-rtu:port?unit=1&data=7                           | its settings are
            modbus-rtu:port?unit=1&connection=per-request           | its settings are
            modbus-udp://127.0.0.1:502/1?ignore=transaction-id      | byte-count, unit-id, joined
            modbus-udp://127.0.0.1:502/1?gateway=no                 | may repeat a datagram
            modbus-tcp://127.0.0.1:502/1?ignore=byte-count&mailbox=1 | no read can be trusted
            modbus-tcp:dial-in:50%/1                                | in hex like %0D
            modbus-udp:dial-in:site-7/1                             | a scheme that ends in -tcp
            modbus-tcp:dial-in:site-7/1?idle=1s                     | no idle or connection
            modbus-rtu:port?unit=0&mailbox=1                        | is a broadcast
            """)
    void aBadAddressIsRefusedWithItsCause(String address, String cause) {
        assertRefused(cause, () -> ModbusAddress.of(Address.parse(address)));
    }

    @Test
    void letterCaseMattersOnlyInAPath() {
        ModbusAddress address = ModbusAddress.of(Address.parse("MODBUS-RTU:/dev/ttyUSB0?Unit=7&Parity=EVEN&BAUD=9600"));
        assertEquals(7, address.unit());
        assertEquals(
                "serial:/dev/ttyUSB0?baud=9600&parity=even&data=8&stop=1",
                address.settings().link().toString());
    }

    @Test
    void aUnitIsOneDeviceWhateverItsSettingsAndItsBusHasOneSetOfThem() throws IOException {
        startTcp(PATIENT);
        assertRefused("already open as device 'pump'", () -> host.device("twin", tcp(1, HASTY)));
        assertRefused("already open with other settings", () -> host.device("pump", tcp(1, HASTY)));
        assertRefused("shares a line", () -> host.device("valve", tcp(2, "gap=5ms")));
        assertRefused("the journal knows device 'pump'", () -> open(tcp(2, PATIENT)));
    }

    @Test
    void theOnlyUnitOfALineCanBeGivenOtherSettingsWhileItRuns() throws IOException {
        startTcp(PATIENT);
        assertSucceeded(dose(1));
        device.moveTo(tcp(1, PATIENT + "&gap=50ms"));
        assertSucceeded(dose(2));
        assertSucceeded(dose(3));
        assertTrue(server.received().get(2).arrivedNs - server.received().get(1).arrivedNs >= 50_000_000);
    }

    @Test
    void aUnitUnderANewNameIsRefusedAfterARestartBecauseItsKeysWouldRunAgain() throws IOException {
        startTcp(PATIENT);
        assertSucceeded(dose(1));
        host.close();
        host = builder().open(folder.resolve("journal"), OpenMode.OPEN);
        assertRefused("as device 'pump'", () -> host.device("default", tcp(1, PATIENT)));
        assertEquals("successor", host.movedDevice("successor", tcp(1, PATIENT)).name());
        assertEffects(1);
    }

    private static void assertRefused(String cause, Executable attempt) {
        String message = assertThrows(IllegalArgumentException.class, attempt).getMessage();
        assertTrue(message.contains(cause), message);
    }
}
