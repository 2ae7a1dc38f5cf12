package dev.detent;

import dev.detent.chronicle.ChronicleStore;
import dev.detent.limits.Limits;
import dev.detent.limits.Names;
import dev.detent.log.JournalException;
import dev.detent.log.JournalStore;
import dev.detent.store.Mailbox;
import dev.detent.store.Store;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * What an operator can do to a host's journal from outside the host's process: record a finding, have a device asked
 * about its keys in doubt, and retire a device. Any thread may call these methods, and each waits for at most about its
 * timeout.
 *
 * <p>If no process has the journal, it is opened for the request and closed again. If a live host has it, the request
 * goes to that host through the journal, so the caller needs the right to write there.
 */
public final class Operator {
    /** After this long untaken, a request is withdrawn and the journal tried again: its owner may have ended. */
    private static final Duration PICK_UP = Duration.ofSeconds(1);

    /** How long past its expiry the answer to a request that was taken may need, for the flush. */
    private static final Duration FLUSH = Duration.ofSeconds(5);

    private Operator() {}

    /**
     * Does what {@link CommandStream#resolve} does, and returns once the finding is flushed. Nothing is recorded after
     * the timeout, even if the journal's owner was stuck and wakes up.
     *
     * @throws IllegalStateException if the finding is refused, or the journal's owner does not answer in time
     * @throws JournalException if the journal cannot be opened
     */
    public static void resolve(Path journal, Finding finding, Duration timeout) {
        resolve(ChronicleStore.at(journal), finding, timeout);
    }

    /** As {@link #resolve(Path, Finding, Duration)}, for a journal anywhere. */
    public static void resolve(JournalStore journal, Finding finding, Duration timeout) {
        ask(Store.of(journal), new OperatorRequest.Resolve(finding), timeout);
    }

    /**
     * Does what {@link Device#reconcile} does, over the connection of the host that has the journal. If there is none,
     * the device is dialled at its address in the journal, with the default link options. Nothing runs, and the
     * application still hears of each settled key as a resolution.
     *
     * @throws IllegalStateException if the journal's owner has not opened the device, or does not answer in time
     * @throws JournalException if the journal cannot be opened
     */
    public static Reconciliation reconcile(Path journal, String device, Duration timeout) {
        return reconcile(ChronicleStore.at(journal), device, timeout);
    }

    /** As {@link #reconcile(Path, String, Duration)}, for a journal anywhere. */
    public static Reconciliation reconcile(JournalStore journal, String device, Duration timeout) {
        Names.check("a device", device);
        return Reconciliation.decode(ask(Store.of(journal), new OperatorRequest.Reconcile(device), timeout));
    }

    /**
     * Does what {@link Device#retire} does, without connecting to the device, and returns once that is flushed.
     *
     * @return how many keys of the device stay in doubt
     * @throws IllegalStateException if the journal has no such device, or its owner does not answer in time
     * @throws JournalException if the journal cannot be opened
     */
    public static int retire(Path journal, String device, Duration timeout) {
        return retire(ChronicleStore.at(journal), device, timeout);
    }

    /** As {@link #retire(Path, String, Duration)}, for a journal anywhere. */
    public static int retire(JournalStore journal, String device, Duration timeout) {
        Names.check("a device", device);
        return Integer.parseInt(ask(Store.of(journal), new OperatorRequest.Retire(device), timeout)
                .strip());
    }

    private static String ask(Store journal, OperatorRequest request, Duration timeout) {
        long endNs = System.nanoTime() + Limits.check("the timeout", timeout);
        do {
            Optional<String> answer = serveDirectly(journal, request, endNs).or(() -> post(journal, request, endNs));
            if (answer.isPresent()) {
                return answer.get();
            }
        } while (System.nanoTime() - endNs < 0);
        throw new IllegalStateException("the process that has " + journal.location()
                + " did not take the request, and nothing was recorded: check that it is a host, and is not stuck");
    }

    /** Returns nothing if another process has the journal. */
    private static Optional<String> serveDirectly(Store journal, OperatorRequest request, long endNs) {
        Duration closedFor = Journals.closedFor(journal);
        try (Detent detent = Journals.openKeepingHistory(journal)) {
            if (request instanceof OperatorRequest.Reconcile reconcile) {
                Optional.ofNullable(detent.devices().get(reconcile.device()))
                        .ifPresent(address -> detent.device(reconcile.device(), address));
            }
            return Optional.of(request.serve(detent.host, closedFor, left(endNs)));
        } catch (JournalException e) {
            if (e.kind() != JournalException.Kind.LOCKED) {
                throw e;
            }
            return Optional.empty();
        }
    }

    /** Returns nothing if the request was not taken, and is gone. */
    private static Optional<String> post(Store journal, OperatorRequest request, long endNs) {
        Mailbox mailbox = FolderMailbox.of(journal).orElse(null);
        if (mailbox == null) {
            throw new IllegalStateException(journal.location() + " is in use, and has no mailbox");
        }
        String id = UUID.randomUUID().toString();
        try {
            mailbox.post(new Mailbox.Request(id, request.encode(), left(endNs)));
            Optional<String> answer = awaitAnswer(mailbox, id, Math.min(PICK_UP.toNanos(), endNs - System.nanoTime()));
            if (answer.isEmpty() && !mailbox.withdraw(id)) {
                answer = awaitAnswer(mailbox, id, left(endNs).plus(FLUSH).toNanos());
                if (answer.isEmpty()) {
                    throw new IllegalStateException("the journal's owner took the request and did not answer. Nothing"
                            + " will be recorded from now on: look in the journal to see whether it already was");
                }
            }
            return answer.map(OperatorRequest::accept);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Optional<String> awaitAnswer(Mailbox mailbox, String id, long forNs) throws IOException {
        Optional<String> answer = Optional.empty();
        for (long startNs = System.nanoTime(); answer.isEmpty() && System.nanoTime() - startNs < forNs; ) {
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(10));
            answer = mailbox.collect(id);
        }
        return answer;
    }

    private static Duration left(long endNs) {
        return Duration.ofNanos(endNs - System.nanoTime());
    }
}
