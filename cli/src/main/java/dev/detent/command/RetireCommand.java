package dev.detent.command;

import dev.detent.Operator;
import dev.detent.render.Json;
import java.time.Duration;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "retire",
        description = "Takes a device out of service, without connecting to it, also while a process has the journal.",
        sortOptions = false,
        abbreviateSynopsis = true,
        footer = {
            "",
            "Its commands are then refused, and its keys in doubt stay listed: run 'detent reconcile' first to",
            "settle them. To bring it back, give --reinstate to send or reconcile.",
            "",
            "Example:",
            "  detent retire --journal host --device locker-7"
        })
final class RetireCommand extends Subcommand {
    @Mixin
    JournalDevice device;

    @Option(names = "--wait", paramLabel = "D", description = "Nothing is recorded later than this. Default: 15s.")
    Duration timeout = Duration.ofSeconds(15);

    @Override
    public Integer call() {
        int unknown = Operator.retire(device.journal.store(), device.name, timeout);
        print(
                "retired " + device.name + (unknown == 0 ? "" : "; keys that stay UNKNOWN: " + unknown),
                new Json().put("device", device.name).put("retired", true).put("unknown", unknown));
        return OK;
    }
}
