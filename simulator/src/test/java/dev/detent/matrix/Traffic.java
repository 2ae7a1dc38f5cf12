package dev.detent.matrix;

import dev.detent.wire.AskDecoder;
import dev.detent.world.Wiretap;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Counts the requests on one stream as they leave the host, and can lose them. Greetings and heartbeats pass. */
final class Traffic extends Wiretap {
    /** The start deadline of each Execute, on the device's clock. */
    final List<Long> startDeadlines = new ArrayList<>();

    /** Questions, and commands that were sent again. */
    int extra;

    boolean lost;

    private final String stream;
    private final Set<Long> submissions = new HashSet<>();
    private boolean carriesRequest;

    Traffic(SimulatedSite site, String stream) {
        this.stream = stream;
        site.world.network().tap((from, frame) -> {
            carriesRequest = false;
            read(frame);
            return !(lost && carriesRequest);
        });
    }

    @Override
    protected void onExecute(Execute execute) {
        if (execute.stream().equals(stream)) {
            carriesRequest = true;
            startDeadlines.add(execute.startByNs());
            extra += submissions.add(execute.submission()) ? 0 : 1;
        }
    }

    @Override
    protected void onAsk(AskDecoder ask) {
        if (ask.stream().equals(stream)) {
            carriesRequest = true;
            extra++;
        }
    }
}
