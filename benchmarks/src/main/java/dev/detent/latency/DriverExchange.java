package dev.detent.latency;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.hivemq.client.mqtt.mqtt3.Mqtt3AsyncClient;
import com.hivemq.client.mqtt.mqtt3.Mqtt3Client;
import com.hivemq.client.mqtt.mqtt3.message.publish.Mqtt3Publish;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import dev.detent.CommandStream;
import dev.detent.Detent;
import dev.detent.api.Operation;
import dev.detent.api.OutcomeHandler;
import dev.detent.driver.BlockingDriver;
import dev.detent.driver.Driver;
import dev.detent.http.HttpDriver;
import dev.detent.limits.Limits;
import dev.detent.log.OpenMode;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.security.GeneralSecurityException;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import javax.net.ssl.SSLContext;
import org.agrona.CloseHelper;
import org.agrona.concurrent.UnsafeBuffer;

/** ONCE commands with the fast settings, through a driver to a far side that only counts them. */
public final class DriverExchange implements Exchange {
    private static final Operation POST = Operation.once("POST");
    private static final Operation PUBLISH = Operation.once("publish");
    private static final int NO_CONTENT = 204;
    private static final int ID_DIGITS = 9;
    private static final InetSocketAddress ANY_PORT = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

    private record FarSide(Driver driver, String address, AtomicLong effects, AutoCloseable stop) {}

    private final FarSide farSide;
    private final Operation operation;
    private final Detent host;
    private final CommandStream stream;
    private final UnsafeBuffer payload;
    private final OutcomeHandler handler;

    /** The payload is the head, and then the plan's number of bytes. */
    private DriverExchange(Plan plan, FarSide farSide, Operation operation, String head, LongConsumer answered) {
        this.farSide = farSide;
        this.operation = operation;
        int length = Math.min(plan.payloadBytes(), Limits.MAX_BYTES - head.length());
        payload = new UnsafeBuffer((head + "x".repeat(length)).getBytes(US_ASCII));
        host = Tuning.FAST
                .host(Tuning.FAST.journal(), payload.capacity())
                .driver(farSide.driver)
                .open(plan.disk().resolve("host"), OpenMode.CREATE);
        stream = host.device("counter", farSide.address).stream("adds");
        handler = result -> answered.accept(Adder.succeeded(result).keyNumber());
    }

    public static Exchange blocking(Plan plan, LongConsumer answered) {
        AtomicLong effects = new AtomicLong();
        Driver driver = BlockingDriver.builder("counter", address -> effects)
                .on(POST.name(), (counter, attempt) -> counter.incrementAndGet())
                .build();
        return new DriverExchange(plan, new FarSide(driver, "counter:1", effects, () -> {}), POST, "", answered);
    }

    public static Exchange http(Plan plan, String settings, LongConsumer answered) throws IOException {
        return posting(plan, HttpServer.create(ANY_PORT, 0), new HttpDriver(), settings, answered);
    }

    public static Exchange https(Plan plan, String settings, LongConsumer answered)
            throws IOException, GeneralSecurityException {
        SSLContext context = LinkKind.newContext(plan);
        HttpsServer server = HttpsServer.create(ANY_PORT, 0);
        server.setHttpsConfigurator(new HttpsConfigurator(context));
        return posting(plan, server, new HttpDriver().withTls(context), settings, answered);
    }

    private static Exchange posting(
            Plan plan, HttpServer server, Driver driver, String settings, LongConsumer answered) {
        AtomicLong effects = new AtomicLong();
        server.createContext("/", request -> {
            request.getRequestBody().readAllBytes();
            effects.incrementAndGet();
            request.sendResponseHeaders(NO_CONTENT, -1);
            request.close();
        });
        server.start();
        String address = (server instanceof HttpsServer ? "https" : "http") + "://127.0.0.1:"
                + server.getAddress().getPort() + settings;
        return new DriverExchange(
                plan, new FarSide(driver, address, effects, () -> server.stop(0)), POST, "/add ", answered);
    }

    /** The far side is a client of the same broker, which answers each command with its id. */
    public static Exchange mqtt(Plan plan, LongConsumer answered) throws IOException {
        AtomicLong effects = new AtomicLong();
        Mosquitto broker = new Mosquitto(plan.disk());
        Mqtt3AsyncClient relay = Mqtt3Client.builder()
                .serverHost("127.0.0.1")
                .serverPort(broker.port())
                .buildAsync();
        Consumer<Mqtt3Publish> obey = command -> {
            effects.incrementAndGet();
            byte[] id = Arrays.copyOf(command.getPayloadAsBytes(), ID_DIGITS);
            var unused = relay.publishWith().topic("answers").payload(id).send();
        };
        relay.connect().join();
        relay.subscribeWith().topicFilter("commands").callback(obey).send().join();
        Driver driver = broker.connect().driver("relay", (answer, attempt) -> attempt.done());
        AutoCloseable stop = () -> CloseHelper.closeAll(() -> relay.disconnect().join(), broker);
        return new DriverExchange(
                plan, new FarSide(driver, "relay:commands?answer=answers", effects, stop), PUBLISH, "{id} ", answered);
    }

    @Override
    public boolean send(long key, long nowNs) {
        return stream.submit(operation, key, payload, 0, payload.capacity(), nowNs + Tuning.PATIENCE.toNanos()) > 0;
    }

    @Override
    @SuppressWarnings("ThreadPriorityCheck")
    public void poll() {
        // With the caller spinning, the driver's thread and the server would share one core.
        if (host.poll(handler) == 0) {
            Thread.yield();
        }
    }

    @Override
    public long effects() {
        return farSide.effects.get();
    }

    @Override
    public void close() {
        CloseHelper.closeAll(host, farSide.stop);
    }
}
