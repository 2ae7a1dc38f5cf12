package dev.detent;

import static dev.detent.Workbench.MOVE;
import static dev.detent.Workbench.PULSE;
import static dev.detent.Workbench.QUICK;
import static dev.detent.Workbench.assertEnded;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.api.DeviceState;
import dev.detent.api.Key;
import dev.detent.api.Operation;
import dev.detent.api.Outcome;
import dev.detent.api.Payload;
import dev.detent.api.Reason;
import dev.detent.api.Result;
import dev.detent.api.Settings;
import dev.detent.handler.Completion;
import dev.detent.handler.DeviceDefinition;
import dev.detent.handler.Handler;
import dev.detent.log.JournalException;
import dev.detent.log.OpenMode;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a device does when its own code throws an Error, blocks or interrupts it, and when it is closed. */
class DeviceFailureTest {
    private static final Duration PATIENT = Duration.ofSeconds(30);
    private static final Operation JAM = Operation.once("jam");

    @TempDir
    Path folder;

    private final List<String> did = new CopyOnWriteArrayList<>();

    private static Outcome overflow() {
        throw new StackOverflowError();
    }

    @Test
    void anErrorInAHandlerIsTreatedLikeAnException() {
        List<Exception> errors = new CopyOnWriteArrayList<>();
        try (Workbench bench = new Workbench(
                folder,
                host -> host,
                device -> device.guarded("jam", call -> overflow()).onError(errors::add))) {
            assertEnded(Outcome.UNKNOWN, Reason.INTERRUPTED, bench.outcomeOf(bench.submit(JAM, 1)));
            assertInstanceOf(StackOverflowError.class, errors.get(0).getCause());
            assertTrue(bench.pulse(2).succeeded());
            assertEquals(List.of(2L), bench.effects);
        }
    }

    @Test
    void theSilenceHookStillRunsAfterAProbeAHookAndOnErrorHaveThrownErrors() {
        try (Workbench bench = new Workbench(
                folder,
                host -> host,
                device -> device.guarded("jam", call -> overflow(), call -> overflow())
                        .onError(error -> overflow())
                        .onHalt(DeviceFailureTest::overflow)
                        .onHostSilent(Duration.ofSeconds(2), () -> did.add("motor off")))) {
            assertEnded(Outcome.UNKNOWN, Reason.INTERRUPTED, bench.outcomeOf(bench.submit(JAM, 1)));
            bench.device.halt();
            bench.runUntil(() -> bench.device.state() == DeviceState.HALTED);
            bench.detent.close();
            for (int turn = 0; turn < 21_000; turn++) {
                bench.idle();
            }
            assertEquals(List.of("motor off"), did);
        }
    }

    @Test
    void anErrorInAProbeAtTheStartLeavesTheKeyInDoubtAndTheJournalUsable() {
        try (DeviceServer server = serve(call -> call.finishLater().abandon()).listen("local:probe-error");
                Detent host = openHost()) {
            assertEnded(
                    Outcome.UNKNOWN, Reason.INTERRUPTED, jam(host, server, 1).join());
        }
        DeviceDefinition broken = DeviceDefinition.builder()
                .guarded("jam", call -> did.add("ran again"), call -> overflow())
                .onError(error -> did.add("reported"))
                .build();
        for (int start = 0; start < 2; start++) {
            serve(broken).listen("local:probe-error").close();
        }
        assertEquals(List.of("reported", "reported"), did);
    }

    @Test
    void aServerThatMustDieHaltsItsHardwareAndFreesItsJournal() {
        AtomicBoolean broken = new AtomicBoolean();
        DeviceServer server =
                serve(call -> {}).inline().environment(failingOnce(broken)).listen("local:dying");
        broken.set(true);

        assertThrows(StackOverflowError.class, server::poll);

        assertEquals(List.of("motor off"), did);
        assertThrows(CompletionException.class, server::join);
        serve(call -> {}).listen("local:dying").close();
        server.close();
    }

    @Test
    void aServerThatMustDieAsksARunningCommandToStop() {
        AtomicBoolean broken = new AtomicBoolean();
        CompletableFuture<Completion> move = new CompletableFuture<>();
        try (Detent host = openHost();
                DeviceServer server = serve(call -> move.complete(call.finishLater()))
                        .inline()
                        .environment(failingOnce(broken))
                        .listen("local:moving")) {
            CompletableFuture<Result> command = jam(host, server, 1);
            while (!move.isDone() && !command.isDone()) {
                server.poll();
                LockSupport.parkNanos(100_000);
            }
            broken.set(true);

            assertThrows(StackOverflowError.class, server::poll);

            assertTrue(move.getNow(null).stopRequested());
        }
    }

