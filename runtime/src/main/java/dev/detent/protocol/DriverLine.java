package dev.detent.protocol;

import dev.detent.api.Reason;
import dev.detent.driver.Channel;
import dev.detent.driver.ChannelContext;
import dev.detent.driver.Driver;
import dev.detent.driver.DriverHost;
import dev.detent.driver.Profile;
import dev.detent.ledger.HostKey;
import dev.detent.ledger.Submission;
import dev.detent.limits.Limits;
import dev.detent.link.Address;
import dev.detent.monitor.TurnClock;
import dev.detent.wire.Question;
import dev.detent.wire.Signal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A driver's channel as a line of the engine: a device that takes one command of each stream at a time. This class has
 * the connection, and a {@link DriverStream} has each stream's requests. Nothing that the driver throws gets past them.
 */
final class DriverLine implements Line, ChannelContext {
    private static final long MAX_OWN_WAIT_NS = Limits.MAX_DURATION.toNanos();

    private final DriverLines lines;
    private final LineListener listener;
    private final DeviceVerifier verifier;
    private final String place;
    private final Channel channel;
    private final List<DriverStream> streams = new ArrayList<>();
    private final Runnable signalReport = this::confirmSignal;

    /** The connection that is up or being made. What the driver reports belongs to the one that it sees here. */
    private volatile @Nullable Generation generation;

    private long generations;
    private long signalId;

    /** One connection. */
    static final class Generation implements BooleanSupplier {
        private volatile boolean ended;

        /** Null until it is up. */
        private @Nullable Profile profile;

        private Map<String, Offer> offers = Map.of();

        /** For any thread: whether it still lasts. */
        @Override
        public boolean getAsBoolean() {
            return !ended;
        }

        boolean reusesRequests() {
            return profile != null && profile.reusesRequests();
        }

        String operation(int opcode) {
            return profile == null || opcode == Request.NO_OPCODE
                    ? ""
                    : profile.operations().get(opcode);
        }

        /** Whether a ONCE command in doubt can come to be sent again. */
        boolean remembersKeysOf(String operation) {
            Offer offer = offers.get(operation);
            return offer != null && (offer.durable() || offer.keyMemory() != null);
        }

        /** A driver that takes its time must not start a command once the device may have forgotten its key. */
        long startByNs(String operation, Submission command) {
            Offer offer = offers.get(operation);
            KeyMemory memory = offer == null || !command.once() ? null : offer.keyMemory();
            return Math.min(command.startByNs(), memory == null ? TurnClock.NEVER : memory.endNs(command.keyRecord()));
        }
    }

    DriverLine(DriverLines lines, Driver driver, Address address, LineListener listener, DeviceVerifier verifier) {
        this.lines = lines;
        this.listener = listener;
        this.verifier = verifier;
        place = driver.identity(address);
        channel = driver.open(address, this);
    }

    // What the engine asks of the driver.

    @Override
    public void connect() {
        endGeneration();
        generation = new Generation();
        lines.onActive(this);
        guard(channel::connect);
    }

    @Override
    public void disconnect() {
        endGeneration();
        lines.onInactive(this);
        try {
            channel.disconnect();
        } catch (Throwable e) {
            lines.log(e);
        }
    }

    private void endGeneration() {
        Generation ending = generation;
        if (ending != null) {
            ending.ended = true;
        }
        generation = null;
        signalId = 0;
        streams.forEach(DriverStream::onDisconnected);
    }

    @Override
    public void close() {
        disconnect();
        guard(channel::close);
    }

    @Override
    public long ownWaitNs() {
        try {
            return Math.max(0, Math.min(channel.ownWaitNs(), MAX_OWN_WAIT_NS));
        } catch (Throwable e) {
            onThrown(e);
            return 0;
        }
    }

    @Override
    public boolean isDialledByDevice() {
        try {
            return channel.isDialledByDevice();
        } catch (Throwable e) {
            onThrown(e);
            return false;
        }
    }

    @Override
    public boolean execute(Request request) {
        Generation up = generationIfUp();
        return up != null && streamOf(request).execute(request, up);
    }

    @Override
    public boolean ask(Request request, Question question) {
        Generation up = generationIfUp();
        return up != null && streamOf(request).ask(request, up);
    }

    /** A driver has no halt. The engine stops sending, and that is confirmed once nothing is under way. */
    @Override
    public boolean signal(long requestId, Signal signal) {
        if (generationIfUp() == null || isBusy()) {
            return false;
        }
        for (int i = 0; i < streams.size(); i++) {
            if (streams.get(i).awaitsAttempt()) {
                return false;
            }
        }
        signalId = requestId;
        lines.report(signalReport);
        return true;
    }

    private void confirmSignal() {
        long answered = signalId;
        signalId = 0;
        if (answered != 0) {
            listener.onSignalAnswered(answered, false);
        }
    }

    @Override
    public boolean flush() {
        return true;
    }

