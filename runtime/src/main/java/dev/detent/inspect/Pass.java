package dev.detent.inspect;

import dev.detent.log.Ending;
import dev.detent.log.Side;
import dev.detent.wal.StoreReader;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A reading that is over.
 *
 * @param ending null if it stopped before the end, as asked
 */
record Pass(StoreReader journal, Reading reading, @Nullable Ending ending) {
    /** Whether no record is missing from the checkpoint that it began with to the last one that it read. */
    boolean isUnbroken() {
        return !reading.hasGaps();
    }

    /** Whether the process that wrote last has ended, with all that it wrote at hand. */
    boolean isOver() {
        return ending == Ending.CLOSED || ending == Ending.CRASHED;
    }

    Side side() {
        return journal.side();
    }

    Summary summary() {
        SummaryFigures tally = reading.tally;
        return new Summary(
                side(),
                Optional.ofNullable(ending),
                Instant.ofEpochSecond(0, reading.firstUtcNs),
                reading.time(),
                reading.firstSequence,
                reading.sequence,
                List.copyOf(reading.damage),
                reading.sawNewEpoch,
                tally.streams(),
                List.copyOf(tally.unknowns),
                tally.unlistedKeys,
                tally.intents,
                tally.requests,
                tally.latencies,
                tally.timeline,
                tally.incidentCount,
                List.copyOf(tally.incidents),
                tally.outageCount,
                tally.outages(),
                reading instanceof DeviceReading device
                        ? Optional.of(Wording.copyOf(device.state()))
                        : Optional.empty());
    }
}
