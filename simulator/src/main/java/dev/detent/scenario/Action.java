package dev.detent.scenario;

import dev.detent.api.Effect;
import dev.detent.api.Operation;
import dev.detent.check.OperationKind;
import java.util.List;

/** An operation as a host declares it, beside what it does on the device. */
enum Action {
    GET(Operation.read("get"), OperationKind.READ),
    SET(Operation.repeatable("set"), OperationKind.REPEATABLE),
    ADD(Operation.once("add"), OperationKind.ATOMIC),
    DISPENSE(Operation.once("dispense"), OperationKind.PROBED),
    PULSE(Operation.once("pulse"), OperationKind.BLIND),

    /** The host is stricter than the device. */
    SET_ONCE(Operation.once("set"), OperationKind.REPEATABLE),
    /** The device is stricter than the host. */
    DISPENSE_LAXLY(Operation.repeatable("dispense"), OperationKind.PROBED),
    NOT_OFFERED(Operation.once("polish"), OperationKind.BLIND);

    static final List<Action> USUAL = List.of(GET, SET, ADD, DISPENSE, PULSE);
    static final List<Action> ODD = List.of(SET_ONCE, DISPENSE_LAXLY, NOT_OFFERED);

    @SuppressWarnings("ImmutableEnumChecker") // An operation is immutable.
    final Operation operation;

    final OperationKind work;

    Action(Operation operation, OperationKind work) {
        this.operation = operation;
        this.work = work;
    }

    boolean isOnce() {
        return operation.effect() == Effect.ONCE || (work != OperationKind.READ && work != OperationKind.REPEATABLE);
    }
}
