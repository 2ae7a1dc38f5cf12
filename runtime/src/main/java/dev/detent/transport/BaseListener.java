package dev.detent.transport;

import dev.detent.link.Address;
import dev.detent.link.Listener;

/** A listener that closes once, by itself or with its transport. */
abstract class BaseListener implements Listener, Poller.Resource {
    final Poller poller;
    private final Address address;
    private boolean listening = true;

    BaseListener(Poller poller, Address address) {
        this.poller = poller;
        this.address = address;
        poller.own(this);
    }

    abstract void release();

    final boolean isListening() {
        return listening;
    }

    @Override
    public final Address address() {
        return address;
    }

    @Override
    public final void close() {
        if (listening) {
            listening = false;
            poller.disown(this);
            release();
        }
    }
}
