package dev.detent.transport;

import dev.detent.link.Address;
import dev.detent.link.AddressOptions;
import dev.detent.link.Link;
import dev.detent.link.LinkHandler;
import dev.detent.link.Listener;
import dev.detent.link.Transport;
import dev.detent.link.UnknownSchemeException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import javax.net.ssl.SSLContext;
import org.agrona.DirectBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Carries links at {@code tcp://HOST:PORT}, {@code tls://HOST:PORT}, {@code udp://HOST:PORT}, {@code shm:PATH},
 * {@code serial:PATH?baud=115200} and {@code local:NAME}. A kind that is not in use costs nothing in a poll.
 *
 * <p>One host or device owns it, and closes it. It starts threads only for what would block: name lookups, TLS
 * handshakes, the files of shared memory, and serial ports.
 */
public final class StandardTransport implements Transport {
    private interface Opener<A, R> {
        R open(A argument) throws IOException;
    }

    /** How to reach an address that has been checked. */
    private record Route(Opener<LinkHandler, Link> connect, Opener<Function<Link, LinkHandler>, Listener> listen) {}

    private final LinkOptions options;
    private final ListenerLimits limits;
    private final Readiness.Factory readiness;
    private final Poller poller = new Poller();
    private @Nullable Sockets sockets;
    private @Nullable Parking parking;
    private boolean offeredRings;

    public StandardTransport(LinkOptions options) {
        this(options, ListenerLimits.STANDARD, Readiness::open);
    }

    StandardTransport(LinkOptions options, ListenerLimits limits, Readiness.Factory readiness) {
        this.options = Objects.requireNonNull(options);
        this.limits = limits;
        this.readiness = readiness;
    }

    @Override
    public void check(Address address) {
        route(address);
    }

    @Override
    public Link connect(Address address, LinkHandler handler) {
        poller.requireOpen();
        try {
            return route(address).connect.open(handler);
        } catch (IOException e) {
            return new FailedLink(poller, address, handler, e);
        }
    }

    /**
     * {@inheritDoc} Unlike the other methods, this one waits while it looks up a host name or opens a serial port.
     *
     * @throws IllegalArgumentException if the address is malformed, or the options do not allow listening there
     */
    @Override
    public Listener listen(Address address, Function<Link, LinkHandler> acceptor) {
        poller.requireOpen();
        try {
            return route(address).listen.open(acceptor);
        } catch (IOException e) {
            throw new UncheckedIOException("cannot listen at " + address + ": " + Causes.of(e), e);
        }
    }

    @Override
    public int poll() {
        return poller.poll();
    }

    @Override
    public boolean await(long timeoutNs) {
        if (sockets != null) {
            return sockets.prepareToSleep() && poller.await(sockets, timeoutNs);
        }
        if (parking == null || parking.thread() != Thread.currentThread()) {
            parking = new Parking(Thread.currentThread());
        }
        return poller.await(parking, timeoutNs);
    }

    @Override
    public void wakeUp() {
        poller.wakeUp();
    }

    @Override
    public void close() {
        poller.close();
        if (offeredRings) {
            // The caller may go on to delete the folder, so no file must appear in it after this.
            Workers.RING_FILES.awaitEarlierJobs();
        }
        if (sockets != null) {
            sockets.close();
            sockets = null;
        }
    }

    /** Opens nothing, so any thread may call it. */
    private Route route(Address address) {
        return switch (address.scheme()) {
            case "tcp" -> tcp(HostPort.of(address));
            case "tls" -> tls(address);
            case "udp" -> udp(HostPort.of(address));
            case "shm" -> shm(address, ShmFolder.of(address));
            case "serial" -> serial(address, SerialSettings.of(address));
            case "local" -> local(address);
            default ->
                throw new UnknownSchemeException(
                        address.toString(), List.of("tcp", "tls", "udp", "shm", "serial", "local"));
        };
    }

    private Route tcp(HostPort name) {
        return new Route(handler -> TcpLink.connect(poller, sockets(), name, handler), acceptor -> {
            InetSocketAddress local = name.resolveUnauthenticated(options);
            return TcpListener.open(poller, sockets(), name, local, acceptor);
        });
    }

    private Route tls(Address address) {
        AddressOptions settings = new AddressOptions(address, "tls://127.0.0.1:7400");
        boolean allowsTls12 =
                settings.word("oldest", "1.3", "1\\.[23]", "1.2 or 1.3").equals("1.2");
        settings.checkNoneLeft();
        HostPort name = HostPort.of(new Address(address.scheme(), settings.place()));
        SSLContext context = options.tlsFor(address);
        return new Route(
                handler -> TlsLink.connect(poller, sockets(), name, context, allowsTls12, limits, handler),
                acceptor -> new TlsListener(poller, sockets(), name, context, limits, acceptor));
    }

    private Route udp(HostPort name) {
        return new Route(handler -> UdpLink.connect(poller, sockets(), name, handler), acceptor -> {
            InetSocketAddress local = name.resolveUnauthenticated(options);
            return UdpListener.open(poller, sockets(), name, local, limits, acceptor);
        });
    }

    private Route shm(Address address, ShmFolder folder) {
        return new Route(
                handler -> {
                    offeredRings = true;
                    return ShmListener.connect(poller, sockets(), address, folder, handler);
                },
                acceptor -> ShmListener.open(poller, sockets(), address, folder, acceptor));
    }

    private Route serial(Address address, SerialSettings settings) {
        return new Route(
                handler -> SerialLink.connect(poller, address, settings, handler),
                acceptor -> SerialListener.open(poller, address, settings, acceptor));
    }

    private Route local(Address address) {
        return new Route(
                handler -> LocalListener.connect(poller, address, handler),
                acceptor -> LocalListener.open(poller, address, acceptor));
    }

    private Sockets sockets() throws IOException {
        if (sockets == null) {
            sockets = new Sockets(poller, readiness.open());
        }
        return sockets;
    }

    /** How one thread sleeps on a transport that has no sockets. */
    private record Parking(Thread thread) implements Poller.Sleep {
        @Override
        public boolean block(long timeoutNs) {
            LockSupport.parkNanos(timeoutNs);
            return true;
        }

        @Override
        public void wakeUp() {
            LockSupport.unpark(thread);
        }
    }

    /** Stands for a link that could not even be begun, so that its handler hears of it like any other failure. */
    private static final class FailedLink extends BaseLink {
        FailedLink(Poller poller, Address address, LinkHandler handler, IOException cause) {
            super(poller, address, handler);
            fail(cause);
        }

        @Override
        public boolean keepsBoundaries() {
            return false;
        }

        @Override
        boolean transmit(DirectBuffer buffer, int offset, int length) {
            return false;
        }

        @Override
        void release() {}
    }
}
