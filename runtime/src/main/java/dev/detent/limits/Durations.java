package dev.detent.limits;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Durations as people write them: {@code 500ms}, {@code 1.5s}. */
public final class Durations {
    private static final Pattern FORM = Pattern.compile("(\\d{1,18}(?:\\.\\d{1,9})?) ?([a-z]+)");
    private static final Map<String, TimeUnit> UNITS = Map.of(
            "us", TimeUnit.MICROSECONDS,
            "ms", TimeUnit.MILLISECONDS,
            "s", TimeUnit.SECONDS,
            "m", TimeUnit.MINUTES,
            "min", TimeUnit.MINUTES,
            "h", TimeUnit.HOURS,
            "d", TimeUnit.DAYS);

    private Durations() {}

    /** Throws {@link IllegalArgumentException} unless it is above zero and at most {@link Limits#MAX_DURATION}. */
    public static Duration parse(String text) {
        Matcher parts = FORM.matcher(text.toLowerCase(Locale.ROOT));
        TimeUnit unit = parts.matches() ? UNITS.get(parts.group(2)) : null;
        if (unit == null) {
            throw new IllegalArgumentException(
                    "'" + text + "' is not a duration: write a number and us, ms, s, m, h or d, as in 500ms");
        }
        double nanos = new BigDecimal(parts.group(1))
                .multiply(BigDecimal.valueOf(unit.toNanos(1)))
                .doubleValue();
        if (nanos < 1 || nanos > (double) Limits.MAX_DURATION.toNanos()) {
            throw new IllegalArgumentException("a duration must be above zero and at most 30d, unlike '" + text + "'");
        }
        return Duration.ofNanos((long) nanos);
    }
}
