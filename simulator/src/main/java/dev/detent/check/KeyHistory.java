package dev.detent.check;

import dev.detent.api.Outcome;
import dev.detent.api.Result;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** All that happened to one key, or to one command that has none. */
public final class KeyHistory {
    /**
     * A request to run it left a host.
     *
     * @param acknowledgedNs when that host's application had last acknowledged a gap
     * @param number the low half of the key on the wire
     * @param highestAsked the highest number in its stream that this memory had asked firmware without introductions about
     */
    record Send(Moment at, HostMemory memory, long acknowledgedNs, long number, long highestAsked) {}

    /**
     * The application was told something of it.
     *
     * @param of the submission that this ends, or null for a resolution, a redelivery or a look-up
     * @param delivery whether the runtime handed it over unasked, as opposed to answering a look-up
     */
    record Report(
            Moment at,
            HostMemory memory,
            Result result,
            @Nullable SubmitCall of,
            boolean delivery) {}

    /**
     * An operator's finding may have been recorded, at some time between these two.
     *
     * @param keptBy the journal that has it for certain, because the call returned; otherwise null
     */
    record Finding(
            Moment made,
            Moment accepted,
            Outcome outcome,
            @Nullable HostMemory keptBy) {}

    final StreamHistory stream;
    final OperationKind kind;
    final boolean once;
    final List<SubmitCall> submissions = new ArrayList<>();
    final List<Send> sends = new ArrayList<>();
    final List<Execution> executions = new ArrayList<>();
    final List<Report> reports = new ArrayList<>();
    final List<Finding> findings = new ArrayList<>();
    private final Object name;

    /** When the oldest connection was made that was open at one of its submissions. */
    long connectedSinceNs = Long.MAX_VALUE;

    boolean probeWasUnsure;

    KeyHistory(StreamHistory stream, Object name, OperationKind kind, boolean once) {
        this.stream = stream;
        this.name = name;
        this.kind = kind;
        this.once = once;
    }

    public void probeCouldNotTell() {
        probeWasUnsure = true;
    }

    /** Whether it has had an effect, as far as can be told just now. */
    public boolean hasEffect() {
        return executions.stream().anyMatch(Execution::mayHaveTakenEffect);
    }

    /** The latest execution with this payload that has had an effect. */
    public @Nullable Execution lastEffectOf(int variant) {
        List<Execution> effects = effects();
        effects.removeIf(execution -> execution.variant != variant);
        return effects.isEmpty() ? null : effects.get(effects.size() - 1);
    }

    List<Execution> effects() {
        List<Execution> effects = new ArrayList<>(executions);
        effects.removeIf(execution -> !execution.tookEffect());
        return effects;
    }

    /** The submissions that may rightly have caused the execution, oldest first. */
    List<SubmitCall> sourcesOf(Execution execution) {
        List<SubmitCall> sources = new ArrayList<>(submissions);
        sources.removeIf(source -> source.refused
                || source.variant != execution.variant
                || execution.at.isBefore(source.at)
                || execution.at.ns() > source.startByNs);
        return sources;
    }

    /** Whether an operator had by then wrongly found that the key had not run, after this effect of it. */
    boolean wasDenied(Execution effect, Moment by) {
        return findings.stream()
                .anyMatch(finding -> finding.outcome == Outcome.NOT_EXECUTED
                        && effect.at.isBefore(finding.accepted)
                        && finding.made.isBefore(by));
    }

    /** Whether an operator had by then found that the key had run, rightly or not. */
    boolean wasFoundExecuted(Moment by) {
        return findings.stream().anyMatch(finding -> finding.outcome == Outcome.EXECUTED && finding.made.isBefore(by));
    }

    @Override
    public String toString() {
        return stream + ":" + name;
    }
}
