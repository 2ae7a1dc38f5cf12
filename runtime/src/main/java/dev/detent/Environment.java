package dev.detent;

import dev.detent.log.JournalWork;
import java.security.SecureRandom;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.agrona.concurrent.EpochNanoClock;
import org.agrona.concurrent.NanoClock;
import org.agrona.concurrent.SystemEpochNanoClock;

/**
 * All that a host or device takes from the machine, apart from its links and its store. A simulation replaces it.
 *
 * @param clock monotonic; deadlines are on it
 * @param wallClock only stamps the journal
 * @param random supplies instance, boot and store ids, which must not repeat
 * @param background is given the journal once it is open, and sees to it that its background work gets done
 */
public record Environment(
        NanoClock clock, EpochNanoClock wallClock, LongSupplier random, Consumer<JournalWork> background) {
    public static Environment system() {
        return new Environment(
                System::nanoTime, new SystemEpochNanoClock(), new SecureRandom()::nextLong, JournalWork::startThreads);
    }
}
