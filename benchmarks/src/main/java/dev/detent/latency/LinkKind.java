package dev.detent.latency;

import dev.detent.transport.LinkOptions;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/** The ways from a host to its device. None leaves the machine. */
public enum LinkKind {
    LOCAL,
    SHM,
    TCP,
    UDP,
    TLS,
    /** TCP, with a device that dials the host. */
    DIAL_IN,
    /** Through a broker, which needs the system's mosquitto. */
    MQTT;

    private static final String PASSWORD = "scratch";
    private static final String NEW_KEY =
            "-genkeypair -keyalg EC -dname CN=adder -ext san=ip:127.0.0.1 -storepass " + PASSWORD;

    /** For the side that listens. */
    public String address(Plan plan) {
        return switch (this) {
            case LOCAL -> "local:adder";
            case SHM -> "shm:" + plan.memory().resolve("link");
            case DIAL_IN -> TCP.address(plan);
            case MQTT -> "mqtt:adder";
            case TCP, UDP, TLS -> name().toLowerCase(Locale.ROOT) + "://127.0.0.1:0";
        };
    }

    LinkOptions options(Plan plan) throws IOException, GeneralSecurityException {
        return this == TLS ? LinkOptions.defaults().withTls(newContext(plan)) : LinkOptions.defaults();
    }

    /** Both sides show one fresh certificate, and trust only that. */
    public static SSLContext newContext(Plan plan) throws IOException, GeneralSecurityException {
        Path file = plan.disk().resolve("key.p12");
        Path keytool = Path.of(System.getProperty("java.home"), "bin", "keytool");
        List<String> command = new ArrayList<>(List.of(keytool.toString(), "-keystore", file.toString()));
        command.addAll(List.of(NEW_KEY.split(" ")));
        int status = new ProcessBuilder(command).start().onExit().join().exitValue();
        if (status != 0) {
            throw new IOException("keytool ended with status " + status);
        }
        KeyStore store = KeyStore.getInstance(file.toFile(), PASSWORD.toCharArray());
        KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
        keys.init(store, PASSWORD.toCharArray());
        TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
        trust.init(store);
        SSLContext context = SSLContext.getInstance("TLSv1.3");
        context.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
        return context;
    }
}
