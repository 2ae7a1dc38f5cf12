package dev.detent.command;

import dev.detent.Detent;
import dev.detent.log.OpenMode;
import dev.detent.render.Json;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "replace",
        description = "Makes a new journal for a host that has lost its own. It starts with a gap.",
        footer = {"", "Example:", "  detent journal replace host"})
final class ReplaceCommand extends Subcommand {
    @Parameters(paramLabel = "DIR", description = "Where the new journal goes.")
    JournalPlace dir;

    @Override
    public Integer call() {
        Detent.builder()
                .replacingLostJournal()
                .open(dir.store(), OpenMode.CREATE)
                .close();
        print(
                "made a journal with a gap in " + dir,
                new Json().put("journal", dir).put("gap", true));
        console()
                .note("only a device can now say that a key has not run: once every earlier intent is accounted for,"
                        + " run 'detent journal acknowledge'");
        return OK;
    }
}
