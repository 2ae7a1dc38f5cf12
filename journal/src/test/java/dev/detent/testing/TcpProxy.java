package dev.detent.testing;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.agrona.CloseHelper;

/** Stands between clients and a server on loopback. A subclass says what becomes of each connection. */
public abstract class TcpProxy implements AutoCloseable {
    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

    /** Work on sockets, which may end because one of them was closed. */
    protected interface Task {
        void run() throws IOException;
    }

    private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
    private final int serverPort;
    private final int port = Ports.freePort();
    private ServerSocket listener;
    private Thread acceptor;

    protected TcpProxy(int serverPort) {
        this.serverPort = serverPort;
    }

    /** Runs on a thread of its own. The client's socket is closed when it returns. */
    protected abstract void carry(Socket client) throws IOException;

    public final int port() {
        return port;
    }

    /** Begins to listen, also again after {@link #close}. */
    public final void open() throws IOException {
        ServerSocket opened = new ServerSocket();
        opened.setReuseAddress(true);
        opened.bind(new InetSocketAddress(LOOPBACK, port));
        listener = opened;
        acceptor = start(() -> {
            while (!opened.isClosed()) {
                Socket client = track(opened.accept());
                start(() -> {
                    try (client) {
                        client.setTcpNoDelay(true);
                        carry(client);
                    }
                });
            }
        });
    }

    @Override
    public void close() {
        CloseHelper.quietClose(listener);
        join(acceptor);
        cutConnections();
    }

    protected final Socket connectToServer() throws IOException {
        Socket server = track(new Socket(LOOPBACK, serverPort));
        server.setTcpNoDelay(true);
        return server;
    }

    protected final void cutConnections() {
        CloseHelper.quietCloseAll(sockets);
    }

    protected static Thread start(Task task) {
        Thread thread = new Thread(() -> {
            try {
                task.run();
            } catch (IOException closed) {
                // The peer sees its connection end.
            }
        });
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    protected static void join(Thread thread) {
        try {
            thread.join();
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    private Socket track(Socket socket) {
        sockets.removeIf(Socket::isClosed);
        sockets.add(socket);
        return socket;
    }
}
