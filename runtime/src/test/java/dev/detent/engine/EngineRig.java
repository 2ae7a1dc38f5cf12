package dev.detent.engine;

import dev.detent.api.Key;
import dev.detent.api.KeyKind;
import dev.detent.api.Operation;
import dev.detent.api.Payload;
import dev.detent.api.Result;
import dev.detent.api.Settings;
import dev.detent.api.StreamKind;
import dev.detent.hotpath.ByteCopy;
import dev.detent.hotpath.ReadyQueue;
import dev.detent.ledger.HostDevice;
import dev.detent.ledger.HostLedger;
import dev.detent.ledger.HostStream;
import dev.detent.ledger.MemoryJournal;
import dev.detent.ledger.Origin;
import dev.detent.monitor.Counters;
import dev.detent.monitor.DeviceVitals;
import dev.detent.monitor.TurnClock;
import dev.detent.protocol.DeviceProfile;
import dev.detent.protocol.Line;
import dev.detent.protocol.LineContext;
import dev.detent.protocol.Offer;
import dev.detent.protocol.Request;
import dev.detent.run.RunReader;
import dev.detent.run.RunWriter;
import dev.detent.store.Lease;
import dev.detent.wire.Question;
import dev.detent.wire.Signal;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.UnaryOperator;

/** The services that one part of the engine needs, with a clock, a disk and a line that the test works by hand. */
final class EngineRig {
    static final Operation DOSE = Operation.once("dose");
    static final Operation MIX = Operation.once("mix");
    static final long STORE = 77;
    static final long SECOND = 1_000_000_000;

    final MemoryJournal disk = new MemoryJournal();
    final HostLedger ledger = new HostLedger();
    final RecordingLine line = new RecordingLine();
    final List<Result> ended = new ArrayList<>();
    final EngineContext context;
    final HostDevice device;
    final HostStream stream;
    final Timers.Timer timer;
    final Connection connection;
    final Dialer dialer;
    final HaltLatch halt;
    final Supervisor supervisor;
    final Outcomes outcomes;
    final Queue<Runnable> remedies = new ConcurrentLinkedQueue<>();
    final DeviceVitals vitals;
    private final OperationTable operations;
    private final Queue<Held> held = new ArrayDeque<>();
    private long nowNs = SECOND;
    private long lastTicket;

    EngineRig(UnaryOperator<Settings.Builder> tuning) {
        disk.flushesAtOnce = false;
        Settings settings = tuning.apply(Settings.builder()).build();
        TurnClock clock = new TurnClock(() -> nowNs, () -> nowNs);
        LineContext host = new LineContext(
                1, settings, null, clock, new Counters(), new SplittableRandom(1), Lease.PERMANENT, null);
        HostJournal journal = new HostJournal(host, disk, Origin.NEW, ledger);
        CommandTable commands = new CommandTable(settings.liveCommands());
        context =
                new EngineContext(1, settings, clock, host.counters(), host.random(), journal, new Timers(), commands);
        journal.recorder().deviceNamed(0, "pump", "local:pump");
        device = ledger.devices().get(0);
        journal.recorder().streamNamed(0, device, StreamKind.ORDERED, "doses");
        stream = ledger.streams().get(0);
        timer = context.timers().add(() -> TurnClock.NEVER);
        connection = new Connection(context, journal.verifierOf(device), new ReadyQueue<>());
        connection.use(line);
        dialer = new Dialer(context, connection, timer);
        halt = new HaltLatch(context, device, connection, dialer, timer);
        Budgets budgets = new Budgets(context);
        Supervisor.Recovery recovery =
                new Supervisor.Recovery(budgets, new SystemAction(context, budgets, remedies, timer), remedies);
        supervisor = new Supervisor(context, device, connection, dialer, halt, recovery, timer);
        vitals = host.counters().addDevice("pump", supervisor::state, supervisor::trouble, () -> "");
        outcomes = new Outcomes(context, this::onOutcome);
        operations = new OperationTable(journal);
    }

    StreamSession newStreamSession() {
        StreamSession.DeviceParts parts = new StreamSession.DeviceParts(connection, dialer, halt, supervisor, vitals);
        return new StreamSession(context, stream, parts, outcomes, new ReadyQueue<>());
    }

    void connect(int queueDepth, int runBytes) {
        Map<String, Offer> offers =
                Map.of("dose", new Offer(0, true, true, STORE), "mix", new Offer(1, true, true, STORE));
        connection.setProfile(new DeviceProfile(1, 5, STORE, 256, queueDepth, 1024, true, false, runBytes, offers));
    }

