package dev.detent.http;

import dev.detent.limits.Limits;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;
import org.agrona.CloseHelper;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.HttpEntity;
import org.apache.hc.core5.http.HttpException;
import org.apache.hc.core5.http.config.Http1Config;
import org.apache.hc.core5.http.impl.io.DefaultBHttpClientConnection;
import org.apache.hc.core5.http.impl.io.DefaultHttpResponseParser;
import org.apache.hc.core5.http.impl.io.HttpRequestExecutor;
import org.apache.hc.core5.http.io.HttpMessageParser;
import org.apache.hc.core5.http.io.SessionInputBuffer;
import org.apache.hc.core5.http.protocol.HttpCoreContext;
import org.jspecify.annotations.Nullable;

/** One connection. Nothing of a request has left before {@link #exchange}, which writes it exactly once. */
final class HttpSocket implements AutoCloseable {
    /** The body is cut after one byte more than a result can hold. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Response(int status, byte[] body) {
        boolean isCut() {
            return body.length > Limits.MAX_BYTES;
        }
    }

    private static final int CONNECT_TIMEOUT_MS = 3000;

    /** The library makes three buffers for each connection, and by default each request has a connection of its own. */
    private static final int BUFFER_BYTES = 4096;

    private static final Http1Config LIMITS = Http1Config.custom()
            .setBufferSize(BUFFER_BYTES)
            .setMaxLineLength(16 * 1024)
            .setMaxHeaderCount(256)
            .build();
    private static final HttpRequestExecutor EXECUTOR = new HttpRequestExecutor();

    private final ReplyParser parser = new ReplyParser();
    private final DefaultBHttpClientConnection connection =
            new DefaultBHttpClientConnection(LIMITS, null, null, null, null, null, limits -> parser);
    private final Socket socket;
    private long answeredNs;
    private boolean keptAlive;
    private boolean unanswered;

    /** Without a factory, TLS has the JVM's default trust. */
    HttpSocket(HttpAddress address, @Nullable SSLSocketFactory tls) throws IOException {
        // Unlike a plain socket, a channel's gives way to an interrupt, and takes no proxy from the system's settings.
        socket = SocketChannel.open().socket();
        try {
            socket.setTcpNoDelay(true);
            // Closing resets the connection, so that the kernel does not go on sending a request that was given up.
            socket.setSoLinger(true, 0);
            socket.setSoTimeout(CONNECT_TIMEOUT_MS);
            socket.connect(new InetSocketAddress(address.host(), address.port()), CONNECT_TIMEOUT_MS);
            if (address.secure()) {
                secure(address, tls != null ? tls : (SSLSocketFactory) SSLSocketFactory.getDefault());
            } else {
                connection.bind(socket);
            }
        } catch (IOException | RuntimeException e) {
            CloseHelper.quietClose(socket);
            throw e;
        }
    }

    private void secure(HttpAddress address, SSLSocketFactory factory) throws IOException {
        SSLSocket secured = (SSLSocket) factory.createSocket(socket, address.bareHost(), address.port(), true);
        SSLParameters parameters = secured.getSSLParameters();
        parameters.setEndpointIdentificationAlgorithm("HTTPS");
        secured.setSSLParameters(parameters);
        secured.startHandshake();
        connection.bind(secured, socket);
    }

    /** The timeout is for each silence. */
    Response exchange(ClassicHttpRequest request, Duration timeout) throws IOException, HttpException {
        keptAlive = false;
        unanswered = true;
        socket.setSoTimeout((int) Math.min(timeout.toMillis() + 1, Integer.MAX_VALUE));
        HttpCoreContext context = HttpCoreContext.create();
        ClassicHttpResponse head = EXECUTOR.execute(request, connection, context);
        HttpEntity entity = head.getEntity();
        byte[] body = entity == null ? new byte[0] : entity.getContent().readNBytes(Limits.MAX_BYTES + 1);
        Response response = new Response(head.getCode(), body);
        unanswered = false;
        answeredNs = System.nanoTime();
        keptAlive = !response.isCut() && EXECUTOR.keepAlive(request, head, connection, context);
        return response;
    }

    boolean isKeptAlive() {
        return keptAlive;
    }

    boolean isFitToReuse(Duration longestIdle) {
        try {
            return System.nanoTime() - answeredNs < longestIdle.toNanos() && isQuiet();
        } catch (IOException e) {
            return false;
        }
    }

    /** The server may have closed its end, and bytes that nobody asked for would pass for the next reply. */
    private boolean isQuiet() throws IOException {
        if (parser.hasUnreadBytes()) {
            return false;
        }
        SocketChannel channel = socket.getChannel();
        channel.configureBlocking(false);
        boolean quiet = channel.read(ByteBuffer.allocate(1)) == 0;
        channel.configureBlocking(true);
        return quiet;
    }

    @Override
    public void close() {
        if (!unanswered) {
            // Some servers do not survive a reset.
            CloseHelper.quietClose(() -> socket.setSoLinger(false, 0));
            CloseHelper.quietClose(connection);
        }
        CloseHelper.quietClose(socket);
    }

    /** The library's parser. Only through it can one see the bytes that the library and TLS have read ahead. */
    private static final class ReplyParser implements HttpMessageParser<ClassicHttpResponse> {
        private final DefaultHttpResponseParser standard = new DefaultHttpResponseParser(LIMITS);
        private @Nullable SessionInputBuffer buffered;
        private InputStream input = InputStream.nullInputStream();

        @Override
        public ClassicHttpResponse parse(SessionInputBuffer buffer, InputStream in) throws IOException, HttpException {
            buffered = buffer;
            input = in;
            return standard.parse(buffer, in);
        }

        boolean hasUnreadBytes() throws IOException {
            return (buffered != null && buffered.length() > 0) || input.available() > 0;
        }
    }
}
