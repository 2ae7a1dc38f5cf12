package dev.detent.engine;

import dev.detent.api.StreamKind;
import dev.detent.hotpath.ReadyQueue;
import dev.detent.ledger.HostDevice;
import dev.detent.ledger.HostStream;
import dev.detent.limits.Names;
import dev.detent.link.Address;
import dev.detent.link.CallerId;
import dev.detent.monitor.AppendOnlyList;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The devices and streams that a host knows, by name. A misuse throws before anything has changed. */
public final class Directory {
    private static final int MAX_ADDRESS_LENGTH = 4096;

    private static final int MOST_NAMES_SHOWN = 20;

    /** Records name a device by 16 bits. */
    private static final int MOST_NAMES = 0xFFFF;

    private final EngineContext context;
    private final HostJournal journal;
    private final Lines lines;
    private final Supervisor.Recovery recovery;
    private final Outcomes outcomes;
    private final ReadyQueue<StreamSession> ready;
    private final ReadyQueue<Connection> unflushed;

    /** A device that was dormant at the start has no session until it is asked for, which saves most of its memory. */
    private final IdentityHashMap<HostDevice, DeviceSession> sessions = new IdentityHashMap<>();

    private final List<DeviceSession> devices = new ArrayList<>();
    private final List<StreamSession> streams = new AppendOnlyList<>();
    private final List<StreamSession> streamsByIndex = new ArrayList<>();
    private final Map<String, HostDevice> byName = new HashMap<>();
    private final AddressBook addressBook;

    /** How many devices are not retired. */
    private int inService;

    Directory(
            EngineContext context,
            Lines lines,
            Supervisor.Recovery recovery,
            Outcomes outcomes,
            ReadyQueue<StreamSession> ready,
            ReadyQueue<Connection> unflushed) {
        this.context = context;
        this.lines = lines;
        this.recovery = recovery;
        this.outcomes = outcomes;
        this.ready = ready;
        this.unflushed = unflushed;
        journal = context.journal();
        addressBook = new AddressBook(lines);
        journal.ledger().devices().forEach(this::enter);
        journal.ledger().devices().stream()
                .filter(device -> !device.isDormant())
                .forEach(this::startSession);
        journal.ledger().streams().stream()
                .filter(stream -> sessions.containsKey(stream.device()))
                .forEach(this::startSession);
    }

    List<DeviceSession> devices() {
        return devices;
    }

    List<StreamSession> streams() {
        return streams;
    }

    /** For a stream that has had a command in this run. */
    StreamSession sessionOf(HostStream stream) {
        return streamsByIndex.get(stream.index());
    }

    /** For any thread, without allocating: whether any stream may have resolutions or redeliveries to take. */
    public boolean hasNews() {
        for (int i = 0; i < streams.size(); i++) {
            if (streams.get(i).hasNews()) {
                return true;
            }
        }
        return false;
    }

    /** A device that the application has opened. */
    public DeviceSession opened(String name) {
        DeviceSession session = findDevice(name);
        if (session == null) {
            throw new IllegalArgumentException("the journal has no device '" + name + "'"
                    + (inService > MOST_NAMES_SHOWN
                            ? ""
                            : ", only " + addresses().keySet()));
        }
        if (!session.isOpen()) {
            throw new IllegalStateException("the host that has the journal has not opened device '" + name
                    + "': have it do so, or stop it first");
        }
        return session;
    }

    /** Every device that the journal names and that is not retired, with its address. */
    public Map<String, String> addresses() {
        Map<String, String> addresses = new LinkedHashMap<>();
        journal.ledger().devices().stream()
                .filter(device -> !device.retired())
                .forEach(device -> addresses.put(device.name(), device.address()));
        return addresses;
    }