    void advance(long ns) {
        nowNs += ns;
        context.clock().read();
    }

    Command command(Operation operation, long key, long withinNs) {
        return command(arrival(operation, key, withinNs));
    }

    private Command command(Arrival arrival) {
        Command command = context.commands().take();
        command.prepare(stream, arrival);
        operations.identify(command);
        return command;
    }

    private Arrival arrival(Operation operation, long key, long withinNs) {
        return new NumberedArrival(this, ++lastTicket, operation, key, nowNs + withinNs, Payload.of(key));
    }

    /** Submits a command whose payload is its key, and returns whether it became a follower. Tickets count from 1. */
    boolean submit(StreamSession session, Operation operation, long key, long withinNs, boolean mayFollow) {
        Arrival arrival = arrival(operation, key, withinNs);
        boolean follows = mayFollow && session.follow(arrival);
        if (!follows) {
            session.accept(command(arrival));
        }
        return follows;
    }

    long lastTicket() {
        return lastTicket;
    }

    private void onOutcome(Command command) {
        for (int place = 0; place < command.span(); place++) {
            ended.add(new FollowerResult().at(command, place).copy());
            held.add(new Held(command, place));
        }
    }

    /** How many outcomes the application has yet to return. */
    int heldOutcomes() {
        return held.size();
    }

    void returnOldestOutcome(boolean taken) {
        Held oldest = held.remove();
        outcomes.onReturned(oldest.leader, oldest.place, oldest.place + 1, taken);
    }

    private record Held(Command leader, int place) {}

    @SuppressWarnings("ArrayRecordComponent")
    private record NumberedArrival(
            Object attachment, long ticket, Operation operation, long keyLow, long deadlineNs, byte[] payload)
            implements Arrival {
        @Override
        public short keyKind() {
            return KeyKind.NUMBER.code();
        }

        @Override
        public long keyHigh() {
            return 0;
        }

        @Override
        public Key textKey() {
            return null;
        }

        @Override
        public int payloadLength() {
            return payload.length;
        }
    }

    void flush() {
        disk.commit();
        disk.flush();
    }

    /** One command as the device gets it, whether alone or in a run. */
    record Execute(long requestId, long position, long key, String payload) {}

    /** Writes down what is sent, as "run 1-3", "execute 4", "QUERY 4" or "HALT", with the keys. */
    static final class RecordingLine implements Line {
        private final List<String> sent = new ArrayList<>();
        final List<Execute> executes = new ArrayList<>();
        long lastId;
        int lastTag;

        List<String> take() {
            List<String> taken = List.copyOf(sent);
            sent.clear();
            return taken;
        }

        private boolean note(Request request, String what) {
            lastId = request.id;
            lastTag = request.tag;
            return sent.add(what);
        }

        @Override
        public boolean execute(Request request) {
            ByteCopy payload = request.command.payload();
            describe(request, 0, request.command.keyLow(), payload.array(), 0, payload.length());
            return note(request, "execute " + request.command.keyLow());
        }

        @Override
        public boolean executeRun(Request first, int count) {
            RunReader run = entriesOf(first, count);
            long lastKey = 0;
            for (int i = 0; run.next(); i++) {
                lastKey = run.keyLow();
                describe(first, i, lastKey, run.bytes(), run.offset(), run.length());
            }
            return note(first, "run " + first.command.keyLow() + "-" + lastKey);
        }

        private static RunReader entriesOf(Request first, int count) {
            byte[] bytes = new byte[Integer.BYTES + first.runBytes];
            RunWriter entries = new RunWriter();
            entries.begin(bytes, 0);
            first.addEntriesTo(entries, count);
            entries.finish();
            return new RunReader().wrap(bytes, 0);
        }

        private void describe(Request first, int place, long key, byte[] payload, int offset, int length) {
            String bytes = HexFormat.of().formatHex(payload, offset, offset + length);
            executes.add(new Execute(first.id + place, first.position + place, key, bytes));
        }

        @Override
        public boolean ask(Request request, Question question) {
            return note(request, question + " " + request.command.keyLow());
        }

        @Override
        public boolean signal(long requestId, Signal signal) {
            lastId = requestId;
            return sent.add(signal.name());
        }

        @Override
        public void connect() {
            sent.add("dial");
        }

        @Override
        public void disconnect() {}

        @Override
        public boolean flush() {
            return true;
        }

        @Override
        public long onTime() {
            return TurnClock.NEVER;
        }
    }
}
