package dev.detent.endpoint;

import dev.detent.api.Backoff;
import dev.detent.handler.DeviceDefinition;
import dev.detent.ledger.DeviceLedger;
import dev.detent.ledger.DeviceRecorder;
import dev.detent.ledger.JournalOutput;
import dev.detent.ledger.Marks;
import dev.detent.link.Address;
import dev.detent.link.Link;
import dev.detent.link.LinkHandler;
import dev.detent.link.Transport;
import dev.detent.monitor.Counters;
import dev.detent.monitor.TurnClock;
import dev.detent.wal.Journal;
import dev.detent.wire.Verdict;
import java.time.Duration;
import java.util.List;
import java.util.function.LongSupplier;

/**
 * A device's state machine, as its one thread sees it. A command passes through {@link DeviceConnection} and {@link
 * Intake} as it arrives, and through {@link Runner}, {@link JobRecorder} and {@link Answers} in {@link #doWork}.
 */
public final class Endpoint {
    private final TurnClock clock;
    private final JournalOutput output;
    private final ServedStreams streams;
    private final Prober prober;
    private final Answers answers;
    private final Runner runner;
    private final Interlock interlock;
    private final ControlPlane controlPlane;
    private final DeviceConnections connections;

    /**
     * Takes over a ledger that the journal has just been replayed into, and probes what a crash interrupted.
     *
     * @param mayLackRecords makes it start halted
     * @param afterCallback runs after each handler, probe and hook
     * @param wakeUp runs on whichever thread ends a completion
     */
    public Endpoint(
            DeviceDefinition definition,
            long bootId,
            TurnClock clock,
            Counters counters,
            Journal journal,
            DeviceLedger ledger,
            boolean mayLackRecords,
            Runnable afterCallback,
            Runnable wakeUp) {
        this.clock = clock;
        output = new JournalOutput(journal, ledger, clock, counters);
        DeviceRecorder recorder = new DeviceRecorder(output);
        WorkingState state = new WorkingState(ledger, recorder, definition.stateBytes());
        ServedOperations operations = new ServedOperations(definition.operations(), ledger, recorder);
        if (mayLackRecords) {
            // Before the record that names the new epoch, or a crash between them would lose the halt.
            recorder.halted(0, true);
        }
        String settings = "keysPerStream=" + definition.keysPerStream() + ", stateBytes=" + definition.stateBytes();
        recorder.opened(bootId, journal.epoch(), settings);
        Marks marks = new Marks(ledger, recorder, journal);

        Callbacks callbacks = new Callbacks(definition.onError(), counters, afterCallback);
        JobRecorder records = new JobRecorder(journal, recorder, state);
        DeviceFence fence = new DeviceFence(bootId);
        streams = new ServedStreams(
                ledger,
                recorder,
                definition.maxStreams(),
                journaled -> new ServedStream(journaled, definition, state, wakeUp));
        prober = new Prober(operations, callbacks, recorder, state, definition.maxResult());
        answers = new Answers(output);
        runner = new Runner(operations, callbacks, state, records, prober, answers, output, clock, counters);
        Runnable flush = () -> output.awaitFlush(journal.sequence());
        interlock = new Interlock(
                definition, callbacks, ledger, recorder, () -> runner.stopAll(streams, Verdict.HALTED), flush);
        Intake intake = new Intake(
                definition,
                fence,
                streams,
                operations,
                runner,
                prober,
                answers,
                interlock,
                recorder,
                output,
                clock,
                counters);
        controlPlane = new ControlPlane(definition, journal.epoch(), fence, interlock, clock, counters);
        connections = new DeviceConnections(definition.maxHosts(), clock, counters, (link, out) -> {
            JournalHandshake host = new JournalHandshake(definition.identity(), ledger, recorder, output, marks, out);
            return new DeviceConnection(link, out, host, operations, controlPlane, intake, clock, counters);
        });

        if (interlock.isHalted()) {
            interlock.runHaltHook();
        }
        ledger.streams().forEach(prober::settleInterrupted);
        flush.run();
    }

    public LinkHandler accept(Link link) {
        return connections.accept(link);
    }

    /** Asks the hosts that connect from now on to ping no more often than this. */
    public void askForHeartbeat(Duration interval) {
        controlPlane.askForHeartbeat(interval);
        connections.expectHeartbeat(interval.toNanos());
    }

    /** Makes what brings this endpoint its connections, if it is the device that dials. */
    public HostDialer newDialer(
            Transport transport, List<Address> hosts, String name, Backoff redial, LongSupplier random) {
        return new HostDialer(transport, hosts, name, redial, connections, clock, random);
    }

    /** Runs and answers what the links have brought, and returns how much there was to do. */
    public int doWork() {
        int work = serveStreams();
        work += connections.flush();
        runner.recordWait();
        if (work == 0 && streams.hasFullWindow() && output.hasRoom() && streams.forgetAhead()) {
            work++;
        }
        output.commit();
        interlock.checkSilence(clock.nowNs());
        connections.closeIdle();
        return work;
    }

    /** After a turn with no work: when the next is needed, if no link, journal or completion has news before then. */
    public long nextDueNs() {
        long dueNs = Math.min(output.nextDueNs(), Math.min(interlock.nextDueNs(), connections.nextDueNs()));
        return Math.min(dueNs, clock.whenStated(streams.earliestStartByNs()));
    }

    private int serveStreams() {
        int work = 0;
        for (int turns = streams.activeCount(); turns > 0; turns--) {
            ServedStream stream = streams.takeActive();
            work += runner.run(stream);
            // Before any answer, and before another stream's handler can crash the process.
            output.write();
            work += answers.sendDue(stream);
            if (stream.jobs().head() < stream.jobs().tail()) {
                streams.activate(stream);
            }
        }
        return work;
    }

    /** Runs the halt hook and asks running commands to stop. It writes nothing, so it is safe after a failed turn. */
    public void haltHardware() {
        interlock.runHaltHook();
        for (int i = 0; i < streams.size(); i++) {
            JobQueue jobs = streams.at(i).jobs();
            if (jobs.next() < jobs.tail() && jobs.current().isIn(JobPhase.RUNNING)) {
                jobs.current().completion().requestStop();
            }
        }
    }

    /** Rejects what has not started, asks what is running to stop, and sends what it can. Calls no handler or probe. */
    public void shutDown() {
        prober.stop();
        // Not HALTED, which would send an operator looking for a latch to release.
        runner.stopAll(streams, Verdict.STORE_UNAVAILABLE);
        serveStreams();
        connections.flush();
        output.commit();
    }
}
