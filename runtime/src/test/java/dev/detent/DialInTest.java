package dev.detent;

import static dev.detent.Workbench.assertEnded;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.api.DeviceState;
import dev.detent.api.Outcome;
import dev.detent.api.Reason;
import dev.detent.api.Remedy;
import dev.detent.api.Settings;
import dev.detent.health.Counter;
import dev.detent.link.Address;
import dev.detent.link.Link;
import dev.detent.link.LinkHandler;
import dev.detent.link.Transport;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DialInTest {
    @TempDir
    Path folder;

    private final List<String> remedies = new ArrayList<>();
    private FleetFixture fleet;

    @BeforeEach
    void start() {
        Remedy remedy = Remedy.of((device, evidence) -> remedies.add(evidence));
        fleet = new FleetFixture(
                folder, Settings.builder().devices(100, 2).deviceReset(remedy).systemAction(remedy));
    }

    @AfterEach
    void stop() {
        fleet.close();
    }

    @Test
    void theApplicationIsAskedOnceAboutANewNameAndARefusedOneLeavesNoTrace() {
        List<String> asked = new ArrayList<>();
        DeviceListener listener =
                fleet.detent.listen(FleetFixture.ADDRESS, name -> asked.add(name) && name.equals("ours"));
        fleet.dial("ours");
        fleet.runUntil(() -> fleet.detent.counter(Counter.CONNECTS) == 1);
        fleet.runFor(Duration.ofSeconds(1));
        long written = fleet.detent.health().get("journal_written");
        DeviceServer theirs = fleet.dial("theirs");
        fleet.runFor(Duration.ofSeconds(5));

        assertEquals(written, fleet.detent.health().get("journal_written"));
        assertEquals(Map.of("ours", "dial-in:ours"), fleet.detent.devices());
        assertEquals("'theirs' was turned away: the application did not admit it", listener.lastRefusal());
        assertTrue(theirs.trouble().startsWith("the host did not admit 'theirs'"), theirs.trouble());

        fleet.restartHost();
        fleet.detent.listen(FleetFixture.ADDRESS, name -> !asked.add(name));
        fleet.runUntil(() -> fleet.detent.counter(Counter.CONNECTS) == 1);
        assertEquals(1, asked.stream().filter("ours"::equals).count());
        assertTrue(fleet.pulse(fleet.detent.device("ours"), 1).succeeded());
        assertEquals(List.of("ours 1"), fleet.effects);
    }

    @Test
    void aDecisionThatThrowsOrPassesTheLimitRefusesOnlyThatDevice() {
        IntStream.range(0, 99).forEach(i -> fleet.detent.device("known-" + i));
        DeviceListener listener = fleet.detent.listen(FleetFixture.ADDRESS, name -> Integer.parseInt(name) > 0);
        fleet.dial("text");
        fleet.runUntil(() -> listener.lastRefusal().contains("NumberFormatException"));
        fleet.dial("1");
        fleet.runUntil(() -> fleet.detent.devices().containsKey("1"));
        fleet.dial("2");
        fleet.runUntil(() -> listener.lastRefusal().contains("raise maxDevices"));
        assertEquals(100, fleet.detent.devices().size());
    }

    @Test
    void aStrangerThatMakesAReaderOfNamesThrowDoesNotStopTheHost() {
        DeviceListener listener = fleet.detent.listenFor(first -> "meter:" + first[200], FleetFixture.ADDRESS);
        fleet.dial("stranger");
        fleet.runUntil(() -> listener.lastRefusal().contains("ArrayIndexOutOfBoundsException"));

        fleet.run(fleet.device("pump").listen("wire:pump"));
        assertTrue(fleet.pulse(fleet.detent.device("pump", "wire:pump"), 1).succeeded());
    }

    @Test
    void aCallerCannotTakeTheNameOfADeviceThatIsDialled() {
        Device pump = fleet.detent.device("pump", "wire:pump");
        DeviceListener listener = fleet.detent.listen(FleetFixture.ADDRESS, name -> true);
        fleet.dial("pump");

        assertEnded(Outcome.NOT_EXECUTED, Reason.UNREACHABLE, fleet.pulse(pump, 1));
        assertTrue(listener.lastRefusal().contains("knows device 'pump' at wire:pump"), listener.lastRefusal());
        assertEquals(List.of(), fleet.effects);
    }

    @Test
    void otherHardwareUnderAKnownNameGetsNothingUntilItIsSaidToBeTheReplacement() {
        fleet.detent.listen(FleetFixture.ADDRESS);
        Device locker = fleet.detent.device("locker");
        DeviceServer old = fleet.dial("locker");
        assertTrue(fleet.pulse(locker, 1).succeeded());
        old.close();
        fleet.run(fleet.device("newcomer").dial("locker", FleetFixture.ADDRESS));
        fleet.runFor(Duration.ofSeconds(1));

        assertEnded(Outcome.NOT_EXECUTED, Reason.WRONG_DEVICE, fleet.pulse(locker, 2));
        locker.replace();
        fleet.awaitConnected(locker);
        assertTrue(fleet.pulse(locker, 2).succeeded());
        assertEquals(List.of("locker 1", "newcomer 2"), fleet.effects);
    }

    @Test
    void aDeviceThatComesAndGoesUsesNoBudgetAndIsNoStall() {
        fleet.detent.listen(FleetFixture.ADDRESS);
        Device locker = fleet.detent.device("locker");
        for (int visit = 0; visit < 20; visit++) {
            DeviceServer server = fleet.dial("locker");
            fleet.awaitConnected(locker);
            server.close();
            fleet.runUntil(() -> locker.state() == DeviceState.DISCONNECTED);
        }
        for (int key = 0; key < 10; key++) {
            assertEnded(Outcome.NOT_EXECUTED, Reason.UNREACHABLE, fleet.pulse(locker, key));
        }

        assertEquals(List.of(), remedies);
        assertEquals(List.of(), fleet.detent.health().stalls());
        assertEquals(DeviceState.DISCONNECTED, locker.state());
    }

    @Test
    void aNewConnectionTakesThePlaceOfOneThatDiedUnnoticed() {
        fleet.detent.listen(FleetFixture.ADDRESS);
        Device locker = fleet.detent.device("locker");
        DeviceServer before = fleet.dial("locker");
        fleet.awaitConnected(locker);
        fleet.network.forgetConnections();
        before.close();
        fleet.dial("locker");
        fleet.runFor(Duration.ofMillis(50));

        assertTrue(fleet.pulse(locker, 1).succeeded());
        assertEquals(List.of("locker 1"), fleet.effects);
    }

    @Test
    void aDeviceNoticesThatItsHostHasFallenSilentAndDialsAgain() {
        fleet.stepNs = 10_000_000;
        fleet.detent.listen(FleetFixture.ADDRESS);
        Device locker = fleet.detent.device("locker");
        fleet.dial("locker");
        fleet.awaitConnected(locker);
        fleet.network.forgetConnections();
        fleet.runFor(Duration.ofSeconds(69));
        assertEquals(DeviceState.DISCONNECTED, locker.state());
        fleet.runFor(Duration.ofSeconds(3));
        assertEquals(DeviceState.CONNECTED, locker.state());
    }

    @Test
    void devicesWithoutAHostDialEverLessOftenAndNotTogether() {
        fleet.stepNs = 50_000_000;
        IntStream.range(0, 50).forEach(i -> fleet.dial("locker-" + i));
        fleet.runFor(Duration.ofMinutes(5));
        fleet.network.dialsNs.clear();
        fleet.runFor(Duration.ofMinutes(2));

        // Each waits for 30 s on average.
        int dials = fleet.network.dialsNs.size();
        assertTrue(dials > 150 && dials < 250, dials + " dials");
        assertTrue(Set.copyOf(fleet.network.dialsNs).size() > dials * 0.9);
    }

    @Test
    void aDeviceFindsWhicheverOfItsHostsListens() {
        fleet.detent.listen(FleetFixture.ADDRESS);
        fleet.run(fleet.device("locker").dial("locker", "wire:gone", FleetFixture.ADDRESS));
        fleet.awaitConnected(fleet.detent.device("locker"));
    }

    @Test
    void connectionsThatSayNothingOrNonsenseAreBoundedAndKeepNoDeviceOut() {
        fleet.detent.listen(FleetFixture.ADDRESS, name -> true);
        Transport crowd = fleet.network.newTransport();
        List<Mute> mutes =
                IntStream.range(0, 1500).mapToObj(i -> new Mute(crowd)).toList();
        fleet.dial("locker");
        fleet.runUntil(() -> fleet.detent.counter(Counter.CONNECTS) == 1);
        crowd.poll();
        assertEquals(1023, mutes.stream().filter(mute -> !mute.closed).count());

        Mute babbler = mutes.get(1499);
        babbler.link.send(new UnsafeBuffer(new byte[300]), 0, 300);
        fleet.runFor(Duration.ofMillis(5));
        crowd.poll();
        assertTrue(babbler.closed);
        assertFalse(mutes.get(1498).closed);

        fleet.runFor(Duration.ofSeconds(11));
        crowd.poll();
        assertTrue(mutes.stream().allMatch(mute -> mute.closed));
        assertEquals(1500, fleet.detent.counter(Counter.CALLS_REFUSED));
    }

    private static final class Mute implements LinkHandler {
        final Link link;
        boolean closed;

        Mute(Transport transport) {
            link = transport.connect(Address.parse(FleetFixture.ADDRESS), this);
        }

        @Override
        public void onBytes(DirectBuffer buffer, int offset, int length) {
            throw new AssertionError("the host spoke to a stranger");
        }

        @Override
        public void onClose(String cause) {
            closed = true;
        }
    }
}
