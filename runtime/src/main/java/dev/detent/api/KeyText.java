package dev.detent.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigInteger;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.HexFormat;
import java.util.Locale;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Keys as people write them. */
final class KeyText {
    private static final String CROCKFORD = "0123456789ABCDEFGHJKMNPQRSTVWXYZ";
    private static final int ULID_LENGTH = 26;
    private static final String UUID_FORM = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";

    /** What a decoder puts in place of bytes that it does not understand. */
    private static final int UNDECODABLE = 0xFFFD;

    private static final Pattern ULID = Pattern.compile("(?i)[0-7][" + CROCKFORD + "]{25}");
    private static final Pattern NUMBERS = Pattern.compile("(\\d+)(?:\\.(\\d+))?");
    private static final Pattern TIMED = Pattern.compile(
            "(\\+?\\d+-\\d\\d-\\d\\d[Tt][\\d:.]+(?:[Zz]|[+-]\\d\\d:\\d\\d))(?:\\+(.+)|~(\\p{XDigit}{20}))");

    private KeyText() {}

    static Key parse(String text) {
        try {
            if (text.length() == ULID_LENGTH && ULID.matcher(text).matches()) {
                return parseUlid(text);
            }
            Matcher numbers = NUMBERS.matcher(text);
            if (numbers.matches()) {
                long first = Long.parseLong(numbers.group(1));
                return numbers.group(2) == null ? Key.of(first) : Key.of(first, Long.parseLong(numbers.group(2)));
            }
            if (isUuid(text) && UUID.fromString(text).version() == 7) {
                return Key.of(UUID.fromString(text));
            }
            Matcher timed = TIMED.matcher(text);
            if (timed.matches()) {
                Instant time = OffsetDateTime.parse(timed.group(1)).toInstant();
                return timed.group(2) != null
                        ? Key.of(time, timed.group(2))
                        : Key.timed(time, HexFormat.of().parseHex(timed.group(3)));
            }
        } catch (NumberFormatException e) {
            throw new IllegalArgumentException("the key '" + text + "' has a number above " + Long.MAX_VALUE, e);
        } catch (DateTimeException e) {
            throw new IllegalArgumentException("the key '" + text + "' has no valid time: " + e.getMessage(), e);
        }
        return parseText(text);
    }

    /** Refuses what would let one id pass for two, or two for one. */
    static Key parseText(String text) {
        if (!text.equals(text.strip())) {
            throw new IllegalArgumentException("the key '" + text + "' begins or ends with a blank: leave that out");
        }
        if (text.indexOf(UNDECODABLE) >= 0) {
            throw new IllegalArgumentException("the key '" + text + "' has characters that could not be read: write it"
                    + " in UTF-8, and on a command line set a locale such as LC_ALL=C.UTF-8");
        }
        return Key.text(text);
    }

    /** The bytes that tell a text key from all others. Indexes hold their hash, so this must never change. */
    static byte[] identityOf(String text) {
        if (text.isEmpty()) {
            throw new IllegalArgumentException("the key '' is empty");
        }
        byte[] bytes = (isUuid(text) ? text.toLowerCase(Locale.ROOT) : text).getBytes(UTF_8);
        if (bytes.length > Key.MAX_TEXT_BYTES) {
            throw new IllegalArgumentException("a text key can have at most " + Key.MAX_TEXT_BYTES + " bytes of UTF-8,"
                    + " and '" + text.substring(0, 20) + "...' has " + bytes.length);
        }
        // Every half of a surrogate pair is encoded as the same question mark.
        if (!new String(bytes, UTF_8).equalsIgnoreCase(text)) {
            throw new IllegalArgumentException("the key '" + text + "' has half of a surrogate pair");
        }
        return bytes;
    }

    private static boolean isUuid(String text) {
        boolean fits = text.length() == UUID_FORM.length();
        for (int i = 0; fits && i < text.length(); i++) {
            fits = UUID_FORM.charAt(i) == '-' ? text.charAt(i) == '-' : HexFormat.isHexDigit(text.charAt(i));
        }
        return fits;
    }

    static String format(Key key) {
        return switch (key.kind()) {
            case NONE -> "-";
            case TEXT -> key.text();
            case NUMBER -> Long.toString(key.low());
            case PAIR -> key.high() + "." + key.low();
            case UUID_V7 -> new UUID(key.high(), key.low()).toString();
            case ULID -> formatUlid(key);
            case TIMED ->
                Instant.ofEpochMilli(key.high() >>> 16) + "~"
                        + HexFormat.of().toHexDigits((short) key.high())
                        + HexFormat.of().toHexDigits(key.low());
        };
    }

    private static Key parseUlid(String text) {
        BigInteger value = BigInteger.ZERO;
        String digits = text.toUpperCase(Locale.ROOT);
        for (int i = 0; i < ULID_LENGTH; i++) {
            value = value.shiftLeft(5).or(BigInteger.valueOf(CROCKFORD.indexOf(digits.charAt(i))));
        }
        return new Key(KeyKind.ULID, value.shiftRight(Long.SIZE).longValue(), value.longValue());
    }

    private static String formatUlid(Key key) {
        char[] digits = new char[ULID_LENGTH];
        long high = key.high();
        long low = key.low();
        for (int i = ULID_LENGTH - 1; i >= 0; i--) {
            digits[i] = CROCKFORD.charAt((int) (low & 31));
            low = low >>> 5 | high << 59;
            high >>>= 5;
        }
        return new String(digits);
    }
}