    /** Names a device if it is new, moves it or brings it back from retirement, and starts to connect. */
    public DeviceSession open(String name, Address address, boolean moved) {
        Names.check("a device", name);
        lines.check(address);
        String where = address.toString();
        if (where.length() > MAX_ADDRESS_LENGTH) {
            throw new IllegalArgumentException("an address can have at most " + MAX_ADDRESS_LENGTH + " characters");
        }
        DeviceSession session = findDevice(name);
        boolean moves = session != null && !session.device().address().equals(where);
        boolean joins = session == null || session.device().retired();
        checkNotAnotherName(name, address, joins && !moved);
        if (session != null && moves && !moved) {
            checkOnlySettingsDiffer(session, address);
        }
        if (joins) {
            checkRoom(session == null);
        }
        if (session == null) {
            int index = journal.ledger().devices().size();
            journal.recorder().deviceNamed(index, name, where);
            HostDevice device = journal.ledger().devices().get(index);
            enter(device);
            session = startSession(device);
        } else if (moves || joins) {
            addressBook.remove(session.device());
            journal.recorder().deviceNamed(session.device().index(), name, where);
            addressBook.add(session.device());
            inService += joins ? 1 : 0;
        }
        if (moves || !session.isOpen()) {
            session.open(lines, address);
        }
        return session;
    }

    private void checkOnlySettingsDiffer(DeviceSession session, Address address) {
        HostDevice device = session.device();
        if (!addressBook.isAt(device, address)) {
            throw new IllegalArgumentException("the journal knows device '" + device.name() + "' at "
                    + device.address() + ", not " + address + ": if it is the same device, say that it has"
                    + " moved; if not, give it another name");
        }
        if (session.isOpen()) {
            throw new IllegalArgumentException(
                    "device '" + device.name() + "' is already open with other settings, as " + device.address());
        }
    }

    /** Two names would share the device's records without sharing the host's. */
    private void checkNotAnotherName(String name, Address address, boolean unannounced) {
        for (HostDevice other : addressBook.at(address)) {
            String known = other.name();
            if (known.equals(name)) {
                continue;
            }
            if (load(other).isOpen()) {
                throw new IllegalArgumentException(
                        address + " is already open as device '" + known + "': use that name");
            }
            if (unannounced) {
                throw new IllegalArgumentException("the journal knows " + address + " as device '" + known
                        + "', and as '" + name + "' it could run its keys again: use that name, or if another device"
                        + " has taken its place, say that this one has moved");
            }
        }
    }

    private void checkRoom(boolean forNewName) {
        if (inService >= context.settings().maxDevices()) {
            throw new IllegalStateException(
                    "the journal already names " + inService + " devices: retire one, or raise maxDevices");
        }
        if (forNewName && journal.ledger().devices().size() >= MOST_NAMES) {
            throw new IllegalStateException("a journal can name " + MOST_NAMES
                    + " devices in its life, retired ones included: give further devices a journal of their own");
        }
    }

    /** Ends the device's commands and its connection. Its name, its keys in doubt and its streams' floors stay. */
    public void retire(DeviceSession session) {
        if (!session.device().retired()) {
            inService--;
            journal.recorder().deviceRetired(session.device());
        }
        session.retire();
    }

    /** Brings a retired device back, at its old address or another. Does nothing to one that is in service. */
    public void reinstate(DeviceSession session, Address address) {
        if (!session.device().retired()) {
            return;
        }
        String name = session.device().name();
        lines.check(address);
        List<HostDevice> there = addressBook.at(address);
        if (!there.isEmpty()) {
            String other = there.get(0).name();
            throw new IllegalArgumentException("the journal knows " + address + " as device '" + other + "', and as '"
                    + name + "' it could run its keys again: use that name, or first move or retire '" + other + "'");
        }
        open(name, address, true);
    }

    /** Whether a device that dials in under this name is one that the journal knows, or would clash with one. */
    public boolean knowsCaller(String name) {
        return byName.containsKey(name) || addressBook.knows(CallerId.addressOf(name));
    }

