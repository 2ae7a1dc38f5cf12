package dev.detent.inspect;

import dev.detent.api.Outcome;
import dev.detent.inspect.Summary.Incident;
import dev.detent.inspect.Summary.Outage;
import dev.detent.inspect.Summary.StreamTotals;
import dev.detent.log.Damage;
import dev.detent.log.Side;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.agrona.DirectBuffer;

/** Gathers the figures of a {@link Summary}, in bounded memory. */
final class SummaryBuilder {
    /** The totals of one stream. */
    final class Counts {
        private long executed;
        private long failed;
        private long notExecuted;
        private long unknown;
        private long keyless;

        /** Takes each key once, with its last outcome. */
        void add(KeyOutcome key) {
            switch (key.outcome()) {
                case EXECUTED -> {
                    executed++;
                    failed += key.status() == 0 ? 0 : 1;
                }
                case NOT_EXECUTED -> notExecuted++;
                case UNKNOWN -> {
                    unknown++;
                    if (unknowns.size() < Summary.MAX_LISTED) {
                        unknowns.add(key);
                    }
                }
            }
        }

        void addSuccesses(int keys) {
            executed += keys;
        }

        void addKeyless() {
            keyless++;
        }
    }

    private final Map<String, Map<String, Counts>> counts = new LinkedHashMap<>();
    private final LatencyPercentiles latencies = new LatencyPercentiles();
    private final Timeline timeline = new Timeline();
    private final List<KeyOutcome> unknowns = new ArrayList<>();
    private final List<Damage> damage = new ArrayList<>();
    private final Deque<Incident> incidents = new ArrayDeque<>();
    private final Deque<Outage> endedOutages = new ArrayDeque<>();
    private final Map<String, Outage> lastingOutages = new LinkedHashMap<>();
    private boolean hasGap;
    private long incidentCount;
    private long outageCount;
    private long intents;
    private long requests;

    Counts of(String device, String stream) {
        return counts.computeIfAbsent(device, name -> new LinkedHashMap<>())
                .computeIfAbsent(stream, name -> new Counts());
    }

    /** Sets the time of the outcomes that are added next. */
    void moveTo(long utcNs) {
        timeline.moveTo(utcNs);
    }

    void addIntents(int count) {
        intents += count;
    }

    void addRequests(int count) {
        requests += count;
    }

    /** For a device's journal, which has no latencies. */
    void addOutcome(Outcome outcome) {
        timeline.add(outcome, 1);
    }

    void addOutcomes(Outcome outcome, int count, long latencyNs) {
        timeline.add(outcome, count);
        latencies.add(latencyNs, count);
    }

    /** Returns whether it was added, which it is not if it is known already or the list is full. */
    boolean addDamage(Damage place) {
        return damage.size() < Summary.MAX_LISTED && !damage.contains(place) && damage.add(place);
    }

    boolean hasDamage() {
        return !damage.isEmpty();
    }

    void markGap() {
        hasGap = true;
    }

    void addIncident(Incident incident) {
        incidentCount++;
        keepLatest(incidents, incident);
    }

    void onDisconnected(String device, Instant time, String cause) {
        if (lastingOutages.putIfAbsent(device, new Outage(device, time, Optional.empty(), cause)) == null) {
            outageCount++;
        }
    }

    void onConnected(String device, Instant time) {
        Outage outage = lastingOutages.remove(device);
        if (outage != null) {
            keepLatest(endedOutages, new Outage(device, outage.from(), Optional.of(time), outage.cause()));
        }
    }

    Summary build(Side side, Cursor end, long unlistedKeys, Optional<DirectBuffer> deviceState) {
        List<StreamTotals> totals = new ArrayList<>();
        counts.forEach((device, streams) -> streams.forEach((stream, of) -> totals.add(
                new StreamTotals(device, stream, of.executed, of.failed, of.notExecuted, of.unknown, of.keyless))));
        return new Summary(
                side,
                Optional.ofNullable(end.ending()),
                Instant.ofEpochSecond(0, end.firstUtcNs()),
                end.time(),
                end.firstSequence(),
                end.sequence(),
                List.copyOf(damage),
                hasGap,
                List.copyOf(totals),
                List.copyOf(unknowns),
                unlistedKeys,
                intents,
                requests,
                latencies,
                timeline,
                incidentCount,
                List.copyOf(incidents),
                outageCount,
                Stream.concat(endedOutages.stream(), lastingOutages.values().stream())
                        .toList(),
                deviceState);
    }

    private static <T> void keepLatest(Deque<T> items, T item) {
        if (items.size() == Summary.MAX_LISTED) {
            items.removeFirst();
        }
        items.addLast(item);
    }
}
