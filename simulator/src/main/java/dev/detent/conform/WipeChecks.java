package dev.detent.conform;

import static dev.detent.conform.RuleCheck.require;

import dev.detent.conform.DeviceMessage.Welcome;
import dev.detent.wire.Signal;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Wipes the store before the other checks, which so find a new device, and after them, which gives all streams back. Ids
 * that come from a counter or a fixed seed differ at the first wipe, and repeat at the second.
 */
final class WipeChecks {
    private final Set<Long> bootIds = new HashSet<>();
    private final Set<Long> storeIds = new HashSet<>();
    private boolean startedHalted;

    RuleCheck first() {
        return new RuleCheck("R4", "a wiped store gets a new store id and boot id", 1, this::wipe);
    }

    List<RuleCheck> last() {
        return List.of(
                new RuleCheck("R4", "a second wipe does not bring the ids of the first back", 1, this::wipe),
                new RuleCheck("halt", "a device that has lost its store starts halted", this::halted));
    }

    private static void requireEraser(CheckContext context) {
        if (context.options.wipe == null) {
            throw RuleCheck.skip("it needs --wipe-command");
        }
    }

    private void wipe(CheckContext context) {
        requireEraser(context);
        HostSession session = RuleCheck.despiteLoss(context::hello);
        boolean wasHalted =
                RuleCheck.despiteLoss(() -> session.signal(Signal.PING)).halted();
        bootIds.add(session.envelope.bootId());
        storeIds.add(session.welcome.storeId());
        context.rig.wipe();
        context.streams.clear();

        HostSession back = context.helloAfterRestart(session.welcome);
        Welcome welcome = back.welcome;
        startedHalted = RuleCheck.despiteLoss(() -> back.signal(Signal.PING)).halted();
        if (startedHalted && (!wasHalted || context.options.mayAct)) {
            context.resume();
        }
        boolean isNewBoot = bootIds.add(welcome.envelope().bootId());
        require(storeIds.add(welcome.storeId()) || !welcome.isDurable(), "it has had this store id before");
        require(isNewBoot, "it has had this boot id before");
    }

    /** No failure, because the device may know by other means that it was not halted. */
    private void halted(CheckContext context) {
        requireEraser(context);
        if (!startedHalted) {
            throw RuleCheck.skip("it started resumed, which is safe only if no halt can be lost with its store");
        }
    }
}
