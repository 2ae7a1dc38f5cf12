package dev.detent;

import dev.detent.api.DeviceState;
import dev.detent.api.StreamKind;
import dev.detent.client.Host;
import dev.detent.engine.DeviceSession;
import dev.detent.engine.Engine;
import dev.detent.engine.StreamRetirement;
import dev.detent.engine.StreamSession;
import dev.detent.limits.Names;
import dev.detent.link.Address;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A host's handle on one device. Any thread may use it, on the terms that {@link Detent} states. It needs no closing,
 * and stays usable for as long as its host is open, also when the device is moved, replaced or retired. All handles of
 * one name are the same device.
 */
public final class Device {
    private final Host host;
    private final DeviceSession session;
    private final Inbox inbox;

    Device(Host host, DeviceSession session, Inbox inbox) {
        this.host = host;
        this.session = session;
        this.inbox = inbox;
    }

    /** Its name in the journal. Does not wait. */
    public String name() {
        return session.device().name();
    }

    /**
     * A stream of the kind that the journal knows it as, or else a new ordered one. Keep it: this call waits.
     *
     * @throws IllegalArgumentException if a new name differs from a known one only in letter case, or is one too many
     */
    public CommandStream stream(String name) {
        return open(name, null);
    }

    /** Like {@link #stream(String)}, and also throws if the journal knows the stream as another kind. */
    public CommandStream stream(String name, StreamKind kind) {
        return open(name, kind);
    }

    /** The names of its streams in the journal. */
    public List<String> streams() {
        return host.query(engine -> engine.directory().streamNames(session));
    }

    private CommandStream open(String name, @Nullable StreamKind kind) {
        return new CommandStream(host, sessionOf(name, kind), inbox);
    }

    private StreamSession sessionOf(String name, @Nullable StreamKind kind) {
        Names.check("a stream", name);
        return host.query(engine -> {
            Names.checkSpelling(name, engine.directory().streamNames(session));
            return engine.directory().open(session, name, kind);
        });
    }

    /** Its state just now. Does not wait. */
    public DeviceState state() {
        return session.state();
    }

    /**
     * Waits until the device is in a state, such as CONNECTED before a loop begins or HALTED after {@link #halt}.
     *
     * @return false if the time ran out first
     */
    public boolean await(DeviceState state, Duration limit) {
        long endNs = CommandStream.deadline(host, limit);
        host.await(engine -> session.state() == state || host.nowNs() >= endNs);
        return session.state() == state;
    }

    /** Why the device is not connected or is being recovered, or nothing. Does not wait. */
    public String trouble() {
        return session.trouble();
    }

    /**
     * Stops the device, without waiting: no earlier command starts once the halt has arrived, running ones are asked to
     * stop, and all but READ are refused until {@link #resume}, also across a restart. It needs no free slot and no room
     * on a disk. {@link #state} shows when the device has confirmed it. This is not a safety function.
     */
    public void halt() {
        host.halt(session);
    }

    /** Lifts a halt, also one by another host. Commands submitted before the halt stay dead. */
    public void resume() {
        host.resume(session);
    }

    /**
     * Like {@link #resume()}, and waits until the device has answered, and this host has no live command for it.
     *
     * @return false if the device stays halted because it cannot store the change, or if the time ran out first, in which
     *     case the host goes on trying
     */
    public boolean resume(Duration limit) {
        long endNs = CommandStream.deadline(host, limit);
        resume();
        host.await(engine -> !engine.directory().hasUnfinishedWork(session) || host.nowNs() >= endNs);
        return host.query(engine -> !engine.directory().hasUnfinishedWork(session) && !session.refusedToResume());
    }

