package dev.detent.fieldbus;

import static java.util.stream.Collectors.joining;

import dev.detent.api.Reason;
import dev.detent.pdu.Framing;
import dev.detent.pdu.Quirk;
import java.util.Set;

/** Why a request has had no reply that fits, with the bytes that came and the setting that would help. */
record Diagnosis(Reason reason, String cause) {
    /** When a request was sent, which hints at why it was ignored. */
    enum Moment {
        AFTER_CONNECT,
        AFTER_OWN_REPLY,
        OTHER
    }

    /**
     * Of the last request of a framing.
     *
     * @param mismatch what the framing found wrong as the bytes came, or NO_REPLY
     * @param check whether the request was a {@link CheckRead}
     */
    static Diagnosis of(Framing framing, ModbusAddress address, Reason mismatch, boolean check, Moment moment) {
        String unit = "unit " + address.unit();
        String exchange = framing.describeExchange();
        Set<Quirk> remedy = framing.remedy();
        if (!remedy.isEmpty()) {
            String words = remedy.stream().map(Quirk::word).collect(joining(","));
            return new Diagnosis(
                    reasonOf(remedy),
                    "the reply of " + unit + " does not fit: " + exchange + "; if it always answers so, add "
                            + (address.quirks().isEmpty() ? "ignore=" + words : words + " to ignore="));
        }
        if (mismatch != Reason.NO_REPLY) {
            return new Diagnosis(mismatch, "the reply of " + unit + " does not fit: " + exchange);
        }
        String silent = unit + " gave no sound reply in time";
        if (check) {
            silent += " to a read of register " + address.checks().register() + ": look at the unit and the line; if it"
                    + " ignores that read, add check= with a holding register that it has";
        }
        return new Diagnosis(
                Reason.NO_REPLY,
                silent + (exchange.isEmpty() ? pacingHint(address.settings().pacing(), moment) : "; " + exchange));
    }

    /** The far side has closed the connection on a request. */
    static String ofClose(String cause, BusSettings settings, long replies) {
        return replies == 1 && !settings.isSerial() && !settings.isDialledIn()
                ? cause + "; if it serves only one request on a connection, add connection=per-request"
                : cause;
    }

    static String ofDisorder(Framing framing, ModbusAddress address) {
        String replies = "unit " + address.unit() + " answers, but other bytes keep coming between its replies: look"
                + " for a second master, or a gateway that repeats";
        return framing.mayEchoUnnoticed() ? replies + "; if they are no echo either, add echo=no" : replies;
    }

    private static Reason reasonOf(Set<Quirk> remedy) {
        if (remedy.contains(Quirk.TRANSACTION_ID)) {
            return Reason.WRONG_TRANSACTION_ID;
        }
        return remedy.contains(Quirk.UNIT_ID) ? Reason.WRONG_UNIT_ID : Reason.MALFORMED_REPLY;
    }

    private static String pacingHint(BusSettings.Pacing pacing, Moment moment) {
        return switch (moment) {
            case AFTER_CONNECT -> pacing.settleNs() == 0 ? "; if it needs time after a connect, add settle=1s" : "";
            case AFTER_OWN_REPLY -> pacing.gapNs() == 0 ? "; if it needs a pause between requests, add gap=100ms" : "";
            case OTHER -> "";
        };
    }
}
