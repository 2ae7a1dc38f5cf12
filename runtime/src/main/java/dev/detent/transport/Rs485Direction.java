package dev.detent.transport;

import dev.detent.link.AddressOptions;

/**
 * How the driver of a half-duplex RS-485 line is switched on for each send.
 *
 * @param rtsHigh whether RTS is asserted, and not cleared, while sending
 * @param beforeNs the time from switching it on to the first bit
 * @param afterNs the time from the last bit to switching it off
 */
record Rs485Direction(Control control, boolean rtsHigh, long beforeNs, long afterNs) {
    enum Control {
        /** The adapter does it, or the port was set up elsewhere. */
        NONE,
        /** The kernel's RS-485 mode. */
        KERNEL,
        /** The writing thread, with RTS. */
        SOFTWARE
    }

    /** Linux cuts longer delays down to this. */
    private static final long LONGEST_DELAY_NS = 100_000_000;

    static Rs485Direction of(AddressOptions options) {
        String control = options.word("rs485", "", "kernel|software", "kernel or software");
        if (control.isEmpty()) {
            if (options.has("rts") || options.has("rts-before") || options.has("rts-after")) {
                throw options.bad("says how to switch RTS, but not who does: add rs485=kernel or rs485=software");
            }
            return new Rs485Direction(Control.NONE, true, 0, 0);
        }
        return new Rs485Direction(
                control.equals("kernel") ? Control.KERNEL : Control.SOFTWARE,
                options.word("rts", "high", "high|low", "high or low").equals("high"),
                delayNs(options, "rts-before"),
                delayNs(options, "rts-after"));
    }

    private static long delayNs(AddressOptions options, String name) {
        long delayNs = options.nanos(name, "0ms");
        if (delayNs > LONGEST_DELAY_NS) {
            throw options.bad("has a " + name + " of more than 100ms");
        }
        return delayNs;
    }
}
