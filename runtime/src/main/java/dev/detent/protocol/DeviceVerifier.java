package dev.detent.protocol;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.detent.ledger.Gaps;
import dev.detent.ledger.HostDevice;
import dev.detent.ledger.HostLedger;
import dev.detent.ledger.HostRecorder;
import dev.detent.ledger.HostStream;
import dev.detent.ledger.JournalOutput;
import dev.detent.ledger.KnownDevice;
import dev.detent.ledger.Marks;
import dev.detent.limits.Names;
import dev.detent.log.Side;
import dev.detent.wire.HelloEncoder;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Holds each greeting against what the host remembers of one device, before anything is sent to it: whether it is the
 * right device, and whether either side's journal has been put back to a snapshot.
 */
public final class DeviceVerifier {
    /** No identity has this CRC. */
    private static final long REPLACED = -1;

    private final HostDevice device;
    private final KnownDevice known;
    private final HostLedger ledger;
    private final HostRecorder recorder;
    private final JournalOutput output;
    private final Marks marks;
    private final Gaps gaps;
    private boolean namesUses = true;
    private volatile String impostor = "";

    public DeviceVerifier(
            HostDevice device, HostLedger ledger, HostRecorder recorder, JournalOutput output, Marks marks, Gaps gaps) {
        this.device = device;
        this.ledger = ledger;
        this.recorder = recorder;
        this.output = output;
        this.marks = marks;
        this.gaps = gaps;
        known = device.known();
    }

    /** For any thread. The name or identity of what last answered in the device's place, or nothing. */
    public String impostor() {
        return impostor;
    }

    /** Takes whatever answers next for the device. */
    public void replace() {
        known.recordReplaced(recorder);
        forgetImpostor();
    }

    public void forgetImpostor() {
        impostor = "";
    }

    /** The device has a record that this journal never caused. If it names such uses itself, that is no news. */
    public void onRecordOfOthers(HostStream stream) {
        if (!namesUses) {
            gaps.onUseByOthers(stream);
        }
    }

    void describe(HelloEncoder hello) {
        hello.journalId(marks.journalId())
                .storeId(known.storeId())
                .bootId(known.bootId())
                .mark(known.mark())
                .term(marks.term())
                .identityCrc(known.isReplaced() ? REPLACED : crcOf(known.identity()));
    }

    /** How a Hello names the device whose store it remembers. */
    public static long crcOf(String identity) {
        CRC32C crc = new CRC32C();
        crc.update(identity.getBytes(US_ASCII));
        return crc.getValue();
    }

    MarkSender markSender(long instance) {
        return new MarkSender(Side.HOST, marks, instance);
    }

    /** For a device that gives no greeting: why nothing may be sent to it, or null. Its identity may be empty. */
    @Nullable
    String objectionTo(String identity, long storeId) {
        return objectionTo(Introduction.of(identity, storeId, Marks.NONE));
    }

    /** For such a device, once it is in use: remembers it and returns null, or returns why nothing may be sent to it. */
    @Nullable
    String meet(String identity, long storeId, long mark) {
        return meet(Introduction.of(identity, storeId, mark));
    }

    /** For such a device that has no store. */
    @Nullable
    String meet(String identity) {
        return meet(identity, DeviceProfile.THE_ONLY_BOOT, Marks.NONE);
    }

    /** For a device that has a memory and no name for it: the one that it was given, or this one if it is a newcomer. */
    long storeIdOr(long fresh) {
        return known.isReplaced() || known.storeId() <= DeviceProfile.THE_ONLY_BOOT ? fresh : known.storeId();
    }

    /** Whether this store is known to have come further than the mark. */
    boolean remembersMoreOf(long storeId, long mark) {
        return known.storeId() == storeId && known.mark() > mark;
    }

    private @Nullable String objectionTo(Introduction said) {
        if (!said.identity().isEmpty() && !Names.isValid(said.identity())) {
            return "the device states an identity that is not a valid name";
        }
        impostor = findImpostor(said);
        if (impostor.isEmpty()) {
            return null;
        }
        return "'" + impostor + "' answers at the address of '" + device.name() + "', so nothing is sent: mend the"
                + " addresses, or if it has taken that device's place, say so with --replaced or Device.replace";
    }

    /** Takes in what the device says and returns null, or returns why nothing may be sent to it. */
    @Nullable
    String meet(Introduction said) {
        String objection = objectionTo(said);
        if (objection != null) {
            return objection;
        }
        namesUses = said.remembersHosts();
        if (!isAsKnown(said)) {
            known.recordMet(recorder, said.identity(), said.storeId(), said.bootId(), said.mark(), said.rolledBack());
        }
        onMark(said.mark());
        if (marks.lacks(said.hostInstance(), said.hostMark())) {
            gaps.onRolledBack(device, marks);
        }
        said.usesByOthers().forEach((stream, use) -> gaps.onUseByOthers(device, stream, use));
        return null;
    }

    /** Notes how far the store of the device that was last met has come. */
    void onMark(long mark) {
        if (mark > known.mark() && output.hasRoom()) {
            known.recordHeard(recorder, mark);
        }
    }

    private boolean isAsKnown(Introduction said) {
        return !said.rolledBack()
                && !known.isReplaced()
                && said.bootId() == known.bootId()
                && said.storeId() == known.storeId()
                && said.identity().equals(known.identity());
    }

    /** A device without a pinned identity may have a new store, but not one that is known as another's. */
    private String findImpostor(Introduction said) {
        if (known.isReplaced() || isRecognised(known, said)) {
            return "";
        }
        for (HostDevice other : ledger.lookup().candidates(said.identity(), said.bootId(), said.storeId())) {
            // A device that a repair has lost has no address, and may be this very one.
            if (other != device
                    && !other.address().isEmpty()
                    && !other.known().isReplaced()
                    && isRecognised(other.known(), said)) {
                return other.name();
            }
        }
        if (known.identity().isEmpty()) {
            return "";
        }
        return said.identity().isEmpty() ? "an-unnamed-device" : said.identity();
    }

    private static boolean isRecognised(KnownDevice known, Introduction said) {
        if (!known.identity().isEmpty()) {
            return known.identity().equals(said.identity());
        }
        return known.bootId() != 0
                && (known.bootId() == said.bootId() || (said.durable() && known.storeId() == said.storeId()));
    }
}
