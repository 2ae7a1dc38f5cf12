package dev.detent.wal;

import dev.detent.chronicle.ChronicleStore;
import dev.detent.log.Durability;
import dev.detent.log.JournalOptions;
import dev.detent.log.OpenMode;
import dev.detent.testing.Jdk;
import dev.detent.wal.Journal.Status;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/** Another JVM that writes {@link Numbers} until it is killed, and prints how many are flushed. */
final class WriterProcess implements AutoCloseable {
    private final Process process;
    private final BufferedReader output;

    WriterProcess(Path folder, Durability durability, String... jvmOptions) throws IOException {
        this(List.of(), WriterProcess.class, folder, durability, jvmOptions);
    }

    /** Runs any main class, through a launcher such as {@code unshare}. */
    WriterProcess(List<String> launcher, Class<?> main, Path folder, Durability durability, String... jvmOptions)
            throws IOException {
        List<String> command = new ArrayList<>(launcher);
        command.addAll(Jdk.java(
                main,
                Stream.concat(Stream.of(Jdk.QUICK_JIT), Stream.of(jvmOptions)).toArray(String[]::new)));
        command.addAll(List.of(folder.toString(), durability.name()));
        ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
        builder.environment().remove("JAVA_TOOL_OPTIONS");
        process = builder.start();
        output = process.inputReader(StandardCharsets.UTF_8);
    }

    public static void main(String[] arguments) {
        JournalOptions options =
                JournalOptions.defaults().withSegmentBytes(64 * 1024).withDurability(Durability.valueOf(arguments[1]));
        Rig rig = new Rig(Path.of(arguments[0]), options);
        Log log = rig.open(ChronicleStore.at(rig.folder), OpenMode.OPEN_OR_CREATE);
        log.startThreads();
        while (log.status() != Status.FAILED && !System.out.checkError()) {
            rig.append(log, 7);
            rig.maintain(log);
            log.requestFlush();
            while (log.flushedSequence() < log.sequence() && log.status() != Status.FAILED) {
                LockSupport.parkNanos(10_000);
                log.commit();
            }
            System.out.println(log.flushedSequence());
        }
    }

    long pid() {
        return process.pid();
    }

    String firstLine() throws IOException {
        return output.readLine();
    }

    /** Kills the JVM that the launcher has started, and waits for its end. */
    void killWithin() {
        process.children().forEach(ProcessHandle::destroyForcibly);
        process.onExit().join();
    }

    /** Fails on any other output, such as a library's banner or warning. */
    void awaitFlushed(long records) throws IOException {
        long flushed;
        do {
            flushed = Long.parseLong(output.readLine());
        } while (flushed < records);
    }

    /** Returns the last count that the process printed since {@link #awaitFlushed}, or 0. */
    long kill() {
        process.toHandle().destroyForcibly();
        process.onExit().join();
        return output.lines()
                .filter(line -> line.matches("\\d+"))
                .mapToLong(Long::parseLong)
                .max()
                .orElse(0);
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
