package dev.detent.protocol;

import dev.detent.frame.MessageCursor;
import dev.detent.ledger.HostKey;
import dev.detent.link.Link;
import dev.detent.wire.OfferDecoder;
import dev.detent.wire.UnwelcomeDecoder;
import dev.detent.wire.WelcomeDecoder;
import dev.detent.wire.WireEffect;
import dev.detent.wire.WireRecords;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Reads a device's answer to Hello. Whatever it does not understand is taken in the stricter sense. */
final class Greeting {
    private record Offered(int opcode, WireEffect effect, WireRecords records, String name) {}

    final DeviceProfile profile;
    final Introduction introduction;

    /** The longest frame that both the device and the link can take. */
    final int maxFrame;

    final long nonce;

    /** The heartbeat that the device asks for, or 0. */
    final long heartbeatNs;

    /**
     * Returns null unless the frame has a Welcome that echoes the nonce of one of this connection's Hellos (R1). Those
     * nonces count up from the first.
     *
     * @param onUnwelcome runs if the device refuses this host's term instead (R13)
     */
    static @Nullable Greeting read(
            MessageCursor messages, Session session, long firstNonce, int nonces, Link link, Runnable onUnwelcome) {
        List<Offered> offered = new ArrayList<>();
        Introduction.Reader said = new Introduction.Reader();
        while (messages.next()) {
            said.onMessage(messages);
            if (messages.templateId() == OfferDecoder.TEMPLATE_ID) {
                OfferDecoder offer =
                        new OfferDecoder().wrap(messages.buffer(), messages.blockOffset(), messages.blockLength(), 0);
                offered.add(new Offered(offer.opcode(), offer.effect(), offer.records(), offer.name()));
            } else if (messages.templateId() == UnwelcomeDecoder.TEMPLATE_ID) {
                onUnwelcome.run();
                return null;
            } else if (messages.templateId() == WelcomeDecoder.TEMPLATE_ID) {
                WelcomeDecoder welcome =
                        new WelcomeDecoder().wrap(messages.buffer(), messages.blockOffset(), messages.blockLength(), 0);
                boolean echoes = Long.compareUnsigned(welcome.nonce() - firstNonce, nonces) < 0;
                return echoes ? new Greeting(welcome, session, offered, said, link) : null;
            }
        }
        return null;
    }

    private Greeting(
            WelcomeDecoder welcome, Session session, List<Offered> offered, Introduction.Reader said, Link link) {
        maxFrame = Math.max(0, Math.min(welcome.maxFrame(), link.maxSendLength()));
        nonce = welcome.nonce();
        boolean statesHeartbeat = welcome.limit() - welcome.offset() >= WelcomeDecoder.BLOCK_LENGTH;
        heartbeatNs = statesHeartbeat ? TimeUnit.MILLISECONDS.toNanos(welcome.heartbeatMs()) : 0;
        Map<String, Offer> offers = new HashMap<>();
        for (Offered offer : offered) {
            boolean durable = offer.records == WireRecords.DURABLE;
            boolean once = offer.effect != WireEffect.READ && offer.effect != WireEffect.REPEATABLE;
            long memoryId = durable ? welcome.storeId() : offer.records == WireRecords.VOLATILE ? session.bootId() : 0;
            offers.put(
                    offer.name,
                    memoryId == HostKey.NOT_IN_DOUBT || memoryId == HostKey.UNRECORDED
                            ? new Offer(offer.opcode, once, false, HostKey.UNRECORDED)
                            : new Offer(offer.opcode, once, durable, memoryId));
        }
        profile = new DeviceProfile(
                session.generation(),
                session.bootId(),
                welcome.storeId(),
                Math.min(welcome.maxPayload(), FrameSizes.payloadRoom(maxFrame)),
                Math.max(1, welcome.queueDepth()),
                welcome.keysPerStream(),
                welcome.abilities().cancel(),
                welcome.abilities().retires(),
                welcome.abilities().runs() ? FrameSizes.payloadRoom(Math.min(maxFrame, link.preferredSendLength())) : 0,
                offers);
        introduction = said.of(profile);
    }
}
