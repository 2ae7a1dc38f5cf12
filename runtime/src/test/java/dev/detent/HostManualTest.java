package dev.detent;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.api.Key;
import dev.detent.api.Operation;
import dev.detent.api.Outcome;
import dev.detent.api.Settings;
import dev.detent.handler.DeviceDefinition;
import dev.detent.handler.Records;
import dev.detent.log.JournalOptions;
import dev.detent.testing.Waiting;
import java.io.IOException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Holds the pages on commands, outcomes, text keys and configuration to the code. */
class HostManualTest {
    private static final Map<String, Long> UNITS =
            Map.of("ms", 1L, "s", 1000L, "days", Duration.ofDays(1).toMillis(), "MiB", 1L << 20, "GiB", 1L << 30);

    @TempDir
    Path folder;

    @Test
    void aSetpointReachesThePumpAndItsOutcomeTheDisplay() throws Exception {
        List<Long> speeds = new CopyOnWriteArrayList<>();
        List<Outcome> shown = new ArrayList<>();
        DeviceDefinition pump = DeviceDefinition.builder()
                .records(Records.VOLATILE)
                .repeatable("set-speed", call -> speeds.add(call.payload().getLong(0)))
                .build();
        try (DeviceServer server = DeviceServer.builder(pump).listen("local:" + folder.getFileName());
                Detent detent = Detent.create(folder.resolve("host"))) {
            Runnable pollAgain = ManualSample.of("commands.md", "speeds.submit")
                    .replacing("display.show", "display.accept")
                    .run(
                            folder,
                            "Detent detent, Device pump, Consumer<Outcome> display",
                            "(Runnable) () -> detent.poll(outcomes)",
                            detent,
                            detent.device("pump", server.address()),
                            (Consumer<Outcome>) shown::add);
            while (shown.isEmpty()) {
                pollAgain.run();
            }
        }
        assertEquals(List.of(Outcome.EXECUTED), shown);
        assertEquals(List.of(1500L), speeds);
    }

    @Test
    void anOrderIsRecordedAsUnknownAndThenAsItsResolutionSays() throws Exception {
        Map<String, Outcome> orders = new ConcurrentHashMap<>();
        DeviceDefinition pump = DeviceDefinition.builder()
                .records(Records.VOLATILE)
                .guarded("dispense", call -> call.finishLater().abandon())
                .build();
        try (DeviceServer server = DeviceServer.builder(pump).listen("local:" + folder.getFileName());
                Detent detent = Detent.create(folder.resolve("host"))) {
            CommandStream doses = detent.device("pump", server.address()).stream("doses");
            String given = "Detent detent, CommandStream doses, Operation DISPENSE, Map<String, Outcome> orders";
            Object[] arguments = {detent, doses, Operation.once("dispense"), orders};
            ManualSample.of("text-keys.md", "Key.text")
                    .replacing("orders.record", "orders.put")
                    .run(folder, given, "null", arguments);
            assertEquals(Map.of("ORD-2027-A7", Outcome.UNKNOWN), orders);

            ManualSample.of("outcomes.md", "onResolution")
                    .replacing("orders.record(result.key()", "orders.put(result.key().text()")
                    .run(folder, given, "null", arguments);
            doses.resolve(Key.text("ORD-2027-A7"), Outcome.EXECUTED, "the cup is full");
            Waiting.await(() -> orders.get("ORD-2027-A7") == Outcome.EXECUTED);
        }
    }

    @Test
    void bothSamplesOpenAJournal() throws Exception {
        for (String words : List.of("maxPayload", "warmUp")) {
            Detent detent = ManualSample.of("configuration.md", words)
                    .replacing("ofSeconds(3)", "ofMillis(3)")
                    .run(folder, "Path folder", "detent", folder.resolve(words));
            detent.close();
            assertTrue(detent.created());
        }
    }

    @Test
    void everySettingOfAHostIsListedWithItsDefault() throws IOException {
        Settings host = Settings.defaults();
        Map<String, List<Long>> stated = defaultsIn("A host's limits", "A device's limits");
        assertEquals(
                Stream.of(Settings.Builder.class.getDeclaredMethods())
                        .filter(method -> Modifier.isPublic(method.getModifiers()))
                        .map(Method::getName)
                        .filter(name -> !Set.of("build", "journal").contains(name))
                        .collect(Collectors.toSet()),
                stated.keySet());
        check(stated, "liveCommands", host.liveCommands(), host.liveCommandsPerStream());
        check(stated, "maxPayload", host.maxPayload());
        check(stated, "keysPerStream", host.keysPerStream());
        check(stated, "devices", host.maxDevices(), host.streamsPerDevice());
        check(stated, "listedDevices", host.listedDevices());
        check(stated, "closeWithin", host.closeWithin());
        check(stated, "startWithin", host.startWithin());
        check(stated, "heartbeat", host.heartbeat(), host.silence());
        check(stated, "driftPpm", host.driftPpm());
        check(
                stated,
                "attempts",
                host.attempts().tries(),
                host.attempts().shortest(),
                host.attempts().longest());
        check(stated, "extraWork", host.extraWorkPercent(), host.extraWorkPerSecond(), host.extraWorkBurst());
        check(
                stated,
                "redial",
                host.redial().tries(),
                host.redial().shortest(),
                host.redial().longest());
        check(stated, "stall", host.stallAfter(), host.stallReconnects());
    }

    @Test
    void theDefaultsOfDevicesAndJournalsAreAsStated() throws IOException, ReflectiveOperationException {
        DeviceDefinition device =
                DeviceDefinition.builder().read("get", call -> {}).build();
        Map<String, List<Long>> stated = defaultsIn("A device's limits", "Fixed limits");
        for (var component : DeviceDefinition.class.getRecordComponents()) {
            if (component.getType() == int.class) {
                check(stated, component.getName(), component.getAccessor().invoke(device));
            }
        }
        JournalOptions journal = JournalOptions.defaults();
        check(stated, "withSegmentBytes", journal.segmentBytes());
        check(stated, "withRetention", journal.retentionBytes(), journal.retentionAge());
    }

    private static void check(Map<String, List<Long>> stated, String setting, Object... defaults) {
        List<Long> numbers = Stream.of(defaults)
                .map(value -> value instanceof Duration time ? time.toMillis() : ((Number) value).longValue())
                .toList();
        assertEquals(numbers, stated.get(setting), setting);
    }

    /** The numbers in the second column of each row between two headings, in bytes and milliseconds. */
    private static Map<String, List<Long>> defaultsIn(String from, String to) throws IOException {
        String page = Files.readString(Path.of("../docs/configuration.md"));
        return Pattern.compile("(?m)^\\| `(\\w+)` \\|([^|]+)")
                .matcher(page.substring(page.indexOf("## " + from), page.indexOf("## " + to)))
                .results()
                .collect(Collectors.toMap(row -> row.group(1), row -> numbersIn(row.group(2))));
    }

    private static List<Long> numbersIn(String text) {
        return Pattern.compile("(\\d+) ?(\\w*)")
                .matcher(text.replaceAll("(?<=\\d),(?=\\d)", ""))
                .results()
                .map(number -> Long.parseLong(number.group(1)) * UNITS.getOrDefault(number.group(2), 1L))
                .toList();
    }
}
