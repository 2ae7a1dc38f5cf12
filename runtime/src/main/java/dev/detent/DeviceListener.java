package dev.detent;

import dev.detent.client.Host;
import dev.detent.engine.Directory;
import dev.detent.health.Counter;
import dev.detent.link.Address;
import dev.detent.link.CallerId;
import dev.detent.link.Listener;
import dev.detent.monitor.Counters;
import dev.detent.protocol.DialInTransport;
import dev.detent.protocol.DialInTransport.Incoming;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * An address at which a host takes the connections of devices that dial in. {@link Detent#listen} makes one. Any thread
 * may use it, and it closes with its host if it is not closed before.
 */
public final class DeviceListener implements AutoCloseable {
    private final Host host;
    private final Counters counters;
    private final @Nullable Predicate<String> admits;
    private final Listener listener;

    /** The calls that the application has yet to be asked about. They and the next field are the engine thread's. */
    private final Set<Incoming> strangers = new LinkedHashSet<>();

    private boolean asking;
    private volatile String lastRefusal = "";

    DeviceListener(
            Host host,
            DialInTransport dialIn,
            Counters counters,
            Address address,
            CallerId callerId,
            @Nullable Predicate<String> admits) {
        this.host = host;
        this.counters = counters;
        this.admits = admits;
        try {
            listener = host.query(engine -> {
                try {
                    return dialIn.acceptDevices(address, callerId, new AdmittingHandler(engine.directory()));
                } catch (UncheckedIOException e) {
                    // The engine would take it for a broken invariant.
                    throw new IllegalStateException(e);
                }
            });
        } catch (IllegalStateException e) {
            throw e.getCause() instanceof UncheckedIOException cause ? cause : e;
        }
    }

    /** Where devices can connect, with the port that was picked if 0 was asked for. */
    public String address() {
        return listener.address().toString();
    }

    /** Who was last turned away and why, or nothing. {@link Counter#CALLS_REFUSED} counts them. Does not wait. */
    public String lastRefusal() {
        return lastRefusal;
    }

    /** Takes no more connections. Devices that are connected stay so. */
    @Override
    public void close() {
        try {
            host.run(engine -> listener.close());
        } catch (IllegalStateException hostIsClosed) {
            // It has closed its listeners.
        }
    }

    /** Runs beside the engine, and one at a time, until no stranger is left. */
    private void askApplication(Predicate<String> decision) {
        try {
            for (List<Incoming> calls = takeStrangers(); !calls.isEmpty(); calls = takeStrangers()) {
                List<Incoming> asked = calls;
                List<String> objections = new ArrayList<>();
                asked.forEach(incoming -> objections.add(objection(decision, incoming.name())));
                host.run(engine -> {
                    for (int i = 0; i < asked.size(); i++) {
                        settle(engine.directory(), asked.get(i), objections.get(i));
                    }
                });
            }
        } catch (IllegalStateException hostIsClosed) {
            // Its calls have gone with it.
        }
    }

    private List<Incoming> takeStrangers() {
        return host.query(engine -> {
            List<Incoming> calls = List.copyOf(strangers);
            strangers.clear();
            asking = !calls.isEmpty();
            return calls;
        });
    }

    private static String objection(Predicate<String> decision, String name) {
        try {
            return decision.test(name) ? "" : "the application did not admit it";
        } catch (Throwable thrown) {
            return "deciding whether to admit it threw " + thrown;
        }
    }

    private static void settle(Directory directory, Incoming incoming, String objection) {
        String refusal = objection.isEmpty() ? directory.admit(incoming.name()) : objection;
        if (!refusal.isEmpty()) {
            incoming.refuse(refusal);
        }
    }

    private final class AdmittingHandler implements DialInTransport.PendingHandler {
        private final Directory directory;

        AdmittingHandler(Directory directory) {
            this.directory = directory;
        }

        @Override
        public void onUnexpected(Incoming incoming) {
            Predicate<String> decision = admits;
            if (directory.knowsCaller(incoming.name())) {
                settle(directory, incoming, "");
            } else if (decision != null) {
                strangers.add(incoming);
                if (!asking) {
                    asking = true;
                    directory.runAside(() -> askApplication(decision));
                }
            }
        }

        @Override
        public void onRefused(Incoming incoming, String cause) {
            strangers.remove(incoming);
            counters.increment(Counter.CALLS_REFUSED);
            lastRefusal = (incoming.name().isEmpty() ? "a connection" : "'" + incoming.name() + "'")
                    + " was turned away: " + cause;
        }
    }
}
