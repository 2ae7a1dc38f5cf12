package dev.detent.engine;

import dev.detent.api.DeviceState;
import dev.detent.api.Reason;
import dev.detent.health.Counter;
import dev.detent.hotpath.ReadyQueue;
import dev.detent.ledger.HostDevice;
import dev.detent.ledger.HostStream;
import dev.detent.link.Address;
import dev.detent.monitor.DeviceVitals;
import dev.detent.protocol.Answer;
import dev.detent.protocol.DeviceProfile;
import dev.detent.protocol.DeviceVerifier;
import dev.detent.protocol.Line;
import dev.detent.protocol.LineListener;
import dev.detent.run.RunReader;
import dev.detent.wire.Verdict;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The live side of one device. It passes its line's evidence to its streams and its supervisor, and does what the
 * supervisor decides. Any thread may ask for its state; the rest is for the engine's.
 */
public final class DeviceSession implements LineListener {
    private final EngineContext context;
    private final HostDevice device;
    private final List<StreamSession> streams = new ArrayList<>();
    private final List<StreamSession> streamsOfAllDevices;
    private final Timers.Timer timer;
    private final DeviceVerifier verifier;
    private final Connection connection;
    private final Dialer dialer;
    private final HaltLatch halt;
    private final Supervisor supervisor;
    private final DeviceVitals vitals;

    /** The streams of all devices are by the ledger's indexes, which is how an answer's tag names them. */
    DeviceSession(
            EngineContext context,
            HostDevice device,
            List<StreamSession> streamsOfAllDevices,
            Supervisor.Recovery recovery,
            ReadyQueue<Connection> unflushed) {
        this.context = context;
        this.device = device;
        this.streamsOfAllDevices = streamsOfAllDevices;
        timer = context.timers().add(this::onTime);
        verifier = context.journal().verifierOf(device);
        connection = new Connection(context, verifier, unflushed);
        dialer = new Dialer(context, connection, timer);
        halt = new HaltLatch(context, device, connection, dialer, timer);
        supervisor = new Supervisor(context, device, connection, dialer, halt, recovery, timer);
        vitals =
                context.counters().addDevice(device.name(), supervisor::state, supervisor::trouble, verifier::impostor);
    }

    public HostDevice device() {
        return device;
    }

    public DeviceState state() {
        return supervisor.state();
    }

    /** Whether it has FAILED or is retired. */
    public boolean hasFailed() {
        return supervisor.obstacle() != null;
    }

    /** Why the last connection ended or could not be made. */
    public String trouble() {
        return supervisor.trouble();
    }

    List<StreamSession> streams() {
        return Collections.unmodifiableList(streams);
    }

    StreamSession addStream(HostStream stream, Outcomes outcomes, ReadyQueue<StreamSession> ready) {
        StreamSession.DeviceParts parts = new StreamSession.DeviceParts(connection, dialer, halt, supervisor, vitals);
        StreamSession session = new StreamSession(context, stream, parts, outcomes, ready);
        streams.add(session);
        return session;
    }

    /** Whether the application has asked for it. Until then it is not dialled. */
    boolean isOpen() {
        return connection.hasLine();
    }

    /** If it is open elsewhere, live commands meet the move as they would a lost connection. */
    void open(Lines lines, Address address) {
        Line line = lines.open(address, this, verifier);
        if (isOpen()) {
            close();
        }
        supervisor.onOpened();
        connection.use(line);
        vitals.dialsIn = connection.isDialledByDevice();
        dialer.dialNow();
    }

    private void close() {
        connection.closeLine();
        forgetConnection();
        vitals.unreachable.end();
        verifier.forgetImpostor();
    }

    void retire() {
        supervisor.onRetired();
        close();
        for (StreamSession stream : streams) {
            stream.endAll(Reason.DEVICE_RETIRED);
            stream.onRecoverCalled();
            stream.keys().forgetSettled();
        }
    }

    /** For any thread. */
    void requestHalt() {
        halt.request();
    }

    /** For any thread. Returns the task for the engine's thread that lifts the halts asked for until now. */
    Runnable resumption() {
        long requests = halt.requests();
        return () -> {
            takeHaltRequests();
            halt.resume(requests);
        };
    }

    /** Whether the device answered the last resume by saying that it is still halted. */
    public boolean refusedToResume() {
        return halt.wasResumeRefused();
    }

    void takeHaltRequests() {
        if (halt.takeRequests()) {
            supervisor.onHalt();
            for (int i = 0; i < streams.size(); i++) {
                streams.get(i).onHalt();
            }
        }
    }

    /** Starts afresh. A new connection also takes back streams that another host took. */
    void recover() {
        if (device.retired()) {
            return;
        }
        supervisor.onRecoverCalled();
        hangUp();
        vitals.unreachable.end();
        streams.forEach(StreamSession::onRecoverCalled);
        dialer.dialNow();
    }

    /** Gets a new token, if there is a connection. */
    public void reconnect() {
        if (connection.isUp()) {
            hangUp();
            dialer.dialNow();
        }
    }

