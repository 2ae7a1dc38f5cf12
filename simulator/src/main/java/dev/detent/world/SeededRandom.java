package dev.detent.world;

import java.util.List;
import java.util.SplittableRandom;

/** Random choices that a seed decides. They rest only on {@code nextLong}, because JDKs differ in how they derive bounded numbers. */
public final class SeededRandom {
    private final SplittableRandom generator;

    public SeededRandom(long seed) {
        generator = new SplittableRandom(seed);
    }

    public long next() {
        return generator.nextLong();
    }

    public int below(int bound) {
        return (int) between(0, bound - 1L);
    }

    /** Both ends are included. */
    public long between(long least, long most) {
        return least + (next() >>> 1) % (most - least + 1);
    }

    /** Like {@link #between}, with each doubling of a positive {@code least} about as likely as the next. */
    public long spread(long least, long most) {
        int doublings = Long.numberOfLeadingZeros(least) - Long.numberOfLeadingZeros(most);
        long top = Math.max(least, most >> below(doublings + 1));
        return between(Math.max(least, top / 2), top);
    }

    public boolean chance(double probability) {
        return probability > 0 && (next() >>> 11) * 0x1p-53 < probability;
    }

    public int oneOf(int... choices) {
        return choices[below(choices.length)];
    }

    public <T> T oneOf(List<T> choices) {
        return choices.get(below(choices.size()));
    }
}
