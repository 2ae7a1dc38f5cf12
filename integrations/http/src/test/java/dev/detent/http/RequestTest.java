package dev.detent.http;

import static dev.detent.api.Outcome.EXECUTED;
import static dev.detent.api.Outcome.NOT_EXECUTED;
import static dev.detent.api.Outcome.UNKNOWN;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.api.DeviceState;
import dev.detent.api.Key;
import dev.detent.api.Operation;
import dev.detent.api.Reason;
import dev.detent.api.Result;
import dev.detent.limits.Limits;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What is sent, and what each reply is taken for. */
class RequestTest extends HttpRig {
    @Test
    void aCommandIsOneRequestAndItsResultIsTheBody() {
        start("/api/");

        Result result = doors.call(HttpCommand.post("/open/7?by=a%20b", "{\"for\": \"Zoë\"}"), Key.of(7), PATIENCE);

        assertSucceeded(result);
        assertEquals("opening 1 of 7", HttpStream.text(result));
        Locker.Seen seen = locker.seen.get(0);
        assertEquals(
                "POST /api/open/7?by=a%20b {\"for\": \"Zoë\"}",
                seen.method() + " " + seen.target() + " " + seen.body());
        assertEquals(List.of("application/json"), seen.headers().get("Content-Type"));
        // Some proxies take it as leave to repeat a request.
        assertNull(seen.headers().get("Idempotency-Key"));
    }

    @Test
    void onlyADeclaredStatusRulesOutAnEffectAndNoRedirectIsFollowed() {
        start("?harmless=400,429&failed=422");
        for (int status : List.of(201, 204, 301, 307, 400, 401, 404, 408, 422, 429, 500, 502, 503, 504)) {
            locker.status = status;

            Result result = open(status);

            switch (status) {
                case 201, 204 -> assertSucceeded(result);
                case 400, 429 -> assertEnded(NOT_EXECUTED, Reason.REJECTED, status, result);
                case 422 -> assertEnded(EXECUTED, Reason.COMPLETED, status, result);
                default -> assertEnded(UNKNOWN, Reason.DEVICE_ERROR, status, result);
            }
            assertEquals(1, locker.openings(status));
        }
    }

    @Test
    void aRequestThatWasOnlyAcceptedOrRedirectedHasRunIfTheAddressSaysSo() {
        start("");
        locker.status = 202;
        Result accepted = open(1);
        assertEnded(UNKNOWN, Reason.DEVICE_ERROR, 202, accepted);
        assertTrue(accepted.detail().contains("executed=202"), accepted.detail());

        start("?executed=202,303");

        assertSucceeded(open(2));
        locker.status = 303;
        assertSucceeded(open(3));
    }

    @Test
    void aRequestThatCouldNotLeaveIsNotExecuted() throws IOException {
        start("");
        assertSucceeded(open(1));
        proxy.close();

        assertEnded(NOT_EXECUTED, Reason.UNREACHABLE, 0, open(2));

        proxy.open();
        assertSucceeded(open(2));
        assertEquals(1, locker.openings(2));
    }

    @Test
    void aBodyThatNoResultCanHoldIsCutAndShowsItsStatus() {
        start("");
        locker.reply = "x".repeat(Limits.MAX_BYTES);
        assertSucceeded(open(1));
        locker.reply = "x".repeat(Limits.MAX_BYTES + 1);

        assertEnded(EXECUTED, Reason.COMPLETED, 200, open(2));

        start("");
        assertEquals(Limits.MAX_BYTES, open(2).bytes().capacity());
    }

    @Test
    void aPayloadCannotAddToTheRequestsHead() {
        start("");
        byte[] payload = "/open/1\r\nX-Extra:1".getBytes(UTF_8);

        Result result = device.stream("doors").call(Operation.once("POST"), Key.of(1), payload, PATIENCE);

        assertEnded(NOT_EXECUTED, Reason.MALFORMED_REQUEST, 0, result);
        assertEquals(List.of(), locker.seen);
        assertThrows(IllegalArgumentException.class, () -> HttpCommand.get("/a b"));
    }

