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
 * A host's transport, with links to {@code dial-in:NAME} added. Each connection that a device makes is a {@link Call}. It
 * waits in a bounded lobby until it has a name and a link of that name wants it, and is then put through.
 */
public final class Switchboard implements Transport {
    static final int LOBBY_PLACES = 1024;
    static final long LOBBY_NS = TimeUnit.SECONDS.toNanos(10);

    /** Hears of the calls at one listener that are not put through at once, within a poll. */
    public interface Reception {
        /** No link waits for this call's name. Unless one is made soon, the call is refused. */
        void onUnexpected(Call call);

        /** The call has left the lobby, and was not put through. */
        void onRefused(Call call, String cause);
    }

    private final Transport links;
    private final TurnClock clock;
    private final Map<String, Extension> extensions = new HashMap<>();

    /** The oldest comes first. */
    private final Set<Call> lobby = new LinkedHashSet<>();

    private final Map<String, Call> lobbyByName = new HashMap<>();

    /** Those that found their call waiting. Their handlers may hear of it only within a poll. */
    private final Queue<Extension> ringing = new ArrayDeque<>();

    private long dueNs = TurnClock.NEVER;

    public Switchboard(Transport links, TurnClock clock) {
        this.links = links;
        this.clock = clock;
    }

    /** Starts to take calls. */
    public Listener answer(Address address, CallerId callerId, Reception reception) {
        return links.listen(address, link -> enter(new Call(link, callerId, reception)));
    }

    private Call enter(Call call) {
        if (lobby.size() == LOBBY_PLACES) {
            // The oldest goes, so that connections which say nothing cannot lock a device out.
            lobby.iterator().next().refuse("too many connections were waiting to be admitted");
        }
        lobby.add(call);
        dueNs = Math.min(dueNs, call.leavesAtNs);
        return call;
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
        Extension extension = new Extension(address.rest(), handler);
        extensions.put(extension.name, extension);
        if (lobbyByName.containsKey(extension.name)) {
            ringing.add(extension);
            dueNs = Long.MIN_VALUE;
        }
        return extension;
    }

    @Override
    public Listener listen(Address address, Function<Link, LinkHandler> acceptor) {
        return links.listen(address, acceptor);
    }

    @Override
    public int poll() {
        return (clock.nowNs() < dueNs ? 0 : tendLobby()) + links.poll();
    }

    private int tendLobby() {
        int events = ringing.size();
        for (int left = events; left > 0; left--) {
            Extension extension = ringing.remove();
            Call call = lobbyByName.get(extension.name);
            if (call != null && extension.isWaiting()) {
                call.putThrough(extension);
            }
        }
        dueNs = ringing.isEmpty() ? TurnClock.NEVER : Long.MIN_VALUE;
        while (!lobby.isEmpty()) {
            Call oldest = lobby.iterator().next();
            if (clock.nowNs() < oldest.leavesAtNs) {
                dueNs = Math.min(dueNs, oldest.leavesAtNs);
                break;
            }
            oldest.refuse(oldest.name.isEmpty() ? "it did not say who it is" : "it was not admitted in time");
        }
        return events;
    }

    @Override
    public boolean await(long timeoutNs) {
        return !ringing.isEmpty() || links.await(timeoutNs);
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
    public final class Call implements LinkHandler {
        private final Link link;
        private final CallerId callerId;
        private final Reception reception;
        private final long leavesAtNs = clock.nowNs() + LOBBY_NS;
        private byte[] first = {};
        private String name = "";
        private @Nullable Extension extension;

        private Call(Link link, CallerId callerId, Reception reception) {
            this.link = link;
            this.callerId = callerId;
            this.reception = reception;
        }

        /** Empty until it has said. */
        public String name() {
            return name;
        }

        /** Closes it, if it is still in the lobby. */
        public void refuse(String cause) {
            if (leaveLobby()) {
                link.close();
                reception.onRefused(this, cause);
            }
        }

        private boolean leaveLobby() {
            lobbyByName.remove(name, this);
            return lobby.remove(this);
        }

        private void putThrough(Extension wanted) {
            leaveLobby();
            extension = wanted;
            wanted.link = link;
            wanted.handler.onOpen();
        }

        /** What comes between the name and the link's opening can answer nothing, and is dropped. */
        @Override
        public void onBytes(DirectBuffer buffer, int offset, int length) {
            if (extension != null) {
                extension.handler.onBytes(buffer, offset, length);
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
            Call earlier = lobbyByName.put(said, this);
            if (earlier != null) {
                earlier.refuse("it dialled again");
            }
            Extension wanted = extensions.get(said);
            if (wanted == null) {
                reception.onUnexpected(this);
            } else if (wanted.isWaiting()) {
                putThrough(wanted);
            } else {
                // Behind NAT, a connection can die without a word to this side. Its line will ask for the new one.
                wanted.fail("the device has dialled in again");
            }
        }

        @Override
        public void onClose(String cause) {
            if (extension != null) {
                extension.fail(cause);
            } else {
                refuse(cause);
            }
        }
    }

    /** A link to {@code dial-in:NAME}. It serves one call. */
    private final class Extension implements Link {
        private final String name;
        private final LinkHandler handler;
        private @Nullable Link link;
        private boolean closed;

        Extension(String name, LinkHandler handler) {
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
            extensions.remove(name, this);
            if (link != null) {
                link.close();
            }
        }
    }
}
