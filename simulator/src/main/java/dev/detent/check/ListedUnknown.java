package dev.detent.check;

import dev.detent.api.Result;

/** An entry in a host's list of unknowns. */
public record ListedUnknown(KeyHistory key, Result result, boolean sentAsRepeatable) {}
