package dev.detent.driver;

import static dev.detent.api.Outcome.EXECUTED;
import static dev.detent.api.Outcome.NOT_EXECUTED;
import static dev.detent.api.Outcome.UNKNOWN;
import static dev.detent.testing.Waiting.await;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.CommandStream;
import dev.detent.Detent;
import dev.detent.Device;
import dev.detent.api.DeviceState;
import dev.detent.api.Key;
import dev.detent.api.Operation;
import dev.detent.api.Payload;
import dev.detent.api.Reason;
import dev.detent.api.Result;
import dev.detent.api.StreamKind;
import dev.detent.link.Address;
import dev.detent.log.OpenMode;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The test's own thread plays a driver that answers late, twice or never. */
class DriverTest extends DriverRig {
    public static final class Puppet implements Driver, Channel {
        final BlockingQueue<Attempt> attempts = new LinkedBlockingQueue<>();
        final List<String> calls = new CopyOnWriteArrayList<>();
        volatile Consumer<Attempt> onSend = attempts::add;
        volatile Consumer<Query> onAsk = Query::noRecord;
        volatile Profile profile = Profile.of("dose");
        volatile ChannelContext context;

        @Override
        public Set<String> schemes() {
            return Set.of("puppet");
        }

        @Override
        public Channel open(Address address, ChannelContext itsContext) {
            context = itsContext;
            return this;
        }

        @Override
        public void connect() {
            calls.add("connect");
            context.connected(profile);
        }

        @Override
        public boolean send(Attempt attempt) {
            calls.add("send " + attempt.key());
            onSend.accept(attempt);
            return true;
        }

        @Override
        public boolean ask(Query query) {
            onAsk.accept(query);
            return true;
        }

        @Override
        public void disconnect() {
            calls.add("disconnect");
        }

        @Override
        public void close() {
            calls.add("close");
        }
    }

    private final Puppet puppet = new Puppet();
    private Device pump;

    private CommandStream start() {
        start(puppet);
        pump = host.device("pump", "puppet:1");
        return pump.stream("doses");
    }

    private Attempt next() throws InterruptedException {
        return puppet.attempts.poll(PATIENCE.toSeconds(), TimeUnit.SECONDS);
    }

    @Test
    void aSecondAnswerIsNeverTakenForAnotherCommands() throws InterruptedException {
        CommandStream doses = start();
        CompletableFuture<Result> first = dose(doses, 1, PATIENCE);
        CompletableFuture<Result> second = dose(doses, 2, PATIENCE);
        Attempt one = next();
        one.done(7, Payload.of(42));
        Attempt two = next();

        one.done();
        two.rejected(9);

        assertEquals(7, first.join().status());
        assertEquals(42, first.join().bytes().getLong(0));
        assertEnded(NOT_EXECUTED, Reason.REJECTED, second);
        assertEquals(
                "doses dose 1 1",
                one.stream() + " " + one.operation() + " " + one.key() + " "
                        + one.payload().getLong(0));
    }

    @Test
    void whatADriverThrowsIsUnknownAndTheChannelStartsAfresh() {
        CommandStream doses = start();
        puppet.onSend = attempt -> {
            throw new StackOverflowError();
        };
        assertEnded(UNKNOWN, Reason.DRIVER_FAILED, dose(doses, 1, PATIENCE));
        puppet.onSend = Attempt::done;

        assertEnded(UNKNOWN, Reason.DEVICE_FORGOT, dose(doses, 1, PATIENCE));
        assertExecuted(dose(doses, 2, PATIENCE));
        host.close();

        assertEquals(
                List.of("connect", "send 1", "disconnect", "connect", "send 2", "disconnect", "close"), puppet.calls);
    }

    @Tag("system")
    @Test
    void whatIsNeverAnsweredIsUnknownUntilItIsAfterAll() throws InterruptedException {
        CommandStream doses = start();
        pump.await(DeviceState.CONNECTED, PATIENCE);
        assertEnded(UNKNOWN, Reason.NO_REPLY, dose(doses, 1, Duration.ofMillis(500)));
        Attempt forgotten = next();
        puppet.onSend = Attempt::done;
        assertExecuted(dose(doses, 2, PATIENCE));

        forgotten.done();

        await(() -> doses.lookup(Key.of(1)).orElseThrow().outcome() == EXECUTED);
    }

