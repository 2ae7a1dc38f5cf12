package dev.detent.wal;

import dev.detent.log.Damage;
import dev.detent.log.RecordHandler;
import dev.detent.store.EntryHandler;
import dev.detent.store.Store;
import dev.detent.wal.Replay.Position;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads what {@link CheckpointWriter} wrote. */
final class CheckpointReader implements EntryHandler {
    static final Damage NONE_LEFT = new Damage("checkpoint-*", 0, "every checkpoint is missing");

    private final Batch batch;
    private final String name;
    private final RecordHandler handler;
    private final Consumer<Damage> onDamage;
    private @Nullable Position position;
    private boolean started;
    private boolean ended;
    private long parts;
    private long goodEnd;

    private CheckpointReader(Batch batch, long id, RecordHandler handler, Consumer<Damage> onDamage) {
        this.batch = batch;
        this.name = Listing.checkpoint(id);
        this.handler = handler;
        this.onDamage = onDamage;
    }

    /** Hands over every readable record, announced as one batch. Returns the position, unless that is lost. */
    static Optional<Position> read(Store store, Batch batch, long id, RecordHandler handler, Consumer<Damage> onDamage)
            throws IOException {
        CheckpointReader reader = new CheckpointReader(batch, id, handler, onDamage);
        store.read(reader.name, reader);
        if (!reader.ended) {
            reader.report("the checkpoint's end is missing or unreadable");
        }
        return Optional.ofNullable(reader.position);
    }

    /** Reads no more than the position. */
    static Optional<Position> position(Store store, Batch batch, long id) throws IOException {
        List<Position> found = new ArrayList<>(1);
        store.read(Listing.checkpoint(id), (bytes, offset, length, end) -> {
            if (batch.wrap(bytes, offset, length) && batch.records() == 0) {
                found.add(new Position(batch.sequence(), batch.utcNs()));
            }
            return Verdict.STOP;
        });
        return found.stream().findFirst();
    }

    /** What the journal's {@link AgeClock} showed when the checkpoint was written, unless that is lost. */
    static Optional<Long> ageClockNs(Store store, Batch batch, long id) throws IOException {
        List<Long> times = new ArrayList<>(2);
        store.read(Listing.checkpoint(id), (bytes, offset, length, end) -> {
            boolean intact = batch.wrap(bytes, offset, length) && times.add(batch.utcNs());
            return intact && times.size() < 2 ? Verdict.ACCEPT : Verdict.STOP;
        });
        return times.stream().skip(1).findFirst();
    }

    @Override
    public Verdict onEntry(byte[] bytes, int offset, int length, long end) {
        if (!batch.wrap(bytes, offset, length)) {
            started = true;
            return Verdict.REJECT;
        }
        if (!started && batch.records() == 0) {
            position = new Position(batch.sequence(), batch.utcNs());
            handler.onBatch(batch.sequence(), batch.utcNs());
        } else {
            if (goodEnd == 0) {
                report("the checkpoint's start is unreadable");
                handler.onBatch(0, batch.utcNs());
            } else if (batch.sequence() != parts + 1) {
                report("part " + (parts + 1) + " of the checkpoint is unreadable");
            }
            parts = batch.sequence();
            ended = batch.records() == 0;
            batch.deliverRecords(handler);
        }
        started = true;
        goodEnd = end;
        return ended ? Verdict.STOP : Verdict.ACCEPT;
    }

    @Override
    public boolean searchesOn() {
        started = true;
        return true;
    }

    private void report(String problem) {
        onDamage.accept(new Damage(name, goodEnd, problem));
    }
}
