package dev.detent.fieldbus;

import dev.detent.api.Reason;
import dev.detent.driver.Answerable;
import dev.detent.driver.Attempt;
import dev.detent.driver.Channel;
import dev.detent.driver.ChannelContext;
import dev.detent.driver.DriverHost;
import dev.detent.driver.Profile;
import dev.detent.driver.Query;
import dev.detent.fieldbus.ExceptionCodes.Risk;
import dev.detent.modbus.ModbusRequest;
import dev.detent.pdu.ModbusFunction;
import dev.detent.pdu.Pdu;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.agrona.DirectBuffer;
import org.jspecify.annotations.Nullable;

/**
 * One Modbus unit, as a device that keeps no records and takes one command at a time. Detent therefore sends a ONCE
 * write at most once. Its questions are answered from a probe or a mailbox, if the address declares one.
 */
final class ModbusChannel implements Channel, BusUnit, ControllerMailbox.Owner {

    private enum Phase {
        DETACHED,
        DIALING,
        IDENTIFYING,
        OPENING_MAILBOX,
        READY
    }

    /** What the unit's request on the bus is for. */
    private enum Purpose {
        NONE,
        COMMAND,
        IDENTITY,
        PROBE,
        MAILBOX
    }

    private final ChannelContext context;
    private final DriverHost host;
    private final ModbusAddress address;
    private final Bus bus;
    private final Runnable onClosed;
    private final @Nullable ControllerMailbox mailbox;
    private Phase phase = Phase.DETACHED;
    private Purpose purpose = Purpose.NONE;
    private long wakeAtNs = NEVER;

    /** What the unit's identity registers held, or nothing if it has none. */
    private String identity = "";

    /** The bus's session in which they were read, and the one in which a command was last sent. */
    private long identifiedOn;

    private long commandedOn = -1;

    private boolean identityDue;

    /** The command on the bus, while that is the purpose. */
    private @Nullable Attempt command;

    private Risk risk = Risk.NONE;

    /** The probe that is due or on the bus, and the question that it is for. */
    private @Nullable ReadBack probe;

    private @Nullable Query probed;

    ModbusChannel(ChannelContext context, ModbusAddress address, Bus bus, Runnable onClosed) {
        this.context = context;
        this.address = address;
        this.bus = bus;
        this.onClosed = onClosed;
        host = context.host();
        mailbox = address.mailbox() == ModbusAddress.NO_MAILBOX ? null : new ControllerMailbox(context, address, this);
    }

    @Override
    public void connect() {
        leave();
        phase = Phase.DIALING;
        bus.attach(this);
        wakeBy(host.nowNs());
    }

    @Override
    public void disconnect() {
        leave();
        bus.release();
    }

    @Override
    public void close() {
        onClosed.run();
    }

    @Override
    public boolean isDialledByDevice() {
        return address.settings().isDialledIn();
    }

    @Override
    public boolean send(Attempt attempt) {
        if (phase != Phase.READY || probe != null) {
            return false;
        }
        if (purpose != Purpose.NONE) {
            if (purpose == Purpose.COMMAND
                    && risk == Risk.NONE
                    && (isPost(attempt) || functionOf(attempt).writes())) {
                // Otherwise the next read could take the bus before this is offered again.
                bus.reserveForWrite(this);
            }
            return false;
        }
        if (mailbox != null && isPost(attempt)) {
            return mailbox.isIdle() && (mailbox.answerUnsent(attempt) || post(mailbox, attempt));
        }
        ModbusFunction function = functionOf(attempt);
        DirectBuffer pdu = attempt.payload();
        if (!Pdu.isRequest(function, pdu)) {
            attempt.rejected(Reason.MALFORMED_REQUEST, 0);
            return true;
        }
        if (attempt.once() && function.writes() && address.mayRepeat()) {
            // The unit could not tell a copy of the datagram from a new write. A mailbox can, so posts do go.
            attempt.rejected(Reason.MAY_REPEAT, 0);
            return true;
        }
        if (!transmit(!function.writes(), function, pdu, attempt.deadlineNs())) {
            return false;
        }
        purpose = Purpose.COMMAND;
        risk = Risk.of(function, pdu, address);
        command = attempt;
        commandedOn = bus.session();
        return true;
    }

