package dev.detent.engine;

import dev.detent.api.Remedy;
import dev.detent.ledger.HostDevice;
import dev.detent.ledger.HostLedger;
import dev.detent.ledger.Spending;
import dev.detent.monitor.TurnClock;
import java.util.IdentityHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The tries left of resets and system actions. Time alone never gives one back, and nor does finished work alone.
 *
 * <p>They are in the ledger, so that a host in a crash loop gets no more than one that keeps running. The wall clock may
 * jump, so a period that a restart interrupts starts again.
 */
final class Budgets {
    private final HostJournal journal;
    private final HostLedger ledger;
    private final TurnClock clock;
    private final @Nullable Remedy reset;
    private final @Nullable Remedy systemAction;
    private final Timers.Timer timer;

    /** Or when this process came to know the device, if it has not reset it. */
    private final IdentityHashMap<HostDevice, Long> lastResetNs = new IdentityHashMap<>();

    private long lastSystemActionNs;

    Budgets(EngineContext context) {
        journal = context.journal();
        ledger = journal.ledger();
        clock = context.clock();
        reset = context.settings().deviceReset();
        systemAction = context.settings().systemAction();
        timer = context.timers().add(this::refill);
        lastSystemActionNs = clock.nowNs();
    }

    /** A gap in the journal may hide any number of tries, such as the very one that cut the power. */
    void takeOver(HostDevice device) {
        lastResetNs.put(device, clock.nowNs());
        if (reset != null && journal.gaps().inJournal()) {
            setResets(device, new Spending(reset.tries(), false));
        }
        if (systemAction != null && journal.gaps().inJournal()) {
            setSystemActions(device, new Spending(systemAction.tries(), false), true);
        }
        timer.fireBy(Math.min(resetsRefillNs(device), systemActionsRefillNs()));
    }

    boolean takeReset(HostDevice device, Remedy remedy) {
        int tries = device.resets().tries();
        if (tries >= remedy.tries()) {
            return false;
        }
        lastResetNs.put(device, clock.nowNs());
        setResets(device, new Spending(tries + 1, false));
        return true;
    }

    boolean takeSystemAction(HostDevice device, Remedy remedy) {
        int tries = ledger.systemActions().tries();
        if (tries >= remedy.tries()) {
            return false;
        }
        lastSystemActionNs = clock.nowNs();
        setSystemActions(device, new Spending(tries + 1, false), true);
        return true;
    }

    /** The last system action was for this device too, so its work can show that it helped. */
    void shareSystemAction(HostDevice device) {
        if (!device.owesSystemAction()) {
            setSystemActions(device, ledger.systemActions(), true);
        }
    }

    void earnBack(HostDevice device) {
        if (device.resets().tries() > 0 && !device.resets().earnedBack()) {
            setResets(device, earned(device.resets()));
            refillSoon();
        }
        if (device.owesSystemAction()) {
            setSystemActions(device, earned(ledger.systemActions()), false);
            refillSoon();
        }
    }

    private static Spending earned(Spending spent) {
        return new Spending(spent.tries(), spent.tries() > 0);
    }

    private void refillSoon() {
        if (reset != null || systemAction != null) {
            timer.fireBy(clock.nowNs());
        }
    }

    /** It does not wait until a try is wanted, because by then a restart may have begun the period again. */
    private long refill() {
        long nowNs = clock.nowNs();
        long dueNs = TurnClock.NEVER;
        for (HostDevice device : ledger.devices()) {
            if (nowNs >= resetsRefillNs(device)) {
                setResets(device, Spending.NONE);
            }
            if (nowNs >= systemActionsRefillNs()) {
                setSystemActions(device, Spending.NONE, device.owesSystemAction());
            }
            dueNs = Math.min(dueNs, resetsRefillNs(device));
        }
        return Math.min(dueNs, systemActionsRefillNs());
    }

    private long resetsRefillNs(HostDevice device) {
        return refillNs(reset, device.resets(), lastResetNs.getOrDefault(device, clock.nowNs()));
    }

    private long systemActionsRefillNs() {
        return refillNs(systemAction, ledger.systemActions(), lastSystemActionNs);
    }

    private static long refillNs(@Nullable Remedy remedy, Spending spent, long lastTryNs) {
        return remedy != null && spent.earnedBack() ? lastTryNs + remedy.per().toNanos() : TurnClock.NEVER;
    }

    private void setResets(HostDevice device, Spending resets) {
        journal.recorder().budgets(device, resets, ledger.systemActions(), device.owesSystemAction());
    }

    private void setSystemActions(HostDevice device, Spending systemActions, boolean owes) {
        journal.recorder().budgets(device, device.resets(), systemActions, owes);
    }
}
