package dev.detent.transport;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.detent.testing.Jdk;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.Base64;
import java.util.List;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/** Keys made with the JDK's keytool: a device, a host that it trusts, and a stranger who uses the host's name. */
public record Certificates(Path folder) {
    private static final String PASSWORD = "for-tests";

    public static Certificates make(Path folder) throws Exception {
        Certificates made = new Certificates(folder);
        List<Process> keytools = List.of(
                made.keytool("device", "device"), made.keytool("host", "host"), made.keytool("stranger", "host"));
        for (Process keytool : keytools) {
            assertEquals(0, keytool.waitFor());
        }
        made.writeTrustIn("device");
        made.writeTrustIn("host");
        return made;
    }

    static char[] password() {
        return PASSWORD.toCharArray();
    }

    Path key(String owner) {
        return folder.resolve(owner + ".p12");
    }

    Path trustIn(String owner) {
        return folder.resolve("trust-" + owner + ".p12");
    }

    SSLContext context(String owner, String trusted) {
        return Pkcs12.context(key(owner), trustIn(trusted), password());
    }

    public LinkOptions options(String owner, String trusted) {
        return LinkOptions.defaults().withTls(key(owner), trustIn(trusted), password());
    }

    /** Writes the owner's certificate and key as OpenSSL reads them. */
    public Path pem(String owner) throws Exception {
        KeyStore store = KeyStore.getInstance(key(owner).toFile(), password());
        return Files.writeString(
                folder.resolve(owner + ".pem"),
                pemBlock("CERTIFICATE", store.getCertificate("key").getEncoded())
                        + pemBlock(
                                "PRIVATE KEY", store.getKey("key", password()).getEncoded()));
    }

    private static String pemBlock(String kind, byte[] bytes) {
        return "-----BEGIN %s-----\n%s\n-----END %s-----\n"
                .formatted(kind, Base64.getMimeEncoder().encodeToString(bytes), kind);
    }

    /** Trusts the device, and has no certificate to show. */
    public SSLContext anonymous() throws Exception {
        TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
        trust.init(KeyStore.getInstance(trustIn("device").toFile(), password()));
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(null, trust.getTrustManagers(), null);
        return context;
    }

    private Process keytool(String owner, String name) throws IOException {
        return new ProcessBuilder(Jdk.newKey(key(owner), PASSWORD, "key", name)).start();
    }

    private void writeTrustIn(String owner) throws Exception {
        KeyStore trust = KeyStore.getInstance("PKCS12");
        trust.load(null, null);
        trust.setCertificateEntry(
                owner, KeyStore.getInstance(key(owner).toFile(), password()).getCertificate("key"));
        try (OutputStream file = Files.newOutputStream(trustIn(owner))) {
            trust.store(file, password());
        }
    }
}