    @Test
    void aStreamHasOneCommandWithTheDriverAndOthersGoOn() throws InterruptedException {
        CommandStream doses = start();
        CommandStream levels = pump.stream("levels", StreamKind.LATEST);
        Operation set = Operation.repeatable("dose");
        var unused = levels.callAsync(set, Key.NONE, Payload.of(1), PATIENCE);
        Attempt older = next();
        CompletableFuture<Result> newer = levels.callAsync(set, Key.NONE, Payload.of(2), PATIENCE);

        CompletableFuture<Result> beside = dose(doses, 1, PATIENCE);
        next().done();

        assertExecuted(beside);
        assertNull(puppet.attempts.peek());
        older.done();
        next().done();
        assertExecuted(newer);
    }

    @Test
    void aHaltIsConfirmedOnlyOnceTheDriverHasNothing() throws InterruptedException {
        CommandStream doses = start();
        CompletableFuture<Result> running = dose(doses, 1, PATIENCE);
        CompletableFuture<Result> waiting = dose(doses, 2, PATIENCE);
        Attempt attempt = next();

        pump.halt();

        assertEnded(NOT_EXECUTED, Reason.HALTED, waiting);
        assertFalse(pump.await(DeviceState.HALTED, Duration.ofMillis(50)));
        attempt.done();
        assertTrue(pump.await(DeviceState.HALTED, PATIENCE));
        assertExecuted(running);
    }

    @Test
    void aProbeSettlesAKeyAfterARestartAndItsSilenceProvesNothing() {
        puppet.onSend = Attempt::lost;
        CommandStream doses = start();
        assertEnded(UNKNOWN, Reason.NO_REPLY, dose(doses, 1, PATIENCE));
        assertEnded(UNKNOWN, Reason.NO_REPLY, dose(doses, 2, PATIENCE));
        puppet.onAsk = query -> {
            if (query.keyNumber() == 1 && query.operation().equals("dose")) {
                query.done();
            }
            query.noRecord();
        };

        CommandStream again = start();
        pump.await(DeviceState.CONNECTED, PATIENCE);
        assertTrue(pump.reconcile(PATIENCE));

        assertEquals(EXECUTED, again.lookup(Key.of(1)).orElseThrow().outcome());
        assertEquals(UNKNOWN, again.lookup(Key.of(2)).orElseThrow().outcome());
    }

    @Tag("system")
    @Test
    void anAttemptThatWasKeptMayNotStartLateOrOnAnotherConnection() throws InterruptedException {
        CommandStream doses = start();
        pump.await(DeviceState.CONNECTED, PATIENCE);
        CompletableFuture<Result> late =
                doses.callAsync(DOSE.startingWithin(Duration.ofMillis(300)), Key.of(1), Payload.of(), PATIENCE);
        Attempt kept = next();
        Thread.sleep(300);
        assertFalse(kept.mayStart());
        assertEquals(NOT_EXECUTED, late.join().outcome());

        var unused = dose(doses, 2, PATIENCE);
        kept = next();
        assertTrue(kept.mayStart());
        pump.recover();
        assertFalse(kept.mayStart());
    }

    @Test
    void nothingGoesToADeviceWithAnotherIdentityOrWithoutTheOperation() {
        puppet.profile = Profile.of("flush").identity("serial-1");
        assertEnded(NOT_EXECUTED, Reason.UNKNOWN_OPERATION, dose(start(), 1, PATIENCE));

        puppet.profile = Profile.of("dose").identity("serial-2");
        CommandStream doses = start();
        await(() -> pump.trouble().contains("serial-2"));

        assertEnded(NOT_EXECUTED, Reason.WRONG_DEVICE, dose(doses, 1, SHORT));
        assertNull(puppet.attempts.peek());
    }

    @Test
    void aDriverOnTheClassPathIsFoundAndAnUnknownSchemeListsThemAll(@TempDir Path jar) throws Exception {
        Path services = Files.createDirectories(jar.resolve("META-INF/services"));
        Files.writeString(services.resolve(Driver.class.getName()), Puppet.class.getName());
        ClassLoader usual = Thread.currentThread().getContextClassLoader();
        try (URLClassLoader loader = new URLClassLoader(new URL[] {jar.toUri().toURL()}, usual)) {
            Thread.currentThread().setContextClassLoader(loader);
            host = Detent.builder().settings(settings.build()).open(folder, OpenMode.CREATE);
        } finally {
            Thread.currentThread().setContextClassLoader(usual);
        }

        assertTrue(host.device("pump", "puppet:1").await(DeviceState.CONNECTED, PATIENCE));
        String message = assertThrows(IllegalArgumentException.class, () -> host.device("arm", "can:7"))
                .getMessage();
        List<String> missing = new ArrayList<>(List.of("can:7", "tls", "serial", "modbus-tcp", "modbus-rtu", "puppet"));
        missing.removeIf(message::contains);
        assertEquals(List.of(), missing, message);
    }
}
