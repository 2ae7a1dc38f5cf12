package dev.detent.command;

import dev.detent.Journals;
import dev.detent.log.Damage;
import dev.detent.log.Findings;
import dev.detent.log.Side;
import dev.detent.render.Json;
import java.nio.file.Path;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "journal",
        description = "Checks, prints, copies or repairs the journal of a host or a device.",
        synopsisSubcommandLabel = "COMMAND",
        subcommands = {
            JournalCommand.Verify.class,
            DumpCommand.class,
            JournalCommand.Backup.class,
            JournalCommand.Move.class,
            JournalCommand.Repair.class,
            JournalCommand.Adopt.class,
            ReplaceCommand.class,
            JournalCommand.Acknowledge.class
        },
        footer = {"", "Example:", "  detent journal verify host"})
final class JournalCommand {
    /** What to do before a gap is acknowledged. No device can answer for a text key that the host has lost. */
    static final String BEFORE_ACKNOWLEDGING = "a lost key can run again once the gap is acknowledged, so first record"
            + " with 'detent resolve' each one that your own records show may have run";

    static Json json(Damage damage) {
        return new Json()
                .put("type", "Damage")
                .put("file", damage.file())
                .put("offset", damage.offset())
                .put("problem", damage.problem());
    }

    private static JournalPlace beside(@Nullable Path damaged) {
        if (damaged == null) {
            throw new IllegalArgumentException("say with --to where the repaired journal goes");
        }
        return JournalPlace.of(Path.of(damaged.toAbsolutePath().normalize() + "-repaired"));
    }

    private static String word(Side side) {
        return side.name().toLowerCase(Locale.ROOT);
    }

    @Command(
            name = "verify",
            description = "Checks every checksum, and rebuilds the latest state. Exit status 1: something is damaged.",
            footer = {"", "Example:", "  detent journal verify host"})
    static final class Verify extends Subcommand {
        @Parameters(paramLabel = "DIR", description = "The journal. It may be in use.")
        JournalPlace dir;

        @Override
        public Integer call() {
            Journals.Check check = Journals.verify(dir.store());
            Findings found = check.findings();
            boolean intact = found.isIntact() && !check.needsRepair();
            found.damage().forEach(damage -> print(damage.toString(), json(damage)));
            print(
                    "a %s's journal, %s, %d records in %d batches: %s"
                            .formatted(
                                    word(check.side()),
                                    check.wasClosed() ? "closed" : "in use or not closed",
                                    found.records(),
                                    found.batches(),
                                    intact ? "intact" : verdict(check)),
                    new Json()
                            .put("side", word(check.side()))
                            .put("closed", check.wasClosed())
                            .put("lastSequence", found.lastSequence())
                            .put("batches", found.batches())
                            .put("records", found.records())
                            .put("intact", intact)
                            .put("needsRepair", check.needsRepair()));
            return intact ? OK : FAILED;
        }

        private static String verdict(Journals.Check check) {
            if (!check.needsRepair()) {
                return "only old history is damaged, and it still opens";
            }
            return (check.findings().isIntact() ? "a record makes no sense" : "damaged")
                    + ", so it needs 'detent journal repair'";
        }
    }

    @Command(
            name = "backup",
            description = "Copies a journal, also while it is in use, and checks the copy.",
            footer = {"", "Example:", "  detent journal backup host /backups/host-monday"})
    static final class Backup extends Subcommand {
        @Parameters(index = "0", paramLabel = "DIR", description = "The journal. It may be in use.")
        JournalPlace dir;

        @Parameters(index = "1", paramLabel = "NEW", description = "A new or empty folder, or a PostgreSQL URL.")
        JournalPlace to;

        @Override
        public Integer call() {
            Journals.backup(dir.store(), to.storeAfter(dir));
            print("copied " + dir + " to " + to, new Json().put("journal", dir).put("backup", to));
            return OK;
        }
    }

    @Command(
            name = "move",
            description = "Moves a journal to another folder, disk or database, and leaves no gap.",
            footer = {"", "Example:", "  detent journal move host /mnt/new/host"})
    static final class Move extends Subcommand {
        @Parameters(index = "0", paramLabel = "DIR", description = "The journal. It must not be in use.")
        JournalPlace dir;

        @Parameters(index = "1", paramLabel = "NEW", description = "A new or empty folder, or a PostgreSQL URL.")
        JournalPlace to;

        @Override
        public Integer call() {
            Journals.move(dir.store(), to.storeAfter(dir));
            print("moved " + dir + " to " + to + ": use that from now on", new Json().put("journal", to));
            return OK;
        }
    }

    @Command(
            name = "repair",
            description = "Salvages what can be read into a new folder, and leaves the old one as it is.",
            footer = {"", "Example:", "  detent journal repair host --to host-2"})
    static final class Repair extends Subcommand {
        @Parameters(paramLabel = "DIR", description = "The damaged journal. It must not be in use.")
        JournalPlace dir;

        @Option(names = "--to", paramLabel = "NEW", description = "The new folder. Default: DIR-repaired.")
        @Nullable
        JournalPlace to;

        @Override
        public Integer call() {
            JournalPlace target = to != null ? to : beside(dir.folder());
            Journals.Repair repair = Journals.repair(dir.store(), target.storeAfter(dir));
            repair.damage().forEach(damage -> print(damage.toString(), json(damage)));
            print(
                    "salvaged the records up to " + repair.lastWritten() + " into " + target + ": use that from now on"
                            + (repair.refusedRecords() == 0
                                    ? ""
                                    : "; " + repair.refusedRecords() + " made no sense, and were left out"),
                    new Json()
                            .put("side", word(repair.side()))
                            .put("journal", target)
                            .put("lastWritten", repair.lastWritten())
                            .put("refusedRecords", repair.refusedRecords())
                            .put("lostRecords", repair.lostRecords()));
            if (repair.side() == Side.HOST) {
                console()
                        .note(
                                "keys may be missing: run 'detent reconcile', and end the gap with 'detent journal acknowledge'");
                console().note(BEFORE_ACKNOWLEDGING);
            } else {
                console()
                        .note("the device's state may lack changes, so it starts halted: check the state, then"
                                + " 'detent journal acknowledge'");
            }
            return OK;
        }
    }

    @Command(
            name = "adopt",
            description = "Makes a copy or a restored backup writable. The original must never be used again.",
            footer = {"", "Example:", "  detent journal adopt /srv/new/host"})
    static final class Adopt extends Subcommand {
        @Parameters(paramLabel = "DIR", description = "The journal, where it is now.")
        JournalPlace dir;

        @Override
        public Integer call() {
            boolean copy = Journals.adopt(dir.store());
            print(dir + " can be written here", new Json().put("journal", dir).put("copy", copy));
            if (copy) {
                console()
                        .note("it is a copy, and lacks whatever the original did later: until 'detent journal"
                                + " acknowledge', a host has a gap and a device is halted");
            }
            return OK;
        }
    }

    @Command(
            name = "acknowledge",
            description =
                    "Says that what was lost has been accounted for: ends a host's gap, or lifts a device's halt.",
            footer = {"", "Example:", "  detent journal acknowledge host-repaired"})
    static final class Acknowledge extends Subcommand {
        @Parameters(paramLabel = "DIR", description = "The journal. It must not be in use.")
        JournalPlace dir;

        @Override
        public Integer call() {
            boolean needed = Journals.acknowledge(dir.store());
            print(needed ? "acknowledged" : "there is nothing to acknowledge", new Json().put("acknowledged", needed));
            return OK;
        }
    }
}
