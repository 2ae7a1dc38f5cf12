package app;

import com.sun.net.httpserver.HttpServer;
import dev.detent.Detent;
import dev.detent.Device;
import dev.detent.DeviceServer;
import dev.detent.api.Key;
import dev.detent.api.Operation;
import dev.detent.api.Outcome;
import dev.detent.handler.DeviceDefinition;
import dev.detent.handler.Records;
import dev.detent.http.HttpCommand;
import dev.detent.http.HttpStream;
import dev.detent.kit.TestBench;
import dev.detent.log.OpenMode;
import dev.detent.mqtt.MqttBroker;
import dev.detent.postgresql.PostgresJournal;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;

/** Submits one key twice through each module, and prints its outcome and how often the device really acted. */
public final class Integrations {
    private static final Duration PATIENCE = Duration.ofSeconds(60);
    private static final AtomicInteger EFFECTS = new AtomicInteger();

    public static void main(String[] args) throws IOException {
        report("http", overHttp());
        report("mqtt", overMqtt(args[0]));
        report("postgresql", withTheJournalInPostgres());
        TestBench.scripted(bench -> {
            bench.serve(DeviceDefinition.builder()
                    .guarded("dose", call -> {
                        bench.effect(call);
                        EFFECTS.incrementAndGet();
                    })
                    .build());
            bench.loseReply(1);
            bench.run((host, pump) -> report("simulator", dose(pump)));
        });
    }

    private static Outcome overHttp() throws IOException {
        try (Detent host = Detent.create(Path.of("http"))) {
            HttpServer locker = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
            locker.createContext("/open", exchange -> {
                EFFECTS.incrementAndGet();
                exchange.sendResponseHeaders(200, -1);
                exchange.close();
            });
            locker.start();
            try {
                String address = "http://127.0.0.1:" + locker.getAddress().getPort();
                HttpStream doors = new HttpStream(host.device("locker", address).stream("doors"));
                doors.call(HttpCommand.post("/open", "{}"), Key.of(1), PATIENCE);
                return doors.call(HttpCommand.post("/open", "{}"), Key.of(1), PATIENCE)
                        .outcome();
            } finally {
                locker.stop(0);
            }
        }
    }

    private static Outcome overMqtt(String address) {
        try (MqttBroker ofPump = MqttBroker.at(address).build();
                MqttBroker ofHost = MqttBroker.at(address).build();
                DeviceServer pump =
                        DeviceServer.builder(pump()).transport(ofPump.links()).listen("mqtt:pumps/1");
                Detent host = Detent.builder().transports(ofHost::links).open(Path.of("mqtt"), OpenMode.CREATE)) {
            return dose(host.device("pump", "mqtt:pumps/1"));
        }
    }

    /** The database is pg_virtualenv's, which also sets PGPASSWORD. */
    private static Outcome withTheJournalInPostgres() {
        PostgresJournal journal = PostgresJournal.at("postgresql://127.0.0.1:%s/postgres?user=%s&journal=line"
                .formatted(System.getenv("PGPORT"), System.getenv("PGUSER")));
        try (DeviceServer pump = DeviceServer.builder(pump()).listen("tcp://127.0.0.1:0");
                Detent host = Detent.builder().open(journal, OpenMode.CREATE)) {
            dose(host.device("pump", pump.address()));
        }
        try (Detent host = Detent.builder().open(journal, OpenMode.OPEN)) {
            return host.lookup("pump", "doses", Key.of(1)).orElseThrow().outcome();
        }
    }

    private static DeviceDefinition pump() {
        return DeviceDefinition.builder()
                .records(Records.VOLATILE)
                .guarded("dose", call -> EFFECTS.incrementAndGet())
                .build();
    }

    private static Outcome dose(Device pump) {
        pump.stream("doses").call(Operation.once("dose"), Key.of(1), new byte[0], PATIENCE);
        return pump.stream("doses")
                .call(Operation.once("dose"), Key.of(1), new byte[0], PATIENCE)
                .outcome();
    }

    private static void report(String module, Outcome outcome) {
        System.out.println(module + " " + outcome + " " + EFFECTS.getAndSet(0));
    }
}
