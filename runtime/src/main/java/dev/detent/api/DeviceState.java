package dev.detent.api;

/**
 * The state of a device as its host sees it. It can change at any moment, so it is for showing and for waiting on: only
 * an outcome says what became of a command.
 */
public enum DeviceState {
    /** There is no connection. One is made when there is work for it, or when a device that dials in does so. */
    DISCONNECTED,
    /** The device has answered the handshake, and commands are sent. */
    CONNECTED,
    /** It is connected but has stopped finishing anything, and recovery has begun. */
    STALLED,
    /** The application's reset of this device is running. Commands are accepted, and wait. */
    RESETTING,
    /** The application's system action is running. Commands are accepted, and wait. */
    SYSTEM_RECOVERY,
    /** Every budget is spent, and it is dialled at the slow redial interval. Commands are accepted, and wait. */
    AWAY,
    /** A halt was asked for, and the device has not confirmed it. */
    HALTING,
    /** The device confirmed this host's halt. Only READ operations go until {@code resume()}. */
    HALTED,
    /** Recovery has given up, which it does only if the settings ask for that. Commands are refused until {@code recover()}. */
    FAILED,
    /** The application has retired it. Commands are refused until it is reinstated. */
    RETIRED
}
