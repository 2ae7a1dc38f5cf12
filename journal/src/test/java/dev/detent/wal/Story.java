package dev.detent.wal;

import dev.detent.log.Damage;
import dev.detent.log.RecordHandler;
import java.util.ArrayList;
import java.util.List;
import org.agrona.DirectBuffer;

/** Notes all that a reader hands over. As a salvage, it goes on from the highest number. */
class Story implements Salvage {
    final List<Long> numbers = new ArrayList<>();
    final List<Damage> damage = new ArrayList<>();
    int checkpointRecords;
    private final Numbers salvaged = new Numbers();
    private boolean inCheckpoint;

    @Override
    public void onCheckpoint() {
        inCheckpoint = true;
    }

    @Override
    public void onHistory() {
        inCheckpoint = false;
    }

    @Override
    public void onDamage(Damage found) {
        damage.add(found);
    }

    @Override
    public void onRecord(DirectBuffer buffer, int offset, int length) {
        if (inCheckpoint) {
            checkpointRecords++;
        } else {
            numbers.add(Numbers.numberIn(buffer, offset));
        }
        salvaged.count = Math.max(salvaged.count, Numbers.countAfter(buffer, offset));
    }

    @Override
    public long utcNs() {
        return 0;
    }

    @Override
    public Checkpoint beginCheckpoint(RecordHandler out) {
        return salvaged.beginCheckpoint(out);
    }
}
