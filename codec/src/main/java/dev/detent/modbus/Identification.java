package dev.detent.modbus;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.detent.pdu.IdentificationReply;
import dev.detent.pdu.Pdu;
import java.util.Collections;
import java.util.OptionalInt;
import java.util.SortedMap;
import java.util.TreeMap;
import org.agrona.DirectBuffer;

/**
 * What a device says of itself in one reply to {@link ModbusRequest#readIdentification}. Immutable.
 *
 * @param objects by their ids, with one character for each byte
 * @param next the object to start the next request at, if they did not all fit
 */
public record Identification(SortedMap<Integer, String> objects, OptionalInt next) {
    /** Which objects to read. */
    public enum Scope {
        /** The vendor, the product code and the revision. */
        BASIC(1),
        /** Also the vendor's URL, and the names of the product, the model and the application. */
        REGULAR(2),
        /** Also the vendor's own, from 128 on. */
        EXTENDED(3),
        /** Only the one that is named. */
        SINGLE(4);

        final int code;

        Scope(int code) {
            this.code = code;
        }
    }

    public static final int VENDOR = 0;
    public static final int PRODUCT_CODE = 1;
    public static final int REVISION = 2;

    /** Reads the bytes of a result that has succeeded. */
    public static Identification of(DirectBuffer bytes) {
        SortedMap<Integer, String> objects = new TreeMap<>();
        for (int at = IdentificationReply.OBJECTS, left = Pdu.u8(bytes, IdentificationReply.COUNT); left > 0; left--) {
            byte[] value = new byte[Pdu.u8(bytes, at + 1)];
            bytes.getBytes(at + 2, value);
            objects.put(Pdu.u8(bytes, at), new String(value, ISO_8859_1));
            at += 2 + value.length;
        }
        return new Identification(
                Collections.unmodifiableSortedMap(objects),
                Pdu.u8(bytes, IdentificationReply.MORE_FOLLOWS) == 0
                        ? OptionalInt.empty()
                        : OptionalInt.of(Pdu.u8(bytes, IdentificationReply.NEXT_OBJECT)));
    }
}
