package dev.detent.client;

import dev.detent.api.Reason;
import dev.detent.api.Result;
import dev.detent.engine.Command;
import dev.detent.engine.Engine;
import org.jspecify.annotations.Nullable;

/** Hands one outcome to the thread that waits for it, or else the reason why its wait for room has ended. */
final class CallOutlet extends Outlet {
    private static final int NONE = -1;

    private final Runnable wakeCaller;
    private int added = NONE;
    private volatile int published = NONE;
    private volatile boolean taken;
    private volatile @Nullable Reason refusal;

    CallOutlet(Runnable wakeCaller) {
        this.wakeCaller = wakeCaller;
    }

    /** For the caller. */
    boolean hasAnswer() {
        return published != NONE || refusal != null;
    }

    @Nullable
    Reason refusal() {
        return refusal;
    }

    void refuse(Reason reason) {
        refusal = reason;
        wakeCaller.run();
    }

    /** For the caller, once there is an outcome. */
    Result take(Engine engine) {
        Result result = engine.command(published).copy();
        taken = true;
        return result;
    }

    @Override
    void add(Command command) {
        added = command.index();
    }

    @Override
    void publish() {
        if (published == NONE) {
            published = added;
            wakeCaller.run();
        }
    }

    @Override
    int reclaim(Engine engine) {
        if (!taken) {
            return 0;
        }
        engine.onReturned(added, 0, 1, true);
        added = NONE;
        return 1;
    }

    @Override
    boolean holdsCommands() {
        return added != NONE;
    }
}
