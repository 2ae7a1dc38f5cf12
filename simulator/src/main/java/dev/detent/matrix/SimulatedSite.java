package dev.detent.matrix;

import static dev.detent.world.World.SECOND;

import dev.detent.CommandStream;
import dev.detent.Detent;
import dev.detent.Device;
import dev.detent.api.DeviceState;
import dev.detent.api.Key;
import dev.detent.api.Operation;
import dev.detent.api.Payload;
import dev.detent.api.Reason;
import dev.detent.api.Result;
import dev.detent.api.Settings;
import dev.detent.api.StreamKind;
import dev.detent.log.JournalOptions;
import dev.detent.log.OpenMode;
import dev.detent.store.Store;
import dev.detent.world.Service;
import dev.detent.world.SimulatedMachine;
import dev.detent.world.SimulatedProcess;
import dev.detent.world.World;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** One host and any number of pumps in a simulated world, in which nothing goes wrong but what the caller does to it. */
final class SimulatedSite {
    static final JournalOptions JOURNAL = JournalOptions.defaults().withSegmentBytes(64 * 1024);
    static final String STREAM = "doses";
    private static final long PATIENCE_NS = 300 * SECOND;

    final World world = new World(1, false);
    final SimulatedMachine machine = new SimulatedMachine(world, "host", 0);
    final List<SimulatedPump> pumps = new ArrayList<>();

    /** Resolutions and redeliveries. */
    final List<Result> news = new ArrayList<>();

    /** Hears each terminal, within the application's callback. */
    Consumer<Result> listener = result -> {};

    /** When the watchdog was last fed. */
    long fedNs;

    private final Map<Long, Result> terminals = new HashMap<>();
    private final Map<SimulatedPump, Device> devices = new HashMap<>();
    private final Map<String, CommandStream> streams = new LinkedHashMap<>();
    private final Service host;
    private final Settings settings;
    private @Nullable Detent detent;

    SimulatedSite() {
        this(1, site -> Settings.builder());
    }

    /** Returns once every pump has finished a read. The settings may use the site only in their actions. */
    SimulatedSite(int pumpCount, Function<SimulatedSite, Settings.Builder> choices) {
        this(pumpCount, JOURNAL, choices);
    }

    SimulatedSite(int pumpCount, JournalOptions journal, Function<SimulatedSite, Settings.Builder> choices) {
        for (int i = 0; i < pumpCount; i++) {
            pumps.add(new SimulatedPump(world, "pump" + i));
        }
        settings = choices.apply(this).journal(journal).build();
        host = new Service(machine, this::start, ending -> {});
        host.start();
        pumps.forEach(pump -> await(submit(stream(pump), SimulatedPump.GET, 0, 0, SECOND)));
    }

    private Runnable start(SimulatedProcess process) {
        Detent opened = process.configure(Detent.builder())
                .settings(settings)
                .watchdog(() -> fedNs = world.nowNs())
                .open(process.store(), OpenMode.OPEN_OR_CREATE);
        detent = opened;
        streams.clear();
        for (SimulatedPump pump : pumps) {
            devices.put(pump, opened.device(pump.machine.name(), pump.machine.address()));
            stream(pump);
        }
        process.onTurn(this::turn);
        return opened::close;
    }

    int turn() {
        int work = detent().poll(result -> {
            Result kept = result.copy();
            listener.accept(kept);
            terminals.put(kept.ticket(), kept);
        });
        for (CommandStream stream : streams.values()) {
            work += stream.pollResolutions(news::add);
        }
        return work;
    }

    Detent detent() {
        return Objects.requireNonNull(detent);
    }

    Store store() {
        return Objects.requireNonNull(host.process()).store();
    }

    SimulatedPump pump() {
        return pumps.get(0);
    }

    Device device(SimulatedPump pump) {
        return Objects.requireNonNull(devices.get(pump));
    }

    Device device() {
        return device(pump());
    }

    CommandStream stream(SimulatedPump pump) {
        return stream(pump, STREAM, StreamKind.ORDERED);
    }

    CommandStream stream(SimulatedPump pump, String name, StreamKind kind) {
        String path = pump.machine.name() + " " + name;
        if (!streams.containsKey(path)) {
            onHost(() -> streams.put(path, device(pump).stream(name, kind)));
        }
        return Objects.requireNonNull(streams.get(path));
    }

    /** Runs application code that may wait for the engine. */
    void onHost(Runnable code) {
        SimulatedProcess process = Objects.requireNonNull(host.process());
        process.run(code);
        process.wake();
    }

    /** A key of 0 stands for none. */
    long submit(CommandStream stream, Operation operation, long key, long number, long timeoutNs) {
        Objects.requireNonNull(host.process()).wake();
        UnsafeBuffer payload = new UnsafeBuffer(Payload.of(number));
        return stream.submit(
                operation, key == 0 ? Key.NONE : Key.of(key), payload, 0, Long.BYTES, detent().nowNs() + timeoutNs);
    }

    /** A pulse on the first pump, whose payload is its key. */
    long pulse(long key, long timeoutNs) {
        return submit(stream(pump()), SimulatedPump.PULSE, key, key, timeoutNs);
    }

    boolean hasEnded(long ticket) {
        return terminals.containsKey(ticket);
    }

    Result await(long ticket) {
        if (ticket < 0) {
            throw new AssertionError("the command was refused: " + Reason.ofRefusal(ticket));
        }
        await("a terminal", () -> hasEnded(ticket));
        return Objects.requireNonNull(terminals.remove(ticket));
    }

    Result awaitNews() {
        await("news", () -> !news.isEmpty());
        return news.remove(0);
    }

    void await(DeviceState state) {
        await("the state " + state, () -> device().state() == state);
    }

    void await(String what, BooleanSupplier condition) {
        if (!world.runUntil(condition, PATIENCE_NS)) {
            throw new AssertionError("the host waited in vain for " + what);
        }
    }

    /** Does something now and then at each interval, for as long as the world runs. */
    void every(long intervalNs, Runnable action) {
        action.run();
        world.after(intervalNs, () -> every(intervalNs, action));
    }
}
