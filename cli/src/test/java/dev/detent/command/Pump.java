package dev.detent.command;

import static dev.detent.testing.Waiting.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** {@code detent device} on a thread of this process, with its files and a host's journal in one folder. */
final class Pump implements AutoCloseable {
    final String address;

    private final Path folder;
    private final Console console;
    private final CompletableFuture<Integer> status;

    Pump(Path folder, Object... options) {
        this.folder = folder;
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        ByteArrayOutputStream err = new ByteArrayOutputStream();
        console = new Console(InputStream.nullInputStream(), out, err);
        String[] words = Cli.words(command(folder, options));
        status = CompletableFuture.supplyAsync(() -> Main.run(console, words), task -> new Thread(task).start());
        await(() -> status.isDone() || out.size() > 0);
        assertFalse(status.isDone(), err.toString(UTF_8));
        address = out.toString(UTF_8).strip().substring("listening ".length());
    }

    static Object[] command(Path folder, Object... options) {
        Object[] fixed = {
            "device",
            "--listen",
            "tcp://127.0.0.1:0",
            "--dir",
            folder.resolve("device"),
            "--effects",
            folder.resolve("effects")
        };
        return join(fixed, options);
    }

    /** The words of a command for the folder's host, which is patient with a loaded machine unless told otherwise. */
    static Object[] hostCommand(String name, Path folder, String address, Object... rest) {
        Object[] fixed = {name, "--to", address, "--journal", folder.resolve("host"), "--moved", "--json"};
        return List.of(rest).contains("--deadline") ? join(fixed, rest) : join(join(fixed, "--deadline", "60s"), rest);
    }

    static List<String> effectsIn(Path folder) {
        try {
            return Files.readAllLines(folder.resolve("effects"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static Object[] join(Object[] first, Object... second) {
        return Stream.concat(Stream.of(first), Stream.of(second)).toArray();
    }

    Object[] sendCommand(Object... rest) {
        return hostCommand("send", folder, address, rest);
    }

    Cli.Run send(Object... rest) {
        return Cli.run(sendCommand(rest));
    }

    /** For a device that loses frames. A short deadline can pass before anything is sent, and then this tries again. */
    Cli.Run sendUntilUnknown(Object... rest) {
        Cli.Run run;
        do {
            run = send(join(new Object[] {"--deadline", "200ms"}, rest));
        } while (run.status() == ExitStatus.NOT_EXECUTED);
        assertEquals(ExitStatus.UNKNOWN, run.status(), run.toString());
        return run;
    }

    /** Leaves a key UNKNOWN after it has run, by killing its host while the device keeps its reply. */
    static void dispenseUnheard(Path folder, String key, long number) {
        try (Pump mute = new Pump(folder, "--fault", "drop-reply=1");
                Child host = Child.start(mute.sendCommand("--key", key, "dispense", number))) {
            await(() -> mute.effects().contains("dispense " + number));
            host.kill();
        }
    }

    Cli.Run reconcile() {
        return Cli.run(hostCommand("reconcile", folder, address));
    }

    List<String> effects() {
        return effectsIn(folder);
    }

    @Override
    public void close() {
        console.requestStop();
        assertEquals(0, status.join());
    }
}
