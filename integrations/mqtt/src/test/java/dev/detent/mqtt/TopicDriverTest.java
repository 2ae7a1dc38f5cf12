package dev.detent.mqtt;

import static dev.detent.api.Outcome.EXECUTED;
import static dev.detent.api.Outcome.NOT_EXECUTED;
import static dev.detent.api.Outcome.UNKNOWN;
import static dev.detent.testing.Waiting.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.CommandStream;
import dev.detent.Device;
import dev.detent.api.DeviceState;
import dev.detent.api.Key;
import dev.detent.api.Operation;
import dev.detent.api.Reason;
import dev.detent.api.Result;
import dev.detent.driver.Driver;
import dev.detent.kit.DriverContract;
import dev.detent.limits.Limits;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("system")
class TopicDriverTest extends MqttRig {
    private Mosquitto mosquitto;
    private Relays relays;
    private Device relay;
    private CommandStream pulses;

    @BeforeEach
    void startRelays() throws IOException {
        mosquitto = startBroker();
        relays = closing(new Relays(mosquitto, this::act));
    }

    private void start(String more) {
        relay = host(connect(mosquitto)).device("relay", Relays.address(1) + more);
        pulses = relay.stream("pulses");
        assertTrue(relay.await(DeviceState.CONNECTED, PATIENCE));
    }

    private Result pulse(long number, Duration timeout) {
        return pulses.call(PUBLISH, Key.of(number), Relays.command(number), timeout);
    }

    @Test
    void theReaderSaysWhatAnAnswerMeans() {
        start("");
        assertExecuted(pulse(1, PATIENCE));
        relays.next.addAll(List.of(id -> id + " locked", id -> id + " ?", id -> id + " working"));

        assertEnded(NOT_EXECUTED, Reason.REJECTED, pulse(2, PATIENCE));
        assertEnded(UNKNOWN, Reason.DRIVER_FAILED, pulse(3, PATIENCE));
        assertEnded(UNKNOWN, Reason.STILL_RUNNING, pulse(4, Duration.ofSeconds(1)));
    }

    @Test
    void aLateAnswerSettlesItsOwnCommandAndNoOther() {
        start("");
        relays.next.addAll(List.of(id -> null, id -> relays.ids.get(0) + " ok", id -> id + "0 ok"));
        assertEnded(UNKNOWN, Reason.NO_REPLY, pulse(1, SHORT));

        assertEnded(UNKNOWN, Reason.NO_REPLY, pulse(2, SHORT));
        assertEnded(UNKNOWN, Reason.NO_REPLY, pulse(3, SHORT));

        await(() -> pulses.lookup(Key.of(1)).orElseThrow().outcome() == EXECUTED);
        assertEnded(UNKNOWN, Reason.DEVICE_FORGOT, pulse(2, PATIENCE));
        assertEquals(3, effects());
    }

    @Test
    void afterItsTimeoutOnlyARepeatableCommandIsPublishedAgain() {
        start("&timeout=300ms");
        relays.next.addAll(List.of(id -> null, id -> null));

        assertEnded(UNKNOWN, Reason.NO_REPLY, pulse(1, PATIENCE));
        assertExecuted(pulses.call(Operation.repeatable("publish"), Key.NONE, Relays.command(2), PATIENCE));

        assertEquals(1, effects(1, 1));
        assertTrue(effects(1, 2) >= 2);
    }

    @Test
    void aCommandWithoutAnIdIsNotPublishedUnlessTheAddressTakesTheNextAnswer() {
        start("");

        Result result = pulses.call(PUBLISH, Key.of(1), "x 1".getBytes(UTF_8), PATIENCE);

        assertEnded(NOT_EXECUTED, Reason.MALFORMED_REQUEST, result);
        assertExecuted(pulse(2, PATIENCE));
        assertEquals(1, effects());
    }

    @Test
    void withoutIdsARetainedOrLateAnswerIsNotTakenForTheNext() {
        relays.say(1, "x locked", true);
        start("&match=next&quiet=1s");
        assertExecuted(pulses.call(PUBLISH, Key.of(1), "x 1".getBytes(UTF_8), PATIENCE));
        relays.next.add(id -> null);
        assertEnded(UNKNOWN, Reason.NO_REPLY, pulse(2, SHORT));

        var next = pulses.callAsync(PUBLISH, Key.of(3), Relays.command(3), PATIENCE);
        relays.say(1, "x locked", false);

        assertExecuted(next.join());
    }

    @Test
    void aDeviceThatMovesLeavesItsOldTopic() {
        start("");
        assertExecuted(pulse(1, PATIENCE));

        relay.moveTo(Relays.address(2));

        assertExecuted(pulse(2, PATIENCE));
        assertEquals(1, effects(2, 2));
        await(() -> mosquitto.log().split("relays/1/ack", -1).length > 2);
    }

    @Test
    void nothingIsKeptForLaterWhileTheBrokerReadsNothing() throws Exception {
        settings.maxPayload(Limits.MAX_BYTES).devices(1, 401);
        start("");
        byte[] padding = new byte[60_000];
        mosquitto.freeze(true);
        List<CompletableFuture<Result>> results = new ArrayList<>();
        for (int i = 0; i < 400; i++) {
            byte[] head = ("{id} " + i + " ").getBytes(UTF_8);
            System.arraycopy(head, 0, padding, 0, head.length);
            results.add(relay.stream("s" + i).callAsync(PUBLISH, Key.of(i), padding, Duration.ofSeconds(1)));
        }
        long refused = results.stream()
                .filter(result -> result.join().outcome() == NOT_EXECUTED)
                .count();
        mosquitto.freeze(false);

        assertExecuted(relay.stream("s0").call(PUBLISH, Key.of(1000), Relays.command(1000), PATIENCE));

        assertTrue(refused > 100, "only " + refused + " were held back");
        for (int i = 0; i < results.size(); i++) {
            assertTrue(effects(1, i) <= (results.get(i).join().outcome() == NOT_EXECUTED ? 0 : 1));
        }
    }

    @Test
    void itKeepsTheDriversContract() throws Exception {
        MqttBroker broker = connect(mosquitto);
        DriverContract.verify(new DriverContract.Equipment() {
            @Override
            public Driver newDriver() {
                return broker.driver("relay", Relays::read);
            }

            @Override
            public String address() {
                return Relays.address(1);
            }

            @Override
            public String operation() {
                return PUBLISH.name();
            }

            @Override
            public byte[] payload(long command) {
                return Relays.command(command);
            }

            @Override
            public int effects(long command) {
                return TopicDriverTest.this.effects(1, command);
            }

            @Override
            public void loseNextReply() {
                relays.next.add(id -> null);
            }

            @Override
            public void unplug() {
                mosquitto.kill();
            }

            @Override
            public void plugIn() throws IOException {
                mosquitto.start();
            }
        });
    }
}
