package dev.detent.conform;

import static dev.detent.conform.Finding.Status.FAILED;
import static dev.detent.conform.Finding.Status.PASSED;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.CommandStream;
import dev.detent.Detent;
import dev.detent.Device;
import dev.detent.DeviceServer;
import dev.detent.api.DeviceState;
import dev.detent.api.Key;
import dev.detent.api.Operation;
import dev.detent.api.Reason;
import dev.detent.api.Result;
import dev.detent.api.Settings;
import dev.detent.handler.DeviceDefinition;
import dev.detent.handler.Records;
import dev.detent.link.Transport;
import dev.detent.log.JournalOptions;
import dev.detent.log.OpenMode;
import dev.detent.testing.Waiting;
import dev.detent.transport.LinkOptions;
import dev.detent.transport.StandardTransport;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Detent's own endpoint passes, and a device in service is left as it was. */
class EndpointConformanceTest {
    private static final Duration PATIENCE = Duration.ofSeconds(30);
    private static final JournalOptions SMALL = JournalOptions.defaults().withSegmentBytes(1 << 20);

    @TempDir
    Path folder;

    private final List<String> effects = new CopyOnWriteArrayList<>();
    private final DeviceDefinition.Builder definition = DeviceDefinition.builder()
            .keysPerStream(8)
            .guarded("pulse", call -> effects.add("pulse"))
            .repeatable("set", call -> effects.add("set"))
            .read("needs-a-payload", call -> call.reject(1))
            .read("now", call -> call.result(System.nanoTime()))
            .onHalt(() -> effects.add("halt"));
    private DeviceServer server;

    @AfterEach
    void close() {
        server.close();
    }

    private void serve(String address) {
        server = DeviceServer.builder(definition.build())
                .journalOptions(SMALL)
                .journal(folder.resolve("device"), OpenMode.OPEN_OR_CREATE)
                .listen(address);
    }

    private Conformance checking() {
        return new Conformance(server.address()).patience(PATIENCE);
    }

    private static Report run(Conformance conformance) {
        try (Transport links = new StandardTransport(LinkOptions.defaults())) {
            Report report = conformance.run(links, finding -> {});
            assertEquals(0, report.count(FAILED), report.toString());
            return report;
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"tcp://127.0.0.1:0", "udp://127.0.0.1:0"})
    void itPassesEveryCheckThatNeedsNoRig(String address) {
        serve(address);

        Report report =
                run(checking().allowEffects("pulse", new byte[0]).fillStreams().powerCycle(() -> {
                    server.close();
                    serve(server.address());
                }));

        assertEquals(
                List.of(),
                report.findings().stream()
                        .filter(finding -> finding.status() != PASSED)
                        .filter(finding ->
                                !finding.detail().matches("it needs --\\w+-command|this link .*|.* no write .*"))
                        .toList());
        assertEquals(List.of(), report.streamsLeft());
        assertEquals(List.of("pulse", "halt", "halt", "halt"), effects);
    }

    @ParameterizedTest
    @EnumSource(names = {"VOLATILE", "NONE"})
    void weakerRecordsAreNoFault(Records records) {
        server = DeviceServer.builder(definition.records(records).build()).listen("tcp://127.0.0.1:0");

        assertTrue(run(checking().allowEffects(null, new byte[0])).count(PASSED) > 10);
    }

    @Test
    void itGivesItsStreamsBackAndLeavesAHostInServiceAlone() {
        definition.maxStreams(2);
        serve("tcp://127.0.0.1:0");
        try (Detent host = newHost("host")) {
            Device pump = host.device("pump", server.address());
            assertTrue(pulse(pump.stream("doses"), 1).succeeded());

            assertEquals(claimsPassedIn(run(checking())), claimsPassedIn(run(checking())));

            assertEquals(List.of("pulse"), effects);
            assertTrue(pulse(pump.stream("doses"), 2).succeeded());
            assertTrue(pulse(pump.stream("second"), 1).succeeded());
            assertEquals(Reason.STREAMS_FULL, pulse(pump.stream("third"), 1).reason());
        }
    }

    @Test
    void aHaltThatWasInForceIsNotLifted() {
        serve("tcp://127.0.0.1:0");
        try (Detent host = newHost("host")) {
            Device pump = host.device("pump", server.address());
            pump.halt();
            Waiting.await(() -> pump.state() == DeviceState.HALTED);
        }

        run(checking().allowEffects("pulse", new byte[0]));

        try (Detent other = newHost("other")) {
            assertEquals(
                    Reason.HALTED,
                    pulse(other.device("pump", server.address()).stream("doses"), 1)
                            .reason());
        }
    }

    /** Leaves out the one check that passes or is skipped by how long the disk happens to take. */
    private static List<String> claimsPassedIn(Report report) {
        return report.findings().stream()
                .filter(finding -> finding.status() == PASSED)
                .map(Finding::claim)
                .filter(claim -> !claim.equals(ClockChecks.AFTER_WRITE.claim()))
                .toList();
    }

    private Detent newHost(String name) {
        return Detent.builder()
                .settings(
                        Settings.builder().journal(SMALL).startWithin(PATIENCE).build())
                .open(folder.resolve(name), OpenMode.CREATE);
    }

    private static Result pulse(CommandStream stream, long key) {
        return stream.call(Operation.once("pulse"), Key.of(key), new byte[0], PATIENCE);
    }
}
