package dev.detent.command;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.fasterxml.jackson.databind.JsonNode;
import dev.detent.api.KeyKind;
import dev.detent.log.Side;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;

/** Sends batches from one process to another, kills one of them in each, and lets an {@link OutcomeChecker} judge. */
final class CrashRounds {
    private static final int LINES = 240;
    private static final int REPEATED_LINES = 12;
    private static final List<String> POINTS =
            List.of("before-record", "before-effect", "after-effect", "before-reply");

    /** What else happens to a side that was killed. */
    interface Aftermath {
        void strike() throws IOException;
    }

    final OutcomeChecker checker = new OutcomeChecker();
    Aftermath aftermath = () -> {};

    private final DeviceProcess site;
    private final KeyKind keys;
    private final Path batch;
    private final SplittableRandom random;
    private final Map<String, Integer> tally = new TreeMap<>();
    private long lowestOpenKey = 1;

    CrashRounds(DeviceProcess site, Path temp, KeyKind keys, long seed) {
        this.keys = keys;
        this.site = site;
        batch = temp.resolve("batch");
        random = new SplittableRandom(seed);
        site.startDevice();
        // Until a journal has its first records, a kill leaves nothing to judge.
        site.register();
    }

    /** Kills one side at a random moment of a batch. */
    void kill(Side victim) throws IOException {
        try (Child host = startBatch()) {
            awaitMoment(host);
            if (victim == Side.HOST) {
                count(host.process().isAlive() ? "host kills" : "batches that ended first");
                Cli.Run killed = host.kill();
                aftermath.strike();
                conclude(killed);
            } else {
                killDevice();
                site.startDevice();
                conclude(host.await());
            }
        }
    }

    void killBoth() throws IOException {
        try (Child host = startBatch()) {
            awaitMoment(host);
            count(host.process().isAlive() ? "host kills" : "batches that ended first");
            host.process().toHandle().destroyForcibly();
            killDevice();
            site.startDevice();
            conclude(host.await());
        }
    }

    /** Kills the device again while it recovers, and lets the next one halt itself at a named point. */
    void crashDevice() throws IOException {
        String point = POINTS.get(random.nextInt(POINTS.size()));
        killDevice();
        site.launchDevice();
        LockSupport.parkNanos(MILLISECONDS.toNanos(random.nextInt(300, 1200)));
        killDevice();
        site.startDevice("--fault", "crash=" + point + "@" + random.nextInt(1, LINES / 2));
        try (Child host = startBatch()) {
            site.device.await();
            count("device crashes " + point);
            aftermath.strike();
            site.startDevice();
            conclude(host.await());
        }
    }

    /** Runs what is left undisturbed. Nothing may then be open. */
    void finish() throws IOException {
        settle();
        long end = checker.highestExecuted() + LINES;
        try (Child host = startBatch()) {
            checker.hear(host.await(), site.effects());
        }
        settle();
        checker.check(LongStream.range(1, end).allMatch(checker::heardExecuted), "never ran", "some key");
        Cli.Run verified = Cli.run("journal", "verify", site.hostJournal);
        checker.check(verified.status() == 0, "damaged", verified);
    }

    @Override
    public String toString() {
        return checker.executedCount() + " keys, " + checker.violations.size() + " violations, " + tally;
    }

    /** From a little before the first key that has not run, to well past the last that has. */
    private Child startBatch() throws IOException {
        long first = Math.max(1, lowestOpenKey - REPEATED_LINES);
        boolean text = keys == KeyKind.TEXT;
        // Text keys also come back from long ago, and their window is so small that those are only in the index.
        LongStream late = text && first > 1 ? random.longs(REPEATED_LINES, 1, first) : LongStream.empty();
        Files.write(
                batch,
                LongStream.concat(late, LongStream.range(first, checker.highestExecuted() + LINES))
                        .mapToObj(key -> OutcomeChecker.line(key, keys))
                        .toList());
        int inFlight = 1 << random.nextInt(7);
        return Child.start(site.host(
                "send", "--batch", batch, "--keep-going", "--in-flight", inFlight, "--window", text ? 16 : 1024));
    }

    /** Mostly when some more effects have happened, and sometimes while the host starts up. */
    private void awaitMoment(Child host) throws IOException {
        if (random.nextInt(8) == 0) {
            LockSupport.parkNanos(MILLISECONDS.toNanos(random.nextInt(300, 1200)));
            return;
        }
        long bytes = site.effectsBytes() + random.nextInt(1, 5 * LINES);
        while (site.effectsBytes() < bytes && host.process().isAlive()) {
            LockSupport.parkNanos(100_000);
        }
        LockSupport.parkNanos(random.nextInt(2_000_000));
    }

    private void killDevice() throws IOException {
        site.device.kill();
        count("device kills");
        aftermath.strike();
    }

    private void conclude(Cli.Run sent) throws IOException {
        checker.check(List.of(0, 10, 11, 137).contains(sent.status()), "the host failed", sent.err());
        checker.hear(sent, site.effects());
        // Otherwise the next batch meets the doubt head on.
        if (random.nextInt(3) > 0) {
            settle();
        }
        while (checker.heardExecuted(lowestOpenKey)) {
            lowestOpenKey++;
        }
    }

    private void settle() throws IOException {
        Cli.Run reconciled = Cli.run(site.host("reconcile"));
        Map<Long, Long> effects = site.effects();
        checker.checkSettled(reconciled, effects, site.register());
        for (JsonNode said : reconciled.json()) {
            count("reconciled as " + said.get("outcome").asText());
            if (said.get("outcome").asText().equals("UNKNOWN") && checker.violations.isEmpty()) {
                resolve(OutcomeChecker.keyOf(said), effects.containsKey(OutcomeChecker.keyOf(said)));
            }
        }
    }

    private void resolve(long key, boolean ran) throws IOException {
        Cli.Run again = Cli.run(site.host("send", "--key", OutcomeChecker.nameOf(key, keys), "pulse", key));
        checker.check(again.status() == 11, "no longer UNKNOWN", again);
        Cli.Run resolved = Cli.run(
                "resolve",
                "--journal",
                site.hostJournal,
                OutcomeChecker.nameOf(key, keys),
                ran ? "executed" : "not-executed");
        checker.check(resolved.status() == 0, "not resolved", resolved);
        checker.hear(Cli.run(site.host("reconcile")), site.effects());
    }

    private void count(String event) {
        tally.merge(event, 1, Integer::sum);
    }
}
