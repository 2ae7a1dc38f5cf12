package dev.detent.command;

import dev.detent.api.Key;

/**
 * One command that {@code send} is to submit.
 *
 * @param line its line in the batch, or 0 if it is not from one
 * @param name its key as the user wrote it
 */
record ParsedCommand(long line, StreamKey name, Key key, Operations.Action action) {}
