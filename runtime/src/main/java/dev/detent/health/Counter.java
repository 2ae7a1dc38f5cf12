package dev.detent.health;

import java.util.Locale;

/** Everything that a host or a device counts, since it started. */
public enum Counter {
    /** Turns of the loop. */
    TURNS,
    /** Submissions without a key, or with a new one. */
    INTENTS,
    /** Commands accepted. */
    ACCEPTED,
    /** Commands that ended EXECUTED. */
    EXECUTED,
    /** Commands that ended NOT_EXECUTED. */
    NOT_EXECUTED,
    /** Commands that ended UNKNOWN. */
    UNKNOWN,
    /** Outcomes handed to the application. */
    DELIVERED,
    /** Commands answered from an earlier submission's record. */
    DUPLICATES,
    /** Unknowns that were settled later. */
    RESOLUTIONS,
    /** Requests sent or, on a device, received. */
    REQUESTS,
    /** Commands sent again. */
    RESENDS,
    /** Status queries about a command. */
    QUESTIONS,
    /** Status queries that were put off because too many went unanswered. */
    ALLOWANCE_WAITS,
    /** Connections made: on a host, handshakes that were answered. */
    CONNECTS,
    /** Connections lost, or not made. */
    DISCONNECTS,
    /** Connections of devices that dialled in, closed because they gave no name or were not admitted. */
    CALLS_REFUSED,
    /** Connections replaced because nothing finished. */
    STALL_RECONNECTS,
    /** Device resets begun. */
    RESETS,
    /** System actions begun. */
    SYSTEM_ACTIONS,
    /** Times that recovery gave up. */
    DEVICES_FAILED,
    /** Frames dropped: meant for an earlier process. */
    OLD_INSTANCE,
    /** Frames dropped: meant for an earlier connection. */
    OLD_GENERATION,
    /** Answers dropped: nothing waited for them. */
    DUPLICATE_REPLY,
    /** Requests dropped: a later one came first. */
    FENCED,
    /** Runs of bytes that were not a valid frame. */
    CORRUPT_FRAMES,
    /** Frames over the size limit. */
    OVERSIZED_FRAMES,
    /** Frames of another protocol version. */
    WRONG_VERSION_FRAMES,
    /** Frames or messages that made no sense. */
    MALFORMED_FRAMES,
    /** Exceptions thrown by the application's callbacks and handlers. */
    CALLBACK_ERRORS;

    /** The name of its metric. */
    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
