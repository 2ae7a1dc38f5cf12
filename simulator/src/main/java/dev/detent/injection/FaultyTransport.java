package dev.detent.injection;

import dev.detent.link.Address;
import dev.detent.link.Link;
import dev.detent.link.LinkHandler;
import dev.detent.link.Listener;
import dev.detent.link.Transport;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** Puts faults on every link that a device accepts or makes. */
final class FaultyTransport implements Transport {
    private final Transport inner;
    private final Faults faults;
    private final List<FaultyLink> links = new ArrayList<>();

    FaultyTransport(Transport inner, Faults faults) {
        this.inner = inner;
        this.faults = faults;
    }

    @Override
    public void check(Address address) {
        inner.check(address);
    }

    @Override
    public Link connect(Address address, LinkHandler handler) {
        FaultyLink faulty = new FaultyLink(self -> inner.connect(address, self), faults);
        links.add(faulty);
        faulty.offerTo(self -> handler);
        return faulty;
    }

    @Override
    public Listener listen(Address address, Function<Link, LinkHandler> acceptor) {
        return inner.listen(address, link -> {
            FaultyLink faulty = new FaultyLink(self -> link, faults);
            links.add(faulty);
            return faulty.offerTo(acceptor);
        });
    }

    @Override
    public int poll() {
        int work = inner.poll();
        for (int i = 0; i < links.size(); i++) {
            work += links.get(i).poll();
        }
        links.removeIf(FaultyLink::isClosed);
        return work;
    }

    /** Frames that are held back have to be polled for. */
    @Override
    public boolean await(long timeoutNs) {
        for (int i = 0; i < links.size(); i++) {
            if (links.get(i).holdsAnything()) {
                return false;
            }
        }
        return inner.await(timeoutNs);
    }

    @Override
    public void wakeUp() {
        inner.wakeUp();
    }

    @Override
    public void close() {
        inner.close();
    }
}
