package dev.detent.fieldbus;

import static dev.detent.api.Outcome.EXECUTED;
import static dev.detent.api.Outcome.NOT_EXECUTED;
import static dev.detent.api.Outcome.UNKNOWN;
import static dev.detent.testing.Waiting.await;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.CommandStream;
import dev.detent.ModbusStream;
import dev.detent.api.DeviceState;
import dev.detent.api.Key;
import dev.detent.api.Outcome;
import dev.detent.api.Reason;
import dev.detent.api.Result;
import dev.detent.modbus.ModbusRequest;
import dev.detent.modbus.ModbusValues;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** With the mailbox, a controller says what became of a command, so a lost one can be sent again. */
class MailboxTest extends Bench {
    private final Controller controller = new Controller();

    @Override
    ModbusRequest request(int number) {
        return new ModbusRequest().post().addShort(number);
    }

    @Test
    void aHundredCommandsWithTenRepliesLostAreAllExecutedOnce() throws IOException {
        start(PATIENT);
        for (int number = 1; number <= 100; number++) {
            if (number % 10 == 3) {
                server.onNextWrite(this::runAndHangUp);
            }
            Result result = dose(number);
            assertSucceeded(result);
            assertFalse(result.duplicate());
            assertEquals(2 * number, ModbusValues.unsignedShort(result.bytes(), 0));
        }
        assertEquals(IntStream.rangeClosed(1, 100).boxed().toList(), machine.effects());
        assertEquals(11, server.connections.get());
    }

    @Test
    void textKeysRunOnceInAnyOrderAndANewJournalIsToldOfItsGap() throws IOException {
        start(PATIENT);
        for (int number : new int[] {9, 2, 5, 2, 9}) {
            server.onNextWrite(this::runAndHangUp);
            assertSucceeded(post(number));
        }
        open(builder(), "replacement", address(PATIENT));
        assertEnded(UNKNOWN, Reason.JOURNAL_GAP, post(2));
        host.acknowledgeJournalGap();
        assertSucceeded(post(1));
        assertEffects(9, 2, 5, 1);
    }

    @Test
    void aTicketThatARestartUsedUpLeavesAWayForwardAfterAFinding() throws IOException {
        start(PATIENT);
        interruptAndFindNotExecuted(stream, Key.text("order 1"));
        assertSucceeded(post(1));
        assertEffects(1, 1);

        CommandStream numbered = device.stream("numbered");
        interruptAndFindNotExecuted(numbered, Key.of(50));
        assertEnded(NOT_EXECUTED, Reason.KEY_SPENT, new ModbusStream(numbered).call(request(1), Key.of(50), PATIENCE));
    }

    private void interruptAndFindNotExecuted(CommandStream on, Key key) {
        int before = machine.effects().size();
        controller.slow = true;
        var interrupted = new ModbusStream(on).callAsync(request(1), key, PATIENCE);
        await(() -> machine.effects().size() > before);
        controller.restart();
        controller.slow = false;
        assertEnded(UNKNOWN, Reason.INTERRUPTED, interrupted.join());
        on.resolve(key, NOT_EXECUTED, "the press did not close");
    }

    private Result post(int number) {
        return doses.call(request(number), Key.text("order " + number), PATIENCE);
    }

    @Test
    void aLostCommandIsSentAgainAndItsFirstFrameDoesNothingWhenItTurnsUp() throws IOException {
        start(PATIENT);
        CompletableFuture<byte[]> held = new CompletableFuture<>();
        server.onNextWrite(exchange -> {
            held.complete(exchange.pdu);
            exchange.hangUp();
        });
        assertSucceeded(dose(1));
        run(held.join());
        assertSucceeded(dose(2));
        run(held.join());
        assertEffects(1, 2);
    }

    @Test
    void notExecutedHoldsEvenIfTheFrameArrivesAfterwards() throws IOException {
        start(PATIENT);
        CompletableFuture<byte[]> held = new CompletableFuture<>();
        server.onNextWrite(exchange -> held.complete(exchange.pdu));
        long ticket = doses.submit(request(1), 1, host.nowNs() + PATIENCE.toNanos());
        byte[] frame = held.join();
        host.cancel(ticket);
        await(() -> host.poll(result -> assertEquals(UNKNOWN, result.outcome())) == 1);
        server.hangUp();
        await(() -> known(1) == NOT_EXECUTED);
        run(frame);
        assertEffects();
    }

    @Test
    void aLongCommandOutlastsTheTimeoutAndAReconnectAndReportsItsFailure() throws IOException {
        start(HASTY);
        controller.slow = true;
        var jamming = doses.callAsync(request(Controller.JAMS), Key.of(1), PATIENCE);
        await(() -> !machine.effects().isEmpty());
        pause(500);
        server.hangUp();
        await(() -> server.connections.get() > 1 && device.state() == DeviceState.CONNECTED);
        controller.slow = false;
        assertEnded(EXECUTED, Reason.COMPLETED, jamming.join());
        assertEquals(7, jamming.join().status());
        assertEffects(Controller.JAMS);
    }

