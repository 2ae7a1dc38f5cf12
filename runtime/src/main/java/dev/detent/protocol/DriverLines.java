package dev.detent.protocol;

import dev.detent.api.Settings;
import dev.detent.driver.Driver;
import dev.detent.driver.DriverHost;
import dev.detent.health.Counter;
import dev.detent.link.Address;
import dev.detent.link.Link;
import dev.detent.link.LinkHandler;
import java.util.ArrayDeque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.random.RandomGenerator;
import org.agrona.DirectBuffer;
import org.jspecify.annotations.Nullable;

/**
 * What the driver lines of one host share. All that a driver reports, from whatever thread, waits in one queue for the
 * engine's turn. So it keeps its order, and the engine is never called back in the middle of a step.
 */
public final class DriverLines implements DriverHost {
    private final LineContext context;

    /** The lines that are connected or connecting, which a close must disconnect. */
    private final Set<DriverLine> active = new LinkedHashSet<>();

    private final ArrayDeque<Runnable> reports = new ArrayDeque<>();
    private volatile int waiting;
    private boolean closed;

    public DriverLines(LineContext context) {
        this.context = context;
        context.drivers().beforeClose(this::close);
    }

    public Line open(Driver driver, Address address, LineListener listener, DeviceVerifier verifier) {
        return new DriverLine(this, driver, address, listener, verifier);
    }

    /** Hands the engine what has been reported so far, and returns how many things that was. */
    public int poll() {
        int count = waiting;
        for (int i = 0; i < count; i++) {
            takeReport().run();
        }
        return count;
    }

    private synchronized Runnable takeReport() {
        waiting = reports.size() - 1;
        return reports.removeFirst();
    }

    /** For any thread. */
    void report(Runnable delivery) {
        synchronized (this) {
            if (closed) {
                return;
            }
            reports.addLast(delivery);
            waiting = reports.size();
        }
        context.transport().wakeUp();
    }

    LineContext context() {
        return context;
    }

    void onActive(DriverLine line) {
        active.add(line);
    }

    void onInactive(DriverLine line) {
        active.remove(line);
    }

    /** The engine has stopped. */
    private void close() {
        synchronized (this) {
            closed = true;
        }
        List.copyOf(active).forEach(DriverLine::disconnect);
    }

    String log(Throwable error) {
        return context.drivers().log(error);
    }

    @Override
    public Settings settings() {
        return context.settings();
    }

    @Override
    public long nowNs() {
        return context.clock().nowNs();
    }

    @Override
    public long readClockNs() {
        return context.clock().peek();
    }

    @Override
    public boolean holdsLease() {
        return context.lease().isHeld();
    }

    @Override
    public RandomGenerator random() {
        return context.random();
    }

    @Override
    public void checkLink(Address address) {
        context.transport().check(address);
    }

    @Override
    public Link connect(Address address, LinkHandler handler) {
        Guard guard = new Guard(handler);
        Link link = context.transport().connect(address, guard);
        guard.link = link;
        return link;
    }

    @Override
    public void countStrayReply() {
        context.counters().increment(Counter.DUPLICATE_REPLY);
    }

    /** Keeps what a driver's link handler throws from stopping the engine. */
    private final class Guard implements LinkHandler {
        private final LinkHandler handler;
        private @Nullable Link link;

        Guard(LinkHandler handler) {
            this.handler = handler;
        }

        @Override
        public void onOpen() {
            try {
                handler.onOpen();
            } catch (Throwable e) {
                drop(e);
            }
        }

        @Override
        public void onBytes(DirectBuffer buffer, int offset, int length) {
            try {
                handler.onBytes(buffer, offset, length);
            } catch (Throwable e) {
                drop(e);
            }
        }

        @Override
        public void onClose(String cause) {
            try {
                handler.onClose(cause);
            } catch (Throwable e) {
                log(e);
            }
        }

        private void drop(Throwable error) {
            if (link != null) {
                link.close();
            }
            onClose(log(error));
        }
    }
}
