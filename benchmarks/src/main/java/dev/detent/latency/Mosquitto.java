package dev.detent.latency;

import dev.detent.mqtt.MqttBroker;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** Debian's MQTT broker on loopback, in a process of its own. */
final class Mosquitto implements AutoCloseable {
    private static final String SETTINGS = """
            user %s
            listener %d 127.0.0.1
            allow_anonymous true
            set_tcp_nodelay true
            log_dest none
            """;

    private final List<MqttBroker> connections = new ArrayList<>();
    private final Process process;
    private final int port;

    Mosquitto(Path folder) throws IOException {
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        Path settings = Files.writeString(
                folder.resolve("mosquitto.conf"), SETTINGS.formatted(System.getProperty("user.name"), port));
        process = new ProcessBuilder("/usr/sbin/mosquitto", "-c", settings.toString()).start();
        Runtime.getRuntime().addShutdownHook(new Thread(process::destroy));
        while (!isListening()) {
            if (!process.isAlive()) {
                throw new IOException("mosquitto ended with status " + process.exitValue());
            }
            LockSupport.parkNanos(1_000_000);
        }
    }

    private boolean isListening() {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            return socket.isConnected();
        } catch (IOException notYet) {
            return false;
        }
    }

    int port() {
        return port;
    }

    /** A connection for one side, which is closed with this. */
    MqttBroker connect() {
        MqttBroker connection = MqttBroker.at("mqtt://127.0.0.1:" + port).build();
        connections.add(connection);
        return connection;
    }

    @Override
    public void close() {
        connections.forEach(MqttBroker::close);
        process.destroy();
    }
}
