package dev.detent.monitor;

import dev.detent.api.DeviceState;
import dev.detent.counters.MetricNames;
import dev.detent.health.Stage;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** One device and its streams, as the monitor last saw them. */
@SuppressWarnings("EnumOrdinal") // The file's version changes with the order of the states.
final class DeviceView {
    private static final class StreamView {
        final StallTimer taken = new StallTimer();
        final StallTimer windowFull = new StallTimer();
        boolean listed;
    }

    private final DeviceVitals device;
    private final StallTimer inState = new StallTimer();
    private final StallTimer impostor = new StallTimer();
    private final List<StreamView> streams = new ArrayList<>();
    private DeviceState state = DeviceState.DISCONNECTED;
    private long inStateNs;
    private long unknowns;
    private boolean waits;
    private boolean listed;

    DeviceView(DeviceVitals device) {
        this.device = device;
    }

    String name() {
        return device.name;
    }

    DeviceState state() {
        return state;
    }

    long unknowns() {
        return unknowns;
    }

    /** Whether it has metrics of its own. */
    boolean isListed() {
        return listed;
    }

    /** Whether any of its work is kept waiting. */
    boolean waits() {
        return waits;
    }

    /** Whether it needs attention. Merely being disconnected does not count. */
    boolean isTroubled() {
        return waits || unknowns > 0 || (state != DeviceState.CONNECTED && state != DeviceState.DISCONNECTED);
    }

    /** @param idleAfterNs when an application that has stopped trying is taken to be idle */
    void sample(Board board, long idleAfterNs, long nowNs) {
        state = device.state.get();
        inStateNs = inState.sample(state.ordinal(), true, nowNs);
        waits = false;
        unknowns = 0;
        boolean hasWork = false;
        for (int i = 0; i < device.streams.size(); i++) {
            if (i == streams.size()) {
                streams.add(new StreamView());
            }
            hasWork |= sample(board, device.streams.get(i), streams.get(i), idleAfterNs, nowNs);
        }
        if (state == DeviceState.FAILED) {
            report(board, Stage.RECOVERY, "", "", Math.max(1, inStateNs));
        }
        String other = device.impostor.get();
        report(board, Stage.IDENTITY, "", other, lasted(impostor, !other.isEmpty(), nowNs));
        if (!device.dialsIn) {
            report(board, Stage.CONNECTION, "", "", device.unreachable.currentLengthNs(hasWork, idleAfterNs, nowNs));
        }
    }

    /** Returns whether the stream has live commands. */
    private boolean sample(Board board, StreamVitals stream, StreamView view, long idleAfterNs, long nowNs) {
        unknowns += stream.unknowns.get();
        report(board, Stage.OWNERSHIP, stream.name, "", lasted(view.taken, stream.taken, nowNs));
        report(board, Stage.WINDOW, stream.name, "", lasted(view.windowFull, stream.windowFull, nowNs));
        boolean live = stream.live() > 0;
        long overdueNs = stream.overdue.currentLengthNs(live, idleAfterNs, nowNs);
        report(board, Stage.OPERATION, stream.name, stream.overdueOperation, overdueNs);
        return live;
    }

    private void report(Board board, Stage stage, String stream, String operation, long lengthNs) {
        if (lengthNs > 0 && state != DeviceState.RETIRED) {
            waits = true;
            board.waiting(stage, device.name, stream, operation, lengthNs);
        }
    }

    /** How long a condition has held, which is above 0 as soon as it does. */
    private static long lasted(StallTimer since, boolean holds, long nowNs) {
        long lengthNs = since.sample(0, holds, nowNs);
        return holds ? Math.max(1, lengthNs) : 0;
    }

    /** Adds those of its metrics that the board lacks. */
    void list(Board board) {
        if (!listed) {
            listed = true;
            Map<String, String> tags = Map.of("device", device.name);
            board.gauge(MetricNames.STATE, tags, () -> device.state.get().ordinal());
            board.gauge("device_in_state_ns", tags, () -> inStateNs);
        }
        for (int i = 0; i < streams.size(); i++) {
            StreamVitals stream = device.streams.get(i);
            // A stream's metrics take about 3 KB here and in the file, so one that was never used has none.
            if (!streams.get(i).listed && (stream.accepted.get() > 0 || stream.unknowns.get() > 0)) {
                streams.get(i).listed = true;
                Map<String, String> tags = Map.of("device", device.name, "stream", stream.name);
                board.gauge("stream_live", tags, stream::live);
                board.counter("stream_finished", tags, stream.finished::get);
                board.counter("stream_unfinished", tags, stream.unfinished::get);
                board.gauge("stream_unknowns", tags, stream.unknowns::get);
            }
        }
    }

    /** The caller takes its metrics off the board. */
    void unlist() {
        listed = false;
        streams.forEach(stream -> stream.listed = false);
    }
}
