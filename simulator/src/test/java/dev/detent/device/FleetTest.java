package dev.detent.device;

import static dev.detent.device.SimulatedDevice.PULSE;
import static dev.detent.testing.Waiting.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.CommandStream;
import dev.detent.Detent;
import dev.detent.Device;
import dev.detent.api.DeviceState;
import dev.detent.api.Outcome;
import dev.detent.api.Payload;
import dev.detent.api.Result;
import dev.detent.handler.Records;
import dev.detent.health.Counter;
import dev.detent.testing.Jdk;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * A fleet in another process dials one real host over loopback, and loses all its connections while commands flow. Each
 * pulse carries its key as its number, and a key says which device it is for. More devices with -Ddetent.devices=10000.
 */
@Tag("system")
class FleetTest {
    private static final int DEVICES = Integer.getInteger("detent.devices", 500);
    private static final int OUTAGES = 2;
    private static final int IN_FLIGHT = 128;

    @TempDir
    Path folder;

    private final List<CommandStream> streams = new ArrayList<>();
    private final Map<Long, Outcome> outcomes = new HashMap<>();
    private final Set<String> served = new HashSet<>();
    private final List<Long> toSubmitAgain = new ArrayList<>();
    private Detent host;
    private long nextKey;
    private int live;

    /** The other process. Each line of its input is an outage, and it ends with its input. */
    public static void main(String[] args) throws IOException {
        try (PrintWriter effects = new PrintWriter(args[2], UTF_8);
                SimulatedFleet fleet = new SimulatedFleet(
                        args[0],
                        IntStream.range(0, Integer.parseInt(args[1]))
                                .mapToObj(FleetTest::name)
                                .toList(),
                        name -> SimulatedDevice.builder((operation, number) -> effects.println(name + " " + number))
                                .records(Records.VOLATILE)
                                .build())) {
            new BufferedReader(new InputStreamReader(System.in, UTF_8)).lines().forEach(line -> fleet.cutAll());
        }
    }

    private static String name(long key) {
        return "locker-" + key % DEVICES;
    }

    @Test
    @Timeout(600)
    void noEffectIsDoubledOrLandsOnAnotherDevice() throws Exception {
        Path effects = folder.resolve("effects");
        try (Detent opened = Detent.create(folder.resolve("journal"))) {
            host = opened;
            String address = host.listen("tcp://127.0.0.1:0", name -> name.startsWith("locker-"))
                    .address();
            Process fleet = startFleet(address, effects);
            try (PrintWriter outages = new PrintWriter(fleet.outputWriter(UTF_8), true)) {
                await("all to be admitted", () -> host.counter(Counter.CONNECTS) >= DEVICES);
                List<Device> devices = IntStream.range(0, DEVICES)
                        .mapToObj(i -> host.device(name(i)))
                        .toList();
                devices.forEach(device -> streams.add(device.stream("doors")));
                flowUntilAllAreServed();
                for (int i = 0; i < OUTAGES; i++) {
                    long disconnects = host.counter(Counter.DISCONNECTS);
                    outages.println();
                    await(
                            "all to be cut off",
                            () -> flow() && host.counter(Counter.DISCONNECTS) >= disconnects + DEVICES);
                    flowUntilAllAreServed();
                }
                await("all to be settled", () -> hear() && live == 0 && !outcomes.containsValue(Outcome.UNKNOWN));
                assertTrue(devices.stream().allMatch(device -> device.state() == DeviceState.CONNECTED));
            } finally {
                fleet.onExit().completeOnTimeout(fleet, 30, TimeUnit.SECONDS).join();
                fleet.destroyForcibly();
            }
        }
        judge(Files.readAllLines(effects));
    }

    private void judge(List<String> effects) {
        Map<Long, String> ranOn = new HashMap<>();
        for (String effect : effects) {
            String[] words = effect.split(" ", -1);
            long key = Long.parseLong(words[1]);
            assertEquals(name(key), words[0], "key " + key + " ran on another device");
            assertNull(ranOn.put(key, words[0]), "key " + key + " ran twice");
        }
        outcomes.forEach((key, outcome) ->
                assertEquals(outcome == Outcome.EXECUTED, ranOn.remove(key) != null, "key " + key + " is " + outcome));
        assertEquals(Map.of(), ranOn, "ran without an outcome");
        assertFalse(effects.size() < (OUTAGES + 1) * DEVICES);
        System.out.println(DEVICES + " devices, " + outcomes.size() + " keys, " + effects.size() + " effects, "
                + host.counter(Counter.UNKNOWN) + " unknown at first, " + host.counter(Counter.QUESTIONS)
                + " questions");
    }

    private void flowUntilAllAreServed() {
        served.clear();
        await("every device to run a command", () -> flow() && served.size() == DEVICES);
    }

    /** Deadlines are short, so that an outage leaves unknowns. Whatever did not end EXECUTED is submitted again. */
    private boolean flow() {
        while (live < IN_FLIGHT) {
            long key = toSubmitAgain.isEmpty() ? nextKey++ : toSubmitAgain.remove(0);
            long deadlineNs = host.nowNs() + 200_000_000;
            CommandStream stream = streams.get((int) (key % DEVICES));
            if (stream.submit(PULSE, key, new UnsafeBuffer(Payload.of(key)), 0, Long.BYTES, deadlineNs) < 0) {
                break;
            }
            live++;
        }
        return hear();
    }

    private boolean hear() {
        host.poll(result -> {
            live--;
            note(result);
            if (result.outcome() != Outcome.EXECUTED) {
                toSubmitAgain.add(result.keyNumber());
            }
        });
        if (live == 0) {
            host.pollResolutions(this::note);
        }
        return true;
    }

    private void note(Result result) {
        Outcome before = outcomes.put(result.keyNumber(), result.outcome());
        assertTrue(before != Outcome.EXECUTED || result.outcome() == before, () -> result + " had run");
        if (result.succeeded()) {
            served.add(result.device());
        }
    }

    private static Process startFleet(String address, Path effects) throws IOException {
        List<String> command = Jdk.java(FleetTest.class, "-Ddetent.devices=" + DEVICES);
        command.addAll(List.of(address, "" + DEVICES, effects.toString()));
        return new ProcessBuilder(command)
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
    }
}
