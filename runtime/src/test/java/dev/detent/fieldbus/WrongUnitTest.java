package dev.detent.fieldbus;

import static dev.detent.api.Outcome.NOT_EXECUTED;
import static dev.detent.testing.Waiting.await;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.Detent;
import dev.detent.ModbusStream;
import dev.detent.api.Backoff;
import dev.detent.api.Key;
import dev.detent.api.Reason;
import dev.detent.api.Result;
import dev.detent.api.Settings;
import dev.detent.modbus.ModbusRequest;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Another unit answers at a known one's address. */
class WrongUnitTest extends Bench {
    private static final int SERIAL_NUMBER = 200;
    private static final String NAMED = PATIENT + "&identity=holding:" + SERIAL_NUMBER + ":2";
    private static final String MAILBOX = PATIENT + "&mailbox=" + Controller.MAILBOX;
    private static final int DEAD_UNIT = 9;

    private Machine other = new Machine();
    private volatile boolean swapped;

    @Override
    ModbusRequest request(int number) {
        return machine instanceof Controller ? new ModbusRequest().post().addShort(number) : super.request(number);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aUnitWithAnotherIdentityIsSentNothingUntilItIsCalledTheReplacement(boolean hasMailbox) throws IOException {
        String options = hasMailbox ? NAMED + "&mailbox=" + Controller.MAILBOX : NAMED;
        start(hasMailbox, options);
        assertSucceeded(dose(1));
        host.close();
        swapped = true;
        reopen(options);

        assertEnded(NOT_EXECUTED, Reason.WRONG_DEVICE, refusalOf(2));
        assertTrue(device.trouble().contains("'00000002' answers"), device.trouble());
        assertEquals(List.of(), other.effects());

        device.replace();
        assertSucceeded(dose(2));
        assertEffects(1);
        assertEquals(List.of(2), other.effects());
    }

    @Test
    void theIdentityIsReadAgainWhenAnotherUnitsTimeoutHasReplacedTheConnection() throws IOException {
        start(false, NAMED);
        ModbusStream dead = new ModbusStream(host.device("dead", tcp(DEAD_UNIT, "timeout=20ms")).stream("doses"));
        assertSucceeded(dose(1));
        dead.call(request(1), Key.of(1), PATIENCE);
        assertSucceeded(dose(2));

        dead.call(request(2), Key.of(2), PATIENCE);
        swapped = true;

        assertEnded(NOT_EXECUTED, Reason.WRONG_DEVICE, refusalOf(3));
        assertEffects(1, 2);
        assertEquals(List.of(), other.effects());
    }

    @Test
    void mailboxesThatSwapAddressesAreGivenAwayByTheirEpochs() throws IOException {
        start(true, MAILBOX);
        assertSucceeded(dose(1));
        ModbusStream strokes = new ModbusStream(host.device("press", tcp(2, MAILBOX)).stream("strokes"));
        assertSucceeded(strokes.call(request(7), Key.of(1), PATIENCE));
        host.close();
        swapped = true;
        reopen(MAILBOX);

        assertEnded(NOT_EXECUTED, Reason.WRONG_DEVICE, refusalOf(2));
        await(() -> host.health().stalls().toString().contains("device pump, answered by press"));

        swapped = false;
        assertSucceeded(dose(2));
        assertEffects(1, 2);
        assertEquals(List.of(7), other.effects());
    }

    /** The machine is unit 1 and the other is unit 2, until they are swapped. */
    private void start(boolean controllers, String options) throws IOException {
        if (controllers) {
            machine = new Controller();
            other = new Controller();
        }
        machine.set(SERIAL_NUMBER + 1, 1);
        other.set(SERIAL_NUMBER + 1, 2);
        server = new Server(false, machine);
        server.conduct = exchange -> {
            if (exchange.unit != DEAD_UNIT) {
                Machine unit = (exchange.unit == 1) != swapped ? machine : other;
                byte[] reply = unit.apply(exchange.pdu);
                if (unit instanceof Controller controller) {
                    controller.scan();
                }
                exchange.reply(reply);
            }
        };
        reopen(options);
    }

    private void reopen(String options) {
        Backoff redial = new Backoff(100_000, Duration.ofMillis(1), Duration.ofMillis(20));
        Settings settings =
                Settings.builder().startWithin(PATIENCE).redial(redial).build();
        open(Detent.builder().settings(settings), "journal", tcp(1, options));
    }

    /** A short deadline can pass before the unit has been looked at, and then this tries again. */
    private Result refusalOf(int number) {
        Result result;
        do {
            result = doses.call(request(number), Key.of(number), Duration.ofMillis(100));
        } while (result.outcome() == NOT_EXECUTED && result.reason() != Reason.WRONG_DEVICE);
        return result;
    }
}
