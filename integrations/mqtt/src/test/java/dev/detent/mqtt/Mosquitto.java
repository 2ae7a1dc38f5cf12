package dev.detent.mqtt;

import static dev.detent.testing.Ports.freePort;
import static dev.detent.testing.Waiting.await;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;

/** Debian's broker, on loopback. */
final class Mosquitto implements AutoCloseable {
    final int port;
    private final Path folder;
    private Process process;

    Mosquitto(Path folder, String settings) throws IOException {
        this.folder = folder;
        port = freePort();
        String user = System.getProperty("user.name");
        Files.writeString(
                folder.resolve("mosquitto.conf"),
                "user " + user + "\nset_tcp_nodelay true\nlistener " + port + " 127.0.0.1\n" + settings + "\n");
        start();
    }

    String address() {
        return "mqtt://127.0.0.1:" + port;
    }

    void start() throws IOException {
        process = new ProcessBuilder("/usr/sbin/mosquitto", "-c", "mosquitto.conf")
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(
                        ProcessBuilder.Redirect.appendTo(folder.resolve("log").toFile()))
                .start();
        await(this::isListening);
    }

    private boolean isListening() {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            return socket.isConnected();
        } catch (IOException notYet) {
            return false;
        }
    }

    String log() {
        try {
            return Files.readString(folder.resolve("log"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** While it is frozen, it reads nothing and its connections stay open. */
    void freeze(boolean frozen) throws Exception {
        run(folder, "sh", "-c", (frozen ? "kill -STOP " : "kill -CONT ") + process.pid());
    }

    static void run(Path folder, String... command) throws Exception {
        assertEquals(
                0,
                new ProcessBuilder(command).directory(folder.toFile()).start().waitFor());
    }

    void kill() {
        process.destroyForcibly().onExit().join();
    }

    @Override
    public void close() {
        kill();
    }
}
