package dev.detent.command;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.detent.testing.Jdk;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** The command in a process of its own, started from the test's class path. Closing kills it. */
final class Child implements AutoCloseable {
    private static final long PATIENCE_NS = TimeUnit.MINUTES.toNanos(15);

    private final Process process;
    private final ByteArrayOutputStream out = new ByteArrayOutputStream();
    private final ByteArrayOutputStream err = new ByteArrayOutputStream();
    private final List<Thread> readers;

    private Child(Process process) {
        this.process = process;
        readers = List.of(copy(process.getInputStream(), out), copy(process.getErrorStream(), err));
    }

    static Child start(Object... args) {
        return startThrough(List.of(), args);
    }

    /** Starts it through a launcher such as {@code setpriv}. */
    static Child startThrough(List<String> launcher, Object... args) {
        List<String> command = new ArrayList<>(launcher);
        command.addAll(Jdk.java(Main.class, Jdk.QUICK_JIT, "-XX:-UsePerfData", "-Xmx128m"));
        command.addAll(List.of(Cli.words(args)));
        try {
            return new Child(new ProcessBuilder(command).start());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Runs a command to its end. */
    static Cli.Run run(Object... args) {
        try (Child child = start(args)) {
            return child.await();
        }
    }

    Process process() {
        return process;
    }

    /** Waits for a whole line of standard output that starts so, and returns the rest of it. */
    String awaitLine(String prefix) {
        long startNs = System.nanoTime();
        while (true) {
            boolean ended = readers.stream().noneMatch(Thread::isAlive);
            String text = out.toString(UTF_8);
            Optional<String> found = text.substring(0, text.lastIndexOf('\n') + 1)
                    .lines()
                    .filter(line -> line.startsWith(prefix))
                    .findFirst();
            if (found.isPresent()) {
                return found.get().substring(prefix.length());
            }
            if (ended || System.nanoTime() - startNs > PATIENCE_NS) {
                throw new AssertionError("no line starts with '" + prefix + "': " + text + err.toString(UTF_8));
            }
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(5));
        }
    }

    Cli.Run await() {
        try {
            if (!process.waitFor(PATIENCE_NS, TimeUnit.NANOSECONDS)) {
                throw new AssertionError("the command did not end: " + err.toString(UTF_8));
            }
            for (Thread reader : readers) {
                reader.join();
            }
            return new Cli.Run(process.exitValue(), out.toString(UTF_8), err.toString(UTF_8));
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    /** Sends SIGTERM, and waits. */
    Cli.Run terminate() {
        process.toHandle().destroy();
        return await();
    }

    /** Sends SIGKILL, and waits. */
    Cli.Run kill() {
        process.toHandle().destroyForcibly();
        return await();
    }

    @Override
    public void close() {
        kill();
    }

    private static Thread copy(InputStream from, ByteArrayOutputStream to) {
        Thread thread = new Thread(() -> {
            try (from) {
                from.transferTo(to);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
        thread.setDaemon(true);
        thread.start();
        return thread;
    }
}
