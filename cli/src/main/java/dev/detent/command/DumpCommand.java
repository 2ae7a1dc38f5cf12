package dev.detent.command;

import dev.detent.log.Damage;
import dev.detent.log.HistoryHandler;
import dev.detent.render.Json;
import dev.detent.render.RecordNames;
import dev.detent.render.RecordSchema;
import dev.detent.wal.StoreReader;
import java.time.Instant;
import org.agrona.DirectBuffer;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "dump",
        description = "Prints each record: first those of a checkpoint, then the history since.",
        footer = {"", "Example:", "  detent journal dump host --json"})
final class DumpCommand extends Subcommand {
    @Parameters(
            paramLabel = "DIR",
            description = "A host's or a device's journal. It may be in use.",
            converter = JournalPlace.Parser.class)
    JournalPlace dir;

    @Option(names = "--latest", description = "Start from the newest checkpoint, and not from the oldest.")
    boolean latest;

    @Override
    public Integer call() {
        StoreReader reader = StoreReader.of(dir.store());
        Printer printer = new Printer();
        return (latest ? reader.readLatest(printer) : reader.readAll(printer)).isIntact() ? OK : FAILED;
    }

    private final class Printer implements HistoryHandler {
        private final RecordSchema schema = new RecordSchema();
        private final RecordNames names = new RecordNames();
        private boolean inCheckpoint = true;
        private long sequence;
        private Instant time = Instant.EPOCH;

        @Override
        public void onHistory() {
            inCheckpoint = false;
        }

        @Override
        public void onBatch(long batchSequence, long utcNs) {
            sequence = batchSequence;
            time = Instant.EPOCH.plusNanos(utcNs);
        }

        @Override
        public void onRecord(DirectBuffer buffer, int offset, int length) {
            RecordSchema.Decoded record = schema.decode(buffer, offset, length);
            StringBuilder text =
                    new StringBuilder(sequence + " " + time + (inCheckpoint ? " checkpoint " : " ") + record.type());
            Json object = new Json()
                    .put("sequence", sequence)
                    .put("time", time)
                    .put("checkpoint", inCheckpoint)
                    .put("type", record.type());
            names.spellOut(record).forEach((field, value) -> {
                text.append(' ').append(field).append('=').append(value);
                object.put(field, value);
            });
            print(text.toString(), object);
        }

        @Override
        public void onDamage(Damage damage) {
            print("damage: " + damage, JournalCommand.json(damage));
        }
    }
}
