package dev.detent.fieldbus;

import dev.detent.link.Address;
import dev.detent.link.AddressOptions;
import dev.detent.pdu.Quirk;
import java.math.BigInteger;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a Modbus address says.
 *
 * @param place the host and port, or the serial port, that its bus is at
 * @param direct whether it is known that no gateway could have repeated a request
 * @param mayRepeat whether the network may deliver a request twice, without any fault of a device or gateway
 * @param atomic whether the unit is known to carry out all of a request or none of it
 * @param quirks what the unit gets wrong in its replies
 * @param mailbox the mailbox's first register, or {@link #NO_MAILBOX}
 * @param strayTicket the last ticket at which the mailbox is to be cleared, or 0
 */
record ModbusAddress(
        String place,
        BusSettings settings,
        int unit,
        long timeoutNs,
        long shortestTimeoutNs,
        boolean direct,
        boolean mayRepeat,
        boolean atomic,
        Set<Quirk> quirks,
        Checks checks,
        @Nullable IdentityRegisters identity,
        int mailbox,
        long strayTicket,
        List<ReadBack> probes) {
    /** Where each {@link CheckRead} reads, and whether the unit may be taken to ignore them all. */
    record Checks(int register, boolean optional) {}

    private static final String OPTIONAL = "optional";
    static final int NO_MAILBOX = -1;

    /** A read of the receipt, a write that opens a session, and two reads that wait for the controller's scan. */
    private static final int MAILBOX_OPENING_REQUESTS = 4;

    private static final int MAX_UNIT = 255;
    private static final long SHORTEST_TIMEOUT_NS = 100_000_000;
    private static final Pattern NETWORK = Pattern.compile("(//[^/]+:\\d+|" + Registration.PREFIX + "[^/]*)/([^/]*)");

    static ModbusAddress of(Address address) {
        Scheme scheme = Scheme.of(address.scheme());
        AddressOptions options = new AddressOptions(address, scheme.example());
        if (scheme.isSerial()) {
            return of(scheme, options.place(), options.text("unit"), true, options);
        }
        Matcher network = NETWORK.matcher(options.place());
        if (!network.matches()) {
            throw options.bad("needs //HOST:PORT/UNIT, or dial-in:REGISTRATION/UNIT");
        }
        boolean direct = options.word("gateway", "yes", "yes|no", "yes or no").equals("no");
        if (direct && scheme == Scheme.UDP) {
            throw options.bad("has gateway=no, but any network may repeat a datagram, just as a gateway may");
        }
        return of(scheme, network.group(1), network.group(2), direct, options);
    }

    /** Waiting much past a command's deadline would only make the next one miss its own. */
    long replyWaitNs(long nowNs, long deadlineNs) {
        return Math.max(shortestTimeoutNs, Math.min(deadlineNs, nowNs + timeoutNs) - nowNs);
    }

    boolean isBroadcast() {
        return settings.hasSerialFrames() && unit == 0;
    }

    /** How many requests a first command takes, itself included, if all goes well. */
    int openingRequests() {
        return 1
                + (settings.hasTransactionIds() || isBroadcast() ? 0 : Synchronizer.OPENING_CHECKS)
                + (identity == null ? 0 : 1)
                + (mailbox == NO_MAILBOX ? 0 : MAILBOX_OPENING_REQUESTS);
    }

    private static ModbusAddress of(Scheme scheme, String place, String unit, boolean direct, AddressOptions options) {
        Set<Quirk> quirks = quirks(scheme, options);
        BusSettings settings = BusSettings.of(scheme, place, quirks.contains(Quirk.TRANSACTION_ID), options);
        String mailbox = options.word("mailbox", "", ".+", "a register's address");
        // On a serial line, a request that is sent before the last one's reply would collide with it.
        boolean fixed = options.has("timeout") || settings.hasSerialFrames();
        long timeoutNs = options.nanos("timeout", "1s");
        ModbusAddress parsed = new ModbusAddress(
                placeOf(place, settings),
                settings,
                options.number("a unit", unit, MAX_UNIT),
                timeoutNs,
                fixed ? timeoutNs : SHORTEST_TIMEOUT_NS,
                direct,
                scheme == Scheme.UDP
                        && options.word("repeats", "yes", "yes|no", "yes or no").equals("yes"),
                options.word("atomic", "no", "yes|no", "yes or no").equals("yes"),
                quirks,
                checks(settings, options),
                IdentityRegisters.of(options),
                mailbox.isEmpty() ? NO_MAILBOX : options.number("a mailbox", mailbox, ControllerMailbox.MAX_ADDRESS),
                mailbox.isEmpty() ? 0 : strayTicket(options),
                ReadBack.allOf(options));
        options.checkNoneLeft();
        boolean readsForItself = parsed.identity != null || parsed.mailbox != NO_MAILBOX || !parsed.probes.isEmpty();
        if (readsForItself && quirks.contains(Quirk.BYTE_COUNT)) {
            throw options.bad("has ignore=byte-count, so no read can be trusted for an identity, a mailbox or a probe");
        }
        if (readsForItself && parsed.isBroadcast()) {
            throw options.bad("is a broadcast, which nothing answers, so it can have no identity, mailbox or probe");
        }
        return parsed;
    }

    /** One spelling for each place. Only a host's name has no letter case. */
    private static String placeOf(String place, BusSettings settings) {
        if (settings.isDialledIn()) {
            return settings.link().toString();
        }
        return settings.isSerial() ? place : place.toLowerCase(Locale.ROOT);
    }

    /** Whoever sets {@code echo} may have a unit that ignores a read of register 0, or acts on it. */
    private static Checks checks(BusSettings settings, AddressOptions options) {
        if (settings.hasTransactionIds()) {
            return new Checks(0, false);
        }
        String usual = settings.detectsEcho()
                ? "0"
                : settings.hasSerialFrames() ? OPTIONAL : String.valueOf(CheckRead.LAST_REGISTER);
        String check = options.word("check", usual, OPTIONAL + "|\\d+", "a holding register's address, or optional");
        if (!check.equals(OPTIONAL)) {
            return new Checks(options.number("a register to check", check, CheckRead.LAST_REGISTER), false);
        }
        if (settings.detectsEcho()) {
            throw options.bad("has check=optional, so no read can detect an echo, and it needs echo=yes or echo=no");
        }
        return new Checks(CheckRead.LAST_REGISTER, true);
    }

    private static long strayTicket(AddressOptions options) {
        BigInteger ticket = new BigInteger(options.word("forget", "0", "[1-9]\\d{0,19}", "the mailbox's last ticket"));
        if (ticket.bitLength() > Long.SIZE) {
            throw options.bad("has forget=" + ticket + ", which is more than a ticket's 64 bits hold");
        }
        return ticket.longValue();
    }

    private static Set<Quirk> quirks(Scheme scheme, AddressOptions options) {
        Set<Quirk> possible = EnumSet.allOf(Quirk.class);
        if (scheme.hasSerialFrames()) {
            possible.remove(Quirk.LENGTH);
        }
        if (scheme.hasSerialFrames() || scheme == Scheme.UDP) {
            // Serial frames have no id, and datagrams no order that could stand in for it.
            possible.remove(Quirk.TRANSACTION_ID);
        }
        List<String> words = possible.stream().map(Quirk::word).toList();
        String one = "(" + String.join("|", words) + ")";
        String form = "one or more of " + String.join(", ", words) + ", joined by commas";
        List<String> given = List.of(
                options.word("ignore", "", one + "(," + one + ")*", form).split(",", -1));
        possible.removeIf(quirk -> !given.contains(quirk.word()));
        return possible;
    }
}
