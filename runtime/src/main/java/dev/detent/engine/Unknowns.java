package dev.detent.engine;

import dev.detent.api.Key;
import dev.detent.api.KeyKind;
import dev.detent.api.Operation;
import dev.detent.api.Outcome;
import dev.detent.api.Reason;
import dev.detent.api.Result;
import dev.detent.ledger.HostKey;
import dev.detent.ledger.IndexedKey;
import dev.detent.monitor.TurnClock;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What applications and operators can ask and say about keys. None of this is on the hot path. */
public final class Unknowns {
    /** A resolution or redelivery on its way to the application. It must be {@linkplain #release released}. */
    public record News(Result result, StreamSession stream, HostKey key, long version) {}

    private final HostJournal journal;
    private final TurnClock clock;

    /** Until then a request of an earlier process may start, though the journal has lost its intent. */
    private final long lostIntentsQuietAtNs;

    private final Directory directory;
    private final OperationTable operations;
    private final LeaseWatch lease;

    Unknowns(EngineContext context, Directory directory, OperationTable operations, LeaseWatch lease) {
        this.directory = directory;
        this.operations = operations;
        this.lease = lease;
        journal = context.journal();
        clock = context.clock();
        lostIntentsQuietAtNs = clock.nowNs() + context.settings().startWithin().toNanos();
    }

    /** Begins the search that must be {@linkplain #isDone done} before a text key can be spoken of. */
    public KeySearch search(StreamSession stream, Key id) {
        return stream.keys().search(id);
    }

    /** Throws if the index cannot answer. */
    public boolean isDone(KeySearch search) {
        Reason obstacle = journal.obstacle();
        if (!search.isDone() && obstacle != null && obstacle != Reason.BUSY && obstacle != Reason.JOURNAL_FULL) {
            throw new IllegalStateException("the key cannot be looked up: " + journal.trouble());
        }
        return search.isDone();
    }

    /** Empty if this journal has never seen the key. */
    public Optional<Result> lookup(StreamSession stream, Key id, @Nullable KeySearch search) {
        Optional<Result> known = lookupInJournal(stream, id, search);
        if (known.filter(result -> result.outcome() != Outcome.NOT_EXECUTED).isPresent()) {
            return known;
        }
        Command report = report(stream, "unknown", id);
        if (!journal.holdsLease()) {
            report.conclude(Outcome.UNKNOWN, journal.whyNoLease(), 0);
        } else if (stream.keys().isUnnumbered(id)) {
            report.concludeAsInFlight();
        } else {
            return known;
        }
        return Optional.of(report.copy());
    }

    private Optional<Result> lookupInJournal(StreamSession stream, Key id, @Nullable KeySearch search) {
        checkKind(stream, id);
        KeyTable keys = stream.keys();
        HostKey key = findInWindow(stream, id);
        if (key == null && id.kind() == KeyKind.TIMED) {
            key = keys.findByText(id.high(), id.low());
        }
        if (key != null) {
            return Optional.of(describe(stream, key));
        }
        if (keys.isPast(id)) {
            Command report = report(stream, "unknown", id);
            report.concludeAsForgotten();
            return Optional.of(report.copy());
        }
        return Optional.ofNullable(findOutsideWindow(stream, id, search))
                .map(known -> describe(stream, known.key(), known.operation(), known.state()));
    }

    private static @Nullable HostKey findInWindow(StreamSession stream, Key id) {
        return id.kind() == KeyKind.TEXT
                ? stream.stream().findText(id)
                : stream.keys().find(id.high(), id.low());
    }

    private @Nullable IndexedKey findOutsideWindow(StreamSession stream, Key id, @Nullable KeySearch search) {
        IndexedKey indexed = search == null ? null : search.result();
        boolean mayBeOutdated = indexed == null || indexed.state().outcome() == Outcome.NOT_EXECUTED;
        return mayBeOutdated && journal.gaps().in(stream.stream()) ? IndexedKey.hiddenByGap(id) : indexed;
    }

    /** The truth about a submission that was refused: the refusal says nothing of the key's earlier attempts (P3). */
    public Result describeRefused(StreamSession stream, Command command, Reason refusal, @Nullable KeySearch search) {
        operations.identify(command);
        command.setSearch(search);
        stream.describeRefused(command, refusal);
        lease.withholdNotExecuted(command);
        return command.copy();
    }

    public List<Result> list() {
        List<Result> unknowns = new ArrayList<>();
        for (StreamSession stream : directory.streams()) {
            KeyTable keys = stream.keys();
            for (int i = 0; i < keys.size(); i++) {
                if (keys.at(i).listed()) {
                    unknowns.add(describe(stream, keys.at(i)));
                }
            }
        }
        return unknowns;
    }

