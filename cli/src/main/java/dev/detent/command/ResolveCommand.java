package dev.detent.command;

import dev.detent.Finding;
import dev.detent.Operator;
import dev.detent.api.Key;
import dev.detent.api.Outcome;
import dev.detent.api.Reason;
import dev.detent.render.Json;
import java.time.Duration;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "resolve",
        description = "Records what you found out about an UNKNOWN key, also while a process has the journal.",
        sortOptions = false,
        abbreviateSynopsis = true,
        footer = {
            "",
            "After not-executed the key can run again, so be sure.",
            "",
            "Example:",
            "  detent resolve --journal host doses:1042 executed --note 'the cup is full'"
        })
final class ResolveCommand extends Subcommand {
    private enum Found {
        EXECUTED,
        NOT_EXECUTED
    }

    @Mixin
    JournalDevice device;

    @Option(names = "--note", paramLabel = "TEXT", description = "How you know. It is kept in the journal.")
    String note = "";

    @Option(names = "--wait", paramLabel = "D", description = "Nothing is recorded later than this. Default: 15s.")
    Duration timeout = Duration.ofSeconds(15);

    @Parameters(index = "0", paramLabel = "STREAM:ID", description = "The key.")
    StreamKey key;

    @Parameters(index = "1", paramLabel = "FINDING", description = "executed or not-executed.")
    String found;

    @Override
    public Integer call() {
        Outcome outcome =
                Words.constant(Found.class, found) == Found.EXECUTED ? Outcome.EXECUTED : Outcome.NOT_EXECUTED;
        device.findByStream(key.stream());
        Key id = key.key(device.keyKindOf(key.stream()));
        Operator.resolve(device.journal.store(), new Finding(device.name, key.stream(), id, outcome, note), timeout);
        print(
                key + " is recorded as " + outcome,
                new Json()
                        .put("device", device.name)
                        .put("key", key)
                        .put("outcome", outcome)
                        .put("reason", Reason.OPERATOR));
        return OK;
    }
}
