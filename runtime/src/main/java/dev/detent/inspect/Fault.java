package dev.detent.inspect;

/** A place on a command's way where it met trouble, in the order of that way. */
public enum Fault {
    /** The host turned a submission away. */
    NOT_ACCEPTED,
    /** A submission ended before any request left the host. */
    NOT_SENT,
    /** The device never took a request, or its refusal never came back. */
    REQUEST_LOST,
    /** The device turned it down before any effect. */
    REFUSED,
    /** The device started it and recorded no end. */
    INTERRUPTED,
    /** It was sent, and no final answer came in time. */
    NO_REPLY,
    /** It ran, and the first reply was lost or late. */
    REPLY_LOST,
    /** The connection ended with a request unanswered, so any reply on it was dropped. */
    STALE_REPLY,
    /** The host's process ended while it was live. */
    HOST_STOPPED,
    /** There is no record that the application took the outcome. */
    NOT_DELIVERED,
    /** Records about it may be missing. */
    JOURNAL_GAP
}
