package dev.detent.world;

import static dev.detent.world.World.MICROSECOND;
import static dev.detent.world.World.MILLISECOND;

import dev.detent.link.Address;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Carries frames between machines, badly. */
public final class Network {
    /** Sees each frame as it is sent. */
    @FunctionalInterface
    public interface Tap {
        /** Returns false to lose the frame. */
        boolean passes(SimulatedMachine from, byte[] frame);
    }

    /** By address. */
    final Map<String, SimulatedTransport> listeners = new HashMap<>();

    /** Every end that was made, oldest first. Closed ones are dropped now and then. */
    final List<SimulatedLink> links = new ArrayList<>();

    private final World world;
    private final List<SimulatedMachine> withOldFirmware = new ArrayList<>();
    private final Map<String, String> detours = new HashMap<>();
    private final Map<String, String> aliases = new HashMap<>();
    private final OldFirmware oldFirmware = new OldFirmware();
    private @Nullable String onlyAddress;
    private Tap tap = (from, frame) -> true;
    private long latencyNs = 100 * MICROSECOND;
    boolean keepsBoundaries = true;
    int frameLength = 8 * 1024;

    Network(World world) {
        this.world = world;
    }

    public void tap(Tap newTap) {
        tap = newTap;
    }

    /** Picks a speed, a size of frame, and whether links carry datagrams or a stream of bytes. */
    public void vary() {
        SeededRandom random = world.random();
        latencyNs = random.spread(10 * MICROSECOND, MILLISECOND);
        keepsBoundaries = random.chance(0.5);
        frameLength = random.oneOf(1, 400, 8 * 1024);
    }

    /** From now on each answers at the other's address. Connections that are open stay as they are. */
    public void swapAddresses(SimulatedMachine one, SimulatedMachine other) {
        String toOne = resolve(one.address());
        detours.put(one.address(), resolve(other.address()));
        detours.put(other.address(), toOne);
    }

    /** From now on every address leads to this machine, and frames are in a protocol of its own. */
    public void leadOnlyTo(SimulatedMachine equipment) {
        onlyAddress = equipment.address();
    }

    boolean reaches(Address address) {
        return onlyAddress != null || address.scheme().equals("sim");
    }

    /** Gives the machine a new address, which it returns. Its earlier ones still lead to it. */
    public String newAddress(SimulatedMachine machine) {
        String address = machine.address() + "-" + aliases.size();
        aliases.put(address, machine.address());
        return address;
    }

    public void restoreAddresses() {
        detours.clear();
    }

    /** The address at which the machine listens that a caller of this one reaches. */
    String resolve(String address) {
        return onlyAddress != null
                ? onlyAddress
                : detours.getOrDefault(address, aliases.getOrDefault(address, address));
    }

    long latencyNs() {
        return latencyNs;
    }

    /** When the connection that a host has to a device was made, or now if there is none. */
    public long connectedSinceNs(SimulatedMachine host, SimulatedMachine device) {
        SimulatedLink link = openLink(host, device);
        return link == null ? world.nowNs() : link.madeNs;
    }

    /** The same for the oldest that is still open. A host goes on using that until a newer one has greeted it. */
    public long longestConnectedSinceNs(SimulatedMachine host, SimulatedMachine device) {
        return openLinks(host, device).mapToLong(link -> link.madeNs).min().orElse(world.nowNs());
    }

    /** The newest open end on one machine of a connection to another. */
    @Nullable
    SimulatedLink openLink(SimulatedMachine on, SimulatedMachine to) {
        return openLinks(on, to).reduce((older, newer) -> newer).orElse(null);
    }

    private Stream<SimulatedLink> openLinks(SimulatedMachine on, SimulatedMachine to) {
        links.removeIf(SimulatedLink::isClosed);
        return links.stream().filter(link -> link.machine() == on && link.peer != null && link.peer.machine() == to);
    }

    /** From now on the device on this machine knows only the first protocol, and nothing later may reach it. */
    public void installOldFirmware(SimulatedMachine device) {
        withOldFirmware.add(device);
    }

    void carry(SimulatedLink from, SimulatedLink to, byte[] sent) {
        SimulatedMachine sender = from.machine();
        boolean old = withOldFirmware.contains(sender) || withOldFirmware.contains(to.machine());
        byte[] frame = old ? oldFirmware.disguise(sent) : sent;
        SeededRandom random = world.random();
        world.trace(() -> sender.name() + " sends "
                + (onlyAddress == null ? FrameText.of(frame) : HexFormat.of().formatHex(frame)));
        if (!tap.passes(sender, frame) || sender.isPartitioned() || world.injects(FaultType.FRAME_LOST, sender)) {
            return;
        }
        if (world.injects(FaultType.FRAME_DUPLICATED, sender)) {
            world.after(random.spread(latencyNs, 200 * MILLISECOND), () -> from.deliverToPeer(frame));
        }
        long delayNs = latencyNs;
        if (world.injects(FaultType.FRAME_DELAYED, sender)) {
            delayNs += random.spread(2 * MILLISECOND, 200 * MILLISECOND);
        } else if (world.injects(FaultType.FRAME_REORDERED, sender)) {
            delayNs += random.spread(10 * MICROSECOND, 2 * MILLISECOND);
        }
        byte[] arriving = damage(sender, frame);
        world.after(delayNs, () -> from.deliverToPeer(arriving));
    }

    private byte[] damage(SimulatedMachine sender, byte[] frame) {
        SeededRandom random = world.random();
        if (world.injects(FaultType.FRAME_CORRUPTED, sender)) {
            byte[] damaged = frame.clone();
            damaged[random.below(frame.length)] ^= (byte) random.between(1, 255);
            return damaged;
        }
        return world.injects(FaultType.FRAME_CUT_SHORT, sender)
                ? Arrays.copyOf(frame, random.below(frame.length))
                : frame;
    }
}
