package dev.detent;

import dev.detent.api.OutcomeHandler;
import dev.detent.client.Host;
import dev.detent.client.OutcomeRing;

/**
 * Where the outcomes of submitted commands wait. Any thread may poll it, but only one at a time gets outcomes. An
 * outcome keeps its command's place among {@link dev.detent.api.Settings#liveCommands} until it is polled, so the
 * streams that deliver to an inbox which nobody polls are soon refused with BUSY. It lives as long as its host.
 */
public final class Inbox {
    final Host host;
    final OutcomeRing ring;

    Inbox(Host host) {
        this.host = host;
        ring = host.newOutcomeRing();
    }

    /**
     * Hands over the outcomes that are ready, without waiting or allocating, and returns how many. On an inline runtime
     * it also turns the engine. If another thread is polling this inbox, it hands over nothing.
     *
     * <p>If the handler throws, so does this, and later outcomes wait for the next poll. The outcome of a ONCE command
     * is then not lost: it comes again from {@link CommandStream#pollResolutions}, marked as redelivered.
     */
    public int poll(OutcomeHandler handler) {
        return host.poll(ring, handler);
    }
}
