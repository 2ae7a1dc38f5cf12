package dev.detent.ledger;

import dev.detent.record.BudgetsDecoder;
import dev.detent.record.Switch;
import dev.detent.window.KeyWindow;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/** A device as the host's journal knows it. */
public final class HostDevice {
    /** Until the end of a salvage, for a device that stands in for an unknown one. */
    static final int NO_INDEX = -1;

    private final String name;
    private final KnownDevice known = new KnownDevice(this);
    private final List<HostStream> streams = new ArrayList<>();
    private int index;
    private String address = "";
    private boolean halted;
    private boolean retired;
    private Spending resets = Spending.NONE;
    private boolean owesSystemAction;

    HostDevice(int index, String name) {
        this.index = index;
        this.name = name;
    }

    /** Applies a DeviceNamed record, which also brings back a device that was retired. */
    void onNamed(String newAddress) {
        address = newAddress;
        retired = false;
    }

    void onRetired() {
        retired = true;
    }

    void onHalted(boolean latch) {
        halted = latch;
    }

    void apply(BudgetsDecoder record) {
        resets = new Spending(record.resets(), record.resetsEarnedBack() == Switch.ON);
        owesSystemAction = record.owesSystemAction() == Switch.ON;
    }

    void add(HostStream stream) {
        streams.add(stream);
    }

    /** For a device that had {@link #NO_INDEX}. */
    void setIndex(int newIndex) {
        index = newIndex;
    }

    void checkpoint(HostRecorder out, Spending systemActions) {
        out.deviceNamed(index, name, address);
        if (retired) {
            out.deviceRetired(this);
        }
        out.halted(index, halted);
        out.budgets(this, resets, systemActions, owesSystemAction);
        known.checkpoint(out);
    }

    public int index() {
        return index;
    }

    public String name() {
        return name;
    }

    public String address() {
        return address;
    }

    public List<HostStream> streams() {
        return Collections.unmodifiableList(streams);
    }

    /** Whether it is retired, and none of its keys is live, in doubt or has news for the application. */
    public boolean isDormant() {
        return retired && streams.stream().map(HostStream::keys).allMatch(HostDevice::areAllDone);
    }

    private static boolean areAllDone(KeyWindow<HostKey> keys) {
        return IntStream.range(0, keys.size())
                .mapToObj(keys::at)
                .allMatch(key -> key.outcome() != null && key.isForgettable());
    }

    public KnownDevice known() {
        return known;
    }

    public boolean halted() {
        return halted;
    }

    public boolean retired() {
        return retired;
    }

    public Spending resets() {
        return resets;
    }

    /** Whether a system action was taken for it, and it has finished no work since. */
    public boolean owesSystemAction() {
        return owesSystemAction;
    }
}
