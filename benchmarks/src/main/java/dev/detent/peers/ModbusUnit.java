package dev.detent.peers;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.util.HexFormat;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The least that a unit can be, in any framing, on a thread that sleeps in its reads. It confirms and counts the writes of
 * one register, and refuses reads.
 */
final class ModbusUnit implements AutoCloseable {
    /** All requests have one length, and a write's confirmation is the request itself. */
    enum Frames {
        MBAP(12, 7),
        RTU(8, 1),
        ASCII(17, 4);

        private final int length;

        /** Where the function is, or in ASCII its last digit. */
        private final int functionAt;

        Frames(int length, int functionAt) {
            this.length = length;
            this.functionAt = functionAt;
        }
    }

    private interface Service {
        void run() throws IOException;
    }

    private static final int WRITE_REGISTER = 6;
    private static final int READ_HOLDING = 3;

    private final AtomicLong writes = new AtomicLong();
    private final Frames frames;
    private final Closeable socket;
    private final int port;

    /** Serves one connection. */
    ModbusUnit(Frames frames, ServerSocket listener) {
        this.frames = frames;
        socket = listener;
        port = listener.getLocalPort();
        start(() -> serve(listener));
    }

    /** Serves datagrams. */
    ModbusUnit() throws IOException {
        DatagramChannel datagrams =
                DatagramChannel.open().bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
        frames = Frames.MBAP;
        socket = datagrams;
        port = datagrams.socket().getLocalPort();
        start(() -> serve(datagrams));
    }

    int port() {
        return port;
    }

    long writes() {
        return writes.get();
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }

    private static void start(Service service) {
        Runnable serving = () -> {
            try {
                service.run();
            } catch (IOException closed) {
                // If that is before the end, the host's commands fail.
            }
        };
        Thread thread = new Thread(serving, "device");
        thread.setDaemon(true);
        thread.start();
    }

    private void serve(ServerSocket listener) throws IOException {
        try (Socket connection = listener.accept()) {
            connection.setTcpNoDelay(true);
            InputStream in = connection.getInputStream();
            OutputStream out = connection.getOutputStream();
            byte[] request = new byte[frames.length];
            while (in.readNBytes(request, 0, request.length) == request.length) {
                out.write(replyTo(request));
            }
        }
    }

    /** Unlike a socket, a channel makes no garbage while the datagrams come from one address. */
    private void serve(DatagramChannel datagrams) throws IOException {
        ByteBuffer request = ByteBuffer.allocate(frames.length);
        while (true) {
            SocketAddress host = datagrams.receive(request.clear());
            byte[] reply = replyTo(request.array());
            datagrams.send(request.clear().put(reply).flip(), host);
        }
    }

    /** The only reads are those that get RTU and ASCII in step. */
    private byte[] replyTo(byte[] request) {
        int function = request[frames.functionAt] & 0xF;
        if (function == WRITE_REGISTER) {
            writes.incrementAndGet();
            return request;
        }
        return frames == Frames.RTU
                ? HexFormat.of().parseHex(function == READ_HOLDING ? "018302c0f1" : "018402c2c1")
                : (function == READ_HOLDING ? ":0183027A\r\n" : ":01840279\r\n").getBytes(US_ASCII);
    }
}
