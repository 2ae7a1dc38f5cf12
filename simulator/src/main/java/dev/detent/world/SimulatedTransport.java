package dev.detent.world;

import dev.detent.link.Address;
import dev.detent.link.Link;
import dev.detent.link.LinkHandler;
import dev.detent.link.Listener;
import dev.detent.link.Transport;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One process's links. What arrives waits, as in a socket's buffer, until the process polls. */
final class SimulatedTransport implements Transport {
    final SimulatedProcess process;
    private final World world;
    private final ArrayDeque<Runnable> arrived = new ArrayDeque<>();
    private final List<SimulatedLink> links = new ArrayList<>();
    private @Nullable Function<Link, LinkHandler> acceptor;

    SimulatedTransport(SimulatedProcess process) {
        this.process = process;
        world = process.machine.world;
    }

    @Override
    public void check(Address address) {
        if (!world.network().reaches(address)) {
            throw new IllegalArgumentException("a simulation reaches only simulated devices, not " + address);
        }
    }

    @Override
    public Link connect(Address address, LinkHandler handler) {
        SimulatedLink link = newLink();
        link.handler = handler;
        world.after(2 * world.network().latencyNs(), () -> {
            SimulatedTransport server =
                    world.network().listeners.get(world.network().resolve(address.toString()));
            if (server == null || server.acceptor == null) {
                link.breakOff("nothing listens at " + address);
            } else if (!link.isClosed()
                    && !process.machine.isPartitioned()
                    && !server.process.machine.isPartitioned()) {
                server.accept(link, server.acceptor);
                post(() -> open(link, handler));
            }
        });
        return link;
    }

    private static void open(SimulatedLink link, LinkHandler handler) {
        if (!link.isClosed()) {
            handler.onOpen();
        }
    }

    private void accept(SimulatedLink caller, Function<Link, LinkHandler> handlers) {
        SimulatedLink link = newLink();
        link.peer = caller;
        caller.peer = link;
        post(() -> link.handler = handlers.apply(link));
    }

    private SimulatedLink newLink() {
        SimulatedLink link = new SimulatedLink(this);
        links.removeIf(SimulatedLink::isClosed);
        links.add(link);
        world.network().links.add(link);
        return link;
    }

    @Override
    public Listener listen(Address address, Function<Link, LinkHandler> handlers) {
        acceptor = handlers;
        world.network().listeners.put(address.toString(), this);
        return new Listener() {
            @Override
            public Address address() {
                return address;
            }

            @Override
            public void close() {
                acceptor = null;
            }
        };
    }

    void post(Runnable event) {
        arrived.add(event);
        process.wake();
    }

    @Override
    public int poll() {
        int count = arrived.size();
        for (int i = 0; i < count; i++) {
            arrived.remove().run();
        }
        return count;
    }

    @Override
    public void close() {
        shutDown(true);
    }

    void shutDown(boolean peersAreTold) {
        acceptor = null;
        links.forEach(link -> link.shutDown(peersAreTold));
    }
}
