package dev.detent.latency;

import java.util.List;

/** Whose work a thread does. */
public enum Role {
    /** The caller, and the other threads that a command passes through on its side: see {@link #HOST_NAMES}. */
    HOST,
    /** Threads with "device" in their name. */
    DEVICE,
    /** The rest, such as those that flush and prepare journals. */
    BACKGROUND;

    private static final List<String> HOST_NAMES =
            List.of("host", "engine", "futures", "driver", "mqtt", "RxComputation", "jmh");

    static Role of(Thread thread) {
        return thread.equals(Thread.currentThread()) ? HOST : named(thread.getName());
    }

    static Role named(String name) {
        if (HOST_NAMES.stream().anyMatch(name::contains)) {
            return HOST;
        }
        return name.contains("device") ? DEVICE : BACKGROUND;
    }
}
