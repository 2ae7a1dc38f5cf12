package dev.detent.kit;

import static dev.detent.world.World.SECOND;

import dev.detent.Detent;
import dev.detent.Device;
import dev.detent.Inbox;
import dev.detent.api.DeviceState;
import dev.detent.api.Key;
import dev.detent.api.Settings;
import dev.detent.check.Violation;
import dev.detent.client.JvmFlags;
import dev.detent.driver.Driver;
import dev.detent.handler.Call;
import dev.detent.handler.Commit;
import dev.detent.handler.DeviceDefinition;
import dev.detent.inspect.Inspection;
import dev.detent.limits.Limits;
import dev.detent.link.Link;
import dev.detent.link.LinkHandler;
import dev.detent.log.JournalOptions;
import dev.detent.log.OpenMode;
import dev.detent.world.DeviceProcess;
import dev.detent.world.FaultType;
import dev.detent.world.Service;
import dev.detent.world.SimulatedMachine;
import dev.detent.world.SimulatedProcess;
import dev.detent.world.TraceExcerpt;
import dev.detent.world.World;
import java.time.Duration;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One host and one device in a simulated world, for a test of your own handlers, driver or application code. All of it runs on
 * the test's thread, in simulated time. A crash unwinds your code with an {@link Error}, which it must not catch.
 *
 * <p>When the test returns, the faults stop, and what the host has on record is held against the {@linkplain #effect
 * effects}. A failure is an {@link AssertionError} with the seed and a short trace.
 */
public final class TestBench {
    private static final String DEVICE = "device";
    private static final JournalOptions JOURNAL = JournalOptions.defaults().withSegmentBytes(256 * 1024);
    private static final long LONGEST_START_NS = 600 * SECOND;
    private static final int MOST_RESTARTS = 1000;

    /** No host can keep a device without records from acting twice on a frame that arrives twice. */
    private static final Set<FaultType> NOT_ON_A_CONNECTION = EnumSet.of(
            FaultType.FRAME_DUPLICATED, FaultType.FRAME_CORRUPTED, FaultType.FRAME_CUT_SHORT, FaultType.FRAME_STRAYED);

    private final World world;
    private final SimulatedMachine hostMachine;
    private final SimulatedMachine deviceMachine;
    private final Service host;
    private final Effects effects = new Effects();
    private final FrameScript script = new FrameScript(effects);
    private final Map<Integer, Runnable> afterEffects = new HashMap<>();
    private Settings settings = Settings.builder().journal(JOURNAL).build();
    private String address;
    private Predicate<String> actsWhenItSucceeds = operation -> true;
    private @Nullable Supplier<Driver> driver;
    private @Nullable Service device;
    private @Nullable Detent detent;

    private TestBench(long seed) {
        world = new World(seed, true);
        hostMachine = new SimulatedMachine(world, "host", 0);
        deviceMachine = new SimulatedMachine(world, DEVICE, 0);
        address = deviceMachine.address();
        host = new Service(hostMachine, this::startHost, ending -> {});
        world.network().tap((from, frame) -> script.passes(frame));
    }

    /** Runs a test in which nothing goes wrong but what it scripts. */
    public static void scripted(Consumer<TestBench> test) {
        JvmFlags.check();
        TestBench bench = new TestBench(0);
        // The harshest that a power cut can be, and the same each time.
        bench.world.setRate(FaultType.WRITE_DROPPED, 1);
        bench.play(test, "");
    }

    /** Runs a test once for each seed from 0 on, with random faults in links, disks and power. */
    public static void forSeeds(int count, Consumer<TestBench> test) {
        Limits.check("the number of seeds", count, 1, Integer.MAX_VALUE);
        for (long seed = 0; seed < count; seed++) {
            forSeed(seed, test);
        }
    }

