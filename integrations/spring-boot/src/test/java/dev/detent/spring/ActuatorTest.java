package dev.detent.spring;

import static dev.detent.testing.Waiting.await;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.api.Key;
import dev.detent.api.Outcome;
import dev.detent.api.Payload;
import dev.detent.api.Reason;
import dev.detent.api.Result;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;

/** Whole web applications, asked over HTTP as a load balancer or an operator would. */
@Tag("system")
class ActuatorTest extends Shop {
    private static final String FINDING =
            "{\"device\":\"Pump_1\",\"stream\":\"doses\",\"key\":\"1\",\"outcome\":\"executed\",\"note\":\"seen\"}";

    private final HttpClient client = HttpClient.newHttpClient();

    @EnableAutoConfiguration
    static class Application {}

    @Override
    SpringApplicationBuilder application() {
        return new SpringApplicationBuilder(Application.class)
                .properties(
                        "server.address=127.0.0.1",
                        "server.port=0",
                        "management.endpoints.web.exposure.include=health,metrics,detent",
                        "management.endpoint.health.show-details=always");
    }

    @Test
    void healthMetricsAndFindingsFollowTheOwner() throws Exception {
        ConfigurableApplicationContext first =
                start("detent.devices.absent.address=local:absent", "detent.settings.stall-after=50ms");
        ConfigurableApplicationContext second = start("management.endpoint.detent.access=unrestricted");
        assertAnswer(200, "UP", get(second, "health/liveness"));
        assertAnswer(503, "OUT_OF_SERVICE", get(second, "health/readiness"));
        assertAnswer(200, "standby", get(second, "health/detent"));
        assertAnswer(200, "\"value\":0.0", get(second, "metrics/detent.owner"));
        assertAnswer(503, "does not own", get(second, "detent"));

        var unused = first.getBean(DetentHost.class).stream("absent", "doses")
                .callAsync(PULSE, Key.of(9), Payload.of(9), Duration.ofSeconds(2));
        await(() -> get(first, "health/detent").body().contains("cannot be reached"));
        assertAnswer(200, "UP", get(first, "health/readiness"));
        assertAnswer(200, "owner", get(first, "health"));

        CompletableFuture<Result> interrupted = CompletableFuture.supplyAsync(() -> call(first, MOVE, 1));
        moves.take().abandon();
        assertEquals(Reason.INTERRUPTED, interrupted.join().reason());
        assertAnswer(200, "\"nextStep\":\"INSPECT_DEVICE\"", get(first, "detent"));
        assertEquals(405, post(first, "detent", FINDING).statusCode());
        assertEquals(404, post(first, "detent/acknowledge-gap", "{}").statusCode());

        first.close();
        await(() -> get(second, "health/readiness").statusCode() == 200);
        assertAnswer(200, "\"key\":\"1\"", get(second, "detent"));
        assertAnswer(400, "EXECUTED or NOT_EXECUTED", post(second, "detent", FINDING.replace("executed", "unknown")));
        assertAnswer(200, "EXECUTED", post(second, "detent", FINDING));
        assertAnswer(409, "is not in doubt", post(second, "detent", FINDING));
        assertAnswer(200, "{\"journalGap\":false,\"unknowns\":[]}", post(second, "detent/acknowledge-gap", "{}"));
        Result news;
        do {
            news = resolutions.poll(PATIENCE.toSeconds(), SECONDS);
        } while (news.reason() != Reason.OPERATOR);
        assertEquals(Outcome.EXECUTED, news.outcome());

        assertTrue(call(second, PULSE, 2).succeeded());
        await(() -> get(second, "metrics/detent.stalls").statusCode() == 200
                && get(second, "metrics/detent.executed").body().contains("\"value\":1.0"));
        assertEquals(List.of(1L, 2L), effects);
    }

    @Test
    void aHostWhoseJournalHasFailedAsksToBeRestarted() throws IOException {
        ConfigurableApplicationContext application = start();
        Files.move(folder.resolve("journal"), folder.resolve("gone"));
        long[] key = {0};
        await(() -> call(application, PULSE, ++key[0]).reason() == Reason.JOURNAL_FAILED);

        assertAnswer(503, "DOWN", get(application, "health/liveness"));
        assertAnswer(503, "check the disk and restart", get(application, "health"));
    }

    private HttpResponse<String> get(ConfigurableApplicationContext application, String path) {
        return send(request(application, path));
    }

    private HttpResponse<String> post(ConfigurableApplicationContext application, String path, String json) {
        return send(request(application, path)
                .header("Content-Type", "application/json")
                .POST(HttpRequest.BodyPublishers.ofString(json)));
    }

    private static HttpRequest.Builder request(ConfigurableApplicationContext application, String path) {
        String port = application.getEnvironment().getProperty("local.server.port");
        return HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + "/actuator/" + path));
    }

    private HttpResponse<String> send(HttpRequest.Builder request) {
        try {
            return client.send(request.timeout(PATIENCE).build(), HttpResponse.BodyHandlers.ofString());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    private static void assertAnswer(int status, String part, HttpResponse<String> answer) {
        assertEquals(status, answer.statusCode(), answer.body());
        assertTrue(answer.body().contains(part), answer.body());
    }
}
