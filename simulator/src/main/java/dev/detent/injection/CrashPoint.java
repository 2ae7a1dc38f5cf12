package dev.detent.injection;

/** Where, on a command's way through the device, the process can be made to die. */
public enum CrashPoint {
    /** It has arrived, and nothing has been written. */
    BEFORE_RECORD,
    BEFORE_EFFECT,
    /** The handler has returned, and that is not recorded. */
    AFTER_EFFECT,
    /** Its result is recorded, and about to be sent. */
    BEFORE_REPLY
}
