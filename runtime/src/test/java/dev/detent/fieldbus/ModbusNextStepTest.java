package dev.detent.fieldbus;

import static dev.detent.testing.Waiting.await;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assertions.fail;

import dev.detent.api.Effect;
import dev.detent.api.Key;
import dev.detent.api.NextStep;
import dev.detent.api.Outcome;
import dev.detent.api.Reason;
import dev.detent.api.Result;
import dev.detent.inspect.Inspection;
import dev.detent.inspect.KeyName;
import dev.detent.modbus.ModbusRequest;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** One order meets each reason that only Modbus gives, and then does only what its next steps say. */
@Tag("system")
class ModbusNextStepTest extends Bench {
    private static final int ORDER = 7;

    /** "Not executed" can be recorded only once the command can no longer start. */
    private static final Duration TIMEOUT = Duration.ofSeconds(2);

    private Key key = Key.of(ORDER);
    private ModbusRequest order = new ModbusRequest().writeRegister(10, ORDER);

    static Stream<Reason> reasons() {
        return Arrays.stream(Reason.values()).filter(reason -> reason.code() >= 70 && reason.code() < 100);
    }

    @ParameterizedTest
    @MethodSource("reasons")
    void itsStepsLeadToExactlyOneEffect(Reason reason) throws IOException {
        Result result = provoke(reason);
        assertEquals(reason, result.reason(), result::toString);
        assertEquals(NextStep.of(reason), NextStep.after(result, Effect.ONCE));
        await(() -> explained() == NextStep.of(reason));

        List<NextStep> steps = new ArrayList<>();
        for (NextStep step; (step = NextStep.after(result, Effect.ONCE)) != NextStep.NOTHING; result = take(step)) {
            steps.add(step);
            assertTrue(steps.size() <= 3, () -> "a dead end: " + steps);
        }
        assertEquals(1, Collections.frequency(machine.effects(), ORDER), steps::toString);
    }

    private NextStep explained() {
        return Inspection.of(folder.resolve("journal"))
                .explain(List.of(new KeyName("pump", "doses", key)))
                .get(0)
                .next();
    }

    private Result take(NextStep step) {
        switch (step) {
            case INSPECT_DEVICE -> {
                await(this::inspectAndResolve);
                return stream.lookup(key).orElseThrow();
            }
            case USE_NEW_KEY -> key = Key.of(ORDER);
            case MEND_CAUSE -> device.moveTo(tcp(1, PATIENT));
            case SUBMIT_AGAIN, CORRECT_COMMAND -> {}
            default -> fail("no Modbus reason should lead to " + step);
        }
        return doses.call(order, key, PATIENCE);
    }

    private boolean inspectAndResolve() {
        try {
            stream.resolve(key, machine.effects().contains(ORDER) ? Outcome.EXECUTED : Outcome.NOT_EXECUTED, "looked");
            return true;
        } catch (IllegalStateException e) {
            assertTrue(e.getMessage().contains("look at the device again"), e::getMessage);
            return false;
        }
    }

    private Result provoke(Reason reason) throws IOException {
        switch (reason) {
            case DEVICE_ERROR -> answerFirstWrite(exchange -> exchange.reply(Machine.exception(exchange.pdu, 4)));
            case MALFORMED_REPLY -> answerFirstWrite(exchange -> exchange.reply(new byte[] {6, 0, 11, 0, 1}));
            case WRONG_TRANSACTION_ID ->
                answerFirstWrite(exchange -> exchange.write(exchange.frame(0, 1, machine.apply(exchange.pdu))));
            case WRONG_UNIT_ID ->
                answerFirstWrite(exchange ->
                        exchange.write(exchange.frame(exchange.transaction, 9, machine.apply(exchange.pdu))));
            case PARTIAL_WRITE -> {
                order = new ModbusRequest().writeRegisters(10).addShort(ORDER).addShort(0);
                answerFirstWrite(exchange -> exchange.reply(Machine.exception(exchange.pdu, 2)));
            }
            case BROADCAST -> {
                startRtu(0);
                server.conduct = exchange -> machine.apply(exchange.pdu);
                Result result = doses.call(order, key, PATIENCE);
                await(() -> !machine.effects().isEmpty());
                return result;
            }
            case OUT_OF_STEP -> {
                startRtu(1);
                server.onNextWrite(exchange -> {
                    byte[] reply = machine.apply(exchange.pdu);
                    exchange.reply(new byte[] {3, 2, 0, 7});
                    exchange.reply(reply);
                });
            }
            case MALFORMED_REQUEST -> {
                startTcp(PATIENT);
                return stream.call(ModbusOperations.of(order), key, new byte[] {6}, PATIENCE);
            }
            case MAY_REPEAT -> {
                server = new Server(false, machine);
                open(tcp(1, PATIENT).replace("modbus-tcp", "modbus-udp"));
            }
            case NOT_A_TICKET -> startMailbox(Key.of(0));
            case TICKET_TOO_HIGH -> startMailbox(Key.of(1L << 40));
            default -> fail("no case provokes " + reason);
        }
        return doses.call(order, key, TIMEOUT);
    }

    private void answerFirstWrite(Server.Conduct badly) throws IOException {
        startTcp("timeout=1s");
        server.onNextWrite(badly);
    }

    private void startRtu(int unit) throws IOException {
        server = new Server(true, machine);
        open("modbus-rtu-tcp://127.0.0.1:" + server.port() + "/" + unit + "?timeout=1s&quiet=5ms");
    }

    private void startMailbox(Key unfit) throws IOException {
        Controller controller = new Controller();
        machine = controller;
        startTcp(PATIENT + "&mailbox=" + Controller.MAILBOX);
        server.conduct = exchange -> {
            byte[] reply = controller.apply(exchange.pdu);
            controller.scan();
            exchange.reply(reply);
        };
        assertSucceeded(doses.call(new ModbusRequest().post().addShort(1), Key.of(1), PATIENCE));
        order = new ModbusRequest().post().addShort(ORDER);
        key = unfit;
    }
}
