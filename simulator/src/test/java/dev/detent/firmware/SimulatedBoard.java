package dev.detent.firmware;

import dev.detent.link.Address;
import dev.detent.link.Link;
import dev.detent.link.LinkHandler;
import dev.detent.link.Listener;
import dev.detent.link.Transport;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;

/** Firmware on a board, at the end of a cable with no connections. Both can be as bad as the fault model allows. */
final class SimulatedBoard implements BoardSupport, Transport {
    static final String ADDRESS = "bench:firmware";

    private static final long LONGEST_DELAY_NS = 50_000_000;

    /** Before and after each of: storing STARTED, acting, storing DONE. */
    private static final int STEPS_OF_A_COMMAND = 6;

    private record InFlight(UnsafeBuffer bytes, boolean toDevice, long arrivalNs) {}

    private static final class PowerCut extends RuntimeException {}

    /** What really happened. */
    final List<Long> pulses = new ArrayList<>();

    final List<Long> levels = new ArrayList<>(List.of(0L));
    final Map<Integer, byte[]> flash = new HashMap<>();
    int flashWrites;
    int powerCuts;
    int longestFrameIn;

    /** The chance, for each frame, of each of: loss, a late copy, a flipped bit, being cut short. */
    double noise;

    /** The chance of a power cut just before, and just after, each write and each effect. */
    double frailty;

    /** How far each write moves the device's clock on. */
    long writeNs;

    int losesEvery;
    int framesLost;
    boolean cutsPowerBeforeNextPulse;
    LongSupplier ids;
    MinimalDevice device;

    private final Function<BoardSupport, MinimalDevice> firmware;
    private final LongSupplier time;
    private final Random random;
    private final List<InFlight> cable = new ArrayList<>();
    private final Thread owner = Thread.currentThread();
    private volatile CompletableFuture<Void> awaitedCut;
    private int stepsToCut;
    private int idlePolls;
    private int frames;
    private long bootNs;
    private LinkHandler host;
    private boolean opening;

    SimulatedBoard(Function<BoardSupport, MinimalDevice> firmware, LongSupplier time, long seed) {
        this.firmware = firmware;
        this.time = time;
        random = new Random(seed);
        ids = random::nextLong;
        restart();
    }

    void restart() {
        bootNs = time.getAsLong();
        stepsToCut = 0;
        device = firmware.apply(this);
        CompletableFuture<Void> cut = awaitedCut;
        if (cut != null) {
            awaitedCut = null;
            cut.complete(null);
        }
    }

    /** From another thread, it strikes the next command: each time one step later than the time before. */
    void switchOffAndOn() {
        if (Thread.currentThread() == owner) {
            restart();
        } else {
            CompletableFuture<Void> cut = new CompletableFuture<>();
            awaitedCut = cut;
            cut.join();
        }
    }

    void wipe() {
        flash.clear();
        restart();
    }

    @Override
    public long clockNs() {
        return time.getAsLong() - bootNs + flashWrites * writeNs;
    }

    @Override
    public long random() {
        return ids.getAsLong();
    }

    @Override
    public void send(byte[] frame, int length) {
        carry(Arrays.copyOf(frame, length), false);
    }

    @Override
    public byte[] load(int entry) {
        return flash.get(entry);
    }

    @Override
    public void store(int entry, byte[] bytes) {
        atRisk(() -> {
            flash.put(entry, bytes);
            flashWrites++;
        });
    }

    @Override
    public void pulse(long amount) {
        if (cutsPowerBeforeNextPulse) {
            cutsPowerBeforeNextPulse = false;
            throw new PowerCut();
        }
        atRisk(() -> pulses.add(amount));
    }

    @Override
    public void set(long level) {
        atRisk(() -> levels.add(level));
    }

    @Override
    public long level() {
        return levels.get(levels.size() - 1);
    }

    private void atRisk(Runnable step) {
        riskPowerCut();
        step.run();
        riskPowerCut();
    }

    private void riskPowerCut() {
        if (happens(frailty) || --stepsToCut == 0) {
            throw new PowerCut();
        }
    }

    private boolean happens(double chance) {
        return random.nextDouble() < chance;
    }

    private void carry(byte[] frame, boolean toDevice) {
        if (happens(noise)) {
            cable.add(new InFlight(
                    new UnsafeBuffer(frame.clone()), toDevice, time.getAsLong() + random.nextLong(LONGEST_DELAY_NS)));
        }
        if (happens(noise)) {
            frame[random.nextInt(frame.length)] ^= (byte) (1 << random.nextInt(8));
        }
        if (happens(noise) || (losesEvery > 0 && ++frames % losesEvery == 0)) {
            framesLost++;
        } else {
            int length = happens(noise) ? random.nextInt(frame.length) : frame.length;
            cable.add(new InFlight(new UnsafeBuffer(Arrays.copyOf(frame, length)), toDevice, time.getAsLong()));
        }
    }

    @Override
    public int poll() {
        if (opening) {
            opening = false;
            host.onOpen();
        }
        int arrived = 0;
        for (int i = 0; i < cable.size(); i++) {
            if (cable.get(i).arrivalNs <= time.getAsLong()) {
                deliver(cable.remove(i--));
                arrived++;
            }
        }
        idlePolls = arrived == 0 && awaitedCut != null ? idlePolls + 1 : 0;
        if (idlePolls > STEPS_OF_A_COMMAND) {
            restart();
        }
        return arrived;
    }

    private void deliver(InFlight frame) {
        if (!frame.toDevice) {
            if (host != null) {
                host.onBytes(frame.bytes, 0, frame.bytes.capacity());
            }
            return;
        }
        try {
            stepsToCut = awaitedCut == null ? 0 : 1 + powerCuts % STEPS_OF_A_COMMAND;
            device.receive(frame.bytes.byteArray());
        } catch (PowerCut cut) {
            powerCuts++;
            restart();
        }
    }

    @Override
    public Link connect(Address address, LinkHandler handler) {
        host = handler;
        opening = true;
        return new Link() {
            @Override
            public boolean send(DirectBuffer buffer, int offset, int length) {
                byte[] frame = new byte[length];
                buffer.getBytes(offset, frame);
                longestFrameIn = Math.max(longestFrameIn, length);
                carry(frame, true);
                return true;
            }

            @Override
            public boolean keepsBoundaries() {
                return false;
            }

            @Override
            public void close() {
                host = null;
                opening = false;
            }
        };
    }

    @Override
    public void check(Address address) {}

    @Override
    public Listener listen(Address address, Function<Link, LinkHandler> acceptor) {
        throw new UnsupportedOperationException("the device is already on the cable");
    }

    @Override
    public void close() {}
}
