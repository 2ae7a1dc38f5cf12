package dev.detent.fieldbus;

import dev.detent.api.Reason;
import dev.detent.driver.Channel;
import dev.detent.driver.DriverHost;
import dev.detent.link.LinkHandler;
import dev.detent.modbus.ModbusRequest;
import dev.detent.pdu.Framing;
import dev.detent.pdu.ModbusFunction;
import dev.detent.pdu.Pdu;
import java.util.ArrayList;
import java.util.List;
import org.agrona.DirectBuffer;
import org.jspecify.annotations.Nullable;

/**
 * One connection or serial port, with one request on it at a time and its units taking turns. It keeps no frames: a
 * unit that is refused keeps its place in line and tries again, so "sent" and the deadline are decided at transmission.
 */
final class Bus implements LinkHandler {
    /** After this long without a look at the link, the device may have closed it unnoticed. */
    private static final long STALE_NS = 1_000_000;

    /** A link does not say when it has room again, and asking in every turn would spin. */
    private static final long RETRY_NS = 1_000_000;

    /** What units get to act on a broadcast. The serial line specification suggests 100 to 200 ms. */
    private static final long TURNAROUND_NS = 200_000_000;

    private final DriverHost host;
    private final BusSettings settings;
    private final BusSettings.Pacing pacing;
    private final Framing framing;
    private final BusLink link;
    private final ModbusRequest checkRequest = new ModbusRequest();
    private final List<BusUnit> units = new ArrayList<>();
    private final BusQueue queue = new BusQueue();
    private final Synchronizers synchronizers;

    /** The unit whose request is on the line. */
    private @Nullable BusUnit sender;

    /**
     * Not null if the request on the line is a check in place of the sender's own, which then keeps its place in the
     * queue.
     */
    private @Nullable CheckRead check;

    /** What was wrong with the last reply that was ignored while the right one could still come, or NO_REPLY. */
    private Reason mismatch = Reason.NO_REPLY;

    private @Nullable BusUnit lastAnswered;
    private long giveUpAtNs;

    /** When the bytes so far count as a whole reply, if no more come. */
    private long wholeAtNs = Channel.NEVER;

    private long freeAtNs;
    private long polledNs;

    Bus(DriverHost host, BusSettings settings) {
        this.host = host;
        this.settings = settings;
        pacing = settings.pacing();
        link = new BusLink(host, settings, this);
        synchronizers = new Synchronizers(settings);
        framing = settings.newFraming(synchronizers, host.random());
        freeAtNs = host.nowNs();
    }

    BusSettings settings() {
        return settings;
    }

    /**
     * A number that changes whenever another device may have come to answer on the link. It can change while a unit
     * stays attached, because another unit's timeout replaces the connection.
     */
    long session() {
        return link.session();
    }

    /** Whether the converter has yet to dial in, or to do so again. */
    boolean awaitsCall() {
        return settings.isDialledIn() && !link.isOpen();
    }

    void attach(BusUnit unit) {
        units.add(unit);
        connect(unit);
    }

    /** Dials if there is no connection, and returns whether one is open. */
    boolean connect(BusUnit unit) {
        if (link.exists()) {
            return link.isOpen();
        }
        if (pacing.perRequest() && host.nowNs() < freeAtNs) {
            // A device with one socket needs its gap to free that.
            unit.wakeBy(freeAtNs);
            return false;
        }
        if (link.hasPaused()) {
            framing.forgetLine();
            synchronizers.reopenAll();
        }
        framing.reset();
        link.dial();
        wakeAll();
        return false;
    }

    void detach(BusUnit unit) {
        units.remove(unit);
        queue.remove(unit);
        if (sender == unit) {
            Synchronizer synchronizer = synchronizers.of(unit.address());
            if (synchronizer != null) {
                synchronizer.onAbandoned();
            }
            abandonRequest(unit);
        }
        offerTurn();
    }

    /** Closes the link unless a unit is still using it. */
    void release() {
        if (units.isEmpty()) {
            hangUp();
        }
    }

    /** Keeps a place for a unit whose read is on the line. */
    void reserveForWrite(BusUnit unit) {
        queue.join(unit, false);
    }