    /** Takes whatever answers next at the device's address for the device. */
    void replace() {
        verifier.replace();
        recover();
    }

    /** Without the lease, the device may be a successor's, and may take only one connection. A halt still goes. */
    void letGo(Reason reason) {
        streams.forEach(stream -> stream.endAll(reason));
        if (isOpen() && !dialer.canDial() && !halt.isHalting()) {
            hangUp();
        }
    }

    /** The lease is held again. */
    void takeBack() {
        askAboutEverything();
        dialer.want();
    }

    void onSystemActionEnded() {
        supervisor.onSystemActionEnded();
    }

    /** Whether there are live commands, or a halt or resume on its way. */
    boolean hasUnfinishedWork() {
        return streams.stream().anyMatch(StreamSession::hasCommands) || (isOpen() && halt.isSignalling());
    }

    private boolean wantsConnection() {
        return connection.isDialledByDevice() || needsConnection();
    }

    private boolean needsConnection() {
        for (int i = 0; i < streams.size(); i++) {
            if (streams.get(i).hasCommands() || streams.get(i).isAsking()) {
                return true;
            }
        }
        return halt.isSignalling();
    }

    private long onTime() {
        if (supervisor.hasStallToJudge()) {
            perform(supervisor.judgeStall(streams.stream().anyMatch(StreamSession::hasLongCommandInTime)));
        }
        long dueNs = supervisor.pollReset();
        // A halt is worth dialling for even after recovery has given up.
        if (dialer.canDial()
                && (supervisor.allowsDialing() ? wantsConnection() : halt.isSignalling())
                && (halt.isHalting() || context.journal().holdsLease())) {
            dueNs = Math.min(dueNs, dialer.dialWhenDue());
        }
        return Math.min(dueNs, Math.min(halt.onTime(), connection.onTime()));
    }

    private void perform(Supervisor.Action action) {
        switch (action) {
            case NONE -> {}
            case HANG_UP -> hangUp();
            case FAIL -> streams.forEach(stream -> stream.endAll(Reason.DEVICE_FAILED));
        }
    }

    /** Drops the connection on purpose, which is no evidence against the device. */
    private void hangUp() {
        connection.hangUp();
        forgetConnection();
    }

    private void forgetConnection() {
        connection.setProfile(null);
        streams.forEach(StreamSession::onDisconnected);
        dialer.onDisconnected();
    }

    @Override
    public void onOpened() {
        timer.fireBy(context.clock().nowNs());
    }

    @Override
    public void onDueBy(long timeNs) {
        timer.fireBy(timeNs);
    }

    @Override
    public void onConnected(DeviceProfile profile) {
        connection.setProfile(profile);
        context.counters().increment(Counter.CONNECTS);
        if (context.journal().hasRoom()) {
            context.journal().recorder().connected(device, profile.generation(), profile.bootId(), profile.storeId());
        }
        vitals.unreachable.end();
        supervisor.onConnected();
        halt.onConnected();
        askAboutEverything();
    }

    @Override
    public void onDisconnected(String cause) {
        forgetConnection();
        context.counters().increment(Counter.DISCONNECTS);
        if (needsConnection()) {
            long nowNs = context.clock().nowNs();
            vitals.unreachable.onFailure(nowNs - dialer.dialedNs(), nowNs);
        }
        perform(supervisor.onDisconnected(cause));
    }

    @Override
    public boolean onAnswer(Answer answer) {
        Command command = context.commands().find(answer.tag);
        StreamSession stream = command == null
                ? streamTagged(answer.tag)
                : ownStream(command.hostStream().index());
        if (stream == null) {
            context.counters().increment(Counter.DUPLICATE_REPLY);
            if (answer.verdict == Verdict.DONE && !answer.repeated) {
                supervisor.onWorkFinished();
            }
            return false;
        }
        return stream.onAnswer(command, answer);
    }

    @Override
    public void onSuccesses(Answer answer, RunReader results) {
        StreamSession stream = Tags.isBackgroundQuestion(answer.tag) ? null : streamTagged(answer.tag);
        if (stream == null) {
            context.counters().increment(Counter.DUPLICATE_REPLY);
        } else {
            stream.onSuccesses(answer, results);
        }
    }

    private @Nullable StreamSession streamTagged(int tag) {
        return Tags.namesCommand(tag) ? null : ownStream(Tags.streamOf(tag));
    }

    private @Nullable StreamSession ownStream(int index) {
        StreamSession stream = index < streamsOfAllDevices.size() ? streamsOfAllDevices.get(index) : null;
        return stream != null && stream.stream().device() == device ? stream : null;
    }

    @Override
    public void onLateNews() {
        askAboutEverything();
    }

    void askAboutEverything() {
        streams.forEach(StreamSession::askAboutEverything);
    }

    @Override
    public void onSignalAnswered(long requestId, boolean halted) {
        if (halt.onAnswered(requestId, halted)) {
            for (int i = 0; i < streams.size(); i++) {
                streams.get(i).schedule();
            }
        }
    }
}
