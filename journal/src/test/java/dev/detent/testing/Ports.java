package dev.detent.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.concurrent.ThreadLocalRandom;

/** Ports on loopback, for a server that cannot pick its own or has to come back at the same one. */
public final class Ports {
    private static final int TRIES = 10;

    private Ports() {}

    /** It is below the ports that the system hands out, so that no connection is given it while the server is down. */
    public static int freePort() {
        for (int tried = 1; ; tried++) {
            int port = ThreadLocalRandom.current().nextInt(20_000, 32_000);
            try (ServerSocket socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
                return socket.getLocalPort();
            } catch (IOException taken) {
                if (tried == TRIES) {
                    throw new UncheckedIOException(taken);
                }
            }
        }
    }
}
