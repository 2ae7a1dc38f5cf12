package dev.detent.protocol;

import dev.detent.limits.Names;
import dev.detent.link.Address;
import dev.detent.link.CallerId;
import dev.detent.link.Link;
import dev.detent.link.LinkHandler;
import dev.detent.link.Listener;
import dev.detent.link.Transport;
import dev.detent.monitor.TurnClock;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.agrona.DirectBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A host's transport, with links to {@code dial-in:NAME} added. A connection that a device makes is pending until it
 * has given its name and the host has a link of that name for it. It then carries that link. Both the number of pending
 * connections and the time for which one may be pending are limited.
 */
public final class DialInTransport implements Transport {
    static final int MAX_PENDING = 1024;
    static final long PENDING_LIMIT_NS = TimeUnit.SECONDS.toNanos(10);

    /** Hears of the connections at one listener that get no link at once, within a poll. */
    public interface PendingHandler {
        /** No link waits for this connection's name. Unless one is made soon, the connection is refused. */
        void onUnexpected(Incoming incoming);

        /** The connection has been closed, and never got a link. */
        void onRefused(Incoming incoming, String cause);
    }

    private final Transport links;
    private final TurnClock clock;
    private final Map<String, DialInLink> dialInLinks = new HashMap<>();

    /** The oldest comes first. */
    private final Set<Incoming> pending = new LinkedHashSet<>();

    private final Map<String, Incoming> pendingByName = new HashMap<>();

    /** The links whose connection was already pending. Their handlers may hear of it only within a poll. */
    private final Queue<DialInLink> toOpen = new ArrayDeque<>();

    private long dueNs = TurnClock.NEVER;

    public DialInTransport(Transport links, TurnClock clock) {
        this.links = links;
        this.clock = clock;
    }

    /** Starts to accept devices that dial in. */
    public Listener acceptDevices(Address address, CallerId callerId, PendingHandler pendingHandler) {
        return links.listen(address, link -> addPending(new Incoming(link, callerId, pendingHandler)));
    }

    private Incoming addPending(Incoming incoming) {
        if (pending.size() == MAX_PENDING) {
            // The oldest goes, so that connections which say nothing cannot lock a device out.
            pending.iterator().next().refuse("too many connections were waiting to be admitted");
        }
        pending.add(incoming);
        dueNs = Math.min(dueNs, incoming.expiresAtNs);
        return incoming;
    }

    @Override
    public void check(Address address) {
        if (!CallerId.isDialIn(address)) {
            links.check(address);
        } else if (!address.rest().matches("[a-z]+:.+")) {
            Names.check("a device that dials in, as in dial-in:locker-7", address.rest());
        }
    }

    @Override
    public Link connect(Address address, LinkHandler handler) {
        if (!CallerId.isDialIn(address)) {
            return links.connect(address, handler);
        }
        DialInLink dialIn = new DialInLink(address.rest(), handler);
        dialInLinks.put(dialIn.name, dialIn);
        if (pendingByName.containsKey(dialIn.name)) {
            toOpen.add(dialIn);
            dueNs = Long.MIN_VALUE;
        }
        return dialIn;
    }

    @Override
    public Listener listen(Address address, Function<Link, LinkHandler> acceptor) {
        return links.listen(address, acceptor);
    }

    @Override
    public int poll() {
        return (clock.nowNs() < dueNs ? 0 : servePending()) + links.poll();
    }

    private int servePending() {
        int events = toOpen.size();
        for (int left = events; left > 0; left--) {
            DialInLink dialIn = toOpen.remove();
            Incoming incoming = pendingByName.get(dialIn.name);
            if (incoming != null && dialIn.isWaiting()) {
                incoming.attachTo(dialIn);
            }
        }
        dueNs = toOpen.isEmpty() ? TurnClock.NEVER : Long.MIN_VALUE;
        while (!pending.isEmpty()) {
            Incoming oldest = pending.iterator().next();
            if (clock.nowNs() < oldest.expiresAtNs) {
                dueNs = Math.min(dueNs, oldest.expiresAtNs);
                break;
            }
            oldest.refuse(oldest.name.isEmpty() ? "it did not say who it is" : "it was not admitted in time");
        }
        return events;
    }

    @Override
    public boolean await(long timeoutNs) {
        return !toOpen.isEmpty() || links.await(timeoutNs);
    }

    @Override
    public void wakeUp() {
        links.wakeUp();
    }

