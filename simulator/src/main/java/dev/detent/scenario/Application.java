package dev.detent.scenario;

import static dev.detent.world.World.MILLISECOND;

import dev.detent.CommandStream;
import dev.detent.Detent;
import dev.detent.Device;
import dev.detent.Inbox;
import dev.detent.api.DeviceState;
import dev.detent.api.Key;
import dev.detent.api.Outcome;
import dev.detent.api.Reason;
import dev.detent.api.Result;
import dev.detent.api.Settings;
import dev.detent.api.StreamKind;
import dev.detent.check.HostHistory;
import dev.detent.check.OpenTickets;
import dev.detent.check.Promise;
import dev.detent.check.SubmitCall;
import dev.detent.check.Violation;
import dev.detent.world.FaultType;
import dev.detent.world.SimulatedProcess;
import dev.detent.world.World;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.agrona.concurrent.UnsafeBuffer;

/** One process's use of the public API. It tells the checker all that it does and all that it hears. */
final class Application {
    final SimulatedProcess process;
    final Detent detent;
    final OpenTickets tickets;

    /** The last reason that each stream gave which the application can do something about. */
    final Map<SimulatedStream, Reason> obstacles = new HashMap<>();

    Consumer<Result> listener = result -> {};

    /** What it does at the start of each turn, before the engine has looked at anything. */
    Runnable onTurn = () -> {};

    private final Scenario scenario;
    private final World world;
    private final HostNode host;
    private final HostHistory history;
    private final Inbox inbox;
    private final List<Device> handles = new ArrayList<>();
    private final List<CommandStream> commandStreams = new ArrayList<>();
    private long stoppedConsumingUntilNs;
    private long lastFuture;

    Application(Scenario scenario, HostNode host, SimulatedProcess process) {
        this.scenario = scenario;
        this.host = host;
        this.process = process;
        world = scenario.world;
        history = host.history;
        Settings settings = host.settings;
        tickets = new OpenTickets(host.machine.name(), settings.liveCommands(), settings.liveCommandsPerStream());
        detent = host.open(process);
        inbox = detent.newInbox();
        for (DeviceNode device : scenario.devices) {
            handles.add(detent.movedDevice(device.machine.name(), device.address));
        }
        if (scenario.profile == FaultProfile.FLEET) {
            detent.listen(host.machine.address());
        }
        for (SimulatedStream stream : scenario.intents.streams) {
            commandStreams.add(
                    handle(stream.device).stream(stream.name, stream.kind).deliveringTo(inbox));
        }
    }

    Device handle(DeviceNode device) {
        return handles.get(scenario.devices.indexOf(device));
    }

    CommandStream handle(SimulatedStream stream) {
        return commandStreams.get(scenario.intents.streams.indexOf(stream));
    }

    int turn() {
        onTurn.run();
        if (world.nowNs() < stoppedConsumingUntilNs) {
            return detent.poll(this::onTerminal);
        }
        try {
            long beganNs = detent.nowNs();
            int work = inbox.poll(this::onTerminal);
            tickets.polled(beganNs);
            for (CommandStream stream : commandStreams) {
                work += stream.pollResolutions(this::onResolution);
            }
            return work;
        } catch (InjectedException e) {
            return 1;
        }
    }

    /** Does something as this process, and takes a turn. */
    void perform(Runnable action) {
        process.run(() -> {
            action.run();
            turn();
        });
        process.wake();
    }

    void stopConsumingFor(long durationNs) {
        stoppedConsumingUntilNs = world.nowNs() + durationNs;
    }

    /** Returns the ticket, or a negative number if it was refused. */
    long submit(Intent intent, int variant, long timeoutNs) {
        SubmitCall submission = announce(intent, variant, timeoutNs);
        byte[] payload = intent.payload(variant);
        long deadlineNs = detent.nowNs() + timeoutNs;
        long ticket = handle(intent.stream())
                .submit(
                        intent.action().operation,
                        intent.key(),
                        new UnsafeBuffer(payload),
                        0,
                        payload.length,
                        deadlineNs);
        if (ticket < 0) {
            trace(() -> "is refused " + intent + " " + Reason.ofRefusal(ticket));
            history.refused(submission);
            note(intent.stream(), Reason.ofRefusal(ticket));
        } else {
            scenario.coverage.commands++;
            tickets.accepted(ticket, submission, deadlineNs);
        }
        return ticket;
    }

