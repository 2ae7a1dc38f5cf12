package dev.detent.ledger;

import dev.detent.monitor.Tally;
import dev.detent.wal.Journal;

/**
 * Where a host's journal may lack keys that ran: everywhere if it has lost records, and in any stream that another
 * journal has used. There, only a device can say that a key has not run, until somebody acknowledges the gap.
 */
public final class Gaps {
    /** No device has more streams. One that names more is taken to mean all of them. */
    private static final int MOST_STREAMS = 1024;

    private final HostLedger ledger;
    private final HostRecorder recorder;
    private final Journal journal;
    private final Tally gauge;
    private boolean hadOneInJournal;

    public Gaps(HostLedger ledger, HostRecorder recorder, Journal journal, Tally gauge) {
        this.ledger = ledger;
        this.recorder = recorder;
        this.journal = journal;
        this.gauge = gauge;
    }

    /** Whether the journal may have lost records. */
    public boolean inJournal() {
        return ledger.hasGap(journal.epoch());
    }

    /** Whether that has been so at any time since this process started, even if it is acknowledged by now. */
    public boolean wasInJournal() {
        return hadOneInJournal;
    }

    public boolean in(HostStream stream) {
        return ledger.hasGapIn(stream, journal.epoch());
    }

    /** Whether the stream has a gap, or has had another journal's keys at any time. */
    public boolean hasEverBeenIn(HostStream stream) {
        return in(stream) || stream.device().known().sharing(stream.name()).use() != 0;
    }

    public boolean any() {
        return inJournal() || ledger.streams().stream().anyMatch(this::in);
    }

    /** Whether a device whose records do not outlast this boot may have forgotten a key that the journal lacks too. */
    public boolean outlastsBoot(HostStream stream, long bootId) {
        return inJournal() || stream.device().known().wasSharedBefore(stream.name(), bootId);
    }

    /** A device remembers more of this journal than the journal does. */
    public void onRolledBack(HostDevice witness, Marks marks) {
        recorder.gapFound("device " + witness.name() + " remembers records that the journal no longer has");
        marks.onLossRecorded();
        updateGauge();
    }

    /** A device names another journal's latest use of a stream. One that is known already changes nothing. */
    public void onUseByOthers(HostDevice device, String stream, long use) {
        KnownDevice known = device.known();
        String name = known.sharedStreams() < MOST_STREAMS ? stream : KnownDevice.ANY_STREAM;
        if (known.sharing(name).use() != use) {
            share(known, name, use);
        }
    }

    /** A device's answer shows that another journal has used the stream. */
    public void onUseByOthers(HostStream stream) {
        KnownDevice known = stream.device().known();
        if (!known.isShared(stream.name())) {
            share(known, stream.name(), known.sharing(stream.name()).use());
        }
    }

    private void share(KnownDevice known, String stream, long use) {
        KnownDevice.Sharing earlier = known.sharing(stream);
        long bootId = earlier.gap() ? earlier.bootId() : known.bootId();
        known.recordSharing(recorder, stream, new KnownDevice.Sharing(use, bootId, true));
        updateGauge();
    }

    public void acknowledge() {
        recorder.epochAccepted(journal.epoch());
        ledger.devices().forEach(device -> device.known().recordAcknowledged(recorder));
        updateGauge();
    }

    public void onStreamAdded(HostStream stream) {
        gauge.raiseTo(in(stream) ? 1 : 0);
    }

    /** Call it at the start. */
    public void updateGauge() {
        hadOneInJournal |= inJournal();
        gauge.set(any() ? 1 : 0);
    }
}
