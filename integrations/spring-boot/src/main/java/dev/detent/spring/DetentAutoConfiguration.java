package dev.detent.spring;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.detent.Detent;
import dev.detent.Standby;
import dev.detent.api.Settings;
import dev.detent.driver.Driver;
import dev.detent.health.Health;
import dev.detent.health.MicrometerBinder;
import dev.detent.log.JournalStore;
import dev.detent.log.OpenMode;
import dev.detent.postgresql.PostgresJournal;
import dev.detent.transport.LinkOptions;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Function;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.availability.ApplicationAvailabilityAutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.availability.ApplicationAvailability;
import org.springframework.boot.availability.ApplicationAvailabilityBean;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.health.autoconfigure.contributor.ConditionalOnEnabledHealthIndicator;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Makes a {@link DetentHost} from the {@link DetentProperties}, and from any beans that are drivers or customizers. */
@AutoConfiguration(before = ApplicationAvailabilityAutoConfiguration.class)
@ConditionalOnBooleanProperty(name = "detent.enabled", matchIfMissing = true)
@EnableConfigurationProperties(DetentProperties.class)
public final class DetentAutoConfiguration {
    @Bean
    DetentHost detentHost(
            DetentProperties properties,
            ObjectProvider<JournalStore> store,
            ObjectProvider<Driver> drivers,
            ObjectProvider<DetentCustomizer> customizers,
            ObjectProvider<SslBundles> bundles,
            ApplicationEventPublisher events) {
        Detent.Builder builder = Detent.builder();
        Settings.Builder settings =
                properties.settings().toBuilder().journal(properties.journal().options());
        if (properties.sslBundle() != null) {
            builder.links(tls(bundles.getObject(), properties.sslBundle()));
        }
        drivers.orderedStream().forEach(builder::driver);
        customizers.orderedStream().forEach(customizer -> customizer.customize(builder, settings));
        builder.settings(settings.build());
        return new DetentHost(standBy(builder, properties.journal(), store.getIfAvailable()), properties, events);
    }

    private static Function<Standby.Listener, Standby> standBy(
            Detent.Builder builder, DetentProperties.Journal journal, @Nullable JournalStore store) {
        OpenMode mode = journal.modeOrDefault();
        String folder = journal.folder();
        if (folder != null) {
            if (folder.contains("://")) {
                throw new IllegalStateException("detent.journal.folder takes no URL: for a journal in PostgreSQL, set"
                        + " spring.datasource.url and detent.journal.name");
            }
            return listener -> builder.standBy(Path.of(folder), mode, listener);
        }
        if (store == null) {
            throw new IllegalStateException(
                    journal.name() == null
                            ? "Detent needs a journal: set detent.journal.folder, or detent.journal.name for one in PostgreSQL"
                            : "detent.journal.name needs dev.detent:detent-postgresql on the class path");
        }
        return listener -> builder.standBy(store, mode, listener);
    }

    private static LinkOptions tls(SslBundles bundles, String name) {
        SslBundle bundle = bundles.getBundle(name);
        if (bundle.getStores().getTrustStore() == null) {
            throw new IllegalStateException("the SSL bundle '" + name + "' needs a trust store: without one, any"
                    + " certificate from a public authority would pass for a device");
        }
        return LinkOptions.defaults().withTls(bundle.createSslContext());
    }

    /** The host is fetched late, because this bean hears events from the moment that the context is refreshed. */
    @Bean
    @ConditionalOnMissingBean(ApplicationAvailability.class)
    ApplicationAvailabilityBean applicationAvailability(ObjectProvider<DetentHost> host, DetentProperties properties) {
        return new DetentAvailability(host::getObject, properties.standbyIsReady());
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(PostgresJournal.class)
    @ConditionalOnProperty("detent.journal.name")
    static final class DatabaseConfiguration {
        @Bean
        @ConditionalOnMissingBean
        JournalStore detentJournal(DataSource database, DetentProperties properties) {
            DetentProperties.Journal given = properties.journal();
            PostgresJournal journal = PostgresJournal.in(database, requireNonNull(given.name()))
                    .withLease(requireNonNullElse(given.lease(), PostgresJournal.DEFAULT_LEASE));
            return given.losslessFailover() ? journal.withLosslessFailover() : journal;
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass({HealthIndicator.class, ConditionalOnEnabledHealthIndicator.class})
    static final class HealthConfiguration {
        @Bean
        @ConditionalOnEnabledHealthIndicator("detent")
        @ConditionalOnMissingBean(name = "detentHealthIndicator")
        HealthIndicator detentHealthIndicator(DetentHost host) {
            return new DetentHealthIndicator(host);
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(MeterBinder.class)
    static final class MetricsConfiguration {
        /** A standby has only the gauge that says so. The rest come with its first term. */
        @Bean
        MeterBinder detentMetrics(DetentHost host, DetentProperties properties) {
            MicrometerBinder binder = new MicrometerBinder(
                    () -> host.current().map(Detent::health).orElseGet(() -> new Health(Map.of())));
            return registry -> {
                (properties.metricsPerDevice() ? binder.perDevice() : binder).bindTo(registry);
                Gauge.builder("detent.owner", () -> host.current().isPresent() ? 1 : 0)
                        .register(registry);
            };
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(ConditionalOnAvailableEndpoint.class)
    static final class EndpointConfiguration {
        @Bean
        @ConditionalOnAvailableEndpoint
        DetentEndpoint detentEndpoint(DetentHost host) {
            return new DetentEndpoint(host);
        }
    }
}
