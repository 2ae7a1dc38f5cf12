package dev.detent.command;

import dev.detent.Detent;
import dev.detent.api.Settings;
import dev.detent.limits.Limits;
import dev.detent.limits.Names;
import dev.detent.log.OpenMode;
import dev.detent.render.Json;
import java.time.Duration;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "retire-stream",
        description = "Frees the room that a stream takes on its device. None of its keys can run again.",
        sortOptions = false,
        abbreviateSynopsis = true,
        footer = {
            "",
            "Give the journal that used the stream, so that no key in doubt is given up. Exit status 1: the stream",
            "was not retired, or the device has none of that name.",
            "",
            "Example:",
            "  detent retire-stream --to tcp://127.0.0.1:7400 --journal host dosse"
        })
final class RetireStreamCommand extends Subcommand {
    @Parameters(paramLabel = "STREAM", description = "Its name on the device.")
    String stream = "";

    @Mixin
    final HostOptions host = new HostOptions();

    @Option(names = "--deadline", paramLabel = "D", description = "How long to wait for the device. Default: 10s.")
    Duration deadline = Duration.ofSeconds(10);

    @Override
    public Integer call() {
        Names.check("a stream", stream);
        Limits.check("--deadline", deadline);
        // A new journal knows of no key in doubt, so a mistyped folder must not become one.
        try (host;
                Detent detent = host.open(Settings.builder(), OpenMode.OPEN)) {
            boolean retired = host.connect(detent, console()).retireStream(stream, deadline);
            print(
                    retired ? "retired " + stream : "the device has no stream " + stream,
                    new Json()
                            .put("device", host.device.name)
                            .put("stream", stream)
                            .put("retired", retired));
            return retired ? OK : FAILED;
        }
    }
}
