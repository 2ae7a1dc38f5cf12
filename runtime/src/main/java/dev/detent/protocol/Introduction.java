package dev.detent.protocol;

import dev.detent.frame.MessageCursor;
import dev.detent.ledger.KnownDevice;
import dev.detent.limits.Names;
import dev.detent.wire.IntroductionDecoder;
import dev.detent.wire.StreamUsedDecoder;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Who a device says it is, and what it remembers of this host. The wire schema says what the fields mean.
 *
 * @param durable whether it offers anything with durable records, without which its store id means nothing
 * @param usesByOthers by the name of the stream
 */
record Introduction(
        String identity,
        long storeId,
        long bootId,
        boolean durable,
        long mark,
        long hostInstance,
        long hostMark,
        boolean rolledBack,
        boolean remembersHosts,
        Map<String, Long> usesByOthers) {

    /** For a device that shows no restarts, and knows nothing of hosts. */
    static Introduction of(String identity, long storeId, long mark) {
        return new Introduction(identity, storeId, storeId, true, mark, 0, 0, false, false, Map.of());
    }

    /** Gathers the parts from a Welcome's frame. A device that sends none has only its ids to show. */
    static final class Reader {
        private final Map<String, Long> uses = new LinkedHashMap<>();
        private String identity = "";
        private long mark;
        private long hostInstance;
        private long hostMark;
        private boolean rolledBack;
        private boolean remembersHosts;

        void onMessage(MessageCursor message) {
            if (message.templateId() == IntroductionDecoder.TEMPLATE_ID) {
                IntroductionDecoder said = new IntroductionDecoder()
                        .wrap(message.buffer(), message.blockOffset(), message.blockLength(), 0);
                mark = said.mark();
                hostInstance = said.hostInstance();
                hostMark = said.hostMark();
                rolledBack = said.flags().rolledBack();
                remembersHosts = said.flags().remembersHosts();
                identity = said.identity();
            } else if (message.templateId() == StreamUsedDecoder.TEMPLATE_ID) {
                StreamUsedDecoder said =
                        new StreamUsedDecoder().wrap(message.buffer(), message.blockOffset(), message.blockLength(), 0);
                String stream = said.stream();
                uses.put(Names.isValid(stream) ? stream : KnownDevice.ANY_STREAM, said.use());
            }
        }

        Introduction of(DeviceProfile profile) {
            boolean durable = profile.offers().values().stream().anyMatch(Offer::durable);
            return new Introduction(
                    identity,
                    profile.storeId(),
                    profile.bootId(),
                    durable,
                    mark,
                    hostInstance,
                    hostMark,
                    rolledBack,
                    remembersHosts,
                    uses);
        }
    }
}
