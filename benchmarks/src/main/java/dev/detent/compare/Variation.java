package dev.detent.compare;

import static dev.detent.latency.Load.ONE_AT_A_TIME;
import static dev.detent.latency.Load.PIPELINED;

import dev.detent.latency.ColdRun;
import dev.detent.latency.DriverExchange;
import dev.detent.latency.Exchange;
import dev.detent.latency.Experiment;
import dev.detent.latency.KeyOrder;
import dev.detent.latency.LinkKind;
import dev.detent.latency.Load;
import dev.detent.latency.MixedRun;
import dev.detent.latency.Plan;
import dev.detent.latency.Setup;
import dev.detent.latency.Setup.Api;
import dev.detent.latency.Tuning;
import dev.detent.limits.Limits;
import dev.detent.peers.ModbusFramings;
import java.util.List;

/**
 * One row of the wide table.
 *
 * @param experiment gives one sample for each of the loads
 */
record Variation(String name, List<Load> loads, Experiment experiment, int payloadBytes, KeyOrder keys) {
    static final Load SPARSE = Load.sparse(100);
    static final List<Load> ALL_LOADS = List.of(SPARSE, ONE_AT_A_TIME, PIPELINED);
    private static final List<Load> LONE_LOADS = List.of(SPARSE, ONE_AT_A_TIME);

    private static final Setup BASE = Setup.FAST_SHM;
    private static final Setup DEDICATED = Setup.of(Tuning.DEDICATED, LinkKind.SHM);
    private static final Setup TEXT = DEDICATED.with(Setup.Opening.STOCKED);
    private static final Setup WARMED = BASE.with(Setup.Opening.WARMED);

    static final List<Variation> ALL = List.of(
            of("base", BASE, 1),
            of("call", BASE.with(Api.CALL), 1),
            of("futures", BASE.with(Api.FUTURES), 1),
            of("dedicated", DEDICATED, 1),
            of("dedicated-call", DEDICATED.with(Api.CALL), 1),
            of("dedicated-futures", DEDICATED.with(Api.FUTURES), 1),
            of("dedicated-4-threads", DEDICATED, 4),
            of("dedicated-4-calls", DEDICATED.with(Api.CALL), 4),
            of("defaults", Setup.of(Tuning.DEFAULTS, LinkKind.SHM), 1),
            sending("payload-8", Long.BYTES, KeyOrder.ORDERED),
            sending("payload-256", 256, KeyOrder.ORDERED),
            sending("payload-64k", Limits.MAX_BYTES, KeyOrder.ORDERED),
            sending("keys-shuffled", Plan.USUAL_PAYLOAD_BYTES, KeyOrder.SHUFFLED),
            sending("keys-duplicated", Plan.USUAL_PAYLOAD_BYTES, KeyOrder.DUPLICATED),
            of("text-call", TEXT.with(Api.CALL), 1),
            of("text-futures", TEXT.with(Api.FUTURES), 1),
            of("local", Setup.of(Tuning.FAST, LinkKind.LOCAL), 1),
            of("tcp", Setup.FAST_TCP, 1),
            of("udp", Setup.of(Tuning.FAST, LinkKind.UDP), 1),
            of("tls", Setup.of(Tuning.FAST, LinkKind.TLS), 1),
            of("dial-in", Setup.of(Tuning.FAST, LinkKind.DIAL_IN), 1),
            // With both sides spinning, the broker and the clients' threads would have no core.
            of("mqtt", Setup.of(Tuning.DEDICATED, LinkKind.MQTT), 1),
            driving("mqtt-driver", DriverExchange::mqtt),
            driving("blocking-driver", DriverExchange::blocking),
            driving("http", (plan, answered) -> DriverExchange.http(plan, "", answered)),
            driving("http-reuse", (plan, answered) -> DriverExchange.http(plan, "?reuse=1s", answered)),
            driving("https-reuse", (plan, answered) -> DriverExchange.https(plan, "?reuse=1s", answered)),
            modbus("modbus-tcp"),
            modbus("modbus-udp"),
            modbus("modbus-tls"),
            modbus("modbus-rtu-tcp"),
            modbus("modbus-ascii-tcp"),
            modbus("modbus-rtu"),
            modbus("modbus-ascii"),
            of("loss-1", BASE.with(new Setup.Trouble(0.01, 0, 0)), 1),
            of("loss-10", BASE.with(new Setup.Trouble(0.1, 0, 0)), 1),
            first("cold", 1, BASE),
            first("cold", 100, BASE),
            first("cold", 10_000, BASE),
            first("warmed", 1, WARMED),
            first("warmed", 100, WARMED),
            first("warmed", 10_000, WARMED));

    private Variation(String name, List<Load> loads, Experiment experiment) {
        this(name, loads, experiment, Plan.USUAL_PAYLOAD_BYTES, KeyOrder.ORDERED);
    }

    static List<String> names() {
        return ALL.stream().map(Variation::name).toList();
    }

    static Variation named(String name) {
        return ALL.get(names().indexOf(name));
    }

    private static Variation of(String name, Setup setup, int threads) {
        List<Load> loads = setup.api() == Api.CALL ? LONE_LOADS : ALL_LOADS;
        return new Variation(name, loads, new MixedRun(loads, setup, threads));
    }

    /** A driver has one command of a stream at a time, so more in flight would only wait. */
    private static Variation driving(String name, Exchange.Factory exchange) {
        return new Variation(name, LONE_LOADS, new MixedRun(LONE_LOADS, exchange, 1));
    }

    private static Variation modbus(String scheme) {
        return driving(scheme, (plan, answered) -> new ModbusFramings(scheme, plan, answered));
    }

    private static Variation sending(String name, int payloadBytes, KeyOrder keys) {
        return new Variation(name, ALL_LOADS, new MixedRun(ALL_LOADS, BASE, 1), payloadBytes, keys);
    }

    private static Variation first(String name, int commands, Setup setup) {
        return new Variation(name + "-" + commands, List.of(ONE_AT_A_TIME), new ColdRun(commands, setup));
    }
}
