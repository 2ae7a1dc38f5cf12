package dev.detent.fieldbus;

import dev.detent.link.Address;
import dev.detent.link.AddressOptions;
import dev.detent.link.CallerId;
import dev.detent.pdu.AsciiFraming;
import dev.detent.pdu.Framing;
import dev.detent.pdu.RtuFraming;
import dev.detent.pdu.SerialFraming.Echo;
import dev.detent.pdu.TcpFraming;
import java.util.List;
import java.util.Locale;
import java.util.random.RandomGenerator;

/**
 * The settings of a bus, on which all of its units must agree.
 *
 * @param baud 0 unless the link is a serial port
 * @param quietNs how long a serial line is left to a late reply after a timeout
 */
record BusSettings(
        Scheme scheme, Address link, int baud, long quietNs, Echo echo, boolean ignoresTransaction, Pacing pacing) {
    /**
     * What a device needs between its connections and requests.
     *
     * @param settleNs the pause after each connect
     * @param gapNs the pause after each reply or timeout
     * @param idleNs how long an unused connection stays open, or 0 for ever
     * @param perRequest whether each request has a connection of its own
     */
    record Pacing(long settleNs, long gapNs, long idleNs, boolean perRequest) {
        static Pacing of(Scheme scheme, AddressOptions options) {
            boolean perRequest = !scheme.isSerial()
                    && options.word("connection", "kept", "kept|per-request", "kept or per-request")
                            .equals("per-request");
            return new Pacing(
                    withMargin(options.nanos("settle", "0ms")),
                    withMargin(options.nanos("gap", "0ms")),
                    options.nanos("idle", perRequest ? "1s" : "0ms"),
                    perRequest);
        }

        /** A device starts to count a little later than the host does, and by a clock of its own. */
        private static long withMargin(long pauseNs) {
            return pauseNs + pauseNs / 20;
        }

        boolean pauses() {
            return settleNs > 0 || gapNs > 0;
        }

        /** What each request adds to the wait of those behind it. */
        long pauseNs() {
            return gapNs + (perRequest ? settleNs : 0);
        }
    }

    private static final long CHARACTER_BITS = 11;
    private static final long SHORTEST_SILENCE_NS = 1_750_000;

    /** USB adapters hold bytes back for up to 16 ms, and converters do the like. */
    private static final long ADAPTER_DELAY_NS = 30_000_000;

    private static final List<String> DIRECTION_SETTINGS = List.of("rs485", "rts", "rts-before", "rts-after");

    /** The place is a serial port's path, {@code //HOST:PORT} or {@code dial-in:REGISTRATION}. */
    static BusSettings of(Scheme scheme, String place, boolean ignoresTransaction, AddressOptions options) {
        String baud = scheme.isSerial() ? options.word("baud", "19200", "[1-9]\\d{0,7}", "a number above 0") : "0";
        String settings = scheme.isSerial()
                ? "?baud=" + baud + portSettings(scheme, options)
                : scheme == Scheme.TLS ? "?oldest=1.2" : "";
        boolean serialFrames = scheme.hasSerialFrames();
        String echo = serialFrames ? options.word("echo", "detect", "detect|yes|no", "detect, yes or no") : "no";
        Address link = new Address(scheme.link(), place + settings);
        if (!scheme.isSerial() && place.startsWith(Registration.PREFIX)) {
            if (!scheme.link().equals("tcp") || options.has("idle") || options.has("connection")) {
                throw options.bad(
                        "dials in, so it needs a scheme that ends in -tcp, and can have no idle or connection");
            }
            link = Registration.linkOf(place.substring(Registration.PREFIX.length()), options);
        }
        return new BusSettings(
                scheme,
                link,
                Integer.parseInt(baud),
                serialFrames ? options.nanos("quiet", "500ms") : 0,
                Echo.valueOf(echo.toUpperCase(Locale.ROOT)),
                ignoresTransaction,
                Pacing.of(scheme, options));
    }

    /** ASCII has the specification's defaults. RTU has those of most adapters and tools, with no parity. */
    private static String portSettings(Scheme scheme, AddressOptions options) {
        boolean ascii = scheme == Scheme.ASCII;
        StringBuilder settings = new StringBuilder()
                .append("&parity=")
                .append(options.word("parity", ascii ? "even" : "none", "none|even|odd", "none, even or odd"))
                .append("&data=")
                .append(ascii ? options.word("data", "7", "[78]", "7 or 8") : "8")
                .append("&stop=")
                .append(options.word("stop", "1", "[12]", "1 or 2"));
        for (String name : DIRECTION_SETTINGS) {
            // The link checks these.
            String value = options.word(name, "", ".+", "given a value");
            settings.append(value.isEmpty() ? "" : "&" + name + "=" + value);
        }
        return settings.toString();
    }

    Framing newFraming(Framing.Tracker tracker, RandomGenerator random) {
        return switch (scheme.frames()) {
            case MBAP -> new TcpFraming(random.nextInt(TcpFraming.MAX_TRANSACTION), tracker, scheme == Scheme.UDP);
            case RTU -> new RtuFraming(echo, tracker);
            case ASCII -> new AsciiFraming(echo, tracker);
        };
    }

    boolean hasSerialFrames() {
        return scheme.hasSerialFrames();
    }

    boolean hasTransactionIds() {
        return !hasSerialFrames() && !ignoresTransaction;
    }

    boolean detectsEcho() {
        return echo == Echo.DETECT;
    }

    /** Whether the far side makes the connection. */
    boolean isDialledIn() {
        return CallerId.isDialIn(link);
    }

    boolean isSerial() {
        return baud > 0;
    }

    /** How long this many bytes take on a serial line. */
    long wireNs(int bytes) {
        return isSerial() ? bytes * CHARACTER_BITS * 1_000_000_000L / baud : 0;
    }

    /** The silence that parts two frames: three and a half characters. */
    long silenceNs() {
        return isSerial() ? Math.max(wireNs(7) / 2, SHORTEST_SILENCE_NS) : 0;
    }

    /** How long it takes the host to be sure of such a silence. */
    long endOfFrameNs() {
        return silenceNs() + ADAPTER_DELAY_NS;
    }
}
