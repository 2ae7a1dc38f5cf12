package dev.detent.restart;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.detent.ManualSample;
import dev.detent.log.JournalOptions;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

class StockTailerTest extends RestartFixture {
    @Test
    void theManualsTailerReadsSegmentsThatWereRecycledClosedOrLeftByACrash() throws Exception {
        settings.journal(JournalOptions.defaults().withSegmentBytes(4096));
        startBoth();
        for (int key = 1; key <= 80; key++) {
            assertRan(call(PULSE, key, 1));
        }
        killHost();
        openHost();
        host.close();

        List<Long> sequences = new ArrayList<>();
        Consumer<byte[]> onBatch = batch -> sequences.add(
                ByteBuffer.wrap(batch).order(ByteOrder.LITTLE_ENDIAN).getLong(8));
        String sample = ManualSample.of("journal-format.md", "createTailer").code();
        new ManualSample("for (Path segment : segments) {" + sample + "}")
                .run(
                        temp,
                        "List<Path> segments, Consumer<byte[]> onBatch",
                        "null",
                        Folders.names(folder, "segment").stream()
                                .map(folder::resolve)
                                .toList(),
                        onBatch);

        assertEquals(
                Folders.history(folder).stream()
                        .map(Folders.Written::batch)
                        .distinct()
                        .toList(),
                sequences);
    }
}
