package dev.detent.render;

import static dev.detent.render.Text.forShell;

import dev.detent.api.NextStep;
import dev.detent.api.Outcome;
import dev.detent.api.Reason;
import dev.detent.inspect.Fault;
import dev.detent.inspect.KeyOutcome;
import dev.detent.inspect.PayloadText;
import dev.detent.inspect.Story;
import dev.detent.inspect.Story.Contradiction;
import dev.detent.inspect.Story.Doubt;
import dev.detent.inspect.Story.Fact;
import dev.detent.log.Ending;
import java.util.List;
import java.util.stream.Stream;

/** A story's conclusions in words. */
record Conclusions(Story story, PayloadText payloads) {
    private static final String PROVES_NOTHING =
            "The device's journal has no record that it ran, which proves nothing: ";

    List<String> known() {
        return Stream.concat(
                        story.proved().stream().map(this::words),
                        story.namesakes().stream().map(this::namesake))
                .toList();
    }

    List<String> notKnown() {
        return story.open().stream().map(this::words).toList();
    }

    List<String> contradictions() {
        return story.contradictions().stream().map(this::words).toList();
    }

    static String words(Fault fault) {
        return switch (fault) {
            case NOT_ACCEPTED -> "not accepted: the host turned a submission away without sending it";
            case NOT_SENT -> "not sent: a submission ended before any request for it left the host";
            case REQUEST_LOST ->
                "request lost: the device never took a request, or word of its refusal never came back";
            case REFUSED -> "refused: the device turned it down before any effect";
            case INTERRUPTED -> "interrupted: the device started it and has no record of its end";
            case NO_REPLY -> "sent without a reply: no final answer came before the submission ended";
            case REPLY_LOST -> "reply lost: it ran, and the first reply was lost or came too late";
            case STALE_REPLY -> "connection ended with a request unanswered: any reply on it was dropped as stale";
            case HOST_STOPPED -> "host stopped: its process ended while a submission was live";
            case NOT_DELIVERED -> "not delivered: there is no record that the application took the outcome";
            case JOURNAL_GAP -> "journal gap: records about it may be missing";
        };
    }

    private String words(Fact fact) {
        return switch (fact) {
            case RAN -> "It ran: the device reported " + reply(own()) + ".";
            case RAN_BY_FINDING -> "It ran, on an operator's word.";
            case NOT_RUN -> "It has not run, and nothing already sent can make it run: " + why() + ".";
            case NOT_RUN_BY_FINDING -> "It has not run, on an operator's word.";
            case NOT_RUN_BY_THEN -> "It had not run by " + own().time() + ".";
            case STARTED -> "The device was about to start it, or had started it, and recorded no end.";
            case SAME_KEY_IS_SAFE ->
                "Submitting the same key again is safe: it runs only once it is proved not to have run.";
            case BELOW_FLOOR -> "The key is at or below its stream's floor, so it will not run from now on.";
            case UNSEEN_BY_HOST -> "This host has no record of it, and journals every ONCE command before sending it.";
            case UNSEEN_BY_DEVICE -> "The device has no record of it, and has forgotten no key this high.";
            case DEVICE_RAN_IT -> "The device's journal shows that it ran: " + reply(onDevice()) + ".";
            case DEVICE_WAS_REACHED -> "The device's journal shows that a request reached it.";
            case DEVICE_AGREES -> "The device's journal has no record that it ran, either.";
            case DEVICE_PROVES_NOT_RUN ->
                "It has not run: the device's journal would have its record and has none, and the process that could"
                        + " have taken its requests has ended.";
        };
    }

    private String namesake(KeyOutcome other) {
        String where = "";
        if (!other.device().equals(story.name().device())) {
            where = other.device().isEmpty() ? " in the second journal" : " on device " + other.device();
        }
        String what = other.key().equals(story.name().key())
                ? "The same key"
                : "The same text with another time, " + other.name() + ",";
        return what + " is " + other.outcome() + " / " + other.reason() + where + ".";
    }

    private String words(Doubt doubt) {
        return switch (doubt) {
            case WHETHER_IT_RAN -> "Whether it ran: " + why() + ".";
            case WHETHER_IT_TOOK_EFFECT -> "Whether it took effect: " + why() + ".";
            case STILL_LIVE -> "Whether it ran: it was still live at the last record read.";
            case FIRST_REQUEST_UNRECORDED ->
                "Whether its first request left the host: that is journaled only with the outcome.";
            case LATER_RECORDS_MISSING ->
                "Whether it was submitted again and ran later: records after that time may be missing.";
            case NO_RECORD_RETAINED -> "Whether it ever ran: no record of it is retained.";
            case RECORDS_MISSING ->
                "Whether it was ever submitted: the journal has no record of it, but may have lost some.";
            case OTHER_HOST_OR_REFUSED ->
                "Whether a host with another journal sent it, or submit() refused it at once.";
            case ON_ITS_WAY_OR_UNRECORDED ->
                "Whether a request is still on its way, or its operation is one that leaves no record.";
            case DEVICE_NOT_MET ->
                "What its device knows: the host's history shows no connection to the one that wrote the second"
                        + " journal, so that is not used as proof.";
            case WITHDRAWAL_NOT_FLUSHED ->
                "Why the device's journal has it as starting: its withdrawal may not have been flushed.";
            case NOT_SENT_TO_THIS_STORE -> PROVES_NOTHING + "the command was not sent to be recorded in this store.";
            case DEVICE_LOST_RECORDS -> PROVES_NOTHING + "it has lost records.";
            case DEVICE_FORGOT_KEY -> PROVES_NOTHING + "the key is no longer retained there.";
            case DEVICE_PROCESS_MAY_LIVE ->
                PROVES_NOTHING + "the device's process may have gone on, and taken a request later.";
            case DEVICE_MAY_HAVE_GONE_ON -> PROVES_NOTHING + "the device may have gone on after its last record.";
            case HOST_MAY_HAVE_GONE_ON -> PROVES_NOTHING + "the host may have sent it after its last record.";
            case DEVICE_MAY_HAVE_RESTARTED ->
                PROVES_NOTHING + "the device may have started again after this copy was taken.";
        };
    }

