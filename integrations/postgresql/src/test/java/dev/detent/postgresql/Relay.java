package dev.detent.postgresql;

import static dev.detent.testing.Waiting.await;

import dev.detent.testing.TcpProxy;
import java.io.IOException;
import java.net.Socket;

/** A network between a client and a server on loopback, which can break loudly or silently. */
final class Relay extends TcpProxy {
    enum State {
        OPEN,
        /** Connections are closed. */
        CUT,
        /** Bytes are held back, and arrive late once it is open again. */
        SILENT
    }

    private volatile State state = State.OPEN;

    Relay(int serverPort) throws IOException {
        super(serverPort);
        open();
    }

    void set(State next) {
        state = next;
        if (next == State.CUT) {
            cutConnections();
        }
    }

    @Override
    public void close() {
        state = State.CUT;
        super.close();
    }

    @Override
    protected void carry(Socket client) throws IOException {
        Socket server = connectToServer();
        start(() -> pass(server, client));
        pass(client, server);
    }

    private void pass(Socket from, Socket to) throws IOException {
        try (from;
                to) {
            byte[] bytes = new byte[16 * 1024];
            for (int length;
                    state != State.CUT && (length = from.getInputStream().read(bytes)) > 0; ) {
                await(() -> state != State.SILENT);
                to.getOutputStream().write(bytes, 0, length);
            }
        }
    }
}
