package dev.detent.fieldbus;

import dev.detent.api.Effect;
import dev.detent.api.Operation;
import dev.detent.modbus.ModbusRequest;
import dev.detent.pdu.ModbusFunction;
import java.util.HashMap;
import java.util.Map;

/** The operation under which a Modbus request is submitted and journaled. Its payload is the request's PDU. */
public final class ModbusOperations {
    static final String POST = "post";

    private static final Operation POSTED = Operation.once(POST);
    private static final Map<String, Operation> STRICT = table(Effect.ONCE);
    private static final Map<String, Operation> REPEATABLE = table(Effect.REPEATABLE);

    private ModbusOperations() {}

    @SuppressWarnings("NullAway") // The tables have every function.
    public static Operation of(ModbusRequest request) {
        return request.isPost() ? POSTED : (request.isRepeatable() ? REPEATABLE : STRICT).get(request.operation());
    }

    private static Map<String, Operation> table(Effect ofWrites) {
        Map<String, Operation> table = new HashMap<>();
        for (ModbusFunction function : ModbusFunction.values()) {
            table.put(
                    function.operation(),
                    new Operation(function.operation(), function.writes() ? ofWrites : Effect.READ));
        }
        return table;
    }
}
