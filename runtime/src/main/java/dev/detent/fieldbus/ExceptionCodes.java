package dev.detent.fieldbus;

import dev.detent.api.Reason;
import dev.detent.driver.Attempt;
import dev.detent.pdu.ModbusFunction;
import dev.detent.pdu.Pdu;
import org.agrona.DirectBuffer;

/**
 * What an exception proves. It can follow an effect in two ways. A device may store the items of a request one by one,
 * and answer with the error of the first that fails. And a gateway may repeat a request that ran, to a device whose
 * state has changed since.
 *
 * <pre>
 * Code                      After a part?  After a repeat?
 * 1 function                yes            yes: it also means "not in this state"
 * 2 address, 3 value        yes            no: the first try had the same fault
 * 6 busy                    yes            yes
 * 10 no path                no             yes
 * any other                 it does not claim that nothing ran
 * </pre>
 */
final class ExceptionCodes {
    /** What a request can have done before it failed. */
    enum Risk {
        NONE,
        ALL_OR_NOTHING,
        A_PART;

        static Risk of(ModbusFunction function, DirectBuffer pdu, ModbusAddress address) {
            if (!function.writes()) {
                return NONE;
            }
            return Pdu.hasSeveralParts(function, pdu) && !address.atomic() ? A_PART : ALL_OR_NOTHING;
        }
    }

    private static final int ILLEGAL_FUNCTION = 1;
    private static final int ILLEGAL_ADDRESS = 2;
    private static final int ILLEGAL_VALUE = 3;
    private static final int BUSY = 6;
    private static final int NO_GATEWAY_PATH = 10;

    /** The gateway's word for a timeout of its own. The unit's reply may still come. */
    static final int NO_ANSWER_TO_GATEWAY = 11;

    private ExceptionCodes() {}

    static Reason reasonOf(int code, Risk risk, boolean direct) {
        Reason refusal = risk == Risk.A_PART ? Reason.PARTIAL_WRITE : Reason.REJECTED;
        return switch (code) {
            case ILLEGAL_FUNCTION -> direct || risk == Risk.NONE ? refusal : Reason.DEVICE_ERROR;
            case ILLEGAL_ADDRESS, ILLEGAL_VALUE -> refusal;
            case BUSY -> direct ? refusal : Reason.DEVICE_ERROR;
            case NO_GATEWAY_PATH -> direct ? Reason.UNREACHABLE : Reason.DEVICE_ERROR;
            default -> Reason.DEVICE_ERROR;
        };
    }

    static boolean rulesOutEffect(Reason reason) {
        return reason == Reason.REJECTED || reason == Reason.UNREACHABLE;
    }

    static void answer(Attempt attempt, int code, Reason reason) {
        if (rulesOutEffect(reason)) {
            attempt.rejected(reason, code);
        } else {
            attempt.inDoubt(reason, code);
        }
    }

    /** Whether a gateway has answered for a unit that it cannot reach. */
    static boolean isUnitAway(int code) {
        return code == NO_GATEWAY_PATH || code == NO_ANSWER_TO_GATEWAY;
    }
}
