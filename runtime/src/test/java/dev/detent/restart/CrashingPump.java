package dev.detent.restart;

import static dev.detent.testing.Waiting.await;

import dev.detent.DeviceServer;
import dev.detent.api.Key;
import dev.detent.api.Outcome;
import dev.detent.handler.Call;
import dev.detent.handler.DeviceDefinition;
import dev.detent.handler.Records;
import dev.detent.health.Counter;
import dev.detent.link.Transport;
import dev.detent.log.JournalOptions;
import dev.detent.log.OpenMode;
import dev.detent.transport.LinkOptions;
import dev.detent.transport.StandardTransport;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/** A device that can die inside a handler. Its effects are the world's, and outlast it. */
final class CrashingPump implements AutoCloseable {
    enum Point {
        BEFORE_EFFECT,
        AFTER_EFFECT
    }

    /** A payload that makes a guarded command act, and then report a failure. */
    static final long JAM = -1;

    /** A payload that makes a guarded command act, and never finish. */
    static final long HANG = -2;

    static final int ADD_OPCODE = 2;

    private static final AtomicInteger NAMES = new AtomicInteger();

    String address = "local:pump-" + NAMES.incrementAndGet();
    Path folder;
    Records records = Records.DURABLE;
    JournalOptions options = JournalOptions.defaults().withSegmentBytes(64 * 1024);
    int keysPerStream = 1024;
    boolean portable;
    boolean rebooted;
    Fuse fuse;
    volatile Point diesAt;
    volatile boolean rejects;
    volatile boolean probeWorks = true;

    private final List<Key> effects = new CopyOnWriteArrayList<>();
    private DeviceServer server;
    private Transport links;
    private Thread thread;
    private boolean dead;
    private volatile boolean running;

    private static final class Death extends Error {
        private static final long serialVersionUID = 1;
    }

    CrashingPump(Path folder) {
        this.folder = folder;
    }

    /** How often the key took effect in the world. */
    int effectsOf(long key) {
        return Collections.frequency(effects, Key.of(key));
    }

    long accepted() {
        return server.counter(Counter.ACCEPTED);
    }

    void start() {
        start(define().build());
    }

    DeviceDefinition.Builder define() {
        return DeviceDefinition.builder()
                .onError(death -> {})
                .records(records)
                .keysPerStream(keysPerStream)
                .read("get", call -> call.result(call.state().getLong(0)))
                .repeatable("set", call -> store(call, call.payload().getLong(0)))
                .atomic(
                        "add",
                        call -> store(
                                call, call.state().getLong(0) + call.payload().getLong(0)))
                .guarded("pulse", this::act)
                .guarded("dispense", this::act, this::probe);
    }

    void start(DeviceDefinition definition) {
        fuse = new Fuse();
        fuse.portable = portable;
        fuse.rebooted = rebooted;
        diesAt = null;
        dead = false;
        links = new StandardTransport(LinkOptions.defaults());
        DeviceServer.Builder builder = DeviceServer.builder(definition).inline().transport(links);
        if (records == Records.DURABLE) {
            builder.journal(fuse.guard(folder), OpenMode.OPEN_OR_CREATE).journalOptions(options);
        }
        server = builder.listen(address);
        running = true;
        thread = new Thread(this::serve, "pump");
        thread.start();
    }

    /** Waits until the device has reached the point that it dies at. */
    void awaitDeath() {
        await(() -> !thread.isAlive());
        close();
    }

    void kill() {
        fuse.blow();
        close();
    }

    @Override
    public void close() {
        running = false;
        if (server != null) {
            await(() -> !thread.isAlive());
            server.close();
            server = null;
        }
    }

    private void serve() {
        while (running && !dead) {
            if (server.poll() == 0) {
                LockSupport.parkNanos(100_000);
            }
        }
    }

    private void store(Call call, long value) {
        reach(Point.BEFORE_EFFECT);
        call.state().putLong(0, value);
        call.result(value);
        reach(Point.AFTER_EFFECT);
    }

    private void act(Call call) {
        if (rejects) {
            call.reject(7);
            return;
        }
        reach(Point.BEFORE_EFFECT);
        effects.add(call.key());
        reach(Point.AFTER_EFFECT);
        long amount = call.payload().getLong(0);
        call.result(amount);
        if (amount == JAM) {
            call.fail(3);
        } else if (amount == HANG) {
            call.finishLater();
        }
    }

    private Outcome probe(Call call) {
        if (!probeWorks) {
            return Outcome.UNKNOWN;
        }
        call.result(call.payload().getLong(0));
        return effects.contains(call.key()) ? Outcome.EXECUTED : Outcome.NOT_EXECUTED;
    }

    private void reach(Point point) {
        if (dead || point == diesAt) {
            // The server outlives what a handler throws, so it is cut off from its disk and its hosts.
            dead = true;
            fuse.blow();
            links.close();
            throw new Death();
        }
    }
}
