package dev.detent.client;

import dev.detent.engine.Command;
import dev.detent.health.Stage;
import dev.detent.monitor.Board;
import dev.detent.monitor.Counters;
import dev.detent.monitor.StallTimer;
import java.lang.ref.WeakReference;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;

/** What a host shows of the rings between it and the application, and of the application's side of them. */
final class RingSource implements Board.Source {
    /** An inbox that the application has dropped must not be kept alive for the sake of watching it. */
    private record Watched(WeakReference<OutcomeRing> ring, StallTimer callback, StallTimer polls) {}

    private final Conductor conductor;
    private final Counters counters;
    private final List<Watched> rings = new CopyOnWriteArrayList<>();
    private boolean shown;

    RingSource(Conductor conductor, Counters counters) {
        this.conductor = conductor;
        this.counters = counters;
    }

    OutcomeRing watch(OutcomeRing ring) {
        rings.add(new Watched(new WeakReference<>(ring), new StallTimer(), new StallTimer()));
        return ring;
    }

    @Override
    public void sample(Board board, long nowNs) {
        if (!shown) {
            shown = true;
            board.gauge("ingress_waiting", Map.of(), conductor::backlog);
            board.gauge("calls_waiting", Map.of(), conductor.waitingRoom()::occupants);
            board.gauge("ingress_peak", Map.of(), counters.ingressPeak::get);
            board.gauge("live_peak", Map.of(), counters.livePeak::get);
            board.gauge("outcome_peak", Map.of(), counters.outcomePeak::get);
            board.gauge("payload_peak", Map.of(), counters.payloadPeak::get);
        }
        for (int i = rings.size() - 1; i >= 0; i--) {
            Watched watched = rings.get(i);
            OutcomeRing ring = watched.ring.get();
            if (ring == null) {
                rings.remove(i);
            } else {
                sample(board, watched, ring, nowNs);
            }
        }
    }

    private void sample(Board board, Watched watched, OutcomeRing ring, long nowNs) {
        long handedOver = ring.handedOver();
        Command command = ring.commandInHand();
        long blockedNs = watched.callback.sample(handedOver, command != null, nowNs);
        if (command != null && blockedNs > 0) {
            board.waiting(Stage.CALLBACK, command.device(), command.stream(), command.operation(), blockedNs);
        }
        board.waiting(Stage.POLLING, watched.polls.sample(handedOver, !ring.isPolled() && !ring.isEmpty(), nowNs));
    }
}
