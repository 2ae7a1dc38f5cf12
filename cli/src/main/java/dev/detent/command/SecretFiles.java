package dev.detent.command;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.util.stream.Stream;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/** Reads the small files that hold passwords, headers and certificates. No error shows what is in one. */
final class SecretFiles {
    private static final int MAX_BYTES = 64 * 1024;

    private SecretFiles() {}

    /** The first line of the file, or if none is given, the value of the environment variable. */
    static String password(@Nullable Path file, String option, String variable) {
        String password =
                file == null ? System.getenv(variable) : lines(file).findFirst().orElse("");
        if (password == null) {
            throw new IllegalArgumentException("a password is needed: give " + option + ", or set " + variable);
        }
        return password;
    }

    /** The lines of UTF-8 text, without the byte order mark that some editors put first. */
    static Stream<String> lines(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes(MAX_BYTES + 1);
            if (bytes.length > MAX_BYTES) {
                throw new IllegalArgumentException(file + " has more than " + MAX_BYTES + " bytes");
            }
            return new String(bytes, UTF_8).replaceFirst("^\uFEFF", "").lines();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Trusts only the certificates in a PEM file. */
    static TrustManagerFactory trusting(Path file) {
        try (InputStream pem = Files.newInputStream(file)) {
            KeyStore store = KeyStore.getInstance("PKCS12");
            store.load(null, null);
            for (Certificate each : CertificateFactory.getInstance("X.509").generateCertificates(pem)) {
                store.setCertificateEntry("trusted-" + store.size(), each);
            }
            if (store.size() == 0) {
                throw new IllegalArgumentException(file + " holds no certificate");
            }
            TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
            trust.init(store);
            return trust;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (GeneralSecurityException e) {
            throw new IllegalArgumentException("cannot read " + file + " as PEM certificates: " + e.getMessage(), e);
        }
    }
}
