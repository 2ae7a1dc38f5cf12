package dev.detent.inspect;

import dev.detent.api.Outcome;
import dev.detent.api.Reason;
import dev.detent.api.RecoveryStep;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * Something that a journal shows to have happened. A payload or a result is given as {@link PayloadText} has it. Those,
 * like names, notes and evidence, may hold anything that users and decoders wrote: escape them for a page or a terminal.
 */
public sealed interface Step {
    /**
     * The host accepted a submission, and journaled its intent.
     *
     * @param number that by which the device knows a text key; empty for other keys
     * @param cleared whether it could be sent at once; if not, a {@link Cleared} comes before any request
     */
    record Accepted(
            String operation, String payload, boolean once, Duration deadline, OptionalLong number, boolean cleared)
            implements Step {}

    /** The host was given a submission that needed no intent. An {@link AnsweredByHost} follows. */
    record Submitted(String operation, String payload) implements Step {}

    /** The host answered a submission without sending a request for it. */
    record AnsweredByHost(Outcome outcome, Reason reason) implements Step {}

    /**
     * The host cleared the command to be sent.
     *
     * @param memoryId the store or the boot of the device that would record it; empty if the device keeps no record
     */
    record Cleared(OptionalLong memoryId) implements Step {}

    /**
     * The host sent a request.
     *
     * @param connection empty if that connection is not in retained history
     * @param timeLeft until the deadline; not positive if that had passed or is not known
     */
    record Sent(Request request, long id, OptionalLong connection, long instance, Duration timeLeft) implements Step {
        public enum Request {
            EXECUTE,
            EXECUTE_AGAIN,
            QUERY,
            CANCEL,
            /** It passes an operator's finding on to the device. */
            RESOLVE
        }
    }

    /**
     * The host reached an outcome.
     *
     * @param byDevice whether an answer of the device gave it
     * @param duplicate whether it was an earlier submission that ran
     * @param latency from the submission's admission; empty for a resolution, which comes after the submission has ended
     */
    record Settled(
            Outcome outcome,
            Reason reason,
            int status,
            String result,
            boolean byDevice,
            boolean duplicate,
            Optional<Duration> latency)
            implements Step {}

    /** An operator settled the key. */
    record Finding(Outcome outcome, String note) implements Step {}

    /** The key's earlier records are no longer retained, and this is what a checkpoint or the index has of it. */
    record Restated(String operation, Outcome outcome, Reason reason, boolean byIndex) implements Step {}

    /** The device recorded that it was about to start the command. */
    record Starting(String operation, String payload) implements Step {}

    /** The device recorded that the command ran. */
    record Ran(String operation, int status, String result) implements Step {}

    /** The device recorded that a command which had started had no effect. */
    record Withdrawn(Reason reason) implements Step {}

    /** A process opened the journal. */
    record Started(long instance) implements Step {}

    /** A device answered the host's handshake. */
    record Connected(long connection, long bootId, long storeId, Change change) implements Step {
        /** How the device differs from what it was on the connection before. */
        public enum Change {
            NONE,
            RESTARTED,
            NEW_STORE
        }
    }

    /** The host's supervisor took a step of recovery. */
    record Recovery(RecoveryStep step, String evidence) implements Step {}

    /**
     * The host learned that another journal has used a stream of the device.
     *
     * @param stream empty if it may be any
     */
    record StreamShared(String stream) implements Step {}

    /** The host found that its journal lacks records, or the replay met damage. */
    record Gap(String evidence) implements Step {}

    /** The same step came several times in a row, as a failed connection attempt does during an outage. */
    record Repeated(Step step, long times, Instant until) implements Step {}

    /** It stands for the middle of a story that is too long to keep. */
    record Omitted(long steps) implements Step {}

    /** The steps that have no details. */
    enum Plain implements Step {
        /** The application took the outcome. */
        DELIVERED,
        /** The key left the window, and will not run from now on. */
        LEFT_WINDOW,
        /** A text key left the window for the index, which keeps its outcome. */
        LEFT_FOR_INDEX,
        HALTED,
        RESUMED,
        /** The device's store lacks records that it had flushed. */
        ROLLED_BACK,
        /** Other hardware has taken the device's place. */
        REPLACED,
        /** The journal was repaired, was adopted as a copy or lost its cache, so earlier records may be missing. */
        NEW_EPOCH
    }
}