    private String words(Contradiction contradiction) {
        return switch (contradiction) {
            case OTHER_COMMAND -> "The device has this key for another operation or payload than the host.";
            case OTHER_RESULT -> "The device recorded another result than the host: " + reply(onDevice()) + ".";
            case SEVERAL_RUNS -> "The device recorded more than one run of this key.";
            case RAN_ON_DEVICE ->
                "The host's journal says that it has not run, and the device's that it ran at "
                        + onDevice().time()
                        + ". A finding was wrong, another host sent it, or the host's journal is older.";
            case MISSING_ON_DEVICE ->
                "The host's journal says that it ran, and the device's, which would have its record, has none.";
        };
    }

    /** The step's own words, unless the story lets it be more exact. */
    String next() {
        NextStep step = story.next();
        if (!story.contradictions().isEmpty()) {
            return "Do not submit it again. Keep both journals, check that they belong together, and inspect the"
                    + " hardware.";
        }
        if (story.name().device().isEmpty()) {
            return step == NextStep.NOTHING
                    ? "Nothing on the device. The host's journal tells whether the application heard of it."
                    : "See what the host's journal says. If that is in doubt too, inspect the hardware.";
        }
        return switch (step) {
            case NOTHING ->
                story.faults().contains(Fault.NOT_DELIVERED)
                        ? "Do not repeat it under a new key. The application hears of it when it next takes its"
                                + " resolutions."
                        : step.explanation();
            case AWAIT_RESOLUTION ->
                story.ending().orElse(null) == Ending.RUNNING
                        ? "Wait: the running host asks the device by itself. Never repeat it under a new key."
                        : "Never repeat it under a new key. Start the application, or ask the device from the original"
                                + " journal: " + command("reconcile") + " --to " + forShell(story.address());
            case INSPECT_DEVICE -> recordFinding();
            case LOOK_UP_FIRST ->
                story.namesakes().isEmpty()
                        ? "Find out why two different commands share this key. This one was not run under it."
                        : "Explain the other key first. If that is the same intent, its outcome stands, and"
                                + " submitting this key could run it twice.";
            case CHECK_RECORDS -> checkRecords();
            case ACCOUNT_FOR_GAP -> "Read the original journal, if this is a copy. " + step.explanation();
            default -> step.explanation();
        };
    }

    private String recordFinding() {
        String resolve = command("resolve") + " " + forShell(story.name().toString());
        return switch (story.outcome()) {
            case EXECUTED -> "Record that in the original journal: " + resolve + " executed";
            case NOT_EXECUTED -> "Record that in the original journal: " + resolve + " not-executed";
            case UNKNOWN ->
                "Inspect the hardware, then record the finding (executed or not-executed) in the original journal: "
                        + resolve + " FINDING";
        };
    }

    private String checkRecords() {
        if (story.own().isEmpty()) {
            return "Check the key, its stream and its device against the application's own records. If it was meant"
                    + " to run, let the application submit it: a key that is typed by hand may not be its real one.";
        }
        if (story.outcome() == Outcome.NOT_EXECUTED) {
            return "Another journal has used this stream, so look there and in the device's journal. Use a new key"
                    + " only if they show that it did not run.";
        }
        return (own().reason() == Reason.KEY_EXPIRED ? "Look in an older copy of the journal, in" : "Look in")
                + " the device's journal, or in the application's own records. Use a new key only if they show that"
                + " it did not run.";
    }

    private String command(String verb) {
        String device = story.name().device();
        return "detent " + verb + " --journal DIR" + (device.equals("default") ? "" : " --device " + forShell(device));
    }

    private String why() {
        return own().reason().explanation() + Steps.status(own().status());
    }

    private String reply(KeyOutcome ran) {
        return Steps.reply(ran.status(), payloads.result(ran.operation(), ran.status(), ran.bytes()));
    }

    private KeyOutcome own() {
        return story.own().orElseThrow();
    }

    private KeyOutcome onDevice() {
        return story.onDevice().orElseThrow();
    }
}
