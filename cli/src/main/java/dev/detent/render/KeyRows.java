package dev.detent.render;

import dev.detent.api.Outcome;
import dev.detent.inspect.KeyOutcome;
import dev.detent.inspect.PayloadDecoder;
import dev.detent.inspect.PayloadText;
import java.util.regex.Pattern;

/** Writes replayed keys as lines of text, JSON or CSV. For one thread at a time. */
public final class KeyRows {
    public static final String CSV_HEADER = "time,device,key,operation,outcome,reason,status,attempts,recorded,result";

    private static final Pattern FORMULA = Pattern.compile("\\s*[=+\\-@]");
    private static final Pattern NUMBER = Pattern.compile("-?\\d+");

    private final PayloadText payloads;
    private final Text.Times times = new Text.Times();

    public KeyRows(PayloadDecoder decoder) {
        payloads = new PayloadText(decoder);
    }

    public String text(KeyOutcome key) {
        return time(key) + " " + (key.device().isEmpty() ? "" : key.device() + " ") + Outcomes.text(key)
                + (key.recorded() == key.outcome() ? "" : " (last recorded as " + key.recorded() + ")")
                + (isDecoded(key) ? " result: " + result(key) : "");
    }

    public Json json(KeyOutcome key) {
        Json json = Outcomes.json(key).put("time", time(key)).put("recorded", key.recorded());
        return isDecoded(key) ? json.put("decoded", result(key)) : json;
    }

    public String csv(KeyOutcome key) {
        return String.join(
                ",",
                time(key),
                cell(key.device()),
                cell(Outcomes.key(key)),
                cell(key.operation()),
                key.outcome().name(),
                key.reason().name(),
                Integer.toString(key.status()),
                Integer.toString(key.attempts()),
                key.recorded().name(),
                cell(key.outcome() == Outcome.EXECUTED ? result(key) : ""));
    }

    private String time(KeyOutcome key) {
        return times.of(key.utcNs());
    }

    private boolean isDecoded(KeyOutcome key) {
        return Decoders.isOwn(payloads.decoder()) && key.bytes().capacity() > 0;
    }

    private String result(KeyOutcome key) {
        return payloads.result(key.operation(), key.status(), key.bytes());
    }

    /** A leading apostrophe keeps a spreadsheet from running the text as a formula. */
    private static String cell(String text) {
        if (text.isEmpty()) {
            return "";
        }
        boolean formula = !Character.isLetterOrDigit(text.charAt(0))
                && FORMULA.matcher(text).lookingAt()
                && !NUMBER.matcher(text).matches();
        return (formula ? "\"'" : "\"") + text.replace("\"", "\"\"") + "\"";
    }
}
