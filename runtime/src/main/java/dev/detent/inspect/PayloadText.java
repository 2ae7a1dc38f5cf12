package dev.detent.inspect;

import java.util.HexFormat;
import java.util.Optional;
import java.util.function.Supplier;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * Shows payloads and results as a decoder has them, or else in hexadecimal. Long ones are cut short, and a decoder's
 * failure is shown and not thrown.
 */
public record PayloadText(PayloadDecoder decoder) {
    private static final int MAX_BYTES = 32;
    private static final int MAX_CHARS = 500;

    public String payload(String operation, DirectBuffer payload) {
        return decode(payload, () -> decoder.payload(operation, copyOf(payload)));
    }

    public String result(String operation, int status, DirectBuffer result) {
        return decode(result, () -> decoder.result(operation, status, copyOf(result)));
    }

    /** Bytes of their own, so that a decoder that reads too far meets the end of an array. */
    static DirectBuffer copyOf(DirectBuffer source) {
        byte[] bytes = new byte[source.capacity()];
        source.getBytes(0, bytes);
        return new UnsafeBuffer(bytes);
    }

    private static String decode(DirectBuffer bytes, Supplier<Optional<String>> decoded) {
        try {
            return decoded.get().map(PayloadText::clip).orElseGet(() -> hex(bytes));
        } catch (RuntimeException e) {
            return hex(bytes) + " (the decoder failed: " + clip(e.toString()) + ")";
        }
    }

    private static String clip(String text) {
        return text.length() <= MAX_CHARS ? text : text.substring(0, MAX_CHARS) + "...";
    }

    private static String hex(DirectBuffer bytes) {
        byte[] shown = new byte[Math.min(bytes.capacity(), MAX_BYTES)];
        bytes.getBytes(0, shown);
        String rest = shown.length < bytes.capacity() ? "... (" + bytes.capacity() + " bytes)" : "";
        return shown.length == 0 ? "" : "0x" + HexFormat.of().formatHex(shown) + rest;
    }
}
