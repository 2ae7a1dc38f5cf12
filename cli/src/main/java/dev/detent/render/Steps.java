package dev.detent.render;

import dev.detent.api.Outcome;
import dev.detent.api.Reason;
import dev.detent.inspect.Event;
import dev.detent.inspect.Step;
import java.time.Duration;
import java.util.HexFormat;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The steps of stories and summaries in words. */
final class Steps {
    /** How a sequence diagram draws a step. The first four are arrows. */
    enum Kind {
        /** From the application to the host. */
        SUBMISSION,
        /** From the host to the device. */
        REQUEST,
        /** From the device to the host. */
        ANSWER,
        /** From the host to the application. */
        DELIVERY,
        /** Something that one side did or decided by itself. */
        STEP,
        /** The key left that side's window. */
        FORGETTING,
        /** Something that happened to the connection, the process or the journal. */
        INCIDENT
    }

    /**
     * A step in a key's story.
     *
     * @param title a few words, enough for a diagram
     * @param outcome the one that the host reached in this step, if any
     */
    record Words(
            Kind kind,
            String title,
            String detail,
            @Nullable Outcome outcome) {
        Words(Kind kind, String title, String detail) {
            this(kind, title, detail, null);
        }
    }

    /** A step that is not about one key, as a summary lists it. */
    record Incident(String name, String evidence) {
        @Override
        public String toString() {
            return name + (evidence.isEmpty() ? "" : ": " + evidence);
        }
    }

    private Steps() {}

    static Words of(Event event) {
        Step step = event.step();
        if (step instanceof Step.Accepted accepted) {
            return new Words(Kind.SUBMISSION, accepted.operation(), sentence(accepted));
        } else if (step instanceof Step.Submitted given) {
            return new Words(
                    Kind.SUBMISSION,
                    given.operation(),
                    "Was given " + command(given.operation(), given.payload()) + ".");
        } else if (step instanceof Step.AnsweredByHost answer) {
            String detail =
                    "Answered it without a request of its own: " + outcome(answer.outcome(), answer.reason()) + ".";
            return new Words(Kind.DELIVERY, answer.outcome().name(), detail, answer.outcome());
        } else if (step instanceof Step.Cleared cleared) {
            String where = cleared.memoryId().isEmpty()
                    ? "a device that keeps no record of it"
                    : "device memory " + id(cleared.memoryId().getAsLong());
            return new Words(Kind.STEP, "cleared to send", "Cleared to be sent to " + where + ".");
        } else if (step instanceof Step.Sent sent) {
            return new Words(Kind.REQUEST, Text.lowerCase(sent.request()).replace('_', ' '), sentence(sent));
        } else if (step instanceof Step.Settled settled) {
            Kind kind = settled.byDevice() ? Kind.ANSWER : Kind.STEP;
            return new Words(kind, settled.outcome().name(), sentence(settled), settled.outcome());
        } else if (step instanceof Step.Finding finding) {
            String note = finding.note().isEmpty() ? "." : ": " + finding.note();
            return new Words(Kind.STEP, "operator's finding", "An operator found it " + finding.outcome() + note);
        } else if (step instanceof Step.Restated state) {
            return new Words(Kind.STEP, state.byIndex() ? "from the index" : "earlier history gone", sentence(state));
        } else if (step instanceof Step.Starting start) {
            return new Words(
                    Kind.STEP,
                    "starting",
                    "The device is about to start " + command(start.operation(), start.payload()) + ".");
        } else if (step instanceof Step.Ran ran) {
            return new Words(
                    Kind.STEP,
                    "ran",
                    "The device recorded that '" + ran.operation() + "' ran: " + reply(ran.status(), ran.result())
                            + ".");
        } else if (step instanceof Step.Withdrawn withdrawn) {
            Reason reason = withdrawn.reason();
            String why = reason == Reason.NO_RECORD ? "its probe or an operator found none" : reason.explanation();
            return new Words(Kind.STEP, "no effect", "The device withdrew it as having had no effect: " + why + ".");
        } else if (step == Step.Plain.DELIVERED) {
            return new Words(Kind.DELIVERY, "delivered", "The application took the outcome.");
        } else if (step == Step.Plain.LEFT_WINDOW) {
            return new Words(
                    Kind.FORGETTING,
                    "left the window",
                    "The key left the window. If it is submitted again, it will not run.");
        } else if (step == Step.Plain.LEFT_FOR_INDEX) {
            return new Words(
                    Kind.FORGETTING,
                    "left the window",
                    "The key left the window for the index, which keeps its outcome.");
        }
        return ofIncident(step, Text.lowerCase(event.side()));
    }

