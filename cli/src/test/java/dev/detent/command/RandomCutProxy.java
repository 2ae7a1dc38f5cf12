package dev.detent.command;

import dev.detent.testing.TcpProxy;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;

/** A proxy that knows nothing of frames, and cuts each connection after a random number of bytes. */
final class RandomCutProxy extends TcpProxy {
    private final AtomicInteger cuts = new AtomicInteger();
    private final int mostBytes;
    private final Random random;

    RandomCutProxy(String deviceAddress, int mostBytes, long seed) throws IOException {
        super(URI.create(deviceAddress).getPort());
        this.mostBytes = mostBytes;
        random = new Random(seed);
        open();
    }

    String address() {
        return "tcp://127.0.0.1:" + port();
    }

    int cuts() {
        return cuts.get();
    }

    @Override
    protected void carry(Socket host) throws IOException {
        Socket device = connectToServer();
        int requestBytes = random.nextInt(mostBytes);
        // Answers are about half as long as commands, so both directions get cut.
        int replyBytes = random.nextInt(mostBytes / 2);
        start(() -> pass(device, host, replyBytes));
        pass(host, device, requestBytes);
    }

    private void pass(Socket from, Socket to, int bytes) throws IOException {
        try (from;
                to) {
            byte[] buffer = new byte[8192];
            for (int left = bytes; left > 0; ) {
                int length = from.getInputStream().read(buffer, 0, Math.min(left, buffer.length));
                if (length < 0) {
                    return;
                }
                to.getOutputStream().write(buffer, 0, length);
                left -= length;
            }
            cuts.incrementAndGet();
        }
    }
}
