package dev.detent.conform;

import dev.detent.api.Settings;
import java.time.Duration;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** What the user allows the checks to do, and what their rig can do. {@link Conformance} explains each. */
final class CheckOptions {
    Duration patience = Duration.ofSeconds(2);
    int driftPpm = Settings.builder().build().driftPpm();
    boolean mayUseStream = true;
    boolean mayFillStreams;
    boolean mayAct;

    @Nullable
    String operation;

    byte[] payload = {};
    byte @Nullable [] rejectedPayload;

    @Nullable
    Runnable powerCycle;

    /** How often a check may cut the power in the middle of commands. It is 0 if a person does the cutting. */
    int cuts;

    @Nullable
    Runnable wipe;

    @Nullable
    LongSupplier effectCounter;

    boolean mayUseUpStreams() {
        return mayFillStreams || wipe != null;
    }
}
