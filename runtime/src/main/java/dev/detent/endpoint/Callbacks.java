package dev.detent.endpoint;

import dev.detent.api.Outcome;
import dev.detent.handler.Call;
import dev.detent.handler.Handler;
import dev.detent.handler.Probe;
import dev.detent.health.Counter;
import dev.detent.monitor.Counters;
import java.lang.System.Logger.Level;
import java.util.concurrent.ExecutionException;
import java.util.function.Consumer;

/**
 * The only way into the application's code. Nothing that it throws gets past here, because a server that died of it
 * would leave the hardware running.
 */
final class Callbacks {
    private final Consumer<Exception> onError;
    private final Counters counters;
    private final Runnable afterEach;

    Callbacks(Consumer<Exception> onError, Counters counters, Runnable afterEach) {
        this.afterEach = afterEach;
        this.onError = onError;
        this.counters = counters;
    }

    /** Returns false if the handler threw. */
    boolean handle(Handler handler, Call call) {
        try {
            handler.handle(call);
            return true;
        } catch (Throwable thrown) {
            report(thrown);
            return false;
        } finally {
            afterEach.run();
        }
    }

    Outcome probe(Probe probe, Call call) {
        try {
            return probe.probe(call);
        } catch (Throwable thrown) {
            report(thrown);
            return Outcome.UNKNOWN;
        } finally {
            afterEach.run();
        }
    }

    void run(Runnable hook) {
        try {
            hook.run();
        } catch (Throwable thrown) {
            report(thrown);
        } finally {
            afterEach.run();
        }
    }

    private void report(Throwable thrown) {
        counters.increment(Counter.CALLBACK_ERRORS);
        try {
            onError.accept(thrown instanceof Exception exception ? exception : new ExecutionException(thrown));
        } catch (Throwable again) {
            System.getLogger("dev.detent").log(Level.WARNING, "a device's onError threw when given " + thrown, again);
        }
    }
}
