package dev.detent.spring;

import static dev.detent.testing.Waiting.await;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.DeviceServer;
import dev.detent.api.Key;
import dev.detent.api.Outcome;
import dev.detent.api.Payload;
import dev.detent.api.Reason;
import dev.detent.api.Result;
import dev.detent.api.Settings;
import dev.detent.handler.Completion;
import dev.detent.handler.DeviceDefinition;
import dev.detent.handler.Records;
import dev.detent.log.OpenMode;
import dev.detent.testing.Jdk;
import dev.detent.transport.LinkOptions;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.ssl.SslAutoConfiguration;
import org.springframework.boot.availability.ApplicationAvailability;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.MapConfigurationPropertySource;
import org.springframework.context.ApplicationListener;
import org.springframework.context.ConfigurableApplicationContext;

/** The starter by itself, with no web server and little of Boot's other auto-configuration. */
class StarterTest extends Shop {
    private static final String PASSWORD = "for-tests";

    @Override
    SpringApplicationBuilder application() {
        return new SpringApplicationBuilder(DetentAutoConfiguration.class, SslAutoConfiguration.class)
                .web(WebApplicationType.NONE);
    }

    @Test
    void aStandbyIsAliveAndNotReadyUntilTheOwnerHasFinishedItsCommandsAndClosed() throws Exception {
        ConfigurableApplicationContext first = start("detent.settings.close-within=60s");
        ConfigurableApplicationContext second = start();
        assertEquals("CORRECT ACCEPTING_TRAFFIC", availability(first));
        assertEquals("CORRECT REFUSING_TRAFFIC", availability(second));
        assertThrows(NotOwnerException.class, () -> call(second, MOVE, 1));

        DetentHost owner = first.getBean(DetentHost.class);
        CompletableFuture<Result> live =
                owner.stream("Pump_1", "doses").callAsync(MOVE, Key.of(1), Payload.of(1), PATIENCE);
        Completion move = moves.take();
        CompletableFuture<Void> closed = CompletableFuture.runAsync(first::close);
        await(() -> owner.require().obstacle().orElse(null) == Reason.CLOSED);
        move.finish();
        closed.join();
        assertTrue(live.join().succeeded());

        await(() -> availability(second).equals("CORRECT ACCEPTING_TRAFFIC"));
        assertTrue(call(second, MOVE, 1).duplicate());
        assertEquals(List.of(1L), effects);
    }

    @Test
    @Tag("system")
    void whatOneProcessLeftInDoubtComesToTheNextAsAnEvent() throws Exception {
        ConfigurableApplicationContext first = start("detent.settings.close-within=1ms");
        CompletableFuture<Result> live = CompletableFuture.supplyAsync(() -> call(first, MOVE, 1));
        Completion move = moves.take();
        first.close();
        assertEquals(Outcome.UNKNOWN, live.join().outcome());

        move.finish();
        start();
        Result news;
        do {
            news = resolutions.poll(PATIENCE.toSeconds(), SECONDS);
        } while (news.outcome() == Outcome.UNKNOWN);
        assertEquals("1 EXECUTED", news.key() + " " + news.outcome());
    }

    @ParameterizedTest
    @Tag("system")
    @CsvSource({
        "detent.journal.mode=open, set detent.journal.mode=open-or-create",
        "detent.journal.name=orders, set only one of",
        "detent.journal.folder=postgresql://db/plant, detent.journal.folder takes no URL",
        "detent.settings.start-witin=1s, detent.settings.start-witin",
        "detent.settings.keys-per-stream=1, keysPerStream",
        "detent.devices.valve.moved=true, a device needs an address",
        "detent.devices.valve.address=pigeon://loft, pigeon://loft",
    })
    void aWrongPropertyStopsTheStartAndIsNamed(String property, String message) {
        Throwable failure = assertThrows(RuntimeException.class, () -> start(property));
        String said = Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
                .map(Throwable::getMessage)
                .collect(Collectors.joining("\n"));
        assertTrue(said.contains(message), said);
    }

    @Test
    @Tag("system")
    void aMissingFolderIsNotMadeUnlessThatIsAskedFor() {
        properties.remove("detent.journal.mode");
        assertThrows(RuntimeException.class, this::start);
        assertFalse(Files.exists(folder.resolve("journal")));
    }

    @Test
    void aMissingJournalInADatabaseIsNotMadeEither() {
        DetentProperties bound = new Binder(new MapConfigurationPropertySource(Map.of("detent.journal.name", "orders")))
                .bindOrCreate("detent", DetentProperties.class);
        assertEquals(OpenMode.OPEN, bound.journal().modeOrDefault());
    }

