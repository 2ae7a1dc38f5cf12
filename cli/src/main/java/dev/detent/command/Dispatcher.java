package dev.detent.command;

import dev.detent.CommandStream;
import dev.detent.Detent;
import dev.detent.api.Key;
import dev.detent.api.OutcomeHandler;
import dev.detent.api.Reason;
import dev.detent.api.Result;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import org.agrona.collections.Long2ObjectHashMap;
import org.agrona.concurrent.BackoffIdleStrategy;
import org.agrona.concurrent.IdleStrategy;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Submits commands and sees each to its outcome. Outcomes are handed on from within {@code poll}, so the journal counts
 * one as delivered only once it has been printed.
 */
final class Dispatcher {
    /** How long live commands get to finish after a request to stop. */
    private static final long GRACE_NS = TimeUnit.SECONDS.toNanos(1);

    /** While no command is live, this is how late a resolution or a request to stop may be noticed. */
    private static final long LONGEST_SLEEP_NS = TimeUnit.MILLISECONDS.toNanos(50);

    record Policy(Duration deadline, boolean keepGoing, int inFlight) {}

    /** How a run ended: whether every command was submitted, which was the last, and what bad input stopped it. */
    record Ending(
            int status,
            boolean complete,
            long lastLine,
            @Nullable RuntimeException error) {}

    private final Detent detent;
    private final DeviceStreams streams;
    private final Policy policy;
    private final BiConsumer<ParsedCommand, Result> outcomes;
    private final OutcomeHandler news;
    private final Long2ObjectHashMap<ParsedCommand> byTicket = new Long2ObjectHashMap<>();
    private final ExitStatus status = new ExitStatus();
    private final IdleStrategy idle = new BackoffIdleStrategy(10, 10, 1000, 500_000);
    private @Nullable RuntimeException error;
    private long lastLine;
    private volatile long stopAtNs;
    private volatile boolean stopping;

    Dispatcher(
            Detent detent,
            DeviceStreams streams,
            Policy policy,
            BiConsumer<ParsedCommand, Result> outcomes,
            OutcomeHandler news) {
        this.detent = detent;
        this.streams = streams;
        this.policy = policy;
        this.outcomes = outcomes;
        this.news = news;
    }

    /** For any thread. */
    void stop() {
        stopAtNs = detent.nowNs() + GRACE_NS;
        stopping = true;
    }

    Ending run(CommandSource commands) {
        while (!byTicket.isEmpty() || (wantsMore() && !commands.isExhausted())) {
            if (byTicket.isEmpty()) {
                commands.await(LONGEST_SLEEP_NS);
            }
            int work = streams.pollResolutions(news) + submit(commands);
            work += detent.poll(result -> report(byTicket.remove(result.ticket()), result));
            if (stopping && detent.nowNs() - stopAtNs >= 0) {
                byTicket.forEachLong((ticket, command) -> detent.cancel(ticket));
            }
            idle.idle(work);
        }
        return new Ending(status.code(), commands.isExhausted(), lastLine, error);
    }

    private boolean wantsMore() {
        return !stopping && error == null && (policy.keepGoing || status.code() == Subcommand.OK);
    }

    private int submit(CommandSource commands) {
        int count = 0;
        try {
            while (count < policy.inFlight && byTicket.size() < policy.inFlight && wantsMore()) {
                ParsedCommand command = commands.peek();
                if (command == null || !submit(command)) {
                    break;
                }
                commands.remove();
                lastLine = command.line();
                count++;
            }
        } catch (RuntimeException e) {
            // The commands that are live still get their outcomes.
            error = e;
        }
        return count;
    }

    /** Returns false if there is no room yet. */
    private boolean submit(ParsedCommand command) {
        CommandStream stream = streams.of(command);
        Key key = command.key();
        Operations.Action action = command.action();
        long ticket = stream.submit(
                action.operation(),
                key,
                new UnsafeBuffer(action.payload()),
                0,
                action.payload().length,
                detent.nowNs() + policy.deadline.toNanos());
        if (ticket > 0) {
            byTicket.put(ticket, command);
        } else if (Reason.ofRefusal(ticket) == Reason.BUSY) {
            return false;
        } else {
            // A refusal says nothing of the key's earlier attempts. A call does, and with no time it starts nothing.
            report(command, stream.call(action.operation(), key, action.payload(), Duration.ZERO));
        }
        return true;
    }

    private void report(ParsedCommand command, Result result) {
        outcomes.accept(command, result);
        status.add(command.line(), result);
    }
}
