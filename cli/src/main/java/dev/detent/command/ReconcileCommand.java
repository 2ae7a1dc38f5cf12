package dev.detent.command;

import dev.detent.Detent;
import dev.detent.Device;
import dev.detent.Operator;
import dev.detent.Reconciliation;
import dev.detent.api.DeviceState;
import dev.detent.api.Outcome;
import dev.detent.api.Result;
import dev.detent.api.Settings;
import dev.detent.log.JournalException;
import dev.detent.log.OpenMode;
import dev.detent.render.Outcomes;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "reconcile",
        description =
                "Asks the device about every key in doubt, and prints each, also beside a live host. Runs nothing.",
        sortOptions = false,
        abbreviateSynopsis = true,
        footer = {
            "",
            "Outcomes that a crash may have kept from you are printed too. Exit status 11: some stay UNKNOWN.",
            "",
            "Example:",
            "  detent reconcile --to tcp://127.0.0.1:7400 --journal host"
        })
final class ReconcileCommand extends Subcommand {
    @Mixin
    final HostOptions host = new HostOptions();

    @Option(names = "--deadline", paramLabel = "D", description = "How long to wait for the device. Default: 10s.")
    Duration deadline = Duration.ofSeconds(10);

    private final Set<String> printed = new HashSet<>();
    private int unknown;
    private boolean gap;

    @Override
    public Integer call() {
        try (host;
                Detent detent = host.open(Settings.builder(), OpenMode.OPEN)) {
            askDevice(detent);
        } catch (JournalException e) {
            if (e.kind() != JournalException.Kind.LOCKED) {
                throw e;
            }
            askThroughLiveHost();
        }
        if (printed.isEmpty()) {
            String what = gap ? "no key that the journal still has" : "nothing";
            console().note(what + " is in doubt on device '" + host.device.name + "'");
        } else if (unknown > 0) {
            console().note(unknown + " still UNKNOWN: if the device cannot tell, inspect it and use 'detent resolve'");
        }
        return unknown > 0 ? ExitStatus.UNKNOWN : OK;
    }

    private void askDevice(Detent detent) {
        host.findDevice(detent.devices());
        Set<String> names = detent.devices().keySet();
        boolean hasDoubts =
                detent.unknowns().stream().anyMatch(result -> result.device().equals(host.device.name));
        // A retired device is not among the names, and its keys in doubt are still to be listed.
        if (!names.isEmpty() && !names.contains(host.device.name) && !hasDoubts && !host.reinstate) {
            throw new IllegalArgumentException("the journal has no device '" + host.device.name
                    + "': give --device with " + String.join(" or ", names));
        }
        Device device = host.connect(detent, console());
        if (device.state() != DeviceState.RETIRED && !device.reconcile(deadline)) {
            noteUnfinished(device.trouble());
        }
        gap = detent.hasJournalGap();
        // In this order, a key that is settled meanwhile is in one of the two.
        List<Result> inDoubt = detent.unknowns();
        device.streams().forEach(name -> device.stream(name).pollResolutions(this::report));
        inDoubt.stream()
                .filter(result -> result.device().equals(host.device.name))
                .forEach(this::report);
    }

    private void askThroughLiveHost() {
        if (host.moved || host.replaced || host.reinstate || host.acknowledgeGap) {
            throw new IllegalStateException("a live host has " + host.device.journal
                    + ": stop it first, or leave out --moved, --replaced, --reinstate and --acknowledge-gap");
        }
        host.findDevice(host.device.storedAddresses());
        Reconciliation asked = Operator.reconcile(host.device.journal.store(), host.device.name, deadline);
        if (!asked.finished()) {
            noteUnfinished(asked.trouble());
        }
        asked.results().forEach(this::report);
    }

    private void noteUnfinished(String trouble) {
        console()
                .note(
                        trouble.isEmpty()
                                ? "the device had not settled everything by the deadline: try again later"
                                : "no connection to the device: " + trouble);
    }

    private void report(Result result) {
        if (printed.add(Outcomes.key(result))) {
            print(result);
            unknown += result.outcome() == Outcome.UNKNOWN ? 1 : 0;
        }
    }
}
