package dev.detent.transport;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.link.Address;
import dev.detent.link.Transport;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManager;
import javax.net.ssl.X509TrustManager;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TlsLinkTest extends ConnectionContract {
    private static Certificates certificates;
    private static LinkOptions hostOptions;
    private static LinkOptions deviceOptions;

    @BeforeAll
    static void makeKeys(@TempDir Path keys) throws Exception {
        certificates = Certificates.make(keys);
        hostOptions = certificates.options("host", "device");
        deviceOptions = certificates.options("device", "host");
    }

    @Override
    String listenAddress() {
        return "tls://127.0.0.1:0";
    }

    @Override
    Rig newRig() {
        return new Rig(hostOptions, deviceOptions);
    }

    @Override
    int reconnects() {
        return 50;
    }

    @Test
    void aHostWithAnUntrustedCertificateGetsNoByteThrough() {
        assertTurnedAway(certificates.options("stranger", "device"), connectAddress());
    }

    @Test
    void aHostWithoutACertificateGetsNoByteThrough() throws Exception {
        assertTurnedAway(LinkOptions.defaults().withTls(certificates.anonymous()), connectAddress());
    }

    @Test
    void plainTcpGetsNoByteThrough() {
        assertTurnedAway(LinkOptions.defaults(), plainAddress());
    }

    @Test
    void aHostRefusesADeviceThatItDoesNotTrust() {
        End host = assertTurnedAway(certificates.options("host", "host"), connectAddress());
        assertEquals(0, host.opens);
        Rig.assertMentions(host.closes.get(0), "handshake failed");
    }

    @Test
    void aHostRefusesADeviceWhoseCertificateNamesAnotherHost() {
        End host = assertTurnedAway(hostOptions, rig.listen("tls://localhost:0").address());
        assertEquals(0, host.opens);
        Rig.assertMentions(host.closes.get(0), "localhost found");
    }

    @Test
    void theJdksOwnClientGetsThroughWithVersion13Only() {
        CompletableFuture<Integer> old = exchangeAsJdkClient("TLSv1.2");
        rig.until(old::isDone);
        assertTrue(old.isCompletedExceptionally());
        assertEquals(List.of(), rig.accepted);

        CompletableFuture<Integer> current = exchangeAsJdkClient("TLSv1.3");
        rig.until(() -> !rig.accepted.isEmpty() && rig.accepted.get(0).text().equals("ab"));
        rig.accepted.get(0).send("c");
        rig.until(current::isDone);
        assertEquals('c', current.join());
    }

    @Test
    void silentConnectionsAreCappedAndCannotLockAHostOut() {
        limitTo(2, Duration.ofHours(1));
        List<End> silent =
                Stream.generate(() -> rig.open(plainAddress())).limit(5).toList();
        rig.until(() -> silent.stream().filter(End::isClosed).count() == 3);
        assertCarriesBothWays(pair());
        assertFalse(silent.get(4).isClosed());
    }

    @Test
    void bothSidesGiveUpOnAHandshakeThatDoesNotFinish() {
        limitTo(2, Duration.ofMillis(50));
        rig.until(rig.dial(plainAddress())::isClosed);

        End impatient = new End();
        Address mute = rig.host
                .listen(Address.parse("tcp://127.0.0.1:0"), link -> new End())
                .address();
        rig.device.connect(new Address("tls", mute.rest()), impatient);
        rig.until(impatient::isClosed);
        Rig.assertMentions(impatient.closes.get(0), "did not finish in 50 ms");
    }

    @Test
    void aSlowCertificateCheckDoesNotHoldUpOtherLinks() throws Exception {
        StuckTrust trust = new StuckTrust();
        SSLContext slow = SSLContext.getInstance("TLS");
        slow.init(null, new TrustManager[] {trust}, null);
        rig.close();
        rig = new Rig(LinkOptions.defaults().withTls(slow), deviceOptions);
        End stuck = rig.dial(rig.listen(listenAddress()).address());
        try {
            rig.until(trust.entered::isDone);
            assertCarriesBothWays(rig.pair(rig.listen("tcp://127.0.0.1:0").address()));
            assertFalse(stuck.isClosed());
        } finally {
            trust.released.complete(true);
        }
        rig.until(stuck::isClosed);
    }

    @Test
    void unusableKeyFilesAreNamedWithWhatIsWrong() {
        Path key = certificates.key("host");
        Path trust = certificates.trustIn("device");
        Rig.assertMentions(refusal(key, trust, "wrong".toCharArray()), key.toString(), "password");
        Rig.assertMentions(refusal(trust, trust, Certificates.password()), trust.toString(), "no private key");
        Rig.assertMentions(refusal(key, key, Certificates.password()), key.toString(), "no trusted certificate");
        Rig.assertMentions(
                refusal(key, folder.resolve("absent.p12"), Certificates.password()), "absent.p12", "does not exist");
    }

    private static String refusal(Path key, Path trust, char[] password) {
        return assertThrows(
                        IllegalArgumentException.class,
                        () -> LinkOptions.defaults().withTls(key, trust, password))
                .getMessage();
    }

    private End assertTurnedAway(LinkOptions options, Address address) {
        try (Transport transport = new StandardTransport(options)) {
            End host = new End();
            host.link = transport.connect(address, host);
            rig.until(() -> {
                transport.poll();
                host.send("dispense");
                return host.isClosed() || !rig.accepted.isEmpty();
            });
            rig.settle();
            assertEquals(List.of(), rig.accepted);
            return host;
        }
    }

    private CompletableFuture<Integer> exchangeAsJdkClient(String protocol) {
        int port = HostPort.of(listener.address()).port();
        return CompletableFuture.supplyAsync(() -> {
            try (SSLSocket socket = (SSLSocket)
                    certificates.context("host", "device").getSocketFactory().createSocket("127.0.0.1", port)) {
                socket.setEnabledProtocols(new String[] {protocol});
                socket.getOutputStream().write('a');
                // In TLS 1.3 a second handshake is a key update, which the device has to answer.
                socket.startHandshake();
                socket.getOutputStream().write('b');
                return socket.getInputStream().read();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
    }

    private Address plainAddress() {
        return new Address("tcp", listener.address().rest());
    }

    private void limitTo(int handshakes, Duration time) {
        rig.close();
        ListenerLimits limits = new ListenerLimits(handshakes, time, 1, Duration.ZERO);
        rig = new Rig(
                new StandardTransport(hostOptions), new StandardTransport(deviceOptions, limits, Readiness::open));
        listener = rig.listen(listenAddress());
    }

    private static final class StuckTrust implements X509TrustManager {
        final CompletableFuture<Boolean> entered = new CompletableFuture<>();
        final CompletableFuture<Boolean> released = new CompletableFuture<>();

        @Override
        public void checkServerTrusted(X509Certificate[] chain, String authType) throws CertificateException {
            entered.complete(true);
            released.join();
            throw new CertificateException("not trusted");
        }

        @Override
        public void checkClientTrusted(X509Certificate[] chain, String authType) throws CertificateException {
            checkServerTrusted(chain, authType);
        }

        @Override
        public X509Certificate[] getAcceptedIssuers() {
            return new X509Certificate[0];
        }
    }
}
