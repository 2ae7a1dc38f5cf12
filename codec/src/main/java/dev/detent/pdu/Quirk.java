package dev.detent.pdu;

import java.util.Locale;

/** A part of its replies that a device gets wrong, and that is therefore not compared with the request. */
public enum Quirk {
    /** The length in the header of Modbus TCP. */
    LENGTH,
    /** The address and the value or quantity that a write's reply should repeat. */
    CONFIRMATION,
    /** How many bytes a read's reply has, or says that it has. */
    BYTE_COUNT,
    UNIT_ID,
    TRANSACTION_ID;

    /** Its name in an address, after {@code ignore=}. */
    public String word() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