    /** Repeats one seed of {@link #forSeeds}. */
    public static void forSeed(long seed, Consumer<TestBench> test) {
        JvmFlags.check();
        TestBench bench = new TestBench(seed);
        bench.world.network().vary();
        bench.world.startFaults();
        bench.play(test, "\nRepeat it with TestBench.forSeed(" + seed + ", ...)");
    }

    /** Starts the device. It is started again after each crash, with the same handlers. */
    public void serve(DeviceDefinition served) {
        startDevice(new DeviceProcess(deviceMachine, served, JOURNAL));
        actsWhenItSucceeds = name -> served.operations().stream()
                .anyMatch(operation -> operation.name().equals(name) && operation.commit() == Commit.GUARDED);
    }

    /**
     * In place of {@link #serve}: starts a mock of equipment that a driver reaches. Every link that the driver makes leads
     * to the mock, which gives each its handler. Frames are lost and delayed, but never repeated or damaged, and {@link
     * #loseRequest} and {@link #loseReply} count them.
     *
     * @param drivers gives the host its driver at each start
     */
    public void drive(Supplier<Driver> drivers, String deviceAddress, Function<Link, LinkHandler> mock) {
        startDevice(process -> process.listen(mock));
        driver = () -> new WatchedDriver(drivers.get(), attempt -> {
            if (attempt.once()) {
                effects.onSent(attempt);
            }
        });
        address = deviceAddress;
        world.network().leadOnlyTo(deviceMachine);
        world.network().tap((from, frame) -> script.passesUnread(from == hostMachine));
        NOT_ON_A_CONNECTION.forEach(fault -> world.setRate(fault, 0));
    }

    private void startDevice(Service.Program program) {
        if (device != null) {
            throw new IllegalStateException("a bench has one device, and it is served already");
        }
        device = new Service(deviceMachine, program, ending -> {});
        device.start();
    }

    /** Gives the host its settings, which apply from its next start. */
    public void settings(Settings own) {
        settings = own;
    }

    /**
     * Runs application code on an inline host. If the host dies meanwhile, it is started again on its journal, and so is
     * the code, from the top. The host stays open afterwards.
     */
    public void run(BiConsumer<Detent, Device> application) {
        host.start();
        for (int restarts = 0; restarts < MOST_RESTARTS; restarts++) {
            if (!world.runUntil(host::isHealthy, LONGEST_START_NS)) {
                throw new AssertionError("the host does not start");
            }
            Detent open = Objects.requireNonNull(detent);
            Runnable code = () -> application.accept(open, open.device(DEVICE, address));
            if (Objects.requireNonNull(host.process()).run(code)) {
                return;
            }
        }
        throw new AssertionError("the host died " + MOST_RESTARTS + " times before the application finished");
    }

    /** For a handler: the hardware has just acted on this call. Every guarded handler that acts has to say so. */
    public void effect(Call call) {
        effect(call.stream(), call.key());
    }

    /** For a mock: the equipment has just acted on this key. It has to say so for every ONCE command that succeeds. */
    public void effect(String stream, Key key) {
        world.trace(() -> DEVICE + " RUNS " + stream + ":" + key);
        effects.add(stream, key);
        SimulatedProcess process = deviceProcess();
        afterEffects.getOrDefault(effects.total(), () -> {}).run();
        process.crashPoint();
    }

    /** For a handler that finishes later: runs the action after a time, unless the device's process has ended. */
    public void later(Duration delay, Runnable action) {
        SimulatedProcess process = deviceProcess();
        world.after(delay.toNanos(), () -> {
            process.run(action);
            process.wake();
        });
    }

    /** How often the hardware has acted for a ONCE key. A probe can use this as its sensor. */
    public int effects(String stream, Key key) {
        return effects.of(stream, key, hostJournal());
    }

    /** How often the hardware has acted at all. */
    public int effects() {
        return effects.total();
    }

    /** The true time since the test began. */
    public Duration elapsed() {
        return Duration.ofNanos(world.nowNs());
    }

