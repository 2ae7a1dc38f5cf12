package dev.detent.compare;

import static dev.detent.compare.Subject.Kind.AERON;
import static dev.detent.compare.Subject.Kind.DETENT;
import static dev.detent.compare.Subject.Kind.FLOOR;
import static dev.detent.compare.Subject.Kind.PEER;
import static dev.detent.latency.Load.ONE_AT_A_TIME;
import static dev.detent.latency.Load.PIPELINED;

import dev.detent.latency.LinkKind;
import dev.detent.latency.Load;
import dev.detent.latency.Metric;
import dev.detent.latency.Setup;
import dev.detent.latency.Timing;
import dev.detent.latency.Tuning;
import dev.detent.peers.AeronArchivePair;
import dev.detent.peers.ChroniclePair;
import dev.detent.peers.EmptyLoop;
import dev.detent.peers.GrpcUnary;
import dev.detent.peers.RingEcho;
import dev.detent.peers.SocketEcho;
import java.util.List;

/** Detent with the fast settings, and one device. */
final class FastCases {
    private static final String CHRONICLE = "two Chronicle queues";
    private static final String ARCHIVE = "Aeron IPC and Archive";
    private static final Load TEN_KILOHERTZ = Load.perSecond(10_000);

    /** One long sample, so that a segment roll and a checkpoint fall inside it. */
    private static final Timing LONG_SAMPLE = new Timing(6_000, 1, 35_000);

    private static final Timing SHORT_SAMPLE = new Timing(3_000, 1, 3_000);

    static final Case SHM_LATENCY = new Case(
            "shm-latency",
            "fast settings, shared memory, one in flight",
            List.of(
                    new Subject(DETENT, "Detent", ONE_AT_A_TIME, Setup.FAST_SHM),
                    new Subject(FLOOR, "Agrona ring echo", ONE_AT_A_TIME, RingEcho::new),
                    new Subject(PEER, CHRONICLE, ONE_AT_A_TIME, ChroniclePair::new),
                    new Subject(AERON, ARCHIVE, ONE_AT_A_TIME, AeronArchivePair::new)),
            List.of(
                    Target.atMost(Metric.P50_US, 3, FLOOR),
                    Target.atMost(Metric.P99_US, 3, PEER),
                    Target.atMost(Metric.P9999_US, 0.25, PEER),
                    Target.NO_GARBAGE));

    static final Case SHM_THROUGHPUT = new Case(
            "shm-throughput",
            "fast settings, shared memory, 256 in flight",
            List.of(
                    new Subject(DETENT, "Detent", PIPELINED, Setup.FAST_SHM),
                    new Subject(PEER, CHRONICLE, PIPELINED, ChroniclePair::new),
                    new Subject(AERON, ARCHIVE, PIPELINED, AeronArchivePair::new)),
            List.of(Target.atLeast(Metric.PER_SECOND, 2, PEER), Target.NO_GARBAGE));

    static final Case SHM_STREAMS = new Case(
            "shm-streams",
            "fast settings, shared memory, 256 in flight, spread in turn over 8 streams",
            List.of(
                    new Subject(DETENT, "Detent", PIPELINED, Setup.FAST_SHM.withStreams(8)),
                    new Subject(PEER, CHRONICLE, PIPELINED, ChroniclePair::new)),
            List.of(Target.atLeast(Metric.PER_SECOND, 1.5, PEER), Target.NO_GARBAGE));

    static final Case TCP_LATENCY = new Case(
            "tcp-latency",
            "fast settings, loopback, one in flight",
            List.of(
                    new Subject(DETENT, "Detent", ONE_AT_A_TIME, Setup.FAST_TCP),
                    new Subject(FLOOR, "spinning socket echo", ONE_AT_A_TIME, SocketEcho::plain),
                    new Subject(PEER, "gRPC unary", ONE_AT_A_TIME, GrpcUnary::new)),
            List.of(Target.atMost(Metric.P50_US, 1.2, FLOOR), Target.NO_GARBAGE));

    static final Case CONTROL_LOOP = new Case(
            "control-loop",
            "fast settings, shared memory, 10 kHz open loop",
            List.of(
                    new Subject(DETENT, "Detent", TEN_KILOHERTZ, Setup.FAST_SHM),
                    new Subject(FLOOR, "empty loop", TEN_KILOHERTZ, (plan, answered) -> new EmptyLoop(answered)),
                    new Subject(PEER, CHRONICLE, TEN_KILOHERTZ, ChroniclePair::new)),
            List.of(Target.atMost(Metric.P99_US, 1, PEER), Target.NO_GARBAGE),
            1,
            LONG_SAMPLE,
            SHORT_SAMPLE);

    static final Case SPARE_CORE_LOOP = new Case(
            "spare-core-loop",
            "fast settings, shared memory, 10 kHz open loop, one thread turning both ends",
            List.of(
                    new Subject(DETENT, "Detent", TEN_KILOHERTZ, Setup.of(Tuning.ONE_THREAD, LinkKind.SHM)),
                    new Subject(PEER, CHRONICLE, TEN_KILOHERTZ, ChroniclePair::onOneThread)),
            List.of(
                    Target.atMost(Metric.P9999_US, 0.25, PEER),
                    Target.atMost(Metric.P99_US, 3, PEER),
                    Target.NO_GARBAGE),
            1,
            LONG_SAMPLE,
            SHORT_SAMPLE);

    private FastCases() {}
}
