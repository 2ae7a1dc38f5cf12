package dev.detent.conform;

import java.util.function.Consumer;
import java.util.function.Supplier;

/** One claim of the protocol, and how to test it. Its body passes by returning, and starts from a Hello of its own, so it can be repeated. */
record RuleCheck(String rule, String claim, int tries, Consumer<CheckContext> body) {
    /** Links lose frames, so silence counts against a device only if it comes this often. */
    static final int TRIES = 3;

    RuleCheck(String rule, String claim, Consumer<CheckContext> body) {
        this(rule, claim, TRIES, body);
    }

    /** Ends a check that does not pass. */
    static final class Stop extends RuntimeException {
        private static final long serialVersionUID = 1;

        private final Finding.Status status;
        private final boolean isRetryable;

        private Stop(Finding.Status status, boolean isRetryable, String detail) {
            super(detail, null, false, false);
            this.status = status;
            this.isRetryable = isRetryable;
        }

        boolean isRetryable() {
            return isRetryable;
        }
    }

    static void require(boolean holds, String otherwise) {
        if (!holds) {
            throw new Stop(Finding.Status.FAILED, false, otherwise);
        }
    }

    /** A failure that a lost frame or a busy machine could also explain. */
    static Stop retryableFailure(String detail) {
        return new Stop(Finding.Status.FAILED, true, detail);
    }

    static Stop skip(String why) {
        return new Stop(Finding.Status.SKIPPED, false, why);
    }

    /** For a harmless step in a series that is too long, or too costly, to start again after each lost frame. */
    static <T> T despiteLoss(Supplier<T> step) {
        for (int tried = 1; ; tried++) {
            try {
                return step.get();
            } catch (Stop stop) {
                if (!stop.isRetryable || tried == TRIES) {
                    throw stop;
                }
            }
        }
    }

    Finding run(CheckContext context) {
        for (int tried = 1; ; tried++) {
            try {
                body.accept(context);
                return new Finding(rule, claim, Finding.Status.PASSED, "");
            } catch (Stop stop) {
                if (!stop.isRetryable || tried == tries) {
                    return new Finding(rule, claim, stop.status, String.valueOf(stop.getMessage()));
                }
            }
        }
    }
}
