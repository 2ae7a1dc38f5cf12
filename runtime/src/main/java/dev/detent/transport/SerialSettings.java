package dev.detent.transport;

import dev.detent.link.Address;
import dev.detent.link.AddressOptions;
import java.util.Locale;

/** What {@code serial:PATH?baud=19200&parity=even&data=8&stop=1} says. Left out, it is 115,200 baud, 8N1. */
record SerialSettings(String port, int baud, int dataBits, Parity parity, int stopBits, Rs485Direction direction) {
    enum Parity {
        NONE,
        EVEN,
        ODD
    }

    private static final String LIBRARY_CLASS = "com.fazecast.jSerialComm.SerialPort";

    static SerialSettings of(Address address) {
        AddressOptions options = new AddressOptions(address, "serial:/dev/ttyUSB0?baud=19200&parity=even");
        if (options.place().isEmpty()) {
            throw options.bad("names no port");
        }
        String parity = options.word("parity", "none", "none|even|odd", "none, even or odd");
        SerialSettings settings = new SerialSettings(
                options.place(),
                Integer.parseInt(options.word("baud", "115200", "[1-9]\\d{0,7}", "a number above 0")),
                Integer.parseInt(options.word("data", "8", "[5-8]", "5 to 8")),
                Parity.valueOf(parity.toUpperCase(Locale.ROOT)),
                Integer.parseInt(options.word("stop", "1", "[12]", "1 or 2")),
                Rs485Direction.of(options));
        options.checkNoneLeft();
        requireLibrary(address);
        SerialLibrary.preload();
        return settings;
    }

    /** What the line carries in about 20 ms, so that one frame does not keep the others waiting for long. */
    int preferredSendLength() {
        return Math.max(256, Math.min(baud / 500, 4096));
    }

    private static void requireLibrary(Address address) {
        try {
            Class.forName(LIBRARY_CLASS, false, SerialSettings.class.getClassLoader());
        } catch (ClassNotFoundException e) {
            throw new IllegalArgumentException(
                    "'" + address + "' needs an optional library: add com.fazecast:jSerialComm to the class path", e);
        }
    }
}
