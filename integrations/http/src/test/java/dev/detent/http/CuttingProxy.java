package dev.detent.http;

import dev.detent.testing.TcpProxy;
import java.io.IOException;
import java.net.Socket;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Supplier;

/** Passes TCP on, and does to each connection that carries a request what the test has chosen. */
final class CuttingProxy extends TcpProxy {
    enum Cut {
        NONE,
        BEFORE_THE_REQUEST,
        BEFORE_THE_REPLY,
        WITHIN_THE_REPLY,
        /** The reply is swallowed, and the connection stays open. */
        SILENCE
    }

    final Queue<Cut> next = new ConcurrentLinkedQueue<>();
    volatile Supplier<Cut> otherwise = () -> Cut.NONE;

    CuttingProxy(int serverPort) throws IOException {
        super(serverPort);
        open();
    }

    @Override
    protected void carry(Socket client) throws IOException {
        int first = client.getInputStream().read();
        if (first < 0) {
            return;
        }
        Cut chosen = next.poll();
        Cut cut = chosen != null ? chosen : otherwise.get();
        if (cut == Cut.BEFORE_THE_REQUEST) {
            return;
        }
        try (Socket server = connectToServer()) {
            server.getOutputStream().write(first);
            Thread upstream = start(() -> client.getInputStream().transferTo(server.getOutputStream()));
            switch (cut) {
                case BEFORE_THE_REPLY -> server.getInputStream().read();
                case WITHIN_THE_REPLY -> {
                    byte[] reply = server.getInputStream().readAllBytes();
                    client.getOutputStream().write(reply, 0, reply.length - 1);
                }
                case SILENCE -> join(upstream);
                default -> server.getInputStream().transferTo(client.getOutputStream());
            }
        }
    }
}
