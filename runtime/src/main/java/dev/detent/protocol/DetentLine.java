package dev.detent.protocol;

import dev.detent.link.Address;
import dev.detent.link.CallerId;
import dev.detent.monitor.TurnClock;
import dev.detent.wire.Question;
import dev.detent.wire.Signal;
import org.jspecify.annotations.Nullable;

/** A line to a device that speaks Detent's own protocol. Each connection is a new generation, and shares nothing. */
public final class DetentLine implements Line {

    private final LineContext context;
    private final Address address;
    private final LineListener listener;
    private final DeviceVerifier verifier;
    private final RoundTrip roundTrip = new RoundTrip();
    private long generation;
    private @Nullable HostConnection connection;

    public DetentLine(LineContext context, Address address, LineListener listener, DeviceVerifier verifier) {
        context.transport().check(address);
        this.context = context;
        this.address = address;
        this.listener = listener;
        this.verifier = verifier;
    }

    @Override
    public void connect() {
        disconnect();
        connection = new HostConnection(context, address, ++generation, listener, verifier, roundTrip);
    }

    @Override
    public boolean isDialledByDevice() {
        return CallerId.isDialIn(address);
    }

    @Override
    public void disconnect() {
        if (connection != null) {
            connection.close();
            connection = null;
        }
    }

    @Override
    public boolean execute(Request request) {
        return connection != null && connection.execute(request, 1);
    }

    @Override
    public boolean executeRun(Request first, int count) {
        return connection != null && connection.execute(first, count);
    }

    @Override
    public boolean ask(Request request, Question question) {
        return connection != null && connection.ask(request, question);
    }

    @Override
    public boolean signal(long requestId, Signal signal) {
        return connection != null && connection.signal(requestId, signal);
    }

    @Override
    public boolean flush() {
        return connection == null || connection.flush();
    }

    @Override
    public long leastAnswerNs() {
        return connection == null ? 0 : connection.leastAnswerNs();
    }

    @Override
    public long roundTripTimeoutNs() {
        return roundTrip.timeoutNs();
    }

    @Override
    public long onTime() {
        return connection == null ? TurnClock.NEVER : connection.onTime();
    }
}
