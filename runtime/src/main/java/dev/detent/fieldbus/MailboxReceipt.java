package dev.detent.fieldbus;

import static dev.detent.modbus.WordOrder.HIGH_FIRST;

import dev.detent.api.Reason;
import dev.detent.driver.Answerable;
import dev.detent.modbus.ModbusValues;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;

/** The registers in which a controller says what became of the last command that its mailbox took, as last read. */
final class MailboxReceipt {
    /** Epoch, session, ticket and check, as a request also starts. */
    static final int HEADER_REGISTERS = 10;

    static final int REGISTERS = 20;

    private static final int SESSION = 2;
    private static final int TICKET = 4;
    private static final int CHECK = 8;
    private static final int STATE = 10;
    private static final int STATUS = 11;
    private static final int RESULT = 12;

    private static final int RUNNING = 1;
    private static final int DONE = 2;

    private final UnsafeBuffer registers = new UnsafeBuffer(new byte[2 * REGISTERS]);
    private final UnsafeBuffer result = new UnsafeBuffer(registers, 2 * RESULT, 2 * (REGISTERS - RESULT));

    // The highest that was seen in the epoch which this host last opened.
    private long watchedEpoch;
    private long highestSession;
    private long highestTicket;
    private boolean wentBack;

    void set(DirectBuffer read) {
        registers.putBytes(0, read, 0, registers.capacity());
        if (isWatched()) {
            wentBack |= session() < highestSession || Long.compareUnsigned(ticket(), highestTicket) < 0;
            highestSession = session();
            highestTicket = ticket();
        }
    }

    /** From now on, notices if this epoch's receipt goes back. */
    void watch() {
        watchedEpoch = epoch();
        highestSession = session();
        highestTicket = ticket();
        wentBack = false;
    }

    /** Whether it was put back to an older copy, and so lacks commands that ran. */
    boolean hasGoneBack() {
        return wentBack && isWatched();
    }

    private boolean isWatched() {
        return watchedEpoch != 0 && epoch() == watchedEpoch;
    }

    long epoch() {
        return ModbusValues.unsignedInt(registers, 0, HIGH_FIRST);
    }

    long session() {
        return ModbusValues.unsignedInt(registers, SESSION, HIGH_FIRST);
    }

    long ticket() {
        return ModbusValues.signedLong(registers, TICKET, HIGH_FIRST);
    }

    long check() {
        return ModbusValues.unsignedInt(registers, CHECK, HIGH_FIRST);
    }

    boolean isRunning() {
        return ModbusValues.unsignedShort(registers, STATE) == RUNNING;
    }

    /** Any state but these two says that the command was interrupted. */
    void answer(Answerable request) {
        switch (ModbusValues.unsignedShort(registers, STATE)) {
            case RUNNING -> request.running();
            case DONE -> request.done(ModbusValues.unsignedShort(registers, STATUS), result);
            default -> request.inDoubt(Reason.INTERRUPTED, 0);
        }
    }
}
