package dev.detent.scenario;

/** What a simulated handler or callback throws on purpose. */
final class InjectedException extends RuntimeException {
    private static final long serialVersionUID = 1;

    InjectedException() {
        super("a simulated exception", null, false, false);
    }

    /** The same as an Error, as when a native library fails to load. */
    static final class InjectedError extends Error {
        private static final long serialVersionUID = 1;

        InjectedError() {
            super("a simulated error", null, false, false);
        }
    }

    static void ignoreOnlyThese(Exception error) {
        if (!(error instanceof InjectedException || error.getCause() instanceof InjectedError)) {
            throw new AssertionError("a handler threw", error);
        }
    }
}
