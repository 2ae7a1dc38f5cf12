package dev.detent.monitor;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class LatenciesTest {
    private final Latencies latencies = new Latencies();

    @Test
    void aRunWeighsAsMuchAsItsCommands() {
        latencies.record(100_000, 98);
        latencies.record(5_000_000);
        latencies.record(5_000_000);
        latencies.refresh(0);
        assertEquals(100_000, (double) latencies.atPercentile(98), 1000);
        assertEquals(5_000_000, (double) latencies.atPercentile(99), 50_000);
    }

    @Test
    void aValueIsShownForOneWindowAndGoneAfterTwo() {
        latencies.record(5_000_000);
        latencies.refresh(0);
        latencies.refresh(SECONDS.toNanos(30));
        latencies.record(100_000);
        latencies.refresh(SECONDS.toNanos(59));
        assertEquals(5_000_000, (double) latencies.atPercentile(100), 50_000);
        latencies.refresh(SECONDS.toNanos(60));
        assertEquals(100_000, (double) latencies.atPercentile(100), 1000);
        latencies.refresh(SECONDS.toNanos(90));
        assertEquals(0, latencies.atPercentile(100));
    }
}
