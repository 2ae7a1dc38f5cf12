package dev.detent.spring;

import dev.detent.DeviceServer;
import dev.detent.api.Key;
import dev.detent.api.Operation;
import dev.detent.api.Payload;
import dev.detent.api.Result;
import dev.detent.handler.Completion;
import dev.detent.handler.DeviceDefinition;
import dev.detent.handler.Records;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ApplicationListener;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.PayloadApplicationEvent;

/** Applications that share one journal, and a pump whose "move" lasts until the test ends it. */
abstract class Shop {
    static final Duration PATIENCE = Duration.ofSeconds(60);
    static final Operation PULSE = Operation.once("pulse");
    static final Operation MOVE = Operation.once("move");

    @TempDir
    Path folder;

    final List<Long> effects = new CopyOnWriteArrayList<>();
    final BlockingQueue<Completion> moves = new LinkedBlockingQueue<>();
    final BlockingQueue<Result> resolutions = new LinkedBlockingQueue<>();
    final Map<String, Object> properties = new LinkedHashMap<>();
    private final List<ConfigurableApplicationContext> applications = new ArrayList<>();
    private DeviceServer pump;

    @BeforeEach
    void startPump() {
        pump = DeviceServer.builder(DeviceDefinition.builder()
                        .records(Records.VOLATILE)
                        .guarded(
                                PULSE.name(), call -> effects.add(call.payload().getLong(0)))
                        .guarded(MOVE.name(), call -> {
                            effects.add(call.payload().getLong(0));
                            moves.add(call.finishLater());
                        })
                        .build())
                .listen("local:" + folder.getFileName());
        properties.put("spring.main.banner-mode", "off");
        properties.put("logging.level.root", "off");
        properties.put("detent.journal.folder", folder.resolve("journal").toString());
        properties.put("detent.journal.mode", "open-or-create");
        properties.put("detent.journal.segment-size", "64KB");
        properties.put("detent.devices.Pump_1.address", pump.address());
        properties.put("detent.settings.start-within", "60s");
    }

    @AfterEach
    void stopAll() {
        applications.forEach(ConfigurableApplicationContext::close);
        pump.close();
    }

    abstract SpringApplicationBuilder application();

    ConfigurableApplicationContext start(String... more) {
        ApplicationListener<PayloadApplicationEvent<Object>> listener = ApplicationListener.forPayload(event -> {
            if (event instanceof ResolutionEvent resolution) {
                resolutions.add(resolution.result());
            }
        });
        ConfigurableApplicationContext started = application()
                .registerShutdownHook(false)
                .listeners(listener)
                .properties(properties)
                .run(Stream.of(more).map(property -> "--" + property).toArray(String[]::new));
        applications.add(started);
        return started;
    }

    static Result call(ConfigurableApplicationContext application, Operation operation, long key) {
        return application.getBean(DetentHost.class).stream("Pump_1", "doses")
                .call(operation, Key.of(key), Payload.of(key), PATIENCE);
    }
}
