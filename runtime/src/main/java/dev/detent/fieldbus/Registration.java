package dev.detent.fieldbus;

import dev.detent.link.Address;
import dev.detent.link.AddressOptions;
import dev.detent.link.CallerId;
import java.io.ByteArrayOutputStream;
import java.util.HexFormat;

/** The bytes with which a serial converter that dials in says who it is. */
public final class Registration {
    /**
     * A registration has no end mark, so it is all that comes first in one piece. Taking
     * only a part would let an unknown {@code site-12} pass for {@code site-1}.
     */
    public static final CallerId READER = Registration::nameOf;

    /** What stands before the registration in an address, in place of {@code //HOST:PORT}. */
    static final String PREFIX = CallerId.SCHEME + ":";

    private static final String PLAIN = "[!-~&&[^%/?]]";
    private static final HexFormat HEX = HexFormat.of().withUpperCase();

    private Registration() {}

    /** The link on which the converter with this registration arrives, however its bytes are spelled. */
    static Address linkOf(String text, AddressOptions options) {
        if (text.length() > 3 * CallerId.MOST_BYTES || !text.matches("(" + PLAIN + "|%\\p{XDigit}{2})+")) {
            throw options.bad("needs a registration of ASCII letters and signs, with any other byte, '%', '/' and '?'"
                    + " in hex like %0D");
        }
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        for (int at = 0; at < text.length(); at += text.charAt(at) == '%' ? 3 : 1) {
            bytes.write(text.charAt(at) == '%' ? HexFormat.fromHexDigits(text, at + 1, at + 3) : text.charAt(at));
        }
        if (bytes.size() >= CallerId.MOST_BYTES) {
            throw options.bad("has a registration of more than " + (CallerId.MOST_BYTES - 1) + " bytes");
        }
        return CallerId.addressOf(nameOf(bytes.toByteArray()));
    }

    private static String nameOf(byte[] bytes) {
        StringBuilder name = new StringBuilder("modbus:");
        for (byte value : bytes) {
            if (value >= '!' && value <= '~' && "%/?".indexOf(value) < 0) {
                name.append((char) value);
            } else {
                name.append('%').append(HEX.toHexDigits(value));
            }
        }
        return name.toString();
    }
}