    @Test
    void aCommandThatARestartInterruptedIsUnknownAndNeverRunsAgain() throws IOException {
        start(PATIENT);
        controller.slow = true;
        var interrupted = doses.callAsync(request(1), Key.of(1), PATIENCE);
        await(() -> !machine.effects().isEmpty());
        controller.restart();
        controller.slow = false;
        assertEnded(UNKNOWN, Reason.INTERRUPTED, interrupted.join());
        assertEnded(UNKNOWN, Reason.INTERRUPTED, dose(1));
        assertSucceeded(dose(2));
        assertEffects(1, 2);
    }

    @Test
    void aControllerThatLostItsMemoryIsNotSentWhatItMayHaveRun() throws IOException {
        start(PATIENT);
        server.onNextWrite(exchange -> {
            run(exchange.pdu);
            controller.loseMemory();
            run(exchange.pdu);
            exchange.hangUp();
        });
        assertEnded(UNKNOWN, Reason.DEVICE_FORGOT, dose(1));
        assertSucceeded(dose(2));
        assertEffects(1, 2);
    }

    @Test
    void aHostThatCrashedLearnsTheOutcomeBeforeTheNextCommandReplacesIt() throws IOException {
        start(PATIENT);
        server.onNextWrite(exchange -> run(exchange.pdu));
        assertTrue(doses.submit(request(1), 1, host.nowNs() + PATIENCE.toNanos()) > 0);
        await(() -> !machine.effects().isEmpty());
        crashAndOpen(address(PATIENT));
        assertSucceeded(dose(2));
        assertEquals(EXECUTED, known(1));
        assertEffects(1, 2);
    }

    @Test
    void aCommandThatOutlastsItsCallerIsSettledBeforeTheNextReplacesItsReceipt() throws IOException {
        start(PATIENT);
        controller.slow = true;
        long ticket = doses.submit(request(1), 1, host.nowNs() + PATIENCE.toNanos());
        await(() -> !machine.effects().isEmpty());
        host.cancel(ticket);
        var next = doses.callAsync(request(2), Key.of(2), PATIENCE);
        pause(150);
        controller.slow = false;
        assertSucceeded(next.join());
        assertEquals(EXECUTED, known(1));
        assertEffects(1, 2);
    }

    @Test
    void aHostWithANewJournalRunsNothingTwice() throws IOException {
        start(PATIENT);
        assertSucceeded(dose(1));
        assertSucceeded(dose(2));
        open(builder(), "another", address(PATIENT));
        assertEnded(UNKNOWN, Reason.KEY_EXPIRED, dose(1));
        assertTrue(dose(2).duplicate());
        assertTrue(host.hasJournalGap());
        ModbusStream other = new ModbusStream(device.stream("rinses"));
        assertEnded(UNKNOWN, Reason.KEY_CONFLICT, other.call(request(2), Key.of(2), PATIENCE));
        assertEnded(NOT_EXECUTED, Reason.NOT_A_TICKET, other.call(request(3), Key.of(0), PATIENCE));
        assertEffects(1, 2);
    }

    @Test
    void aTicketThatAnotherHostInTheSameSessionTookFirstIsAConflict() throws IOException {
        start(PATIENT);
        server.onNextWrite(exchange -> {
            byte[] rival = exchange.pdu.clone();
            rival[25] ^= 1;
            rival[27] = 77;
            run(rival);
            exchange.reply(run(exchange.pdu));
        });
        assertEnded(UNKNOWN, Reason.KEY_CONFLICT, dose(1));
        assertSucceeded(dose(2));
        assertEffects(77, 2);
    }

    @Test
    void aStrayHugeKeyIsNotPostedAndTheMailboxGoesOn() throws IOException {
        start(PATIENT);
        assertSucceeded(dose(1));
        assertEquals(
                NOT_EXECUTED,
                doses.call(request(77), Key.of(1L << 40), PATIENCE).outcome());
        assertSucceeded(dose(2));
        assertEffects(1, 2);
    }

    @Test
    void aMailboxThatTookAHugeTicketIsClearedOnceByNamingIt() throws IOException {
        start(PATIENT);
        assertSucceeded(doses.call(request(77), Key.of(1L << 40), PATIENCE));
        assertEnded(UNKNOWN, Reason.KEY_EXPIRED, dose(1));
        String forgetting = address(PATIENT + "&forget=" + (1L << 40));
        open(forgetting);
        assertSucceeded(dose(2));
        open(builder(), "another", forgetting);
        assertTrue(dose(2).duplicate());
        assertEffects(77, 2);
    }

