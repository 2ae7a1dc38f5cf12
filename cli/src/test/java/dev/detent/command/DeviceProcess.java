package dev.detent.command;

import static dev.detent.testing.Ports.freePort;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A device in a process of its own, which comes back at the same address, with a host's journal and a world. */
final class DeviceProcess implements AutoCloseable {
    Path hostJournal;
    Path deviceJournal;
    List<String> hostOptions = List.of();
    List<String> deviceOptions = List.of();
    Child device;

    private final Path effects;
    private final String address = "tcp://127.0.0.1:" + freePort();

    DeviceProcess(Path temp) {
        hostJournal = temp.resolve("host");
        deviceJournal = temp.resolve("device");
        effects = temp.resolve("effects");
    }

    /** Starts the device, without waiting for it. */
    void launchDevice(String... options) {
        device = Child.start(Stream.of(
                        List.of("device", "--listen", address, "--dir", deviceJournal, "--effects", effects),
                        deviceOptions,
                        List.of(options))
                .flatMap(List::stream)
                .toArray());
    }

    void startDevice(String... options) {
        launchDevice(options);
        device.awaitLine("listening");
    }

    /** The words of a host's command. Its deadline is long, so that no outcome depends on the machine's speed. */
    Object[] host(String command, Object... rest) {
        return Stream.of(
                        List.of(command, "--to", address, "--journal", hostJournal, "--deadline", "100s", "--json"),
                        hostOptions,
                        Arrays.asList(rest))
                .flatMap(List::stream)
                .toArray();
    }

    long register() {
        Cli.Run run = Cli.run(host("send", "get"));
        assertEquals(0, run.status(), run::toString);
        return run.json().get(0).get("value").asLong();
    }

    /** How often the world has seen each number. */
    Map<Long, Long> effects() throws IOException {
        String text = Files.readString(effects);
        return text.substring(0, text.lastIndexOf('\n') + 1)
                .lines()
                .map(line -> Long.parseLong(line.substring(line.indexOf(' ') + 1)))
                .collect(Collectors.groupingBy(Function.identity(), Collectors.counting()));
    }

    long effectsBytes() throws IOException {
        return Files.size(effects);
    }

    @Override
    public void close() {
        if (device != null) {
            device.close();
        }
    }
}