    /**
     * Frees the room that a stream takes on the device, also one that this journal has never used. The device keeps its
     * floor, so none of its keys can run again, and takes it back if it is used for a higher key. Every host of the device
     * then connects again. This journal keeps the stream, or gains it as by {@link #stream(String)}.
     *
     * @return false if the device has no such stream
     * @throws IllegalStateException if the stream has a live command or a key in doubt, or if the device cannot retire it
     *     or does not answer in time. It is safe to try again.
     */
    public boolean retireStream(String name, Duration limit) {
        StreamSession stream = sessionOf(name, null);
        long endNs = CommandStream.deadline(host, limit);
        // After a crash, the device could no longer be asked for an outcome that the journal has lost.
        host.runDurably(engine -> stream.checkRetirable());
        StreamRetirement retirement = host.query(engine -> stream.retire());
        host.await(engine -> retirement.hasEnded() || session.hasFailed() || host.nowNs() >= endNs);
        return host.query(engine -> {
            String refusal = retirement.hasEnded() ? retirement.refusal() : "the device has not answered";
            retirement.abandon();
            if (refusal != null) {
                String trouble = session.trouble().isEmpty() || state() == DeviceState.CONNECTED
                        ? ""
                        : " (" + session.trouble() + ")";
                throw new IllegalStateException("could not retire stream '" + name + "': " + refusal + trouble);
            }
            if (retirement.retired()) {
                // A command under the token that has ended would be left in doubt on a device without records.
                session.reconnect();
            }
            return retirement.retired();
        });
    }

    /**
     * Connects afresh, after the device has FAILED or another host has taken a stream. It restores the budgets as a
     * finished command would.
     */
    public void recover() {
        host.run(engine -> engine.recover(session));
    }

    /**
     * Says that other hardware has taken this device's place: whatever answers next at its address is the device from
     * now on. Keys in doubt stay UNKNOWN, because the newcomer cannot speak for them. Otherwise it is like {@link #recover}.
     */
    public void replace() {
        host.runDurably(engine -> engine.replace(session));
    }

    /**
     * Like {@link #replace()}, for other hardware that is at another address. Nothing goes to the old address again.
     *
     * @throws IllegalStateException if the device is retired
     */
    public void replace(String address) {
        Address parsed = Address.parse(address);
        host.runDurably(engine -> engine.replace(move(engine, parsed)));
    }

    /**
     * Says that the same device is now at this address, and connects there. Its streams stay usable. Live commands meet the
     * move as they would a lost connection, and keys in doubt are asked about at the new address.
     *
     * @throws IllegalArgumentException if the address is malformed, or is open as another device
     * @throws IllegalStateException if the device is retired
     */
    public void moveTo(String address) {
        Address parsed = Address.parse(address);
        host.runDurably(engine -> move(engine, parsed));
    }

    private DeviceSession move(Engine engine, Address address) {
        if (session.device().retired()) {
            throw new IllegalStateException("device '" + name() + "' is retired: reinstate it at the new address");
        }
        return engine.directory().open(name(), address, true);
    }

    /**
     * Takes the device out of service until {@link #reinstate}, also across a restart. Its live commands end, its
     * connection closes, and new commands are refused. Keys in doubt stay listed. Most settled keys are forgotten, and
     * so can never run again.
     */
    public void retire() {
        host.runDurably(engine -> engine.directory().retire(session));
    }

    /**
     * Brings a retired device back into service, with this handle and its streams, and connects to it. It does nothing to a
     * device that is in service. If other hardware is to take the name, call {@link #replace()} first.
     *
     * @param address where it is now, which need not be where it was. For a device that dials in, it is {@code dial-in:NAME}.
     * @throws IllegalArgumentException if the address is malformed, or is that of another device that is in service
     */
    public void reinstate(String address) {
        Address parsed = Address.parse(address);
        host.runDurably(engine -> engine.directory().reinstate(session, parsed));
    }

    /**
     * Asks the device about every key in doubt, and waits until it has said all that it can. Runs nothing. The same
     * happens in the background by itself; what is learned comes through {@link CommandStream#pollResolutions}.
     *
     * @return false if the time ran out or the device has FAILED or is retired
     */
    public boolean reconcile(Duration limit) {
        return reconcile(host, session, limit);
    }

    static boolean reconcile(Host host, DeviceSession session, Duration limit) {
        long endNs = CommandStream.deadline(host, limit);
        host.run(engine -> engine.unknowns().askAboutEverything(session));
        host.await(engine -> !engine.unknowns().isAsking(session) || session.hasFailed() || host.nowNs() >= endNs);
        return host.query(engine -> !engine.unknowns().isAsking(session));
    }
}
