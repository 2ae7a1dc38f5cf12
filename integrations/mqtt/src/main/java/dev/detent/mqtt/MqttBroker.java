package dev.detent.mqtt;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.hivemq.client.mqtt.MqttClient;
import com.hivemq.client.mqtt.MqttClientSslConfig;
import com.hivemq.client.mqtt.MqttClientTransportConfig;
import com.hivemq.client.mqtt.mqtt3.Mqtt3ClientBuilder;
import dev.detent.driver.Driver;
import dev.detent.limits.Limits;
import dev.detent.link.Transport;
import dev.detent.transport.LinkOptions;
import dev.detent.transport.StandardTransport;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/**
 * One connection to a broker, which all links and drivers that are made from it share. It is made when first needed, and
 * made again whenever it is lost. Everything is published with QoS 0 in a clean session, and nothing is retained.
 *
 * <p>Any thread may use it. Close it after the hosts and devices that use it.
 */
public final class MqttBroker implements AutoCloseable {
    private final BrokerConnection connection;
    private final boolean mayListen;

    private MqttBroker(BrokerConnection connection, boolean mayListen) {
        this.connection = connection;
        this.mayListen = mayListen;
    }

    /** The address is {@code mqtt://HOST} or, for TLS, {@code mqtts://HOST}, with a port if it is not 1883 or 8883. */
    public static Builder at(String address) {
        return new Builder(address);
    }

    /** For {@code transport(...)} on the builder of a host or a device: the standard links, and {@code mqtt:TOPIC}. */
    public Transport links() {
        return links(new StandardTransport(LinkOptions.defaults()));
    }

    /** Like {@link #links()}, with this transport for all other addresses. It is taken over, and closed. */
    public Transport links(Transport others) {
        return new MqttTransport(connection, others, mayListen);
    }

    /**
     * A driver for one kind of existing device, which takes a command on one topic and answers on another. Its addresses
     * are {@code SCHEME:COMMAND-TOPIC?answer=ANSWER-TOPIC}.
     */
    public Driver driver(String scheme, AnswerReader reader) {
        return new TopicDriver(connection, scheme, Objects.requireNonNull(reader));
    }

    /** Why there is no connection to the broker, or nothing. */
    public String trouble() {
        return connection.trouble();
    }

    @Override
    public void close() {
        connection.close();
    }

    /** How to reach a broker. Nothing of it is journaled or logged but the address. */
    public static final class Builder {
        private static final Pattern ADDRESS =
                Pattern.compile("(?i)mqtt(s?)://(?:\\[([\\da-f:.]+)]|([\\w.-]+))(?::(\\d{1,5}))?/?");
        private static final Pattern LOOPBACK = Pattern.compile("(?i)localhost|127(\\.\\d+){3}|::1");
        private static final int MAX_SHORT = 65_535;
        private static final int CONNECT_TIMEOUT_SECONDS = 10;

        private final String address;
        private final boolean secure;
        private final String host;
        private final int port;

        /** A broker need not take more than 23 letters and digits. */
        private String clientId =
                "detent" + Long.toHexString(ThreadLocalRandom.current().nextLong());

        private int keepAliveSeconds = 10;
        private String user = "";
        private @Nullable Supplier<String> password;
        private @Nullable TrustManagerFactory trust;
        private @Nullable KeyManagerFactory key;
        private boolean acceptsUnauthenticated;

        private Builder(String address) {
            Matcher parts = ADDRESS.matcher(address.strip());
            if (!parts.matches()) {
                // It is not shown, because the usual mistake is a password in it.
                throw new IllegalArgumentException("write a broker's address like mqtts://broker.example:8883, and give"
                        + " a user and password with credentials(...)");
            }
            this.address = parts.group();
            secure = !parts.group(1).isEmpty();
            host = parts.group(2) != null ? parts.group(2) : parts.group(3);
            int usualPort = secure ? 8883 : 1883;
            port = parts.group(4) == null
                    ? usualPort
                    : Limits.check("a broker's port", Integer.parseInt(parts.group(4)), 1, MAX_SHORT);
        }

        /** The password is asked for at each connection, so a token can be renewed. */
        public Builder credentials(String name, Supplier<String> itsPassword) {
            user = name;
            password = Objects.requireNonNull(itsPassword);
            return this;
        }

        /** The certificates to trust, in place of the JVM's. The broker's must still name its host. */
        public Builder trusting(TrustManagerFactory certificates) {
            requireTls();
            trust = certificates;
            return this;
        }

        /** This side's key, for a broker that asks for a certificate. */
        public Builder key(KeyManagerFactory own) {
            requireTls();
            key = own;
            return this;
        }

        private void requireTls() {
            if (!secure) {
                throw new IllegalArgumentException("'" + address + "' has no TLS: start it with mqtts://");
            }
        }

        /** For a broker that insists on one. Two connections with one id throw each other out, so the default is random. */
        public Builder clientId(String id) {
            clientId = Objects.requireNonNull(id);
            return this;
        }

        /** How often a quiet connection is pinged. One that is dead is noticed within twice that. The default is 10 s. */
        public Builder keepAlive(Duration interval) {
            long seconds = Math.min(interval.toSeconds(), Integer.MAX_VALUE);
            keepAliveSeconds = Limits.check("keepAlive in seconds", (int) seconds, 1, MAX_SHORT);
            return this;
        }

        /** Lets a device listen at a broker on another machine without TLS. Whoever is on the way can then command it. */
        public Builder acceptingUnauthenticated() {
            acceptsUnauthenticated = true;
            return this;
        }

        /** The builder must not be changed afterwards. */
        public MqttBroker build() {
            boolean mayListen =
                    secure || acceptsUnauthenticated || LOOPBACK.matcher(host).matches();
            return new MqttBroker(new BrokerConnection(address, this::newClient, keepAliveSeconds), mayListen);
        }

        private Mqtt3ClientBuilder newClient() {
            MqttClientSslConfig tls = secure
                    ? MqttClientSslConfig.builder()
                            .trustManagerFactory(trust)
                            .keyManagerFactory(key)
                            .build()
                    : null;
            // Set on the client's builder after this, TLS would be dropped without a word.
            MqttClientTransportConfig transport = MqttClientTransportConfig.builder()
                    .serverHost(host)
                    .serverPort(port)
                    .sslConfig(tls)
                    .mqttConnectTimeout(CONNECT_TIMEOUT_SECONDS, TimeUnit.SECONDS)
                    .build();
            Mqtt3ClientBuilder client =
                    MqttClient.builder().useMqttVersion3().identifier(clientId).transportConfig(transport);
            return password == null
                    ? client
                    : client.simpleAuth()
                            .username(user)
                            .password(password.get().getBytes(UTF_8))
                            .applySimpleAuth();
        }
    }
}