    /** The news of one stream, or of all. */
    public List<News> takeNews(@Nullable StreamSession only) {
        if (!journal.holdsLease()) {
            // It keeps, for this host or its successor.
            return List.of();
        }
        List<News> news = new ArrayList<>();
        for (StreamSession stream : only == null ? directory.streams() : List.of(only)) {
            for (HostKey key : stream.keys().takeNews()) {
                news.add(new News(describe(stream, key), stream, key, key.version()));
            }
        }
        return news;
    }

    /** Whether its key has had neither a submission nor later news since it was taken. */
    public boolean isCurrent(News news) {
        return news.key.version() == news.version && !news.stream.keys().isUnnumbered(news.key.textKey());
    }

    public void release(News news, boolean taken) {
        news.stream.keys().onNewsReturned(news.key, news.version, taken);
    }

    /**
     * Records an operator's finding (R10). Returns 0 if it did, or else how long it is until no request for the key
     * can start any more, so that "not executed" can be accepted.
     */
    public long resolve(StreamSession stream, Key id, @Nullable KeySearch search, Outcome finding, String note) {
        checkKind(stream, id);
        HostKey inWindow = findInWindow(stream, id);
        IndexedKey outside = inWindow == null && search != null ? findOutsideWindow(stream, id, search) : null;
        HostKey key = outside == null ? inWindow : outside.state();
        String name = stream.stream().name() + ":" + id;
        if (finding == Outcome.UNKNOWN) {
            throw new IllegalArgumentException("a finding is EXECUTED or NOT_EXECUTED");
        }
        if (key == null || !(key.listed() || key.reason() == Reason.JOURNAL_GAP || KeyTable.isUnknownOnlyByGap(key))) {
            throw new IllegalStateException(name + " is not in doubt, so there is nothing to resolve: "
                    + (key == null ? "the journal has no record of it" : "it is " + describeBriefly(key)));
        }
        if (key.isLive()) {
            throw new IllegalStateException(name + " has a live submission: wait for its outcome");
        }
        if (!journal.hasRoom()) {
            throw new IllegalStateException("the finding cannot be recorded: " + journal.trouble());
        }
        long quietAtNs =
                journal.gaps().wasInJournal() ? Math.max(key.quietAtNs(), lostIntentsQuietAtNs) : key.quietAtNs();
        if (finding == Outcome.NOT_EXECUTED && quietAtNs > clock.nowNs()) {
            return quietAtNs - clock.nowNs();
        }
        stream.keys().recordFinding(outside == null ? key : restore(stream, outside), finding, note);
        return 0;
    }

    private HostKey restore(StreamSession stream, IndexedKey indexed) {
        stream.declareText();
        Command subject = report(stream, indexed.operation(), indexed.key());
        operations.identify(subject);
        return stream.keys().restore(indexed, Math.max(0, subject.operationIndex()));
    }

    /** Makes a stream that has had no key one of text keys. */
    public void declareText(StreamSession stream) {
        stream.declareText();
    }

    public void askAboutEverything(DeviceSession device) {
        device.askAboutEverything();
    }

    /** Whether there is more to ask the device. */
    public boolean isAsking(DeviceSession device) {
        return device.streams().stream().anyMatch(StreamSession::isAsking);
    }

    public boolean hasGap() {
        return journal.gaps().any();
    }

    public void acknowledgeGap() {
        journal.gaps().acknowledge();
        directory.streams().forEach(StreamSession::onGapAcknowledged);
    }

    /** Starts to flush all that is written so far, and returns the sequence to wait for. */
    public long flush() {
        return journal.flush();
    }

    /** Whether the sequence is flushed. Throws if it cannot be. */
    public boolean isFlushed(long sequence) {
        boolean flushed = journal.awaitFlush(sequence);
        if (!flushed && !journal.hasRoom()) {
            throw new IllegalStateException("it is in force, but may not outlast a restart: " + journal.trouble());
        }
        return flushed;
    }

    private static void checkKind(StreamSession stream, Key id) {
        KeyKind kind = stream.stream().keyKind();
        if (id.kind() == KeyKind.NONE || (kind != KeyKind.NONE && kind != id.kind())) {
            throw new IllegalArgumentException(
                    "stream '" + stream.stream().name() + "' has " + kind + " keys, and " + id + " is " + id.kind());
        }
    }

    private static String describeBriefly(HostKey key) {
        return key.outcome() == null
                ? "still in progress, so wait for its outcome"
                : key.outcome() + " (" + key.reason() + ")";
    }

    private Result describe(StreamSession stream, HostKey key) {
        return describe(
                stream,
                stream.stream().keyOf(key),
                journal.ledger().operations().get(key.operation()),
                key);
    }

    private static Result describe(StreamSession stream, Key id, String operation, HostKey key) {
        Command report = report(stream, operation, id);
        report.concludeAs(key);
        return report.copy();
    }

    private static Command report(StreamSession stream, String operation, Key id) {
        Command report = Command.detached();
        report.prepare(stream.stream(), Operation.once(operation), 0, 0);
        report.setKey(id);
        return report;
    }
}
