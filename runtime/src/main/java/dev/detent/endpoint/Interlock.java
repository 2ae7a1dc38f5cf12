package dev.detent.endpoint;

import dev.detent.handler.DeviceDefinition;
import dev.detent.ledger.DeviceLedger;
import dev.detent.ledger.DeviceRecorder;
import dev.detent.monitor.TurnClock;

/** Puts the hardware in its safe state: at a halt, which stays latched in the journal, and when the hosts fall silent. */
final class Interlock {
    private final DeviceDefinition definition;
    private final Callbacks callbacks;
    private final DeviceLedger ledger;
    private final DeviceRecorder recorder;
    private final Runnable stopJobs;
    private final Runnable flush;
    private final long hostSilenceNs;
    private long silentAtNs = TurnClock.NEVER;
    private boolean wasSet;

    Interlock(
            DeviceDefinition definition,
            Callbacks callbacks,
            DeviceLedger ledger,
            DeviceRecorder recorder,
            Runnable stopJobs,
            Runnable flush) {
        this.definition = definition;
        this.callbacks = callbacks;
        this.ledger = ledger;
        this.recorder = recorder;
        this.stopJobs = stopJobs;
        this.flush = flush;
        hostSilenceNs = definition.hostSilence().toNanos();
    }

    boolean isHalted() {
        return ledger.halted();
    }

    /** The hook comes first, so that the hardware waits for nothing. */
    void setHalted(boolean halted) {
        wasSet = true;
        if (halted) {
            runHaltHook();
            stopJobs.run();
        }
        if (halted != ledger.halted()) {
            recorder.halted(0, halted);
            flush.run();
        }
    }

    /**
     * A new journal starts resumed, and only a host can tell that it is not the first, and that a halt may have been lost.
     * Once the journal is in service or has been resumed, a host that comes back late must not stop the work.
     */
    void onEarlierStoreKnown() {
        if (!wasSet && ledger.streams().isEmpty()) {
            setHalted(true);
        }
    }

    void runHaltHook() {
        callbacks.run(definition.onHalt());
    }

    void onHostHeard(long nowNs) {
        silentAtNs = nowNs + hostSilenceNs;
    }

    void checkSilence(long nowNs) {
        if (nowNs >= silentAtNs) {
            silentAtNs = TurnClock.NEVER;
            callbacks.run(definition.onHostSilent());
        }
    }

    long nextDueNs() {
        return silentAtNs;
    }
}