    /**
     * Returns true once the request is on its way. After false, nothing of it was sent.
     *
     * @param isRead whether it is one of the application's reads, which other requests go ahead of
     */
    boolean send(BusUnit unit, boolean isRead, ModbusFunction function, DirectBuffer pdu, long deadlineNs) {
        queue.join(unit, isRead);
        if (sender == null && link.isOpen() && framing.isSpent()) {
            link.handOver();
        }
        if (!connect(unit) || sender != null) {
            return false;
        }
        long nowNs = host.nowNs();
        if (!queue.isFirst(unit, isRead) || nowNs < freeAtNs || nowNs - polledNs > STALE_NS) {
            wakeFirst();
            return false;
        }
        Synchronizer synchronizer = synchronizers.of(unit.address());
        if (synchronizer != null && !mayFollowChecks(unit, synchronizer, function, pdu)) {
            return false;
        }
        check = null;
        if (!transmit(unit, function, pdu, deadlineNs)) {
            return false;
        }
        queue.removeFirst();
        return true;
    }

    /** How long the pauses that the address asks for can keep the unit's next command waiting. */
    long ownWaitNs(BusUnit unit) {
        if (!pacing.pauses()) {
            return 0;
        }
        int requests = unit.openingRequests();
        for (int i = 0; i < units.size() && unit.openingRequests() > 0; i++) {
            requests += units.get(i) == unit ? 0 : units.get(i).openingRequests();
        }
        long settleNs = link.isOpen() ? 0 : pacing.settleNs();
        return Math.max(0, freeAtNs - host.nowNs()) + settleNs + (requests + 1) * pacing.pauseNs();
    }

    /** Does what is due for one unit, and returns when to be called again. The link has just been polled. */
    long onTime(BusUnit unit) {
        long nowNs = host.nowNs();
        polledNs = nowNs;
        if (sender == unit) {
            return awaitReply(unit, nowNs);
        }
        if (!link.exists()) {
            return queue.has(unit) && nowNs < freeAtNs ? freeAtNs : Channel.NEVER;
        }
        if (!link.isOpen()) {
            if (nowNs < link.giveUpAtNs()) {
                return link.giveUpAtNs();
            }
            onClose(settings.link() + ": the connection was not made in time");
        } else if (sender == null && queue.first() == unit) {
            return awaitUseOfTurn(unit, nowNs);
        }
        return Channel.NEVER;
    }

    /** Closes a connection that has been idle for long enough, and returns when to be called again. */
    long closeIfIdle() {
        if (pacing.idleNs() == 0 || !link.isOpen() || sender != null || queue.first() != null) {
            return Channel.NEVER;
        }
        if (host.nowNs() < freeAtNs + pacing.idleNs()) {
            return freeAtNs + pacing.idleNs();
        }
        link.rest();
        return Channel.NEVER;
    }

    @Override
    public void onOpen() {
        link.onOpen();
        pauseFor(pacing.settleNs());
        queue.renewOffer();
        wakeAll();
    }

    @Override
    public void onBytes(DirectBuffer buffer, int offset, int length) {
        if (settings.isSerial()) {
            pauseFor(settings.silenceNs());
        }
        polledNs = host.nowNs();
        Framing.ScanResult found = framing.accept(buffer, offset, length);
        BusUnit unit = sender;
        if (unit == null || unit.address().isBroadcast()) {
            host.countStrayReply();
        } else {
            onScanned(unit, found);
        }
    }

    @Override
    public void onClose(String cause) {
        BusUnit unit = sender;
        Reason reason = mismatch;
        String why = unit == null ? cause : Diagnosis.ofClose(cause, settings, link.replies());
        if (unit != null) {
            if (mismatch != Reason.NO_REPLY) {
                why = diagnose(unit).cause();
            }
            // Some devices hang up on a check that they do not know.
            onSilence(unit);
        }
        hangUp();
        queue.clear();
        List<BusUnit> detached = List.copyOf(units);
        units.clear();
        for (BusUnit each : detached) {
            boolean wasSending = each == unit;
            each.onDetached(wasSending ? reason : Reason.NO_REPLY, wasSending ? why : cause);
        }
    }

    private long awaitReply(BusUnit unit, long nowNs) {
        if (nowNs >= wholeAtNs) {
            onScanned(unit, framing.onSilence());
        }
        if (sender == unit && nowNs >= giveUpAtNs) {
            giveUp(unit);
        }
        return sender == unit ? Math.min(wholeAtNs, giveUpAtNs) : Channel.NEVER;
    }

