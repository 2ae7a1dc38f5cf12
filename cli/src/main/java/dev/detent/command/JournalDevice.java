package dev.detent.command;

import dev.detent.api.KeyKind;
import dev.detent.engine.Lines;
import dev.detent.ledger.HostDevice;
import dev.detent.ledger.HostLedger;
import dev.detent.ledger.HostStream;
import dev.detent.link.Address;
import dev.detent.protocol.Drivers;
import dev.detent.wal.StoreReader;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that name one device in a host's journal. */
final class JournalDevice {
    private static final String DEFAULT_NAME = "default";
    private static final int NAMES_SHOWN = 5;

    @Option(
            names = "--journal",
            required = true,
            paramLabel = "DIR",
            description = "The host's journal: a folder, or a PostgreSQL URL.")
    JournalPlace journal;

    String name = DEFAULT_NAME;

    private boolean named;
    private @Nullable HostLedger stored;
    private @Nullable Drivers drivers;

    @Option(
            names = "--device",
            paramLabel = "NAME",
            description = "The device's name in the journal. Default: the one that fits, or default.")
    void name(String given) {
        name = given;
        named = true;
    }

    /**
     * Without --device, takes the name that the journal has for this address. It does not add 'default' to a journal of
     * named devices, because one of those may be at the address under another spelling, and would run its keys again.
     */
    void findAt(Address address, Map<String, String> inService) {
        if (named) {
            return;
        }
        // Retired devices have keys too.
        Map<String, String> addresses = inService.isEmpty() ? storedAddresses(HostDevice::retired) : inService;
        if (addresses.containsKey(DEFAULT_NAME)) {
            return;
        }
        List<String> there = addresses.entrySet().stream()
                .filter(known -> isAt(known.getValue(), address))
                .map(Map.Entry::getKey)
                .toList();
        chooseAmong(there.isEmpty() ? addresses.keySet() : there, there.size() == 1, "has no device at " + address);
    }

    /** Whether two addresses name one device. The drivers are loaded once, because that searches the class path. */
    boolean sameDevice(String known, Address address) {
        if (drivers == null) {
            drivers = Lines.drivers(List.of(), false);
        }
        return drivers.sameDevice(known, address);
    }

    private boolean isAt(String known, Address address) {
        try {
            return sameDevice(known, address);
        } catch (IllegalArgumentException noAddress) {
            // A device that a repair has lost has none.
            return false;
        }
    }

    /** Without --device, takes the only device that has this stream. */
    void findByStream(String stream) {
        List<String> owners =
                streamsNamed(stream).map(known -> known.device().name()).toList();
        chooseAmong(owners, owners.size() == 1, "has stream '" + stream + "' on several devices");
    }

    private void chooseAmong(Collection<String> names, boolean certain, String doubt) {
        if (named || names.isEmpty() || names.contains(DEFAULT_NAME)) {
            return;
        }
        if (!certain) {
            throw new IllegalArgumentException("the journal " + doubt + ": say which you mean with --device; it knows "
                    + names.stream().sorted().limit(NAMES_SHOWN).collect(Collectors.joining(", "))
                    + (names.size() > NAMES_SHOWN ? " and others" : ""));
        }
        name = names.iterator().next();
    }

    /** The addresses of the devices in service, without opening the journal for writing. */
    Map<String, String> storedAddresses() {
        return storedAddresses(known -> !known.retired());
    }

    private Map<String, String> storedAddresses(Predicate<HostDevice> wanted) {
        return stored().devices().stream()
                .filter(wanted)
                .collect(Collectors.toMap(HostDevice::name, HostDevice::address));
    }

    /** The kind of key that a stream holds, without opening the journal for writing. NONE if that does not say. */
    KeyKind keyKindOf(String stream) {
        return streamsNamed(stream)
                .filter(known -> known.device().name().equals(name))
                .map(HostStream::keyKind)
                .findAny()
                .orElse(KeyKind.NONE);
    }

    private Stream<HostStream> streamsNamed(String stream) {
        return stored().streams().stream().filter(known -> known.name().equals(stream));
    }

    private HostLedger stored() {
        if (stored == null) {
            stored = new HostLedger();
            try {
                StoreReader.of(journal.store()).readLatest(stored::onRecord);
            } catch (RuntimeException noSoundJournal) {
                // Opening it makes one, or says what is wrong and what to do.
            }
        }
        return stored;
    }
}
