package dev.detent.inspect;

import dev.detent.api.Reason;
import dev.detent.ledger.DeviceKey;
import dev.detent.log.Side;
import dev.detent.window.KeyWindow;
import java.util.function.Supplier;
import org.agrona.DirectBuffer;
import org.jspecify.annotations.Nullable;

/** What a device's journal shows of one key. */
final class DeviceKeyHistory extends KeyHistory {
    private final Supplier<KeyWindow<DeviceKey>> keys;
    private int runs;

    DeviceKeyHistory(KeyName name, Supplier<KeyWindow<DeviceKey>> keys, Cursor cursor, PayloadText text) {
        super(Side.DEVICE, name, cursor, text);
        this.keys = keys;
    }

    /** How often it was recorded as finished. */
    int runs() {
        return runs;
    }

    @Override
    boolean isBelowFloor() {
        return keys.get().isAtOrBelowFloor(name().key().high(), name().key().low());
    }

    @Override
    void takeState() {
        DeviceKey key = key();
        if (key != null) {
            setState(key.fingerprint(), !key.finished());
        }
    }

    void onProgress() {
        takeState();
        DeviceKey key = key();
        if (key == null) {
            return;
        }
        String operation = cursor.operation(key.operation());
        DirectBuffer content = key.content().view();
        if (key.finished()) {
            runs++;
            add(new Step.Ran(operation, key.status(), text.result(operation, key.status(), content)));
        } else {
            add(new Step.Starting(operation, text.payload(operation, content)));
        }
    }

    void onWithdrawn(Reason reason) {
        setState(fingerprint(), false);
        add(new Step.Withdrawn(reason));
    }

    @Override
    void onIncident(Step step) {
        if (isUnsettled() && step instanceof Step.Started) {
            blame(Fault.INTERRUPTED);
        }
        super.onIncident(step);
    }

    private @Nullable DeviceKey key() {
        return keys.get().find(name().key().high(), name().key().low());
    }
}
