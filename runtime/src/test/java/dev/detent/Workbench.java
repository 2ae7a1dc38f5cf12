package dev.detent;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.api.DeviceState;
import dev.detent.api.Key;
import dev.detent.api.Operation;
import dev.detent.api.Outcome;
import dev.detent.api.Payload;
import dev.detent.api.Reason;
import dev.detent.api.Result;
import dev.detent.api.Settings;
import dev.detent.handler.Completion;
import dev.detent.handler.DeviceDefinition;
import dev.detent.handler.Records;
import dev.detent.log.Durability;
import dev.detent.log.JournalOptions;
import dev.detent.log.OpenMode;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.agrona.concurrent.UnsafeBuffer;

/** One host and one device, on a link that can lose frames. */
final class Workbench extends SteppedFixture {
    static final Operation PULSE = Operation.once("pulse");
    static final Operation MOVE = Operation.once("move");
    static final Operation SET = Operation.repeatable("set");

    /** It is rejected from this amount on. */
    static final Operation FILL = Operation.once("fill");

    static final long TOO_MUCH = 9000;
    static final Duration TIMEOUT = Duration.ofSeconds(1);
    static final JournalOptions QUICK = JournalOptions.defaults().withDurability(Durability.PROCESS_CRASH);

    /** The payload of each handler call, in order: what the device really did. */
    final List<Long> effects = new ArrayList<>();

    final List<Completion> moves = new ArrayList<>();
    final Map<Long, Result> outcomes = new HashMap<>();
    final DeviceServer server;
    Runnable whileWaiting = () -> {};
    LossyTransport links;
    Device device;
    CommandStream stream;

    private final Path folder;
    private final Settings settings;

    Workbench(Path folder) {
        this(folder, host -> host, device -> device);
    }

    Workbench(Path folder, UnaryOperator<Settings.Builder> host, UnaryOperator<DeviceDefinition.Builder> served) {
        super(Duration.ofNanos(100_000));
        this.folder = folder;
        settings = host.apply(Settings.builder().journal(QUICK)).build();
        DeviceDefinition.Builder definition = DeviceDefinition.builder()
                .guarded("pulse", call -> {
                    effects.add(call.payload().getLong(0));
                    call.result(effects.size());
                })
                .guarded("move", call -> {
                    effects.add(call.payload().getLong(0));
                    moves.add(call.finishLater());
                })
                .repeatable("set", call -> effects.add(call.payload().getLong(0)))
                .guarded("fill", call -> {
                    if (call.payload().getLong(0) >= TOO_MUCH) {
                        call.reject(1);
                    } else {
                        effects.add(call.payload().getLong(0));
                    }
                });
        DeviceDefinition defined = served.apply(definition).build();
        DeviceServer.Builder builder = stepped(DeviceServer.builder(defined));
        if (defined.records() == Records.DURABLE) {
            builder.journal(folder.resolve("device"), OpenMode.CREATE).journalOptions(QUICK);
        }
        server = builder.listen("local:" + folder.getFileName());
        servers.add(server);
        startHost("host");
    }

    /** Closes the host, and starts another on the named journal. */
    void restartHost(String journal) {
        closeHost();
        startHost(journal);
    }

    private void startHost(String journal) {
        links = new LossyTransport();
        detent = stepped(Detent.builder())
                .idle(() -> this)
                .transport(links)
                .settings(settings)
                .open(folder.resolve(journal), OpenMode.OPEN_OR_CREATE);
        device = detent.device("pump", server.address());
        stream = device.stream("doses");
        runUntil(() -> device.state() == DeviceState.CONNECTED);
    }

    static void assertEnded(Outcome outcome, Reason reason, Result result) {
        assertEquals(outcome + "/" + reason, result.outcome() + "/" + result.reason(), result.toString());
    }

    /** A pulse whose payload is its key. */
    Result pulse(long key) {
        return stream.call(PULSE, Key.of(key), Payload.of(key), TIMEOUT);
    }

    long submit(Operation operation, long key) {
        return submit(stream, operation, key, TIMEOUT);
    }

    long submit(CommandStream to, Operation operation, long key, Duration timeout) {
        return to.submit(operation, key, new UnsafeBuffer(Payload.of(key)), 0, Long.BYTES, nowNs() + timeout.toNanos());
    }

    Result outcomeOf(long ticket) {
        assertTrue(ticket > 0, () -> "refused: " + Reason.ofRefusal(ticket));
        runUntil(() -> outcomes.containsKey(ticket));
        return outcomes.get(ticket);
    }

    @Override
    void onOutcome(Result result) {
        assertEquals(null, outcomes.put(result.ticket(), result.copy()), "a second terminal");
    }

    @Override
    public void idle() {
        whileWaiting.run();
        super.idle();
    }

    @Override
    public void idle(int workCount) {
        idle();
    }
}
