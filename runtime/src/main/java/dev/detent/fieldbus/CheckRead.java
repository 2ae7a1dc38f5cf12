package dev.detent.fieldbus;

import dev.detent.modbus.ModbusRequest;

/** A harmless read that Detent sends only to see where a unit's replies have got to. Any answer to it will do. */
enum CheckRead {
    HOLDING,
    /** Its reply has another function than the first's, also if it is an exception. */
    INPUT,
    /** Its reply has another length than the first's, for a unit that ignores the second. */
    HOLDING_PAIR;

    /** The highest register that all three can start at. Few devices have it, and hardly any act on a read of it. */
    static final int LAST_REGISTER = 0xFFFE;

    ModbusRequest fill(ModbusRequest request, int register) {
        return switch (this) {
            case HOLDING -> request.readHolding(register, 1);
            case INPUT -> request.readInput(register, 1);
            case HOLDING_PAIR -> request.readHolding(register, 2);
        };
    }
}
