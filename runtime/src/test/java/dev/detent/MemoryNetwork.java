package dev.detent;

import dev.detent.frame.FrameFault;
import dev.detent.frame.FrameHandler;
import dev.detent.frame.FrameReader;
import dev.detent.frame.MessageCursor;
import dev.detent.link.Address;
import dev.detent.link.Link;
import dev.detent.link.LinkHandler;
import dev.detent.link.Listener;
import dev.detent.link.Transport;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;

/** A network in memory, on a given clock. Like TCP through a modem, its links do not tell their speed. */
final class MemoryNetwork implements FrameHandler {
    private record Event(long atNs, long order, Runnable action) {}

    /** When each connection was begun. */
    final List<Long> dialsNs = new ArrayList<>();

    long oneWayNs;
    long nanosPerByte;
    long bytes;

    /** What passes over the connections that are open now is lost, as when a router forgets them. */
    private int forgottenBelow;

    private final LongSupplier clock;
    private final Map<Address, Site> listeners = new HashMap<>();
    private final Map<Integer, Integer> messages = new HashMap<>();
    private final FrameReader reader = new FrameReader(this);
    private long events;

    MemoryNetwork(LongSupplier clock) {
        this.clock = clock;
    }

    Transport newTransport() {
        return new Site();
    }

    void forgetConnections() {
        forgottenBelow = dialsNs.size();
    }

    /** The listener can be reached only at the second address from now on. */
    void reroute(String from, String to) {
        listeners.put(Address.parse(to), listeners.remove(Address.parse(from)));
    }

    int sent(int templateId) {
        return messages.getOrDefault(templateId, 0);
    }

    @Override
    public void onFrame(MessageCursor frame) {
        while (frame.next()) {
            messages.merge(frame.templateId(), 1, Integer::sum);
        }
    }

    @Override
    public void onFault(FrameFault fault) {}

    private final class Site implements Transport {
        private final PriorityQueue<Event> due = new PriorityQueue<>(
                (a, b) -> a.atNs != b.atNs ? Long.compare(a.atNs, b.atNs) : Long.compare(a.order, b.order));
        private final List<End> ends = new ArrayList<>();
        private Function<Link, LinkHandler> acceptor;

        void at(long atNs, Runnable action) {
            due.add(new Event(atNs, events++, action));
        }

        @Override
        public void check(Address address) {}

        @Override
        public Link connect(Address address, LinkHandler handler) {
            End near = new End(this, dialsNs.size());
            dialsNs.add(clock.getAsLong());
            near.handler = handler;
            Site server = listeners.get(address);
            if (server == null) {
                at(clock.getAsLong(), () -> near.lose("nothing listens"));
                return near;
            }
            End far = new End(server, near.number);
            far.peer = near;
            server.at(clock.getAsLong() + oneWayNs, () -> far.handler = server.acceptor.apply(far));
            at(clock.getAsLong() + 2 * oneWayNs, () -> {
                near.peer = far;
                if (!near.closed) {
                    handler.onOpen();
                }
            });
            return near;
        }

        @Override
        public Listener listen(Address address, Function<Link, LinkHandler> handlers) {
            acceptor = handlers;
            listeners.put(address, this);
            return new Listener() {
                @Override
                public Address address() {
                    return address;
                }

                @Override
                public void close() {
                    listeners.remove(address);
                }
            };
        }

        @Override
        public int poll() {
            int count = 0;
            for (; !due.isEmpty() && due.peek().atNs <= clock.getAsLong(); count++) {
                due.remove().action.run();
            }
            return count;
        }

        @Override
        public void close() {
            listeners.values().remove(this);
            ends.forEach(End::close);
        }
    }

    private final class End implements Link {
        final Site site;
        final int number;
        LinkHandler handler;
        End peer;
        boolean closed;
        long busyUntilNs;

        End(Site site, int number) {
            this.site = site;
            this.number = number;
            site.ends.add(this);
        }

        @Override
        public boolean send(DirectBuffer buffer, int offset, int length) {
            if (closed || peer == null) {
                return false;
            }
            byte[] copy = new byte[length];
            buffer.getBytes(offset, copy);
            bytes += length;
            reader.accept(buffer, offset, length);
            carry(length, () -> {
                if (!peer.closed) {
                    peer.handler.onBytes(new UnsafeBuffer(copy), 0, length);
                }
            });
            return true;
        }

        private void carry(int length, Runnable arrival) {
            busyUntilNs = Math.max(busyUntilNs, clock.getAsLong()) + length * nanosPerByte;
            if (number >= forgottenBelow) {
                peer.site.at(busyUntilNs + oneWayNs, arrival);
            }
        }

        void lose(String cause) {
            if (!closed) {
                closed = true;
                handler.onClose(cause);
            }
        }

        @Override
        public boolean keepsBoundaries() {
            return false;
        }

        @Override
        public void close() {
            if (!closed && peer != null) {
                carry(0, () -> peer.lose("the other side closed"));
            }
            closed = true;
        }
    }
}
