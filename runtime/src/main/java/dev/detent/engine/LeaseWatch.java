package dev.detent.engine;

import dev.detent.api.Outcome;
import dev.detent.monitor.TurnClock;

/**
 * What a host does while it does not hold its journal's lease, and so may have a successor (R13). It ends its commands,
 * leaves its devices to that successor, and says NOT_EXECUTED of no key. {@link Connection} keeps it from sending.
 */
final class LeaseWatch {
    /** Safety rests on the checks where things are sent and said, and not on how soon a lapse is noticed here. */
    private static final long INTERVAL_NS = 50_000_000;

    private final HostJournal journal;
    private final TurnClock clock;
    private boolean lapsed;

    LeaseWatch(EngineContext context) {
        journal = context.journal();
        clock = context.clock();
    }

    /** Returns when to be called again. */
    long onTime(Iterable<DeviceSession> devices) {
        if (!journal.holdsLease()) {
            lapsed = true;
            devices.forEach(device -> device.letGo(journal.whyNoLease()));
        } else if (lapsed) {
            lapsed = false;
            devices.forEach(DeviceSession::takeBack);
        }
        return clock.nowNs() + INTERVAL_NS;
    }

    /**
     * For what is about to reach the application: a successor may have run the key. The key's record stays as it is,
     * because it is right if the lease comes back, and is never stored if not.
     */
    void withholdNotExecuted(Command report) {
        if (report.outcome() == Outcome.NOT_EXECUTED && report.hasKey() && !journal.holdsLease()) {
            report.conclude(Outcome.UNKNOWN, journal.whyNoLease(), 0);
        }
    }
}
