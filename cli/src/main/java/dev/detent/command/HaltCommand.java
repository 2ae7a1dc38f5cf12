package dev.detent.command;

import dev.detent.Detent;
import dev.detent.Device;
import dev.detent.api.DeviceState;
import dev.detent.api.Settings;
import dev.detent.limits.Limits;
import dev.detent.log.JournalException;
import dev.detent.log.OpenMode;
import dev.detent.render.Json;
import java.time.Duration;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Sets or lifts a device's halt, and waits for the device to confirm it. */
abstract class HaltCommand extends Subcommand {
    @Command(
            name = "halt",
            description = "Stops a device's work, and has it refuse all but READ commands until it is resumed.",
            sortOptions = false,
            abbreviateSynopsis = true,
            footer = {
                "",
                "This is not a safety function. Exit status 1: the device has not confirmed it.",
                "",
                "Example:",
                "  detent halt --to tcp://127.0.0.1:7400 --journal host"
            })
    static final class Halt extends HaltCommand {
        Halt() {
            super(true);
        }
    }

    @Command(
            name = "resume",
            description = "Lifts a device's halt, also the one with which a new store starts.",
            sortOptions = false,
            abbreviateSynopsis = true,
            footer = {
                "",
                "Exit status 1: the device has not confirmed it.",
                "",
                "Example:",
                "  detent resume --to tcp://127.0.0.1:7400 --journal host"
            })
    static final class Resume extends HaltCommand {
        Resume() {
            super(false);
        }
    }

    @Mixin
    final HostOptions host = new HostOptions();

    @Option(names = "--deadline", paramLabel = "D", description = "How long to wait for the device. Default: 10s.")
    Duration deadline = Duration.ofSeconds(10);

    private final boolean halts;

    HaltCommand(boolean halts) {
        this.halts = halts;
    }

    @Override
    public Integer call() {
        Limits.check("--deadline", deadline);
        try (host;
                Detent detent = host.open(Settings.builder(), OpenMode.OPEN_OR_CREATE)) {
            Device device = host.connect(detent, console());
            if (device.state() == DeviceState.RETIRED) {
                return FAILED;
            }
            if (halts) {
                device.halt();
            }
            if (!(halts ? device.await(DeviceState.HALTED, deadline) : device.resume(deadline))) {
                String trouble = device.trouble();
                throw new IllegalStateException(
                        "the device has not confirmed it" + (trouble.isEmpty() ? "" : ": " + trouble));
            }
            print(
                    halts ? "halted" : "resumed",
                    new Json().put("device", device.name()).put("halted", halts));
            return OK;
        } catch (JournalException e) {
            if (e.kind() != JournalException.Kind.LOCKED) {
                throw e;
            }
            throw new IllegalStateException(
                    "a live host has " + host.device.journal + ", so nothing was sent: have it call"
                            + (halts ? " Device.halt()" : " Device.resume()") + ", or stop it first",
                    e);
        }
    }
}
