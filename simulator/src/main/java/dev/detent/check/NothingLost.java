package dev.detent.check;

import dev.detent.api.Outcome;
import dev.detent.api.Reason;
import dev.detent.api.Result;
import dev.detent.check.KeyHistory.Report;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** P7. That a repeat never says the opposite follows from P3. */
final class NothingLost {
    private NothingLost() {}

    static void checkRepeatsAreMarked(KeyHistory key) {
        List<HostMemory> toldAfresh = new ArrayList<>();
        for (Report report : key.reports) {
            Result result = report.result();
            if (result.duplicate() && key.submissions.size() == 1) {
                throw new Violation(Promise.P7, key, "was marked as a duplicate, and was submitted only once");
            }
            boolean afresh = report.delivery() && !result.duplicate() && !result.redelivered();
            if (key.once && afresh && result.outcome() == Outcome.EXECUTED && key.executions.size() == 1) {
                if (toldAfresh.contains(report.memory())) {
                    throw new Violation(Promise.P7, key, "was reported EXECUTED twice, with no mark on either");
                }
                toldAfresh.add(report.memory());
            }
        }
    }

    /** Once a finding is recorded, only a new submission can put the key in doubt again. */
    static void checkFindingsLast(KeyHistory key) {
        for (KeyHistory.Finding finding : key.findings) {
            for (Report report : key.reports) {
                if (report.of() == null
                        && report.memory().equals(finding.keptBy())
                        && finding.accepted().isBefore(report.at())
                        && report.result().outcome() == Outcome.UNKNOWN
                        && report.result().reason() != Reason.KEY_EXPIRED
                        && !isOutdatedByAnotherJournal(key, finding, report)
                        && key.submissions.stream()
                                .noneMatch(other -> finding.made().isBefore(other.ended))) {
                    throw new Violation(Promise.P7, key, "is UNKNOWN again after a finding was recorded");
                }
            }
        }
    }

    /** Another journal, or a lost part of this one, may have run the key that an operator found not to have run. */
    private static boolean isOutdatedByAnotherJournal(KeyHistory key, KeyHistory.Finding finding, Report report) {
        Reason reason = report.result().reason();
        return finding.outcome() == Outcome.NOT_EXECUTED
                && (reason == Reason.JOURNAL_GAP || reason == Reason.STREAM_TAKEN)
                && key.stream.wasUsedByOtherThan(report.memory(), report.at());
    }

    /** Since a ONCE key was last sent, the application has heard of it, and either knows its fate or finds it listed. */
    static void checkAccountedFor(KeyHistory key, HostMemory memory, List<ListedUnknown> listed) {
        KeyHistory.Send last = null;
        for (KeyHistory.Send send : key.sends) {
            last = send.memory().equals(memory) ? send : last;
        }
        if (!key.once || last == null) {
            return;
        }
        // A frame can wait for room on its link until after its command has ended, and a gap has been acknowledged.
        SubmitCall source = lastSubmissionBefore(key, last.at(), memory);
        if (source != null && !source.memory.equals(memory)) {
            return;
        }
        Moment since = source == null ? last.at() : source.at;
        boolean heard = false;
        boolean settled = false;
        for (Report report : key.reports) {
            if (report.memory().equals(memory) && since.isBefore(report.at()) && report.delivery()) {
                heard = true;
                settled |= isLastWord(key, report);
            }
        }
        if (!heard) {
            throw new Violation(Promise.P7, key, "was sent, and no outcome was delivered");
        }
        if (!settled && listed.stream().noneMatch(unknown -> unknown.key() == key)) {
            throw new Violation(Promise.P4, key, "was left UNKNOWN, and is not listed");
        }
    }

    private static @Nullable SubmitCall lastSubmissionBefore(KeyHistory key, Moment sent, HostMemory memory) {
        SubmitCall last = null;
        for (SubmitCall submission : key.submissions) {
            if (submission.memory.host() == memory.host() && !submission.refused && submission.at.isBefore(sent)) {
                last = submission;
            }
        }
        return last;
    }

    /** Whether this memory's own submission had an effect that no operator has spoken for. */
    private static boolean ranFor(KeyHistory key, HostMemory memory) {
        return key.findings.isEmpty()
                && key.effects().stream()
                        .anyMatch(execution ->
                                key.sourcesOf(execution).stream().allMatch(source -> source.memory.equals(memory)));
    }

    private static boolean isLastWord(KeyHistory key, Report report) {
        Result result = report.result();
        return result.outcome() != Outcome.UNKNOWN
                || (result.reason() == Reason.KEY_EXPIRED && !ranFor(key, report.memory()))
                || result.reason() == Reason.KEY_CONFLICT
                || result.reason() == Reason.JOURNAL_GAP
                || (result.reason() == Reason.STREAM_TAKEN && !result.resolvable());
    }
}
