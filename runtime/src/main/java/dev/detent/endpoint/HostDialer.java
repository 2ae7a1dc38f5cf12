package dev.detent.endpoint;

import dev.detent.api.Backoff;
import dev.detent.link.Address;
import dev.detent.link.Link;
import dev.detent.link.LinkHandler;
import dev.detent.link.Transport;
import dev.detent.monitor.TurnClock;
import dev.detent.protocol.Announcement;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.agrona.DirectBuffer;
import org.jspecify.annotations.Nullable;

/** Keeps a device connected to a host that cannot reach it: it dials, says who it is, and dials again with jitter. */
public final class HostDialer {
    private static final long GREETING_LIMIT_NS = TimeUnit.SECONDS.toNanos(30);
    private static final long ANNOUNCE_AGAIN_NS = TimeUnit.SECONDS.toNanos(2);

    /** A host that greets and hangs up, as on finding the wrong identity, is called no more often than one that is away. */
    private static final long STEADY_NS = TimeUnit.SECONDS.toNanos(10);

    private final Transport transport;
    private final List<Address> hosts;
    private final String name;
    private final Backoff redial;
    private final DeviceConnections connections;
    private final TurnClock clock;
    private final LongSupplier random;
    private final LinkHandler handler = new Handler();
    private @Nullable Link link;
    private @Nullable DeviceConnection connection;
    private int chosen;
    private long dialedNs;
    private long dueNs = Long.MIN_VALUE;
    private int doublings;
    private volatile String trouble = "no host has answered yet";

    HostDialer(
            Transport transport,
            List<Address> hosts,
            String name,
            Backoff redial,
            DeviceConnections connections,
            TurnClock clock,
            LongSupplier random) {
        this.transport = transport;
        this.hosts = hosts;
        this.name = name;
        this.redial = redial;
        this.connections = connections;
        this.clock = clock;
        this.random = random;
    }

    /** For any thread: why no host is connected, or nothing. */
    public String trouble() {
        return trouble;
    }

    public long nextDueNs() {
        return dueNs;
    }

    public int doWork() {
        long nowNs = clock.nowNs();
        if (nowNs < dueNs) {
            return 0;
        }
        if (link == null) {
            dialedNs = nowNs;
            dueNs = nowNs + GREETING_LIMIT_NS;
            link = transport.connect(hosts.get(chosen), handler);
        } else if (connection != null && connection.isGreeted()) {
            dueNs = connection.heardNs() + connections.silenceNs();
            if (nowNs >= dueNs) {
                hangUp("the host fell silent");
            }
        } else if (nowNs - dialedNs >= GREETING_LIMIT_NS) {
            hangUp("no host greeted it");
        } else {
            announce();
        }
        return 1;
    }

    private void announce() {
        Announcement.send(Objects.requireNonNull(link), name);
        dueNs = clock.nowNs() + ANNOUNCE_AGAIN_NS;
    }

    private void hangUp(String cause) {
        Objects.requireNonNull(link).close();
        boolean greeted = connection != null && connection.isGreeted();
        if (connection != null) {
            connection.close();
        }
        trouble = connection == null || greeted ? cause : "the host did not admit '" + name + "': " + cause;
        if (greeted && clock.nowNs() - dialedNs >= STEADY_NS) {
            doublings = 0;
        }
        if (!greeted) {
            chosen = (chosen + 1) % hosts.size();
        }
        link = null;
        connection = null;
        dueNs = clock.nowNs() + Math.floorMod(random.getAsLong(), redial.waitNs(0, doublings));
        doublings = Math.min(doublings + 1, Long.SIZE);
    }

    private final class Handler implements LinkHandler {
        @Override
        public void onOpen() {
            connection = connections.adopt(Objects.requireNonNull(link));
            announce();
        }

        @Override
        public void onBytes(DirectBuffer buffer, int offset, int length) {
            DeviceConnection open = Objects.requireNonNull(connection);
            open.onBytes(buffer, offset, length);
            if (open.isGreeted() && !trouble.isEmpty()) {
                trouble = "";
            }
        }

        @Override
        public void onClose(String cause) {
            hangUp(cause);
        }
    }
}
