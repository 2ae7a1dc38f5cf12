package dev.detent.monitor;

import dev.detent.api.DeviceState;
import dev.detent.counters.MetricNames;
import dev.detent.health.Health;
import dev.detent.health.Stage;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** Logs the states and stalls that differ from the last sample, in a limited number of lines. The journal has them all. */
final class ChangeLog {
    static final String LOGGER = "dev.detent.health";
    static final int LINES = 10;
    static final long PERIOD_NS = TimeUnit.SECONDS.toNanos(10);

    /** Takes one line. */
    @FunctionalInterface
    interface Sink {
        void log(Level level, String line);
    }

    private final Sink sink;
    private final List<DeviceState> states = new ArrayList<>();
    private int next;
    private long periodEndNs = Long.MIN_VALUE;
    private int lines;

    ChangeLog(Sink sink) {
        this.sink = sink;
    }

    void review(List<DeviceVitals> devices, Board board, long stallAfterNs, long nowNs) {
        if (nowNs >= periodEndNs) {
            if (lines > LINES) {
                sink.log(Level.WARNING, (lines - LINES) + " more changes were not logged: see detent stat");
            }
            periodEndNs = nowNs + PERIOD_NS;
            lines = 0;
        }
        for (int left = Math.min(devices.size(), StreamSource.DEVICES_PER_SAMPLE); left > 0; left--) {
            next %= devices.size();
            review(devices.get(next), next);
            next++;
        }
        for (int i = 0; i < board.waits.size(); i++) {
            Board.Wait wait = board.waits.get(i);
            boolean isStalled = wait.stage != Stage.RECOVERY && wait.stage.exceeds(wait.lengthNs, stallAfterNs);
            if (isStalled && !wait.logged) {
                log(
                        Level.WARNING,
                        new Health(Map.of(wait.metric, wait.lengthNs))
                                .stalls(Duration.ZERO)
                                .get(0)
                                .toString());
            } else if (!isStalled && wait.logged) {
                log(Level.INFO, "no longer " + wait.metric.toString().replace(MetricNames.STALLED, "stalled:"));
            }
            wait.logged = isStalled;
        }
    }

    private void review(DeviceVitals device, int index) {
        if (index == states.size()) {
            states.add(DeviceState.DISCONNECTED);
        }
        DeviceState state = device.state.get();
        DeviceState before = states.set(index, state);
        if (state != before) {
            String trouble = device.trouble.get();
            log(
                    levelOf(before, state),
                    "device " + device.name + " is " + state + (trouble.isEmpty() ? "" : ": " + trouble));
        }
    }

    private static Level levelOf(DeviceState before, DeviceState state) {
        return switch (state) {
            case CONNECTED -> before == DeviceState.DISCONNECTED ? Level.DEBUG : Level.INFO;
            case DISCONNECTED, HALTING, HALTED, RETIRED -> Level.INFO;
            case STALLED, RESETTING, SYSTEM_RECOVERY, AWAY, FAILED -> Level.WARNING;
        };
    }

    void log(Level level, String line) {
        if (level == Level.DEBUG || lines++ < LINES) {
            sink.log(level, line);
        }
    }
}
