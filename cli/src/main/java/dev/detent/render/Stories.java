package dev.detent.render;

import dev.detent.inspect.Event;
import dev.detent.inspect.KeyOutcome;
import dev.detent.inspect.PayloadDecoder;
import dev.detent.inspect.PayloadText;
import dev.detent.inspect.Step;
import dev.detent.inspect.Story;
import java.util.ArrayList;
import java.util.List;

/** A key's story, for a terminal or as JSON. */
public record Stories(PayloadDecoder decoder) {
    public List<String> text(Story story) {
        Conclusions words = new Conclusions(story, new PayloadText(decoder));
        List<String> lines = new ArrayList<>();
        String device = story.name().device().isEmpty()
                ? ""
                : " on device " + story.name().device();
        lines.add(story.name() + device + " is " + verdict(story));
        section(lines, "What happened", timeline(story.events()));
        section(
                lines,
                "Where it met trouble",
                story.faults().stream().map(Conclusions::words).toList());
        section(lines, "CONTRADICTIONS", words.contradictions());
        section(lines, "Known", words.known());
        section(lines, "Not known", words.notKnown());
        section(lines, "Next", List.of(words.next()));
        return lines;
    }

    private static String verdict(Story story) {
        KeyOutcome own = story.own().orElse(null);
        if (own == null) {
            return story.isFound() ? story.outcome().toString() : "not in this journal";
        }
        return own.outcome() == story.outcome()
                ? own.outcome() + " / " + own.reason()
                : story.outcome() + " by the device's journal; the host's says " + own.outcome() + " / " + own.reason();
    }

    /** The host asks about a slow command ten times a second, so a run of questions shows only its first and last. */
    static List<String> timeline(List<Event> events) {
        List<String> lines = new ArrayList<>();
        int next = 0;
        while (next < events.size()) {
            Event event = events.get(next++);
            lines.add(line(event, Steps.of(event).detail()));
            int between = 0;
            while (next + between + 1 < events.size()
                    && areLikeQuestions(event, events.get(next + between))
                    && areLikeQuestions(event, events.get(next + between + 1))) {
                between++;
            }
            if (between > 1) {
                lines.add(line(events.get(next), "Asked " + between + " more times."));
                next += between;
            }
        }
        return lines;
    }

    private static boolean areLikeQuestions(Event one, Event other) {
        return one.step() instanceof Step.Sent first
                && other.step() instanceof Step.Sent second
                && first.request() == Step.Sent.Request.QUERY
                && second.request() == Step.Sent.Request.QUERY
                && first.instance() == second.instance()
                && first.connection().equals(second.connection());
    }

    private static String line(Event event, String detail) {
        return "%s  %-6s  %s".formatted(Text.time(event.time()), Text.lowerCase(event.side()), detail);
    }

    private static void section(List<String> lines, String heading, List<String> items) {
        if (!items.isEmpty()) {
            lines.add("");
            lines.add(heading);
            items.forEach(item -> lines.add("  " + item));
        }
    }

    public Json json(Story story) {
        Conclusions words = new Conclusions(story, new PayloadText(decoder));
        KeyOutcome own = story.own().orElse(null);
        return new Json()
                .put("device", story.name().device())
                .put("key", story.name())
                .put("outcome", story.outcome())
                .put("verdict", verdict(story))
                .put("own", own == null ? null : Outcomes.json(own).put("time", Text.time(own.time())))
                .put("events", story.events().stream().map(Stories::eventJson).toList())
                .put("faults", story.faults())
                .put("contradictions", words.contradictions())
                .put("known", words.known())
                .put("not_known", words.notKnown())
                .put("next_step", story.next())
                .put("next", words.next());
    }

    private static Json eventJson(Event event) {
        Steps.Words words = Steps.of(event);
        return new Json()
                .put("time", Text.time(event.time()))
                .put("side", Text.lowerCase(event.side()))
                .put("sequence", event.sequence())
                .put("kind", Text.lowerCase(words.kind()))
                .put("outcome", words.outcome())
                .put("title", words.title())
                .put("detail", words.detail());
    }
}
