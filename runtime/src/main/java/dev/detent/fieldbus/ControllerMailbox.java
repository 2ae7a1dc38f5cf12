package dev.detent.fieldbus;

import static dev.detent.modbus.WordOrder.HIGH_FIRST;

import dev.detent.api.KeyKind;
import dev.detent.api.Reason;
import dev.detent.driver.Answerable;
import dev.detent.driver.Attempt;
import dev.detent.driver.Channel;
import dev.detent.driver.ChannelContext;
import dev.detent.driver.DriverHost;
import dev.detent.driver.Query;
import dev.detent.fieldbus.ExceptionCodes.Risk;
import dev.detent.modbus.ModbusRequest;
import dev.detent.modbus.ModbusValues;
import dev.detent.pdu.ModbusFunction;
import dev.detent.pdu.Pdu;
import java.util.Objects;
import org.agrona.DirectBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The host's side of the mailbox convention in docs/modbus-mailbox.md, which makes a controller a device with a window of one
 * key. Each connection opens a new session, and so fences every frame sent before (R2). Whatever goes wrong ends the
 * connection, and the next one's {@link MailboxReceipt} tells the truth.
 */
final class ControllerMailbox {
    /** The channel that a mailbox speaks through. */
    interface Owner {
        /** Returns true once the request is on its way. */
        boolean send(ModbusRequest request);

        /** Returns false, and ends the connection, if this is another device. A blank mailbox has the epoch 0. */
        boolean admits(long epoch);

        void onMailboxOpen(long epoch, long lastTicket);

        void onMailboxTrouble(String cause);
    }

    private static final int REQUEST_REGISTERS = MailboxReceipt.HEADER_REGISTERS + ModbusRequest.MAX_POSTED;
    static final int MAX_ADDRESS = 0x10000 - REQUEST_REGISTERS - MailboxReceipt.REGISTERS;

    private static final long SHORTEST_PAUSE_NS = 500_000;
    private static final long LONGEST_PAUSE_NS = 50_000_000;

    private static final long LAST_SESSION = 0xFFFF_FFFFL;

    /** A ticket may always be this far above the last, and further if it does not double it. */
    private static final long ALLOWED_LEAP = 1L << Integer.SIZE;

    private enum Step {
        /** Reading which session is the latest. */
        LOOKING,
        /** Writing zeros over a mailbox that cannot go on, which is then like one that has lost its memory. */
        CLEARING,
        /** Reading until it is blank. */
        AWAITING_BLANK,
        /** Writing the next session. */
        OPENING,
        /** Reading until the controller has taken it. */
        AWAITING_SESSION,
        /** No post is under way, though a command from an earlier session may still be running. */
        OPEN,
        /** Writing a post. */
        POSTING,
        /** Reading until the controller has taken it. */
        AWAITING_TICKET,
        /** Reading until it has ended. */
        AWAITING_END
    }

    private final DriverHost host;
    private final ModbusAddress address;

    /** Keeps the last ticket in the journal as the device's mark, so that a restarted host sees a receipt go back. */
    private final ChannelContext context;

    private final Owner owner;
    private final ModbusRequest read = new ModbusRequest();
    private final ModbusRequest write = new ModbusRequest();
    private final MailboxReceipt receipt = new MailboxReceipt();
    private @Nullable Attempt posted;
    private Step step = Step.LOOKING;
    private long epoch;
    private long session;
    private long ticket;
    private long ticketCheck;
    private long writtenNs;
    private long readAtNs;

    ControllerMailbox(ChannelContext context, ModbusAddress address, Owner owner) {
        this.address = address;
        this.context = context;
        this.owner = owner;
        host = context.host();
        read.readHolding(address.mailbox() + REQUEST_REGISTERS, MailboxReceipt.REGISTERS);
    }

    void open() {
        step = Step.LOOKING;
        writtenNs = host.nowNs();
        readAtNs = writtenNs;
    }

    boolean isIdle() {
        return step == Step.OPEN && !receipt.isRunning();
    }

    /** Answers a question, unless the post that is under way will. */
    boolean answer(Query query) {
        if (step == Step.OPEN && hasReached(query)) {
            recall(query);
        } else if (step == Step.OPEN) {
            query.noRecord();
        }
        return step == Step.OPEN;
    }