    @Test
    void aMailboxWhoseSessionsAreUsedUpStartsAfresh() throws IOException {
        start(PATIENT);
        assertSucceeded(dose(1));
        controller.set(Controller.MAILBOX + 28, 0xFFFF);
        controller.set(Controller.MAILBOX + 29, 0xFFFF);
        open(address(HASTY));
        assertSucceeded(dose(2));
        assertEffects(1, 2);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aReceiptThatGoesBackIsLostMemoryAndWhatItMayHaveRunIsNotSentAgain(boolean byOldCopy) throws IOException {
        start(PATIENT);
        short[] copy = controller.registers.clone();
        assertSucceeded(dose(1));
        byte[] claim =
                server.received().stream().filter(Exchange::isWrite).findFirst().orElseThrow().pdu;
        server.onNextWrite(exchange -> {
            run(exchange.pdu);
            controller.loseMemory();
            if (byOldCopy) {
                System.arraycopy(copy, 0, controller.registers, 0, copy.length);
            } else {
                run(claim);
            }
            exchange.hangUp();
        });
        assertEnded(UNKNOWN, Reason.DEVICE_FORGOT, dose(2));
        assertSucceeded(dose(3));
        assertEffects(1, 2, 3);
    }

    @Test
    void aReceiptThatWentBackWhileTheHostWasDownIsLostMemoryToo() throws IOException {
        start(PATIENT);
        assertSucceeded(dose(1));
        short[] backup = controller.registers.clone();
        assertSucceeded(dose(2));
        server.onNextWrite(exchange -> run(exchange.pdu));
        assertTrue(doses.submit(request(3), 3, host.nowNs() + PATIENCE.toNanos()) > 0);
        await(() -> machine.effects().contains(3));
        host.close();
        System.arraycopy(backup, 0, controller.registers, 0, backup.length);
        open(address(PATIENT));

        assertEnded(UNKNOWN, Reason.DEVICE_FORGOT, dose(3));
        assertSucceeded(dose(4));
        assertEffects(1, 2, 3, 4);
    }

    @Test
    void aPostThatWasStoredBeforeItsExceptionIsSettledByTheReceipt() throws IOException {
        start(PATIENT);
        server.onNextWrite(exchange -> {
            run(exchange.pdu);
            exchange.reply(Machine.exception(exchange.pdu, 3));
        });
        assertSucceeded(dose(1));
        assertEffects(1);
    }

    @Test
    void aControllerWhoseProgramIsStoppedIsSentNoCommand() throws IOException {
        server = new Server(false, controller);
        open(address("timeout=20ms"));
        assertEnded(NOT_EXECUTED, Reason.DEVICE_FAILED, dose(1));
        controller.scan();
        assertEquals(List.of(), controller.effects());
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2})
    void outcomesAreTrueUnderLossLateFramesAndRestarts(long seed) throws IOException {
        start("timeout=15ms");
        Random random = new Random(seed);
        List<byte[]> written = Collections.synchronizedList(new ArrayList<>());
        server.conduct = exchange -> misbehave(exchange, random, written);
        for (int number = 1; number <= 60; number++) {
            Outcome first = doses.call(request(number), Key.of(number), Duration.ofMillis(number % 5 == 0 ? 2 : 300))
                    .outcome();
            assertTrue(
                    first == UNKNOWN || (first == EXECUTED) == machine.effects().contains(number));
            if (device.state() == DeviceState.FAILED) {
                device.recover();
            }
        }
        device.reconcile(Duration.ofMillis(500));
        server.conduct = Exchange::hangUp;
        List.copyOf(written).forEach(this::run);
        List<Integer> effects = machine.effects();
        assertEquals(effects.stream().distinct().sorted().toList(), effects);
        assertFalse(effects.isEmpty());
        for (int number = 1; number <= 60; number++) {
            Outcome last = known(number);
            assertTrue(last == UNKNOWN || (last == EXECUTED) == effects.contains(number), number + " is " + last);
        }
    }

    private void misbehave(Exchange exchange, Random random, List<byte[]> written) throws IOException {
        int roll = random.nextInt(100);
        // The manual lists a repeat of the frame that claims a blank controller as not covered.
        if (exchange.isWrite() && !(exchange.pdu[13] == 1 && exchange.pdu[21] == 0)) {
            written.add(exchange.pdu);
        }
        byte[] reply = roll < 4 ? null : machine.apply(exchange.pdu);
        if (roll % 10 == 9 && !written.isEmpty()) {
            machine.apply(written.get(written.size() - 1 - random.nextInt(Math.min(4, written.size()))));
        }
        controller.slow = random.nextInt(5) == 0;
        if (roll % 3 != 0) {
            controller.scan();
        }
        if (roll == 4 || roll == 20) {
            controller.restart();
        } else if (roll == 5 || roll == 22) {
            controller.loseMemory();
        }
        if (roll < 9) {
            exchange.hangUp();
        } else {
            exchange.reply(reply);
        }
    }

    private void start(String options) throws IOException {
        machine = controller;
        server = new Server(false, machine);
        server.conduct = exchange -> exchange.reply(run(exchange.pdu));
        open(address(options));
        await(() -> {
            // On a busy machine, a short timeout can use up the budget for connecting.
            if (device.state() == DeviceState.FAILED) {
                device.recover();
            }
            return device.state() == DeviceState.CONNECTED;
        });
    }

    private String address(String options) {
        return tcp(1, options + "&mailbox=" + Controller.MAILBOX);
    }

    private byte[] run(byte[] request) {
        byte[] reply = machine.apply(request);
        controller.scan();
        return reply;
    }

    private void runAndHangUp(Exchange exchange) throws IOException {
        run(exchange.pdu);
        exchange.hangUp();
    }
}
