package dev.detent.fieldbus;

import dev.detent.driver.Channel;
import dev.detent.driver.DriverHost;
import dev.detent.link.Link;
import dev.detent.link.LinkHandler;
import org.agrona.DirectBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The connections of a bus, one after another. What was found out about the far side holds for one <i>session</i>: a
 * connection, and those that replace it on purpose and without a pause.
 */
final class BusLink {
    /** After a longer pause, another device may have the address, and another master may have used the line. */
    private static final long LONGEST_HANDOVER_NS = 1_000_000_000;

    private final DriverHost host;
    private final BusSettings settings;
    private final LinkHandler handler;
    private @Nullable Link link;
    private boolean open;
    private long giveUpAtNs;
    private long session;
    private long replies;

    /** Whether the last connection was closed on purpose, and until when the next continues its session. */
    private boolean released;

    private long handoverEndNs;

    BusLink(DriverHost host, BusSettings settings, LinkHandler handler) {
        this.host = host;
        this.settings = settings;
        this.handler = handler;
    }

    /** Whether there is a connection, or one is being made. */
    boolean exists() {
        return link != null;
    }

    boolean isOpen() {
        return open;
    }

    /** When the connection that is being made is given up. */
    long giveUpAtNs() {
        return link != null && link.isNegotiating() ? host.nowNs() + LONGEST_HANDOVER_NS : giveUpAtNs;
    }

    /** The present connection's session, or the next one's. */
    long session() {
        return session + (hasPaused() ? 1 : 0);
    }

    /** Whether the line has been left to others since the last connection. */
    boolean hasPaused() {
        return released && host.nowNs() >= handoverEndNs;
    }

    /** How many replies this connection has brought. */
    long replies() {
        return replies;
    }

    void dial() {
        session = session();
        released = false;
        replies = 0;
        giveUpAtNs = settings.isDialledIn()
                ? Channel.NEVER
                : host.nowNs() + host.settings().silence().toNanos();
        link = host.connect(settings.link(), handler);
    }

    void onOpen() {
        open = true;
        onNothingUnanswered();
    }

    boolean send(DirectBuffer frame) {
        return link != null && link.send(frame, 0, frame.capacity());
    }

    void onReply() {
        replies++;
        onNothingUnanswered();
    }

    /** Closes a sound connection, for another to take its place. */
    void handOver() {
        release(host.nowNs() + settings.pacing().gapNs() + LONGEST_HANDOVER_NS);
    }

    /** Closes a sound connection that nobody is using. */
    void rest() {
        release(host.nowNs());
    }

    void hangUp() {
        close();
        session++;
    }

    private void release(long sessionEndNs) {
        onNothingUnanswered();
        close();
        released = true;
        handoverEndNs = sessionEndNs;
    }

    private void onNothingUnanswered() {
        if (link != null) {
            link.onAnswered();
        }
    }

    private void close() {
        if (link != null) {
            link.close();
        }
        link = null;
        open = false;
    }
}
