package dev.detent.check;

/**
 * When something happened, in true time and not on any machine's clock.
 *
 * @param serial orders everything in a history, also within one instant
 */
public record Moment(long serial, long ns) {
    static final Moment NEVER = new Moment(Long.MAX_VALUE, Long.MAX_VALUE);

    boolean isBefore(Moment other) {
        return serial < other.serial;
    }

    boolean isBetween(Moment first, Moment last) {
        return first.isBefore(this) && isBefore(last);
    }
}
