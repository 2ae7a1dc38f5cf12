package dev.detent.command;

import dev.detent.CommandStream;
import dev.detent.Detent;
import dev.detent.DeviceServer;
import dev.detent.api.Key;
import dev.detent.api.Outcome;
import dev.detent.api.Payload;
import dev.detent.device.SimulatedDevice;
import dev.detent.injection.EffectsFile;
import dev.detent.injection.Faults;
import dev.detent.inspect.Inspection;
import dev.detent.inspect.KeyName;
import dev.detent.inspect.KeyOutcome;
import dev.detent.log.OpenMode;
import dev.detent.render.Decoders;
import dev.detent.render.Report;
import dev.detent.render.Text;
import dev.detent.transport.LinkOptions;
import dev.detent.transport.StandardTransport;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Function;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "demo",
        description = "Loses replies over loopback TCP, and compares a naive retry loop with Detent.",
        sortOptions = false,
        footer = {"", "Example:", "  detent demo"})
final class DemoCommand extends Subcommand {
    private static final int ORDERS = 100;
    private static final int PERCENT_LOST = 20;
    private static final int EXAMPLES = 3;
    private static final String STREAM = "doses";
    private static final Duration DEADLINE = Duration.ofSeconds(5);

    @Option(
            names = "--dir",
            paramLabel = "DIR",
            description = "Where to make the run's folder. Default: the temporary one.")
    Path parent = Path.of(System.getProperty("java.io.tmpdir"));

    @Option(names = "--seed", paramLabel = "N", description = "Chooses the replies to lose. Default: 1.")
    long seed = 1;

    @Override
    public Integer call() throws IOException {
        Path folder = Files.createTempDirectory(Files.createDirectories(parent), "detent-demo-");
        say("A host asks a pump for " + ORDERS + " doses over loopback TCP, and " + PERCENT_LOST
                + "% of the replies are lost.");
        say("The pump writes a line to a file for each dose that it really gives.");
        Scorecard naive = runNaively(folder.resolve("naive-effects.txt"));
        Scorecard detent = runWithDetent(folder);
        Path journal = folder.resolve("host");
        Path report = folder.resolve("report.html");
        Report.write(report, journal.toString(), inspect(journal), inspect(folder.resolve("device")));
        if (json) {
            console().print(naive.json().toString());
            console()
                    .print(detent.json()
                            .put("journal", journal)
                            .put("report", report)
                            .toString());
        } else {
            compare(naive, detent);
        }
        say("");
        say("Both files of effects, and the journals, are in " + folder);
        say("The host's journal is " + journal);
        say("Its report, for a browser, is " + report);
        say("One dose whose reply was lost, from both sides:");
        say("  detent explain " + Text.forShell(journal.toString()) + " " + mostTroubled(journal)
                + " --device-journal "
                + Text.forShell(folder.resolve("device").toString()));
        return detent.repeated() + detent.contradicted() == 0 ? OK : FAILED;
    }

    private static Inspection inspect(Path journal) {
        return Inspection.of(journal).decodeWith(Decoders.load(List.of()));
    }

    private static KeyName mostTroubled(Path journal) {
        List<KeyOutcome> keys = new ArrayList<>();
        inspect(journal).replay(keys::add);
        return Collections.max(keys, Comparator.comparingInt(KeyOutcome::attempts))
                .name();
    }

    private Scorecard runNaively(Path effects) throws IOException {
        try (EffectsFile pump = new EffectsFile(effects)) {
            NaiveLoop.run(ORDERS, pump, PERCENT_LOST / 100.0, new SplittableRandom(seed));
        }
        return Scorecard.of("naive", Collections.nCopies(ORDERS, Outcome.EXECUTED), effects);
    }

    private Scorecard runWithDetent(Path folder) throws IOException {
        Path effects = folder.resolve("detent-effects.txt");
        Faults faults = new Faults(seed).dropReplies(PERCENT_LOST / 100.0);
        List<Outcome> outcomes = new ArrayList<>();
        try (EffectsFile pump = new EffectsFile(effects);
                DeviceServer server = DeviceServer.builder(
                                SimulatedDevice.builder(pump).build())
                        .transport(faults.around(new StandardTransport(LinkOptions.defaults())))
                        .journal(folder.resolve("device"), OpenMode.CREATE)
                        .listen("tcp://127.0.0.1:0");
                Detent detent = Detent.create(folder.resolve("host"))) {
            pump.open();
            CommandStream doses = detent.device("default", server.address()).stream(STREAM);
            for (int order = 1; order <= ORDERS; order++) {
                byte[] payload = Payload.of(order);
                outcomes.add(doses.call(SimulatedDevice.DISPENSE, Key.of(order), payload, DEADLINE)
                        .outcome());
            }
        }
        return Scorecard.of("detent", outcomes, effects);
    }

    private void compare(Scorecard naive, Scorecard detent) {
        List<Scorecard> both = List.of(naive, detent);
        say("");
        say("%-30s %18s %18s".formatted("", "naive retry loop", "Detent"));
        row("intents", both, score -> score.outcomes().size());
        row("effects", both, score -> score.effects().size());
        row("intents with double effects", both, Scorecard::repeated);
        for (Outcome outcome : Outcome.values()) {
            row("reported " + outcome, both, score -> score.reported(outcome));
        }
        say("");
        naive.orders(order -> naive.effectsOf(order) > 1)
                .limit(EXAMPLES)
                .forEach(order -> row(
                        STREAM + ":" + order,
                        both,
                        score -> score.outcomeOf(order) + ", ran " + score.effectsOf(order) + "x"));
    }

    private void row(String label, List<Scorecard> both, Function<Scorecard, Object> cell) {
        say("%-30s %18s %18s".formatted(label, cell.apply(both.get(0)), cell.apply(both.get(1))));
    }

    private void say(String line) {
        if (!json) {
            console().print(line);
        }
    }
}