    /** Answers a command if it is not to be posted. What is known of its key comes before any refusal (R3). */
    boolean answerUnsent(Attempt attempt) {
        if (hasReached(attempt)) {
            attempt.recalled();
            recall(attempt);
            return true;
        }
        Reason refusal = refusalOf(attempt);
        if (refusal != null) {
            attempt.rejected(refusal, 0);
        }
        return refusal != null;
    }

    private @Nullable Reason refusalOf(Attempt attempt) {
        if (!isTicket(attempt)) {
            return Reason.NOT_A_TICKET;
        }
        long last = receipt.ticket();
        if (last != 0 && attempt.keyNumber() - last > Math.max(last, ALLOWED_LEAP)) {
            return Reason.TICKET_TOO_HIGH;
        }
        DirectBuffer pdu = attempt.payload();
        boolean fits =
                Pdu.isRequest(ModbusFunction.WRITE_REGISTERS, pdu) && argumentsIn(pdu) <= ModbusRequest.MAX_POSTED;
        return fits ? null : Reason.MALFORMED_REQUEST;
    }

    boolean post(Attempt request) {
        DirectBuffer pdu = request.payload();
        startWrite(request.keyNumber(), check(request));
        for (int i = 0; i < argumentsIn(pdu); i++) {
            write.addShort(ModbusValues.unsignedShort(pdu, Pdu.WRITE_DATA / 2 + i));
        }
        // All are written, so that none is left over from an earlier command.
        if (!owner.send(withZeros(write, ModbusRequest.MAX_POSTED - argumentsIn(pdu)))) {
            return false;
        }
        step = Step.POSTING;
        ticket = request.keyNumber();
        ticketCheck = check(request);
        posted = request;
        return true;
    }

    /** For when the unit has no request on the bus. */
    long onTime() {
        if (step == Step.OPENING) {
            // It is as long as a post, so that a device which stores only a part of one is found out before it matters.
            owner.send(withZeros(startWrite(0, 0), ModbusRequest.MAX_POSTED));
        } else if (step == Step.CLEARING) {
            owner.send(
                    withZeros(write.writeRegisters(address.mailbox()), REQUEST_REGISTERS + MailboxReceipt.REGISTERS));
        } else if (!isIdle() && host.nowNs() < readAtNs) {
            return readAtNs;
        } else if (!isIdle()) {
            owner.send(read);
        }
        return Channel.NEVER;
    }

    void onReply(int exception, DirectBuffer registers) {
        if (exception != Pdu.NO_EXCEPTION) {
            onException(exception);
        } else if (step == Step.CLEARING || step == Step.OPENING || step == Step.POSTING) {
            step = switch (step) {
                case CLEARING -> Step.AWAITING_BLANK;
                case OPENING -> Step.AWAITING_SESSION;
                default -> Step.AWAITING_TICKET;
            };
            writtenNs = host.nowNs();
            readAtNs = writtenNs;
        } else {
            receipt.set(registers);
            long waitedNs = host.nowNs() - writtenNs;
            readAtNs = host.nowNs() + Math.min(Math.max(waitedNs / 4, SHORTEST_PAUSE_NS), LONGEST_PAUSE_NS);
            onReceipt(waitedNs > address.timeoutNs());
        }
    }

    private void onException(int exception) {
        Risk risk = address.atomic() ? Risk.ALL_OR_NOTHING : Risk.A_PART;
        Reason reason = ExceptionCodes.reasonOf(exception, risk, address.direct());
        if (step == Step.POSTING && ExceptionCodes.rulesOutEffect(reason)) {
            step = Step.OPEN;
            ExceptionCodes.answer(Objects.requireNonNull(posted), exception, reason);
        } else if (step == Step.CLEARING) {
            cannotClear();
        } else {
            trouble("cannot be used: the device answered with exception " + exception);
        }
    }

    private void onReceipt(boolean overdue) {
        boolean ours = receipt.epoch() == epoch && receipt.session() == session && !receipt.hasGoneBack();
        if (step == Step.LOOKING || step == Step.AWAITING_BLANK) {
            onLooked(overdue);
        } else if (step == Step.AWAITING_SESSION && ours) {
            onSessionTaken();
        } else if (step != Step.AWAITING_SESSION && !ours) {
            trouble("has lost its memory, or another host is using it");
        } else if (step != Step.AWAITING_SESSION && (step == Step.OPEN || receipt.ticket() == ticket)) {
            onProgress();
        } else if (overdue) {
            trouble("did not take what was written: check its address, and that the controller's program is running");
        }
    }

