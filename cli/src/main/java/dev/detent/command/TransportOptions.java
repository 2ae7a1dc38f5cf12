package dev.detent.command;

import dev.detent.link.Address;
import dev.detent.link.Transport;
import dev.detent.mqtt.MqttBroker;
import dev.detent.transport.LinkOptions;
import dev.detent.transport.StandardTransport;
import java.nio.file.Path;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options for {@code tls://} and {@code mqtt:} addresses. Close it after whatever uses its transport. */
final class TransportOptions implements AutoCloseable {
    private static final String TLS_PASSWORD = "DETENT_TLS_PASSWORD";
    private static final String BROKER_PASSWORD = "DETENT_BROKER_PASSWORD";

    @Option(names = "--tls-key", paramLabel = "FILE", description = "For tls://, this side's key, as PKCS12.")
    private @Nullable Path key;

    @Option(names = "--tls-trust", paramLabel = "FILE", description = "The certificates to trust, as PKCS12.")
    private @Nullable Path trust;

    @Option(
            names = "--tls-password-file",
            paramLabel = "FILE",
            description = "Has their password as its first line. Without it, " + TLS_PASSWORD + " is read.")
    private @Nullable Path passwordFile;

    @Option(names = "--broker", paramLabel = "URL", description = "For mqtt:TOPIC, as mqtt://HOST or mqtts://HOST.")
    private @Nullable String brokerUrl;

    @Option(names = "--broker-user", paramLabel = "NAME", description = "Log in to the broker as this user.")
    private @Nullable String brokerUser;

    @Option(
            names = "--broker-password-file",
            paramLabel = "FILE",
            description = "Has the user's password as its first line. Without it, " + BROKER_PASSWORD + " is read.")
    private @Nullable Path brokerPasswordFile;

    @Option(
            names = "--broker-ca",
            paramLabel = "FILE",
            description = "For mqtts://, the only certificates to trust, as PEM.")
    private @Nullable Path brokerAuthorities;

    private @Nullable MqttBroker broker;

    boolean hasTlsFiles() {
        return key != null || trust != null;
    }

    /**
     * Checks the options against the address that will be dialled or listened at, and reads their files. The transport itself
     * is made only when it is needed, so that a journal which cannot be opened leaves none behind.
     */
    Supplier<Transport> transportFor(String address, boolean acceptUnauthenticated) {
        LinkOptions links = acceptUnauthenticated ? tls().acceptingUnauthenticated() : tls();
        if (Address.parse(address).scheme().equals("mqtt")) {
            MqttBroker connection = newBroker(acceptUnauthenticated);
            broker = connection;
            return () -> connection.links(new StandardTransport(links));
        }
        if (brokerUrl != null || brokerUser != null || brokerPasswordFile != null || brokerAuthorities != null) {
            throw new IllegalArgumentException("--broker and its options are only for an address like mqtt:lockers/7");
        }
        return () -> new StandardTransport(links);
    }

    private LinkOptions tls() {
        if (!hasTlsFiles()) {
            return LinkOptions.defaults();
        }
        if (key == null || trust == null) {
            throw new IllegalArgumentException("--tls-key and --tls-trust go together: give both");
        }
        String password = SecretFiles.password(passwordFile, "--tls-password-file", TLS_PASSWORD);
        return LinkOptions.defaults().withTls(key, trust, password.toCharArray());
    }

    private MqttBroker newBroker(boolean acceptUnauthenticated) {
        if (brokerUrl == null) {
            throw new IllegalArgumentException(
                    "an MQTT device is at mqtt:TOPIC, and its broker goes after --broker: as in --broker mqtt://127.0.0.1 with mqtt:lockers/7");
        }
        if (hasTlsFiles()) {
            throw new IllegalArgumentException("--tls-key and --tls-trust are not for a broker: give --broker-ca");
        }
        MqttBroker.Builder builder = MqttBroker.at(brokerUrl);
        if (brokerUser != null) {
            String password = SecretFiles.password(brokerPasswordFile, "--broker-password-file", BROKER_PASSWORD);
            builder.credentials(brokerUser, () -> password);
        } else if (brokerPasswordFile != null) {
            throw new IllegalArgumentException("--broker-password-file needs --broker-user");
        }
        if (brokerAuthorities != null) {
            builder.trusting(SecretFiles.trusting(brokerAuthorities));
        }
        return (acceptUnauthenticated ? builder.acceptingUnauthenticated() : builder).build();
    }

    @Override
    public void close() {
        if (broker != null) {
            broker.close();
        }
    }
}
