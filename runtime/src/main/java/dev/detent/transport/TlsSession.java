package dev.detent.transport;

import dev.detent.link.Link;
import java.nio.ByteBuffer;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLEngineResult;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLPeerUnverifiedException;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/**
 * An {@link SSLEngine} with its buffers. One thread at a time uses it: a worker in the handshake, then the poller. It
 * holds only the bytes that are under way, because a host has a session for each of thousands of devices.
 */
final class TlsSession {
    private static final ByteBuffer NOTHING = ByteBuffer.allocate(0);

    /** The JDK takes records of twice the length that the standard allows, if it is told to. */
    private static final int LONGEST_RECORD = 33 * 1024;

    /** One read or send, what is left of a record before it, and the room that the engine wants free. */
    private static final int MOST_BYTES = Link.MAX_SEND + 2 * LONGEST_RECORD;

    /** One attribute of a name in the form of RFC 2253, in which a value's own commas and plus signs are escaped. */
    private static final Pattern ATTRIBUTE = Pattern.compile("(?s)(?:\\\\.|[^,+\\\\])++");

    private static final ThreadLocal<Scratch> SCRATCH = ThreadLocal.withInitial(Scratch::new);

    /** What the sessions of one thread share. */
    private static final class Scratch {
        final ByteBuffer toEncrypt = ByteBuffer.allocate(Link.MAX_SEND);
        final ByteBuffer record = ByteBuffer.allocate(LONGEST_RECORD);
        final ByteBuffer plain = ByteBuffer.allocate(MOST_BYTES);
        final DirectBuffer decrypted = new UnsafeBuffer(plain);
    }

    private final SSLEngine engine;
    private final DirectBuffer outgoing = new UnsafeBuffer();

    // Both are kept ready to be written to.
    private ByteBuffer cipherIn = ByteBuffer.allocate(0);
    private ByteBuffer cipherOut = ByteBuffer.allocate(0);

    private @Nullable SSLException endOfInput;

    private TlsSession(SSLEngine engine, SSLParameters parameters, boolean allowsTls12) throws SSLException {
        this.engine = engine;
        parameters.setProtocols(allowsTls12 ? new String[] {"TLSv1.3", "TLSv1.2"} : new String[] {"TLSv1.3"});
        engine.setSSLParameters(parameters);
        engine.beginHandshake();
    }

    static TlsSession forHost(SSLContext context, HostPort device, boolean allowsTls12) throws SSLException {
        SSLEngine engine = context.createSSLEngine(device.bareHost(), device.port());
        engine.setUseClientMode(true);
        SSLParameters parameters = engine.getSSLParameters();
        parameters.setEndpointIdentificationAlgorithm("HTTPS");
        return new TlsSession(engine, parameters, allowsTls12);
    }

    static TlsSession forDevice(SSLContext context) throws SSLException {
        SSLEngine engine = context.createSSLEngine();
        engine.setUseClientMode(false);
        SSLParameters parameters = engine.getSSLParameters();
        parameters.setNeedClientAuth(true);
        return new TlsSession(engine, parameters, false);
    }

    void receive(DirectBuffer buffer, int offset, int length) {
        cipherIn = withRoom(cipherIn, length);
        buffer.getBytes(offset, cipherIn, length);
    }

    private static ByteBuffer withRoom(ByteBuffer bytes, int length) {
        return bytes.remaining() >= length ? bytes : resized(bytes, Math.max(length, bytes.capacity()));
    }

    private static ByteBuffer resized(ByteBuffer bytes, int room) {
        return ByteBuffer.allocate(bytes.position() + room).put(bytes.flip());
    }

    /** Gives back the room that the certificates took. */
    void trim() {
        cipherIn = resized(cipherIn, 0);
        cipherOut = resized(cipherOut, 0);
    }

    /** The common name in the peer's certificate, or nothing unless there is exactly one. */
    String peerName() {
        try {
            List<String> names = ATTRIBUTE
                    .matcher(engine.getSession().getPeerPrincipal().getName())
                    .results()
                    .map(MatchResult::group)
                    .filter(attribute -> attribute.startsWith("CN="))
                    .toList();
            return names.size() == 1 ? names.get(0).substring("CN=".length()) : "";
        } catch (SSLPeerUnverifiedException e) {
            return "";
        }
    }

