package dev.detent.kit;

import dev.detent.Detent;
import dev.detent.Device;
import dev.detent.api.Backoff;
import dev.detent.api.Key;
import dev.detent.api.Operation;
import dev.detent.api.Outcome;
import dev.detent.api.Result;
import dev.detent.api.Settings;
import dev.detent.driver.Driver;
import dev.detent.limits.Limits;
import dev.detent.log.Durability;
import dev.detent.log.JournalOptions;
import dev.detent.log.OpenMode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.agrona.IoUtil;
import org.jspecify.annotations.Nullable;

/**
 * Holds a driver to what Detent relies on, with a real host in real time, against equipment or a mock that the test
 * controls. Every outcome is judged by what the equipment did. It works with any test framework, and takes a few seconds.
 */
public final class DriverContract {
    /** The far side. Commands are numbered from 1, and each number is also the command's key. */
    public interface Equipment {
        /** It is called for each start of the host. */
        Driver newDriver();

        String address();

        /** The name of an operation that has an effect. */
        String operation();

        /** It must let the equipment tell which command it is acting on. */
        byte[] payload(long command);

        /** How often the equipment has acted on the command. */
        int effects(long command);

        /** The next command takes effect, and its reply never reaches the driver. */
        void loseNextReply() throws Exception;

        /** Breaks any connection, and lets nothing through until {@link #plugIn}. */
        void unplug() throws Exception;

        void plugIn() throws Exception;
    }

    private static final String STREAM = "contract";
    private static final int STREAMS = 3;

    /** For what must succeed, however loaded the machine is. */
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    /** For what may end in any way. */
    private static final Duration SHORT = Duration.ofMillis(400);

    private final Equipment equipment;
    private final Path journal;
    private final Map<Long, Result> results = new LinkedHashMap<>();
    private @Nullable Detent host;
    private long lastCommand;

    private DriverContract(Equipment equipment, Path journal) {
        this.equipment = equipment;
        this.journal = journal;
    }

    /** Throws an {@link AssertionError} that says which rule the driver broke. */
    public static void verify(Equipment equipment) throws Exception {
        Path folder = Files.createTempDirectory("detent-contract-");
        DriverContract contract = new DriverContract(equipment, folder.resolve("journal"));
        try {
            contract.run();
        } finally {
            contract.stopHost();
            IoUtil.delete(folder.toFile(), true);
        }
    }

    private void run() throws Exception {
        restartHost();
        carriesOutACommand("at first");
        keepsStreamsApart();
        sendsNothingAgainWhenAReplyIsLost();
        keepsNothingForLaterWhileUnplugged();
        staysTrueAcrossARestart();
    }

    /** A command may meet a connection that is still broken, so a few are tried. */
    private void carriesOutACommand(String when) throws InterruptedException {
        long endNs = System.nanoTime() + PATIENCE.toNanos();
        Result result = call(++lastCommand, SHORT);
        while (!result.succeeded() && System.nanoTime() < endNs) {
            Thread.sleep(50);
            result = call(++lastCommand, SHORT.multipliedBy(5));
        }
        require(result.succeeded(), "no command succeeds " + when + "; " + device().trouble(), result);
        judgeAll();
    }

    private void keepsStreamsApart() {
        List<CompletableFuture<Result>> live = new ArrayList<>();
        for (int i = 0; i < 3 * STREAMS; i++) {
            long command = ++lastCommand;
            live.add(device().stream(STREAM + i % STREAMS)
                    .callAsync(operation(), Key.of(command), equipment.payload(command), PATIENCE));
        }
        for (CompletableFuture<Result> future : live) {
            Result result = note(future.join());
            require(result.succeeded(), "a command fails when several streams are at work", result);
        }
    }

    private void sendsNothingAgainWhenAReplyIsLost() throws Exception {
        equipment.loseNextReply();
        long command = ++lastCommand;
        call(command, SHORT);
        carriesOutACommand("after a lost reply");
        call(command, SHORT);
    }

    private void keepsNothingForLaterWhileUnplugged() throws Exception {
        equipment.unplug();
        // The first may go out before the driver has noticed, and the second does not.
        List<Long> commands = List.of(lastCommand + 1, lastCommand + 2);
        lastCommand += commands.size();
        commands.forEach(command -> call(command, SHORT));
        Thread.sleep(SHORT.toMillis());
        equipment.plugIn();
        carriesOutACommand("after the equipment is plugged in again");
        for (long command : commands) {
            require(
                    equipment.effects(command) == 0,
                    "a command was kept while the equipment was unplugged, and ran after its deadline",
                    Objects.requireNonNull(results.get(command)));
        }
    }

    private void staysTrueAcrossARestart() throws Exception {
        restartHost();
        carriesOutACommand("after a restart of the host");
        require(device().reconcile(PATIENCE), "the probe leaves a question unanswered", null);
        Objects.requireNonNull(host).pollResolutions(result -> note(result.copy()));
        for (Result earlier : List.copyOf(results.values())) {
            if (earlier.stream().equals(STREAM)) {
                call(earlier.keyNumber(), SHORT);
            }
        }
        carriesOutACommand("at the end");
    }

    private Result call(long command, Duration timeout) {
        return note(device().stream(STREAM).call(operation(), Key.of(command), equipment.payload(command), timeout));
    }

    private Result note(Result result) {
        results.put(result.keyNumber(), result);
        judge(result);
        return result;
    }

    /** An effect may come long after its outcome. */
    private void judgeAll() {
        results.values().forEach(this::judge);
    }

    private void judge(Result result) {
        int effects = equipment.effects(result.keyNumber());
        require(effects <= 1, "a command took effect " + effects + " times: look for a library that retries", result);
        require(effects == 1 || !result.succeeded(), "a command had no effect, and the driver said done", result);
        require(
                effects == 0 || result.outcome() != Outcome.NOT_EXECUTED,
                "a command took effect, and the driver said that it had not",
                result);
    }

    private static void require(boolean holds, String otherwise, @Nullable Result result) {
        if (!holds) {
            throw new AssertionError(result == null ? otherwise : otherwise + ": " + result);
        }
    }

    private Operation operation() {
        return Operation.once(equipment.operation());
    }

    private Device device() {
        return Objects.requireNonNull(host).device("equipment", equipment.address());
    }

    private void restartHost() {
        stopHost();
        Settings settings = Settings.builder()
                .journal(JournalOptions.defaults().withDurability(Durability.PROCESS_CRASH))
                .maxPayload(Limits.MAX_BYTES / 16)
                .startWithin(PATIENCE)
                .redial(new Backoff(1000, Duration.ofMillis(20), Duration.ofMillis(100)))
                .build();
        host = Detent.builder().settings(settings).driver(equipment.newDriver()).open(journal, OpenMode.OPEN_OR_CREATE);
    }

    private void stopHost() {
        if (host != null) {
            host.close();
            host = null;
        }
    }
}