    @Override
    public boolean ask(Query query) {
        if (phase != Phase.READY) {
            return false;
        }
        if (mailbox != null && isPost(query)) {
            return mailbox.answer(query);
        }
        ReadBack declared = probeFor(query);
        if (declared == null) {
            query.noRecord();
            return true;
        }
        if (purpose == Purpose.COMMAND || probe != null) {
            return false;
        }
        probe = declared;
        probed = query;
        wakeBy(host.nowNs());
        return true;
    }

    @Override
    public boolean isBusy() {
        return purpose == Purpose.COMMAND || (mailbox != null && !mailbox.isIdle());
    }

    @Override
    public long ownWaitNs() {
        return bus.ownWaitNs(this);
    }

    @Override
    public long onTime() {
        wakeAtNs = NEVER;
        if (phase == Phase.DIALING && bus.connect(this)) {
            greet();
        } else if (phase != Phase.DIALING && phase != Phase.DETACHED && bus.awaitsCall()) {
            onDetached(Reason.NO_REPLY, "the converter's connection was dropped, and it has yet to dial in again");
        }
        long dueNs = phase == Phase.DETACHED ? NEVER : Math.min(bus.onTime(this), sendOwnRequests());
        wakeAtNs = Math.min(wakeAtNs, Math.min(dueNs, bus.closeIfIdle()));
        return wakeAtNs;
    }

    @Override
    public ModbusAddress address() {
        return address;
    }

    @Override
    public int openingRequests() {
        return commandedOn == bus.session() ? 0 : address.openingRequests();
    }

    @Override
    public void wakeBy(long timeNs) {
        if (timeNs < wakeAtNs) {
            wakeAtNs = timeNs;
            context.wakeBy(timeNs);
        }
    }

    @Override
    public void onReply(int exception, DirectBuffer data) {
        Purpose served = purpose;
        purpose = Purpose.NONE;
        if (ExceptionCodes.isUnitAway(exception)) {
            onUnitAway(served, exception);
        } else if (served == Purpose.IDENTITY) {
            onIdentityRead(exception, data);
        } else if (served == Purpose.MAILBOX && mailbox != null) {
            mailbox.onReply(exception, data);
        } else if (served == Purpose.PROBE && probe != null) {
            onProbed(probe, exception, data);
        } else if (exception != Pdu.NO_EXCEPTION) {
            onException(exception);
        } else {
            command().done(0, data);
        }
        if (mailbox != null || probe != null) {
            wakeBy(host.nowNs());
        }
    }

    @Override
    public void onBroadcast() {
        purpose = Purpose.NONE;
        command().inDoubt(Reason.BROADCAST, 0);
    }

    @Override
    public void onDetached(Reason reason, String cause) {
        if (purpose == Purpose.COMMAND) {
            // If a reply is merely missing, the next connection can help a command that may run again, or has a probe.
            boolean missing = reason == Reason.NO_REPLY || reason == Reason.OUT_OF_STEP;
            if (!missing || (command().once() && probeFor(command()) == null)) {
                command().inDoubt(reason, 0, cause);
            }
        }
        leave();
        context.disconnected(cause);
    }

    @Override
    public boolean send(ModbusRequest request) {
        if (!transmit(false, ModbusFunction.named(request.operation()), request.pdu(), NEVER)) {
            return false;
        }
        purpose = Purpose.MAILBOX;
        return true;
    }

    @Override
    public boolean admits(long epoch) {
        String objection = context.objectionTo(identity, epoch);
        if (objection != null) {
            onDetached(Reason.NO_REPLY, objection);
        }
        return objection == null;
    }

    @Override
    public void onMailboxOpen(long epoch, long lastTicket) {
        onReady(profile().recording(Set.of(ModbusOperations.POST), epoch, lastTicket));
    }

    @Override
    public void onMailboxTrouble(String cause) {
        onDetached(Reason.NO_REPLY, cause);
    }

    private boolean post(ControllerMailbox box, Attempt attempt) {
        boolean posted = box.post(attempt);
        commandedOn = posted ? bus.session() : commandedOn;
        return posted;
    }

    private void onException(int code) {
        ExceptionCodes.answer(command(), code, ExceptionCodes.reasonOf(code, risk, address.direct()));
    }

