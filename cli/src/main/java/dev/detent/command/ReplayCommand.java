package dev.detent.command;

import dev.detent.api.Key;
import dev.detent.api.Outcome;
import dev.detent.inspect.KeyOutcome;
import dev.detent.inspect.PayloadDecoder;
import dev.detent.inspect.Story;
import dev.detent.inspect.Summary;
import dev.detent.render.KeyRows;
import dev.detent.render.Report;
import dev.detent.render.Summaries;
import dev.detent.render.Text;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

@Command(
        name = "replay",
        description =
                "Rebuilds a host's or a device's state from its journal, read-only, and prints each key's outcome.",
        footer = {
            "",
            "Examples:",
            "  detent replay journal --summary",
            "  detent replay journal --outcome unknown",
            "  detent replay journal --html report.html"
        })
final class ReplayCommand extends InspectingCommand {
    private static final int CHUNK_CHARS = 1 << 16;
    private static final long FOLLOW_EVERY_MS = 200;

    @Option(names = "--key", paramLabel = "STREAM:ID", description = "Only this key.")
    @Nullable
    StreamKey key;

    @Option(names = "--stream", paramLabel = "NAME", description = "Only this stream's keys.")
    String stream = "";

    @Option(
            names = "--outcome",
            paramLabel = "O",
            converter = OutcomeWord.class,
            description = "Only keys that are executed, not-executed or unknown.")
    @Nullable
    Outcome outcome;

    @Option(names = "--summary", description = "Print the whole journal at a glance, instead of its keys.")
    boolean summary;

    @Option(names = "--html", paramLabel = "FILE", description = "Write a report as one page, and print the summary.")
    @Nullable
    Path html;

    @Option(names = "--csv", description = "Print the keys as CSV.")
    boolean csv;

    @Option(names = "--follow", description = "Go on printing outcomes as they are recorded, until stopped.")
    boolean follow;

    private final StringBuilder pending = new StringBuilder();
    private KeyRows rows = new KeyRows(PayloadDecoder.NONE);

    static final class OutcomeWord implements ITypeConverter<Outcome> {
        @Override
        public Outcome convert(String word) {
            try {
                return Words.constant(Outcome.class, word);
            } catch (IllegalArgumentException e) {
                throw new TypeConversionException(e.getMessage());
            }
        }
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        checkOptions();
        if (summary || html != null) {
            printSummary(html == null ? inspection().summary() : writeReport(html));
            return status();
        }
        rows = new KeyRows(decoder());
        pending.append(csv ? KeyRows.CSV_HEADER + "\n" : "");
        if (follow) {
            follow();
        } else if (key != null) {
            return printKey(key);
        } else {
            Summary whole = inspection().replay(this::printIfWanted);
            flush();
            Summaries.caveats(whole).forEach(console()::note);
        }
        return status();
    }

    @Override
    boolean printsWhileReading() {
        return !summary && html == null && key == null;
    }

    private void checkOptions() {
        boolean aboutKeys = key != null || outcome != null || !stream.isEmpty() || !device.isEmpty() || csv || follow;
        if ((summary || html != null) && aboutKeys) {
            throw new IllegalArgumentException("--summary and --html cover the whole journal: leave out --key,"
                    + " --outcome, --stream, --device, --csv and --follow");
        }
        if (csv && json) {
            throw new IllegalArgumentException("choose either --csv or --json");
        }
        if (follow && until != null) {
            throw new IllegalArgumentException("choose either --follow or --until");
        }
        if (deviceFolder != null && html == null) {
            throw new IllegalArgumentException("--device-journal goes with --html, or with 'detent explain'");
        }
    }

    private Summary writeReport(Path file) throws IOException {
        Path parent = file.toAbsolutePath().resolve("..").normalize().toRealPath();
        Path target = Files.exists(file) ? file.toRealPath() : parent;
        for (Path journal : Arrays.asList(folder.folder(), deviceFolder)) {
            if (journal != null && Files.exists(journal) && target.startsWith(journal.toRealPath())) {
                throw new IllegalArgumentException(
                        file + " is inside the journal, which must not change: choose a place outside it");
            }
        }
        Summary whole = Report.write(file, folder.toString(), inspection(), deviceInspection());
        console().note("wrote " + file);
        return whole;
    }

    private void printSummary(Summary whole) {
        if (json) {
            console().print(Summaries.json(whole).toString());
        } else {
            Summaries.text(whole).forEach(console()::print);
        }
    }

    private int printKey(StreamKey wanted) {
        List<Story> stories = storiesOf(wanted);
        stories.forEach(story -> story.own().ifPresent(this::printIfWanted));
        flush();
        if (stories.get(0).own().isEmpty()) {
            console().note(folder + " has no record of " + wanted + ": 'detent explain' says what that proves");
            return FAILED;
        }
        return status();
    }

    private void follow() throws InterruptedException {
        List<Key> readings = key == null ? List.of() : key.readings();
        Runnable catchUp = inspection().follow(found -> {
            if (key == null || (found.stream().equals(key.stream()) && readings.contains(found.key()))) {
                printIfWanted(found);
            }
        });
        CountDownLatch stopped = new CountDownLatch(1);
        console().onStop(stopped::countDown);
        do {
            catchUp.run();
            flush();
        } while (!stopped.await(FOLLOW_EVERY_MS, TimeUnit.MILLISECONDS));
    }

    private void printIfWanted(KeyOutcome found) {
        if ((outcome != null && found.outcome() != outcome)
                || !(stream.isEmpty() || found.stream().equals(stream))
                || !(device.isEmpty()
                        || found.device().isEmpty()
                        || found.device().equals(device))) {
            return;
        }
        pending.append(json ? rows.json(found).toString() : Text.safe(csv ? rows.csv(found) : rows.text(found)));
        if (pending.append('\n').length() >= CHUNK_CHARS) {
            flush();
        }
    }

    private void flush() {
        console().write(pending.toString());
        pending.setLength(0);
    }
}