    @Override
    public void close() {
        links.close();
    }

    /** A connection that a device has made. */
    public final class Incoming implements LinkHandler {
        private final Link link;
        private final CallerId callerId;
        private final PendingHandler pendingHandler;
        private final long expiresAtNs = clock.nowNs() + PENDING_LIMIT_NS;
        private byte[] first = {};
        private String name = "";
        private @Nullable DialInLink dialIn;

        private Incoming(Link link, CallerId callerId, PendingHandler pendingHandler) {
            this.link = link;
            this.callerId = callerId;
            this.pendingHandler = pendingHandler;
        }

        /** Empty until it has said. */
        public String name() {
            return name;
        }

        /** Closes it, if it is still pending. */
        public void refuse(String cause) {
            if (stopPending()) {
                link.close();
                pendingHandler.onRefused(this, cause);
            }
        }

        private boolean stopPending() {
            pendingByName.remove(name, this);
            return pending.remove(this);
        }

        private void attachTo(DialInLink wanted) {
            stopPending();
            dialIn = wanted;
            wanted.link = link;
            wanted.handler.onOpen();
        }

        /** What comes between the name and the link's opening can answer nothing, and is dropped. */
        @Override
        public void onBytes(DirectBuffer buffer, int offset, int length) {
            if (dialIn != null) {
                dialIn.handler.onBytes(buffer, offset, length);
            } else if (name.isEmpty()) {
                int had = first.length;
                first = Arrays.copyOf(first, Math.min(had + length, CallerId.MOST_BYTES));
                buffer.getBytes(offset, first, had, first.length - had);
                readName();
            }
        }

        private void readName() {
            String said;
            try {
                said = callerId.nameOf(first);
            } catch (RuntimeException e) {
                // Its message may quote the stranger's bytes.
                refuse("reading its name threw " + e.getClass().getName());
                return;
            }
            if (said != null) {
                onNamed(said);
            } else if (first.length == CallerId.MOST_BYTES) {
                refuse("its first bytes name no device");
            }
        }

        private void onNamed(String said) {
            name = said;
            String certified = link.certifiedName();
            if (certified != null && !certified.equals(said.substring(said.indexOf(':') + 1))) {
                // The certificate's text is its holder's, and goes into logs only if it is a name.
                refuse("its certificate's common name is " + (Names.isValid(certified) ? certified : "no device's"));
                return;
            }
            Incoming earlier = pendingByName.put(said, this);
            if (earlier != null) {
                earlier.refuse("it dialled again");
            }
            DialInLink wanted = dialInLinks.get(said);
            if (wanted == null) {
                pendingHandler.onUnexpected(this);
            } else if (wanted.isWaiting()) {
                attachTo(wanted);
            } else {
                // Behind NAT, a connection can die without a word to this side. Its line will ask for the new one.
                wanted.fail("the device has dialled in again");
            }
        }

        @Override
        public void onClose(String cause) {
            if (dialIn != null) {
                dialIn.fail(cause);
            } else {
                refuse(cause);
            }
        }
    }

    /** A link to {@code dial-in:NAME}. It lasts for one connection. */
    private final class DialInLink implements Link {
        private final String name;
        private final LinkHandler handler;
        private @Nullable Link link;
        private boolean closed;

        DialInLink(String name, LinkHandler handler) {
            this.name = name;
            this.handler = handler;
        }

        boolean isWaiting() {
            return link == null && !closed;
        }

        void fail(String cause) {
            close();
            handler.onClose(cause);
        }

        @Override
        public boolean send(DirectBuffer buffer, int offset, int length) {
            return link != null && link.send(buffer, offset, length);
        }

        @Override
        public boolean keepsBoundaries() {
            return link != null && link.keepsBoundaries();
        }

        @Override
        public int preferredSendLength() {
            return link == null ? Link.super.preferredSendLength() : link.preferredSendLength();
        }

        @Override
        public int maxSendLength() {
            return link == null ? MAX_SEND : link.maxSendLength();
        }

        @Override
        public long nanosPerByte() {
            return link == null ? 0 : link.nanosPerByte();
        }

        @Override
        public void onAnswered() {
            if (link != null) {
                link.onAnswered();
            }
        }

        @Override
        public void close() {
            closed = true;
            dialInLinks.remove(name, this);
            if (link != null) {
                link.close();
            }
        }
    }
}
