package dev.detent.monitor;

import dev.detent.api.DeviceState;
import dev.detent.api.Reason;
import dev.detent.counters.MetricNames;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/**
 * What a host shows of its devices and streams, and of the reasons that commands were refused or failed for. All devices
 * are counted by their state. A bounded number are also listed, with metrics of their own: all of a few, and in a fleet
 * those in trouble.
 */
@SuppressWarnings("EnumOrdinal") // The index never leaves this class.
public final class StreamSource implements Board.Source {
    /** Devices that are not listed and keep no work waiting take turns, this many in each sample. */
    static final int DEVICES_PER_SAMPLE = 500;

    private static final Reason[] REASONS = Reason.values();

    /** Taking metrics off replaces the counters file, so those of devices that have recovered stay for a while. */
    private static final long TIDY_NS = TimeUnit.SECONDS.toNanos(5);

    private final Counters counters;
    private final long idleAfterNs;
    private final Set<Reason> refusalsShown = EnumSet.noneOf(Reason.class);
    private final Set<Reason> failuresShown = EnumSet.noneOf(Reason.class);
    private final List<DeviceView> devices = new ArrayList<>();
    private final int[] inState = new int[DeviceState.values().length];

    /** The devices that are looked at in every sample. */
    private final BitSet watched = new BitSet();

    private final Set<String> unlisted = new HashSet<>();
    private final int mostListed;
    private int listed;
    private int next;
    private long unknowns;
    private long tidyAtNs = Long.MIN_VALUE;
    private boolean totalsShown;

    public StreamSource(Counters counters, Duration idleAfter, int mostListed) {
        this.counters = counters;
        this.mostListed = mostListed;
        idleAfterNs = idleAfter.toNanos();
    }

    @Override
    public void sample(Board board, long nowNs) {
        if (!totalsShown) {
            totalsShown = true;
            showTotals(board);
        }
        if (counters.reasonsSeen() > refusalsShown.size() + failuresShown.size()) {
            showNewReasons(board);
        }
        while (devices.size() < counters.devices.size()) {
            DeviceView view = new DeviceView(counters.devices.get(devices.size()));
            inState[view.state().ordinal()]++;
            watched.set(devices.size());
            devices.add(view);
        }
        for (int left = Math.min(devices.size(), DEVICES_PER_SAMPLE); left > 0; left--) {
            next = (next + 1) % devices.size();
            watched.set(next);
        }
        boolean tidies = nowNs >= tidyAtNs;
        for (int i = watched.nextSetBit(0); i >= 0; i = watched.nextSetBit(i + 1)) {
            DeviceView view = devices.get(i);
            DeviceState before = view.state();
            count(view, -1);
            view.sample(board, idleAfterNs, nowNs);
            count(view, 1);
            updateListing(board, view, tidies);
            if (view.state() == DeviceState.RETIRED && before != DeviceState.RETIRED) {
                // Even one that was not listed may have stalls on the board.
                unlisted.add(view.name());
            }
            watched.set(i, view.isListed() || view.waits());
        }
        if (!unlisted.isEmpty()) {
            board.remove(unlisted);
            unlisted.clear();
        }
        if (tidies) {
            tidyAtNs = nowNs + TIDY_NS;
            board.removeEndedWaits();
        }
    }

    private void count(DeviceView view, int sign) {
        inState[view.state().ordinal()] += sign;
        unknowns += sign * view.unknowns();
    }

    private void updateListing(Board board, DeviceView view, boolean tidies) {
        boolean retired = view.state() == DeviceState.RETIRED;
        boolean few = devices.size() - inState[DeviceState.RETIRED.ordinal()] <= mostListed;
        // Some of a fleet are always absent, and must leave places for those in real trouble.
        boolean absent =
                view.state() == DeviceState.DISCONNECTED && listed - (view.isListed() ? 1 : 0) < mostListed / 2;
        boolean wanted = !retired && (few || absent || view.isTroubled());
        if (wanted && (view.isListed() || listed < mostListed)) {
            listed += view.isListed() ? 0 : 1;
            view.list(board);
        } else if (view.isListed() && (retired || tidies)) {
            listed--;
            view.unlist();
            unlisted.add(view.name());
        }
    }

    private void showTotals(Board board) {
        board.gauge("journal_gap", Map.of(), counters.gap::get);
        board.gauge("unsettled_keys", Map.of(), () -> unknowns);
        for (DeviceState state : DeviceState.values()) {
            board.gauge(MetricNames.DEVICES, Map.of("state", state.name()), () -> inState[state.ordinal()]);
        }
    }

    private void showNewReasons(Board board) {
        for (Reason reason : REASONS) {
            if (counters.refusals(reason) > 0 && refusalsShown.add(reason)) {
                board.counter("refused", Map.of("reason", reason.name()), () -> counters.refusals(reason));
            }
            if (counters.failures(reason) > 0 && failuresShown.add(reason)) {
                board.counter("failed", Map.of("reason", reason.name()), () -> counters.failures(reason));
            }
        }
    }
}
