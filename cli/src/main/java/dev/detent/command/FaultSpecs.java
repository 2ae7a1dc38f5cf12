package dev.detent.command;

import dev.detent.injection.CrashPoint;
import dev.detent.injection.Faults;
import dev.detent.limits.Durations;
import java.util.List;
import java.util.Locale;

/** Reads the values of {@code --fault}. */
final class FaultSpecs {
    static final String FORMS =
            "drop-request=P, drop-reply=P, duplicate=P, disconnect=P, delay=D, stall=OPERATION or crash=POINT[@N]";

    private FaultSpecs() {}

    static Faults parse(List<String> specs, long seed) {
        Faults faults = new Faults(seed);
        for (String spec : specs) {
            try {
                add(faults, spec.toLowerCase(Locale.ROOT).split("=", 2));
            } catch (IllegalArgumentException e) {
                throw new IllegalArgumentException("--fault " + spec + ": " + e.getMessage(), e);
            }
        }
        return faults;
    }

    private static void add(Faults faults, String[] parts) {
        switch (parts.length == 2 ? parts[0] : "") {
            case "drop-request" -> faults.dropRequests(chance(parts[1]));
            case "drop-reply" -> faults.dropReplies(chance(parts[1]));
            case "duplicate" -> faults.duplicate(chance(parts[1]));
            case "disconnect" -> faults.disconnect(chance(parts[1]));
            case "delay" -> faults.delay(Durations.parse(parts[1]));
            case "stall" -> faults.stall(parts[1]);
            case "crash" -> {
                String[] where = parts[1].split("@", 2);
                faults.crash(
                        Words.constant(CrashPoint.class, where[0]), where.length == 2 ? Words.number(where[1]) : 1);
            }
            default -> throw new IllegalArgumentException("write " + FORMS);
        }
    }

    private static double chance(String text) {
        try {
            return Double.parseDouble(text);
        } catch (NumberFormatException e) {
            throw new IllegalArgumentException("a chance is a number from 0 to 1, as in 0.05", e);
        }
    }
}
