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
    private final Wiring wiring;
    private final Wiring.Pacing pacing;
    private final Framing framing;
    private final BusLink link;
    private final ModbusRequest checkRequest = new ModbusRequest();
    private final List<Station> stations = new ArrayList<>();
    private final Turns turns = new Turns();
    private final Synchronizers synchronizers;

    /** Whose request is on the line. */
    private @Nullable Station speaker;

    /** The check that the speaker's turn was used for, if any. It keeps its place in line after one. */
    private @Nullable Check check;

    /** What was wrong with the last reply that was passed over while the right one could still come. */
    private Reason misfit = Reason.NO_REPLY;

    private @Nullable Station lastAnswered;
    private long giveUpAtNs;

    /** When the bytes so far count as a whole reply, if no more come. */
    private long wholeAtNs = Channel.NEVER;

    private long freeAtNs;
    private long polledNs;

    Bus(DriverHost host, Wiring wiring) {
        this.host = host;
        this.wiring = wiring;
        pacing = wiring.pacing();
        link = new BusLink(host, wiring, this);
        synchronizers = new Synchronizers(wiring);
        framing = wiring.newFraming(synchronizers, host.random());
        freeAtNs = host.nowNs();
    }

    Wiring wiring() {
        return wiring;
    }

    /** It changes whenever the far side may have. A unit stays attached while another's timeout replaces the link. */
    long session() {
        return link.session();
    }

    /** Whether the converter has yet to dial in, or to do so again. */
    boolean awaitsCall() {
        return wiring.isDialledIn() && !link.isOpen();
    }

    void attach(Station station) {
        stations.add(station);
        connect(station);
    }

    /** Dials if there is no connection, and returns whether one is open. */
    boolean connect(Station station) {
        if (link.exists()) {
            return link.isOpen();
        }
        if (pacing.perRequest() && host.nowNs() < freeAtNs) {
            // A device with one socket needs its gap to free that.
            station.wakeBy(freeAtNs);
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

    void detach(Station station) {
        stations.remove(station);
        turns.remove(station);
        if (speaker == station) {
            Synchronizer synchronizer = synchronizers.of(station.address());
            if (synchronizer != null) {
                synchronizer.onAbandoned();
            }
            abandonRequest(station);
        }
        offerTurn();
    }

    /** Closes the link unless a unit is still using it. */
    void release() {
        if (stations.isEmpty()) {
            hangUp();
        }
    }

    /** Keeps a place for a unit whose read is on the line. */
    void reserveForWrite(Station station) {
        turns.join(station, false);
    }

    /**
     * Returns true once the request is on its way. After false, nothing of it was sent.
     *
     * @param isRead whether it is one of the application's reads, which other requests go ahead of
     */
    boolean send(Station station, boolean isRead, ModbusFunction function, DirectBuffer pdu, long deadlineNs) {
        turns.join(station, isRead);
        if (speaker == null && link.isOpen() && framing.isSpent()) {
            link.handOver();
        }
        if (!connect(station) || speaker != null) {
            return false;
        }
        long nowNs = host.nowNs();
        if (!turns.isFirst(station, isRead) || nowNs < freeAtNs || nowNs - polledNs > STALE_NS) {
            wakeFirst();
            return false;
        }
        Synchronizer synchronizer = synchronizers.of(station.address());
        if (synchronizer != null && !mayFollowChecks(station, synchronizer, function, pdu)) {
            return false;
        }
        check = null;
        if (!transmit(station, function, pdu, deadlineNs)) {
            return false;
        }
        turns.removeFirst();
        return true;
    }

    /** How long the pauses that the address asks for can keep the unit's next command waiting. */
    long ownWaitNs(Station station) {
        if (!pacing.pauses()) {
            return 0;
        }
        int requests = station.openingRequests();
        for (int i = 0; i < stations.size() && station.openingRequests() > 0; i++) {
            requests += stations.get(i) == station ? 0 : stations.get(i).openingRequests();
        }
        long settleNs = link.isOpen() ? 0 : pacing.settleNs();
        return Math.max(0, freeAtNs - host.nowNs()) + settleNs + (requests + 1) * pacing.pauseNs();
    }

    /** Does what is due for one station, and returns when to be called again. The link has just been polled. */
    long onTime(Station station) {
        long nowNs = host.nowNs();
        polledNs = nowNs;
        if (speaker == station) {
            return awaitReply(station, nowNs);
        }
        if (!link.exists()) {
            return turns.has(station) && nowNs < freeAtNs ? freeAtNs : Channel.NEVER;
        }
        if (!link.isOpen()) {
            if (nowNs < link.giveUpAtNs()) {
                return link.giveUpAtNs();
            }
            onClose(wiring.link() + ": the connection was not made in time");
        } else if (speaker == null && turns.first() == station) {
            return awaitUseOfTurn(station, nowNs);
        }
        return Channel.NEVER;
    }

    /** Closes a connection that has been idle for long enough, and returns when to be called again. */
    long closeIfIdle() {
        if (pacing.idleNs() == 0 || !link.isOpen() || speaker != null || turns.first() != null) {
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
        turns.renewOffer();
        wakeAll();
    }

    @Override
    public void onBytes(DirectBuffer buffer, int offset, int length) {
        if (wiring.isSerial()) {
            pauseFor(wiring.silenceNs());
        }
        polledNs = host.nowNs();
        Framing.Finding finding = framing.accept(buffer, offset, length);
        Station station = speaker;
        if (station == null || station.address().isBroadcast()) {
            host.countStrayReply();
        } else {
            onFinding(station, finding);
        }
    }

    @Override
    public void onClose(String cause) {
        Station station = speaker;
        Reason reason = misfit;
        String why = station == null ? cause : Diagnosis.ofClose(cause, wiring, link.replies());
        if (station != null) {
            if (misfit != Reason.NO_REPLY) {
                why = diagnose(station).cause();
            }
            // Some devices hang up on a check that they do not know.
            onSilence(station);
        }
        hangUp();
        turns.clear();
        List<Station> detached = List.copyOf(stations);
        stations.clear();
        for (Station each : detached) {
            boolean wasSpeaking = each == station;
            each.onDetached(wasSpeaking ? reason : Reason.NO_REPLY, wasSpeaking ? why : cause);
        }
    }

    private long awaitReply(Station station, long nowNs) {
        if (nowNs >= wholeAtNs) {
            onFinding(station, framing.onSilence());
        }
        if (speaker == station && nowNs >= giveUpAtNs) {
            giveUp(station);
        }
        return speaker == station ? Math.min(wholeAtNs, giveUpAtNs) : Channel.NEVER;
    }

    private long awaitUseOfTurn(Station station, long nowNs) {
        Synchronizer synchronizer = synchronizers.of(station.address());
        if (synchronizer != null && synchronizer.giveUpOpening()) {
            drop(station, Reason.OUT_OF_STEP, Diagnosis.ofDisorder(framing, station.address()));
        } else if (nowNs < freeAtNs) {
            turns.renewOffer();
            return freeAtNs;
        } else if (turns.offerHasLapsed(nowNs)) {
            // A whole turn of the engine has gone by, so whatever it wanted to send has ended.
            turns.removeFirst();
            wakeFirst();
        } else {
            return nowNs + 1;
        }
        return Channel.NEVER;
    }

    /** Returns true if the request needs no more checks. Otherwise it uses the turn for the next. */
    private boolean mayFollowChecks(
            Station station, Synchronizer synchronizer, ModbusFunction function, DirectBuffer pdu) {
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
        ModbusAddress address = station.address();
        check = synchronizer.checkBefore(Pdu.code(pdu), Pdu.replyLength(function, pdu, address.quirks()));
        if (check == null) {
            return true;
        }
        check.fill(checkRequest, address.checks().register());
        transmit(station, ModbusFunction.named(checkRequest.operation()), checkRequest.pdu(), Channel.NEVER);
        return false;
    }

    private boolean transmit(Station station, ModbusFunction function, DirectBuffer pdu, long deadlineNs) {
        ModbusAddress address = station.address();
        DirectBuffer frame = framing.frame(address.unit(), address.quirks(), function, pdu);
        if (!host.holdsLease() || !link.send(frame)) {
            framing.abandon();
            freeAtNs = Math.max(freeAtNs, host.nowNs() + RETRY_NS);
            wakeFirst();
            return false;
        }
        speaker = station;
        misfit = Reason.NO_REPLY;
        wholeAtNs = Channel.NEVER;
        Synchronizer synchronizer = synchronizers.of(address);
        if (synchronizer != null) {
            synchronizer.onSent(check, Pdu.code(pdu), Pdu.replyLength(function, pdu, address.quirks()));
        }
        long waitNs = address.isBroadcast() ? TURNAROUND_NS : address.replyWaitNs(host.nowNs(), deadlineNs);
        giveUpAtNs = host.nowNs() + waitNs + (wiring.isSerial() ? wiring.wireNs(framing.exchangeLength()) : 0);
        station.wakeBy(giveUpAtNs);
        return true;
    }

    private void onFinding(Station station, Framing.Finding finding) {
        wholeAtNs = Channel.NEVER;
        switch (finding) {
            case REPLY -> onReply(station);
            case REPLY_SO_FAR -> {
                wholeAtNs = Math.min(giveUpAtNs, host.readClockNs() + wiring.endOfFrameNs());
                station.wakeBy(wholeAtNs);
            }
            case OTHER_TRANSACTION -> misfit = Reason.WRONG_TRANSACTION_ID;
            case OTHER_UNIT -> onMisfit(station, Reason.WRONG_UNIT_ID);
            case OTHER_REQUEST -> onMisfit(station, Reason.MALFORMED_REPLY);
            // From a peer that has spoken Modbus, it is a heartbeat or the like, and says nothing of the request.
            case NOISE -> misfit = link.replies() == 0 ? Reason.MALFORMED_REPLY : misfit;
            case NOTHING -> {}
        }
    }

    private void onReply(Station station) {
        link.onReply();
        lastAnswered = station;
        endExchange(station);
        Synchronizer synchronizer = synchronizers.of(station.address());
        if (synchronizer != null && framing.exception() == ExceptionCodes.NO_ANSWER_TO_GATEWAY) {
            pauseFor(wiring.quietNs());
            if (!synchronizer.onSilence(station.address().checks().optional())) {
                onGatewayTimeout(station);
            }
        } else if (check == null && synchronizer != null && !synchronizer.isOpen()) {
            synchronizer.onAbandoned();
            pauseFor(wiring.quietNs());
            drop(station, Reason.OUT_OF_STEP, Reason.OUT_OF_STEP.explanation());
        } else if (check == null) {
            station.onReply(framing.exception(), framing.result());
        }
    }

    private void onGatewayTimeout(Station station) {
        if (check == null) {
            station.onReply(framing.exception(), framing.result());
        } else {
            drop(
                    station,
                    Reason.NO_REPLY,
                    "the gateway answered with exception 11: "
                            + diagnose(station).cause());
        }
    }

    /** With the request's transaction id, it was the request's reply. Without one, that may still come. */
    private void onMisfit(Station station, Reason reason) {
        misfit = reason;
        if (wiring.hasTransactionIds()) {
            giveUp(station);
        }
    }

    private void giveUp(Station station) {
        if (station.address().isBroadcast()) {
            framing.abandon();
            endExchange(station);
            station.onBroadcast();
            return;
        }
        Diagnosis diagnosis = diagnose(station);
        boolean silent = misfit == Reason.NO_REPLY && (check != null || diagnosis.reason() == Reason.NO_REPLY);
        if (silent && onSilence(station)) {
            offerTurn();
        } else {
            drop(station, diagnosis.reason(), diagnosis.cause());
        }
    }

    private Diagnosis diagnose(Station station) {
        Diagnosis.Moment moment = link.replies() == 0
                ? Diagnosis.Moment.AFTER_CONNECT
                : station == lastAnswered ? Diagnosis.Moment.AFTER_OWN_REPLY : Diagnosis.Moment.OTHER;
        return Diagnosis.of(framing, station.address(), misfit, check != null, moment);
    }

    /** Only the unit at fault leaves the bus, so only its recovery budget pays. */
    private void drop(Station station, Reason reason, String cause) {
        detach(station);
        station.onDetached(reason, cause);
    }

    /** Ends a request that had no reply. Returns whether it was a check that the unit may be taken to ignore. */
    private boolean onSilence(Station station) {
        abandonRequest(station);
        Synchronizer synchronizer = synchronizers.of(station.address());
        return synchronizer != null
                && synchronizer.onSilence(station.address().checks().optional());
    }

    /** Nothing more is to come of the request. */
    private void endExchange(Station station) {
        endTurn(station, pacing.gapNs());
        if (pacing.perRequest()) {
            link.handOver();
            wakeAll();
        }
        offerTurn();
    }

    /** Leaves the line to a reply that comes after all, and stops a network from delivering the request late. */
    private void abandonRequest(Station station) {
        framing.abandon();
        long unspentNs = wiring.hasSerialFrames() ? Math.max(0, giveUpAtNs - host.nowNs()) : 0;
        endTurn(station, unspentNs + wiring.quietNs() + pacing.gapNs());
        // A converter may take minutes to dial in again, which a read that comes late is not worth.
        if (wiring.isDialledIn() ? framing.mayWrite() : !wiring.isSerial()) {
            hangUp();
        }
    }

    private void endTurn(Station station, long pauseNs) {
        speaker = null;
        pauseFor(pauseNs);
        if (pacing.idleNs() > 0) {
            station.wakeBy(freeAtNs + pacing.idleNs());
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
        turns.renewOffer();
        wakeFirst();
    }

    private void wakeFirst() {
        Station first = turns.first();
        if (first != null) {
            first.wakeBy(Math.max(host.nowNs(), freeAtNs));
        }
    }

    private void wakeAll() {
        for (int i = 0; i < stations.size(); i++) {
            stations.get(i).wakeBy(host.nowNs());
        }
    }
}
