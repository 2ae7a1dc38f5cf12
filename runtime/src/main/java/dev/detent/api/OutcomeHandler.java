package dev.detent.api;

/**
 * Takes results on the thread that polls. A result counts as delivered once the call has returned normally, so store
 * what must not be lost before returning.
 */
@FunctionalInterface
public interface OutcomeHandler {
    /** The result may be reused after the call: {@link Result#copy} it to keep it. */
    void onOutcome(Result result);
}
