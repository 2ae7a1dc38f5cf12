package dev.detent;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.chronicle.ChronicleStore;
import dev.detent.health.Counter;
import dev.detent.log.JournalException;
import dev.detent.log.OpenMode;
import dev.detent.wal.StoreReader;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.agrona.concurrent.YieldingIdleStrategy;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WarmUpTest {
    private static final Duration BRIEFLY = Duration.ofMillis(1);

    @TempDir
    Path folder;

    @Test
    void itReachesNeitherTheDeviceNorTheJournalNorTheCounters() throws IOException {
        try (ServerSocketChannel device = ServerSocketChannel.open()) {
            device.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
                    .configureBlocking(false);
            String address = "tcp://127.0.0.1:" + device.socket().getLocalPort();

            try (Detent detent =
                    Detent.builder().warmUp(address, BRIEFLY).open(folder.resolve("warm"), OpenMode.CREATE)) {
                assertEquals(Map.of(), detent.devices());
                assertEquals(0, detent.counter(Counter.ACCEPTED));
            }

            assertNull(device.accept());
        }
        Detent.create(folder.resolve("cold")).close();
        assertEquals(recordsIn("cold"), recordsIn("warm"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"shm:/nowhere", "local:nobody", "udp://127.0.0.1:1"})
    void itRunsHostsThatAreThreadedLikeTheRealOneAndLeavesNothingBehind(String address) throws IOException {
        List<Path> before = scratchFolders();
        AtomicInteger waits = new AtomicInteger();
        Detent.Builder builder = Detent.builder()
                .warmUp(address, BRIEFLY)
                .inline()
                .idle(() -> {
                    waits.incrementAndGet();
                    return YieldingIdleStrategy.INSTANCE;
                });

        Detent detent = builder.open(folder, OpenMode.CREATE);
        int waitsOfScratchHosts = waits.get();
        detent.close();

        assertTrue(waitsOfScratchHosts > 0);
        assertEquals(before, scratchFolders());
    }

    @Test
    void aJournalThatCannotBeOpenedIsReportedFirst() {
        Detent.Builder builder = Detent.builder().warmUp("local:nobody", Duration.ofDays(1));

        assertThrows(JournalException.class, () -> builder.open(folder, OpenMode.OPEN));
    }

    private long recordsIn(String journal) {
        return StoreReader.of(ChronicleStore.at(folder.resolve(journal)))
                .verify()
                .records();
    }

    private static List<Path> scratchFolders() throws IOException {
        try (Stream<Path> files = Files.list(Path.of(System.getProperty("java.io.tmpdir")))) {
            return files.filter(file -> file.getFileName()
                            .toString()
                            .startsWith(
                                    "detent-warm-up-" + ProcessHandle.current().pid() + "-"))
                    .toList();
        }
    }
}
