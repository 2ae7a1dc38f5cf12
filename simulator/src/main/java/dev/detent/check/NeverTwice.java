package dev.detent.check;

import dev.detent.handler.Records;
import java.util.List;

/** P2. Not covered: both sides losing their memory of a key, and a wrong finding that no record can overrule. */
final class NeverTwice {
    private static final int LEAST_SEARCH = 16;

    private NeverTwice() {}

    static void check(KeyHistory key) {
        List<Execution> effects = key.once ? key.effects() : List.of();
        for (int i = 1; i < effects.size(); i++) {
            Execution first = effects.get(i - 1);
            Execution second = effects.get(i);
            DeviceHistory device = key.stream.device;
            boolean deviceForgot = device.forgotBetween(first.at, second.at);
            boolean recordedAsDone = !deviceForgot && first.reported && !device.stoppedBetween(first.at, second.at);
            boolean overrules = recordedAsDone && (!key.stream.holdsText || keepsItsNumber(key, first, second));
            boolean misled = !overrules && key.wasDenied(first, second.at);
            if (!misled && !wasForgotten(key, first, second, deviceForgot)) {
                throw new Violation(Promise.P2, key, "took effect twice");
            }
        }
    }

    /** A device's record overrules a finding only while it lasts, and for the same payload under the same number. */
    private static boolean keepsItsNumber(KeyHistory key, Execution first, Execution second) {
        long others = key.stream.executions.stream()
                .filter(execution -> execution.key.once && execution.at.isBefore(second.at))
                .count();
        return others <= key.stream.device.keysPerStream
                && key.submissions.stream().allMatch(submission -> submission.variant == first.variant)
                && !key.stream.wasShared(second.at);
    }

    private static boolean forgot(KeyHistory key, KeyHistory.Send one, KeyHistory.Send other, boolean deviceForgot) {
        boolean otherJournal = !one.memory().isSameJournal(other.memory());
        if (key.stream.holdsText) {
            // A device that remembers shows a host the gap, and nothing is sent until that is acknowledged.
            boolean acknowledged = other.acknowledgedNs() >= key.connectedSinceNs;
            // Firmware without introductions shows it only by its records of the numbers that the host asks about.
            boolean beyondSearch = other.highestAsked() >= LEAST_SEARCH && one.number() > other.highestAsked();
            return otherJournal && (deviceForgot || acknowledged || beyondSearch);
        }
        // Across a gap that nobody has acknowledged, a host sends only to devices with durable records.
        boolean trustsDevice = key.stream.device.records == Records.DURABLE;
        return deviceForgot && (trustsDevice ? !one.memory().equals(other.memory()) : otherJournal);
    }

    private static boolean wasForgotten(KeyHistory key, Execution first, Execution second, boolean deviceForgot) {
        for (KeyHistory.Send one : key.sends) {
            for (KeyHistory.Send other : key.sends) {
                if (forgot(key, one, other, deviceForgot)
                        && one.at().isBefore(first.at)
                        && other.at().isBefore(second.at)) {
                    return true;
                }
            }
        }
        return false;
    }
}