    Result call(Intent intent, int variant, long timeoutNs) {
        // It may wait for room before it is accepted, so only its deadline is known to bound its start.
        SubmitCall submission = announce(intent, variant, timeoutNs, timeoutNs);
        Result result = handle(intent.stream())
                .call(intent.action().operation, intent.key(), intent.payload(variant), Duration.ofNanos(timeoutNs));
        if (result.ticket() == 0) {
            history.refused(submission);
        } else {
            scenario.coverage.commands++;
        }
        hear(submission, result);
        return result;
    }

    void callAsync(Intent intent, int variant, long timeoutNs) {
        SubmitCall submission = announce(intent, variant, timeoutNs, timeoutNs);
        long deadlineNs = detent.nowNs() + timeoutNs;
        CompletableFuture<Result> future = handle(intent.stream())
                .callAsync(
                        intent.action().operation, intent.key(), intent.payload(variant), Duration.ofNanos(timeoutNs));
        if (future.isDone()) {
            history.refused(submission);
            hear(submission, future.join());
            return;
        }
        long placeholder = --lastFuture;
        scenario.coverage.commands++;
        tickets.promised(placeholder, submission, deadlineNs);
        CompletableFuture<?> unused = future.thenAccept(result -> {
                    if (result.ticket() == 0) {
                        history.refused(submission);
                    }
                    hear(tickets.ended(placeholder), result);
                })
                .whenComplete((nothing, failure) -> {
                    if (failure != null) {
                        scenario.failuresInFutures.add(failure.getCause());
                    }
                });
    }

    private SubmitCall announce(Intent intent, int variant, long timeoutNs) {
        return announce(
                intent,
                variant,
                timeoutNs,
                Math.min(timeoutNs, host.settings.startWithin().toNanos()));
    }

    private SubmitCall announce(Intent intent, int variant, long timeoutNs, long startWithinNs) {
        trace(() -> "submits " + intent + (variant == 0 ? "" : " with another payload") + " for " + timeoutNs + " ns");
        long connectedSinceNs = world.network().longestConnectedSinceNs(host.machine, intent.stream().device.machine);
        DeviceNode device = intent.stream().device;
        if (device.introduces && handle(device).state() == DeviceState.CONNECTED && connectedSinceNs < world.nowNs()) {
            history.greeted(device.history, connectedSinceNs);
        }
        // One more, for what is lost in rounding.
        long trueNs = host.machine.trueDuration(startWithinNs) + 1;
        return history.submitting(intent.history(), variant, trueNs, connectedSinceNs);
    }

    private void onTerminal(Result result) {
        SubmitCall submission = tickets.ended(result.ticket());
        if (world.injects(FaultType.CALLBACK_THREW, host.machine)) {
            history.dropped(submission);
            throw new InjectedException();
        }
        hear(submission, result.copy());
    }

    private void hear(SubmitCall submission, Result result) {
        if (process.isAlive()) {
            trace(() -> "hears " + submission + " " + describe(result));
            history.heard(submission, result);
            scenario.intents.streams.stream()
                    .filter(stream -> stream.name.equals(result.stream()))
                    .forEach(stream -> note(stream, result.reason()));
            listener.accept(result);
            alertIfUnknown(result);
        }
    }

    private void onResolution(Result result) {
        if (world.injects(FaultType.CALLBACK_THREW, host.machine)) {
            throw new InjectedException();
        }
        Intent intent = scenario.intents.of(result);
        trace(() -> "has news of " + intent + " " + describe(result));
        history.heardResolution(intent.history(), result);
        note(intent.stream(), result.reason());
        alertIfUnknown(result);
    }

    private void alertIfUnknown(Result result) {
        if (result.outcome() == Outcome.UNKNOWN && !result.key().equals(Key.NONE)) {
            host.onUnknown.accept(scenario.intents.of(result));
        }
    }

    private void note(SimulatedStream stream, Reason reason) {
        scenario.coverage.reached(reason);
        if (reason == Reason.PREDECESSOR_FAILED
                || reason == Reason.STREAM_TAKEN
                || reason == Reason.HALTED
                || reason == Reason.WRONG_DEVICE) {
            obstacles.put(stream, reason);
        }
    }

    void submitNegativeKey(SimulatedStream stream) {
        long ticket =
                handle(stream).submit(Action.SET.operation, -1, new UnsafeBuffer(new byte[0]), 0, 0, detent.nowNs());
        note(stream, Reason.ofRefusal(ticket));
    }

    void cancel(long ticket, boolean onDevice) {
        trace(() -> "cancels " + tickets.describe(ticket) + (onDevice ? " on the device" : " locally"));
        if (onDevice) {
            detent.cancelOnDevice(ticket);
        } else {
            detent.cancel(ticket);
        }
    }