    /** Lets time pass. Within {@link #run} the host's engine does not turn meanwhile, so poll between sleeps. */
    public void sleep(Duration duration) {
        SimulatedProcess process = host.process();
        if (process != null && process.isInsideACall()) {
            process.sleep(duration.toNanos());
        } else {
            world.runFor(duration.toNanos());
        }
    }

    /** Loses the frame that first carries the nth command to be sent, counting from 1. */
    public void loseRequest(int command) {
        script.lostRequests.add(countedFromOne(command));
    }

    /** Loses the frame that first carries the outcome of the nth command to be sent, counting from 1. */
    public void loseReply(int command) {
        script.lostReplies.add(countedFromOne(command));
    }

    /** Cuts the device's power within the nth call of {@link #effect}, counting from 1. */
    public void cutDevicePowerAfterEffect(int effect) {
        afterEffects.put(countedFromOne(effect), this::cutDevicePower);
    }

    /** Cuts the host's power at the nth call of {@link #effect}, counting from 1. */
    public void cutHostPowerAfterEffect(int effect) {
        afterEffects.put(countedFromOne(effect), this::cutHostPower);
    }

    /** Cuts the device's power. It comes back by itself, within a tenth of a second. */
    public void cutDevicePower() {
        deviceMachine.end(SimulatedMachine.Ending.POWER_CUT);
    }

    /** Cuts the host's power. It comes back by itself, within a tenth of a second. */
    public void cutHostPower() {
        hostMachine.end(SimulatedMachine.Ending.POWER_CUT);
    }

    /** Cuts the device's power, and brings it back with an empty disk. */
    public void loseDeviceStore() {
        cutDevicePower();
        deviceMachine.disk().wipe();
    }

    /** From now on and for this long, nothing reaches or leaves the device. */
    public void partition(Duration duration) {
        deviceMachine.endPartition();
        deviceMachine.partitionFor(duration.toNanos());
    }

    /** Looks into the host's journal as it is now, as {@code detent replay} and {@code explain} would. */
    public Inspection hostJournal() {
        return Inspection.of(hostMachine.disk().forReading());
    }

    /** The same for the device's journal. */
    public Inspection deviceJournal() {
        return Inspection.of(deviceMachine.disk().forReading());
    }

    /** A fault that can never happen would let a test pass without having tested anything. */
    private static int countedFromOne(int number) {
        return Limits.check("the number of a command or effect", number, 1, Integer.MAX_VALUE);
    }

    private SimulatedProcess deviceProcess() {
        SimulatedProcess process = device == null ? null : device.process();
        if (process == null) {
            throw new IllegalStateException("only a handler of the running device can do that");
        }
        return process;
    }

    private Runnable startHost(SimulatedProcess process) {
        Detent.Builder builder = process.configure(Detent.builder()).settings(settings);
        if (driver != null) {
            builder.driver(driver.get());
        }
        Detent opened = builder.open(process.store(), OpenMode.OPEN_OR_CREATE);
        // An inbox of its own turns the engine and leaves the application's outcomes where they are.
        Inbox unused = opened.newInbox();
        process.onTurn(() -> unused.poll(result -> {}));
        detent = opened;
        return opened::close;
    }

    private void play(Consumer<TestBench> test, String remedy) {
        try {
            test.accept(this);
            verify();
        } catch (AssertionError | RuntimeException e) {
            String subject = e instanceof Violation violation ? violation.subject() : "";
            String trace = String.join("\n", TraceExcerpt.about(subject, world.traceLines()));
            throw new AssertionError(e.getMessage() + "\n" + trace + remedy, e);
        }
    }

    private void verify() {
        if (device == null) {
            throw new IllegalStateException("the test served no device");
        }
        world.stopFaults();
        world.runFor(SECOND);
        run((open, peer) -> {
            if (peer.state() == DeviceState.FAILED) {
                peer.recover();
            }
            peer.reconcile(Duration.ofSeconds(30));
            effects.verify(open, hostJournal(), DEVICE, actsWhenItSucceeds);
        });
    }
}
