package dev.detent.endpoint;

import dev.detent.ledger.DeviceLedger;
import dev.detent.ledger.DeviceStream;
import dev.detent.ledger.JournalOutput;
import dev.detent.ledger.KnownHosts;
import dev.detent.ledger.Marks;
import dev.detent.ledger.Recorder;
import dev.detent.log.Side;
import dev.detent.protocol.MarkSender;
import dev.detent.protocol.Session;
import dev.detent.wire.HelloDecoder;
import dev.detent.wire.HostMarkDecoder;
import dev.detent.wire.IntroductionEncoder;
import dev.detent.wire.MessageHeaderEncoder;
import dev.detent.wire.StreamUsedEncoder;
import dev.detent.wire.WelcomeEncoder;
import java.util.List;

/**
 * The device's dealings with the journal of the host on one connection: it introduces itself, exchanges marks, and
 * remembers which streams the journal has sent keys in. A host whose Hello names no journal gets none of this.
 */
final class JournalHandshake {
    private static final int HEADER = MessageHeaderEncoder.ENCODED_LENGTH;
    private static final long UNNAMED = 0;

    private final String identity;
    private final DeviceLedger ledger;
    private final Recorder recorder;
    private final JournalOutput output;
    private final Marks marks;
    private final Responder out;

    private long instance;
    private long journalId = UNNAMED;
    private boolean rolledBack;
    private long hostMark = Marks.NONE;
    private long recordedMark = Marks.NONE;

    /** Marks are journaled only around keys. Otherwise two idle journals would keep each other writing for ever. */
    private boolean hasNewKeys;

    JournalHandshake(
            String identity, DeviceLedger ledger, Recorder recorder, JournalOutput output, Marks marks, Responder out) {
        this.identity = identity;
        this.ledger = ledger;
        this.recorder = recorder;
        this.output = output;
        this.marks = marks;
        this.out = out;
    }

    /** Returns whether the host remembers more of this store than the store does. */
    boolean onHello(Session from, HelloDecoder hello, int blockLength) {
        boolean named = blockLength >= HelloDecoder.termEncodingOffset() && hello.journalId() != UNNAMED;
        meet(from, named ? hello.journalId() : UNNAMED);
        rolledBack = named && hello.storeId() == ledger.epoch() && marks.lacks(hello.bootId(), hello.mark());
        // The Welcome's frame carries none: the Introduction has the mark.
        out.sendMarks(null);
        return rolledBack;
    }

    /** Adds to the frame that answers the last Hello, and leaves room for the Welcome. */
    void introduce() {
        if (journalId == UNNAMED) {
            return;
        }
        KnownHosts.Heard heard = ledger.hosts().lastHeard(journalId);
        int at = out.extend(IntroductionEncoder.BLOCK_LENGTH + Integer.BYTES + identity.length());
        IntroductionEncoder introduction = new IntroductionEncoder()
                .wrapAndApplyHeader(out.buffer(), at, out.header())
                .mark(marks.current())
                .hostInstance(heard.instance())
                .hostMark(heard.mark());
        introduction.flags().clear().rolledBack(rolledBack).remembersHosts(true);
        introduction.identity(identity);
        nameStreamsOfOthers();
        out.sendMarks(new MarkSender(Side.DEVICE, marks, instance));
    }

    private void nameStreamsOfOthers() {
        List<DeviceStream> used = ledger.streams().stream()
                .filter(stream -> useByOthers(stream) != 0)
                .toList();
        int length = used.stream()
                .mapToInt(stream -> HEADER + lengthOfUse(stream.name()))
                .sum();
        if (used.isEmpty() || length + HEADER + WelcomeEncoder.BLOCK_LENGTH <= out.room()) {
            used.forEach(stream -> nameUse(stream.name(), useByOthers(stream)));
        } else {
            nameUse("", used.stream().mapToLong(this::useByOthers).sum());
        }
    }

    private long useByOthers(DeviceStream stream) {
        return ledger.hosts().useByOthers(stream.index(), journalId);
    }

    private void nameUse(String stream, long use) {
        int at = out.extend(lengthOfUse(stream));
        new StreamUsedEncoder().wrapAndApplyHeader(out.buffer(), at, out.header()).use(use).stream(stream);
    }

    private static int lengthOfUse(String stream) {
        return StreamUsedEncoder.BLOCK_LENGTH + Integer.BYTES + stream.length();
    }

    void onMark(Session from, HostMarkDecoder said) {
        if (!output.hasRoom()) {
            return;
        }
        meet(from, said.journalId());
        hostMark = Math.max(hostMark, said.mark());
        if (hasNewKeys && hostMark != recordedMark) {
            recordMark();
            hasNewKeys = false;
        }
    }

    /** Commands that will have records are accepted. */
    void onKey() {
        hasNewKeys = true;
        if (hostMark != recordedMark) {
            recordMark();
        }
    }

    /** For a stream's first key under a token, with a record or without. It comes before {@link #onKey}. */
    void onFirstKey(Session from, DeviceStream stream) {
        if (from.instance() == instance && journalId != UNNAMED) {
            ledger.hosts().recordUse(recorder, stream.index(), journalId, from.bootId() + from.token());
        }
    }

    private void meet(Session from, long itsJournalId) {
        if (from.instance() != instance || itsJournalId != journalId) {
            instance = from.instance();
            journalId = itsJournalId;
            hostMark = Marks.NONE;
            recordedMark = Marks.NONE;
        }
    }

    private void recordMark() {
        recordedMark = hostMark;
        ledger.hosts().recordHeard(recorder, journalId, instance, hostMark);
    }
}
