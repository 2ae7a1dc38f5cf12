package dev.detent.endpoint;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.sun.management.ThreadMXBean;
import dev.detent.api.KeyKind;
import dev.detent.api.Outcome;
import dev.detent.endpoint.ScriptedHost.Entry;
import dev.detent.endpoint.ScriptedHost.Run;
import dev.detent.handler.Completion;
import dev.detent.handler.DeviceDefinition;
import dev.detent.limits.Limits;
import dev.detent.wire.Question;
import dev.detent.wire.Signal;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The parts that act only through others: the interlock, the prober, the connections and the table of streams. */
class EndpointTest {
    private static final long SECOND = 1_000_000_000;
    private static final int GET = 0;
    private static final int MOVE = 1;

    private final List<String> did = new ArrayList<>();
    private final List<Completion> moves = new ArrayList<>();
    private Outcome probeFinds = Outcome.UNKNOWN;
    private long requestId;
    private final FedEndpoint device = new FedEndpoint(DeviceDefinition.builder()
            .maxHosts(1)
            .keysPerStream(Limits.MAX_KEYS_PER_STREAM)
            .queueDepth(1 << 14)
            .onHalt(() -> did.add("halt hook"))
            .onHostSilent(Duration.ofMillis(300), () -> did.add("silence hook"))
            .read("get", call -> did.add("get"))
            .guarded("move", call -> moves.add(call.finishLater()), call -> {
                did.add("probe");
                return probeFinds;
            }));

    private Run send(String stream, int opcode, long position, long startByNs) {
        short kind = (opcode == GET ? KeyKind.NONE : KeyKind.NUMBER).code();
        List<Entry> one = List.of(new Entry(0, position, new byte[0]));
        Run run = new Run(stream, ++requestId, position, 1, 0, position, startByNs, opcode, kind, one);
        device.sendAsExecutes(run);
        device.turn();
        return run;
    }

    private List<String> answers() {
        return device.heard.stream()
                .map(heard -> heard.requestId() + " " + heard.verdict())
                .toList();
    }

    @Test
    void aHaltStopsAllButReadsAndIsJournaled() {
        send("arm", MOVE, 1, SECOND);
        send("arm", MOVE, 2, SECOND);
        send("arm", GET, 3, SECOND);

        device.control(++requestId, Signal.HALT);
        assertTrue(moves.get(0).stopRequested());
        moves.get(0).finish();
        device.turn();

        assertEquals(List.of("halt hook", "get"), did);
        assertEquals(List.of("2 HALTED", "1 DONE", "3 DONE"), answers());
        assertTrue(device.journal.replay().halted());
    }

    @Test
    void theEndpointIsDueAtAQueuedDeadlineAndThenAtTheSilenceHook() {
        send("arm", MOVE, 1, SECOND);
        send("arm", MOVE, 2, 1000);

        device.nowNs = device.endpoint.nextDueNs();
        assertEquals(1000, device.nowNs);
        device.turn();
        assertEquals(List.of("2 LATE"), answers());

        device.nowNs = device.endpoint.nextDueNs();
        assertEquals(300_000_000, device.nowNs);
        device.turn();
        device.turn();
        assertEquals(List.of("silence hook"), did);
    }

    @Test
    void aProbeOverrulesAnOperatorAndAnOperatorAProbeThatCannotTell() {
        Run first = send("arm", MOVE, 1, SECOND);
        moves.get(0).abandon();
        Run second = send("arm", MOVE, 2, SECOND);
        moves.get(1).abandon();
        device.turn();

        device.ask(++requestId, first, 0, Question.RESOLVE);
        probeFinds = Outcome.EXECUTED;
        device.ask(++requestId, second, 0, Question.RESOLVE);
        device.turn();

        assertEquals(1, device.journal.replay().streams().get(0).keys().size());
        assertEquals(
                List.of("1 IN_DOUBT", "2 IN_DOUBT", "4 DONE"),
                answers().stream().filter(a -> !a.startsWith("3")).toList());
    }

    @Test
    void shuttingDownCallsNoHandlerOrProbe() {
        send("arm", MOVE, 1, SECOND);
        send("arm", GET, 2, SECOND);
        moves.get(0).abandon();

        device.endpoint.shutDown();

        assertEquals(List.of(), did);
        assertEquals(List.of("2 STORE_UNAVAILABLE", "1 IN_DOUBT"), answers());
    }

    @Test
    void aConnectionGivesWayToANewOneOnlyOnceItHasBeenSilent() {
        FedEndpoint early = new FedEndpoint(DeviceDefinition.builder().read("get", call -> {}));
        FedEndpoint late = new FedEndpoint(DeviceDefinition.builder().read("get", call -> {}));

        device.endpoint.accept(early);
        assertTrue(early.closed);
        assertFalse(device.closed);

        device.nowNs = 3 * SECOND;
        device.turn();
        device.endpoint.accept(late);
        assertTrue(device.closed);
        assertFalse(late.closed);

        device.nowNs += 11 * SECOND;
        device.turn();
        assertTrue(late.closed, "it never said Hello");
    }

    @Test
    void aNewStreamTakesLittleMemoryHoweverLargeItsLimits() {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        send("first", MOVE, 1, SECOND);

        long before = threads.getCurrentThreadAllocatedBytes();
        send("second", MOVE, 1, SECOND);
        long allocated = threads.getCurrentThreadAllocatedBytes() - before;

        assertEquals(2, moves.size());
        assertTrue(allocated < 32 * 1024, allocated + " bytes");
    }
}
