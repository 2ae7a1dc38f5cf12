package dev.detent.fieldbus;

import dev.detent.pdu.Framing;
import dev.detent.pdu.Quirk;
import org.agrona.collections.Int2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/** The synchronizers of one bus. They outlast its connections, because a gateway may hand a reply to the next. */
final class Synchronizers implements Framing.Tracker {
    /** Stands for the units that answer under any id that is not another's. They keep their order together. */
    private static final int ANONYMOUS = -1;

    private final BusSettings settings;
    private final Int2ObjectHashMap<Synchronizer> byUnit = new Int2ObjectHashMap<>();

    Synchronizers(BusSettings settings) {
        this.settings = settings;
    }

    /** Null if the unit needs none, because its replies have transaction ids or it sends none. */
    @Nullable
    Synchronizer of(ModbusAddress address) {
        if (settings.hasTransactionIds() || address.isBroadcast()) {
            return null;
        }
        int source = address.quirks().contains(Quirk.UNIT_ID) ? ANONYMOUS : address.unit();
        Synchronizer synchronizer = byUnit.get(source);
        if (synchronizer == null) {
            // The unit may have been open with other settings.
            byUnit.remove(address.unit());
            synchronizer = new Synchronizer();
            byUnit.put(source, synchronizer);
        }
        return synchronizer;
    }

    /** Any unit may owe replies to others. */
    void reopenAll() {
        byUnit.values().forEach(Synchronizer::reopen);
    }

    @Override
    public boolean onFittingReply(int unit, int length, int exception) {
        if (exception == ExceptionCodes.NO_ANSWER_TO_GATEWAY) {
            // It ends the wait, but is not the unit's, and so says nothing of what that still owes.
            return true;
        }
        Synchronizer synchronizer = sourceOf(unit);
        return synchronizer != null && synchronizer.onFittingReply(length);
    }

    @Override
    public void onOtherReply(int unit, int functionCode, int length) {
        Synchronizer synchronizer = sourceOf(unit);
        if (synchronizer != null) {
            synchronizer.onOtherReply(functionCode, length);
        }
    }

    @Override
    public boolean isTaken(int unit) {
        return byUnit.containsKey(unit);
    }

    private @Nullable Synchronizer sourceOf(int unit) {
        return byUnit.get(isTaken(unit) ? unit : ANONYMOUS);
    }
}
