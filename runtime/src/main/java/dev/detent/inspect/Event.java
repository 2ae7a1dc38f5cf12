package dev.detent.inspect;

import dev.detent.log.Side;
import java.time.Instant;

/**
 * A step in a key's story, with its place in a journal.
 *
 * @param side whose journal tells of it; the time is by that machine's clock
 * @param sequence the batch in that journal
 */
public record Event(Side side, Instant time, long sequence, Step step) {}
