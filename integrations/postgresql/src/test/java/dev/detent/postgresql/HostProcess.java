package dev.detent.postgresql;

import dev.detent.CommandStream;
import dev.detent.Detent;
import dev.detent.ModbusStream;
import dev.detent.api.Key;
import dev.detent.api.Result;
import dev.detent.log.OpenMode;
import dev.detent.modbus.ModbusRequest;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;

/**
 * A service that takes its turn at a journal, and prints what it submits and hears. An order falls due every few
 * milliseconds. Each owner starts with orders that its predecessor had, and a deposed one goes on with orders that its
 * successor has had.
 */
final class HostProcess {
    private static final long ORDER_NS = 8_000_000;
    private static final int ORDERS_OF_PREDECESSOR = 400;
    private static final int ORDERS_AT_ONCE = 24;
    private static final int ROUNDS_AFTER_DEPOSAL = 3;
    private static final Duration TIMEOUT = Duration.ofSeconds(2);

    private HostProcess() {}

    /** Takes the journal's URL, the pump's and the valve's address, and the time of the first order. */
    public static void main(String[] arguments) throws InterruptedException {
        Thread orphanWatch = new Thread(HostProcess::exitAtEndOfInput);
        orphanWatch.setDaemon(true);
        orphanWatch.start();
        PostgresJournal journal = PostgresJournal.at(arguments[0]);
        while (true) {
            System.out.println("waiting");
            try (Detent host = Detent.builder().openWhenFree(journal, OpenMode.OPEN)) {
                System.out.println("owner " + host.hasJournalGap());
                serve(host, arguments[1], arguments[2], Long.parseLong(arguments[3]));
            }
        }
    }

    private static void serve(Detent host, String pumpAddress, String valveAddress, long startNs) {
        CommandStream pump = host.device("pump", pumpAddress).stream("orders");
        CommandStream valve = host.device("valve", valveAddress).stream("orders");
        long next = Math.max(1, (System.nanoTime() - startNs) / ORDER_NS - ORDERS_OF_PREDECESSOR);
        for (int roundsLeft = ROUNDS_AFTER_DEPOSAL; roundsLeft > 0; roundsLeft -= host.isDeposed() ? 1 : 0) {
            long end = Math.min(next + ORDERS_AT_ONCE, (System.nanoTime() - startNs) / ORDER_NS + 2);
            long askedNs = System.nanoTime();
            List<CompletableFuture<?>> calls = new ArrayList<>();
            // The last two again, as a client that retries would.
            for (long order = Math.max(1, next - 2); order < end; order++) {
                Key key = Key.of(order);
                System.out.println("submit " + order + " " + askedNs);
                calls.add(pump.callAsync(Plant.DOSE, key, Plant.payload(order), TIMEOUT)
                        .thenAccept(result -> print("pump", result, askedNs)));
                calls.add(new ModbusStream(valve)
                        .callAsync(new ModbusRequest().writeRegister(0, (int) order), key, TIMEOUT)
                        .thenAccept(result -> print("valve", result, askedNs)));
            }
            calls.forEach(CompletableFuture::join);
            next = Math.max(next, end);
            long polledNs = System.nanoTime();
            pump.pollResolutions(result -> print("pump", result, polledNs));
            valve.pollResolutions(result -> print("valve", result, polledNs));
            pump.lookup(Key.of(next)).ifPresent(result -> print("pump", result, polledNs));
            LockSupport.parkNanos(10_000_000);
        }
    }

    private static void print(String device, Result result, long askedNs) {
        System.out.println(String.join(
                " ",
                "heard",
                device,
                result.key().toString(),
                result.outcome().name(),
                result.reason().name(),
                Long.toString(askedNs)));
    }

    private static void exitAtEndOfInput() {
        try {
            System.in.readAllBytes();
        } catch (IOException alsoTheEnd) {
            // The test has gone.
        }
        Runtime.getRuntime().halt(0);
    }
}
