package dev.detent.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.detent.api.Effect;
import dev.detent.api.Operation;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.regex.Pattern;
import org.agrona.DirectBuffer;

/**
 * One HTTP request, as a command. It is ONCE whatever its method, since many relays switch on a GET. Immutable.
 *
 * <p>Its operation is the method. Its payload is the path and then, after one space, any body. Both are journaled, so
 * credentials belong in {@link HttpDriver#withHeaders}.
 */
public final class HttpCommand {
    public static final List<String> METHODS = List.of("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE");

    /** What RFC 3986 allows in a path and a query, and the brackets that many devices want unescaped. */
    private static final Pattern PATH = Pattern.compile("/[\\w.~!$&'()*+,;=:@/?%\\[\\]-]*");

    private final Operation operation;
    private final String path;
    private final byte[] body;

    private HttpCommand(Operation operation, String path, byte[] body) {
        this.operation = operation;
        this.path = path;
        this.body = body;
    }

    /**
     * A request with any method.
     *
     * @param path with any query, as it goes on the wire. It is put after the path of the device's address.
     * @throws IllegalArgumentException if the method is none of {@link #METHODS}, or the path is malformed
     */
    public static HttpCommand of(String method, String path, byte[] body) {
        return checked(method, path, body.clone());
    }

    /** Takes the body over. */
    private static HttpCommand checked(String method, String path, byte[] body) {
        if (!METHODS.contains(method)) {
            throw new IllegalArgumentException("'" + method + "' is not one of " + String.join(", ", METHODS));
        }
        if (!isPath(path)) {
            throw new IllegalArgumentException("'" + path + "' is not a path: start it with /, and write a space, a #"
                    + " or a letter outside ASCII with a percent sign, as in /doors/back%20yard");
        }
        return new HttpCommand(Operation.once(method), path, body);
    }

    /** The body is sent as UTF-8. */
    public static HttpCommand of(String method, String path, String body) {
        return checked(method, path, body.getBytes(UTF_8));
    }

    public static HttpCommand get(String path) {
        return of("GET", path, "");
    }

    public static HttpCommand post(String path, String body) {
        return of("POST", path, body);
    }

    static boolean isPath(String text) {
        return PATH.matcher(text).matches();
    }

    /** Throws {@link IllegalArgumentException} if the payload is not one that {@link #payload} makes. */
    static HttpCommand decode(String method, DirectBuffer payload) {
        int end = 0;
        while (end < payload.capacity() && payload.getByte(end) != ' ') {
            end++;
        }
        byte[] path = new byte[end];
        byte[] body = new byte[Math.max(0, payload.capacity() - end - 1)];
        payload.getBytes(0, path);
        payload.getBytes(payload.capacity() - body.length, body);
        return checked(method, new String(path, ISO_8859_1), body);
    }

    /** Declares that it sets a state. It then needs no key, and is sent again if its reply is lost. */
    public HttpCommand repeatable() {
        return new HttpCommand(new Operation(operation.name(), Effect.REPEATABLE), path, body);
    }

    /** Declares that it changes nothing. It is then repeatable, and also goes to a device that is halted. */
    public HttpCommand read() {
        return new HttpCommand(new Operation(operation.name(), Effect.READ), path, body);
    }

    public Operation operation() {
        return operation;
    }

    public byte[] payload() {
        byte[] head = (body.length == 0 ? path : path + " ").getBytes(US_ASCII);
        return ByteBuffer.allocate(head.length + body.length)
                .put(head)
                .put(body)
                .array();
    }

    String path() {
        return path;
    }

    byte[] body() {
        return body;
    }
}
