package dev.detent;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.detent.api.Key;
import dev.detent.api.Outcome;
import dev.detent.api.Reason;
import dev.detent.api.Result;
import dev.detent.client.Host;
import dev.detent.engine.DeviceSession;
import dev.detent.engine.Engine;
import dev.detent.engine.SavedResult;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * What came of asking a device about its keys in doubt, as {@link Operator#reconcile} returns it. Immutable.
 *
 * @param finished whether the device has said all that it can
 * @param trouble why the device is not connected, or nothing
 * @param results the keys that were settled meanwhile, and then those that are still UNKNOWN
 */
public record Reconciliation(boolean finished, String trouble, List<Result> results) {
    /** Leaves the news to the application, which still hears of each settled key as a resolution. */
    static Reconciliation run(Host host, String device, Duration limit) {
        DeviceSession session = host.query(engine -> engine.directory().opened(device));
        List<Result> before = host.query(engine -> unknownsOn(engine, device));
        boolean finished = Device.reconcile(host, session, limit);
        List<Result> unknowns = host.query(engine -> unknownsOn(engine, device));
        Set<Map.Entry<String, Key>> stillUnknown = unknowns.stream()
                .map(result -> Map.entry(result.stream(), result.key()))
                .collect(Collectors.toSet());
        List<Result> results = new ArrayList<>();
        for (Result doubted : before) {
            if (!stillUnknown.contains(Map.entry(doubted.stream(), doubted.key()))) {
                host.submitter(host.query(engine ->
                                Objects.requireNonNull(engine.directory().findStream(device, doubted.stream()))))
                        .lookup(doubted.key())
                        .filter(now -> now.outcome() != Outcome.UNKNOWN)
                        .ifPresent(results::add);
            }
        }
        results.addAll(unknowns);
        return new Reconciliation(finished, session.trouble(), List.copyOf(results));
    }

    static List<Result> unknownsOn(Engine engine, String device) {
        return engine.unknowns().list().stream()
                .filter(result -> result.device().equals(device))
                .toList();
    }

    String encode() {
        return Stream.concat(
                        Stream.of(line(finished, trouble)), results.stream().map(Reconciliation::encodeResult))
                .collect(Collectors.joining("\n"));
    }

    static Reconciliation decode(String text) {
        List<String[]> lines = text.strip().lines().map(Reconciliation::fields).toList();
        return new Reconciliation(
                Boolean.parseBoolean(lines.get(0)[0]),
                lines.get(0)[1],
                lines.stream().skip(1).map(Reconciliation::decodeResult).toList());
    }

    private static String line(Object... fields) {
        return Arrays.stream(fields)
                .map(field -> URLEncoder.encode(field.toString(), UTF_8))
                .collect(Collectors.joining(","));
    }

    private static String[] fields(String line) {
        return Arrays.stream(line.split(",", -1))
                .map(field -> URLDecoder.decode(field, UTF_8))
                .toArray(String[]::new);
    }

    private static String encodeResult(Result result) {
        byte[] bytes = new byte[result.bytes().capacity()];
        result.bytes().getBytes(0, bytes);
        return line(
                result.device(),
                result.stream(),
                result.operation(),
                OperatorRequest.encodeKey(result.key()),
                result.outcome(),
                result.reason(),
                result.status(),
                HexFormat.of().formatHex(bytes),
                result.attempts(),
                result.resolvable());
    }

    /** Such a result is not the end of a submission, so it has no ticket, no detail and no mark of a repeat. */
    private static Result decodeResult(String[] fields) {
        return new SavedResult(
                0,
                fields[0],
                fields[1],
                fields[2],
                OperatorRequest.decodeKey(fields[3]),
                Outcome.valueOf(fields[4]),
                Reason.valueOf(fields[5]),
                "",
                Integer.parseInt(fields[6]),
                new UnsafeBuffer(HexFormat.of().parseHex(fields[7])),
                Integer.parseInt(fields[8]),
                Boolean.parseBoolean(fields[9]),
                false,
                false);
    }
}
