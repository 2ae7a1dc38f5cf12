package dev.detent.conform;

import static dev.detent.conform.RuleCheck.require;

import dev.detent.conform.DeviceMessage.ControlAnswer;
import dev.detent.conform.DeviceMessage.Envelope;
import dev.detent.conform.DeviceMessage.Offer;
import dev.detent.conform.DeviceMessage.Unwelcome;
import dev.detent.conform.DeviceMessage.Welcome;
import dev.detent.limits.Names;
import dev.detent.protocol.FrameSizes;
import dev.detent.wire.ControlEncoder;
import dev.detent.wire.MessageHeaderEncoder;
import dev.detent.wire.Signal;
import dev.detent.wire.WireEffect;
import dev.detent.wire.WireRecords;
import java.util.EnumSet;
import java.util.List;

/** Frames, tokens and the clock: all that can be checked without a stream. */
final class GreetingChecks {
    /** Fits any link, and takes a moment even on a slow one. */
    static final int LONGEST_FRAME_TRIED = 1200;

    static final List<RuleCheck> ALL = List.of(
            new RuleCheck("R1", "a Welcome states usable operations and limits", GreetingChecks::limits),
            new RuleCheck("R1", "each Hello gets a higher token, and ends no earlier one", GreetingChecks::tokens),
            new RuleCheck(
                    "R1", "a token of another boot, or one never given, is Unwelcome", GreetingChecks::foreignTokens),
            new RuleCheck("frames", "a damaged frame is not answered, and the next one is", GreetingChecks::damage),
            new RuleCheck("frames", "a block may be longer, and a frame as long as stated", GreetingChecks::longFrame),
            new RuleCheck("frames", "a message that only devices send is not answered", GreetingChecks::echo),
            new RuleCheck(
                    "R4", "the boot id and store id are valid, and hold from Hello to Hello", GreetingChecks::ids),
            ClockChecks.RATE);

    private GreetingChecks() {}

    private static void limits(CheckContext context) {
        Welcome welcome = context.hello().welcome;
        List<Offer> offers = welcome.offers();
        require(!offers.isEmpty(), "no Offer came before the Welcome in its frame");
        for (Offer offer : offers) {
            require(
                    Names.isValid(offer.name())
                            && EnumSet.range(WireEffect.READ, WireEffect.ONCE).contains(offer.effect())
                            && EnumSet.range(WireRecords.NONE, WireRecords.DURABLE)
                                    .contains(offer.records()),
                    "opcode " + offer.opcode() + " has an invalid name, effect or kind of records");
        }
        require(
                offers.stream().map(Offer::name).distinct().count() == offers.size()
                        && offers.stream().map(Offer::opcode).distinct().count() == offers.size(),
                "two operations share a name or an opcode");
        require(welcome.queueDepth() > 0 && welcome.keysPerStream() > 0, "queueDepth or keysPerStream is below 1");
        require(
                welcome.maxPayload() >= 0
                        && welcome.maxFrame() > 0
                        && welcome.maxPayload() <= FrameSizes.payloadRoom(welcome.maxFrame()),
                "a payload of " + welcome.maxPayload() + " bytes does not fit a frame of " + welcome.maxFrame());
    }

    private static void tokens(CheckContext context) {
        HostSession first = context.hello();
        HostSession second = context.hello();
        require(
                first.envelope.token() > 0 && second.envelope.token() > first.envelope.token(),
                "token " + second.envelope.token() + " followed token " + first.envelope.token());
        require(second.admits(first.envelope), "the earlier token was Unwelcome");
    }

    private static void foreignTokens(CheckContext context) {
        HostSession session = context.hello();
        Envelope ours = session.envelope;
        require(!session.admits(ofAnotherBoot(ours)), "it answered a request with another boot id");
        require(
                !session.admits(new Envelope(ours.instance(), ours.generation(), ours.bootId(), Long.MAX_VALUE)),
                "it answered a token that it never gave");
    }

    private static void damage(CheckContext context) {
        HostSession session = context.hello();
        long id = context.nextRequestId();
        byte[] damaged =
                new FrameBuilder(session.envelope).control(id, Signal.PING, 1).bytes();
        // In a byte that means nothing, so that a device which ignores the checksum still hears only a ping.
        damaged[damaged.length - 1] = 1;
        context.wire.send(damaged);
        session.signal(Signal.PING);
        require(
                context.wire
                        .find(ControlAnswer.class, heard -> heard.requestId() == id)
                        .isEmpty(),
                "it answered a frame with a wrong CRC");
    }

    private static void longFrame(CheckContext context) {
        HostSession session = context.hello();
        long first = context.nextRequestId();
        long last = context.nextRequestId();
        FrameBuilder frame = new FrameBuilder(session.envelope);
        int pings = 2 * (MessageHeaderEncoder.ENCODED_LENGTH + ControlEncoder.BLOCK_LENGTH);
        int added = Math.min(session.welcome.maxFrame(), LONGEST_FRAME_TRIED) - frame.length() - pings;
        context.wire.send(frame.control(first, Signal.PING, Math.max(0, added))
                .control(last, Signal.PING)
                .bytes());
        session.controlAnswerTo(first);
        session.controlAnswerTo(last);
    }

    private static void echo(CheckContext context) {
        HostSession session = context.hello();
        Envelope stale = ofAnotherBoot(session.envelope);
        context.wire.send(new FrameBuilder(stale).controlAnswer().bytes());
        session.signal(Signal.PING);
        require(
                context.wire
                        .find(Unwelcome.class, heard -> heard.envelope().equals(stale))
                        .isEmpty(),
                "it answered a ControlAnswer");
    }

    private static void ids(CheckContext context) {
        Welcome first = context.hello().welcome;
        Welcome second = context.hello().welcome;

        require(
                isValid(first.envelope().bootId()) && (!first.isDurable() || isValid(first.storeId())),
                "an id is 0 or -1");
        require(
                first.envelope().bootId() == second.envelope().bootId() && first.storeId() == second.storeId(),
                "an id changed between two Hellos");
    }

    private static boolean isValid(long id) {
        return id != 0 && id != -1;
    }

    private static Envelope ofAnotherBoot(Envelope ours) {
        return new Envelope(ours.instance(), ours.generation(), ours.bootId() ^ Long.MIN_VALUE, ours.token());
    }
}
