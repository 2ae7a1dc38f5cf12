package dev.detent.check;

import dev.detent.api.Reason;
import dev.detent.handler.Records;
import java.util.List;

/** P4: a key may stay unknown only if the device truly cannot answer for it. */
final class FewUnknowns {
    private FewUnknowns() {}

    static void checkCannotBeSettled(ListedUnknown unknown) {
        KeyHistory key = unknown.key();
        Reason reason = unknown.result().reason();
        boolean hopeless = key.stream.device.forgotSince(key.connectedSinceNs, Moment.NEVER)
                || (wasInterrupted(key, Moment.NEVER)
                        && (key.kind != OperationKind.PROBED || gaveUpAndMovedOn(key, reason)))
                // A journal does not record where a key was sent while the host took it for repeatable.
                || unknown.sentAsRepeatable()
                || (reason == Reason.KEY_CONFLICT && key.submissions.stream().anyMatch(other -> other.variant != 0))
                // Another journal has given the same number to another text key.
                || (reason == Reason.KEY_CONFLICT && key.stream.holdsText && key.stream.wasShared(Moment.NEVER))
                // A device keeps each record until its host has the answer, but knows only of one host's needs.
                || (reason == Reason.KEY_EXPIRED
                        && (key.effects().isEmpty() || key.stream.wasShared(Moment.NEVER) || metAGap(key)));
        if (!hopeless || unknown.result().resolvable()) {
            throw new Violation(Promise.P4, key, "is still UNKNOWN/" + reason + ", and the device could settle it");
        }
    }

    /** A device that keeps records and has a probe asks it before it says that it cannot tell. */
    static void checkProbeWasAsked(KeyHistory key) {
        if (key.kind == OperationKind.PROBED
                && key.stream.device.records != Records.NONE
                && !key.probeWasUnsure
                && key.reports.stream().anyMatch(report -> report.result().reason() == Reason.INTERRUPTED)) {
            throw new Violation(Promise.P4, key, "was reported INTERRUPTED, and its probe could have told");
        }
    }

    /** A text key is never spent, and a host that has lost nothing and is alone in a stream finds no gap there. */
    static void checkTextHasAWayForward(KeyHistory key) {
        for (KeyHistory.Report report : key.stream.holdsText ? key.reports : List.<KeyHistory.Report>of()) {
            Reason reason = report.result().reason();
            boolean baseless = reason == Reason.JOURNAL_GAP
                    && report.memory().isWhole()
                    && !key.stream.wasUsedByOtherThan(report.memory(), report.at());
            if (baseless || reason == Reason.KEY_SPENT) {
                throw new Violation(Promise.P4, key, "was reported " + reason + ", and nothing stood in its way");
            }
        }
    }

    /** A device keeps the record of a finished command until its one host has the answer safe. */
    static void checkKeptUntilHeard(KeyHistory key) {
        for (KeyHistory.Report report : key.reports) {
            boolean devicesWord =
                    report.delivery() && (report.of() == null || report.result().attempts() > 0);
            if (devicesWord
                    && report.result().reason() == Reason.KEY_EXPIRED
                    && !key.effects().isEmpty()
                    && key.findings.isEmpty()
                    && !metAGap(key)
                    && !wasInterrupted(key, report.at())
                    && !key.stream.wasShared(report.at())
                    && !key.stream.device.forgotSince(key.connectedSinceNs, report.at())) {
                throw new Violation(Promise.P4, key, "ran, and the device forgot it before the host had the answer");
            }
        }
    }

    /** The host has lost flushed records, after it had told the device that it might forget them. */
    private static boolean metAGap(KeyHistory key) {
        return key.reports.stream()
                .anyMatch(report -> key.submissions.stream()
                        .anyMatch(submission -> report.memory().isPartOf(submission.memory)));
    }

    /** A probe could not tell, the host has that answer, and the record has since had to make room. */
    private static boolean gaveUpAndMovedOn(KeyHistory key, Reason reason) {
        long sentKeys = key.stream.keys.stream()
                .filter(other -> other.once && !other.sends.isEmpty())
                .count();
        return reason == Reason.INTERRUPTED && sentKeys > key.stream.device.keysPerStream;
    }

    private static boolean wasInterrupted(KeyHistory key, Moment by) {
        return key.kind != OperationKind.ATOMIC
                && (key.stream.device.stoppedBetween(key.submissions.get(0).at, by)
                        || key.executions.stream().anyMatch(execution -> !execution.reported));
    }
}
