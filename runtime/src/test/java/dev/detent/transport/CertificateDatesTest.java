package dev.detent.transport;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.detent.testing.Jdk;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.List;
import java.util.stream.Stream;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Both sides trust a current certificate and an expired one, which has also signed a third that is still in date. */
class CertificateDatesTest {
    private static final char[] PASSWORD = Certificates.password();

    private static Path folder;

    @BeforeAll
    static void makeKeys(@TempDir Path keys) throws Exception {
        folder = keys;
        keytool("current", "current", "");
        keytool("expired", "expired", " -startdate -2d -validity 1 -ext bc:c");
        Files.copy(file("expired"), file("signed"));
        keytool("signed", "signed", " -signer expired");
        KeyStore signed = store("signed");
        signed.deleteEntry("expired");
        save(signed, "signed");
        KeyStore trust = KeyStore.getInstance("PKCS12");
        trust.load(null, null);
        for (String name : List.of("current", "expired")) {
            trust.setCertificateEntry(name, store(name).getCertificate(name));
        }
        save(trust, "trust");
    }

    @Test
    void anExpiredCertificateAmongTheTrustedDoesNotShutOutTheOthers() {
        try (Rig rig = new Rig(fromFiles("current"), fromFiles("current"))) {
            Rig.Pair pair = rig.pair(rig.listen("tls://127.0.0.1:0").address());
            rig.until(() -> pair.host().send("dispense"));
            rig.until(() -> pair.device().text().equals("dispense"));
        }
    }

    @ParameterizedTest
    @CsvSource({"current, expired, false", "expired, current, false", "current, signed, false", "current, expired, true"
    })
    void noByteGetsThroughOnTheWordOfAnExpiredCertificate(String hostKey, String deviceKey, boolean ownContext)
            throws Exception {
        try (Rig rig = new Rig(ownContext ? fromContext(hostKey) : fromFiles(hostKey), fromFiles(deviceKey))) {
            End host = rig.dial(rig.listen("tls://127.0.0.1:0").address());
            rig.until(() -> {
                host.send("dispense");
                return host.isClosed()
                        || rig.accepted.stream().anyMatch(end -> !end.text().isEmpty());
            });
            rig.settle();
            rig.accepted.forEach(end -> assertEquals("", end.text()));
            if (hostKey.equals("current")) {
                Rig.assertMentions(host.closes.get(0), "CN=expired", "renew");
            }
        }
    }

    private static LinkOptions fromFiles(String key) {
        return LinkOptions.defaults().withTls(file(key), file("trust"), PASSWORD);
    }

    private static LinkOptions fromContext(String key) throws Exception {
        KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        keys.init(store(key), PASSWORD);
        TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
        trust.init(store("trust"));
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
        return LinkOptions.defaults().withTls(context);
    }

    private static void keytool(String store, String name, String more) throws Exception {
        List<String> command = Jdk.newKey(file(store), new String(PASSWORD), name, name);
        Stream.of(more.split(" ")).filter(word -> !word.isEmpty()).forEach(command::add);
        assertEquals(0, new ProcessBuilder(command).start().waitFor());
    }

    private static KeyStore store(String name) throws Exception {
        return KeyStore.getInstance(file(name).toFile(), PASSWORD);
    }

    private static void save(KeyStore store, String name) throws Exception {
        try (OutputStream out = Files.newOutputStream(file(name))) {
            store.store(out, PASSWORD);
        }
    }

    private static Path file(String name) {
        return folder.resolve(name + ".p12");
    }
}