    private long awaitUseOfTurn(BusUnit unit, long nowNs) {
        Synchronizer synchronizer = synchronizers.of(unit.address());
        if (synchronizer != null && synchronizer.giveUpOpening()) {
            drop(unit, Reason.OUT_OF_STEP, Diagnosis.ofDisorder(framing, unit.address()));
        } else if (nowNs < freeAtNs) {
            queue.renewOffer();
            return freeAtNs;
        } else if (queue.offerHasLapsed(nowNs)) {
            // A whole turn of the engine has gone by, so whatever it wanted to send has ended.
            queue.removeFirst();
            wakeFirst();
        } else {
            return nowNs + 1;
        }
        return Channel.NEVER;
    }

    /** Returns true if the request needs no more checks. Otherwise it uses the turn for the next. */
    private boolean mayFollowChecks(
            BusUnit unit, Synchronizer synchronizer, ModbusFunction function, DirectBuffer pdu) {
        if (synchronizer.isDisturbed()) {
            framing.doubtEcho();
        }
        if (framing.mayEchoUnnoticed() && synchronizer.isOpen()) {
            synchronizer.reopen();
        }
        if (synchronizer.hasTriedEnough()) {
            // The unit is in the middle of sending, so it is dropped in onTime.
            wakeFirst();
            return false;
        }
        ModbusAddress address = unit.address();
        check = synchronizer.checkBefore(Pdu.code(pdu), Pdu.replyLength(function, pdu, address.quirks()));
        if (check == null) {
            return true;
        }
        check.fill(checkRequest, address.checks().register());
        transmit(unit, ModbusFunction.named(checkRequest.operation()), checkRequest.pdu(), Channel.NEVER);
        return false;
    }

    private boolean transmit(BusUnit unit, ModbusFunction function, DirectBuffer pdu, long deadlineNs) {
        ModbusAddress address = unit.address();
        DirectBuffer frame = framing.frame(address.unit(), address.quirks(), function, pdu);
        if (!host.holdsLease() || !link.send(frame)) {
            framing.abandon();
            freeAtNs = Math.max(freeAtNs, host.nowNs() + RETRY_NS);
            wakeFirst();
            return false;
        }
        sender = unit;
        mismatch = Reason.NO_REPLY;
        wholeAtNs = Channel.NEVER;
        Synchronizer synchronizer = synchronizers.of(address);
        if (synchronizer != null) {
            synchronizer.onSent(check, Pdu.code(pdu), Pdu.replyLength(function, pdu, address.quirks()));
        }
        long waitNs = address.isBroadcast() ? TURNAROUND_NS : address.replyWaitNs(host.nowNs(), deadlineNs);
        giveUpAtNs = host.nowNs() + waitNs + (settings.isSerial() ? settings.wireNs(framing.exchangeLength()) : 0);
        unit.wakeBy(giveUpAtNs);
        return true;
    }

    private void onScanned(BusUnit unit, Framing.ScanResult found) {
        wholeAtNs = Channel.NEVER;
        switch (found) {
            case REPLY -> onReply(unit);
            case REPLY_SO_FAR -> {
                wholeAtNs = Math.min(giveUpAtNs, host.readClockNs() + settings.endOfFrameNs());
                unit.wakeBy(wholeAtNs);
            }
            case OTHER_TRANSACTION -> mismatch = Reason.WRONG_TRANSACTION_ID;
            case OTHER_UNIT -> onMismatch(unit, Reason.WRONG_UNIT_ID);
            case OTHER_REQUEST -> onMismatch(unit, Reason.MALFORMED_REPLY);
            // From a peer that has spoken Modbus, it is a heartbeat or the like, and says nothing of the request.
            case NOISE -> mismatch = link.replies() == 0 ? Reason.MALFORMED_REPLY : mismatch;
            case NOTHING -> {}
        }
    }

    private void onReply(BusUnit unit) {
        link.onReply();
        lastAnswered = unit;
        endExchange(unit);
        Synchronizer synchronizer = synchronizers.of(unit.address());
        if (synchronizer != null && framing.exception() == ExceptionCodes.NO_ANSWER_TO_GATEWAY) {
            pauseFor(settings.quietNs());
            if (!synchronizer.onSilence(unit.address().checks().optional())) {
                onGatewayTimeout(unit);
            }
        } else if (check == null && synchronizer != null && !synchronizer.isOpen()) {
            synchronizer.onAbandoned();
            pauseFor(settings.quietNs());
            drop(unit, Reason.OUT_OF_STEP, Reason.OUT_OF_STEP.explanation());
        } else if (check == null) {
            unit.onReply(framing.exception(), framing.result());
        }
    }

