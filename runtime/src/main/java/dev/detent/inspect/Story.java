package dev.detent.inspect;

import dev.detent.api.NextStep;
import dev.detent.api.Outcome;
import dev.detent.log.Ending;
import java.util.List;
import java.util.Optional;

/**
 * All that the journals show of one key: what happened, and what follows from that. It is immutable.
 *
 * @param address that of the key's device, or nothing in a device's journal
 * @param ending how the first journal ends; empty if the reading stopped before that, as asked
 * @param outcome what the journals prove together
 * @param own what the first journal proves by itself; empty if it never saw the key
 * @param onDevice the record in the second journal, if that is the journal of the key's device
 * @param namesakes some other keys that may stand for the same intent: this key on another device, or its text with
 *     another time
 * @param proved what is known, and how
 * @param open what is not known, and why
 * @param contradictions where the two journals disagree
 * @param next what to do now
 */
public record Story(
        KeyName name,
        String address,
        Optional<Ending> ending,
        Outcome outcome,
        Optional<KeyOutcome> own,
        Optional<KeyOutcome> onDevice,
        List<KeyOutcome> namesakes,
        List<Event> events,
        List<Fault> faults,
        List<Fact> proved,
        List<Doubt> open,
        List<Contradiction> contradictions,
        NextStep next) {

    /** What to do now, as a sentence: the explanation of {@link #next()}. */
    public String nextStep() {
        return next.explanation();
    }

    /** Whether the first journal, or that of the key's device, has anything on the key. */
    public boolean isFound() {
        return own.isPresent() || !events.isEmpty();
    }

    /** Something that the journals prove. */
    public enum Fact {
        RAN,
        RAN_BY_FINDING,
        NOT_RUN,
        NOT_RUN_BY_FINDING,
        /** As of its last record, after which others may be missing. */
        NOT_RUN_BY_THEN,
        /** The device was about to start it or had started it, and recorded no end. */
        STARTED,
        SAME_KEY_IS_SAFE,
        BELOW_FLOOR,
        UNSEEN_BY_HOST,
        UNSEEN_BY_DEVICE,
        DEVICE_RAN_IT,
        DEVICE_WAS_REACHED,
        /** The device's journal has no record that it ran, and the host's says nothing else. */
        DEVICE_AGREES,
        /** The device's journal would have its record and has none, and no request can still arrive. */
        DEVICE_PROVES_NOT_RUN
    }

    /** Something that the journals leave open. */
    public enum Doubt {
        /** The reason of the key's own outcome says why. */
        WHETHER_IT_RAN,
        WHETHER_IT_TOOK_EFFECT,
        STILL_LIVE,
        FIRST_REQUEST_UNRECORDED,
        LATER_RECORDS_MISSING,
        NO_RECORD_RETAINED,
        RECORDS_MISSING,
        OTHER_HOST_OR_REFUSED,
        ON_ITS_WAY_OR_UNRECORDED,
        /** The second journal is not known to be that of the key's device. */
        DEVICE_NOT_MET,
        WITHDRAWAL_NOT_FLUSHED,

        // The rest say why it proves nothing that the device's journal has no record of the key.
        NOT_SENT_TO_THIS_STORE,
        DEVICE_LOST_RECORDS,
        DEVICE_FORGOT_KEY,
        DEVICE_PROCESS_MAY_LIVE,
        DEVICE_MAY_HAVE_GONE_ON,
        HOST_MAY_HAVE_GONE_ON,
        DEVICE_MAY_HAVE_RESTARTED
    }

    /** A point on which the journals of host and device disagree. */
    public enum Contradiction {
        OTHER_COMMAND,
        OTHER_RESULT,
        SEVERAL_RUNS,
        RAN_ON_DEVICE,
        MISSING_ON_DEVICE
    }
}
