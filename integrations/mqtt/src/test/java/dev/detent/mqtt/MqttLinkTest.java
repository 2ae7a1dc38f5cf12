package dev.detent.mqtt;

import static dev.detent.api.Outcome.EXECUTED;
import static dev.detent.api.Outcome.NOT_EXECUTED;
import static dev.detent.testing.Waiting.await;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.Detent;
import dev.detent.Device;
import dev.detent.api.Key;
import dev.detent.api.Payload;
import dev.detent.api.Reason;
import dev.detent.api.Result;
import dev.detent.log.OpenMode;
import java.io.InputStream;
import java.nio.file.Files;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import java.time.Duration;
import java.util.List;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("system")
class MqttLinkTest extends MqttRig {
    private static Result open(Device locker, long door, Duration timeout) {
        return locker.stream("doors").call(OPEN, Key.of(door), Payload.of(door), timeout);
    }

    @Test
    void eachTermOfAStandbyHasLinksOfItsOwn() throws Exception {
        Mosquitto mosquitto = startBroker();
        closing(locker(connect(mosquitto), 1).listen("mqtt:lockers/1"));
        Detent.Builder builder = Detent.builder().settings(settings.build()).transports(connect(mosquitto)::links);

        for (int term = 1; term <= 2; term++) {
            try (Detent host = builder.open(folder.resolve("host"), OpenMode.OPEN_OR_CREATE)) {
                assertExecuted(open(host.device("locker", "mqtt:lockers/1"), term, PATIENCE));
            }
        }

        assertEquals(2, effects());
    }

    @Test
    void allDevicesShareOneConnectionAndNothingIsRetainedOrAcknowledged() throws Exception {
        Mosquitto mosquitto = closing(new Mosquitto(folder, "allow_anonymous true\nlog_type all"));
        Detent host = host(
                closing(MqttBroker.at(mosquitto.address()).clientId("thehost").build()));
        for (int number = 1; number <= 3; number++) {
            closing(locker(connect(mosquitto), number).listen("mqtt:lockers/" + number));
            assertExecuted(open(host.device("locker" + number, "mqtt:lockers/" + number), 7, PATIENCE));
            assertEquals(1, effects(number, 7));
        }

        List<String> log = mosquitto.log().lines().toList();
        assertEquals(
                1,
                log.stream()
                        .filter(line -> line.contains(" as thehost (p2, c1,"))
                        .count());
        assertEquals(
                1,
                log.stream()
                        .filter(line -> line.contains("SUBSCRIBE from thehost"))
                        .count());
        List<String> publishes =
                log.stream().filter(line -> line.contains("Received PUBLISH")).toList();
        assertFalse(publishes.isEmpty());
        publishes.forEach(line -> assertTrue(line.contains("(d0, q0, r0,"), line));
    }

    @Test
    void ofTwoDevicesAtOneTopicOnlyOneActs() throws Exception {
        Mosquitto mosquitto = startBroker();
        closing(locker(connect(mosquitto), 1).listen("mqtt:lockers/1"));
        closing(locker(connect(mosquitto), 2).listen("mqtt:lockers/1"));
        await(() -> mosquitto.log().split("lockers/1/to-device", -1).length > 2);
        Device locker = host(connect(mosquitto)).device("locker", "mqtt:lockers/1");

        for (long door = 1; door <= 20; door++) {
            locker.recover();
            Result result = open(locker, door, SHORT);

            int effects = effects(1, door) + effects(2, door);
            assertTrue(effects <= 1, "both acted");
            assertNotEquals(effects == 0 ? EXECUTED : NOT_EXECUTED, result.outcome());
        }
        assertTrue(effects() > 0);
    }

    @Test
    void aBrokerWithTlsAndAccessRulesLetsInOnlyWhomItKnows() throws Exception {
        String certificate = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=broker"
                + " -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem";
        Mosquitto.run(folder, certificate.split(" "));
        Mosquitto.run(
                folder, "openssl pkcs12 -export -in cert.pem -inkey key.pem -out key.p12 -passout pass:p".split(" "));
        Mosquitto.run(folder, "mosquitto_passwd -c -b users host sesame".split(" "));
        Mosquitto.run(folder, "mosquitto_passwd -b users 7 sesame".split(" "));
        Files.writeString(folder.resolve("rules"), """
                user host
                topic write lockers/+/to-device/#
                topic read lockers/+/to-host/#

                pattern read lockers/%u/to-device/#
                pattern write lockers/%u/to-host/#
                """);
        Mosquitto mosquitto = closing(new Mosquitto(
                folder,
                "certfile cert.pem\nkeyfile key.pem\ncafile cert.pem\nrequire_certificate true\n"
                        + "password_file users\nacl_file rules"));
        String address = "mqtts://127.0.0.1:" + mosquitto.port;

        // The broker's reset can overtake its reason, so only its log is sure to have that.
        assertRefused(secure(address, "host", "wrong"), address);
        assertTrue(mosquitto.log().contains("not authorised"), mosquitto.log());
        assertRefused(secure("mqtts://localhost:" + mosquitto.port, "host", "sesame"), "localhost");
        assertRefused(closing(MqttBroker.at(address).build()), "certification path");

        MqttBroker seven = secure(address, "7", "sesame");
        closing(locker(seven, 7).listen("mqtt:lockers/7"));
        closing(locker(seven, 7).listen("mqtt:lockers/8"));
        Detent host = host(secure(address, "host", "sesame"));
        assertExecuted(open(host.device("locker7", "mqtt:lockers/7"), 1, PATIENCE));
        assertEnded(NOT_EXECUTED, Reason.UNREACHABLE, open(host.device("locker8", "mqtt:lockers/8"), 2, SHORT));
        assertEquals(1, effects());
    }

    private void assertRefused(MqttBroker broker, String cause) {
        try (Detent host = host(broker)) {
            Device locker = host.device("locker7", "mqtt:lockers/7");
            await(() -> !broker.trouble().isEmpty());
            assertTrue(broker.trouble().contains(cause), broker.trouble());
            await(() -> locker.trouble().contains(cause));
        }
        broker.close();
    }

    private MqttBroker secure(String address, String user, String password) throws Exception {
        KeyStore trusted = KeyStore.getInstance("PKCS12");
        trusted.load(null, null);
        try (InputStream pem = Files.newInputStream(folder.resolve("cert.pem"))) {
            trusted.setCertificateEntry(
                    "broker", CertificateFactory.getInstance("X.509").generateCertificate(pem));
        }
        TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
        trust.init(trusted);
        KeyManagerFactory key = KeyManagerFactory.getInstance("PKIX");
        key.init(KeyStore.getInstance(folder.resolve("key.p12").toFile(), new char[] {'p'}), new char[] {'p'});
        return closing(MqttBroker.at(address)
                .credentials(user, () -> password)
                .trusting(trust)
                .key(key)
                .build());
    }
}