    private void onLooked(boolean overdue) {
        if (!owner.admits(receipt.epoch())) {
            return;
        }
        boolean wentBack = receipt.hasGoneBack() || context.knowsHigherMark(receipt.epoch(), receipt.ticket());
        boolean stray = address.strayTicket() != 0 && receipt.ticket() == address.strayTicket();
        if (!stray && !wentBack && receipt.session() != LAST_SESSION) {
            // An epoch of 0 is a controller that has never been used, or has lost its memory.
            epoch = receipt.epoch() != 0 ? receipt.epoch() : host.random().nextLong(1, 1L << Integer.SIZE);
            session = receipt.session() + 1;
            step = Step.OPENING;
        } else if (step == Step.LOOKING && !receipt.isRunning()) {
            step = Step.CLEARING;
        } else if (overdue && step == Step.LOOKING) {
            trouble("must be cleared, which waits for the command that it is running");
        } else if (overdue) {
            cannotClear();
        }
    }

    private void onSessionTaken() {
        receipt.watch();
        if (session == 1) {
            // A late copy of the frame that claimed the epoch can claim it again. That shows only from a later session.
            session++;
            step = Step.OPENING;
        } else {
            step = Step.OPEN;
            owner.onMailboxOpen(epoch, receipt.ticket());
        }
    }

    private void onProgress() {
        if (step == Step.OPEN || (step == Step.AWAITING_END && receipt.isRunning())) {
            return;
        }
        context.noteMark(receipt.ticket());
        // Two hosts that open in one scan share a session, so the ticket alone does not make the receipt this post's.
        boolean own = receipt.check() == ticketCheck;
        step = own && receipt.isRunning() ? Step.AWAITING_END : Step.OPEN;
        Attempt attempt = Objects.requireNonNull(posted);
        if (own) {
            receipt.answer(attempt);
        } else {
            attempt.inDoubt(Reason.KEY_CONFLICT, 0);
        }
    }

    private void cannotClear() {
        trouble("must be cleared, and its receipt cannot be written: set it to zeros in the controller");
    }

    /** Returns false if the key has not run, and no frame that was sent can still make it. */
    private boolean hasReached(Answerable request) {
        return isTicket(request) && Long.compareUnsigned(request.keyNumber(), receipt.ticket()) <= 0;
    }

    private void recall(Answerable request) {
        if (request.keyNumber() != receipt.ticket()) {
            request.inDoubt(Reason.KEY_EXPIRED, 0);
        } else if (receipt.check() != check(request)) {
            request.inDoubt(Reason.KEY_CONFLICT, 0);
        } else {
            receipt.answer(request);
        }
    }

    private ModbusRequest startWrite(long ofTicket, long check) {
        return write.writeRegisters(address.mailbox())
                .addInt(epoch, HIGH_FIRST)
                .addInt(session, HIGH_FIRST)
                .addLong(ofTicket, HIGH_FIRST)
                .addInt(check, HIGH_FIRST);
    }

    private static ModbusRequest withZeros(ModbusRequest request, int count) {
        for (int i = 0; i < count; i++) {
            request.addShort(0);
        }
        return request;
    }

    private void trouble(String what) {
        owner.onMailboxTrouble("the mailbox at register " + address.mailbox() + " " + what);
    }

    private static boolean isTicket(Answerable request) {
        return (request.keyKind() == KeyKind.NUMBER || request.keyKind() == KeyKind.TEXT) && request.keyNumber() > 0;
    }

    /** Tells this command from another with the same ticket. Controllers store it, so it must never change. */
    private static long check(Answerable request) {
        int stream = 1;
        for (int i = 0; i < request.stream().length(); i++) {
            stream = 31 * stream + request.stream().charAt(i);
        }
        return Integer.toUnsignedLong(Long.hashCode(request.fingerprint()) ^ stream);
    }

    private static int argumentsIn(DirectBuffer pdu) {
        return (pdu.capacity() - Pdu.WRITE_DATA) / 2;
    }
}
