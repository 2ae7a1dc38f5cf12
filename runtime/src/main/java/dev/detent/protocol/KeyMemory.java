package dev.detent.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.detent.chronicle.Machine;
import dev.detent.ledger.HostKey;
import dev.detent.monitor.TurnClock;
import java.time.Duration;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.UUID;

/**
 * The time for which a device remembers keys, during which a ONCE command in doubt may be sent again.
 *
 * <p>A key's memory id is a stamp that says when it was first sent, so the journal carries that across a restart. The
 * wall clock may jump, so the time is the monotonic clock's. That can be compared only within one boot of the machine,
 * and only if the machine has not been suspended, which shows as a change in the wall clock's lead. So a stamp also has a
 * hash of the boot, that lead and the device. If any has changed, the key's age is unknown and it is not sent again.
 *
 * <pre>
 * bit 62   always set, so that no stamp is one of the special ids
 * 34 - 61  the hash
 *  0 - 33  the time, in ticks
 * </pre>
 */
public final class KeyMemory {
    private static final int TICK_SHIFT = 24;
    private static final int TIME_BITS = 34;
    private static final long TIME_MASK = (1L << TIME_BITS) - 1;
    private static final long STAMP_BIT = 1L << 62;

    /** The lead is compared in steps of 67 ms, and may be one step off. */
    private static final int LEAD_SHIFT = 26;

    private static final long LONGEST_STAMP_LIFE_NS = 60_000_000_000L;

    /** Where one boot cannot be told from the next, this process stands for it. */
    private static final String BOOT = Optional.of(Machine.uptime().boot())
            .filter(known -> !known.isEmpty())
            .orElseGet(() -> UUID.randomUUID().toString());

    private final TurnClock clock;
    private final long owner;
    private final long usableNs;
    private final long stampLifeNs;
    private long stamp = HostKey.UNRECORDED;
    private long stampedNs;

    KeyMemory(TurnClock clock, String device, Duration remembered) {
        this.clock = clock;
        owner = UUID.nameUUIDFromBytes((BOOT + " " + device).getBytes(UTF_8)).getLeastSignificantBits();
        // The last tenth is for the repeat's way to the device.
        usableNs = remembered.toNanos() / 10 * 9 - (2L << LEAD_SHIFT);
        stampLifeNs = Math.min(remembered.toNanos() / 16, LONGEST_STAMP_LIFE_NS);
    }

    /**
     * The stamp for a key that is about to be sent. One stamp serves for a while, because changing a key's stamp costs a
     * flush.
     */
    long stamp() {
        long nowNs = clock.nowNs();
        if (nowNs - stampedNs > stampLifeNs || !isComparable(stamp)) {
            stampedNs = nowNs;
            stamp = hashAt(lead()) | ((nowNs >> TICK_SHIFT) & TIME_MASK);
        }
        return stamp;
    }

    /** Until when the key may be sent. */
    long endNs(HostKey key) {
        if (!isComparable(key.memoryId())) {
            return Long.MIN_VALUE;
        }
        long nowTicks = clock.nowNs() >> TICK_SHIFT;
        long ageTicks = (nowTicks - key.memoryId()) & TIME_MASK;
        return ((nowTicks - ageTicks) << TICK_SHIFT) + usableNs;
    }

    boolean covers(HostKey key) {
        return clock.nowNs() < endNs(key);
    }

    private boolean isComparable(long memoryId) {
        long hash = memoryId & ~TIME_MASK;
        long lead = lead();
        return hash == hashAt(lead) || hash == hashAt(lead - 1) || hash == hashAt(lead + 1);
    }

    private long lead() {
        return clock.wallLeadNs() >> LEAD_SHIFT;
    }

    private long hashAt(long lead) {
        return STAMP_BIT | (new SplittableRandom(owner + lead).nextLong() & (STAMP_BIT - 1) & ~TIME_MASK);
    }
}
