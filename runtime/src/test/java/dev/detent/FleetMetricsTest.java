package dev.detent;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.sun.management.ThreadMXBean;
import dev.detent.api.DeviceState;
import dev.detent.api.Settings;
import dev.detent.health.CountersFile;
import dev.detent.health.Health;
import dev.detent.health.MicrometerBinder;
import io.micrometer.core.instrument.MockClock;
import io.micrometer.core.instrument.simple.SimpleConfig;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FleetMetricsTest {
    @TempDir
    Path folder;

    @Test
    void allOfAFleetAreCountedAndThoseInTroubleAreListed() throws IOException {
        try (FleetFixture fleet = new FleetFixture(folder, Settings.builder().listedDevices(4))) {
            fleet.detent.listen(FleetFixture.ADDRESS, name -> true);
            IntStream.range(0, 3).forEach(i -> fleet.dial("here-" + i));
            fleet.runFor(Duration.ofSeconds(1));
            assertEquals(3, CountersFile.read(folder).devices().size());

            IntStream.range(0, 20).forEach(i -> fleet.detent.device("absent-" + i));
            fleet.detent.device("here-2").halt();
            fleet.runFor(Duration.ofSeconds(6));

            Health published = CountersFile.read(folder);
            assertEquals(
                    Map.of(DeviceState.DISCONNECTED, 20L, DeviceState.CONNECTED, 2L, DeviceState.HALTED, 1L),
                    published.deviceCounts());
            assertEquals(Set.of("here-2", "absent-0"), published.devices().keySet());
        }
    }

    @Test
    void micrometerGetsTagsForDevicesOnlyIfAskedAndDropsThemWithTheDevice() {
        try (FleetFixture fleet = new FleetFixture(folder, Settings.builder())) {
            Device ghost = fleet.detent.device("ghost", "wire:nobody");
            IntStream.range(0, 3).forEach(key -> fleet.pulse(ghost, key));
            MockClock clock = new MockClock();
            SimpleMeterRegistry plain = new SimpleMeterRegistry(SimpleConfig.DEFAULT, clock);
            SimpleMeterRegistry detailed = new SimpleMeterRegistry(SimpleConfig.DEFAULT, clock);
            new MicrometerBinder(fleet.detent::health).bindTo(plain);
            new MicrometerBinder(fleet.detent::health).perDevice().bindTo(detailed);

            assertEquals(0, metersOfDevices(plain));
            assertTrue(plain.get("detent.stalled.ns")
                            .tag("stage", "CONNECTION")
                            .gauge()
                            .value()
                    > 0);
            assertTrue(metersOfDevices(detailed) > 0);

            ghost.retire();
            clock.add(Duration.ofSeconds(1));
            assertEquals(0, detailed.get("detent.stalls").gauge().value());
            assertEquals(0, metersOfDevices(detailed));
        }
    }

    private static long metersOfDevices(SimpleMeterRegistry registry) {
        return registry.getMeters().stream()
                .filter(meter -> meter.getId().getTag("device") != null)
                .count();
    }

    @Test
    void openingOneOfThousandsOfDevicesAllocatesLittle() {
        ThreadMXBean threads = ManagementFactory.getPlatformMXBean(ThreadMXBean.class);
        try (FleetFixture fleet = new FleetFixture(folder, Settings.builder())) {
            IntStream.range(0, 3000).forEach(i -> fleet.detent.device("early-" + i).stream("doors"));
            long before = threads.getCurrentThreadAllocatedBytes();
            IntStream.range(0, 500).forEach(i -> fleet.detent.device("late-" + i).stream("doors"));
            long each = (threads.getCurrentThreadAllocatedBytes() - before) / 500;
            assertTrue(each < 20_000, each + " bytes");
        }
    }
}
