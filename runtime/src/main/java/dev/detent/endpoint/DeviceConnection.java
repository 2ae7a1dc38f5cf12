package dev.detent.endpoint;

import dev.detent.frame.FrameFault;
import dev.detent.frame.MessageCursor;
import dev.detent.link.Link;
import dev.detent.monitor.Counters;
import dev.detent.monitor.TurnClock;
import dev.detent.protocol.FrameReceiver;
import dev.detent.protocol.Session;
import dev.detent.wire.AskDecoder;
import dev.detent.wire.ControlDecoder;
import dev.detent.wire.ExecuteDecoder;
import dev.detent.wire.ExecuteRunDecoder;
import dev.detent.wire.HelloDecoder;
import dev.detent.wire.HostMarkDecoder;
import org.agrona.DirectBuffer;

/** The receiving half of one connection, which hands each message on. It holds no identity: every frame brings its own. */
final class DeviceConnection extends FrameReceiver {
    private static final long BREAK_NS = 250_000_000;

    private final Link link;
    private final Responder responder;
    private final JournalHandshake host;
    private final ControlPlane controlPlane;
    private final Intake intake;
    private final TurnClock clock;
    private final InboundRequest request;
    private final ExecuteDecoder execute = new ExecuteDecoder();
    private final ExecuteRunDecoder executeRun = new ExecuteRunDecoder();
    private final AskDecoder ask = new AskDecoder();
    private final ControlDecoder control = new ControlDecoder();
    private final HostMarkDecoder hostMark = new HostMarkDecoder();
    private boolean greeted;
    private long heardNs;
    private long lastBytesNs;

    DeviceConnection(
            Link link,
            Responder responder,
            JournalHandshake host,
            ServedOperations operations,
            ControlPlane controlPlane,
            Intake intake,
            TurnClock clock,
            Counters counters) {
        super(counters);
        this.link = link;
        this.responder = responder;
        this.host = host;
        this.controlPlane = controlPlane;
        this.intake = intake;
        this.clock = clock;
        request = new InboundRequest(responder, operations);
        heardNs = clock.nowNs();
    }

    boolean isOpen() {
        return responder.isOpen();
    }

    /** Whether a host has said Hello on it, or shown a token. */
    boolean isGreeted() {
        return greeted;
    }

    long heardNs() {
        return heardNs;
    }

    void close() {
        responder.onClosed();
        link.close();
    }

    @Override
    public void onClose(String cause) {
        responder.onClosed();
    }

    @Override
    protected boolean keepsBoundaries() {
        return link.keepsBoundaries();
    }

    /** On a serial line, only a pause shows that a host died in the middle of a frame. */
    @Override
    protected boolean followsBreak() {
        long pauseNs = clock.nowNs() - lastBytesNs;
        lastBytesNs = clock.nowNs();
        return pauseNs > BREAK_NS && link.nanosPerByte() > 0;
    }

    @Override
    protected void onMessages(Session session, long clockNs, MessageCursor messages) {
        heardNs = clock.nowNs();
        request.beginFrame(messages.buffer().byteArray(), session);
        while (isOpen() && messages.next()) {
            if (!messages.isRequest()) {
                // Perhaps our own, on a line that echoes. To answer it would be to go on for ever.
                onFault(FrameFault.MALFORMED);
            } else if (messages.templateId() == HelloDecoder.TEMPLATE_ID || controlPlane.admits(responder, session)) {
                greeted = true;
                dispatch(session, messages);
            } else {
                return;
            }
        }
    }

    private void dispatch(Session session, MessageCursor message) {
        DirectBuffer buffer = message.buffer();
        int at = message.blockOffset();
        int block = message.blockLength();
        switch (message.templateId()) {
            case ExecuteDecoder.TEMPLATE_ID -> take(request.read(execute.wrap(buffer, at, block, 0)));
            case ExecuteRunDecoder.TEMPLATE_ID -> take(request.read(executeRun.wrap(buffer, at, block, 0)));
            case AskDecoder.TEMPLATE_ID -> intake.onAsk(request.read(ask.wrap(buffer, at, block, 0)), ask.question());
            case ControlDecoder.TEMPLATE_ID -> {
                control.wrap(buffer, at, block, 0);
                controlPlane.onControl(responder, session, control.requestId(), control.signal());
            }
            case HostMarkDecoder.TEMPLATE_ID -> host.onMark(session, hostMark.wrap(buffer, at, block, 0));
            case HelloDecoder.TEMPLATE_ID ->
                controlPlane.onHello(responder, host, session, new HelloDecoder().wrap(buffer, at, block, 0), block);
            default -> onFault(FrameFault.MALFORMED);
        }
    }

    private void take(InboundRequest commands) {
        intake.onExecute(commands, host);
    }
}
