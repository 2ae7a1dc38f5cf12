package dev.detent.matrix;

import static dev.detent.matrix.Row.describe;
import static dev.detent.matrix.Row.effects;
import static dev.detent.world.World.MILLISECOND;
import static dev.detent.world.World.SECOND;

import dev.detent.api.DeviceState;
import dev.detent.api.Outcome;
import dev.detent.api.Reason;
import dev.detent.api.Remedy;
import dev.detent.api.Result;
import dev.detent.api.Settings;
import dev.detent.health.Counter;
import dev.detent.matrix.Row.Seen;
import dev.detent.world.FaultType;
import dev.detent.world.SimulatedMachine;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** The rows that need a fault at an exact moment, or a power cut. They do the same each time. */
public final class SimulatedRows {
    private static final long DEADLINE_NS = 100 * MILLISECOND;

    /** A device that loses power says nothing, so the host has to wait out its silence. */
    private static final Duration OUTLASTS_SILENCE = Duration.ofSeconds(10);

    private SimulatedRows() {}

    public static void run(Consumer<Row> rows) {
        row(rows, "refused before acceptance", SimulatedRows::refused, "refused: HALTED", effects(0));
        row(rows, "accepted but not sent", SimulatedRows::notSent, "NOT_EXECUTED/UNREACHABLE", effects(0));
        row(
                rows,
                "sent with no reply: not run",
                SimulatedRows::notRun,
                "UNKNOWN/NO_REPLY, then NOT_EXECUTED/NO_RECORD",
                effects(0));
        row(
                rows,
                "sent with no reply: ran",
                SimulatedRows::ran,
                "UNKNOWN/NO_REPLY, then EXECUTED/COMPLETED",
                effects(1));
        row(
                rows,
                "sent with no reply: still running",
                SimulatedRows::stillRunning,
                "UNKNOWN/STILL_RUNNING, then EXECUTED/COMPLETED",
                effects(1));
        row(
                rows,
                "reply received but not delivered",
                SimulatedRows::notDelivered,
                "power cut in the callback, then EXECUTED/COMPLETED, redelivered",
                effects(1));
        row(
                rows,
                "duplicate replies",
                SimulatedRows::duplicated,
                "EXECUTED/COMPLETED; the copies were dropped",
                effects(1));
        row(
                rows,
                "old-generation reply",
                SimulatedRows::oldGeneration,
                "EXECUTED/COMPLETED; the stale reply was dropped",
                effects(1));
        row(
                rows,
                "disconnect with failed recovery",
                SimulatedRows::failedRecovery,
                "UNKNOWN/DEVICE_FAILED, FAILED; after recover() EXECUTED/COMPLETED",
                effects(1));
        row(
                rows,
                "reply lost after the effect",
                SimulatedRows::replyLost,
                "EXECUTED/COMPLETED after 2 attempts",
                effects(1));
        row(
                rows,
                "power cut while the device writes its record: atomic",
                SimulatedRows::atomicCut,
                "EXECUTED/COMPLETED",
                "handler called 2 times, register raised by 1");
        row(
                rows,
                "power cut while the device writes its record: guarded",
                SimulatedRows::guardedCut,
                "UNKNOWN/INTERRUPTED; submitted again, UNKNOWN/INTERRUPTED",
                effects(1));
        row(
                rows,
                "several layers recovering at once",
                SimulatedRows::layers,
                "EXECUTED/COMPLETED after the application's retries, 1 reset and 1 system action",
                effects(1));
    }

    private static void row(Consumer<Row> rows, String name, Callable<Seen> fault, String host, String device) {
        rows.accept(Row.run(name, false, new Seen(host, device), fault));
    }

    /** Whatever is still on its way is given time to act. */
    private static Seen seen(SimulatedSite site, String host) {
        site.world.runFor(5 * SECOND);
        return new Seen(host, effects(site.pump().effects.size()));
    }

    private static Seen refused() {
        SimulatedSite site = new SimulatedSite();
        site.onHost(site.device()::halt);
        long ticket = site.pulse(1, DEADLINE_NS);
        site.onHost(site.device()::resume);
        return seen(site, ticket < 0 ? "refused: " + Reason.ofRefusal(ticket) : "accepted");
    }

    private static Seen notSent() {
        SimulatedSite site = new SimulatedSite();
        site.pump().service.stop();
        site.await(DeviceState.DISCONNECTED);
        Result result = site.await(site.pulse(1, DEADLINE_NS));
        site.pump().service.start();
        return seen(site, describe(result));
    }

    private static Seen notRun() {
        SimulatedSite site = new SimulatedSite();
        site.pump().machine.partitionFor(SECOND);
        return withResolution(site, site.pulse(1, DEADLINE_NS));
    }

    private static Seen ran() {
        SimulatedSite site = new SimulatedSite();
        site.pump().afterEffect = () -> site.pump().machine.partitionFor(SECOND);
        return withResolution(site, site.pulse(1, DEADLINE_NS));
    }

    private static Seen stillRunning() {
        SimulatedSite site = new SimulatedSite();
        return withResolution(site, site.submit(site.stream(site.pump()), SimulatedPump.MOVE, 1, 1000, DEADLINE_NS));
    }

    private static Seen withResolution(SimulatedSite site, long ticket) {
        return seen(site, describe(site.await(ticket)) + ", then " + describe(site.awaitNews()));
    }

