package dev.detent.latency;

import java.io.IOException;
import java.io.Serializable;
import java.security.GeneralSecurityException;
import java.util.function.LongConsumer;

/** One way to put a host and a device together, and to call them. */
public record Setup(Tuning tuning, LinkKind link, Api api, Trouble trouble, Opening opening, int streams)
        implements Exchange.Factory {
    public static final Setup FAST_SHM = of(Tuning.FAST, LinkKind.SHM);
    public static final Setup FAST_TCP = of(Tuning.FAST, LinkKind.TCP);
    public static final Setup DEFAULTS_TCP = of(Tuning.DEFAULTS, LinkKind.TCP);

    public enum Api {
        SUBMIT,
        CALL,
        FUTURES
    }

    public enum Opening {
        PLAIN,
        /** With the host's own warm-up. */
        WARMED,
        /** With small segments, of which few are kept. */
        SHORT_HISTORY,
        /** With the plan's number of text keys in the host's index. Commands then have text keys too. */
        STOCKED,
        /** With the host's journal in the {@link Database}. */
        IN_DATABASE
    }

    /** The chance of each mishap for a frame, in either direction. */
    public record Trouble(double loss, double duplicate, double disconnect) implements Serializable {
        static final Trouble NONE = new Trouble(0, 0, 0);
    }

    public static Setup of(Tuning tuning, LinkKind link) {
        return new Setup(tuning, link, Api.SUBMIT, Trouble.NONE, Opening.PLAIN, 1);
    }

    public Setup with(Api other) {
        return new Setup(tuning, link, other, trouble, opening, streams);
    }

    public Setup with(Trouble other) {
        return new Setup(tuning, link, api, other, opening, streams);
    }

    public Setup with(Opening other) {
        return new Setup(tuning, link, api, trouble, other, streams);
    }

    /** A caller that submits takes them in turn. The count is a power of two, which saves it a division. */
    public Setup withStreams(int count) {
        if (Integer.bitCount(count) != 1) {
            throw new IllegalArgumentException(count + " is not a power of two");
        }
        return new Setup(tuning, link, api, trouble, opening, count);
    }

    boolean hasTextKeys() {
        return opening == Opening.STOCKED;
    }

    boolean isFaulty() {
        return !trouble.equals(Trouble.NONE);
    }

    @Override
    public Exchange start(Plan plan, LongConsumer answered) throws IOException, GeneralSecurityException {
        return DetentExchange.on(new Rig(this, plan), answered);
    }
}