    private void onGatewayTimeout(BusUnit unit) {
        if (check == null) {
            unit.onReply(framing.exception(), framing.result());
        } else {
            drop(
                    unit,
                    Reason.NO_REPLY,
                    "the gateway answered with exception 11: " + diagnose(unit).cause());
        }
    }

    /** With the request's transaction id, it was the request's reply. Without one, that may still come. */
    private void onMismatch(BusUnit unit, Reason reason) {
        mismatch = reason;
        if (settings.hasTransactionIds()) {
            giveUp(unit);
        }
    }

    private void giveUp(BusUnit unit) {
        if (unit.address().isBroadcast()) {
            framing.abandon();
            endExchange(unit);
            unit.onBroadcast();
            return;
        }
        Diagnosis diagnosis = diagnose(unit);
        boolean silent = mismatch == Reason.NO_REPLY && (check != null || diagnosis.reason() == Reason.NO_REPLY);
        if (silent && onSilence(unit)) {
            offerTurn();
        } else {
            drop(unit, diagnosis.reason(), diagnosis.cause());
        }
    }

    private Diagnosis diagnose(BusUnit unit) {
        Diagnosis.Moment moment = link.replies() == 0
                ? Diagnosis.Moment.AFTER_CONNECT
                : unit == lastAnswered ? Diagnosis.Moment.AFTER_OWN_REPLY : Diagnosis.Moment.OTHER;
        return Diagnosis.of(framing, unit.address(), mismatch, check != null, moment);
    }

    /** Only the unit at fault leaves the bus, so only its recovery budget pays. */
    private void drop(BusUnit unit, Reason reason, String cause) {
        detach(unit);
        unit.onDetached(reason, cause);
    }

    /** Ends a request that had no reply. Returns whether it was a check that the unit may be taken to ignore. */
    private boolean onSilence(BusUnit unit) {
        abandonRequest(unit);
        Synchronizer synchronizer = synchronizers.of(unit.address());
        return synchronizer != null
                && synchronizer.onSilence(unit.address().checks().optional());
    }

    /** Nothing more is to come of the request. */
    private void endExchange(BusUnit unit) {
        endTurn(unit, pacing.gapNs());
        if (pacing.perRequest()) {
            link.handOver();
            wakeAll();
        }
        offerTurn();
    }

    /** Leaves the line to a reply that comes after all, and stops a network from delivering the request late. */
    private void abandonRequest(BusUnit unit) {
        framing.abandon();
        long unspentNs = settings.hasSerialFrames() ? Math.max(0, giveUpAtNs - host.nowNs()) : 0;
        endTurn(unit, unspentNs + settings.quietNs() + pacing.gapNs());
        // A converter may take minutes to dial in again, which a read that comes late is not worth.
        if (settings.isDialledIn() ? framing.mayWrite() : !settings.isSerial()) {
            hangUp();
        }
    }

    private void endTurn(BusUnit unit, long pauseNs) {
        sender = null;
        pauseFor(pauseNs);
        if (pacing.idleNs() > 0) {
            unit.wakeBy(freeAtNs + pacing.idleNs());
        }
    }

    /** A pause counts from now and not from the start of the engine's turn, so that it is never too short. */
    private void pauseFor(long pauseNs) {
        freeAtNs = Math.max(freeAtNs, pauseNs == 0 ? host.nowNs() : host.readClockNs() + pauseNs);
    }

    private void hangUp() {
        link.hangUp();
        framing.forgetLine();
        // Whoever is waiting dials again.
        wakeAll();
    }

    private void offerTurn() {
        queue.renewOffer();
        wakeFirst();
    }

    private void wakeFirst() {
        BusUnit first = queue.first();
        if (first != null) {
            first.wakeBy(Math.max(host.nowNs(), freeAtNs));
        }
    }

    private void wakeAll() {
        for (int i = 0; i < units.size(); i++) {
            units.get(i).wakeBy(host.nowNs());
        }
    }
}
