package dev.detent.mqtt;

import static dev.detent.testing.Waiting.await;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.CommandStream;
import dev.detent.Detent;
import dev.detent.api.Key;
import dev.detent.api.Operation;
import dev.detent.api.Outcome;
import dev.detent.api.Payload;
import dev.detent.api.Result;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.IntFunction;
import java.util.function.LongFunction;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Every device always has a command in flight, while the broker is killed and started again. */
@Tag("system")
class BrokerKillTest extends MqttRig {
    private static final int DEVICES = Integer.getInteger("detent.devices", 200);
    private static final int KILLS = Integer.getInteger("detent.rounds", 2);

    /** No two commands have one number, so an effect on another device is one that no command accounts for. */
    private final AtomicLong lastCommand = new AtomicLong();

    private final Map<Long, Integer> deviceOfCommand = new ConcurrentHashMap<>();
    private final Map<Long, Outcome> outcomes = new ConcurrentHashMap<>();
    private final AtomicLongArray lastSuccess = new AtomicLongArray(DEVICES);
    private volatile boolean stopping;

    @Test
    void javaDevicesRunEveryCommandOnceAndLeaveNothingUnknown() throws IOException {
        Mosquitto mosquitto = startBroker();
        for (int number = 0; number < DEVICES; number++) {
            closing(locker(connect(mosquitto), number).listen("mqtt:lockers/" + number));
        }

        Map<Outcome, Integer> counts = run(mosquitto, number -> "mqtt:lockers/" + number, OPEN, Payload::of, PATIENCE);

        assertEquals(Map.of(Outcome.EXECUTED, effects()), counts);
    }

    @Test
    void existingDevicesRunNoCommandTwice() throws IOException {
        Mosquitto mosquitto = startBroker();
        closing(new Relays(mosquitto, this::act));

        Map<Outcome, Integer> counts = run(mosquitto, Relays::address, PUBLISH, Relays::command, Duration.ofSeconds(2));

        assertTrue(counts.containsKey(Outcome.UNKNOWN), "no kill caught a command in flight");
    }

    private Map<Outcome, Integer> run(
            Mosquitto mosquitto,
            IntFunction<String> addresses,
            Operation operation,
            LongFunction<byte[]> payloads,
            Duration timeout)
            throws IOException {
        Detent host = host(connect(mosquitto));
        List<CompletableFuture<Void>> ends = new ArrayList<>();
        for (int device = 0; device < DEVICES; device++) {
            CommandStream stream = host.device("device" + device, addresses.apply(device)).stream("work");
            CompletableFuture<Void> end = new CompletableFuture<>();
            ends.add(end);
            keepBusy(
                    device,
                    end,
                    command -> stream.callAsync(operation, Key.of(command), payloads.apply(command), timeout));
        }
        for (int kill = 0; kill < KILLS; kill++) {
            awaitANewSuccessOnEveryDevice();
            mosquitto.kill();
            mosquitto.start();
        }
        awaitANewSuccessOnEveryDevice();
        stopping = true;
        ends.forEach(CompletableFuture::join);
        return judge();
    }

    private void keepBusy(int device, CompletableFuture<Void> end, LongFunction<CompletableFuture<Result>> submit) {
        if (stopping) {
            end.complete(null);
            return;
        }
        long command = lastCommand.incrementAndGet();
        deviceOfCommand.put(command, device);
        var unused = submit.apply(command).thenAccept(result -> {
            outcomes.put(command, result.outcome());
            if (result.succeeded()) {
                lastSuccess.set(device, command);
            }
            keepBusy(device, end, submit);
        });
    }

    private void awaitANewSuccessOnEveryDevice() {
        long before = lastCommand.get();
        for (int device = 0; device < DEVICES; device++) {
            int awaited = device;
            await(() -> lastSuccess.get(awaited) > before);
        }
    }

    private Map<Outcome, Integer> judge() {
        Map<Outcome, Integer> counts = new EnumMap<>(Outcome.class);
        int accountedFor = 0;
        for (long command = 1; command <= lastCommand.get(); command++) {
            int effects = effects(deviceOfCommand.get(command), command);
            assertTrue(effects <= 1, "command " + command + " took effect " + effects + " times");
            assertNotEquals(effects == 0 ? Outcome.EXECUTED : Outcome.NOT_EXECUTED, outcomes.get(command));
            counts.merge(outcomes.get(command), 1, Integer::sum);
            accountedFor += effects;
        }
        assertEquals(effects(), accountedFor, "effects on another device");
        System.out.println(DEVICES + " devices, " + KILLS + " kills: " + counts);
        return counts;
    }
}
