package dev.detent.command;

import dev.detent.conform.Conformance;
import dev.detent.conform.Finding;
import dev.detent.conform.Finding.Status;
import dev.detent.conform.Report;
import dev.detent.link.Transport;
import dev.detent.render.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "conform",
        description = "Checks a device against the protocol, rule by rule. Actuates nothing without --allow-effects.",
        sortOptions = false,
        abbreviateSynopsis = true,
        footer = {
            "",
            "It fills the stream " + Conformance.STREAM + " with the records of READ commands, and retires it if the",
            "device can. A check that is skipped says what it needs. Exit status 1: a check failed.",
            "",
            "Examples:",
            "  detent conform udp://127.0.0.1:7400",
            "  detent conform udp://127.0.0.1:7400 --allow-effects --operation pulse \\",
            "      --power-command './rig cycle' --wipe-command './rig erase' --count-command './rig pulses'"
        })
final class ConformCommand extends Subcommand {
    private static final String ONE = "0100000000000000";
    private static final int CUTS = 20;

    @Parameters(paramLabel = "ADDRESS", description = "Where the device listens.")
    String address = "";

    @Option(names = "--allow-effects", description = "Also run a ONCE operation, and halt and resume the device.")
    boolean allowEffects;

    @Option(names = "--operation", paramLabel = "NAME", description = "That operation. Default: the first offered.")
    @Nullable
    String operation;

    @Option(names = "--payload", paramLabel = "HEX", description = "Its payload. Default: " + ONE + ".")
    @Nullable
    String payload;

    @Option(names = "--rejected-payload", paramLabel = "HEX", description = "A payload that it turns down.")
    @Nullable
    String rejectedPayload;

    @Option(
            names = "--fill-streams",
            description = "Take every free stream: for good, if the device cannot retire them.")
    boolean fillStreams;

    @Option(names = "--power-cycle", description = "Ask for the power to be cut, and check what outlives that.")
    boolean powerCycle;

    @Option(
            names = "--power-command",
            paramLabel = "SHELL",
            description = "Cuts the power and restores it. With --allow-effects, the operation then runs many times.")
    @Nullable
    String powerCommand;

    @Option(
            names = "--cuts",
            paramLabel = "N",
            description = "How often to use that in mid-command. Default: " + CUTS + ".")
    @Nullable
    Integer cuts;

    @Option(names = "--wipe-command", paramLabel = "SHELL", description = "Erases the device's store and restarts it.")
    @Nullable
    String wipeCommand;

    @Option(names = "--count-command", paramLabel = "SHELL", description = "Prints how often the operation has acted.")
    @Nullable
    String countCommand;

    @Option(names = "--drift-ppm", paramLabel = "N", description = "How slow its clock may run. Default: 1000.")
    @Nullable
    Integer driftPpm;

    @Option(names = "--no-stream", description = "Take no stream and store nothing, and so skip most checks.")
    boolean noStream;

    @Option(names = "--timeout", paramLabel = "D", description = "How long to wait for each answer. Default: 2s.")
    Duration timeout = Duration.ofSeconds(2);

    @Mixin
    final TransportOptions links = new TransportOptions();

    private volatile boolean stopped;

    @Override
    public Integer call() {
        Conformance conformance = configured();
        Report report;
        try (links;
                Transport transport = links.transportFor(address, false).get()) {
            report = conformance.run(transport, this::onFinding);
        }
        long failed = report.count(Status.FAILED);
        print(
                "%d passed, %d failed, %d skipped. Used: %s, keyed commands %d, effects %d, halts %d, power cuts %d.%s"
                        .formatted(
                                report.count(Status.PASSED),
                                failed,
                                report.count(Status.SKIPPED),
                                report.usedStream() ? "stream " + Conformance.STREAM : "no stream",
                                report.keyedCommands(),
                                report.effects(),
                                report.halts(),
                                report.cuts(),
                                report.streamsLeft().isEmpty()
                                        ? ""
                                        : " The device keeps: " + String.join(", ", report.streamsLeft()) + "."),
                new Json()
                        .put("passed", report.count(Status.PASSED))
                        .put("failed", failed)
                        .put("skipped", report.count(Status.SKIPPED))
                        .put("stream", report.usedStream() ? Conformance.STREAM : null)
                        .put("keyedCommands", report.keyedCommands())
                        .put("effects", report.effects())
                        .put("halts", report.halts())
                        .put("cuts", report.cuts())
                        .put("streamsLeft", report.streamsLeft().size()));
        return failed == 0 ? OK : FAILED;
    }

