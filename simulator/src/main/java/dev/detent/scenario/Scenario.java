package dev.detent.scenario;

import static dev.detent.world.World.MILLISECOND;

import dev.detent.api.StreamKind;
import dev.detent.check.History;
import dev.detent.wire.AskDecoder;
import dev.detent.world.FaultType;
import dev.detent.world.SeededRandom;
import dev.detent.world.Service;
import dev.detent.world.SimulatedMachine;
import dev.detent.world.Wiretap;
import dev.detent.world.World;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The devices, streams and hosts that one seed sets up. */
final class Scenario {
    private static final List<StreamKind> KINDS =
            List.of(StreamKind.ORDERED, StreamKind.ORDERED, StreamKind.ORDERED, StreamKind.RECIPE, StreamKind.LATEST);

    final World world;
    final History history;
    final Coverage coverage;
    final FaultProfile profile;
    final Intents intents;
    final List<DeviceNode> devices = new ArrayList<>();
    final List<HostNode> hosts = new ArrayList<>();
    final List<Service> services;

    /** What the checks threw in callbacks of futures. A future catches that, so it has to be thrown again. */
    final List<Throwable> failuresInFutures = new ArrayList<>();

    /** Whether limits are wide and bursts are common, so that most commands can travel in runs. */
    final boolean longRuns;

    /** The bound on clock drift that hosts are told of. */
    final int driftPpm;

    /** Whether faults have stopped, and handlers do as they are asked. */
    boolean faultsStopped;

    /** Whether each side is sure to remember the other from after the snapshots were taken. */
    boolean peersKnown;

    Scenario(World world, Coverage coverage) {
        this.world = world;
        this.coverage = coverage;
        history = new History(world::nowNs);
        SeededRandom random = world.random();
        profile = FaultProfile.pick(random);
        longRuns = profile.stressesHostFlushes() || random.chance(0.25);
        intents = new Intents(random);
        driftPpm = random.oneOf(1000, 200_000);
        world.network().vary();
        int deviceCount = profile == FaultProfile.SWAPPED_ADDRESSES ? 2 : random.oneOf(1, 1, 2);
        while (devices.size() < deviceCount) {
            DeviceNode device = new DeviceNode(this, "device" + devices.size());
            devices.add(device);
            for (int streamsLeft = random.oneOf(1, 1, 2, 3); streamsLeft > 0; streamsLeft--) {
                StreamKind kind = profile == FaultProfile.NONE ? random.oneOf(KINDS) : StreamKind.ORDERED;
                intents.streams.add(new SimulatedStream("s" + intents.streams.size(), device, kind, random));
            }
        }
        boolean twoHosts = profile == FaultProfile.TWO_HOSTS || (profile == FaultProfile.NONE && random.chance(0.25));
        while (hosts.size() < (twoHosts ? 2 : 1)) {
            hosts.add(new HostNode(this, "host" + hosts.size()));
        }
        services = Stream.concat(
                        devices.stream().map(device -> device.service),
                        hosts.stream().map(host -> host.service))
                .toList();
        world.network().tap(new Sends()::note);
    }

    /** Each clock drifts by up to half the bound, so that no two differ by more than the bound. */
    SimulatedMachine newMachine(String name, boolean slowDisk) {
        SimulatedMachine machine = new SimulatedMachine(world, name, driftPpm / 2);
        if (slowDisk || (profile == FaultProfile.NONE && world.random().chance(0.2))) {
            // Much then happens between a write and its flush.
            machine.disk().slowTo(world.random().between(3, 10) * MILLISECOND);
        }
        return machine;
    }

    void takeBackups() {
        devices.forEach(device -> device.backups.take());
        hosts.forEach(host -> host.backups.take());
    }

    /** Only one host halts devices, because a halt promises nothing of another host's commands. */
    HostNode haltingHost() {
        return hosts.get(0);
    }

    private final class Sends extends Wiretap {

        private int sender;

        boolean note(SimulatedMachine from, byte[] frame) {
            for (sender = 0; sender < hosts.size(); sender++) {
                if (hosts.get(sender).machine == from) {
                    read(frame);
                }
            }
            return true;
        }

        @Override
        protected void onExecute(Execute execute) {
            Intent intent = intents.in(execute.stream(), execute.key(), execute.payload());
            hosts.get(sender).history.sent(intent.history(), execute.key().low());
            hosts.get(sender).machine.mayCrashSoon(FaultType.DEATH_AFTER_SENDING);
        }

        @Override
        protected void onAsk(AskDecoder ask) {
            long number = ask.keyLow();
            String name = ask.stream();
            for (SimulatedStream stream : intents.streams) {
                if (stream.name.equals(name) && !stream.device.introduces) {
                    hosts.get(sender).history.askedOldFirmware(stream.history, number);
                }
            }
        }

        @Override
        protected void onRun(int length) {
            coverage.commandsInRuns += length;
        }
    }
}
