package dev.detent;

import dev.detent.client.Host;
import dev.detent.engine.Directory;
import dev.detent.health.Counter;
import dev.detent.link.Address;
import dev.detent.link.CallerId;
import dev.detent.link.Listener;
import dev.detent.monitor.Counters;
import dev.detent.protocol.Switchboard;
import dev.detent.protocol.Switchboard.Call;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * An address at which a host takes the connections of devices that dial in. Any thread may use it. It closes with its
 * host.
 */
public final class DeviceListener implements AutoCloseable {
    private final Host host;
    private final Counters counters;
    private final @Nullable Predicate<String> admits;
    private final Listener listener;

    /** The calls that the application has yet to be asked about. They and the next field are the engine thread's. */
    private final Set<Call> strangers = new LinkedHashSet<>();

    private boolean asking;
    private volatile String lastRefusal = "";

    DeviceListener(
            Host host,
            Switchboard switchboard,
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
                    return switchboard.answer(address, callerId, new Reception(engine.directory()));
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
            for (List<Call> calls = takeStrangers(); !calls.isEmpty(); calls = takeStrangers()) {
                List<Call> asked = calls;
                List<String> objections = new ArrayList<>();
                asked.forEach(call -> objections.add(objection(decision, call.name())));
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

    private List<Call> takeStrangers() {
        return host.query(engine -> {
            List<Call> calls = List.copyOf(strangers);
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

    private static void settle(Directory directory, Call call, String objection) {
        String refusal = objection.isEmpty() ? directory.admit(call.name()) : objection;
        if (!refusal.isEmpty()) {
            call.refuse(refusal);
        }
    }

    private final class Reception implements Switchboard.Reception {
        private final Directory directory;

        Reception(Directory directory) {
            this.directory = directory;
        }

        @Override
        public void onUnexpected(Call call) {
            Predicate<String> decision = admits;
            if (directory.knowsCaller(call.name())) {
                settle(directory, call, "");
            } else if (decision != null) {
                strangers.add(call);
                if (!asking) {
                    asking = true;
                    directory.runAside(() -> askApplication(decision));
                }
            }
        }

        @Override
        public void onRefused(Call call, String cause) {
            strangers.remove(call);
            counters.increment(Counter.CALLS_REFUSED);
            lastRefusal =
                    (call.name().isEmpty() ? "a connection" : "'" + call.name() + "'") + " was turned away: " + cause;
        }
    }
}
