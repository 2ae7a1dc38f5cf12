package dev.detent.ledger;

import dev.detent.limits.Names;
import dev.detent.record.DeviceHeardDecoder;
import dev.detent.record.DeviceHeardEncoder;
import dev.detent.record.DeviceMetDecoder;
import dev.detent.record.DeviceMetEncoder;
import dev.detent.record.StreamSharedEncoder;
import dev.detent.record.Switch;
import java.util.Map;
import java.util.TreeMap;

/** What a host remembers of the device that answered to one name, and of other journals' use of its streams. */
public final class KnownDevice {
    /** Stands for all of a device's streams. */
    public static final String ANY_STREAM = "";

    /**
     * Another journal's use of a stream.
     *
     * @param gap whether it has yet to be acknowledged
     */
    record Sharing(long use, long bootId, boolean gap) {}

    private static final Sharing UNSHARED = new Sharing(0, 0, false);

    private final DeviceHeardEncoder heard = new DeviceHeardEncoder();
    private final Map<String, Sharing> sharings = new TreeMap<>();
    private final HostDevice device;
    private String identity = "";
    private long storeId;
    private long bootId;
    private long mark;
    private boolean replaced;

    KnownDevice(HostDevice device) {
        this.device = device;
    }

    /** Empty if none is pinned. */
    public String identity() {
        return identity;
    }

    /** 0 if it was never met. */
    public long storeId() {
        return storeId;
    }

    public long bootId() {
        return bootId;
    }

    public long mark() {
        return mark;
    }

    /** Whether whoever answers next is to be taken for the device. */
    public boolean isReplaced() {
        return replaced;
    }

    /** Whether another journal may have run keys of this stream that this one knows nothing of. */
    public boolean isShared(String stream) {
        return sharing(stream).gap || sharing(ANY_STREAM).gap;
    }

    /** Whether that was in an earlier boot than this one, whose volatile records are gone. */
    public boolean wasSharedBefore(String stream, long bootIdNow) {
        return !sharings.isEmpty()
                && (isFromOtherBoot(sharing(stream), bootIdNow) || isFromOtherBoot(sharing(ANY_STREAM), bootIdNow));
    }

    private static boolean isFromOtherBoot(Sharing sharing, long bootIdNow) {
        return sharing.gap && sharing.bootId != bootIdNow;
    }

    Sharing sharing(String stream) {
        return sharings.getOrDefault(stream, UNSHARED);
    }

    int sharedStreams() {
        return sharings.size();
    }

    public void recordMet(
            Recorder out, String itsIdentity, long itsStoreId, long itsBootId, long itsMark, boolean rolledBack) {
        out.add(met(out, itsStoreId, itsBootId, itsMark)
                .rolledBack(Recorder.asSwitch(rolledBack))
                .replaced(Switch.OFF)
                .identity(itsIdentity)
                .limit());
    }

    /** The store id stays until another is met, so that its memory is voided then. */
    public void recordReplaced(Recorder out) {
        out.add(met(out, storeId, bootId, mark)
                .rolledBack(Switch.OFF)
                .replaced(Switch.ON)
                .identity("")
                .limit());
    }

    private DeviceMetEncoder met(Recorder out, long itsStoreId, long itsBootId, long itsMark) {
        int at = out.claim(Names.MAX_LENGTH);
        return new DeviceMetEncoder()
                .wrapAndApplyHeader(out.buffer, at, out.header)
                .device(device.index())
                .storeId(itsStoreId)
                .bootId(itsBootId)
                .mark(itsMark);
    }

    public void recordHeard(Recorder out, long itsMark) {
        out.add(heard.wrapAndApplyHeader(out.buffer, out.claim(0), out.header)
                .device(device.index())
                .mark(itsMark)
                .limit());
    }

    void recordSharing(Recorder out, String stream, Sharing sharing) {
        out.add(new StreamSharedEncoder()
                        .wrapAndApplyHeader(out.buffer, out.claim(stream), out.header)
                        .device(device.index())
                        .use(sharing.use)
                        .bootId(sharing.bootId)
                        .gap(Recorder.asSwitch(sharing.gap))
                        .stream(stream)
                        .limit());
    }

    void recordAcknowledged(Recorder out) {
        new TreeMap<>(sharings).forEach((stream, sharing) -> {
            if (sharing.gap) {
                recordSharing(out, stream, new Sharing(sharing.use, sharing.bootId, false));
            }
        });
    }

    /** Returns the store whose "no record" proves nothing from now on, or 0. */
    long apply(DeviceMetDecoder record) {
        long voided = record.rolledBack() == Switch.ON || record.storeId() != storeId ? storeId : 0;
        storeId = record.storeId();
        bootId = record.bootId();
        mark = record.mark();
        replaced = record.replaced() == Switch.ON;
        identity = record.identity();
        return voided;
    }

    void apply(DeviceHeardDecoder record) {
        mark = record.mark();
    }

    void apply(String stream, Sharing sharing) {
        sharings.put(stream, sharing);
    }

    /** Must come before the keys, whose state already allows for all this. */
    void checkpoint(Recorder out) {
        if (replaced) {
            recordReplaced(out);
        } else if (bootId != 0) {
            recordMet(out, identity, storeId, bootId, mark, false);
        }
        sharings.forEach((stream, sharing) -> recordSharing(out, stream, sharing));
    }
}
