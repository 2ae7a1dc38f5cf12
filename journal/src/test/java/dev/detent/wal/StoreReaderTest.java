package dev.detent.wal;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.log.Damage;
import dev.detent.log.Findings;
import dev.detent.log.HistoryHandler;
import dev.detent.log.Side;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.agrona.DirectBuffer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class StoreReaderTest {
    @TempDir
    Path temp;

    private Rig rig;

    @BeforeEach
    void setUp() {
        rig = new Rig(temp.resolve("journal"), Rig.SMALL);
    }

    @Test
    void tellsCheckpointFromHistory() {
        rig.options = Rig.SMALL.withRetention(40_000, Duration.ofDays(1));
        rig.writeAndClose(300);
        Story all = new Story();
        Findings findings = rig.reader().readAll(all);
        assertEquals(1, all.checkpointRecords);
        assertEquals(LongStream.range(findings.startSequence(), 300).boxed().toList(), all.numbers);

        Story latest = new Story();
        assertEquals(300, rig.reader().readLatest(latest).lastSequence());
        assertTrue(latest.numbers.size() < all.numbers.size());
    }

    @Test
    void reportsDamageWithItsPlaceAndGoesOnWithoutChangingAByte() throws IOException {
        rig.writeAndClose(150);
        String segment = rig.names("segment").get(0);
        long goodEnd = rig.ends(segment).get(4);
        Rig.flip(rig.file(segment), goodEnd + 1, 3);
        Map<Path, String> before = rig.contents();

        Story story = new Story();
        Findings findings = rig.reader().readAll(story);
        assertEquals(List.of(new Damage(segment, goodEnd, "flushed batch 6 is missing or unreadable")), story.damage);
        assertEquals(story.damage, findings.damage());
        assertEquals(LongStream.range(0, 150).filter(n -> n != 5).boxed().toList(), story.numbers);
        assertEquals(before, rig.contents());
    }

    @Test
    void goesOnPastASegmentThatTheDiskCannotRead() {
        rig.writeAndClose(150);
        Findings findings = readAllWhileTheFirstSegmentMeets(new IOException("Input/output error"));
        assertEquals(150, findings.lastSequence());
        assertTrue(findings.damage().get(0).problem().contains("Input/output error"), findings::toString);
    }

    @Test
    void saysSoWhenRetentionOvertakesIt() {
        rig.writeAndClose(150);
        Findings findings = readAllWhileTheFirstSegmentMeets(new NoSuchFileException("segment"));
        assertTrue(findings.damage().get(0).problem().contains("while the journal was being read"), findings::toString);
    }

    @Test
    void fallsBackOnAnOlderCheckpoint() throws IOException {
        rig.writeAndClose(150);
        rig.damage(rig.last("checkpoint"), 1);
        Numbers numbers = new Numbers();
        assertEquals(
                rig.last("checkpoint"),
                rig.reader().readLatest(numbers::onRecord).damage().get(0).file());
        assertEquals(150, numbers.count);
        assertTrue(rig.reader().readAll(new Story()).isIntact());
        assertFalse(rig.reader().verify().isIntact());
    }

    @ParameterizedTest
    @EnumSource
    void knowsTheSideWithoutAManifest(Side side) throws IOException {
        rig.side = side;
        rig.writeAndClose(3);
        Files.delete(rig.file("manifest"));
        assertEquals(side, rig.reader().side());
        assertEquals(
                new Findings(0, 3, 3, 3, List.of(Manifest.UNREADABLE)),
                rig.reader().verify());
    }

    private Findings readAllWhileTheFirstSegmentMeets(IOException failure) {
        return rig.reader().readAll(new HistoryHandler() {
            @Override
            public void onHistory() {
                rig.faults.hook = call -> {
                    rig.faults.heal();
                    throw failure;
                };
            }

            @Override
            public void onRecord(DirectBuffer buffer, int offset, int length) {}
        });
    }
}
