package dev.detent.fieldbus;

import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.modbus.ModbusRequest;
import dev.detent.pdu.ModbusFunction;
import dev.detent.pdu.Pdu;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A unit that answers in order, but loses replies and falls behind by any number. */
class SynchronizerTest {
    private record Reply(ModbusRequest to, int length) {}

    private final Queue<Reply> onTheirWay = new ArrayDeque<>();
    private Synchronizer synchronizer;
    private Random random;
    private boolean answersInputs;
    private boolean hasCheckedRegister;

    @ParameterizedTest
    @CsvSource({"true, true", "true, false", "false, true", "false, false"})
    void onlyARequestsOwnReplyIsBelievedAndWorkResumesWhenTheFaultsEnd(boolean inputs, boolean checkedRegister) {
        answersInputs = inputs;
        hasCheckedRegister = checkedRegister;
        for (int seed = 0; seed < Integer.getInteger("detent.seeds", 1000); seed++) {
            random = new Random(seed);
            synchronizer = new Synchronizer();
            onTheirWay.clear();
            for (int owedToOthers = random.nextInt(3); owedToOthers > 0; owedToOthers--) {
                send(anyRequest(), true);
            }
            int faultPercent = 5 + random.nextInt(60);
            for (int turn = 0; turn < 100; turn++) {
                takeTurn(anyRequest(), faultPercent);
            }
            for (int i = 0; i < 5; i++) {
                ModbusRequest wanted = anyRequest();
                for (int turn = 0; !takeTurn(wanted, 0); turn++) {
                    assertTrue(turn < 200, "stuck with seed " + seed);
                }
            }
        }
    }

    /** Returns whether the wanted request was sent, and a reply believed. */
    private boolean takeTurn(ModbusRequest wanted, int faultPercent) {
        CheckRead check = synchronizer.checkBefore(
                ModbusFunction.named(wanted.operation()).code(), replyLength(wanted));
        ModbusRequest request = check == null ? wanted : check.fill(new ModbusRequest(), 0);
        synchronizer.onSent(check, ModbusFunction.named(request.operation()).code(), replyLength(request));
        if (random.nextInt(300) >= faultPercent) {
            send(request, check == null ? random.nextInt(300) < faultPercent : !hasCheckedRegister);
        }
        while (!onTheirWay.isEmpty() && random.nextInt(100) >= faultPercent) {
            Reply reply = onTheirWay.remove();
            boolean fits = ModbusFunction.named(reply.to.operation()) == ModbusFunction.named(request.operation())
                    && (reply.length == Pdu.EXCEPTION_LENGTH || reply.length == replyLength(request));
            if (!fits) {
                synchronizer.onOtherReply(
                        ModbusFunction.named(reply.to.operation()).code(), reply.length);
            } else if (synchronizer.onFittingReply(reply.length)) {
                return check == null && isBelieved(request, reply);
            }
        }
        synchronizer.onSilence(false);
        return false;
    }

    private boolean isBelieved(ModbusRequest request, Reply reply) {
        if (synchronizer.isOpen()) {
            assertSame(request, reply.to);
        } else {
            synchronizer.onAbandoned();
        }
        return synchronizer.isOpen();
    }

    private void send(ModbusRequest request, boolean refused) {
        if (answersInputs || ModbusFunction.named(request.operation()).code() != 4) {
            onTheirWay.add(new Reply(request, refused ? Pdu.EXCEPTION_LENGTH : replyLength(request)));
        }
    }

    private ModbusRequest anyRequest() {
        return switch (random.nextInt(answersInputs ? 4 : 3)) {
            case 0 -> new ModbusRequest().writeRegister(5, 1);
            case 1 -> new ModbusRequest().writeCoil(5, true);
            case 2 -> new ModbusRequest().readHolding(5, 1 + random.nextInt(3));
            default -> new ModbusRequest().readInput(5, 1);
        };
    }

    private static int replyLength(ModbusRequest request) {
        return Pdu.replyLength(ModbusFunction.named(request.operation()), request.pdu(), Set.of());
    }
}
