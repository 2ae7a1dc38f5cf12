package dev.detent.endtoend;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.frame.FrameWriter;
import dev.detent.link.Address;
import dev.detent.link.Link;
import dev.detent.link.LinkHandler;
import dev.detent.link.Transport;
import dev.detent.transport.LinkOptions;
import dev.detent.transport.StandardTransport;
import dev.detent.wire.EnvelopeEncoder;
import dev.detent.wire.HelloEncoder;
import dev.detent.wire.MessageHeaderEncoder;
import java.nio.file.Path;
import java.time.Duration;
import org.agrona.DirectBuffer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A device with two places, on a clock that only the test moves. */
class ConnectionLimitsTest {
    private final Transport callers = new StandardTransport(LinkOptions.defaults());
    private LinkFixture fixture;
    private long nowNs;

    @BeforeEach
    void listen(@TempDir Path folder) {
        fixture = new LinkFixture(folder);
        fixture.definition.maxHosts(2);
        fixture.device =
                fixture.newDevice().environment(LinkFixture.on(() -> nowNs)).listen("tcp://127.0.0.1:0");
    }

    @AfterEach
    void close() {
        callers.close();
        fixture.close();
    }

    @Test
    void aHostTooManyIsTurnedAwayAndTheOthersAreServed() {
        Caller first = new Caller();
        Caller second = new Caller();
        assertTrue(first.isWelcomed() && second.isWelcomed());

        assertFalse(new Caller().isWelcomed());

        assertTrue(first.isWelcomed() && second.isWelcomed());
    }

    @Test
    void theMostSilentHostGivesWayToANewOne() {
        Caller talker = new Caller();
        Caller silent = new Caller();
        assertTrue(talker.isWelcomed() && silent.isWelcomed());
        pass(Duration.ofSeconds(3));
        assertTrue(talker.isWelcomed());

        assertTrue(new Caller().isWelcomed());

        assertTrue(talker.isWelcomed());
        assertFalse(silent.isWelcomed());
    }

    @Test
    void aConnectionIsClosedAfterTenSecondsWithoutAGreetingOrAMinuteOfSilence() {
        Caller mute = new Caller();
        Caller greeter = new Caller();
        assertTrue(greeter.isWelcomed());

        pass(Duration.ofSeconds(11));
        assertFalse(mute.isWelcomed());
        pass(Duration.ofSeconds(48));
        assertTrue(greeter.isWelcomed());
        pass(Duration.ofSeconds(61));
        assertFalse(greeter.isWelcomed());
    }

    private void pass(Duration time) {
        nowNs += time.toNanos();
        fixture.turn();
    }

    private final class Caller implements LinkHandler {
        private final Link link = callers.connect(Address.parse(fixture.device.address()), this);
        private boolean opened;
        private boolean closed;
        private boolean heard;

        Caller() {
            fixture.until(() -> callers.poll() >= 0 && (opened || closed));
        }

        boolean isWelcomed() {
            FrameWriter frame = new FrameWriter();
            MessageHeaderEncoder header = new MessageHeaderEncoder();
            int envelope = frame.append(MessageHeaderEncoder.ENCODED_LENGTH + EnvelopeEncoder.BLOCK_LENGTH);
            int hello = frame.append(MessageHeaderEncoder.ENCODED_LENGTH + HelloEncoder.BLOCK_LENGTH);
            new EnvelopeEncoder().wrapAndApplyHeader(frame.buffer(), envelope, header);
            new HelloEncoder().wrapAndApplyHeader(frame.buffer(), hello, header);
            frame.seal();
            heard = false;
            link.send(frame.buffer(), 0, frame.length());
            fixture.until(() -> callers.poll() >= 0 && (heard || closed));
            return heard;
        }

        @Override
        public void onOpen() {
            opened = true;
        }

        @Override
        public void onBytes(DirectBuffer buffer, int offset, int length) {
            heard = true;
        }

        @Override
        public void onClose(String cause) {
            closed = true;
        }
    }
}
