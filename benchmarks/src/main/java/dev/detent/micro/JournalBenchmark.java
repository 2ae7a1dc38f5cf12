package dev.detent.micro;

import dev.detent.Environment;
import dev.detent.chronicle.ChronicleStore;
import dev.detent.latency.Scratch;
import dev.detent.log.Durability;
import dev.detent.log.JournalOptions;
import dev.detent.log.OpenMode;
import dev.detent.log.RecordHandler;
import dev.detent.log.Side;
import dev.detent.wal.Journal;
import dev.detent.wal.Ledger;
import dev.detent.wal.Log;
import java.io.IOException;
import org.agrona.CloseHelper;
import org.agrona.DirectBuffer;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;

/** One batch of 96-byte records, until it counts as flushed, with segments rolling in the background. */
@SuppressWarnings("NullAway.Init")
public class JournalBenchmark extends Micro {
    @Param
    public Durability durability;

    @Param({"1", "64"})
    public int records;

    private final byte[] record = new byte[96];
    private Scratch scratch;
    private Log log;

    @Setup
    public void open() throws IOException {
        scratch = newScratch();
        Environment machine = Environment.system();
        log = Log.open(
                ChronicleStore.at(scratch.disk().resolve("journal")),
                Side.HOST,
                OpenMode.CREATE,
                JournalOptions.defaults().withDurability(durability),
                new NoState(),
                machine.wallClock(),
                machine.random());
        log.startThreads();
    }

    @TearDown
    public void close() {
        CloseHelper.closeAll(log, scratch);
    }

    @Benchmark
    public void appendAndFlush() {
        for (int i = 0; i < records; i++) {
            log.buffer().putBytes(log.claim(record.length), record);
            log.add(record.length);
        }
        do {
            log.commit();
            log.maintain();
            log.requestFlush();
            if (log.status() == Journal.Status.FAILED || log.status() == Journal.Status.FULL) {
                throw new IllegalStateException(log.trouble());
            }
        } while (log.flushedSequence() < log.sequence());
    }

    private static final class NoState implements Ledger {
        @Override
        public void onRecord(DirectBuffer buffer, int offset, int length) {}

        @Override
        public Checkpoint beginCheckpoint(RecordHandler out) {
            return Checkpoint.COMPLETE;
        }
    }
}
