package dev.detent.scenario;

import static java.time.Duration.ofMillis;

import dev.detent.DeviceServer;
import dev.detent.check.DeviceHistory;
import dev.detent.handler.DeviceDefinition;
import dev.detent.handler.Records;
import dev.detent.link.CallerId;
import dev.detent.log.JournalOptions;
import dev.detent.world.DeviceProcess;
import dev.detent.world.FaultType;
import dev.detent.world.SeededRandom;
import dev.detent.world.Service;
import dev.detent.world.SimulatedMachine;
import dev.detent.world.SimulatedProcess;
import dev.detent.world.World;
import java.util.List;

/** One device: its machine, its server with limits picked by the seed, and its hardware. */
final class DeviceNode {
    static final int MAX_PAYLOAD = 32;

    final SimulatedMachine machine;
    final DeviceHistory history;
    final Records records;
    final int maxStreams;

    /** Whether it tells a host of other journals and of rollbacks, as old firmware does not. */
    final boolean introduces;

    final boolean dialsIn;

    /** Where hosts are to open it. */
    String address;

    final JournalOptions journal;
    final Handlers handlers;
    final Service service;

    final Backups backups;

    private final Scenario scenario;
    private final World world;
    private final int keysPerStream;
    private final int queueDepth;
    private final boolean statesIdentity;
    private DeviceDefinition firmware;
    private boolean replaced;
    private boolean announced;

    DeviceNode(Scenario scenario, String name) {
        this.scenario = scenario;
        world = scenario.world;
        SeededRandom random = world.random();
        boolean durable = scenario.profile == FaultProfile.DYING_DEVICE
                || scenario.profile.needsKnownPeers()
                || random.chance(0.65);
        records = durable ? Records.DURABLE : random.oneOf(List.of(Records.VOLATILE, Records.NONE));
        machine = scenario.newMachine(name, scenario.profile == FaultProfile.DYING_DEVICE);
        backups = new Backups(scenario, machine);
        maxStreams = random.chance(0.03) ? 1 : 8;
        keysPerStream = pickKeysPerStream(scenario);
        queueDepth = scenario.longRuns || scenario.profile == FaultProfile.HASTY_OPERATOR
                ? random.oneOf(8, 32)
                : random.oneOf(1, 2, 4, 16);
        history = scenario.history.newDevice(records, keysPerStream, random.chance(0.2));
        journal = JournalLimits.pick(random, scenario.profile);
        handlers = new Handlers(scenario, this);
        // Swapped devices are known by their stores too. Nothing but an identity tells a new device from a wiped one.
        introduces = (scenario.profile.needsKnownPeers() && scenario.profile != FaultProfile.SWAPPED_ADDRESSES)
                || random.chance(0.8);
        statesIdentity = scenario.profile == FaultProfile.REPLACED_DEVICE
                || random.chance(scenario.profile == FaultProfile.SWAPPED_ADDRESSES ? 0.2 : 0.4);
        firmware = newFirmware();
        dialsIn = scenario.profile == FaultProfile.FLEET && random.chance(0.6);
        address = dialsIn ? CallerId.addressOf(name).toString() : machine.address();
        if (!introduces) {
            world.network().installOldFirmware(machine);
        }
        service = new Service(machine, this::start, this::onEnd);
    }

    private static int pickKeysPerStream(Scenario scenario) {
        SeededRandom random = scenario.world.random();
        if (scenario.profile == FaultProfile.DYING_HOST) {
            return random.oneOf(3, 6);
        }
        return scenario.longRuns ? random.oneOf(16, 64) : random.oneOf(3, 6, 16, 64);
    }

    boolean wasReplaced() {
        return replaced;
    }

    /** Whether this is other hardware than its host knows, and nobody has begun to tell the host. */
    boolean isStranger() {
        return replaced && !announced;
    }

    void onReplacementAnnounced() {
        announced = true;
    }

    private DeviceDefinition newFirmware() {
        DeviceDefinition.Builder builder = handlers.operations();
        if (statesIdentity) {
            builder.identity(machine.name() + (replaced ? "-new" : "-old"));
        }
        return builder.records(records)
                .stateBytes(Long.BYTES)
                .maxPayload(MAX_PAYLOAD)
                .maxStreams(maxStreams)
                .keysPerStream(keysPerStream)
                .queueDepth(queueDepth)
                .maxHosts(64)
                .onHalt(() -> scenario.haltingHost().history.haltArrived(history))
                .build();
    }

    private Runnable start(SimulatedProcess process) {
        if (records == Records.DURABLE && world.injects(FaultType.DEVICE_STORE_LOST, machine)) {
            backups.wipe();
            history.lostRecords();
        }
        if (records == Records.DURABLE && (backups.mayRestore() || backups.mayRollBack(FaultType.DEVICE_ROLLED_BACK))) {
            history.lostRecords();
        }
        if (scenario.peersKnown && !replaced && world.injects(FaultType.DEVICE_REPLACED, machine)) {
            replaced = true;
            backups.wipe();
            history.lostRecords();
            firmware = newFirmware();
        }
        if (world.injects(FaultType.OPERATIONS_REORDERED, machine)) {
            firmware = newFirmware();
        }
        return new DeviceProcess(firmware, journal, this::serve).start(process);
    }

    private DeviceServer serve(DeviceServer.Builder server) {
        if (scenario.profile == FaultProfile.FLEET) {
            server.heartbeat(ofMillis(world.random().oneOf(1, 1000))).redial(ofMillis(2), ofMillis(20));
        }
        return dialsIn
                ? server.dial(machine.name(), scenario.hosts.get(0).machine.address())
                : server.listen(machine.address());
    }

    private void onEnd(SimulatedMachine.Ending ending) {
        history.stopped(records != Records.DURABLE || JournalLimits.mayLoseTail(journal, ending));
    }
}
