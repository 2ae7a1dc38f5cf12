package dev.detent.check;

import dev.detent.api.Outcome;
import dev.detent.api.Result;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;

/** What one host's application did and was told, and what left the host on the wire. */
public final class HostHistory {
    private final History history;
    private final List<SubmitCall> ofThisProcess = new ArrayList<>();
    private final Map<DeviceHistory, Moment> haltCalls = new HashMap<>();
    private final Map<DeviceHistory, Long> greetedNs = new HashMap<>();
    private final Map<StreamHistory, Long> highestAsked = new HashMap<>();
    private int process;
    private long acknowledgedNs = Long.MIN_VALUE;
    HostMemory memory;

    HostHistory(History history, int index) {
        this.history = history;
        memory = new HostMemory(index, 0, 0, 0);
    }

    /**
     * Call this first, because the process may not live to hear whether the submission was accepted.
     *
     * @param connectedSinceNs what the host believes of the device may be this old
     */
    public SubmitCall submitting(KeyHistory key, int variant, long startWithinNs, long connectedSinceNs) {
        key.connectedSinceNs = Math.min(key.connectedSinceNs, connectedSinceNs);
        Moment now = history.now();
        SubmitCall submission = new SubmitCall(key, variant, memory, process, now, now.ns() + startWithinNs);
        submission.greetedNs = greetedNs.getOrDefault(key.stream.device, Long.MIN_VALUE);
        key.submissions.add(submission);
        key.stream.submissions.add(submission);
        ofThisProcess.add(submission);
        return submission;
    }

    /** The process is connected to a device that tells it of other journals and of a rollback, and has been since then. */
    public void greeted(DeviceHistory device, long sinceNs) {
        greetedNs.put(device, sinceNs);
    }

    public void refused(SubmitCall submission) {
        submission.refused = true;
        submission.ended = history.now();
    }

    /** A request to run the key's command is handed to the network. */
    public void sent(KeyHistory key, long number) {
        boolean asked = false;
        for (SubmitCall submission : key.submissions) {
            asked |= submission.memory.host() == memory.host() && submission.process == process && !submission.refused;
        }
        if (!asked) {
            throw new Violation(Promise.P6, key, "was sent by a process that had not accepted it");
        }
        key.sends.add(new KeyHistory.Send(
                history.now(), memory, acknowledgedNs, number, highestAsked.getOrDefault(key.stream, 0L)));
    }

    /** A question about a number is on its way to a device that names no journals. */
    public void askedOldFirmware(StreamHistory stream, long number) {
        highestAsked.merge(stream, number, Math::max);
    }

    /** The terminal of a submission, or what {@code call} said of one that it refused. */
    public void heard(SubmitCall submission, Result result) {
        submission.ended = history.now();
        submission.acknowledgedNs = acknowledgedNs;
        submission.key.reports.add(
                new KeyHistory.Report(submission.ended, memory, result, submission, !submission.refused));
    }

    /** The terminal came, and the callback threw. */
    public void dropped(SubmitCall submission) {
        submission.ended = history.now();
    }

    /** A resolution or a redelivery. */
    public void heardResolution(KeyHistory key, Result result) {
        key.reports.add(new KeyHistory.Report(history.now(), memory, result, null, true));
    }

    public void lookedUp(KeyHistory key, Result result) {
        key.reports.add(new KeyHistory.Report(history.now(), memory, result, null, false));
    }

    /** Runs the call that records an operator's finding. It may have done so even if it does not return true. */
    public boolean resolving(KeyHistory key, Outcome finding, BooleanSupplier call) {
        Moment made = history.now();
        boolean kept = false;
        try {
            kept = call.getAsBoolean();
            return kept;
        } finally {
            key.findings.add(new KeyHistory.Finding(made, history.now(), finding, kept ? memory : null));
        }
    }

    /** Runs the call that lets a recipe go on. */
    public void resuming(StreamHistory stream, Runnable call) {
        Moment called = history.now();
        try {
            call.run();
        } finally {
            stream.resumptions.add(new StreamHistory.Resumption(called, history.now()));
        }
    }

    public void halting(DeviceHistory device) {
        haltCalls.put(device, history.now());
    }

    /** The device is known to have had this host's latest halt. */
    public void haltArrived(DeviceHistory device) {
        Moment called = haltCalls.remove(device);
        if (called == null) {
            return;
        }
        Moment now = history.now();
        for (StreamHistory stream : device.streams) {
            for (SubmitCall submission : stream.submissions) {
                if (submission.memory.host() == memory.host()
                        && submission.at.isBefore(called)
                        && now.isBefore(submission.halted)) {
                    submission.halted = now;
                }
            }
        }
    }

    /** The host's process has ended. */
    public void stopped(boolean tailMayBeLost) {
        Moment now = history.now();
        ofThisProcess.stream().filter(SubmitCall::isLive).forEach(submission -> submission.ended = now);
        ofThisProcess.clear();
        haltCalls.clear();
        greetedNs.clear();
        process++;
        if (tailMayBeLost) {
            lostRecords();
        }
    }

    /** The journal may have lost its latest records, and can tell so. */
    public void lostRecords() {
        memory = new HostMemory(memory.host(), memory.journal(), memory.gaps() + 1, memory.rollbacks());
    }

    /** The application acknowledges a gap, and so is responsible for the keys that the journal lacks. */
    public void acknowledging() {
        startsAfresh();
        acknowledgedNs = history.now().ns();
    }

    /** The journal was put back to a snapshot, and the host has no way to tell by itself. */
    public void rolledBack() {
        highestAsked.clear();
        memory = new HostMemory(memory.host(), memory.journal() + 1, 0, memory.rollbacks() + 1);
    }

    /** The journal is gone, and the host has no way to tell by itself. */
    public void startsAfresh() {
        highestAsked.clear();
        memory = new HostMemory(memory.host(), memory.journal() + 1, 0, memory.rollbacks());
    }
}
