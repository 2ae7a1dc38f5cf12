package dev.detent.fieldbus;

import dev.detent.driver.Channel;
import dev.detent.driver.ChannelContext;
import dev.detent.driver.Driver;
import dev.detent.driver.DriverHost;
import dev.detent.link.Address;
import dev.detent.pdu.Quirk;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The Modbus buses of one host. Units at the same host and port, serial port or converter share one. */
public final class ModbusDriver implements Driver {
    /** A bus, and the units that are open on it. */
    private record Shared(Bus bus, List<ModbusAddress> units) {}

    private final Map<String, Shared> byPlace = new HashMap<>();

    /** Whether it is the address of a Modbus unit. */
    public static boolean reaches(Address address) {
        return Scheme.WORDS.contains(address.scheme());
    }

    /** Whether a unit is behind a converter that dials in. */
    public static boolean dialsIn(Address address) {
        return reaches(address) && ModbusAddress.of(address).settings().isDialledIn();
    }

    /** How long the pauses that an address asks for keep a first command waiting, if its unit has the line to itself. */
    public static Duration pausesOf(Address address) {
        ModbusAddress parsed = ModbusAddress.of(address);
        BusSettings.Pacing pacing = parsed.settings().pacing();
        return Duration.ofNanos(pacing.settleNs() + parsed.openingRequests() * pacing.pauseNs());
    }

    @Override
    public Set<String> schemes() {
        return Scheme.WORDS;
    }

    @Override
    public String identity(Address address) {
        ModbusAddress parsed = ModbusAddress.of(address);
        return "modbus:" + parsed.place() + "/" + parsed.unit();
    }

    @Override
    public void check(Address address, DriverHost host) {
        ModbusAddress parsed = ModbusAddress.of(address);
        host.checkLink(parsed.settings().link());
        Shared shared = byPlace.get(parsed.place());
        for (ModbusAddress other : shared == null ? List.<ModbusAddress>of() : shared.units) {
            // The same unit is one that is being given other settings.
            if (other.unit() != parsed.unit()) {
                checkNeighbour(address, parsed, other);
            }
        }
    }

    @Override
    public Channel open(Address address, ChannelContext context) {
        ModbusAddress parsed = ModbusAddress.of(address);
        Shared shared = byPlace.compute(
                parsed.place(),
                (place, known) -> known != null && known.bus.settings().equals(parsed.settings())
                        ? known
                        : new Shared(new Bus(context.host(), parsed.settings()), new ArrayList<>()));
        shared.units.add(parsed);
        return new ModbusChannel(context, parsed, shared.bus, () -> {
            shared.units.remove(parsed);
            if (shared.units.isEmpty()) {
                byPlace.remove(parsed.place(), shared);
            }
        });
    }

    private static void checkNeighbour(Address address, ModbusAddress parsed, ModbusAddress other) {
        if (!other.settings().equals(parsed.settings())) {
            throw new IllegalArgumentException("'" + address + "' shares a line with a unit that is already open: give"
                    + " both the same scheme, serial settings, settle, gap, idle, connection, quiet, echo and"
                    + " ignore=transaction-id");
        }
        if (isAnonymous(parsed) && isAnonymous(other)) {
            throw new IllegalArgumentException("'" + address + "' shares a line with another unit that has"
                    + " ignore=unit-id, and nothing could tell their replies apart: give one a line of its own");
        }
    }

    private static boolean isAnonymous(ModbusAddress address) {
        return address.settings().hasSerialFrames() && address.quirks().contains(Quirk.UNIT_ID);
    }
}
