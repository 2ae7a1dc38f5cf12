package dev.detent;

import dev.detent.api.Key;
import dev.detent.api.Outcome;
import dev.detent.limits.Names;
import java.util.Objects;

/**
 * What somebody found out about a key that is UNKNOWN. {@link Detent#resolve} records one, and so does {@link Operator}
 * from outside the host's process.
 *
 * @param outcome EXECUTED or NOT_EXECUTED
 * @param note how they know; it is kept in the journal, and has at most 4,096 characters
 */
public record Finding(String device, String stream, Key key, Outcome outcome, String note) {
    private static final int MAX_NOTE_LENGTH = 4096;

    public Finding {
        Names.check("a device", device);
        Names.check("a stream", stream);
        Objects.requireNonNull(key, "key");
        if (Objects.requireNonNull(outcome, "outcome") == Outcome.UNKNOWN) {
            throw new IllegalArgumentException("a finding is EXECUTED or NOT_EXECUTED");
        }
        if (note.length() > MAX_NOTE_LENGTH) {
            throw new IllegalArgumentException("a note can have at most " + MAX_NOTE_LENGTH + " characters");
        }
    }
}
