package dev.detent.http;

import static dev.detent.api.Outcome.NOT_EXECUTED;
import static dev.detent.api.Outcome.UNKNOWN;
import static dev.detent.testing.Ports.freePort;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import dev.detent.api.DeviceState;
import dev.detent.api.Reason;
import dev.detent.testing.Jdk;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.time.Duration;
import java.util.List;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** TLS, and nginx as a gateway. */
@Tag("system")
class RealServersTest extends HttpRig {
    @Test
    void aGatewaysErrorIsUnknownUnlessTheServerHonoursKeys() throws Exception {
        int port = freePort();
        Path settings = Files.writeString(folder.resolve("nginx.conf"), """
                daemon off; master_process off; pid nginx.pid; events {}
                http {
                    access_log off;
                    client_body_temp_path t; proxy_temp_path t; fastcgi_temp_path t; uwsgi_temp_path t; scgi_temp_path t;
                    server { listen 127.0.0.1:%d; location / { proxy_pass http://127.0.0.1:%d; proxy_read_timeout 1s; } }
                }
                """.formatted(port, proxy.port()));
        Process nginx =
                new ProcessBuilder("/usr/sbin/nginx", "-p", folder + "/", "-e", "errors", "-c", "" + settings).start();
        try {
            startAt("http://127.0.0.1:" + port);
            assertSucceeded(open(1));
            proxy.next.addAll(List.of(CuttingProxy.Cut.BEFORE_THE_REPLY, CuttingProxy.Cut.SILENCE));
            assertEnded(UNKNOWN, Reason.DEVICE_ERROR, 502, open(2));
            assertEnded(UNKNOWN, Reason.DEVICE_ERROR, 504, open(3));

            locker.remembersKeysNs = Long.MAX_VALUE;
            startAt("http://127.0.0.1:" + port + "?idempotency=1h&reuse=1m");
            proxy.next.addAll(List.of(CuttingProxy.Cut.BEFORE_THE_REPLY, CuttingProxy.Cut.SILENCE));
            assertSucceeded(open(4));

            assertEquals(List.of(1, 1, 1), List.of(locker.openings(2), locker.openings(3), locker.openings(4)));
        } finally {
            nginx.destroy();
            nginx.waitFor();
        }
    }

    @Test
    void nothingGoesToAServerThatIsNotTrustedOrHasAnotherName() throws Exception {
        SSLContext context = selfSigned();
        HttpsServer server = HttpsServer.create(Locker.ANY_PORT, 0);
        server.setHttpsConfigurator(new HttpsConfigurator(context));
        try (Locker secure = new Locker(server)) {
            assertUnreachable("https://127.0.0.1:" + secure.port(), "certification path");
            driver = new HttpDriver().withTls(context);
            assertUnreachable("https://localhost:" + secure.port(), "localhost found");
            assertEquals(List.of(), secure.seen);

            startAt("https://127.0.0.1:" + secure.port() + "?reuse=1m");

            assertSucceeded(open(1));
            assertSucceeded(open(2));
            assertEquals(secure.seen.get(0).clientPort(), secure.seen.get(1).clientPort());
        }
    }

    private void assertUnreachable(String address, String cause) {
        startAt(address);
        while (device.trouble().isEmpty()) {
            device.await(DeviceState.CONNECTED, Duration.ofMillis(20));
        }
        assertTrue(device.trouble().contains(cause), device.trouble());
        assertEnded(NOT_EXECUTED, Reason.UNREACHABLE, 0, open(1, Duration.ofMillis(100)));
    }

    private SSLContext selfSigned() throws Exception {
        Path file = folder.resolve("key.p12");
        assertEquals(
                0,
                new ProcessBuilder(Jdk.newKey(file, "for-tests", "key", "locker"))
                        .start()
                        .waitFor());
        KeyStore store = KeyStore.getInstance(file.toFile(), "for-tests".toCharArray());
        KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
        keys.init(store, "for-tests".toCharArray());
        TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
        trust.init(store);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
        return context;
    }
}
