package dev.detent.fieldbus;

import static dev.detent.api.Outcome.NOT_EXECUTED;
import static dev.detent.api.Outcome.UNKNOWN;
import static dev.detent.testing.Waiting.await;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.api.DeviceState;
import dev.detent.api.Key;
import dev.detent.api.Reason;
import dev.detent.api.Result;
import dev.detent.inspect.Inspection;
import dev.detent.inspect.KeyName;
import dev.detent.inspect.Step;
import dev.detent.inspect.Story;
import dev.detent.modbus.ModbusRequest;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What each exception proves. */
class ExceptionTest extends Bench {
    @ParameterizedTest
    @CsvSource({"'', 1, 2 3", "&gateway=no, 1, 1 2 3 6 10", "&atomic=yes, 2, 2 3", "&gateway=no, 2, 10"})
    void oneThatRulesOutAnEffectIsNotExecutedAndTheKeyMayRunLater(String settings, int items, String codes)
            throws IOException {
        startTcp(PATIENT + settings);
        for (String word : codes.split(" ", -1)) {
            int code = Integer.parseInt(word);
            server.onNextWrite(exchange -> exchange.reply(Machine.exception(exchange.pdu, code)));
            Result result = write(1, items);
            assertEnded(NOT_EXECUTED, code == 10 ? Reason.UNREACHABLE : Reason.REJECTED, result);
            assertEquals(code, result.status());
        }
        assertSucceeded(write(1, items));
        assertEffects(1);
    }

    @ParameterizedTest
    @CsvSource({
        "'', 1, DEVICE_ERROR, 1 4 5 6 7 8 10 11 131",
        "&gateway=no&atomic=yes, 2, DEVICE_ERROR, 4 5 7 8 11 131",
        "&gateway=no, 2, PARTIAL_WRITE, 1 2 3 6"
    })
    void oneThatCanFollowAnEffectIsUnknownAndTheKeyIsNotSentAgain(
            String settings, int items, String reason, String codes) throws IOException {
        startTcp(PATIENT + settings);
        for (String word : codes.split(" ", -1)) {
            int code = Integer.parseInt(word);
            server.onNextWrite(exchange -> {
                machine.apply(exchange.pdu);
                exchange.reply(Machine.exception(exchange.pdu, code));
            });
            Result result = write(code, items);
            assertEquals(
                    "UNKNOWN " + reason + " " + code, result.outcome() + " " + result.reason() + " " + result.status());
            assertEquals(UNKNOWN, write(code, items).outcome());
        }
        assertEquals("[" + codes.replace(" ", ", ") + "]", machine.effects().toString());
    }

    @Test
    void aReadThatIsRefusedIsNotExecutedAlsoBehindAGateway() throws IOException {
        startTcp(PATIENT);
        assertEnded(NOT_EXECUTED, Reason.REJECTED, doses.call(new ModbusRequest().readInput(0, 2), PATIENCE));
    }

    @ParameterizedTest
    @CsvSource({"11, ''", "10, &gateway=no", "4, ''"})
    void aUnitThatOnlyGivesErrorsIsAStallUntilItWorksAgainAndTheStoryHasTheCode(int code, String settings)
            throws IOException {
        server = new Server(false, machine);
        Server.Conduct working = server.conduct;
        server.conduct = exchange -> exchange.reply(Machine.exception(exchange.pdu, code));
        open(builder(), "journal", tcp(1, PATIENT + settings));
        for (int number = 1; number <= 3; number++) {
            assertEquals(code, dose(number).status());
            pause(20);
        }
        assertEquals("pump", host.health().stalls(Duration.ofMillis(30)).get(0).device());
        if (code != 4) {
            await(() -> device.state() != DeviceState.CONNECTED);
            assertTrue(device.trouble().contains("exception " + code), device::trouble);
        }
        server.conduct = working;
        assertSucceeded(dose(4));
        await(() -> host.health().stalls(Duration.ofMillis(30)).isEmpty());
        assertEffects(4);

        host.close();
        Story story = Inspection.of(folder.resolve("journal"))
                .explain(List.of(new KeyName("pump", "doses", Key.of(1))))
                .get(0);
        assertTrue(
                story.events().stream()
                        .anyMatch(event -> event.step() instanceof Step.Settled end && end.status() == code),
                story::toString);
    }

    private Result write(int number, int items) {
        ModbusRequest request = new ModbusRequest().writeRegisters(10).addShort(number);
        return doses.call(items == 1 ? request : request.addShort(0), Key.of(number), PATIENCE);
    }
}
