package dev.detent.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.detent.api.Key;
import dev.detent.api.Reason;
import dev.detent.driver.Attempt;
import dev.detent.driver.Profile;
import dev.detent.driver.Query;
import dev.detent.http.HttpSocket.Response;
import java.io.IOException;
import java.time.Duration;
import java.util.HexFormat;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import javax.net.ssl.SSLSocketFactory;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.HttpException;
import org.apache.hc.core5.http.HttpHeaders;
import org.apache.hc.core5.http.HttpStatus;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;
import org.apache.hc.core5.http.message.BasicClassicHttpRequest;
import org.jspecify.annotations.Nullable;

/** One device's requests, and what each reply proves. One thread at a time uses it, and is blocked meanwhile. */
final class HttpDevice implements AutoCloseable {
    private static final Duration PROBE_TIMEOUT = Duration.ofSeconds(2);
    private static final String ONLY_ACCEPTED = "202 says that the request was accepted, and not that it ran: give the"
            + " address a probe, or add executed=202 if this device always acts on what it accepts";
    private static final Set<Integer> NOT_FOUND =
            Set.of(HttpStatus.SC_NO_CONTENT, HttpStatus.SC_NOT_FOUND, HttpStatus.SC_GONE);
    private static final Pattern UUID = Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

    private final HttpAddress address;
    private final @Nullable SSLSocketFactory tls;
    private final Supplier<Map<String, String>> headers;
    private @Nullable HttpSocket socket;

    /** It connects once, so that a device counts as connected only if it can be reached. */
    HttpDevice(HttpAddress address, @Nullable SSLSocketFactory tls, Supplier<Map<String, String>> headers)
            throws IOException {
        this.address = address;
        this.tls = tls;
        this.headers = headers;
        new HttpSocket(address, tls).close();
    }

    Profile describe(Profile profile) {
        return address.remembersKeys() ? profile.rememberingKeysFor(address.idempotency()) : profile;
    }

    /** Whatever it throws comes after an answer, and has the device opened anew. */
    void send(Attempt attempt) throws IOException {
        HttpCommand command;
        try {
            command = HttpCommand.decode(attempt.operation(), attempt.payload());
        } catch (IllegalArgumentException e) {
            attempt.rejected(Reason.MALFORMED_REQUEST, 0);
            return;
        }
        ClassicHttpRequest request;
        try {
            request = requestFor(command);
            connect();
        } catch (IOException | RuntimeException e) {
            attempt.rejected(Reason.UNREACHABLE, 0);
            throw e;
        }
        if (attempt.once() && address.remembersKeys()) {
            request.addHeader(HttpDriver.IDEMPOTENCY_KEY, address.idempotencyKey(attempt.stream(), attempt.key()));
        }
        if (!attempt.mayStart()) {
            close();
            return;
        }
        try {
            judge(attempt, exchange(request, timeoutOr(attempt.timeLeft())));
        } catch (IOException e) {
            attempt.lost();
        } catch (HttpException e) {
            attempt.lost(Reason.MALFORMED_REPLY, 0);
        }
    }

    private void judge(Attempt attempt, Response response) {
        int status = response.status();
        if (address.isSuccess(status) || address.failed().contains(status)) {
            attempt.done(address.isSuccess(status) && !response.isCut() ? 0 : status, response.body());
        } else if (status == HttpStatus.SC_ACCEPTED && !(attempt.once() && address.hasProbe())) {
            attempt.inDoubt(Reason.DEVICE_ERROR, status, ONLY_ACCEPTED);
        } else if (address.harmless().contains(status)) {
            attempt.rejected(status);
        } else if (attempt.once() && (!address.remembersKeys() || mayDifferNextTime(status))) {
            attempt.lost(Reason.DEVICE_ERROR, status);
        } else {
            attempt.inDoubt(Reason.DEVICE_ERROR, status);
        }
    }

    /** A server that honours keys answers 409 while it is still at work on the first request. */
    private static boolean mayDifferNextTime(int status) {
        return HttpAddress.OF_GATEWAYS.contains(status) || status == HttpStatus.SC_CONFLICT;
    }

    void probe(Query query) {
        if (!address.hasProbe()) {
            return;
        }
        try {
            Response response = lookUp(query.stream(), query.key());
            // Many servers answer 200 to any path, so the same reply for a key that nobody has used proves nothing.
            if (isFound(response) && isMissing(lookUp(query.stream(), unusedKeyLike(query.key())))) {
                query.done(0, response.body());
            }
        } catch (IOException | HttpException e) {
            query.noRecord();
        }
    }

    private Response lookUp(String stream, Key key) throws IOException, HttpException {
        ClassicHttpRequest request = requestFor(HttpCommand.get(address.probePath(stream, key)));
        connect();
        return exchange(request, timeoutOr(PROBE_TIMEOUT));
    }

    private boolean isFound(Response response) {
        return response.status() == HttpStatus.SC_OK
                && !response.isCut()
                && new String(response.body(), UTF_8).contains(address.found());
    }

    /** Without a text to find, the status is all the evidence, and a refusal such as 400 or 429 is none. */
    private boolean isMissing(Response response) {
        return address.found().isEmpty()
                ? NOT_FOUND.contains(response.status())
                : !isFound(response) && response.status() < HttpStatus.SC_SERVER_ERROR;
    }

    /** A route that takes only a UUID or a 32-bit number would answer 404 to anything else, without looking. */
    private static Key unusedKeyLike(Key key) {
        ThreadLocalRandom random = ThreadLocalRandom.current();
        String text = key.toString();
        if (UUID.matcher(text).matches()) {
            return Key.text(text.substring(0, text.lastIndexOf('-') + 1)
                    + HexFormat.of().toHexDigits(random.nextLong(), 12));
        }
        long least = text.matches("\\d{1,9}") ? 1L << 30 : 1L << 52;
        return Key.of(random.nextLong(least, 2 * least));
    }

    private ClassicHttpRequest requestFor(HttpCommand command) {
        String method = command.operation().name();
        ClassicHttpRequest request = new BasicClassicHttpRequest(method, "/");
        request.setPath(address.base() + command.path());
        request.addHeader(HttpHeaders.HOST, address.authority());
        request.addHeader(HttpHeaders.USER_AGENT, "detent");
        if (address.reuse().isZero()) {
            request.addHeader(HttpHeaders.CONNECTION, "close");
        }
        if (command.body().length > 0) {
            request.addHeader(HttpHeaders.CONTENT_TYPE, "application/json");
        }
        if (command.body().length > 0 || method.startsWith("P")) {
            request.addHeader(HttpHeaders.CONTENT_LENGTH, command.body().length);
            request.setEntity(new ByteArrayEntity(command.body(), null));
        }
        headers.get().forEach(request::setHeader);
        return request;
    }

    private Duration timeoutOr(Duration usual) {
        return address.timeout().isZero() ? usual : address.timeout();
    }

    private void connect() throws IOException {
        if (socket == null || !socket.isFitToReuse(address.reuse())) {
            close();
            socket = new HttpSocket(address, tls);
        }
    }

    private Response exchange(ClassicHttpRequest request, Duration timeout) throws IOException, HttpException {
        HttpSocket open = Objects.requireNonNull(socket);
        try {
            return open.exchange(request, timeout);
        } finally {
            if (!open.isKeptAlive()) {
                close();
            }
        }
    }

    @Override
    public void close() {
        if (socket != null) {
            socket.close();
            socket = null;
        }
    }
}
