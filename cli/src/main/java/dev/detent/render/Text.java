package dev.detent.render;

import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.regex.Pattern;

/** How the command writes single values. */
public final class Text {
    private static final Pattern UNSAFE = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]");
    private static final MathContext THREE_DIGITS = new MathContext(3);
    private static final DateTimeFormatter TIME =
            DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSSSSS'Z'").withZone(ZoneOffset.UTC);

    private Text() {}

    /**
     * One line, with control and direction characters spelled out as Java escapes. Text that came from a user, a device
     * or a journal must not steer the terminal that shows it.
     */
    public static String safe(String text) {
        if (isPrintableAscii(text)) {
            return text;
        }
        return UNSAFE.matcher(text)
                .replaceAll(match -> "\\\\u%04x".formatted(match.group().codePointAt(0)));
    }

    /** Nearly every line is, and this takes a fraction of the pattern's time. */
    private static boolean isPrintableAscii(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (text.charAt(i) < ' ' || text.charAt(i) > '~') {
                return false;
            }
        }
        return true;
    }

    /** As one word of a command that can be pasted into a shell. */
    public static String forShell(String word) {
        return word.matches("[\\w@%+=:,./-]+") ? word : "'" + word.replace("'", "'\\''") + "'";
    }

    /** To the microsecond, at one width. */
    static String time(Instant time) {
        return TIME.format(time);
    }

    /** To three digits, such as {@code 1.25 ms}. */
    static String duration(Duration duration) {
        long ns = duration.toNanos();
        long size = Math.abs(ns);
        int scale = size < 999_500 ? 3 : size < 999_500_000 ? 6 : 9;
        String unit = scale == 3 ? " us" : scale == 6 ? " ms" : " s";
        BigDecimal rounded = BigDecimal.valueOf(ns, scale).round(THREE_DIGITS);
        return rounded.stripTrailingZeros().toPlainString() + unit;
    }

    static String lowerCase(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT);
    }
}
