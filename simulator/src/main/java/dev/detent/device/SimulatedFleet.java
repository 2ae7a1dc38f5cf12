package dev.detent.device;

import dev.detent.DeviceServer;
import dev.detent.Environment;
import dev.detent.handler.DeviceDefinition;
import dev.detent.link.Address;
import dev.detent.link.Link;
import dev.detent.link.LinkHandler;
import dev.detent.link.Listener;
import dev.detent.link.Transport;
import dev.detent.transport.LinkOptions;
import dev.detent.transport.StandardTransport;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.agrona.DirectBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Thousands of devices that dial one host, for trying an application at its real size. Each is a whole {@link
 * DeviceServer} with a connection of its own. They share one thread, so their handlers must not block, and they have no
 * journals, so their records must not be durable.
 */
public final class SimulatedFleet implements AutoCloseable {
    /** A device has a turn whenever its link has news, and otherwise this often. */
    private static final long ROUND_NS = TimeUnit.SECONDS.toNanos(1);

    private static final long NAP_NS = TimeUnit.MILLISECONDS.toNanos(1);

    private final Transport network;
    private final List<Member> members = new ArrayList<>();
    private final Thread thread = new Thread(this::serve, "detent-device-fleet");
    private volatile boolean outage;
    private volatile boolean closed;

    /** Starts a device for each name, all of which dial within a second. They have no certificates, so the host is a {@code tcp://} address. */
    public SimulatedFleet(String host, List<String> names, Function<String, DeviceDefinition> definitions) {
        network = new StandardTransport(LinkOptions.defaults());
        // With an environment that it is given, an inline server starts no thread at all.
        Environment machine = Environment.system();
        try {
            for (String name : names) {
                Member member = new Member();
                member.server = DeviceServer.builder(definitions.apply(name))
                        .inline()
                        .environment(machine)
                        .transport(member)
                        .dial(name, host);
                members.add(member);
            }
        } catch (RuntimeException e) {
            closeAll();
            throw e;
        }
        thread.start();
    }

    /** Breaks every connection at once, as an outage of the network would. Any thread may call this. */
    public void cutAll() {
        outage = true;
        network.wakeUp();
    }

    private void serve() {
        long stepNs = ROUND_NS / Math.max(1, members.size());
        long dueNs = System.nanoTime();
        for (int next = 0; !closed; ) {
            if (outage) {
                outage = false;
                members.forEach(Member::cut);
            }
            int work = network.poll();
            if (!members.isEmpty() && System.nanoTime() - dueNs >= 0) {
                members.get(next).turn();
                next = (next + 1) % members.size();
                dueNs += stepNs;
            } else if (work == 0) {
                network.await(NAP_NS);
            }
        }
        closeAll();
    }

    private void closeAll() {
        members.forEach(member -> member.server().close());
        network.close();
    }

    @Override
    public void close() {
        closed = true;
        network.wakeUp();
        try {
            thread.join();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** One device's view of the network. Each event gives the device a turn, whose poll delivers it. */
    private final class Member implements Transport, LinkHandler {
        private @Nullable DeviceServer server;
        private @Nullable Link link;
        private @Nullable LinkHandler device;
        private @Nullable Runnable event;

        DeviceServer server() {
            return Objects.requireNonNull(server);
        }

        /** A command can take a device a few turns. */
        void turn() {
            int work;
            do {
                work = server().poll();
            } while (work > 0);
        }

        void cut() {
            if (link != null) {
                link.close();
                onClose("the simulated network failed");
            }
        }

        private void deliver(Runnable news) {
            event = news;
            turn();
        }

        @Override
        public void onOpen() {
            deliver(() -> Objects.requireNonNull(device).onOpen());
        }

        @Override
        public void onBytes(DirectBuffer buffer, int offset, int length) {
            deliver(() -> Objects.requireNonNull(device).onBytes(buffer, offset, length));
        }

        @Override
        public void onClose(String cause) {
            link = null;
            deliver(() -> Objects.requireNonNull(device).onClose(cause));
        }

        @Override
        public int poll() {
            Runnable news = event;
            if (news == null) {
                return 0;
            }
            event = null;
            news.run();
            return 1;
        }

        @Override
        public void check(Address address) {
            network.check(address);
        }

        @Override
        public Link connect(Address address, LinkHandler handler) {
            device = handler;
            link = network.connect(address, this);
            return link;
        }

        @Override
        public Listener listen(Address address, Function<Link, LinkHandler> acceptor) {
            throw new UnsupportedOperationException("the devices of a fleet only dial");
        }

        @Override
        public void close() {
            // The fleet closes the network.
        }
    }
}
