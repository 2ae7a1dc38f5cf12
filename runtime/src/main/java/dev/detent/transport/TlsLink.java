package dev.detent.transport;

import dev.detent.link.Address;
import dev.detent.link.Link;
import dev.detent.link.LinkHandler;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.function.Function;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/**
 * TLS over a {@link TcpLink}. Each step of the handshake runs on a worker, so that signatures and certificate checks
 * never hold up other links. Reading pauses meanwhile, which leaves the session to the worker alone.
 */
final class TlsLink extends BaseLink implements LinkHandler, Polled {
    private record Step(boolean finished, @Nullable SSLException failure) {}

    private final Callable<TlsSession> newSession;
    private final Duration handshakeTime;
    private final long startNs = System.nanoTime();
    private @Nullable Function<Link, LinkHandler> acceptor;
    private @Nullable TcpLink tcp;
    private @Nullable TlsSession session;
    /** Turns are needed only to time the handshake and to pass on a send that TCP had no room for. */
    private boolean takingTurns;

    private boolean answered;
    private boolean begun;

    private TlsLink(
            Poller poller,
            Address address,
            @Nullable LinkHandler handler,
            ListenerLimits limits,
            Callable<TlsSession> newSession) {
        super(poller, address, handler);
        this.newSession = newSession;
        handshakeTime = limits.handshakeTime();
        takeTurns(true);
    }

    static TlsLink connect(
            Poller poller,
            Sockets sockets,
            HostPort remote,
            SSLContext context,
            boolean allowsTls12,
            ListenerLimits limits,
            LinkHandler handler) {
        TlsLink link = new TlsLink(
                poller, remote.address(), handler, limits, () -> TlsSession.forHost(context, remote, allowsTls12));
        link.tcp = TcpLink.connect(poller, sockets, remote, link);
        return link;
    }

    /** The acceptor hears of the link only once the peer has proved who it is. Until it speaks, it costs no session. */
    static TlsLink accept(
            TcpLink tcp,
            Address address,
            SSLContext context,
            ListenerLimits limits,
            Function<Link, LinkHandler> acceptor) {
        TlsLink link = new TlsLink(tcp.poller, address, null, limits, () -> TlsSession.forDevice(context));
        link.tcp = tcp;
        link.acceptor = acceptor;
        return link;
    }

    boolean isHandshaking() {
        return isLive() && !isOpen();
    }

    @Override
    public boolean isNegotiating() {
        return begun && isHandshaking();
    }

    /** Whether its handshake has had a quarter of its time. */
    boolean isSlow() {
        return System.nanoTime() - startNs > handshakeTime.toNanos() / 4;
    }

    @Override
    public String certifiedName() {
        return session().peerName();
    }

    @Override
    public boolean keepsBoundaries() {
        return false;
    }

    @Override
    public void onOpen() {
        begin(new byte[0]);
    }

    private void begin(byte[] received) {
        begun = true;
        tcp().setPaused(true);
        inBackground(Workers.HANDSHAKES, newSession, made -> {
            session = made;
            made.receive(new UnsafeBuffer(received), 0, received.length);
            startStep();
        });
    }

    @Override
    public void onBytes(DirectBuffer buffer, int offset, int length) {
        if (!begun) {
            byte[] first = new byte[length];
            buffer.getBytes(offset, first);
            begin(first);
            return;
        }
        session().receive(buffer, offset, length);
        if (isOpen()) {
            decrypt();
        } else {
            startStep();
        }
    }

    @Override
    public void onClose(String cause) {
        failWithFullCause(cause);
    }

    @Override
    public int poll() {
        if (isOpen()) {
            return flush() ? 1 : 0;
        }
        if (System.nanoTime() - startNs > handshakeTime.toNanos()) {
            fail("the TLS handshake did not finish in " + handshakeTime.toMillis() + " ms");
        }
        return 0;
    }

    @Override
    boolean transmit(DirectBuffer buffer, int offset, int length) {
        if (!tcp().isOpen() || !flush()) {
            return false;
        }
        answered = false;
        try {
            session().encrypt(buffer, offset, length);
        } catch (SSLException e) {
            fail(e);
            return false;
        }
        flush();
        return true;
    }

    @Override
    public void onAnswered() {
        answered = isOpen();
    }

    @Override
    void release() {
        if (answered) {
            session().prepareAlert();
            session().flushTo(tcp());
            tcp().onAnswered();
        }
        takeTurns(false);
        tcp().close();
    }

    private void startStep() {
        if (isLive()) {
            tcp().setPaused(true);
            TlsSession handshaking = session();
            inBackground(Workers.HANDSHAKES, () -> step(handshaking), this::finishStep);
        }
    }

    private static Step step(TlsSession session) {
        try {
            return new Step(session.handshake(), null);
        } catch (SSLException e) {
            session.prepareAlert();
            return new Step(false, e);
        }
    }

    private void finishStep(Step step) {
        if (!isLive()) {
            return;
        }
        boolean flushed = session().flushTo(tcp());
        if (step.failure != null) {
            fail("the TLS handshake failed: " + Causes.of(step.failure));
        } else if (!flushed && tcp().isOpen()) {
            fail("the other side does not read the TLS handshake");
        } else if (flushed) {
            tcp().setPaused(false);
            if (step.finished) {
                open();
            }
        }
    }

    private void open() {
        session().trim();
        takeTurns(false);
        if (acceptor == null) {
            opened();
        } else {
            accept(acceptor);
        }
        // The first frames can arrive together with the end of the handshake.
        if (isOpen()) {
            decrypt();
        }
    }

    private void decrypt() {
        int length = session().decrypt();
        // A key update asks for an answer.
        flush();
        if (length > 0) {
            deliver(session().decrypted(), 0, length);
        }
        SSLException end = session().endOfInput();
        if (end != null) {
            fail(end);
        }
    }

    private boolean flush() {
        boolean flushed = session().flushTo(tcp());
        takeTurns(!flushed);
        return flushed;
    }

    private void takeTurns(boolean wanted) {
        if (wanted && !takingTurns) {
            poller.add(this);
        } else if (!wanted && takingTurns) {
            poller.remove(this);
        }
        takingTurns = wanted;
    }

    private TcpLink tcp() {
        return Objects.requireNonNull(tcp);
    }

    private TlsSession session() {
        return Objects.requireNonNull(session);
    }
}
