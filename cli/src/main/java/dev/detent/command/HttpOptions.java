package dev.detent.command;

import dev.detent.http.HttpDriver;
import dev.detent.link.Address;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The headers and the trust for an {@code http://} or {@code https://} address. */
final class HttpOptions {
    @Option(
            names = "--header",
            paramLabel = "'NAME: VALUE'",
            description = "For HTTP. Others on this machine can see it.")
    List<String> headers = new ArrayList<>();

    @Option(names = "--header-file", paramLabel = "FILE", description = "One header a line. Use it for credentials.")
    @Nullable
    Path headerFile;

    @Option(
            names = "--https-ca",
            paramLabel = "FILE",
            description = "For https://, the only certificates to trust, as PEM.")
    @Nullable
    Path authorities;

    static boolean isHttp(String address) {
        return Address.parse(address).scheme().matches("https?");
    }

    /** Null if the address is of another kind. */
    @Nullable
    HttpDriver driverFor(String address) {
        if (authorities != null && !Address.parse(address).scheme().equals("https")) {
            throw new IllegalArgumentException("--https-ca is only for an https:// address");
        }
        if (!isHttp(address)) {
            if (!headers.isEmpty() || headerFile != null) {
                throw new IllegalArgumentException("headers are only for an http:// or https:// address");
            }
            return null;
        }
        Map<String, String> all = HttpDriver.checkHeaders(readHeaders());
        HttpDriver driver = new HttpDriver().withHeaders(url -> all);
        return authorities == null ? driver : driver.withTls(trusting(authorities));
    }

    /** No error shows a line, which may be a secret. */
    private Map<String, String> readHeaders() {
        List<String> lines = new ArrayList<>(headers);
        if (headerFile != null) {
            SecretFiles.lines(headerFile)
                    .filter(line -> !line.isBlank() && !line.strip().startsWith("#"))
                    .forEach(lines::add);
        }
        Map<String, String> byName = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        for (String line : lines) {
            String[] parts = line.split(":", 2);
            if (parts.length < 2 || byName.put(parts[0].strip(), parts[1].strip()) != null) {
                throw new IllegalArgumentException("write each header once, as in 'Authorization: Bearer TOKEN'");
            }
        }
        return byName;
    }

    private static SSLContext trusting(Path file) {
        try {
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(null, SecretFiles.trusting(file).getTrustManagers(), null);
            return context;
        } catch (GeneralSecurityException e) {
            throw new AssertionError("every JDK has TLS", e);
        }
    }
}
