package dev.detent.endpoint;

import dev.detent.api.KeyKind;
import dev.detent.api.Outcome;
import dev.detent.endpoint.ScriptedHost.Entry;
import dev.detent.endpoint.ScriptedHost.Run;
import dev.detent.handler.Call;
import dev.detent.handler.Completion;
import dev.detent.handler.DeviceDefinition;
import dev.detent.handler.Records;
import dev.detent.wal.Journal;
import dev.detent.wire.Question;
import dev.detent.wire.Signal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;

/** A device and a disorderly host. All that either does follows from the seed, whichever way the commands are sent. */
final class RandomTraffic {
    private static final int STREAMS = 3;
    private static final int MAX_PAYLOAD = 24;
    private static final int ADD = 2;
    private static final int NOT_OFFERED = 5;

    final FedEndpoint device;

    /** Each call of a handler: what it was given, and the state that it saw. */
    final List<String> effects = new ArrayList<>();

    private final Random random;
    private final boolean inRuns;
    private final List<Completion> moving = new ArrayList<>();
    private final List<Run> sent = new ArrayList<>();
    private final long[] positions = new long[STREAMS + 1];
    private final long[] keys = new long[STREAMS + 1];
    private long requestId;

    RandomTraffic(long seed, boolean inRuns) {
        random = new Random(seed * 0x9E3779B97F4A7C15L);
        this.inRuns = inRuns;
        device = new FedEndpoint(DeviceDefinition.builder()
                .records(oneIn(8) ? Records.NONE : Records.DURABLE)
                .maxStreams(STREAMS)
                .maxPayload(MAX_PAYLOAD)
                .keysPerStream(oneIn(2) ? 24 : 200)
                .queueDepth(oneIn(3) ? 12 : 100)
                .onError(thrown -> {})
                .read("get", call -> handle(call, false, true))
                .repeatable("set", call -> handle(call, true, true))
                .atomic("add", call -> handle(call, true, false))
                .guarded("pulse", call -> handle(call, false, true))
                .guarded("dispense", call -> handle(call, false, true), call -> oneOf(Outcome.values())));
        device.journal.flushesAtOnce = oneIn(2);
    }

    private void handle(Call call, boolean writes, boolean mayFinishLater) {
        byte[] payload = new byte[call.payload().capacity()];
        call.payload().getBytes(0, payload);
        int place = 8 * random.nextInt(4);
        effects.add(call.stream() + " " + call.key() + " " + HexFormat.of().formatHex(payload) + " saw "
                + call.state().getLong(place) + " at " + device.nowNs);
        if (writes && !oneIn(8)) {
            call.state().putLong(place, random.nextLong());
        }
        call.result(call.payload(), 0, random.nextInt(payload.length + 1));
        switch (random.nextInt(40)) {
            case 0 -> call.reject(7);
            case 1 -> call.fail(3);
            case 2 -> throw new IllegalStateException();
            case 3 -> device.nowNs += 30_000;
            case 4 -> {
                if (mayFinishLater) {
                    moving.add(call.finishLater());
                }
            }
            default -> {}
        }
    }

    void step() {
        switch (random.nextInt(24)) {
            case 0 -> changeHosts();
            case 1 -> device.control(requestId += oneIn(4) ? 0 : 1, oneIn(4) ? Signal.HALT : Signal.RESUME);
            case 2 -> device.journal.status = oneIn(3) ? oneOf(Journal.Status.values()) : Journal.Status.READY;
            case 3, 4 -> endMoves();
            case 5, 6 -> ask();
            case 7, 8, 9 -> device.journal.flush();
            case 10, 11, 12, 13, 14, 15 -> send(nextRun());
            default -> {
                device.nowNs += random.nextInt(15_000);
                device.turn();
            }
        }
    }

    /** Lets everything end. */
    void drain() {
        device.journal.status = Journal.Status.READY;
        do {
            endMoves();
            device.nowNs += 15_000;
            device.turn();
            device.journal.flush();
        } while (device.turn() > 0
                || !moving.isEmpty()
                || device.journal.sequence() > device.journal.flushedSequence());
    }

    private void changeHosts() {
        if (oneIn(3)) {
            device.instance += random.nextInt(2);
            device.hello();
            Arrays.fill(positions, 0);
        } else if (device.token > 1 && !sent.isEmpty()) {
            int other = random.nextInt(2);
            device.token--;
            device.instance -= other;
            send(sent.get(sent.size() - 1));
            device.token++;
            device.instance += other;
        }
    }

    private void endMoves() {
        for (Completion completion : moving) {
            if (oneIn(3)) {
                completion.abandon();
            } else {
                completion.finish();
            }
        }
        moving.clear();
    }

    private void ask() {
        if (!sent.isEmpty()) {
            Run run = sent.get(Math.max(0, sent.size() - 1 - random.nextInt(4)));
            Question question = Question.get((short) (1 + random.nextInt(3)));
            device.ask(++requestId, run, random.nextInt(run.entries().size()), question);
        }
    }

    private void send(Run run) {
        if (inRuns) {
            device.sendAsRun(run);
        } else {
            device.sendAsExecutes(run);
        }
    }

    private Run nextRun() {
        int stream = oneIn(30) ? STREAMS : random.nextInt(STREAMS);
        int opcode = oneIn(2) ? ADD : random.nextInt(NOT_OFFERED + 1);
        boolean keyed = opcode < ADD ? oneIn(4) : !oneIn(20);
        List<Entry> entries = new ArrayList<>();
        for (int i = random.nextInt(20); i >= 0; i--) {
            keys[stream] += oneIn(30) ? 20_000 : 1 + random.nextInt(3);
            long key = oneIn(12) ? Math.max(0, keys[stream] - random.nextInt(80)) : keys[stream];
            byte[] payload = new byte[oneIn(40) ? MAX_PAYLOAD + 1 : (int) (key % (MAX_PAYLOAD + 1))];
            new Random(key).nextBytes(payload);
            entries.add(new Entry(oneIn(200) ? 1 : 0, key, payload));
        }
        // Now and then a run overlaps the requests or the positions before it, or leaves a gap.
        long firstId = requestId + 1 - (oneIn(10) ? random.nextInt(8) : 0);
        long position = positions[stream] + 1 + (oneIn(10) ? random.nextInt(8) - 5 : 0);
        requestId = Math.max(requestId, firstId + entries.size() - 1);
        positions[stream] = Math.max(positions[stream], position + entries.size() - 1);
        Run run = new Run(
                "stream-" + stream,
                firstId,
                position,
                oneIn(4) ? 1 : position,
                oneIn(10) ? 0 : keys[stream],
                random.nextLong(),
                device.nowNs + (oneIn(6) ? random.nextInt(50_000) : 10_000_000),
                opcode,
                (keyed ? KeyKind.PAIR : KeyKind.NONE).code(),
                entries);
        sent.add(run);
        return run;
    }

    private <T> T oneOf(T[] choices) {
        return choices[random.nextInt(choices.length)];
    }

    private boolean oneIn(int chances) {
        return random.nextInt(chances) == 0;
    }
}
