package dev.detent.matrix;

import static dev.detent.world.World.MILLISECOND;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.CommandStream;
import dev.detent.Detent;
import dev.detent.api.Key;
import dev.detent.api.Outcome;
import dev.detent.api.Payload;
import dev.detent.api.Result;
import dev.detent.api.Settings;
import dev.detent.log.OpenMode;
import dev.detent.world.Service;
import dev.detent.world.SimulatedMachine;
import dev.detent.world.SimulatedProcess;
import dev.detent.world.World;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.LongStream;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.Test;

/**
 * Two hosts take turns at a journal while they are killed, frozen, and cut off from the database or the device. Both
 * submit the same keys, also after they are deposed. More with {@code -Ddetent.takeoverSeeds=N}.
 */
class TakeoverSimulationTest {
    private static final int SEEDS = Integer.getInteger("detent.takeoverSeeds", 2);
    private static final int MISHAPS = 12;
    private static final long KEY_NS = 10 * MILLISECOND;

    private World world;
    private SimulatedPump pump;
    private SharedJournal journal;
    private int terms;

    /** Keys whose latest word was NOT_EXECUTED, and that nobody has submitted since. */
    private final Set<Long> denied = new HashSet<>();

    @Test
    void noKeyRunsTwiceAndNoOutcomeIsFalse() {
        LongStream.rangeClosed(1, SEEDS).forEach(this::run);
        assertTrue(terms > 3 * SEEDS, "only " + terms + " terms");
    }

    private void run(long seed) {
        world = new World(seed, false);
        world.network().vary();
        denied.clear();
        pump = new SimulatedPump(world, "pump");
        pump.afterEffect =
                () -> assertFalse(denied.contains(pump.effects.get(pump.effects.size() - 1)), "seed " + seed);
        if (seed % 2 == 0) {
            world.network().installOldFirmware(pump.machine);
        }
        journal = new SharedJournal(world);
        List<Contender> hosts = List.of(new Contender("a"), new Contender("b"));
        for (int mishap = 0; mishap < MISHAPS; mishap++) {
            world.runFor(world.random().between(SharedJournal.LEASE_NS, 3 * SharedJournal.LEASE_NS));
            hosts.stream().filter(Contender::owns).findAny().ifPresent(Contender::strike);
        }
        world.runFor(10 * SharedJournal.LEASE_NS);
        int effects = pump.effects.size();
        assertTrue(world.runUntil(() -> pump.effects.size() > effects, 60 * World.SECOND), "no work, seed " + seed);
        assertEquals(pump.effects.size(), Set.copyOf(pump.effects).size(), "seed " + seed);
    }

    private final class Contender {
        private final SimulatedMachine machine;
        private SharedJournal.Term term;
        private Detent host;
        private CommandStream doses;
        private long frozenUntilNs;
        private long cutUntilNs;
        private long submitAtNs;
        private int submissionsAfterDeposal;

        Contender(String name) {
            machine = new SimulatedMachine(world, name, 0);
            Service.Program program = process -> {
                host = null;
                term = null;
                process.onTurn(() -> turn(process));
                return () -> {};
            };
            new Service(machine, program, ending -> {}).start();
        }

        boolean owns() {
            return host != null && term.isHeld();
        }

        void strike() {
            long forNs = world.random().between(0, 5 * SharedJournal.LEASE_NS);
            if (world.random().chance(0.5)) {
                machine.partitionFor(forNs / 2);
            }
            switch (world.random().below(3)) {
                case 0 -> machine.end(SimulatedMachine.Ending.POWER_CUT);
                case 1 -> frozenUntilNs = world.nowNs() + forNs;
                default -> cutUntilNs = world.nowNs() + forNs;
            }
        }

        private int turn(SimulatedProcess process) {
            if (world.nowNs() < frozenUntilNs) {
                return 0;
            }
            if (host == null) {
                if (journal.isVacant() && reaches(process)) {
                    takeOver(process);
                }
                return 0;
            }
            // The engine comes first, so that it meets a lease that ran out while it was frozen.
            int work = host.poll(this::judge) + doses.pollResolutions(this::judge);
            term.renew();
            if (world.nowNs() >= submitAtNs) {
                submitAtNs = world.nowNs() + KEY_NS / 2;
                submit(Math.max(1, world.nowNs() / KEY_NS - world.random().below(60)));
                if (host.isDeposed() && ++submissionsAfterDeposal % 10 == 0) {
                    machine.end(SimulatedMachine.Ending.EXIT);
                }
            }
            return work;
        }

        private boolean reaches(SimulatedProcess process) {
            return process.isAlive() && world.nowNs() >= Math.max(frozenUntilNs, cutUntilNs);
        }

        private void takeOver(SimulatedProcess process) {
            terms++;
            term = journal.new Term(() -> reaches(process));
            Detent opened = process.configure(Detent.builder())
                    .settings(Settings.builder().journal(SimulatedSite.JOURNAL).build())
                    .open(term.store(), OpenMode.OPEN_OR_CREATE);
            doses = opened.device("pump", pump.machine.address()).stream(SimulatedSite.STREAM);
            host = opened;
        }

        private void submit(long key) {
            doses.lookup(Key.of(key))
                    .ifPresentOrElse(this::check, () -> assertFalse(pump.effects.contains(key), "never saw " + key));
            long deadlineNs = host.nowNs() + 10 * SharedJournal.LEASE_NS;
            if (doses.submit(SimulatedPump.PULSE, key, new UnsafeBuffer(Payload.of(key)), 0, Long.BYTES, deadlineNs)
                    > 0) {
                denied.remove(key);
            }
        }

        private void judge(Result result) {
            check(result);
            // A later submission of the key may be under way already.
            if (result.outcome() == Outcome.NOT_EXECUTED
                    && doses.lookup(result.key())
                            .filter(now -> now.outcome() == Outcome.NOT_EXECUTED)
                            .isPresent()) {
                denied.add(result.key().low());
            }
        }

        private void check(Result result) {
            if (result.outcome() != Outcome.UNKNOWN) {
                boolean ran = pump.effects.contains(result.key().low());
                assertEquals(ran, result.outcome() == Outcome.EXECUTED, result::toString);
            }
        }
    }
}
