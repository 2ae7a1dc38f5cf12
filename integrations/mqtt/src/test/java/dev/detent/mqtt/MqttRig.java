package dev.detent.mqtt;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.detent.Detent;
import dev.detent.DeviceServer;
import dev.detent.Environment;
import dev.detent.api.Operation;
import dev.detent.api.Outcome;
import dev.detent.api.Reason;
import dev.detent.api.Result;
import dev.detent.api.Settings;
import dev.detent.handler.DeviceDefinition;
import dev.detent.handler.Records;
import dev.detent.log.Durability;
import dev.detent.log.JournalOptions;
import dev.detent.log.OpenMode;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.agrona.CloseHelper;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;

/** A host, a real broker, and what the devices behind it have done. */
abstract class MqttRig {
    static final Operation OPEN = Operation.once("open");
    static final Operation PUBLISH = Operation.once("publish");
    static final Duration PATIENCE = Duration.ofSeconds(60);
    static final Duration SHORT = Duration.ofMillis(500);

    @TempDir
    Path folder;

    final Settings.Builder settings = Settings.builder()
            .journal(JournalOptions.defaults().withDurability(Durability.PROCESS_CRASH))
            .startWithin(PATIENCE)
            .closeWithin(Duration.ofMillis(10));

    private final Map<String, Integer> effects = new ConcurrentHashMap<>();
    private final Deque<AutoCloseable> resources = new ArrayDeque<>();

    @AfterEach
    void closeAll() {
        CloseHelper.closeAll(resources);
    }

    <T extends AutoCloseable> T closing(T resource) {
        resources.addFirst(resource);
        return resource;
    }

    Mosquitto startBroker() throws IOException {
        return closing(new Mosquitto(folder, "allow_anonymous true\nlog_type subscribe\nlog_type unsubscribe"));
    }

    MqttBroker connect(Mosquitto mosquitto) {
        return closing(MqttBroker.at(mosquitto.address()).build());
    }

    Detent host(MqttBroker broker) {
        return closing(Detent.builder()
                .settings(settings.build())
                .transport(broker.links())
                .driver(broker.driver("relay", Relays::read))
                .open(folder.resolve("host"), OpenMode.OPEN_OR_CREATE));
    }

    /** A Java device whose command opens the door that its payload names. */
    DeviceServer.Builder locker(MqttBroker broker, int number) {
        DeviceDefinition locker = DeviceDefinition.builder()
                .records(Records.VOLATILE)
                .guarded(OPEN.name(), call -> act(number, call.payload().getLong(0)))
                .build();
        return DeviceServer.builder(locker).environment(Environment.system()).transport(broker.links());
    }

    void act(int device, long command) {
        effects.merge(device + " " + command, 1, Integer::sum);
    }

    int effects(int device, long command) {
        return effects.getOrDefault(device + " " + command, 0);
    }

    int effects() {
        return effects.values().stream().mapToInt(count -> count).sum();
    }

    static void assertEnded(Outcome outcome, Reason reason, Result result) {
        assertEquals(outcome + " " + reason, result.outcome() + " " + result.reason());
    }

    static void assertExecuted(Result result) {
        assertEnded(Outcome.EXECUTED, Reason.COMPLETED, result);
    }
}
