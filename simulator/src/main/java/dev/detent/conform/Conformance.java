package dev.detent.conform;

import dev.detent.api.Settings;
import dev.detent.client.JvmFlags;
import dev.detent.ledger.DeviceStream;
import dev.detent.limits.Limits;
import dev.detent.link.Address;
import dev.detent.link.Transport;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Checks a device against docs/protocol.md, rule by rule. Unless more is allowed, it sends only greetings, pings,
 * questions and operations that the device itself calls READ, in streams of its own.
 *
 * <p>Set it up and run it on one thread. It can be run again, and each run starts afresh.
 */
public final class Conformance {
    /** It is retired at the end. On a device that cannot do that it stays, and later runs use it again. */
    public static final String STREAM = DeviceStream.SCRATCH_PREFIX;

    private final Address address;
    private final CheckOptions options = new CheckOptions();

    public Conformance(String address) {
        JvmFlags.check();
        this.address = Address.parse(address);
    }

    /** How long to wait for each answer. The default is two seconds. */
    public Conformance patience(Duration wait) {
        Limits.check("the time to wait for an answer", wait);
        options.patience = wait;
        return this;
    }

    /** Leaves the device's streams and store as they are, and so skips most checks. */
    public Conformance withoutStream() {
        options.mayUseStream = false;
        return this;
    }

    /**
     * Lets the checks run a ONCE operation, and halt and resume the device.
     *
     * @param operation its name, or null for the first that the device offers
     */
    public Conformance allowEffects(@Nullable String operation, byte[] payload) {
        Limits.check("the payload's length", payload.length, 0, Limits.MAX_BYTES);
        options.mayAct = true;
        options.operation = operation;
        options.payload = payload.clone();
        return this;
    }

    /** The action cuts the device's power, and returns when the device is serving again. It is called once. */
    public Conformance powerCycle(Runnable action) {
        options.powerCycle = action;
        options.cuts = 0;
        return this;
    }

    /**
     * For a rig that needs nobody. The action cuts the power and restores it, and need not wait for the device. It is
     * called many times, also on another thread while commands are under way. If effects are allowed, those are ONCE
     * commands, as many as the device can run until its power fails.
     *
     * @param cuts how often to cut the power in the middle of commands
     */
    public Conformance powerSwitch(Runnable action, int cuts) {
        Limits.check("the number of cuts", cuts, 1, 100_000);
        options.powerCycle = action;
        options.cuts = cuts;
        return this;
    }

    /**
     * The action erases the device's store and restarts it. It is called before the checks and after them, and the device
     * is then resumed, unless it was halted before and effects are not allowed. It implies {@link #fillStreams}.
     */
    public Conformance wipe(Runnable action) {
        options.wipe = action;
        return this;
    }

    /** The counter says how often the allowed operation has taken effect, by evidence that no cut or wipe can erase. */
    public Conformance countEffects(LongSupplier counter) {
        options.effectCounter = counter;
        return this;
    }

    /** A payload that the allowed operation turns down before any effect. */
    public Conformance rejectedPayload(byte[] payload) {
        Limits.check("the rejected payload's length", payload.length, 0, Limits.MAX_BYTES);
        options.rejectedPayload = payload.clone();
        return this;
    }

    /** Lets the checks take every free stream. A device that cannot retire streams keeps them until it is wiped. */
    public Conformance fillStreams() {
        options.mayFillStreams = true;
        return this;
    }

    /** How slow the device's clock may run, as in the settings of its hosts. */
    public Conformance driftPpm(int ppm) {
        options.driftPpm = Settings.builder().driftPpm(ppm).build().driftPpm();
        return this;
    }

    /**
     * Runs the checks on this thread, and hands over each finding as it is made. The transport stays open.
     *
     * @throws UncheckedIOException if no Hello is answered at all
     * @throws IllegalArgumentException if the device does not offer the operation that was allowed by name
     */
    public Report run(Transport transport, Consumer<Finding> progress) {
        transport.check(address);
        BlockingLink wire = new BlockingLink(transport, address, options.patience);
        CheckContext context = new CheckContext(wire, options);
        List<Finding> findings = new ArrayList<>();
        try {
            Finding greeting =
                    new RuleCheck("R1", "a Hello is answered with its own nonce", CheckContext::hello).run(context);
            if (greeting.status() == Finding.Status.FAILED && !wire.hasHeard()) {
                String cause = "nothing at " + address + " answered a Hello: " + greeting.detail();
                throw new UncheckedIOException(cause, new IOException(cause));
            }
            findings.add(greeting);
            progress.accept(greeting);
            for (RuleCheck check : greeting.status() == Finding.Status.PASSED ? checks() : List.<RuleCheck>of()) {
                Finding finding = check.run(context);
                findings.add(finding);
                progress.accept(finding);
            }
        } finally {
            // Whatever stays is in the report.
            new RuleCheck("R14", "", StreamChecks::retireAll).run(context);
            wire.hangUp();
        }
        return new Report(
                findings,
                context.usedStream,
                context.keyedCommands,
                context.effects,
                context.halts,
                context.rig.cuts(),
                List.copyOf(context.streams));
    }

    /** Later checks build on what earlier ones have found out and left behind. */
    private static List<RuleCheck> checks() {
        WipeChecks wipes = new WipeChecks();
        List<RuleCheck> checks = new ArrayList<>(GreetingChecks.ALL);
        checks.add(wipes.first());
        checks.addAll(FrameChecks.ALL);
        checks.addAll(OrderChecks.ALL);
        checks.addAll(new KeyChecks().all());
        checks.addAll(RecordChecks.ALL);
        checks.addAll(EffectChecks.ALL);
        checks.addAll(new PowerCutChecks().all());
        checks.addAll(new InterruptionChecks().all());
        checks.add(ClockChecks.AFTER_WRITE);
        checks.addAll(new StreamChecks().all());
        checks.addAll(wipes.last());
        return checks;
    }
}