    /** Its clock throws on the test's thread, at the first reading after the flag is set. */
    private static Environment failingOnce(AtomicBoolean broken) {
        Environment real = Environment.system();
        Thread test = Thread.currentThread();
        return new Environment(
                () -> Thread.currentThread() == test && broken.getAndSet(false)
                        ? overflow().code()
                        : System.nanoTime(),
                real.wallClock(),
                real.random(),
                real.background());
    }

    @Test
    void closeGivesUpOnABlockedHandlerAndFreesTheJournalOnlyWhenThatReturns() {
        CompletableFuture<Boolean> blocked = new CompletableFuture<>();
        CompletableFuture<Boolean> released = new CompletableFuture<>();
        DeviceServer server = serve(call -> {
                    blocked.complete(true);
                    released.join();
                    did.add(Thread.currentThread().isInterrupted() ? "interrupted" : "left alone");
                })
                .listen("local:blocked");
        try (Detent host = openHost()) {
            CompletableFuture<Result> command = jam(host, server, 1);
            blocked.join();
            try {
                assertTimeoutPreemptively(Duration.ofSeconds(15), server::close);
                server.join();
                // A second server's probe could clear a key that the handler is still acting on.
                assertThrows(JournalException.class, () -> serve(call -> {}).listen("local:second"));
            } finally {
                released.complete(true);
            }
            try (DeviceServer next = serveOnceFree("local:blocked")) {
                assertEquals(server.address(), next.address());
                assertEquals(Outcome.EXECUTED, command.join().outcome());
            }
            assertEquals(List.of("interrupted"), did);
        }
    }

    @Test
    void aDeviceThatShutsDownDoesNotClaimToBeHalted() {
        try (Workbench bench = new Workbench(folder)) {
            bench.submit(MOVE, 1);
            long queued = bench.submit(PULSE, 2);
            bench.runFor(Duration.ofMillis(10));

            bench.server.close();

            assertEnded(Outcome.NOT_EXECUTED, Reason.STORE_UNAVAILABLE, bench.outcomeOf(queued));
            assertEquals(List.of(1L), bench.effects);
            assertTrue(bench.moves.get(0).stopRequested());
        }
    }

    @Test
    void anInterruptThatAHandlerLeavesReachesNeitherTheNextHandlerNorTheIdleThread() {
        Handler interrupting = call -> {
            did.add("interrupted: " + Thread.currentThread().isInterrupted());
            Thread.currentThread().interrupt();
        };
        try (DeviceServer server = serve(interrupting).listen("local:interrupted");
                Detent host = openHost()) {
            CompletableFuture.allOf(jam(host, server, 1), jam(host, server, 2)).join();
            assertTrue(jam(host, server, 3).join().succeeded());
        }
        assertEquals(List.of("interrupted: false"), did.stream().distinct().toList());
    }

    @Test
    void theOwnerOfAnInlineServerKeepsAnInterruptThatCameInAHandler() {
        try (Workbench bench = new Workbench(
                folder,
                host -> host,
                device -> device.read("look", call -> Thread.currentThread().interrupt()))) {
            bench.submit(Operation.read("look"), 1);
            bench.runUntil(Thread::interrupted);
            assertFalse(Thread.interrupted());
        }
    }

    private DeviceServer serveOnceFree(String address) {
        for (long endNs = System.nanoTime() + PATIENT.toNanos(); ; LockSupport.parkNanos(10_000_000)) {
            try {
                return serve(call -> did.add("ran again")).listen(address);
            } catch (JournalException stillHeld) {
                assertTrue(System.nanoTime() < endNs, "the journal was never freed");
            }
        }
    }

    private DeviceServer.Builder serve(Handler jam) {
        return serve(DeviceDefinition.builder()
                .guarded("jam", jam)
                .onHalt(() -> did.add("motor off"))
                .build());
    }

    private DeviceServer.Builder serve(DeviceDefinition definition) {
        return DeviceServer.builder(definition)
                .journal(folder.resolve("device"), OpenMode.OPEN_OR_CREATE)
                .journalOptions(QUICK);
    }

    private Detent openHost() {
        return Detent.builder()
                .settings(Settings.builder().journal(QUICK).startWithin(PATIENT).build())
                .open(folder.resolve("host"), OpenMode.CREATE);
    }

    private static CompletableFuture<Result> jam(Detent host, DeviceServer server, long key) {
        return host.device("pump", server.address()).stream("doses")
                .callAsync(JAM, Key.of(key), Payload.of(key), PATIENT);
    }
}
