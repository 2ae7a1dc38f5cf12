package dev.detent.endtoend;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.detent.CommandStream;
import dev.detent.Detent;
import dev.detent.Device;
import dev.detent.DeviceListener;
import dev.detent.api.Backoff;
import dev.detent.api.Outcome;
import dev.detent.api.Result;
import dev.detent.transport.Certificates;
import dev.detent.transport.LinkOptions;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OverTlsTest {
    private static Certificates certificates;

    @BeforeAll
    static void makeCertificates(@TempDir Path folder) throws Exception {
        certificates = Certificates.make(folder);
    }

    @Test
    void theCertificateOfADeviceThatDialsDecidesItsName(@TempDir Path folder) {
        try (LinkFixture fixture = new LinkFixture(folder)) {
            Detent host = fixture.host(Detent.builder().links(certificates.options("host", "device")));
            DeviceListener listener = host.listen("tls://127.0.0.1:0");
            Device other = host.device("other");
            CompletableFuture<Result> forOther = LinkFixture.pulse(other.stream("doses"), 99);
            LinkOptions links = certificates.options("device", "host");

            fixture.device = fixture.newDevice().links(links).dial("other", listener.address());
            fixture.until(() -> !listener.lastRefusal().isEmpty() || forOther.isDone());
            assertEquals("'other' was turned away: its certificate's common name is device", listener.lastRefusal());
            fixture.device.close();

            fixture.device = fixture.newDevice().links(links).dial("device", listener.address());
            fixture.pulseAndExpectSuccess(host.device("device").stream("doses"), 1, 3);
            assertEquals(LinkFixture.keys(1, 3), fixture.pulses);
        }
    }

    @Test
    void onlyAHostWithATrustedCertificateRunsAnything(@TempDir Path folder) throws Exception {
        try (LinkFixture fixture = new LinkFixture(folder)) {
            fixture.device = fixture.newDevice()
                    .links(certificates.options("device", "host"))
                    .listen("tls://127.0.0.1:0");
            String address = fixture.device.address();
            CommandStream trusted = doses(fixture, certificates.options("host", "device"), address);
            fixture.pulseAndExpectSuccess(trusted, 1, 20);

            fixture.settings
                    .redial(new Backoff(2, Duration.ofMillis(1), Duration.ofMillis(1)))
                    .giveUp();
            for (CommandStream untrusted : List.of(
                    doses(fixture, certificates.options("stranger", "device"), address),
                    doses(fixture, LinkOptions.defaults().withTls(certificates.anonymous()), address),
                    doses(fixture, LinkOptions.defaults(), address.replace("tls:", "tcp:")))) {
                Result result = fixture.await(LinkFixture.pulse(untrusted, 99));
                assertEquals(Outcome.NOT_EXECUTED, result.outcome(), result.toString());
            }

            // Nor did any of them take the stream away.
            fixture.pulseAndExpectSuccess(trusted, 21, 21);
            assertEquals(LinkFixture.keys(1, 21), fixture.pulses);
        }
    }

    private static CommandStream doses(LinkFixture fixture, LinkOptions links, String address) {
        return fixture.host(Detent.builder().links(links)).device("pump", address).stream("doses");
    }
}
