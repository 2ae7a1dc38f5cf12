package dev.detent.api;

import dev.detent.limits.Limits;
import dev.detent.log.JournalOptions;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A host's limits and policies, made and explained by its {@link Builder}. Immutable, and checked when built. */
public record Settings(
        int liveCommands,
        int liveCommandsPerStream,
        int maxPayload,
        int maxDevices,
        int streamsPerDevice,
        int listedDevices,
        int keysPerStream,
        Duration startWithin,
        Backoff attempts,
        int extraWorkPercent,
        int extraWorkPerSecond,
        int extraWorkBurst,
        Backoff redial,
        Duration stallAfter,
        int stallReconnects,
        @Nullable Remedy deviceReset,
        @Nullable Remedy systemAction,
        @Nullable Duration slowRedial,
        boolean manualRecovery,
        Duration heartbeat,
        Duration silence,
        int driftPpm,
        Duration closeWithin,
        JournalOptions journal) {

    public Settings {
        Limits.check("liveCommands", liveCommands, 1, 1 << 20);
        Limits.check("liveCommandsPerStream", liveCommandsPerStream, 1, 1 << 14);
        Limits.check("maxPayload", maxPayload, 0, Limits.MAX_BYTES);
        Limits.check("maxDevices", maxDevices, 1, 0xFFFF);
        Limits.check("streamsPerDevice", streamsPerDevice, 1, 1024);
        Limits.check("listedDevices", listedDevices, 0, 0xFFFF);
        Limits.check("keysPerStream", keysPerStream, 2, Limits.MAX_KEYS_PER_STREAM);
        Limits.check("startWithin", startWithin);
        Limits.check("extraWorkPercent", extraWorkPercent, 0, 1000);
        Limits.check("extraWorkPerSecond", extraWorkPerSecond, 1, 1_000_000);
        Limits.check("extraWorkBurst", extraWorkBurst, 1, 1_000_000);
        Limits.check("driftPpm", driftPpm, 0, 500_000);
        Limits.check("closeWithin", closeWithin);
        Limits.check("stallAfter", stallAfter);
        Limits.check("stallReconnects", stallReconnects, 0, 1000);
        if (slowRedial != null) {
            Limits.check("slowRedial", slowRedial);
        }
        if (manualRecovery && (deviceReset != null || systemAction != null || slowRedial != null)) {
            throw new IllegalArgumentException(
                    "manual recovery does nothing by itself: drop it, or the reset, system action and slow redial");
        }
        if (Limits.check("heartbeat", heartbeat) >= Limits.check("silence", silence)) {
            throw new IllegalArgumentException("the heartbeat " + heartbeat + " must be below the silence, " + silence);
        }
    }

    public static Settings defaults() {
        return builder().build();
    }

    public static Builder builder() {
        return new Builder();
    }

    /** Starts from the defaults, and is for one thread. Nothing is checked until {@link #build}. */
    public static final class Builder {
        private static final Duration SLOW_REDIAL = Duration.ofSeconds(5);

        private int liveCommands = 4096;
        private int liveCommandsPerStream = 256;
        private int maxPayload = 256;
        private int maxDevices = 16_384;
        private int listedDevices = 256;
        private int streamsPerDevice = 16;
        private int keysPerStream = 1024;
        private Duration startWithin = Duration.ofSeconds(2);
        private Backoff attempts = new Backoff(5, Duration.ofMillis(1), Duration.ofMillis(100));
        private int extraWorkPercent = 50;
        private int extraWorkPerSecond = 2;
        private int extraWorkBurst = 20;
        private Backoff redial = new Backoff(8, Duration.ofMillis(100), Duration.ofSeconds(5));
        private Duration stallAfter = Duration.ofSeconds(5);
        private int stallReconnects = 2;
        private @Nullable Remedy deviceReset;
        private @Nullable Remedy systemAction;
        private @Nullable Duration slowRedial;
        private boolean givesUp;
        private boolean manualRecovery;
        private Duration heartbeat = Duration.ofMillis(500);
        private Duration silence = Duration.ofSeconds(3);
        private int driftPpm = 1000;
        private Duration closeWithin = Duration.ofSeconds(2);
        private JournalOptions journal = JournalOptions.defaults();

        private Builder() {}

        /** How many commands may be accepted and not yet delivered: in all, and in one stream. */
        public Builder liveCommands(int total, int perStream) {
            liveCommands = total;
            liveCommandsPerStream = perStream;
            return this;
        }

        /** The longest payload that may be submitted. A device has a limit of its own. */
        public Builder maxPayload(int bytes) {
            maxPayload = bytes;
            return this;
        }

        /** How many devices there may be, not counting retired ones, and how many streams each may ever have. */
        public Builder devices(int most, int streamsEach) {
            maxDevices = most;
            streamsPerDevice = streamsEach;
            return this;
        }

        /** How many devices have metrics of their own. If there are more, those in trouble are chosen. */
        public Builder listedDevices(int most) {
            listedDevices = most;
            return this;
        }

        /** How many keys a stream remembers. At most half of them can be live at once. */
        public Builder keysPerStream(int keys) {
            keysPerStream = keys;
            return this;
        }

        /** How long after submission a command may still start, if its deadline allows. */
        public Builder startWithin(Duration duration) {
            startWithin = duration;
            return this;
        }

        /** How often one submission may be sent, and the bounds on waiting for an answer before asking. */
        public Builder attempts(Backoff backoff) {
            attempts = backoff;
            return this;
        }

        /** How many of the host's questions to one device may go unanswered: a share of finished work, and a trickle. */
        public Builder extraWork(int percentOfFinished, int perSecond, int burst) {
            extraWorkPercent = percentOfFinished;
            extraWorkPerSecond = perSecond;
            extraWorkBurst = burst;
            return this;
        }

        /** How often to connect without a command finishing before recovery goes on to its next level. */
        public Builder redial(Backoff backoff) {
            redial = backoff;
            return this;
        }

        /**
         * How long work may stay overdue before that is a stall, and how often a connection on which nothing finishes is
         * replaced before recovery goes on to its next level.
         */
        public Builder stall(Duration after, int reconnects) {
            stallAfter = after;
            stallReconnects = reconnects;
            return this;
        }

        /** What to do to one device when reconnecting has not helped. Each device has its own budget. */
        public Builder deviceReset(Remedy remedy) {
            deviceReset = remedy;
            return this;
        }

        /** What to do when resets have not helped. All devices share one budget, and one run of the action. */
        public Builder systemAction(Remedy remedy) {
            systemAction = remedy;
            return this;
        }

        /** When every budget is spent the device is AWAY, and is dialled at this interval while there is work. */
        public Builder slowRedial(Duration interval) {
            slowRedial = interval;
            return this;
        }

        /** When every budget is spent the device is FAILED instead of AWAY, and refuses commands until {@code recover()}. */
        public Builder giveUp() {
            givesUp = true;
            return this;
        }

        /** A connection that is lost or not made leaves the device FAILED, and a stall is only reported. */
        public Builder manualRecovery() {
            manualRecovery = true;
            return this;
        }

        /** How often a quiet connection is pinged, and how long it may stay silent before it is replaced. */
        public Builder heartbeat(Duration interval, Duration longestSilence) {
            heartbeat = interval;
            silence = longestSilence;
            return this;
        }

        /** How much slower than the host's a device's clock may run, in parts per million. */
        public Builder driftPpm(int ppm) {
            driftPpm = ppm;
            return this;
        }

        /** How long {@code close()} lets live commands finish. */
        public Builder closeWithin(Duration duration) {
            closeWithin = duration;
            return this;
        }

        /** What the journal survives, and how much history it keeps. */
        public Builder journal(JournalOptions options) {
            journal = options;
            return this;
        }

        /**
         * Throws {@link IllegalArgumentException} for a setting that is out of range, or two that contradict each
         * other.
         */
        public Settings build() {
            if (givesUp && slowRedial != null) {
                throw new IllegalArgumentException("recovery cannot both give up and redial slowly: drop one of them");
            }
            boolean usualRedial = slowRedial == null && !givesUp && !manualRecovery;
            return new Settings(
                    liveCommands,
                    liveCommandsPerStream,
                    maxPayload,
                    maxDevices,
                    streamsPerDevice,
                    listedDevices,
                    keysPerStream,
                    startWithin,
                    attempts,
                    extraWorkPercent,
                    extraWorkPerSecond,
                    extraWorkBurst,
                    redial,
                    stallAfter,
                    stallReconnects,
                    deviceReset,
                    systemAction,
                    usualRedial ? SLOW_REDIAL : slowRedial,
                    manualRecovery,
                    heartbeat,
                    silence,
                    driftPpm,
                    closeWithin,
                    journal);
        }
    }
}