    private static Seen notDelivered() {
        SimulatedSite site = new SimulatedSite();
        site.listener = result -> {
            site.machine.end(SimulatedMachine.Ending.POWER_CUT);
            throw new IllegalStateException("the callback never returns");
        };
        site.world.setRate(FaultType.WRITE_DROPPED, 1);
        site.pulse(1, DEADLINE_NS);
        Result last;
        do {
            last = site.awaitNews();
        } while (last.outcome() == Outcome.UNKNOWN);
        return seen(site, "power cut in the callback, then " + describe(last));
    }

    private static Seen duplicated() {
        SimulatedSite site = new SimulatedSite();
        site.world.setRate(FaultType.FRAME_DUPLICATED, 1);
        return withStaleReply(site, Counter.DUPLICATE_REPLY, "the copies were");
    }

    private static Seen oldGeneration() {
        SimulatedSite site = new SimulatedSite();
        site.pump().afterEffect = () -> {
            // The reply's copy is still on its way when the connection is replaced.
            site.world.setRate(FaultType.FRAME_DUPLICATED, 1);
            site.world.setRate(FaultType.FRAME_STRAYED, 1);
            site.world.after(1, () -> site.onHost(site.device()::recover));
        };
        return withStaleReply(site, Counter.OLD_GENERATION, "the stale reply was");
    }

    private static Seen withStaleReply(SimulatedSite site, Counter dropped, String what) {
        List<Result> heard = new ArrayList<>();
        site.listener = heard::add;
        site.pulse(1, SECOND);
        site.await("a stale reply", () -> site.detent().counter(dropped) > 0);
        site.world.runFor(SECOND);
        heard.addAll(site.news);
        return seen(
                site, heard.stream().map(Row::describe).collect(Collectors.joining(", ")) + "; " + what + " dropped");
    }

    private static Seen failedRecovery() {
        SimulatedSite site = new SimulatedSite(1, own -> Settings.builder().giveUp());
        site.pump().afterEffect = () -> site.pump().machine.partitionFor(90 * SECOND);
        String failure = describe(site.await(site.pulse(1, 80 * SECOND)));
        site.world.runFor(90 * SECOND);
        DeviceState state = site.device().state();
        site.onHost(site.device()::recover);
        return seen(site, failure + ", " + state + "; after recover() " + describe(site.awaitNews()));
    }

    private static Seen replyLost() {
        SimulatedSite site = new SimulatedSite();
        site.pump().afterEffect = () -> site.pump().machine.partitionFor(10 * MILLISECOND);
        Result result = site.await(site.pulse(1, SECOND));
        return seen(site, describe(result) + " after " + result.attempts() + " attempts");
    }

    private static Seen atomicCut() {
        SimulatedSite site = new SimulatedSite();
        int[] calls = {0};
        site.pump().afterEffect = () -> cutPowerInTheFirstWrite(site, ++calls[0]);
        Result result = site.await(site.submit(
                site.stream(site.pump()), SimulatedPump.ADD.startingWithin(OUTLASTS_SILENCE), 1, 1, 20 * SECOND));
        site.pump().cutPower();
        Result register = site.await(site.submit(
                site.stream(site.pump()), SimulatedPump.GET.startingWithin(OUTLASTS_SILENCE), 0, 0, 20 * SECOND));
        return new Seen(
                describe(result),
                "handler called " + calls[0] + " times, register raised by "
                        + register.bytes().getLong(0, ByteOrder.LITTLE_ENDIAN));
    }

    private static Seen guardedCut() {
        SimulatedSite site = new SimulatedSite();
        site.pump().afterEffect = () -> {
            site.pump().machine.partitionFor(MILLISECOND);
            cutPowerInTheFirstWrite(site, site.pump().effects.size());
        };
        Result first = site.await(site.pulse(1, 20 * SECOND));
        return seen(site, describe(first) + "; submitted again, " + describe(site.await(site.pulse(1, SECOND))));
    }

    /** The record is written as the handler returns, and the power goes before it can be flushed. */
    private static void cutPowerInTheFirstWrite(SimulatedSite site, int call) {
        if (call == 1) {
            site.world.setRate(FaultType.WRITE_DROPPED, 1);
            site.world.after(1, site.pump()::cutPower);
        }
    }

    /** Only the system action brings the link back. Meanwhile the application, the requests and the channel all retry. */
    private static Seen layers() {
        int[] actions = new int[2];
        SimulatedSite site = new SimulatedSite(
                1,
                own -> Settings.builder()
                        .deviceReset(Remedy.of((device, evidence) -> {
                            actions[0]++;
                            own.pump().cutPower();
                        }))
                        .systemAction(Remedy.of((device, evidence) -> {
                            actions[1]++;
                            own.pump().machine.endPartition();
                        })));
        site.pump().afterEffect = () -> site.pump().machine.partitionFor(3600 * SECOND);
        Result result = site.await(site.pulse(1, SECOND));
        for (int retry = 0; retry < 300 && !result.succeeded(); retry++) {
            result = site.await(site.pulse(1, SECOND));
        }
        return seen(
                site,
                describe(result) + " after the application's retries, " + actions[0] + " reset and " + actions[1]
                        + " system action");
    }
}
