package dev.detent.conform;

import dev.detent.frame.MessageCursor;
import dev.detent.wire.AnswerDecoder;
import dev.detent.wire.ControlAnswerDecoder;
import dev.detent.wire.EnvelopeDecoder;
import dev.detent.wire.OfferDecoder;
import dev.detent.wire.UnwelcomeDecoder;
import dev.detent.wire.Verdict;
import dev.detent.wire.WelcomeDecoder;
import dev.detent.wire.WireEffect;
import dev.detent.wire.WireRecords;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.agrona.DirectBuffer;

/** A message from the device, copied out of its frame. */
sealed interface DeviceMessage {
    Envelope envelope();

    record Envelope(long instance, long generation, long bootId, long token) {}

    record Offer(int opcode, WireEffect effect, WireRecords records, String name) {
        boolean isDurable() {
            return records == WireRecords.DURABLE;
        }
    }

    record Welcome(
            Envelope envelope,
            long clockNs,
            long nonce,
            long storeId,
            int maxPayload,
            int queueDepth,
            int keysPerStream,
            int maxFrame,
            boolean retires,
            List<Offer> offers)
            implements DeviceMessage {
        boolean isDurable() {
            return offers.stream().anyMatch(Offer::isDurable);
        }
    }

    record Unwelcome(Envelope envelope) implements DeviceMessage {}

    record ControlAnswer(Envelope envelope, long clockNs, long requestId, boolean halted) implements DeviceMessage {}

    record Answer(
            Envelope envelope,
            long clockNs,
            long requestId,
            long taken,
            long answered,
            int tag,
            Verdict verdict,
            boolean duplicate,
            boolean repeated,
            String statusAndResult)
            implements DeviceMessage {

        Answer is(Verdict... allowed) {
            List<Verdict> verdicts = List.of(allowed);
            RuleCheck.require(verdicts.contains(verdict), "it answered " + verdict + " where " + verdicts + " was due");
            return this;
        }

        void hasTaken(long position) {
            RuleCheck.require(taken == position, "it answered taken = " + taken + " where " + position + " was due");
        }
    }

    static List<DeviceMessage> read(MessageCursor messages) {
        DirectBuffer bytes = messages.buffer();
        EnvelopeDecoder first = new EnvelopeDecoder().wrap(bytes, messages.blockOffset(), messages.blockLength(), 0);
        Envelope envelope = new Envelope(first.instance(), first.generation(), first.bootId(), first.token());
        List<Offer> offers = new ArrayList<>();
        List<DeviceMessage> heard = new ArrayList<>();
        while (messages.next()) {
            int at = messages.blockOffset();
            int block = messages.blockLength();
            switch (messages.templateId()) {
                case OfferDecoder.TEMPLATE_ID -> {
                    OfferDecoder offer = new OfferDecoder().wrap(bytes, at, block, 0);
                    offers.add(new Offer(offer.opcode(), offer.effect(), offer.records(), offer.name()));
                }
                case WelcomeDecoder.TEMPLATE_ID ->
                    heard.add(
                            welcome(envelope, first.clockNs(), new WelcomeDecoder().wrap(bytes, at, block, 0), offers));
                case UnwelcomeDecoder.TEMPLATE_ID -> heard.add(new Unwelcome(envelope));
                case ControlAnswerDecoder.TEMPLATE_ID -> {
                    ControlAnswerDecoder answer = new ControlAnswerDecoder().wrap(bytes, at, block, 0);
                    heard.add(new ControlAnswer(
                            envelope,
                            first.clockNs(),
                            answer.requestId(),
                            answer.flags().halted()));
                }
                case AnswerDecoder.TEMPLATE_ID ->
                    heard.add(answer(envelope, first.clockNs(), new AnswerDecoder().wrap(bytes, at, block, 0)));
                default -> {
                    // Our own request, on a line that echoes.
                }
            }
        }
        return heard;
    }

    private static Welcome welcome(Envelope envelope, long clockNs, WelcomeDecoder welcome, List<Offer> offers) {
        return new Welcome(
                envelope,
                clockNs,
                welcome.nonce(),
                welcome.storeId(),
                welcome.maxPayload(),
                welcome.queueDepth(),
                welcome.keysPerStream(),
                welcome.maxFrame(),
                welcome.abilities().retires(),
                List.copyOf(offers));
    }

    private static Answer answer(Envelope envelope, long clockNs, AnswerDecoder answer) {
        byte[] result = new byte[answer.resultLength()];
        answer.getResult(result, 0, result.length);
        return new Answer(
                envelope,
                clockNs,
                answer.requestId(),
                answer.taken(),
                answer.answered(),
                answer.tag(),
                answer.verdict(),
                answer.flags().duplicate(),
                answer.flags().repeated(),
                answer.status() + ":" + HexFormat.of().formatHex(result));
    }
}
