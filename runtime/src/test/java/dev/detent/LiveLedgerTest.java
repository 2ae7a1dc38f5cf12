package dev.detent;

import static dev.detent.Workbench.MOVE;
import static dev.detent.Workbench.PULSE;
import static dev.detent.Workbench.SET;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.api.DeviceState;
import dev.detent.api.Key;
import dev.detent.api.Operation;
import dev.detent.api.Outcome;
import dev.detent.api.Reason;
import dev.detent.api.Result;
import dev.detent.api.StreamKind;
import dev.detent.chronicle.ChronicleStore;
import dev.detent.handler.Call;
import dev.detent.handler.Completion;
import dev.detent.ledger.DeviceLedger;
import dev.detent.ledger.HostLedger;
import dev.detent.wal.Ledger;
import dev.detent.wal.StoreReader;
import java.lang.reflect.Field;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The records of every command change a live ledger without being decoded, and a replayed one by being decoded. */
class LiveLedgerTest {
    private static final int KEYS = 32;
    private static final int LONGEST_PAYLOAD = 80;
    private static final Operation WRITE = Operation.once("write");
    private static final List<Operation> OPERATIONS = List.of(PULSE, WRITE, WRITE, MOVE, SET);

    @TempDir
    Path folder;

    private Random random;
    private Workbench bench;
    private long highestKey;

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4})
    void itIsWhatItsJournalReplaysTo(long seed) throws ReflectiveOperationException {
        random = new Random(seed);
        try (Workbench opened = new Workbench(
                folder,
                host -> host.keysPerStream(KEYS),
                device -> device.keysPerStream(KEYS).atomic("write", this::write))) {
            bench = opened;
            for (int round = 0; round < 12; round++) {
                setLosses(0.05);
                for (int step = 0; step < 100; step++) {
                    act();
                }
                compareHost();
                calmDown();
                compareHost();
                compare("device", new DeviceLedger(), field(bench.server, "endpoint", "streams", "ledger"));
                if (round % 4 == 3) {
                    bench.restartHost("host");
                }
            }
            Reason first = bench.stream.lookup(Key.of(0)).orElseThrow().reason();
            assertTrue(first == Reason.KEY_EXPIRED || first == Reason.KEY_SPENT, "the first key is still " + first);
        }
    }

    private void write(Call call) {
        int length = call.payload().capacity();
        call.state().putBytes(random.nextInt(100), call.payload(), 0, length);
        call.result(call.payload(), 0, random.nextInt(length + 1));
        switch (random.nextInt(8)) {
            case 0 -> call.reject(7);
            case 1 -> call.fail(-3);
            default -> {}
        }
    }

    private void setLosses(double chance) {
        bench.links.losesRequest = () -> random.nextDouble() < chance;
        bench.links.losesReply = () -> random.nextDouble() < chance;
    }

    private void act() {
        switch (random.nextInt(12)) {
            case 0 -> endMoves();
            case 1 -> bench.detent.pollResolutions(result -> {});
            case 2 -> submit(bench.device.stream("recipe", StreamKind.RECIPE));
            case 3, 4, 5, 6 -> bench.runFor(Duration.ofNanos(random.nextInt(1_000_000)));
            default -> submit(bench.stream);
        }
    }

    /** A key comes again with the same command, but for a few conflicts. */
    private void submit(CommandStream stream) {
        long key = random.nextInt(5) == 0 ? Math.max(0, highestKey - random.nextInt(2 * KEYS)) : ++highestKey;
        Random content = new Random(random.nextInt(20) == 0 ? random.nextLong() : key * 7919);
        byte[] payload = new byte[Long.BYTES + content.nextInt(LONGEST_PAYLOAD)];
        content.nextBytes(payload);
        Operation operation = OPERATIONS.get(content.nextInt(OPERATIONS.size()));
        long deadlineNs = bench.detent.nowNs() + random.nextInt(20_000_000);
        long ticket = stream.submit(operation, key, new UnsafeBuffer(payload), 0, payload.length, deadlineNs);
        if (random.nextInt(20) == 0) {
            bench.detent.cancelOnDevice(ticket);
        }
    }

    private void endMoves() {
        for (Completion move : bench.moves) {
            if (random.nextInt(8) == 0) {
                move.abandon();
            } else {
                move.result(random.nextLong());
                move.finish();
            }
        }
        bench.moves.clear();
    }

    /** A device's window also holds the keys that are only queued, and its journal does not. */
    private void calmDown() {
        setLosses(0);
        bench.whileWaiting = this::endMoves;
        bench.runFor(Duration.ofMillis(50));
        for (Result unknown : bench.detent.unknowns()) {
            if (random.nextBoolean()) {
                Outcome found = random.nextBoolean() ? Outcome.EXECUTED : Outcome.NOT_EXECUTED;
                bench.device.stream(unknown.stream()).resolve(unknown.key(), found, "");
            }
        }
        bench.device.stream("recipe", StreamKind.RECIPE).resume();
        bench.runUntil(() -> bench.device.state() == DeviceState.CONNECTED);
        bench.whileWaiting = () -> {};
        bench.outcomes.clear();
    }

    private void compareHost() throws ReflectiveOperationException {
        Object engine = bench.detent.newInbox().host.query(live -> live);
        // A turn's last records are committed by the next.
        for (int turn = 0; turn < 3; turn++) {
            bench.detent.poll(result -> {});
        }
        compare("host", new HostLedger(), field(engine, "journal", "ledger"));
    }

    private void compare(String side, Ledger replayed, Object live) {
        assertTrue(StoreReader.of(ChronicleStore.at(folder.resolve(side)))
                .readAll(replayed::onRecord)
                .isIntact());
        assertEquals(checkpointOf(replayed), checkpointOf((Ledger) live), side);
    }

    private static List<String> checkpointOf(Ledger ledger) {
        List<String> records = new ArrayList<>();
        ledger.checkpoint((buffer, offset, length) ->
                records.add(HexFormat.of().formatHex(buffer.byteArray(), offset, offset + length)));
        return records;
    }

    private static Object field(Object owner, String... path) throws ReflectiveOperationException {
        Object value = owner;
        for (String name : path) {
            Field field = value.getClass().getDeclaredField(name);
            field.setAccessible(true);
            value = field.get(value);
        }
        return value;
    }
}
