package dev.detent.inspect;

import dev.detent.api.Key;
import dev.detent.api.KeyKind;
import dev.detent.api.Outcome;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.agrona.collections.LongHashSet;
import org.jspecify.annotations.Nullable;

/** The keys whose stories were asked for, and what one replay has gathered about them. */
final class WatchedKeys {
    private static final int MAX_INSTANCES = 100_000;

    /** As many again are kept of those that may have run, so that others cannot crowd them all out. */
    private static final int MAX_NAMESAKES = 8;

    /** What namesakes have in common: a key's name without its device and its time. */
    private record Likeness(String stream, Key key) {
        static Likeness of(KeyName name) {
            Key key = name.key();
            boolean timed = key.kind() == KeyKind.TIMED;
            return new Likeness(name.stream(), timed ? new Key(KeyKind.TIMED, (short) key.high(), key.low()) : key);
        }
    }

    private final PayloadText text;
    private final Map<String, List<KeyName>> wantedByStream = new HashMap<>();
    private final Map<KeyName, KeyHistory> histories = new LinkedHashMap<>();
    private final Map<String, List<KeyHistory>> historiesByDevice = new HashMap<>();
    private final Map<Likeness, List<KeyOutcome>> namesakes = new HashMap<>();

    /** Namesakes share their low halves, so this rules out nearly all of a journal's keys at little cost. */
    private final LongHashSet lowHalves = new LongHashSet();

    private final LongHashSet endedInstances = new LongHashSet();

    /** A name with an empty device stands for that key on every device. */
    WatchedKeys(Collection<KeyName> wanted, PayloadDecoder decoder) {
        text = new PayloadText(decoder);
        for (KeyName name : wanted) {
            wantedByStream
                    .computeIfAbsent(name.stream(), stream -> new ArrayList<>())
                    .add(name);
            namesakes.put(Likeness.of(name), new ArrayList<>());
            lowHalves.add(name.key().low());
        }
    }

    static WatchedKeys none() {
        return new WatchedKeys(List.of(), PayloadDecoder.NONE);
    }

    boolean isEmpty() {
        return wantedByStream.isEmpty();
    }

    PayloadText text() {
        return text;
    }

    /** The keys of this stream that were asked for and have no history yet. A device's own journal has no name for it. */
    List<KeyName> wantedIn(String device, String stream) {
        return wantedByStream.getOrDefault(stream, List.of()).stream()
                .filter(asked -> asked.device().isEmpty()
                        || device.isEmpty()
                        || asked.device().equals(device))
                .filter(asked -> asked.key().kind() != KeyKind.NONE)
                .map(asked -> new KeyName(device, stream, asked.key()))
                .filter(name -> !histories.containsKey(name))
                .distinct()
                .toList();
    }

    void add(KeyHistory history) {
        histories.put(history.name(), history);
        historiesByDevice
                .computeIfAbsent(history.name().device(), device -> new ArrayList<>())
                .add(history);
    }

    Collection<KeyHistory> histories() {
        return histories.values();
    }

    List<KeyHistory> historiesOn(String device) {
        return historiesByDevice.getOrDefault(device, List.of());
    }

    @Nullable
    KeyHistory history(KeyName name) {
        return histories.get(name);
    }

    /** The other keys in the journal that may stand for the same intent as one that was asked for. */
    List<KeyOutcome> namesakesOf(KeyName name) {
        return namesakes.getOrDefault(Likeness.of(name), List.of()).stream()
                .filter(key -> !key.name().equals(name))
                .toList();
    }

    /** Takes the last outcome of every key in the journal. */
    void onOutcome(KeyOutcome key) {
        if (!lowHalves.contains(key.key().low())) {
            return;
        }
        List<KeyOutcome> kept = namesakes.get(Likeness.of(key.name()));
        int most = key.outcome() == Outcome.NOT_EXECUTED ? MAX_NAMESAKES : 2 * MAX_NAMESAKES;
        if (kept != null && kept.size() < most) {
            kept.add(key);
        }
        KeyHistory history = histories.get(key.name());
        if (history != null) {
            history.conclude(key);
        }
    }

    /** Another process has opened the journal after this one. */
    void onEnded(long instance) {
        if (!isEmpty() && endedInstances.size() < MAX_INSTANCES) {
            endedInstances.add(instance);
        }
    }

    boolean hasEnded(long instance) {
        return endedInstances.contains(instance);
    }
}
