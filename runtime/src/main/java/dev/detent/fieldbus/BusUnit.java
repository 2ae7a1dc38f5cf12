package dev.detent.fieldbus;

import dev.detent.api.Reason;
import org.agrona.DirectBuffer;

/** One Modbus unit, as its {@link Bus} sees it. */
interface BusUnit {
    ModbusAddress address();

    /** How many requests its first command of a session takes, itself included, or 0 once that has been sent. */
    int openingRequests();

    /** Asks for a call of {@link Bus#onTime} by then. */
    void wakeBy(long timeNs);

    /** The reply or exception to the unit's request. What it read is valid during the call. */
    void onReply(int exception, DirectBuffer result);

    /** The request was a broadcast, and the units have had time to act on it. */
    void onBroadcast();

    /** The unit is off the bus. A request of its own that had no reply may or may not have run. */
    void onDetached(Reason reason, String cause);
}
