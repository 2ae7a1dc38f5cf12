package dev.detent.fieldbus;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.CommandStream;
import dev.detent.Detent;
import dev.detent.Device;
import dev.detent.ModbusStream;
import dev.detent.api.Backoff;
import dev.detent.api.Key;
import dev.detent.api.Outcome;
import dev.detent.api.Reason;
import dev.detent.api.Result;
import dev.detent.api.Settings;
import dev.detent.chronicle.ChronicleStore;
import dev.detent.log.OpenMode;
import dev.detent.modbus.ModbusRequest;
import dev.detent.restart.Fuse;
import dev.detent.store.Store;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;

/** A host with a stream of doses to one unit. A dose writes its own number, so the machine shows which ones ran. */
abstract class Bench {
    static final Duration PATIENCE = Duration.ofSeconds(30);

    /** For tests in which no request is meant to time out. */
    static final String PATIENT = "timeout=30s";

    /** Long enough for a busy machine to answer in, and short enough to wait out. */
    static final String HASTY = "timeout=400ms";

    @TempDir
    Path folder;

    Machine machine = new Machine();
    Server server;
    Detent host;
    Device device;
    CommandStream stream;
    ModbusStream doses;
    private Fuse fuse;

    @AfterEach
    void stop() throws Exception {
        if (host != null) {
            host.close();
        }
        if (server != null) {
            server.close();
        }
    }

    static Detent.Builder builder() {
        return Detent.builder()
                .settings(Settings.builder()
                        .giveUp()
                        .startWithin(PATIENCE)
                        .redial(new Backoff(8, Duration.ofMillis(10), Duration.ofMillis(100)))
                        .closeWithin(Duration.ofMillis(10))
                        .build());
    }

    void startTcp(String options) throws IOException {
        server = new Server(false, machine);
        open(tcp(1, options));
    }

    String tcp(int unit, String options) {
        return "modbus-tcp://127.0.0.1:" + server.port() + "/" + unit + "?" + options;
    }

    /** Starts the host, or starts it again on the same journal. */
    void open(String address) {
        fuse = new Fuse();
        open(builder(), fuse.guard(folder.resolve("journal")), address);
    }

    void open(Detent.Builder builder, String journal, String address) {
        open(builder, ChronicleStore.at(folder.resolve(journal)), address);
    }

    private void open(Detent.Builder builder, Store journal, String address) {
        if (host != null) {
            host.close();
        }
        host = builder.open(journal, OpenMode.OPEN_OR_CREATE);
        device = host.device("pump", address);
        stream = device.stream("doses");
        doses = new ModbusStream(stream);
    }

    /** Goes on from the journal as it is now, as if the host had been killed. */
    void crashAndOpen(String address) {
        fuse.blow();
        open(address);
    }

    ModbusRequest request(int number) {
        return new ModbusRequest().writeRegister(10, number);
    }

    Result dose(int number) {
        return doses.call(request(number), Key.of(number), PATIENCE);
    }

    Outcome known(int number) {
        return stream.lookup(Key.of(number)).orElseThrow().outcome();
    }

    void assertEffects(Integer... numbers) {
        assertEquals(List.of(numbers), machine.effects());
    }

    static void assertEnded(Outcome outcome, Reason reason, Result result) {
        assertEquals(outcome + " " + reason, result.outcome() + " " + result.reason());
    }

    static void assertExplained(Outcome outcome, Reason reason, Result result, String... parts) {
        assertEnded(outcome, reason, result);
        Arrays.stream(parts).forEach(part -> assertTrue(result.detail().contains(part), result.detail()));
    }

    static void assertSucceeded(Result result) {
        assertTrue(result.succeeded(), result::toString);
    }

    static void pause(long millis) {
        long endNs = System.nanoTime() + millis * 1_000_000;
        while (System.nanoTime() < endNs) {
            LockSupport.parkNanos(endNs - System.nanoTime());
        }
    }
}
