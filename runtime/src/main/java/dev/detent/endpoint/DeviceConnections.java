package dev.detent.endpoint;

import dev.detent.health.Counter;
import dev.detent.hotpath.ReadyQueue;
import dev.detent.link.Link;
import dev.detent.monitor.Counters;
import dev.detent.monitor.TurnClock;
import dev.detent.protocol.FrameSender;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;

/** The connections that a device serves. It keeps their number bounded, and sends what each has gathered. */
final class DeviceConnections {
    private static final long SWEEP_NS = 1_000_000_000;
    private static final long GREETING_LIMIT_NS = 10_000_000_000L;
    private static final long IDLE_LIMIT_NS = 60_000_000_000L;
    private static final long GRACE_NS = 10_000_000_000L;

    /** Not every link says when it has room again. */
    private static final long RETRY_SEND_NS = 1_000_000;

    /** When all places are taken, a connection that has been silent for this long gives way to a new one. */
    private static final long GIVES_WAY_NS = 2_000_000_000;

    private final int maxHosts;
    private final TurnClock clock;
    private final Counters counters;
    private final BiFunction<Link, Responder, DeviceConnection> factory;
    private final List<DeviceConnection> connections = new ArrayList<>();
    private final ReadyQueue<FrameSender> unflushed = new ReadyQueue<>();
    private long heartbeatNs;
    private long sweepAtNs = Long.MIN_VALUE;

    DeviceConnections(
            int maxHosts, TurnClock clock, Counters counters, BiFunction<Link, Responder, DeviceConnection> factory) {
        this.maxHosts = maxHosts;
        this.clock = clock;
        this.counters = counters;
        this.factory = factory;
    }

    DeviceConnection accept(Link link) {
        DeviceConnection connection = factory.apply(link, new Responder(link, clock, unflushed));
        connections.removeIf(other -> !other.isOpen());
        if (connections.size() < maxHosts || closeMostSilent()) {
            connections.add(connection);
            counters.increment(Counter.CONNECTS);
        } else {
            connection.close();
        }
        return connection;
    }

    /** For a connection that the device has made itself. Its maker times it, and closes it. */
    DeviceConnection adopt(Link link) {
        counters.increment(Counter.CONNECTS);
        return factory.apply(link, new Responder(link, clock, unflushed));
    }

    void expectHeartbeat(long intervalNs) {
        heartbeatNs = intervalNs;
    }

    /** After how long a silence a host that sends the expected heartbeat is taken to be gone. */
    long silenceNs() {
        return 2 * heartbeatNs + GRACE_NS;
    }

    private boolean closeMostSilent() {
        DeviceConnection silent = connections.get(0);
        for (DeviceConnection other : connections) {
            silent = other.heardNs() < silent.heardNs() ? other : silent;
        }
        boolean givesWay = clock.nowNs() - silent.heardNs() > GIVES_WAY_NS + (silent.isGreeted() ? 2 * heartbeatNs : 0);
        if (givesWay) {
            silent.close();
            connections.remove(silent);
        }
        return givesWay;
    }

    /** Returns how many connections have sent all that they had. The others wait for room. */
    int flush() {
        int waiting = unflushed.size();
        for (int turns = waiting; turns > 0; turns--) {
            FrameSender out = unflushed.take();
            if (!out.flush()) {
                unflushed.add(out);
            }
        }
        return waiting - unflushed.size();
    }

    void closeIdle() {
        long nowNs = clock.nowNs();
        if (nowNs < sweepAtNs) {
            return;
        }
        sweepAtNs = nowNs + SWEEP_NS;
        for (int i = connections.size() - 1; i >= 0; i--) {
            DeviceConnection connection = connections.get(i);
            long limitNs = connection.isGreeted() ? Math.max(IDLE_LIMIT_NS, silenceNs()) : GREETING_LIMIT_NS;
            if (!connection.isOpen() || nowNs - connection.heardNs() > limitNs) {
                connections.remove(i).close();
            }
        }
    }

    long nextDueNs() {
        if (!unflushed.isEmpty()) {
            return clock.nowNs() + RETRY_SEND_NS;
        }
        return connections.isEmpty() ? TurnClock.NEVER : sweepAtNs;
    }
}