    /** Goes as far as the bytes received allow, which can be slow. True once the peer has proved who it is. */
    boolean handshake() throws SSLException {
        SCRATCH.get().plain.clear();
        cipherIn.flip();
        try {
            while (runPendingSteps()) {
                if (!unwrap()) {
                    return false;
                }
            }
        } finally {
            cipherIn.compact();
        }
        // An engine that has given up is not handshaking either. Then this throws.
        requireInDate((X509Certificate) engine.getSession().getPeerCertificates()[0]);
        return true;
    }

    /** The JDK checks no dates of a certificate that is trusted directly, nor any when a session is resumed. */
    private static void requireInDate(X509Certificate peer) throws SSLException {
        try {
            DatedTrust.requireInDate(peer);
        } catch (CertificateException e) {
            throw new SSLException(e.getMessage());
        }
    }

    /** Prepares the alert that ends the session. After a failure, it tells the peer why. */
    void prepareAlert() {
        try {
            engine.closeOutbound();
            seal(NOTHING);
        } catch (SSLException ignored) {
            // The peer learns of the close without its reason.
        }
    }

    /**
     * Decrypts every whole record received into {@link #decrypted}, and returns the length. It stops at an alert or a
     * record that is not authentic. The bytes before that still count, and {@link #endOfInput} then has the cause.
     */
    int decrypt() {
        ByteBuffer plain = SCRATCH.get().plain.clear();
        int length = 0;
        cipherIn.flip();
        try {
            while (cipherIn.hasRemaining() && unwrap()) {
                length = plain.position();
                runPendingSteps();
            }
        } catch (SSLException e) {
            endOfInput = e;
        }
        cipherIn.compact();
        return length;
    }

    /** Why nothing more can be decrypted, or null. */
    @Nullable
    SSLException endOfInput() {
        return endOfInput;
    }

    /** Valid until this thread next decrypts, in any session. */
    DirectBuffer decrypted() {
        return SCRATCH.get().decrypted;
    }

    void encrypt(DirectBuffer buffer, int offset, int length) throws SSLException {
        ByteBuffer toEncrypt = SCRATCH.get().toEncrypt.clear();
        buffer.getBytes(offset, toEncrypt, length);
        toEncrypt.flip();
        while (toEncrypt.hasRemaining()) {
            wrap(toEncrypt);
        }
    }

    /** Passes on as many encrypted bytes as the link takes. True if none are left. */
    boolean flushTo(Link link) {
        while (cipherOut.position() > 0) {
            int length = Math.min(cipherOut.position(), Link.MAX_SEND);
            outgoing.wrap(cipherOut);
            if (!link.send(outgoing, 0, length)) {
                return false;
            }
            cipherOut.flip().position(length).compact();
        }
        return true;
    }

    /** Does what the engine asks for that needs nothing from the peer. True if it then waits for the peer. */
    private boolean runPendingSteps() throws SSLException {
        while (true) {
            switch (engine.getHandshakeStatus()) {
                case NEED_TASK -> engine.getDelegatedTask().run();
                case NEED_WRAP -> wrap(NOTHING);
                case NEED_UNWRAP, NEED_UNWRAP_AGAIN -> {
                    return true;
                }
                case FINISHED, NOT_HANDSHAKING -> {
                    return false;
                }
            }
        }
    }

    private void wrap(ByteBuffer source) throws SSLException {
        requireOk(cipherOut.position() > MOST_BYTES ? SSLEngineResult.Status.BUFFER_OVERFLOW : seal(source));
    }

    /** Adds one record to what is to be sent. */
    private SSLEngineResult.Status seal(ByteBuffer source) throws SSLException {
        ByteBuffer record = SCRATCH.get().record.clear();
        SSLEngineResult.Status status = engine.wrap(source, record).getStatus();
        cipherOut = withRoom(cipherOut, record.position()).put(record.flip());
        return status;
    }

    /** Takes one record from the flipped input, or returns false if no whole one is there. */
    private boolean unwrap() throws SSLException {
        SSLEngineResult.Status status =
                engine.unwrap(cipherIn, SCRATCH.get().plain).getStatus();
        if (status == SSLEngineResult.Status.BUFFER_UNDERFLOW) {
            return false;
        }
        requireOk(status);
        return true;
    }

    private static void requireOk(SSLEngineResult.Status status) throws SSLException {
        if (status != SSLEngineResult.Status.OK) {
            throw new SSLException(
                    status == SSLEngineResult.Status.CLOSED
                            ? Causes.PEER_CLOSED
                            : "the other side asks for more TLS records than it reads");
        }
    }
}
