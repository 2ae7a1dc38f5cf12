package dev.detent.restart;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.detent.CommandStream;
import dev.detent.Detent;
import dev.detent.DeviceServer;
import dev.detent.api.Key;
import dev.detent.api.Operation;
import dev.detent.api.OutcomeHandler;
import dev.detent.api.Settings;
import dev.detent.handler.DeviceDefinition;
import dev.detent.log.OpenMode;
import dev.detent.testing.Jdk;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/**
 * Prints what a restart after a crash costs, with a short history and a long one. The time depends on how far into a
 * segment the crash came, so each history is crashed at the same five distances from the previous start.
 */
@EnabledIfSystemProperty(named = "detent.restartCost", matches = "true", disabledReason = "a measurement, of minutes")
class RestartCostTest {
    private static final Operation ADD = Operation.once("add");
    private static final Duration PATIENCE = Duration.ofMinutes(1);
    private static final int CRASHES = 5;
    private static final long BETWEEN_CRASHES = 40_000;

    @TempDir
    Path temp;

    @Test
    @Timeout(value = 1, unit = TimeUnit.HOURS)
    void aRestartFindsEveryCommand() throws IOException {
        long commands = 0;
        for (long history : new long[] {1_000_000, 10_000_000}) {
            for (int crash = 0; crash < CRASHES; crash++) {
                // The first fill goes most of the way, so that the measured ones are alike in both histories.
                long step = crash == 0 ? 1_000_000 : 400_000 + crash * BETWEEN_CRASHES;
                if (crash == 0 && history > commands + step) {
                    run("fill", commands, history - step);
                    commands = history - step;
                }
                assertEquals(String.valueOf(commands + step), run("fill", commands, commands + step));
                commands += step;
                System.out.printf(
                        "%,11d commands: host %s; device %s%n", commands, run("host", 0, 0), run("device", 0, 0));
            }
        }
    }

    /** Ids take no room in memory, and the first of them is still known at the end. */
    @Test
    @Timeout(value = 1, unit = TimeUnit.HOURS)
    void aRestartKnowsEveryTextKey() throws IOException {
        long ids = 0;
        for (long history : new long[] {100_000, Long.getLong("detent.ids", 10_000_000)}) {
            for (int crash = 0; crash < CRASHES; crash++) {
                long to = history + crash * BETWEEN_CRASHES / 4;
                assertEquals(String.valueOf(to), run("text", ids, to));
                ids = to;
                System.out.printf(
                        "%,11d ids: host %s; index %d bytes an id%n", ids, run("host", 0, 0), indexBytes() / ids);
            }
        }
        assertEquals("1000", run("text", 0, 1000), "the stored result of the thousandth id");
        assertEquals(String.valueOf(ids + 1), run("text", ids, ids + 1), "the device's count");
    }

    private long indexBytes() throws IOException {
        try (Stream<Path> files = Files.list(temp.resolve("host"))) {
            return files.filter(file -> file.getFileName().toString().matches("index-[\\d-]+"))
                    .mapToLong(file -> file.toFile().length())
                    .sum();
        }
    }

    private String run(String task, long from, long to) throws IOException {
        List<String> command = Jdk.java(Task.class);
        command.addAll(List.of(task, temp.toString(), Long.toString(from), Long.toString(to)));
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8).strip();
        assertEquals(0, process.onExit().join().exitValue(), output);
        return output;
    }

    /** One process, with the default journal. It ends as a crash would. */
    static final class Task {
        private static long done;
        private static long register;

        private Task() {}

        public static void main(String[] args) {
            try {
                Path temp = Path.of(args[1]);
                System.out.println(
                        switch (args[0]) {
                            case "fill", "text" ->
                                fill(temp, args[0].equals("text"), Long.parseLong(args[2]), Long.parseLong(args[3]));
                            case "host" -> measure(() -> Detent.open(temp.resolve("host")));
                            default -> measure(() -> serve(temp));
                        });
                Runtime.getRuntime().halt(0);
            } catch (IOException | RuntimeException e) {
                System.out.println(e);
                Runtime.getRuntime().halt(1);
            }
        }

        private static DeviceServer serve(Path temp) {
            DeviceDefinition counter = DeviceDefinition.builder()
                    .atomic(ADD.name(), call -> {
                        call.state().putLong(0, call.state().getLong(0) + 1);
                        call.result(call.state().getLong(0));
                    })
                    .build();
            return DeviceServer.builder(counter)
                    .journal(temp.resolve("device"), OpenMode.OPEN_OR_CREATE)
                    .listen("local:counter");
        }

        /** Returns the device's count of all the commands that it has ever run. */
        private static long fill(Path temp, boolean text, long from, long to) {
            String address = serve(temp).address();
            Detent host = Detent.builder()
                    .settings(Settings.builder()
                            .startWithin(PATIENCE)
                            .heartbeat(Duration.ofSeconds(1), PATIENCE)
                            .build())
                    .open(temp.resolve("host"), OpenMode.OPEN_OR_CREATE);
            CommandStream stream = host.device("counter", address).stream("adds");
            host.pollResolutions(redelivered -> {});
            UnsafeBuffer payload = new UnsafeBuffer(new byte[32]);
            OutcomeHandler count = result -> {
                if (!result.succeeded()) {
                    throw new IllegalStateException(result.toString());
                }
                register = result.bytes().getLong(0);
                done++;
            };
            for (long key = from; from + done < to; ) {
                long deadlineNs = host.nowNs() + PATIENCE.toNanos();
                while (key < to
                        && stream.submit(ADD, keyOf(key, text), payload, 0, payload.capacity(), deadlineNs) > 0) {
                    key++;
                }
                if (host.poll(count) == 0) {
                    LockSupport.parkNanos(50_000);
                }
            }
            return register;
        }

        private static Key keyOf(long number, boolean text) {
            return text ? Key.text(new UUID(number * 0x9E3779B97F4A7C15L, number).toString()) : Key.of(number);
        }

        private static String measure(Runnable open) throws IOException {
            ThreadMXBean threads = ManagementFactory.getThreadMXBean();
            long startCpuNs = threads.getCurrentThreadCpuTime();
            long startNs = System.nanoTime();
            open.run();
            long millis = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - startNs);
            long cpuMillis = TimeUnit.NANOSECONDS.toMillis(threads.getCurrentThreadCpuTime() - startCpuNs);
            String peak;
            try (Stream<String> status = Files.lines(Path.of("/proc/self/status"))) {
                peak = status.filter(line -> line.startsWith("VmHWM"))
                        .findFirst()
                        .orElseThrow();
            }
            ManagementFactory.getMemoryMXBean().gc();
            long heap = ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
            return "%d ms (CPU %d), heap %.1f MiB, peak resident %d MiB"
                    .formatted(millis, cpuMillis, heap / 1048576.0, Long.parseLong(peak.replaceAll("\\D", "")) / 1024);
        }
    }
}
