package dev.detent.inspect;

import dev.detent.api.Key;
import dev.detent.api.KeyKind;
import dev.detent.api.Outcome;
import dev.detent.api.Reason;
import dev.detent.api.Result;
import dev.detent.hotpath.ByteCopy;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** What a journal proves about one key. Immutable. */
public final class KeyOutcome implements Result {
    /** What the outcomes of one stream share. Each text key has a label of its own. */
    record Label(
            String device,
            String stream,
            KeyKind kind,
            @Nullable Key text) {}

    // A replay makes one of these for every key. Each further object would cost an allocation and, on ARM, a fence. So
    // it holds numbers, and makes its key and its buffer when they are asked for.
    private final Label label;
    private final String operation;
    private final long keyHigh;
    private final long keyLow;
    private final long utcNs;
    private final short outcome;
    private final short recorded;
    private final short reason;
    private final int status;
    private final int attempts;
    private final boolean resolvable;
    private final boolean duplicate;
    private final boolean undelivered;
    private final int resultLength;

    /** A result of up to eight bytes, little-endian. */
    private final long shortResult;

    private final byte @Nullable [] longResult;

    /** A NOT_EXECUTED that lost records may have overturned becomes UNKNOWN here, and nowhere else. */
    KeyOutcome(
            Label label,
            long keyHigh,
            long keyLow,
            String operation,
            Outcome recorded,
            Reason reason,
            boolean mayLackLaterRecords,
            int status,
            @Nullable ByteCopy result,
            int attempts,
            boolean resolvable,
            boolean duplicate,
            boolean undelivered,
            long utcNs) {
        boolean doubted = mayLackLaterRecords && recorded == Outcome.NOT_EXECUTED;
        this.label = label;
        this.keyHigh = keyHigh;
        this.keyLow = keyLow;
        this.operation = operation;
        this.outcome = (doubted ? Outcome.UNKNOWN : recorded).code();
        this.recorded = recorded.code();
        this.reason = (doubted ? Reason.JOURNAL_GAP : reason).code();
        this.status = status;
        this.attempts = attempts;
        this.resolvable = resolvable;
        this.duplicate = duplicate;
        this.undelivered = undelivered;
        this.utcNs = utcNs;
        resultLength = result == null ? 0 : result.length();
        shortResult = result == null ? 0 : result.longAt(0);
        longResult = result == null || resultLength <= Long.BYTES ? null : Arrays.copyOf(result.array(), resultLength);
    }

    /** For a key that has no record of its own, and is not text. */
    static KeyOutcome unrecorded(KeyName name, Outcome outcome, Reason reason, long utcNs) {
        Key key = name.key();
        Label label = new Label(name.device(), name.stream(), key.kind(), null);
        return new KeyOutcome(
                label, key.high(), key.low(), "", outcome, reason, false, 0, null, 0, false, false, false, utcNs);
    }

    public KeyName name() {
        return new KeyName(device(), stream(), key());
    }

    @Override
    public String device() {
        return label.device();
    }

    @Override
    public String stream() {
        return label.stream();
    }

    /** If every record that told the kind of key is lost, the key is shown by its bits. */
    @Override
    public Key key() {
        Key text = label.text();
        if (text != null) {
            return text;
        }
        KeyKind guess = keyHigh == 0 ? KeyKind.NUMBER : KeyKind.PAIR;
        return new Key(label.kind() == KeyKind.NONE ? guess : label.kind(), keyHigh, keyLow);
    }

    /** For a text key, the number by which its device knows it, or 0 if it has not run and has none. */
    @Override
    public long keyNumber() {
        return keyLow;
    }

    @Override
    public String operation() {
        return operation;
    }

    @Override
    public Outcome outcome() {
        return Outcome.ofCode(outcome);
    }

    /**
     * What the key's last record says. If that is NOT_EXECUTED and later records may be missing, the outcome is UNKNOWN
     * for the reason JOURNAL_GAP. Otherwise the two are the same.
     */
    public Outcome recorded() {
        return Outcome.ofCode(recorded);
    }

    @Override
    public Reason reason() {
        return Reason.ofCode(reason);
    }

    @Override
    public int status() {
        return status;
    }

    @Override
    public DirectBuffer bytes() {
        if (longResult != null) {
            return new UnsafeBuffer(longResult);
        }
        byte[] bytes = new byte[resultLength];
        for (int i = 0; i < bytes.length; i++) {
            bytes[i] = (byte) (shortResult >>> (Byte.SIZE * i));
        }
        return new UnsafeBuffer(bytes);
    }

    @Override
    public int attempts() {
        return attempts;
    }

    @Override
    public boolean resolvable() {
        return resolvable;
    }

    @Override
    public boolean duplicate() {
        return duplicate;
    }

    /** Whether there is no record that the application took this outcome. */
    public boolean undelivered() {
        return undelivered;
    }

    /** When the key's last record was written, or else the time of the checkpoint that stands for it. */
    public long utcNs() {
        return utcNs;
    }

    public Instant time() {
        return Instant.ofEpochSecond(0, utcNs);
    }

    @Override
    public long ticket() {
        return 0;
    }

    @Override
    public boolean redelivered() {
        return false;
    }

    @Override
    public KeyOutcome copy() {
        return this;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof KeyOutcome that && contents().equals(that.contents());
    }

    @Override
    public int hashCode() {
        return contents().hashCode();
    }

    private List<Object> contents() {
        return List.of(
                name(),
                operation,
                outcome,
                recorded,
                reason,
                status,
                bytes(),
                attempts,
                resolvable,
                duplicate,
                undelivered,
                utcNs);
    }

    @Override
    public String toString() {
        return (device() + " " + stream()).strip() + ":" + key() + " " + operation + " " + outcome() + "/" + reason()
                + " status=" + status + " attempts=" + attempts + " at " + time();
    }
}
