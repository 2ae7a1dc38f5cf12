package dev.detent.engine;

import dev.detent.api.Key;
import dev.detent.api.Outcome;
import dev.detent.api.Reason;
import dev.detent.api.Result;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;

/** A result that can be kept. */
public record SavedResult(
        long ticket,
        String device,
        String stream,
        String operation,
        Key key,
        Outcome outcome,
        Reason reason,
        String detail,
        int status,
        DirectBuffer bytes,
        int attempts,
        boolean resolvable,
        boolean duplicate,
        boolean redelivered)
        implements Result {

    public static SavedResult of(Result result) {
        byte[] bytes = new byte[result.bytes().capacity()];
        result.bytes().getBytes(0, bytes);
        return new SavedResult(
                result.ticket(),
                result.device(),
                result.stream(),
                result.operation(),
                result.key(),
                result.outcome(),
                result.reason(),
                result.detail(),
                result.status(),
                new UnsafeBuffer(bytes),
                result.attempts(),
                result.resolvable(),
                result.duplicate(),
                result.redelivered());
    }

    @Override
    public long keyNumber() {
        return key.low();
    }

    @Override
    public Result copy() {
        return this;
    }

    @Override
    public String toString() {
        return device + " " + stream + ":" + key + " " + operation + " " + outcome + "/" + reason + " status=" + status
                + " attempts=" + attempts + (duplicate ? " duplicate" : "") + (redelivered ? " redelivered" : "")
                + (detail.isEmpty() ? "" : ": " + detail);
    }
}