    /** Opens the device that has dialled in, and names it if it is new. Returns why it cannot be had, or nothing. */
    public String admit(String caller) {
        Address address = CallerId.addressOf(caller);
        List<HostDevice> there = addressBook.at(address);
        HostDevice known = there.isEmpty() ? byName.get(caller) : there.get(0);
        if (there.stream().map(this::load).anyMatch(DeviceSession::isOpen)) {
            return "";
        }
        if (there.size() > 1) {
            return "the journal has several devices at " + address + ", and the application has opened none";
        }
        if (there.isEmpty() && (addressBook.knows(address) || (known != null && known.retired()))) {
            return "it is retired";
        }
        if (known == null && !journal.hasRoom()) {
            return "the journal has no room for a new device";
        }
        try {
            open(known == null ? caller : known.name(), address, false);
            return "";
        } catch (IllegalArgumentException | IllegalStateException e) {
            return String.valueOf(e.getMessage());
        }
    }

    /** Has the application's code run beside the engine, as a recovery action does. */
    public void runAside(Runnable action) {
        recovery.tasks().add(action);
    }

    /** Names a stream if it is new. With a null kind, a known stream keeps its own and a new one is ordered. */
    public StreamSession open(DeviceSession device, String name, @Nullable StreamKind kind) {
        Names.check("a stream", name);
        StreamSession session = findStream(device, name);
        if (session == null) {
            return addStream(device, name, kind == null ? StreamKind.ORDERED : kind);
        }
        if (kind != null && session.stream().kind() != kind) {
            throw new IllegalArgumentException("the journal knows stream '" + name + "' as "
                    + session.stream().kind() + ", not " + kind + ": use another name");
        }
        return session;
    }

    private StreamSession addStream(DeviceSession device, String name, StreamKind kind) {
        int count = device.streams().size();
        if (count >= context.settings().streamsPerDevice()) {
            throw new IllegalStateException("device '" + device.device().name() + "' already has " + count
                    + " streams, and none can be dropped: use one of them, or raise streamsPerDevice");
        }
        int index = journal.ledger().streams().size();
        journal.recorder().streamNamed(index, device.device(), kind, name);
        journal.gaps().onStreamAdded(journal.ledger().streams().get(index));
        return startSession(journal.ledger().streams().get(index));
    }

    private void enter(HostDevice device) {
        byName.putIfAbsent(device.name(), device);
        addressBook.add(device);
        inService += device.retired() ? 0 : 1;
    }

    private DeviceSession load(HostDevice device) {
        DeviceSession session = sessions.get(device);
        if (session == null) {
            session = startSession(device);
            device.streams().forEach(this::startSession);
        }
        return session;
    }

    private DeviceSession startSession(HostDevice device) {
        DeviceSession session = new DeviceSession(context, device, streamsByIndex, recovery, unflushed);
        devices.add(session);
        sessions.put(device, session);
        return session;
    }

    private StreamSession startSession(HostStream stream) {
        StreamSession session = load(stream.device()).addStream(stream, outcomes, ready);
        streams.add(session);
        SparseLists.put(streamsByIndex, stream.index(), session);
        return session;
    }

    /** Whether the device has live commands, or has yet to answer a halt or a resume. */
    public boolean hasUnfinishedWork(DeviceSession device) {
        return device.hasUnfinishedWork();
    }

    public List<String> streamNames(DeviceSession device) {
        return device.streams().stream().map(session -> session.stream().name()).toList();
    }

    public @Nullable StreamSession findStream(String device, String stream) {
        DeviceSession session = findDevice(device);
        return session == null ? null : findStream(session, stream);
    }

    private static @Nullable StreamSession findStream(DeviceSession device, String name) {
        return device.streams().stream()
                .filter(session -> session.stream().name().equals(name))
                .findFirst()
                .orElse(null);
    }

    public @Nullable DeviceSession findDevice(String name) {
        HostDevice device = byName.get(name);
        return device == null ? null : load(device);
    }
}
