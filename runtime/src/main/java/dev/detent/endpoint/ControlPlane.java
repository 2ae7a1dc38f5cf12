package dev.detent.endpoint;

import dev.detent.frame.FrameFormat;
import dev.detent.handler.DeviceDefinition;
import dev.detent.handler.Records;
import dev.detent.handler.ServedOperation;
import dev.detent.health.Counter;
import dev.detent.monitor.Counters;
import dev.detent.monitor.TurnClock;
import dev.detent.protocol.DeviceVerifier;
import dev.detent.protocol.Session;
import dev.detent.wire.ControlAnswerEncoder;
import dev.detent.wire.HelloDecoder;
import dev.detent.wire.OfferEncoder;
import dev.detent.wire.Signal;
import dev.detent.wire.UnwelcomeEncoder;
import dev.detent.wire.WelcomeEncoder;
import dev.detent.wire.WireEffect;
import dev.detent.wire.WireRecords;
import java.time.Duration;
import java.util.List;

/** Answers what concerns the whole device and no stream: greetings (R1), stale tokens, heartbeats, halts and resumes. */
final class ControlPlane {
    private final DeviceDefinition definition;
    private final long storeId;
    private final DeviceFence fence;
    private final Interlock interlock;
    private final TurnClock clock;
    private final Counters counters;
    private final ControlAnswerEncoder controlAnswer = new ControlAnswerEncoder();
    private int heartbeatMs;

    ControlPlane(
            DeviceDefinition definition,
            long storeId,
            DeviceFence fence,
            Interlock interlock,
            TurnClock clock,
            Counters counters) {
        this.definition = definition;
        this.storeId = storeId;
        this.fence = fence;
        this.interlock = interlock;
        this.clock = clock;
        this.counters = counters;
    }

    void askForHeartbeat(Duration interval) {
        heartbeatMs = Math.toIntExact(interval.toMillis());
    }

    void onHello(Responder out, JournalHandshake host, Session from, HelloDecoder hello, int blockLength) {
        boolean hasTerm = blockLength >= HelloDecoder.identityCrcEncodingOffset() && hello.term() > 0;
        if (hasTerm && !fence.admitsTerm(hello.journalId(), hello.term())) {
            counters.increment(Counter.FENCED);
            sendUnwelcome(out, from);
            return;
        }
        if (host.onHello(from, hello, blockLength)) {
            // The store was put back to a snapshot, so it may have lost a halt or changes of state.
            interlock.setHalted(true);
        }
        if (knowsAnotherStore(hello, blockLength)) {
            interlock.onEarlierStoreKnown();
        }
        Session welcomed = fence.issueToken(from);
        List<ServedOperation> operations = definition.operations();
        for (int opcode = 0; opcode < operations.size(); opcode++) {
            ServedOperation operation = operations.get(opcode);
            int length =
                    OfferEncoder.BLOCK_LENGTH + Integer.BYTES + operation.name().length();
            int at = opcode == 0 ? out.append(welcomed, length) : out.extend(length);
            if (at == Responder.NO_ROOM) {
                return;
            }
            new OfferEncoder()
                    .wrapAndApplyHeader(out.buffer(), at, out.header())
                    .opcode(opcode)
                    .effect(effectOf(operation))
                    .records(records())
                    .name(operation.name());
        }
        host.introduce();
        int at = out.extend(WelcomeEncoder.BLOCK_LENGTH);
        new WelcomeEncoder()
                .wrapAndApplyHeader(out.buffer(), at, out.header())
                .nonce(hello.nonce())
                .storeId(storeId)
                .maxPayload(definition.maxPayload())
                .queueDepth(definition.queueDepth())
                .keysPerStream(definition.keysPerStream())
                .maxFrame(FrameFormat.MAX_LENGTH)
                .heartbeatMs(heartbeatMs)
                .abilities()
                .clear()
                .cancel(true)
                .runs(true)
                .retires(true);
    }

    /** Whether the host has met this very device with another store than the one that it has now. */
    private boolean knowsAnotherStore(HelloDecoder hello, int blockLength) {
        return definition.records() == Records.DURABLE
                && blockLength >= HelloDecoder.BLOCK_LENGTH
                && hello.storeId() != 0
                && hello.storeId() != storeId
                && hello.identityCrc() == DeviceVerifier.crcOf(definition.identity());
    }

    /** Whether the session may make requests. If not, its host is told. */
    boolean admits(Responder out, Session from) {
        if (fence.admits(from)) {
            interlock.onHostHeard(clock.nowNs());
            return true;
        }
        counters.increment(fence.isOfThisBoot(from) ? Counter.OLD_GENERATION : Counter.OLD_INSTANCE);
        sendUnwelcome(out, from);
        return false;
    }

    private static void sendUnwelcome(Responder out, Session to) {
        int at = out.append(to, UnwelcomeEncoder.BLOCK_LENGTH);
        if (at != Responder.NO_ROOM) {
            new UnwelcomeEncoder().wrapAndApplyHeader(out.buffer(), at, out.header());
        }
    }

    void onControl(Responder out, Session from, long requestId, Signal signal) {
        if (signal == Signal.HALT || signal == Signal.RESUME) {
            if (fence.isFenced(from, requestId)) {
                counters.increment(Counter.FENCED);
                return;
            }
            fence.raiseTo(from, requestId);
            interlock.setHalted(signal == Signal.HALT);
        }
        int at = out.append(from, ControlAnswerEncoder.BLOCK_LENGTH);
        if (at != Responder.NO_ROOM) {
            controlAnswer
                    .wrapAndApplyHeader(out.buffer(), at, out.header())
                    .requestId(requestId)
                    .flags()
                    .clear()
                    .halted(interlock.isHalted());
        }
    }

    private static WireEffect effectOf(ServedOperation operation) {
        return switch (operation.commit()) {
            case READ -> WireEffect.READ;
            case REPEATABLE -> WireEffect.REPEATABLE;
            case ATOMIC, GUARDED -> WireEffect.ONCE;
        };
    }

    private WireRecords records() {
        return switch (definition.records()) {
            case DURABLE -> WireRecords.DURABLE;
            case VOLATILE -> WireRecords.VOLATILE;
            case NONE -> WireRecords.NONE;
        };
    }
}
