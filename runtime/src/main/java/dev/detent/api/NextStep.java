package dev.detent.api;

/**
 * What to do about a result. Following the steps, each after the result of the one before, ends with the intent run
 * once or known to have run.
 */
public enum NextStep {
    NOTHING("Nothing."),
    CHECK_EFFECT("It ran and reported a failure. Check how far it got; a further try needs a new key."),
    SUBMIT_AGAIN("If it is still wanted, submit it again under the same key."),
    MEND_CAUSE("Mend what the reason names, and then submit it again under the same key."),
    CORRECT_COMMAND("Correct the command, and then submit it again."),
    USE_NEW_KEY("It has not run, and cannot under this key. If it is still wanted, submit it under a new key."),
    AWAIT_RESOLUTION("Wait for its resolution, or submit it again under the same key. Never use a new key."),
    INSPECT_DEVICE("Inspect the hardware, and resolve the key by what you find. Never use a new key."),
    LOOK_UP_FIRST("Look up the first submission. If this is the same intent, that is its outcome; if it is listed as"
            + " unknown, inspect the hardware and resolve it. Only another intent may have a key of its own."),
    CHECK_RECORDS("Find out from the journal's history or your own records whether it ran. Use a new key only if they"
            + " show that it did not."),
    ACCOUNT_FOR_GAP("Submit it again while the device is connected, which can answer if its records are durable"
            + " and the key is not text. Otherwise find out whether it ran, and resolve a text key that did as"
            + " executed. Then acknowledge the gap, and submit it again only if it did not run.");

    private final String explanation;

    NextStep(String explanation) {
        this.explanation = explanation;
    }

    /** The step in whole sentences. */
    public String explanation() {
        return explanation;
    }

    /** The effect is that of the result's operation. Resolutions and listed unknowns are all ONCE. */
    public static NextStep after(Result result, Effect effect) {
        // A text key expires only on its device and while it is in doubt, so it is listed and can be resolved.
        boolean listed = result.reason() == Reason.KEY_EXPIRED && result.key().kind() == KeyKind.TEXT;
        NextStep usual = listed ? INSPECT_DEVICE : of(result.reason());
        return switch (result.outcome()) {
            case EXECUTED -> result.succeeded() ? NOTHING : CHECK_EFFECT;
            case NOT_EXECUTED -> usual;
            case UNKNOWN -> inDoubt(result, effect == Effect.ONCE || result.reason() == Reason.DEVICE_FORGOT, usual);
        };
    }

    /** The step for a reason that comes with its usual outcome. */
    public static NextStep of(Reason reason) {
        return switch (reason) {
            case COMPLETED, SUPERSEDED -> NOTHING;
            case OPERATOR,
                    BUSY,
                    DEADLINE,
                    UNREACHABLE,
                    ATTEMPTS_SPENT,
                    OVERTAKEN,
                    CANCELLED,
                    NO_RECORD,
                    QUEUE_FULL,
                    START_WITHIN,
                    KEY_IN_FLIGHT,
                    KEY_UNCHECKED,
                    HOST_RESTARTED -> SUBMIT_AGAIN;
            case CLOSED,
                    JOURNAL_FULL,
                    JOURNAL_FAILED,
                    JOURNAL_AWAY,
                    DEPOSED,
                    DEVICE_FAILED,
                    DEVICE_RETIRED,
                    STREAM_TAKEN,
                    HALTED,
                    ENGINE_FAILED,
                    PREDECESSOR_FAILED,
                    RECORDS_FULL,
                    STREAMS_FULL,
                    STORE_UNAVAILABLE,
                    WRONG_DEVICE,
                    MAY_REPEAT -> MEND_CAUSE;
            case PAYLOAD_TOO_LARGE,
                    KEY_REQUIRED,
                    WRONG_KEY_KIND,
                    WRONG_STREAM_KIND,
                    REJECTED,
                    UNKNOWN_OPERATION,
                    MALFORMED_REQUEST -> CORRECT_COMMAND;
            case KEY_SPENT, NOT_A_TICKET, TICKET_TOO_HIGH -> USE_NEW_KEY;
            case NO_REPLY, STILL_RUNNING -> AWAIT_RESOLUTION;
            case INTERRUPTED,
                    DEVICE_FORGOT,
                    DEVICE_ERROR,
                    MALFORMED_REPLY,
                    WRONG_TRANSACTION_ID,
                    WRONG_UNIT_ID,
                    BROADCAST,
                    PARTIAL_WRITE,
                    OUT_OF_STEP,
                    DRIVER_FAILED -> INSPECT_DEVICE;
            case KEY_CONFLICT, KEY_TIME_DIFFERS -> LOOK_UP_FIRST;
            case KEY_EXPIRED -> CHECK_RECORDS;
            case JOURNAL_GAP -> ACCOUNT_FOR_GAP;
        };
    }

    /** A reason that only stopped a retry says nothing of the attempt that is in doubt, which then decides. */
    private static NextStep inDoubt(Result result, boolean once, NextStep usual) {
        return switch (usual) {
            case MEND_CAUSE, LOOK_UP_FIRST, CHECK_RECORDS, ACCOUNT_FOR_GAP -> usual;
            default -> {
                if (!once || result.reason() == Reason.KEY_IN_FLIGHT || result.reason() == Reason.KEY_UNCHECKED) {
                    yield SUBMIT_AGAIN;
                }
                yield result.resolvable() ? AWAIT_RESOLUTION : INSPECT_DEVICE;
            }
        };
    }
}
