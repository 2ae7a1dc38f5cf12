package dev.detent.render;

import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.HexFormat;
import java.util.Locale;
import java.util.regex.Pattern;
import org.agrona.DirectBuffer;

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

    /** Writes {@linkplain #time times} that mostly lie close together, in a fraction of the formatter's time. */
    static final class Times {
        private static final long NS_PER_SECOND = 1_000_000_000;
        private static final int FRACTION_LENGTH = "000000Z".length();

        private long lastUtcNs;
        private String last = time(Instant.EPOCH);

        String of(long utcNs) {
            if (Math.floorDiv(utcNs, NS_PER_SECOND) != Math.floorDiv(lastUtcNs, NS_PER_SECOND)) {
                last = time(Instant.ofEpochSecond(0, utcNs));
            } else if (utcNs != lastUtcNs) {
                // The leading 1 keeps the zeros after it.
                String micros = Long.toString(1_000_000 + Math.floorMod(utcNs, NS_PER_SECOND) / 1000);
                last = last.substring(0, last.length() - FRACTION_LENGTH) + micros.substring(1) + "Z";
            }
            lastUtcNs = utcNs;
            return last;
        }
    }

    static String hex(DirectBuffer bytes) {
        byte[] copy = new byte[bytes.capacity()];
        bytes.getBytes(0, copy);
        return HexFormat.of().formatHex(copy);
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
