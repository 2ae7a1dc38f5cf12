package dev.detent.postgresql;

import static dev.detent.testing.Waiting.await;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.api.Outcome;
import dev.detent.postgresql.Plant.Effect;
import dev.detent.testing.Jdk;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;

/** Starts {@link HostProcess}es, and holds all that they say against what the plant did. */
final class Fleet implements AutoCloseable {
    private record Report(String device, long order, Outcome outcome, String reason, long askedNs) {}

    /** One process. What it says of its term counts from its latest "owner". */
    final class Member {
        final AtomicInteger terms = new AtomicInteger();
        volatile boolean waiting;
        volatile boolean hasGap;
        private final Map<String, Long> workedAtNs = new ConcurrentHashMap<>();
        private final Process process;
        private final Thread listener = new Thread(this::listen);

        private Member(String url) throws IOException {
            List<String> command = Jdk.java(HostProcess.class, Jdk.QUICK_JIT, "-Xmx128m");
            command.addAll(List.of(url, plant.pumpAddress(), plant.valveAddress(), Long.toString(startNs)));
            process = new ProcessBuilder(command).redirectErrorStream(true).start();
            listener.start();
        }

        /** Waits until an order that fell due after this call has run on the device, and the process has said so. */
        void awaitWorkOn(String device) {
            long sinceNs = System.nanoTime();
            long lastOrder = plant.ordersOf(device).stream().reduce(0L, Math::max);
            await("there is work on the " + device, () -> {
                assertTrue(process.isAlive(), strays::toString);
                return workedAtNs.getOrDefault(device, sinceNs) - sinceNs > 0
                        && plant.ordersOf(device).stream().anyMatch(order -> order > lastOrder);
            });
        }

        void signal(String name) throws IOException {
            Process kill = new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid()).start();
            assertEquals(0, kill.onExit().join().exitValue());
        }

        /** Through its handle, so that what it has printed can still be read. */
        void kill() {
            process.toHandle().destroyForcibly();
            await("its output ends", () -> !listener.isAlive());
        }

        private void listen() {
            try (var lines = process.inputReader()) {
                lines.lines().forEach(this::hear);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        private void hear(String line) {
            String[] words = line.split(" ", -1);
            switch (words[0]) {
                case "waiting" -> waiting = true;
                case "owner" -> {
                    waiting = false;
                    hasGap = Boolean.parseBoolean(words[1]);
                    terms.incrementAndGet();
                }
                case "submit" -> lastSubmittedNs.merge(Long.valueOf(words[1]), Long.valueOf(words[2]), Math::max);
                case "heard" -> {
                    Report report = new Report(
                            words[1],
                            Long.parseLong(words[2]),
                            Outcome.valueOf(words[3]),
                            words[4],
                            Long.parseLong(words[5]));
                    reports.add(report);
                    if (report.outcome == Outcome.EXECUTED) {
                        workedAtNs.merge(report.device, report.askedNs, Math::max);
                    }
                }
                default -> strays.add(line);
            }
        }
    }

    private final Plant plant;
    private final long startNs = System.nanoTime();
    private final List<Member> members = new ArrayList<>();
    private final Queue<Report> reports = new ConcurrentLinkedQueue<>();
    private final Queue<String> strays = new ConcurrentLinkedQueue<>();
    private final Map<Long, Long> lastSubmittedNs = new ConcurrentHashMap<>();

    Fleet(Plant plant) {
        this.plant = plant;
    }

    Member start(String url) throws IOException {
        Member member = new Member(url);
        members.add(member);
        await("the process has started", () -> member.waiting || member.terms.get() > 0);
        return member;
    }

    /** Ends the processes and judges them. Returns how often each outcome was heard. */
    Map<String, Long> judge() {
        close();
        Map<List<?>, Effect> effects = new HashMap<>();
        for (Effect effect : plant.effects) {
            assertNull(effects.put(List.of(effect.device(), effect.order()), effect), () -> "twice: " + effect);
        }
        for (Report report : reports) {
            Effect effect = effects.get(List.of(report.device, report.order));
            boolean isTrue = switch (report.outcome) {
                case EXECUTED -> effect != null;
                case NOT_EXECUTED -> effect == null || cameOfALaterSubmission(effect, report);
                case UNKNOWN -> true;
            };
            assertTrue(isTrue, () -> report + " against " + effect);
        }
        assertTrue(
                strays.stream().noneMatch(line -> line.contains(PostgresServer.PASSWORD) || line.contains("Exception")),
                strays::toString);
        return reports.stream()
                .collect(Collectors.groupingBy(
                        report -> report.device + " " + report.outcome + "/" + report.reason,
                        TreeMap::new,
                        Collectors.counting()));
    }

    private boolean cameOfALaterSubmission(Effect effect, Report report) {
        return effect.atNs() > report.askedNs && lastSubmittedNs.get(report.order) > report.askedNs;
    }

    @Override
    public void close() {
        members.forEach(Member::kill);
    }
}
