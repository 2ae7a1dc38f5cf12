package dev.detent;

import dev.detent.client.AgentThread;
import dev.detent.client.Host;
import dev.detent.store.Mailbox;
import dev.detent.store.Mailbox.Request;
import dev.detent.store.StoreAwayException;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.agrona.concurrent.SleepingIdleStrategy;

/**
 * Serves what an {@link Operator} leaves in the mailbox of a running host's journal, each request on a thread of its
 * own.
 */
final class OperatorService implements AutoCloseable {
    private static final Duration ROUND = Duration.ofMillis(100);
    private static final Duration LAST_ANSWERS = Duration.ofSeconds(5);

    private final Host host;
    private final Mailbox mailbox;
    private final ExecutorService servers = Executors.newCachedThreadPool(task -> {
        Thread server = new Thread(task, "detent-operator");
        server.setDaemon(true);
        return server;
    });
    private final AgentThread thread;

    OperatorService(Host host, Mailbox mailbox) {
        this.host = host;
        this.mailbox = mailbox;
        thread = new AgentThread("detent-mailbox", true, this::look, new SleepingIdleStrategy(ROUND.toNanos()));
    }

    static void warn(Exception cause) {
        System.getLogger("dev.detent").log(Level.WARNING, "cannot serve an operator's request: " + cause);
    }

    private int look() {
        try {
            List<Request> requests = mailbox.take();
            long takenNs = System.nanoTime();
            for (int i = 0; i < requests.size(); i++) {
                Request request = requests.get(i);
                // A reconciliation lasts as long as its device is silent, and findings must not wait for that.
                servers.execute(() -> serve(request, takenNs));
            }
        } catch (StoreAwayException shownByTheJournal) {
            // The next round tries again.
        } catch (IOException e) {
            warn(e);
        }
        return 0;
    }

    private void serve(Request request, long takenNs) {
        try {
            Duration left = request.left().minusNanos(System.nanoTime() - takenNs);
            mailbox.answer(request.id(), OperatorRequest.answer(host, request.text(), left));
        } catch (IOException e) {
            warn(e);
        }
    }

    /** Close the host first: that ends a request which is waiting for it. */
    @Override
    public void close() {
        thread.stop(0);
        servers.shutdown();
        try {
            servers.awaitTermination(LAST_ANSWERS.toMillis(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
