package dev.detent;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.detent.api.Key;
import dev.detent.api.KeyKind;
import dev.detent.api.Outcome;
import dev.detent.client.Host;
import dev.detent.engine.DeviceSession;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.List;

/** What an {@link Operator} asks of the host that has a journal, and how that travels: as text, one field a line. */
sealed interface OperatorRequest {
    /** The first line of the answer to a request that was served. Any other answer is the reason why not. */
    String SERVED = "recorded";

    String TEXT_KEY = "text:";

    List<String> fields();

    /**
     * Returns the rest of the answer.
     *
     * @param closedFor how long the journal was closed before this host opened it for the request; otherwise zero
     */
    String serve(Host host, Duration closedFor, Duration within);

    default String encode() {
        return String.join("\n", fields());
    }

    /** Serves an encoded request on a running host, and never throws. */
    static String answer(Host host, String encoded, Duration within) {
        try {
            // The note comes last, because it may have line ends of its own.
            String[] fields = encoded.split("\n", 5);
            OperatorRequest request = decode(fields);
            return SERVED + request.serve(host, Duration.ZERO, within);
        } catch (RuntimeException e) {
            return String.valueOf(e.getMessage());
        }
    }

    /** The reverse of {@link #answer}: returns what {@link #serve} returned, or throws its refusal. */
    static String accept(String answer) {
        if (!answer.equals(SERVED) && !answer.startsWith(SERVED + "\n")) {
            throw new IllegalStateException(answer);
        }
        return answer.substring(SERVED.length());
    }

    private static OperatorRequest decode(String[] fields) {
        if (fields.length == 2 && fields[1].equals(Reconcile.VERB)) {
            return new Reconcile(fields[0]);
        }
        if (fields.length == 2 && fields[1].equals(Retire.VERB)) {
            return new Retire(fields[0]);
        }
        if (fields.length < 5) {
            throw new IllegalArgumentException("the request is incomplete");
        }
        return new Resolve(
                new Finding(fields[0], fields[1], decodeKey(fields[2]), Outcome.valueOf(fields[3]), fields[4]));
    }

    /** A text key may look like a key of another kind, and may have any character. */
    static String encodeKey(Key key) {
        return key.kind() == KeyKind.TEXT ? TEXT_KEY + URLEncoder.encode(key.text(), UTF_8) : key.toString();
    }

    static Key decodeKey(String field) {
        return field.startsWith(TEXT_KEY)
                ? Key.text(URLDecoder.decode(field.substring(TEXT_KEY.length()), UTF_8))
                : Key.parse(field);
    }

    record Resolve(Finding finding) implements OperatorRequest {
        @Override
        public List<String> fields() {
            return List.of(
                    finding.device(),
                    finding.stream(),
                    encodeKey(finding.key()),
                    finding.outcome().name(),
                    finding.note());
        }

        @Override
        public String serve(Host host, Duration closedFor, Duration within) {
            new Resolver(host, closedFor).record(finding, within);
            return "";
        }
    }

    record Reconcile(String device) implements OperatorRequest {
        private static final String VERB = "reconcile";

        @Override
        public List<String> fields() {
            return List.of(device, VERB);
        }

        @Override
        public String serve(Host host, Duration closedFor, Duration within) {
            return "\n" + Reconciliation.run(host, device, within).encode();
        }
    }

    record Retire(String device) implements OperatorRequest {
        private static final String VERB = "retire";

        @Override
        public List<String> fields() {
            return List.of(device, VERB);
        }

        @Override
        public String serve(Host host, Duration closedFor, Duration within) {
            long endNs = CommandStream.deadline(host, within);
            host.runDurably(engine -> {
                DeviceSession session = engine.directory().findDevice(device);
                if (session == null) {
                    throw new IllegalStateException("the journal has no device '" + device + "'");
                }
                if (host.nowNs() - endNs >= 0) {
                    throw new IllegalStateException("the time ran out, and the device was not retired: try again");
                }
                engine.directory().retire(session);
            });
            return "\n"
                    + host.query(engine -> Reconciliation.unknownsOn(engine, device))
                            .size();
        }
    }
}
