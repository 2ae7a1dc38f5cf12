package dev.detent;

import dev.detent.client.Host;
import dev.detent.engine.Engine;
import dev.detent.engine.KeySearch;
import dev.detent.engine.StreamSession;
import dev.detent.limits.Limits;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Records findings in a running host, from a thread that is not the engine's.
 *
 * <p>"Not executed" is refused while a request for the key could still start it. Waiting for that to pass would not do:
 * the command might run meanwhile, after the finding was made.
 */
final class Resolver {
    private final Host host;
    private final long closedForNs;

    Resolver(Host host) {
        this(host, Duration.ZERO);
    }

    /**
     * A restarted engine trusts no wall clock, and counts each request's time to start afresh. That wait is sat out if
     * the journal was closed for longer: the finding was then made after it, and only the proof is late.
     *
     * @param closedFor must not come from the wall clock, which may have been set forward
     */
    Resolver(Host host, Duration closedFor) {
        this.host = host;
        closedForNs = closedFor.isNegative() ? 0 : closedFor.toNanos();
    }

    void record(Finding finding) {
        record(finding, Limits.MAX_DURATION);
    }

    /** The engine itself checks the time, so one that was stuck does not record the finding once it wakes. */
    void record(Finding finding, Duration within) {
        long endNs = CommandStream.deadline(host, within);
        StreamSession session = host.query(engine -> streamOf(engine, finding));
        KeySearch search = host.submitter(session).search(finding.key());
        host.await(engine -> tryToRecord(engine, session, finding, search, endNs - host.nowNs()));
        host.runDurably(engine -> {});
    }

    private static StreamSession streamOf(Engine engine, Finding finding) {
        StreamSession session = engine.directory().findStream(finding.device(), finding.stream());
        if (session == null) {
            throw new IllegalStateException("the journal has no stream '" + finding.stream() + "' on a device named '"
                    + finding.device() + "'");
        }
        return session;
    }

    private boolean tryToRecord(
            Engine engine, StreamSession session, Finding finding, @Nullable KeySearch search, long leftNs) {
        if (leftNs <= 0) {
            throw new IllegalStateException("the time ran out, and the finding was not recorded: try again");
        }
        long waitNs = engine.unknowns().resolve(session, finding.key(), search, finding.outcome(), finding.note());
        long seconds = Duration.ofNanos(waitNs).toSeconds() + 1;
        String name = finding.stream() + ":" + finding.key();
        if (waitNs > closedForNs) {
            throw new IllegalStateException("a request for " + name + " could still start it, so nothing was recorded:"
                    + " look at the device again in " + seconds + " s, and resolve it by what you see then");
        }
        if (waitNs > leftNs) {
            throw new IllegalStateException("it takes " + seconds + " s to be sure that no request for " + name
                    + " can still start it, so nothing was recorded: wait for longer");
        }
        return waitNs == 0;
    }
}
