package dev.detent.protocol;

import dev.detent.frame.FrameFault;
import dev.detent.frame.FrameHandler;
import dev.detent.frame.FrameReader;
import dev.detent.frame.MessageCursor;
import dev.detent.limits.Names;
import dev.detent.link.CallerId;
import dev.detent.link.Link;
import dev.detent.monitor.TurnClock;
import dev.detent.wire.AnnounceDecoder;
import dev.detent.wire.AnnounceEncoder;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** The frame in which a device that dials says who it is. */
public final class Announcement {
    public static final CallerId READER = Announcement::read;

    private Announcement() {}

    /** A link that has no room for it just now loses it. */
    public static void send(Link link, String name) {
        FrameSender out = new FrameSender(link, new TurnClock(() -> 0, () -> 0));
        int at = out.append(new Session(), AnnounceEncoder.nameHeaderLength() + name.length());
        new AnnounceEncoder().wrapAndApplyHeader(out.buffer(), at, out.header).name(name);
        out.flush();
    }

    private static @Nullable String read(byte[] bytes) {
        Reader reader = new Reader();
        new FrameReader(reader).accept(new UnsafeBuffer(bytes), 0, bytes.length);
        return reader.name;
    }

    private static final class Reader implements FrameHandler {
        @Nullable
        String name;

        @Override
        public void onFrame(MessageCursor messages) {
            if (name == null && messages.next() && messages.templateId() == AnnounceDecoder.TEMPLATE_ID) {
                String said = new AnnounceDecoder()
                        .wrap(messages.buffer(), messages.blockOffset(), messages.blockLength(), 0)
                        .name();
                name = Names.isValid(said) ? said : null;
            }
        }

        @Override
        public void onFault(FrameFault fault) {
            // A repeat may still follow.
        }
    }
}
