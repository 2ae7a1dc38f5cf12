package dev.detent.conform;

/**
 * What one check found.
 *
 * @param rule {@code R1} to {@code R14}, {@code frames}, {@code keys}, {@code streams}, {@code refusals} or {@code halt}
 * @param claim what the protocol asks of a device
 * @param detail what the device did instead, or why it was not checked; empty if it passed
 */
public record Finding(String rule, String claim, Status status, String detail) {
    /** SKIPPED is neither for nor against the device: the check lacked a permission, a rig or a feature. */
    public enum Status {
        PASSED,
        FAILED,
        SKIPPED
    }
}