    private static Words ofIncident(Step step, String side) {
        if (step instanceof Step.Omitted omitted) {
            return new Words(Kind.INCIDENT, "...", omitted.steps() + " steps are left out here.");
        } else if (step instanceof Step.Started started) {
            return new Words(
                    Kind.INCIDENT,
                    side + " restarted",
                    "The " + side + " started again, as instance " + id(started.instance()) + ".");
        } else if (step instanceof Step.Gap || step == Step.Plain.NEW_EPOCH) {
            return new Words(
                    Kind.INCIDENT,
                    "records missing",
                    "Records may be missing here: " + incident(step).evidence() + ".");
        }
        Incident incident = incident(step);
        String times = step instanceof Step.Repeated repeated
                ? " (" + repeated.times() + " times, until " + repeated.until() + ")"
                : "";
        return new Words(
                Kind.INCIDENT, incident.name().toLowerCase(Locale.ROOT).replace('_', ' '), incident + times + ".");
    }

    static Incident incident(Step step) {
        if (step instanceof Step.Repeated repeated) {
            return incident(repeated.step());
        } else if (step instanceof Step.Started started) {
            return new Incident("STARTED", "instance " + id(started.instance()));
        } else if (step instanceof Step.Connected connected) {
            return new Incident("CONNECTED", evidence(connected));
        } else if (step instanceof Step.Recovery recovery) {
            return new Incident(recovery.step().name(), recovery.evidence());
        } else if (step instanceof Step.StreamShared shared) {
            String what = shared.stream().isEmpty() ? "its streams" : "stream " + shared.stream();
            return new Incident("STREAM_SHARED", "another journal has used " + what);
        } else if (step instanceof Step.Gap gap) {
            return new Incident("GAP", gap.evidence());
        }
        Step.Plain plain = (Step.Plain) step;
        return switch (plain) {
            case NEW_EPOCH -> new Incident("GAP", "the journal was repaired, adopted as a copy, or lost its cache");
            case ROLLED_BACK -> new Incident(plain.name(), "its store lacks records that it had flushed");
            case REPLACED -> new Incident(plain.name(), "other hardware has taken its place");
            default -> new Incident(plain.name(), "");
        };
    }

    private static String sentence(Step.Accepted step) {
        return "Accepted " + command(step.operation(), step.payload()) + (step.once() ? " (ONCE)" : "")
                + ", with a deadline of " + Text.duration(step.deadline()) + "."
                + (step.number().isEmpty()
                        ? ""
                        : " Its device knows it as number " + step.number().getAsLong() + ".")
                + (step.cleared() ? "" : " It is not yet cleared to be sent.");
    }

    private static String sentence(Step.Sent step) {
        String what = switch (step.request()) {
            case EXECUTE -> "Sent it";
            case EXECUTE_AGAIN -> "Sent it again";
            case QUERY -> "Asked the device what became of it";
            case CANCEL -> "Asked the device to cancel it";
            case RESOLVE -> "Told the device of the operator's finding";
        };
        boolean hadTime = step.timeLeft().compareTo(Duration.ZERO) > 0;
        return what + ": request " + step.id()
                + (step.connection().isEmpty()
                        ? ""
                        : " on connection " + step.connection().getAsLong())
                + " of instance " + id(step.instance())
                + (hadTime ? ", with " + Text.duration(step.timeLeft()) + " left." : ".");
    }

    private static String sentence(Step.Settled step) {
        String when = step.latency()
                .map(latency -> "After " + Text.duration(latency) + " it ended ")
                .orElse("Settled as ");
        if (step.outcome() != Outcome.EXECUTED) {
            return when + outcome(step.outcome(), step.reason()) + status(step.status()) + ".";
        }
        return when + "EXECUTED, " + reply(step.status(), step.result())
                + (step.duplicate() ? ", by an earlier submission." : ".");
    }

    private static String sentence(Step.Restated step) {
        String outcome = outcome(step.outcome(), step.reason());
        return step.byIndex()
                ? "Its records are no longer retained. The index has '" + step.operation() + "' as " + outcome + "."
                : "Its earlier records are no longer retained. By now '" + step.operation() + "' was " + outcome + ".";
    }

    private static String evidence(Step.Connected step) {
        String change = switch (step.change()) {
            case NONE -> "";
            case RESTARTED -> "; the device has restarted";
            case NEW_STORE -> "; the device has a new store";
        };
        return "connection " + step.connection() + ", boot " + id(step.bootId()) + ", store " + id(step.storeId())
                + change;
    }

    static String reply(int status, String result) {
        return "status " + status + (result.isEmpty() ? "" : ", result " + result);
    }

    /** What follows a reason, if the device gave a status with it, such as a Modbus exception's code. */
    static String status(int status) {
        return status == 0 ? "" : " [status " + status + "]";
    }

    private static String command(String operation, String payload) {
        return (operation + " " + payload).strip();
    }

    private static String outcome(Outcome outcome, Reason reason) {
        return outcome + " / " + reason + " (" + reason.explanation() + ")";
    }

    private static String id(long id) {
        return HexFormat.of().toHexDigits(id);
    }
}
