package dev.detent.api;

/**
 * Why a command was refused or ended as it did. A reason does not fix the outcome: one that stops a retry comes with
 * UNKNOWN if an earlier attempt is still in doubt.
 */
public enum Reason {
    COMPLETED(1, "the device carried it out"),
    OPERATOR(2, "an operator settled it"),

    BUSY(10, "too many commands are live or waiting to be polled; poll, then submit again"),
    CLOSED(11, "the runtime was closed; submit it to the next one on this journal"),
    PAYLOAD_TOO_LARGE(12, "the payload is over the host's or the device's limit"),
    KEY_REQUIRED(13, "ONCE operations and recipe steps need a key"),
    WRONG_KEY_KIND(14, "the key is negative, or not of the kind that the stream first saw"),
    WRONG_STREAM_KIND(15, "a latest-value stream takes only REPEATABLE operations"),
    JOURNAL_FULL(16, "the host's disk is full; free some space"),
    JOURNAL_FAILED(17, "the host's journal could not be written; check the disk and restart"),
    DEVICE_FAILED(
            18,
            "recovery of the device has given up; mend it, then start the host again or, in Java, call Device.recover"),
    STREAM_TAKEN(
            19,
            "another host has taken the stream; stop it, then start this one again or, in Java, call Device.recover"),
    HALTED(20, "the device is halted until a host resumes it"),
    ENGINE_FAILED(21, "the engine stopped on an internal error; restart the runtime"),
    JOURNAL_AWAY(22, "the journal's database does not answer; submit it again once that is back"),
    DEPOSED(23, "this host no longer owns the journal; submit it to the one that does"),
    DEVICE_RETIRED(27, "the device was retired; reinstate it to bring it back"),

    DEADLINE(30, "it could not start before its deadline"),
    UNREACHABLE(31, "there was no connection to the device"),
    ATTEMPTS_SPENT(32, "every attempt was lost"),
    OVERTAKEN(33, "a later command may have started, so this one could not be sent again"),
    SUPERSEDED(34, "a newer value replaced it"),
    CANCELLED(35, "it was cancelled"),
    PREDECESSOR_FAILED(36, "an earlier step did not succeed, or the device restarted; resume the recipe"),
    RECORDS_FULL(
            37, "the key window has no record below this key that may be forgotten; take resolutions, settle unknowns"),
    NO_RECORD(38, "the device remembers that period, and has no record of it"),

    KEY_SPENT(39, "it has not run, and can no longer run under this key; a new key is safe"),
    START_WITHIN(
            45,
            "it could not start within startWithin, which came before its deadline; raise that, or the operation's own limit"),
    WRONG_DEVICE(46, "another device answers at its address; mend the addresses, or say that it was replaced"),

    REJECTED(40, "the device turned it down before any effect; see the status"),
    UNKNOWN_OPERATION(41, "the device does not offer this operation"),
    QUEUE_FULL(42, "the stream's queue on the device is full"),
    STREAMS_FULL(43, "the device has no room for another stream; raise its limit, or retire one"),
    STORE_UNAVAILABLE(
            44, "the device cannot write its records, or is shutting down; mend its store, or start it again"),

    NO_REPLY(50, "it was sent, and no answer came in time"),
    STILL_RUNNING(51, "the device had accepted it and not finished by the deadline"),
    INTERRUPTED(52, "the device started it and cannot tell how far it got; inspect, then resolve"),
    DEVICE_FORGOT(53, "the device keeps no records or has lost them; inspect, then resolve"),
    KEY_CONFLICT(54, "the key was used for another operation or payload"),
    KEY_EXPIRED(55, "the key is older than the window remembers, and will never run"),
    KEY_IN_FLIGHT(56, "a submission of the key is still live, and will bring the news"),
    HOST_RESTARTED(57, "the host stopped while it was live"),
    JOURNAL_GAP(
            58,
            "the host's journal may have lost this key, or another journal has used its stream; check the devices, then acknowledge the gap"),
    KEY_TIME_DIFFERS(
            59, "the same text was submitted with another time; look the key up to find the first, and submit that"),

    KEY_UNCHECKED(60, "it ended unsent, before its text key had been looked up; submit it again"),

    DEVICE_ERROR(70, "the device or its gateway reported an error that does not rule out an effect; see the status"),
    MALFORMED_REPLY(71, "the reply did not fit the request; check that the address names the right protocol"),
    WRONG_TRANSACTION_ID(
            72, "the reply had another transaction id; if it always has, add ignore=transaction-id to the address"),
    WRONG_UNIT_ID(73, "the reply had another unit id; if it always has, add ignore=unit-id to the address"),
    BROADCAST(74, "it was broadcast, and nothing answers a broadcast"),
    MALFORMED_REQUEST(
            75, "the payload is not a request that the driver can send for this operation, within its limits"),
    NOT_A_TICKET(
            76, "a mailbox takes only text keys and numbers above 0; if the stream has another kind, use a new stream"),
    PARTIAL_WRITE(
            77, "the device turned it down, perhaps after writing a part of it; see the status, inspect, then resolve"),
    OUT_OF_STEP(78, "a reply came that nobody asked for, so the next proves nothing; look for a second master"),
    TICKET_TOO_HIGH(
            79, "the key is far above the mailbox's last; if that is meant, add forget= with the last to the address"),

    MAY_REPEAT(
            80,
            "a network may repeat a UDP write; use TCP or a mailbox, or if yours cannot, add repeats=no to the address"),

    DRIVER_FAILED(100, "the device's driver threw while it had the command; see the host's log, inspect, then resolve");

    private static final Codes<Reason> CODES = new Codes<>(values(), Reason::code);

    private final short code;
    private final String explanation;

    Reason(int code, String explanation) {
        this.code = (short) code;
        this.explanation = explanation;
    }

    /** The number that stands for it in journals. A refused {@code submit} returns its negative. */
    public short code() {
        return code;
    }

    /** The cause in words, with the remedy where there is one. */
    public String explanation() {
        return explanation;
    }

    /** The reverse of {@link #code}. Throws {@link IllegalArgumentException} for a code that none has. */
    public static Reason ofCode(int code) {
        return CODES.get(code);
    }

    /** Why a {@code submit} that returned this negative ticket was refused. */
    public static Reason ofRefusal(long ticket) {
        return ofCode(Math.toIntExact(-ticket));
    }
}