    /** The unit is as dead as a silent one, so it is backed off and recovered like one. */
    private void onUnitAway(Purpose served, int code) {
        if (served == Purpose.COMMAND) {
            onException(code);
        }
        onDetached(
                Reason.NO_REPLY,
                "the gateway cannot reach unit " + address.unit() + ": it answered with exception " + code);
    }

    private void onProbed(ReadBack read, int exception, DirectBuffer registers) {
        Query query = Objects.requireNonNull(probed);
        probe = null;
        if (exception == Pdu.NO_EXCEPTION && read.proves(registers, query)) {
            query.done();
        } else {
            query.noRecord();
        }
    }

    /** Sends the requests that are the channel's own. The bus wakes it when its turn comes. */
    private long sendOwnRequests() {
        if (purpose != Purpose.NONE || phase == Phase.DETACHED || phase == Phase.DIALING) {
            return NEVER;
        }
        IdentityRegisters registers = address.identity();
        if (identityDue && registers != null) {
            if (bus.send(
                    this,
                    false,
                    ModbusFunction.named(registers.read().operation()),
                    registers.read().pdu(),
                    NEVER)) {
                purpose = Purpose.IDENTITY;
            }
            return NEVER;
        }
        if (probe == null) {
            return mailbox == null ? NEVER : mailbox.onTime();
        }
        if (transmit(
                false,
                ModbusFunction.named(probe.read().operation()),
                probe.read().pdu(),
                NEVER)) {
            purpose = Purpose.PROBE;
        }
        return NEVER;
    }

    /** Nothing is sent in a session in which the unit has yet to show its identity. */
    private boolean transmit(boolean isRead, ModbusFunction function, DirectBuffer pdu, long deadlineNs) {
        if (!identityDue && address.identity() != null && identifiedOn != bus.session()) {
            identityDue = true;
            wakeBy(host.nowNs());
        }
        return !identityDue && bus.send(this, isRead, function, pdu, deadlineNs);
    }

    private void greet() {
        if (address.identity() == null) {
            open();
        } else {
            phase = Phase.IDENTIFYING;
            identityDue = true;
        }
    }

    private void onIdentityRead(int exception, DirectBuffer registers) {
        identityDue = false;
        identifiedOn = bus.session();
        if (exception != Pdu.NO_EXCEPTION) {
            onDetached(Reason.NO_REPLY, "its identity cannot be read: the device answered with exception " + exception);
        } else if (phase == Phase.IDENTIFYING) {
            identity = IdentityRegisters.nameOf(registers);
            open();
        } else if (!identity.equals(IdentityRegisters.nameOf(registers))) {
            onDetached(Reason.NO_REPLY, "another unit has begun to answer at its address");
        }
    }

    private void open() {
        if (mailbox != null) {
            phase = Phase.OPENING_MAILBOX;
            mailbox.open();
        } else {
            onReady(profile());
        }
    }

    private void onReady(Profile profile) {
        phase = Phase.READY;
        context.connected(profile);
    }

    private Profile profile() {
        List<String> operations = new ArrayList<>();
        for (ModbusFunction function : ModbusFunction.values()) {
            if (!address.isBroadcast() || !function.reads()) {
                operations.add(function.operation());
            }
        }
        if (mailbox != null) {
            operations.add(ModbusOperations.POST);
        }
        return Profile.of(operations)
                .maxPayload(Pdu.MAX_LENGTH)
                .identity(identity)
                .reusingRequests();
    }

    private @Nullable ReadBack probeFor(Answerable request) {
        for (int i = 0; i < address.probes().size(); i++) {
            if (address.probes().get(i).covers(request)) {
                return address.probes().get(i);
            }
        }
        return null;
    }

    private static ModbusFunction functionOf(Attempt attempt) {
        return ModbusFunction.named(attempt.operation());
    }

    private static boolean isPost(Answerable request) {
        return request.operation().equals(ModbusOperations.POST);
    }

    private Attempt command() {
        return Objects.requireNonNull(command);
    }

    private void leave() {
        bus.detach(this);
        phase = Phase.DETACHED;
        purpose = Purpose.NONE;
        probe = null;
        identityDue = false;
    }
}