    void lookUp(Intent intent) {
        mayDecline(() -> handle(intent.stream()).lookup(intent.key()).ifPresent(result -> {
            trace(() -> "looks up " + intent + " " + describe(result));
            history.lookedUp(intent.history(), result);
        }));
    }

    void halt(DeviceNode device) {
        trace(() -> "halts " + device.machine.name());
        history.halting(device.history);
        handle(device).halt();
    }

    void resume(DeviceNode device) {
        if (handle(device).state() == DeviceState.HALTED) {
            history.haltArrived(device.history);
        }
        trace(() -> "resumes " + device.machine.name());
        handle(device).resume();
    }

    void recover(DeviceNode device) {
        trace(() -> "recovers " + device.machine.name());
        if (handle(device).state() == DeviceState.FAILED) {
            host.recoveryPolicy.checkMayFail(device);
        }
        handle(device).recover();
    }

    void move(DeviceNode device) {
        if (!device.dialsIn) {
            device.address = world.network().newAddress(device.machine);
            trace(() -> "moves " + device.machine.name() + " to " + device.address);
            mayDecline(() -> handle(device).moveTo(device.address));
        }
    }

    void retire(DeviceNode device) {
        trace(() -> "retires " + device.machine.name());
        mayDecline(handle(device)::retire);
    }

    void reinstateIfRetired(DeviceNode device) {
        if (handle(device).state() == DeviceState.RETIRED) {
            trace(() -> "reinstates " + device.machine.name());
            mayDecline(() -> handle(device).reinstate(device.address));
        }
    }

    void announceAnyReplacement(DeviceNode device) {
        if (device.wasReplaced()) {
            trace(() -> "is told that " + device.machine.name() + " was replaced");
            device.onReplacementAnnounced();
            mayDecline(handle(device)::replace);
        }
    }

    void resume(SimulatedStream stream) {
        if (stream.kind == StreamKind.RECIPE) {
            trace(() -> "resumes " + stream.name);
            history.resuming(stream.history, () -> mayDecline(handle(stream)::resume));
        }
    }

    void acknowledgeAnyGap() {
        if (detent.hasJournalGap()) {
            trace(() -> "acknowledges a gap");
            history.acknowledging();
            mayDecline(detent::acknowledgeJournalGap);
        }
    }

    /** An operator looks at the hardware and records what they see, or if {@code wrongly} the opposite. */
    boolean resolve(Intent intent, boolean wrongly) {
        Outcome finding = intent.history().hasEffect() != wrongly ? Outcome.EXECUTED : Outcome.NOT_EXECUTED;
        trace(() -> "finds " + intent + " " + finding);
        boolean kept = history.resolving(
                intent.history(),
                finding,
                () -> mayDecline(() -> handle(intent.stream()).resolve(intent.key(), finding, "seen")));
        if (kept) {
            host.machine.mayCrashSoon(FaultType.DEATH_AFTER_A_FINDING);
        }
        return kept;
    }

    /** These calls say no with an exception, as when the disk is full. One with a cause is the engine's own failure. */
    private boolean mayDecline(Runnable call) {
        try {
            call.run();
            return true;
        } catch (IllegalStateException e) {
            if (e.getCause() != null) {
                throw e;
            }
            trace(() -> "is told: " + e.getMessage());
            return false;
        }
    }

    void close() {
        trace(() -> "closes");
        long beganNs = world.unspentNs();
        detent.close();
        // A slow handler, or a second host that blocks meanwhile, holds up the whole world.
        long limitNs = 2 * host.settings.closeWithin().toNanos() + 200 * MILLISECOND;
        if (scenario.hosts.size() == 1 && world.unspentNs() - beganNs > limitNs) {
            throw new Violation(Promise.P1, host.machine.name(), "took too long to close");
        }
        inbox.poll(result -> hear(tickets.ended(result.ticket()), result.copy()));
        tickets.polled(Long.MAX_VALUE);
        SimulatedStream stream = scenario.intents.streams.get(0);
        if (submit(scenario.intents.add(stream, Action.SET, stream.risingKey()), 0, MILLISECOND) > 0) {
            throw new Violation(Promise.P1, host.machine.name(), "accepted a command after it was closed");
        }
    }

    void trace(Supplier<String> line) {
        world.trace(() -> host.machine.name() + " " + line.get());
    }

    private static String describe(Result result) {
        return result.outcome() + "/" + result.reason() + (result.duplicate() ? " duplicate" : "")
                + (result.redelivered() ? " redelivered" : "");
    }
}
