package dev.detent.client;

import dev.detent.api.Key;
import dev.detent.api.Reason;
import dev.detent.engine.DeviceSession;
import dev.detent.engine.Engine;
import dev.detent.engine.StreamSession;
import dev.detent.hotpath.ReadyQueue;
import dev.detent.monitor.TurnClock;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;

/**
 * The calls that found no room, in one line for each stream. The engine submits them itself, in order, in the turn in
 * which room comes free. Callers that were woken to try again would overtake each other, until a key fell below its
 * stream's floor.
 */
final class WaitingRoom {
    /** A call that waits. It is told once how its wait has ended: by a ticket from {@link #submit}, or by a refusal. */
    interface Call {
        StreamSession stream();

        Key key();

        boolean isRead();

        long deadlineNs();

        /** Returns a ticket, or the negated code of the reason for refusing. After BUSY it goes on waiting. */
        long submit(long deadlineNs);

        /** It must not wait, and must see to it that {@link #onRefusalTold} is called. */
        void refuse(Reason reason);
    }

    /** Its deadline is on a clock that also counts the time for which the machine was suspended. */
    private record Place(Call call, long deadlineNs, long order) {}

    private static final class Line extends ReadyQueue.Member {
        private final Set<Place> places = new LinkedHashSet<>();
        private final Map<Key, Integer> callsByKey = new HashMap<>();
    }

    private final Engine engine;
    private final TurnClock clock;
    private final Queue<Call> arrivals = new ConcurrentLinkedQueue<>();

    /** Calls that are waiting, or whose refusal has yet to be described by the engine. */
    private final AtomicInteger occupants = new AtomicInteger();

    private volatile boolean closed;

    // The engine's thread owns these.
    private final Map<StreamSession, Line> lines = new HashMap<>();
    private final ReadyQueue<Line> turns = new ReadyQueue<>();
    private final NavigableSet<Place> byDeadline =
            new TreeSet<>(Comparator.comparingLong(Place::deadlineNs).thenComparingLong(Place::order));
    private long lastOrder;
    private long lastTicket;

    WaitingRoom(Engine engine, TurnClock clock) {
        this.engine = engine;
        this.clock = clock;
    }

    /** For any thread. Returns false if the engine has stopped, and the call is therefore refused. */
    boolean enter(Call call) {
        occupants.incrementAndGet();
        arrivals.add(call);
        // Either this sees the room closed, or whoever closes it sees this call.
        boolean open = !closed;
        if (!open) {
            refuseArrivals(Reason.CLOSED);
        }
        return open;
    }

    /** For any thread. */
    void onRefusalTold() {
        occupants.decrementAndGet();
    }

    /** For any thread. */
    int occupants() {
        return occupants.get();
    }

    /** Ends the waits that are over, and submits the calls for which there is room. Returns how many of both. */
    int serve() {
        if (occupants.get() == 0) {
            return 0;
        }
        takeArrivals();
        int work = 0;
        for (; nextDueNs() <= clock.nowNs(); work++) {
            refuse(byDeadline.first(), Reason.BUSY);
        }
        // The lines take turns, because they may all be waiting for the host's limit.
        for (int blocked = 0; blocked < turns.size(); ) {
            Line line = turns.take();
            if (!line.places.isEmpty()) {
                boolean moved = advance(line.places.iterator().next());
                work += moved ? 1 : 0;
                blocked = moved ? 0 : blocked + 1;
                turns.add(line);
            }
        }
        return work;
    }

    private void takeArrivals() {
        for (Call call = arrivals.poll(); call != null; call = arrivals.poll()) {
            Place place = new Place(call, call.deadlineNs() + engine.missedNs(), ++lastOrder);
            Line line = lines.computeIfAbsent(call.stream(), stream -> new Line());
            line.places.add(place);
            line.callsByKey.merge(call.key(), 1, Integer::sum);
            byDeadline.add(place);
            turns.add(line);
        }
    }

    private boolean advance(Place first) {
        long ticket = first.call.submit(first.deadlineNs - engine.missedNs());
        if (ticket > 0) {
            lastTicket = ticket;
            remove(first);
            occupants.decrementAndGet();
        } else if (ticket != -Reason.BUSY.code()) {
            refuse(first, Reason.ofRefusal(ticket));
        }
        return ticket != -Reason.BUSY.code();
    }

    private void refuse(Place place, Reason reason) {
        remove(place);
        place.call.refuse(reason);
    }

    private void remove(Place place) {
        Line line = Objects.requireNonNull(lines.get(place.call.stream()));
        line.places.remove(place);
        line.callsByKey.computeIfPresent(place.call.key(), (key, count) -> count == 1 ? null : count - 1);
        byDeadline.remove(place);
    }

    /** When the next wait ends, unless room comes first. */
    long nextDueNs() {
        return byDeadline.isEmpty() ? TurnClock.NEVER : byDeadline.first().deadlineNs - engine.missedNs();
    }

    /** The ticket of the last call that it has submitted. */
    long lastTicket() {
        return lastTicket;
    }

    /** Whether a call that waits could still run this key. */
    boolean holds(StreamSession stream, Key key) {
        takeArrivals();
        Line line = lines.get(stream);
        return line != null && !key.equals(Key.NONE) && line.callsByKey.containsKey(key);
    }

    /** What waited before a halt must not start after the resumption, however soon that comes. */
    void onHalt(DeviceSession device) {
        refuseAll(call -> call.stream().stream().device() == device.device() && !call.isRead(), Reason.HALTED);
    }

    /** No turn follows. */
    void close(Reason reason) {
        closed = true;
        refuseAll(call -> true, reason);
    }

    private void refuseAll(Predicate<Call> chosen, Reason reason) {
        takeArrivals();
        for (Place place : List.copyOf(byDeadline)) {
            if (chosen.test(place.call)) {
                refuse(place, reason);
            }
        }
    }

    private void refuseArrivals(Reason reason) {
        for (Call call = arrivals.poll(); call != null; call = arrivals.poll()) {
            call.refuse(reason);
        }
    }
}
