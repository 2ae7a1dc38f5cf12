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
        assertEquals(100_000, (double) at("90"), 1000);
        assertEquals(5_000_000, (double) at("99"), 50_000);
    }

    @Test
    void aValueIsShownForOneWindowAndGoneAfterTwo() {
        latencies.record(5_000_000);
        latencies.refresh(0);
        latencies.refresh(SECONDS.toNanos(30));
        latencies.record(100_000);
        latencies.refresh(SECONDS.toNanos(59));
        assertEquals(5_000_000, (double) at("100"), 50_000);
        latencies.refresh(SECONDS.toNanos(60));
        assertEquals(100_000, (double) at("100"), 1000);
        latencies.refresh(SECONDS.toNanos(90));
        assertEquals(0, at("100"));
    }

    @Test
    void theFirstValueShowsAtOnceAndLaterOnesWithinASecond() {
        latencies.refreshIfDue(0);
        latencies.record(100_000);
        latencies.refreshIfDue(1);
        latencies.record(5_000_000);
        latencies.refreshIfDue(SECONDS.toNanos(1));
        assertEquals(100_000, (double) at("100"), 1000);
        latencies.refreshIfDue(SECONDS.toNanos(1) + 1);
        assertEquals(5_000_000, (double) at("100"), 50_000);
    }

    private long at(String percentile) {
        return latencies.percentileNs(Latencies.PERCENTILES.indexOf(percentile));
    }
}