    @Test
    void headersAreFetchedForEachRequestAndNeverJournaled() throws IOException {
        AtomicInteger renewals = new AtomicInteger();
        driver = new HttpDriver()
                .withHeaders(url -> Map.of(
                        "Authorization",
                        "Bearer sesame" + renewals.incrementAndGet(),
                        "content-type",
                        "text/plain",
                        "X-For",
                        url));
        start("/api?harmless=400");
        open(1);
        proxy.next.add(CuttingProxy.Cut.BEFORE_THE_REPLY);
        open(2);
        host.close();

        assertEquals(List.of("Bearer sesame2"), locker.seen.get(1).headers().get("Authorization"));
        assertEquals(List.of("text/plain"), locker.seen.get(1).headers().get("Content-Type"));
        assertEquals(
                "http://127.0.0.1:" + proxy.port() + "/api",
                locker.seen.get(1).headers().getFirst("X-For"));
        assertTrue(journalHolds("/open/2"));
        assertFalse(journalHolds("sesame"));
    }

    @Test
    void aHeaderThatCannotBeSentStopsTheRequestWithoutBeingShown() throws IOException {
        driver = new HttpDriver().withHeaders(url -> Map.of("Authorization", "Bearer sesame\nX-Extra: 1"));
        start("");

        assertEnded(NOT_EXECUTED, Reason.UNREACHABLE, 0, open(1));

        while (!journalHolds("Authorization must be one line")) {
            device.await(DeviceState.FAILED, Duration.ofMillis(20));
        }
        assertFalse(journalHolds("sesame"));
        assertEquals(List.of(), locker.seen);
    }

    @Test
    void aConnectionIsUsedAgainOnlyIfTheAddressSaysSoAndItIsStillOpen() throws IOException {
        start("");
        open(1);
        open(2);
        start("?reuse=1m");
        open(3);
        open(4);
        proxy.close();
        proxy.open();

        assertSucceeded(open(5));

        List<Integer> ports = locker.seen.stream().map(Locker.Seen::clientPort).toList();
        assertNotEquals(ports.get(0), ports.get(1));
        assertEquals(ports.get(2), ports.get(3));
    }

    @Test
    void aReplyThatNobodyAskedForIsNotTakenForTheNextRequests() throws IOException {
        byte[] twice = "HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n".repeat(2).getBytes(UTF_8);
        byte[] refusal = "HTTP/1.1 400 No\r\nContent-Length: 0\r\n\r\n".getBytes(UTF_8);
        try (ServerSocket server = new ServerSocket(0, 8, Locker.ANY_PORT.getAddress())) {
            new Thread(() -> answerWith(server, List.of(twice, refusal).iterator())).start();
            startAt("http://127.0.0.1:" + server.getLocalPort() + "?reuse=1m&harmless=400");

            assertSucceeded(doors.call(HttpCommand.get("/open/1"), Key.of(1), PATIENCE));
            assertEnded(
                    NOT_EXECUTED, Reason.REJECTED, 400, doors.call(HttpCommand.get("/open/2"), Key.of(2), PATIENCE));
        }
    }

    /** Writes the next reply after each request that has no body, on whichever connection that comes. */
    private static void answerWith(ServerSocket server, Iterator<byte[]> replies) {
        while (replies.hasNext()) {
            try (Socket client = server.accept()) {
                BufferedReader request = new BufferedReader(new InputStreamReader(client.getInputStream(), UTF_8));
                for (String line = request.readLine(); line != null; line = request.readLine()) {
                    if (line.isEmpty()) {
                        client.getOutputStream().write(replies.next());
                    }
                }
            } catch (IOException closed) {
                return;
            }
        }
    }

    private boolean journalHolds(String text) throws IOException {
        try (Stream<Path> files = Files.walk(folder)) {
            for (Path file :
                    files.filter(path -> path.toString().endsWith(".cq4")).toList()) {
                if (Files.readString(file, ISO_8859_1).contains(text)) {
                    return true;
                }
            }
        }
        return false;
    }
}