    private void checkOptions() {
        refuseIf(
                noStream && (allowEffects || fillStreams || wipeCommand != null),
                "--no-stream rules out --allow-effects, --fill-streams and --wipe-command");
        refuseIf(
                !allowEffects
                        && (operation != null || payload != null || rejectedPayload != null || countCommand != null),
                "--operation, --payload, --rejected-payload and --count-command need --allow-effects");
        refuseIf(powerCycle && powerCommand != null, "give --power-cycle or --power-command, and not both");
        refuseIf(cuts != null && powerCommand == null, "--cuts needs --power-command");
    }

    private static void refuseIf(boolean wrong, String why) {
        if (wrong) {
            throw new IllegalArgumentException(why);
        }
    }

    private Conformance configured() {
        checkOptions();
        Conformance conformance = new Conformance(address).patience(timeout);
        if (allowEffects) {
            conformance.allowEffects(operation, bytesOf("--payload", payload == null ? ONE : payload));
            // Between a halt and its resume is no place to be killed.
            console().onStop(() -> stopped = true);
        }
        if (rejectedPayload != null) {
            conformance.rejectedPayload(bytesOf("--rejected-payload", rejectedPayload));
        }
        if (fillStreams) {
            conformance.fillStreams();
        }
        if (driftPpm != null) {
            conformance.driftPpm(driftPpm);
        }
        addRig(conformance);
        return noStream ? conformance.withoutStream() : conformance;
    }

    private void addRig(Conformance conformance) {
        if (powerCycle) {
            conformance.powerCycle(this::askForPowerCycle);
        }
        if (powerCommand != null) {
            RigCommand power = new RigCommand("--power-command", powerCommand);
            conformance.powerSwitch(
                    () -> {
                        // A series of cuts is too long to wait for its end.
                        stopIfAsked();
                        power.run();
                    },
                    cuts == null ? CUTS : cuts);
        }
        if (wipeCommand != null) {
            conformance.wipe(new RigCommand("--wipe-command", wipeCommand)::run);
        }
        if (countCommand != null) {
            RigCommand counter = new RigCommand("--count-command", countCommand);
            // A mistake in it shows before anything has been actuated.
            counter.readNumber();
            conformance.countEffects(counter::readNumber);
        }
    }

    private static byte[] bytesOf(String option, String hex) {
        try {
            return HexFormat.of().parseHex(hex);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(option + " takes pairs of hex digits, such as " + ONE, e);
        }
    }

    private void askForPowerCycle() {
        console().note("cut the device's power, restore it, and press Enter when the device is up");
        try {
            if (console().in().read() < 0) {
                throw new IllegalStateException("--power-cycle waits for Enter, but standard input has ended");
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void onFinding(Finding finding) {
        String detail = finding.detail().isEmpty() ? "" : ": " + finding.detail();
        print(
                "%-7s  %-8s  %s%s".formatted(finding.status(), finding.rule(), finding.claim(), detail),
                new Json()
                        .put("rule", finding.rule())
                        .put("claim", finding.claim())
                        .put("status", finding.status())
                        .put("detail", finding.detail()));
        stopIfAsked();
    }

    private void stopIfAsked() {
        if (stopped) {
            throw new IllegalStateException("stopped before all checks had run");
        }
    }
}