    @Test
    @Tag("system")
    void aListenerThatHearsOfTheNewHostCanUseTheBean() {
        CompletableFuture<ConfigurableApplicationContext> context = new CompletableFuture<>();
        application()
                .properties(properties)
                .initializers((ConfigurableApplicationContext made) -> context.complete(made))
                .listeners(ApplicationListener.forPayload(event -> {
                    if (event instanceof HostOpenedEvent) {
                        call(context.join(), PULSE, 1);
                    }
                }))
                .run()
                .close();
        assertEquals(List.of(1L), effects);
    }

    @Test
    @Tag("system")
    void aFindingNamesATextKeyThatLooksLikeANumber() {
        DetentHost host = start().getBean(DetentHost.class);
        host.stream("Pump_1", "doses").call(PULSE, Key.text("1042"), Payload.of(1), PATIENCE);
        Object answer = new DetentEndpoint(host)
                .resolve("Pump_1", "doses", "1042", Outcome.EXECUTED, null)
                .getBody();
        assertTrue(answer.toString().contains("it is EXECUTED"), answer::toString);
    }

    @Test
    @Tag("system")
    void aBundleReachesADeviceOverTlsButOnlyWithATrustStore() throws Exception {
        LinkOptions tls = makeOneKeyForBothSides();
        DeviceDefinition remote = DeviceDefinition.builder()
                .records(Records.VOLATILE)
                .guarded(PULSE.name(), call -> effects.add(call.payload().getLong(0)))
                .build();
        try (DeviceServer server = DeviceServer.builder(remote).links(tls).listen("tls://127.0.0.1:0")) {
            properties.put("detent.devices.Pump_1.address", server.address());
            properties.put("detent.ssl-bundle", "plant");
            useStore("keystore", "key.p12");
            Exception refusal = assertThrows(RuntimeException.class, this::start);
            assertTrue(refusal.getMessage().contains("needs a trust store"), refusal::getMessage);

            useStore("truststore", "trust.p12");
            assertTrue(call(start(), PULSE, 1).succeeded());
        }
        assertEquals(List.of(1L), effects);
    }

    private LinkOptions makeOneKeyForBothSides() throws Exception {
        Path key = folder.resolve("key.p12");
        Path trust = folder.resolve("trust.p12");
        assertEquals(
                0,
                new ProcessBuilder(Jdk.newKey(key, PASSWORD, "key", "plant"))
                        .start()
                        .waitFor());

        KeyStore trusted = KeyStore.getInstance("PKCS12");
        trusted.load(null, null);
        trusted.setCertificateEntry(
                "plant",
                KeyStore.getInstance(key.toFile(), PASSWORD.toCharArray()).getCertificate("key"));
        try (OutputStream out = Files.newOutputStream(trust)) {
            trusted.store(out, PASSWORD.toCharArray());
        }
        return LinkOptions.defaults().withTls(key, trust, PASSWORD.toCharArray());
    }

    private void useStore(String kind, String file) {
        properties.put("spring.ssl.bundle.jks.plant." + kind + ".location", "file:" + folder.resolve(file));
        properties.put("spring.ssl.bundle.jks.plant." + kind + ".password", PASSWORD);
    }

    @Test
    void settingsThatAreLeftOutKeepDetentsDefaults() {
        assertEquals(Settings.defaults(), bind(Map.of()));
        assertEquals(
                Settings.builder()
                        .liveCommands(Settings.defaults().liveCommands(), 7)
                        .maxPayload(2048)
                        .stall(Duration.ofSeconds(9), Settings.defaults().stallReconnects())
                        .giveUp()
                        .build(),
                bind(Map.of(
                        "detent.settings.live-commands-per-stream", "7",
                        "detent.settings.max-payload", "2KB",
                        "detent.settings.stall-after", "9s",
                        "detent.settings.give-up", "true")));
    }

    private static Settings bind(Map<String, String> given) {
        DetentProperties bound =
                new Binder(new MapConfigurationPropertySource(given)).bindOrCreate("detent", DetentProperties.class);
        return bound.settings().toBuilder().journal(bound.journal().options()).build();
    }

    private static String availability(ConfigurableApplicationContext application) {
        ApplicationAvailability states = application.getBean(ApplicationAvailability.class);
        return states.getLivenessState() + " " + states.getReadinessState();
    }
}
