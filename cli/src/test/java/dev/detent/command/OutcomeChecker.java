package dev.detent.command;

import com.fasterxml.jackson.databind.JsonNode;
import dev.detent.api.KeyKind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;

/**
 * Holds what hosts printed against what happened in the world. Each key's argument is its number, so the effects file
 * says how often it ran. The number also decides its operation, and each operation has a stream of its name.
 */
final class OutcomeChecker {
    private static final List<String> OPERATIONS = List.of("dispense", "pulse", "add");
    private static final String NEWS = "later news: ";

    final List<String> violations = new ArrayList<>();
    private final Map<Long, String> lastHeard = new HashMap<>();
    private final TreeSet<Long> executed = new TreeSet<>();

    static String operationOf(long key) {
        return OPERATIONS.get((int) (key % OPERATIONS.size()));
    }

    /** A text key ends in its number too, and begins with digits that are in no order. */
    static String nameOf(long key, KeyKind kind) {
        return operationOf(key) + ":" + (kind == KeyKind.TEXT ? Long.toHexString(Long.reverse(key)) + "-" : "") + key;
    }

    static String line(long key, KeyKind kind) {
        return nameOf(key, kind) + " " + operationOf(key) + " " + key;
    }

    static long keyOf(JsonNode outcome) {
        return Long.parseLong(outcome.get("key").asText().replaceFirst(".*[:-]", ""));
    }

    boolean heardExecuted(long key) {
        return executed.contains(key);
    }

    long highestExecuted() {
        return executed.isEmpty() ? 0 : executed.last();
    }

    long executedCount() {
        return executed.size();
    }

    /** Takes a host's output. No key may have been submitted again between that host's start and these effects. */
    void hear(Cli.Run run, Map<Long, Long> effects) {
        run.err()
                .lines()
                .filter(line -> line.contains(NEWS) && line.endsWith("}"))
                .map(line -> Cli.parse(line.substring(line.indexOf(NEWS) + NEWS.length())))
                // News of an earlier submission may be overtaken by this host's own.
                .filter(news -> !news.get("outcome").asText().equals("NOT_EXECUTED"))
                .forEach(news -> hear(news, effects, true));
        run.out().lines().filter(line -> line.endsWith("}")).forEach(line -> hear(Cli.parse(line), effects, false));
        effects.forEach((key, count) -> check(count == 1, "ran twice", key));
    }

    private void hear(JsonNode said, Map<Long, Long> effects, boolean mayBeOutOfOrder) {
        long key = keyOf(said);
        String outcome = said.get("outcome").asText();
        boolean visible = !operationOf(key).equals("add");
        lastHeard.put(key, outcome);
        if (outcome.equals("EXECUTED")) {
            check(!visible || effects.containsKey(key), "falsely EXECUTED", said);
            boolean marked =
                    said.get("duplicate").asBoolean() || said.get("redelivered").asBoolean();
            check(executed.add(key) || marked || mayBeOutOfOrder, "repeat without a mark", said);
        } else if (outcome.equals("NOT_EXECUTED")) {
            check(!effects.containsKey(key) && !executed.contains(key), "falsely NOT_EXECUTED", said);
        }
    }

    /** Once the host has reconciled, it has told of everything that ran, and only pulses can be in doubt. */
    void checkSettled(Cli.Run reconciled, Map<Long, Long> effects, long register) {
        hear(reconciled, effects);
        for (JsonNode said : reconciled.json()) {
            boolean unknown = said.get("outcome").asText().equals("UNKNOWN");
            check(!unknown || operationOf(keyOf(said)).equals("pulse"), "left UNKNOWN", said);
        }
        for (long key : effects.keySet()) {
            check(executed.contains(key) || "UNKNOWN".equals(lastHeard.get(key)), "ran unreported", key);
        }
        long added = executed.stream()
                .filter(key -> operationOf(key).equals("add"))
                .mapToLong(key -> key)
                .sum();
        check(register == added, "wrong register", register + " for " + added);
    }

    void check(boolean holds, String violation, Object detail) {
        if (!holds && violations.size() < 20) {
            violations.add(violation + ": " + detail);
        }
    }
}
