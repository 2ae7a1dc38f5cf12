package dev.detent.pdu;

import org.agrona.DirectBuffer;

/** The layout of a reply to Read Device Identification. */
public final class IdentificationReply {
    /** The kind of encapsulated request, which follows function code 43. */
    public static final int MEI_TYPE = 14;

    // Offsets from the MEI type.
    public static final int MORE_FOLLOWS = 3;
    public static final int NEXT_OBJECT = 4;
    public static final int COUNT = 5;
    public static final int OBJECTS = 6;

    private IdentificationReply() {}

    /** The length of the reply from its MEI type on. If that is more than is available, it is only a lower bound. */
    static int length(DirectBuffer bytes, int offset, int available) {
        int length = OBJECTS;
        for (int left = available < OBJECTS ? 0 : Pdu.u8(bytes, offset + COUNT); left > 0; left--) {
            length += 2;
            if (length > available) {
                break;
            }
            length += Pdu.u8(bytes, offset + length - 1);
        }
        return length;
    }
}
