package dev.detent.counters;

/** The metrics from which health is judged. */
public final class MetricNames {
    public static final String STATE = "device_state";
    public static final String DEVICES = "devices";
    public static final String STALLED = "stalled_ns";
    public static final String STALL_AFTER = "stall_after_ns";

    private MetricNames() {}
}