    @Override
    public long onTime() {
        try {
            return channel.onTime();
        } catch (Throwable e) {
            onThrown(e);
            return TurnClock.NEVER;
        }
    }

    /** Returns whether the driver has taken the request. One that throws may have sent it. */
    boolean offer(DriverRequest request) {
        try {
            return (request.isQuery() ? channel.ask(request) : channel.send(request)) || request.isAnswered();
        } catch (Throwable e) {
            if (!request.isQuery()) {
                request.inDoubt(Reason.DRIVER_FAILED, 0);
            }
            onThrown(e);
            return true;
        }
    }

    boolean isBusy() {
        try {
            return channel.isBusy();
        } catch (Throwable e) {
            onThrown(e);
            return true;
        }
    }

    private void guard(Runnable call) {
        try {
            call.run();
        } catch (Throwable e) {
            onThrown(e);
        }
    }

    /** The channel may be in any state now, so it starts afresh. */
    private void onThrown(Throwable error) {
        String cause = lines.log(error);
        reportEnd(() -> hangUp(cause));
    }

    private void hangUp(String cause) {
        disconnect();
        listener.onDisconnected(cause);
    }

    private @Nullable Generation generationIfUp() {
        Generation current = generation;
        return current != null && current.profile != null && !current.ended ? current : null;
    }

    @SuppressWarnings("ReferenceEquality") // The engine has one array for each stream.
    private DriverStream streamOf(Request request) {
        for (int i = 0; i < streams.size(); i++) {
            if (streams.get(i).wireName() == request.stream) {
                return streams.get(i);
            }
        }
        DriverStream stream = new DriverStream(lines, this, listener, request.stream);
        streams.add(stream);
        return stream;
    }

    // What the driver tells the engine.

    @Override
    public DriverHost host() {
        return lines;
    }

    @Override
    public void connected(Profile profile) {
        Objects.requireNonNull(profile, "profile");
        Generation made = generation;
        lines.report(() -> {
            if (made != null && !made.ended && made.profile == null) {
                meet(made, profile);
            }
        });
    }

    private void meet(Generation made, Profile profile) {
        boolean records = !profile.recorded().isEmpty();
        boolean remembers = !profile.keysRememberedFor().isZero();
        long storeId = records || !remembers
                ? profile.storeId()
                : verifier.storeIdOr(lines.random().nextLong(1L << Integer.SIZE, Long.MAX_VALUE));
        String objection = records || remembers
                ? verifier.meet(profile.identity(), storeId, profile.mark())
                : profile.identity().isEmpty() ? null : verifier.meet(profile.identity());
        if (objection != null) {
            hangUp(objection);
            return;
        }
        made.profile = profile;
        made.offers = offersOf(profile, remembers ? keyMemoryOf(profile, storeId) : null);
        // With one record, the engine learns and flushes each outcome before it sends the next command.
        listener.onConnected(
                records
                        ? DeviceProfile.withOneRecord(
                                ++generations, profile.storeId(), profile.maxPayload(), made.offers)
                        : DeviceProfile.oneAtATime(++generations, profile.maxPayload(), made.offers));
    }

    /** A device that has been moved or replaced is not trusted to remember what went to the old one. */
    private KeyMemory keyMemoryOf(Profile profile, long storeId) {
        return new KeyMemory(lines.context().clock(), storeId + " " + place, profile.keysRememberedFor());
    }

    private static Map<String, Offer> offersOf(Profile profile, @Nullable KeyMemory keyMemory) {
        Map<String, Offer> offers = new HashMap<>();
        for (int opcode = 0; opcode < profile.operations().size(); opcode++) {
            String name = profile.operations().get(opcode);
            offers.put(
                    name,
                    profile.recorded().contains(name)
                            ? new Offer(opcode, true, true, profile.storeId())
                            : new Offer(opcode, false, false, HostKey.UNRECORDED, keyMemory));
        }
        return offers;
    }

    @Override
    public void disconnected(String cause) {
        Objects.requireNonNull(cause, "cause");
        reportEnd(() -> {
            endGeneration();
            listener.onDisconnected(cause);
        });
    }

    /** Nothing more is sent from now on, though the engine hears of the end only after the answers before it. */
    private void reportEnd(Runnable delivery) {
        Generation ending = generation;
        if (ending != null) {
            ending.ended = true;
            lines.report(() -> {
                if (generation == ending) {
                    delivery.run();
                }
            });
        }
    }

    @Override
    public void execute(Runnable task) {
        lines.report(() -> guard(task));
    }

    @Override
    public void wakeBy(long timeNs) {
        listener.onDueBy(timeNs);
    }

    @Override
    public @Nullable String objectionTo(String identity, long storeId) {
        return verifier.objectionTo(identity, storeId);
    }

    @Override
    public void noteMark(long mark) {
        verifier.onMark(mark);
    }

    @Override
    public boolean knowsHigherMark(long storeId, long mark) {
        return verifier.remembersMoreOf(storeId, mark);
    }
}
