package dev.detent.fieldbus;

import static dev.detent.api.Outcome.NOT_EXECUTED;
import static dev.detent.testing.Waiting.await;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.api.Reason;
import dev.detent.transport.Cable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The host has a pseudo-terminal, whose other end socat joins to the test's server. */
@Tag("system")
class RtuOverSerialTest extends RtuContract {
    private Path port;
    private Cable cable;

    @BeforeEach
    void plugIn() throws IOException {
        port = folder.resolve("port");
        cable = Cable.toLoopback(port, server.port());
        await(() -> server.connections.get() == 1);
    }

    @AfterEach
    void unplug() {
        cable.unplug();
    }

    @Override
    String rtu(int unit, String options) {
        return "modbus-rtu:" + port + "?baud=9600&unit=" + unit + "&" + options;
    }

    @Test
    void busyIsNotExecutedBecauseNoGatewayCanHaveRepeatedTheWrite() {
        open(rtu(1, PATIENT));
        server.onNextWrite(exchange -> exchange.reply(Machine.exception(exchange.pdu, 6)));
        assertEnded(NOT_EXECUTED, Reason.REJECTED, dose(1));
    }

    @Test
    void framesArePartedByThreeAndAHalfCharactersOfSilence() {
        open(rtu(1, PATIENT));
        for (int number = 1; number <= 10; number++) {
            assertSucceeded(dose(number));
        }
        List<Exchange> requests = server.received();
        for (int i = 1; i < requests.size(); i++) {
            assertTrue(requests.get(i).arrivedNs - requests.get(i - 1).arrivedNs >= 4_000_000);
        }
    }
}
