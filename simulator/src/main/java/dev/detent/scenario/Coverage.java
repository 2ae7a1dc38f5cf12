package dev.detent.scenario;

import dev.detent.api.Reason;
import dev.detent.world.FaultType;
import java.util.Collections;
import java.util.EnumMap;
import java.util.Map;

/** How much a number of seeds have exercised. */
public final class Coverage {
    private final Map<FaultType, Long> faults = new EnumMap<>(FaultType.class);
    private final Map<Reason, Long> reasons = new EnumMap<>(Reason.class);
    long commands;
    long commandsInRuns;

    /** How many commands were accepted. */
    public long commands() {
        return commands;
    }

    /** How many requests to run a command travelled in a run. */
    public long commandsInRuns() {
        return commandsInRuns;
    }

    /** How often each fault was injected. One that never was is missing. */
    public Map<FaultType, Long> faults() {
        return Collections.unmodifiableMap(faults);
    }

    /** How often the application was given each reason. One that it never was is missing. */
    public Map<Reason, Long> reasons() {
        return Collections.unmodifiableMap(reasons);
    }

    public void add(Coverage other) {
        commands += other.commands;
        commandsInRuns += other.commandsInRuns;
        injected(other.faults);
        other.reasons.forEach((reason, count) -> reasons.merge(reason, count, Long::sum));
    }

    void injected(Map<FaultType, Long> counts) {
        counts.forEach((fault, count) -> faults.merge(fault, count, Long::sum));
    }

    void reached(Reason reason) {
        reasons.merge(reason, 1L, Long::sum);
    }
}
