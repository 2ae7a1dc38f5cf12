package dev.detent.compare;

import static dev.detent.compare.Subject.Kind.DETENT;
import static dev.detent.compare.Subject.Kind.FLOOR;
import static dev.detent.compare.Subject.Kind.PEER;
import static dev.detent.latency.Load.ONE_AT_A_TIME;
import static dev.detent.latency.Load.PIPELINED;

import dev.detent.latency.Load;
import dev.detent.latency.Metric;
import dev.detent.latency.Setup;
import dev.detent.latency.TextExchange;
import dev.detent.peers.GrpcOutbox;
import dev.detent.peers.SocketEcho;
import java.util.List;

/** Detent with the defaults, which survive a power cut. */
final class DurableCases {
    private static final String OUTBOX = "gRPC and SQLite";
    private static final Load SPARSE = Load.sparse(100);

    static final Case LATENCY = new Case(
            "durable-latency",
            "defaults, loopback, one in flight",
            List.of(
                    new Subject(DETENT, "Detent", ONE_AT_A_TIME, Setup.DEFAULTS_TCP),
                    new Subject(FLOOR, "two flushes and an echo", ONE_AT_A_TIME, SocketEcho::flushing),
                    new Subject(PEER, OUTBOX, ONE_AT_A_TIME, GrpcOutbox::new)),
            List.of(Target.atMost(Metric.P50_US, 0.45, PEER), Target.NO_GARBAGE));

    static final Case SPARSE_LATENCY = new Case(
            "sparse-latency",
            "defaults, loopback, 100 commands a second",
            List.of(
                    new Subject(DETENT, "Detent", SPARSE, Setup.DEFAULTS_TCP),
                    new Subject(FLOOR, "two flushes, one wake-up", SPARSE, SocketEcho::flushingAndSleeping),
                    new Subject(PEER, OUTBOX, SPARSE, GrpcOutbox::new)),
            List.of(Target.atMost(Metric.P50_US, 0.5, PEER), Target.NO_GARBAGE));

    static final Case THROUGHPUT = new Case(
            "durable-throughput",
            "defaults, loopback, 256 in flight",
            List.of(
                    new Subject(DETENT, "Detent", PIPELINED, Setup.DEFAULTS_TCP),
                    new Subject(PEER, OUTBOX, PIPELINED, GrpcOutbox::new)),
            List.of(Target.atLeast(Metric.PER_SECOND, 12, PEER), Target.NO_GARBAGE));

    static final Case TEXT_KEYS = new Case(
            "text-keys",
            "defaults, loopback, 256 in flight, random UUIDs with many already stored",
            List.of(
                    new Subject(DETENT, "Detent", PIPELINED, TextExchange::new),
                    new Subject(PEER, OUTBOX, PIPELINED, GrpcOutbox::withTextKeys)),
            List.of(Target.atLeast(Metric.PER_SECOND, 2, PEER)));

    static final Case STANDBY = new Case(
            "standby",
            "the host's journal in PostgreSQL, loopback, one in flight",
            inDatabase(ONE_AT_A_TIME),
            List.of(Target.atMost(Metric.P50_US, 0.75, PEER)));

    static final Case STANDBY_THROUGHPUT = new Case(
            "standby-throughput",
            "the host's journal in PostgreSQL, loopback, 256 in flight",
            inDatabase(PIPELINED),
            List.of(Target.atLeast(Metric.PER_SECOND, 5, PEER)));

    private static List<Subject> inDatabase(Load load) {
        return List.of(
                new Subject(DETENT, "Detent", load, Setup.DEFAULTS_TCP.with(Setup.Opening.IN_DATABASE)),
                new Subject(PEER, "gRPC and PostgreSQL", load, GrpcOutbox::inPostgres));
    }

    private DurableCases() {}
}
