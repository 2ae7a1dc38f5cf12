package dev.detent.world;

import java.util.List;
import java.util.regex.Pattern;

/** The part of a trace that a person reads first. */
public final class TraceExcerpt {
    private static final int LINES = 30;
    private static final Pattern MILESTONE = Pattern.compile(" ends by |(STORE|JOURNAL)_LOST");

    private TraceExcerpt() {}

    /** The last lines that name the subject, with the crashes between them. An empty subject is in every line. */
    public static List<String> about(String subject, List<String> trace) {
        Pattern name = Pattern.compile(subject.isEmpty() ? "" : " " + Pattern.quote(subject) + "(?![\\w.])");
        int first = 0;
        int end = trace.size();
        while (first < end && !name.matcher(trace.get(first)).find()) {
            first++;
        }
        while (end > first && !name.matcher(trace.get(end - 1)).find()) {
            end--;
        }
        List<String> lines = trace.subList(first, end).stream()
                .filter(line ->
                        name.matcher(line).find() || MILESTONE.matcher(line).find())
                .toList();
        return lines.subList(Math.max(0, lines.size() - LINES), lines.size());
    }
}
