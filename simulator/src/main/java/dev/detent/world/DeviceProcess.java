package dev.detent.world;

import dev.detent.DeviceServer;
import dev.detent.handler.DeviceDefinition;
import dev.detent.handler.Records;
import dev.detent.log.JournalOptions;
import dev.detent.log.OpenMode;
import java.util.function.Function;

/** A device's server as a service. */
public final class DeviceProcess implements Service.Program {
    private final DeviceDefinition definition;
    private final JournalOptions options;
    private final Function<DeviceServer.Builder, DeviceServer> starter;

    public DeviceProcess(SimulatedMachine machine, DeviceDefinition definition, JournalOptions options) {
        this(definition, options, builder -> builder.listen(machine.address()));
    }

    /** The starter has the server listen or dial. */
    public DeviceProcess(
            DeviceDefinition definition, JournalOptions options, Function<DeviceServer.Builder, DeviceServer> starter) {
        this.starter = starter;
        this.definition = definition;
        this.options = options;
    }

    @Override
    public Runnable start(SimulatedProcess process) {
        ErrorTrap trap = new ErrorTrap(process);
        DeviceServer.Builder builder = process.configure(DeviceServer.builder(trap.around(definition)));
        if (definition.records() == Records.DURABLE) {
            builder.journal(process.store(), OpenMode.OPEN_OR_CREATE).journalOptions(options);
        }
        DeviceServer server = starter.apply(builder);
        trap.rethrow();
        process.onTurn(() -> {
            int work = server.poll();
            trap.rethrow();
            return work;
        });
        return server::close;
    }
}
