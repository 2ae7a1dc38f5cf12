package dev.detent.latency;

import dev.detent.CommandStream;
import dev.detent.Detent;
import dev.detent.Device;
import dev.detent.DeviceServer;
import dev.detent.api.DeviceState;
import dev.detent.injection.Faults;
import dev.detent.link.Transport;
import dev.detent.log.JournalOptions;
import dev.detent.log.OpenMode;
import dev.detent.transport.LinkOptions;
import dev.detent.transport.StandardTransport;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Duration;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/** The host and the device of a {@link Setup}, started and connected. */
final class Rig implements AutoCloseable {
    private static final Duration WARM_UP = Duration.ofSeconds(3);
    private static final long SEED = 1;

    /** Even with 32 segments waiting for a checkpoint, both journals stay below 1 GiB. */
    private static final int SHORT_SEGMENT_BYTES = 8 << 20;

    private static final long SHORT_RETENTION_BYTES = 64 << 20;

    final Setup setup;
    final int payloadBytes;
    final Detent host;
    private final DeviceServer server;
    private final Device device;
    private final @Nullable Mosquitto broker;

    Rig(Setup setup, Plan plan) throws IOException, GeneralSecurityException {
        this.setup = setup;
        payloadBytes = plan.payloadBytes();
        LinkOptions links = setup.link().options(plan);
        String address = setup.link().address(plan);
        Detent.Builder builder =
                setup.tuning().host(journal(), plan.payloadBytes()).links(links);
        Transport deviceLinks = new StandardTransport(links);
        broker = setup.link() == LinkKind.MQTT ? new Mosquitto(plan.disk()) : null;
        if (broker != null) {
            builder.transport(broker.connect().links());
            deviceLinks = broker.connect().links(deviceLinks);
        }
        if (setup.opening() == Setup.Opening.WARMED) {
            builder.warmUp(address, WARM_UP);
        }
        Path folder = plan.disk().resolve("host");
        if (setup.opening() == Setup.Opening.STOCKED) {
            Detent.create(folder).close();
            TextExchange.stock(folder, plan.storedIds());
        }
        // The host comes first: a spinning device would take a core from its warm-up.
        host = setup.opening() == Setup.Opening.IN_DATABASE
                ? builder.open(Database.newJournal(), OpenMode.CREATE)
                : builder.open(folder, OpenMode.OPEN_OR_CREATE);
        DeviceServer.Builder adder = setup.tuning()
                .device(new Adder(payloadBytes).device().build(), plan.disk().resolve("device"))
                .journalOptions(journal())
                .transport(troubled(deviceLinks));
        if (setup.link() == LinkKind.DIAL_IN) {
            device = host.device("adder");
            server = adder.dial("adder", host.listen(address).address());
        } else {
            server = adder.listen(address);
            device = host.device("adder", server.address());
        }
        if (!connects()) {
            throw new IOException("the device did not connect: " + device.trouble());
        }
    }

    private boolean connects() {
        if (setup.tuning() != Tuning.ONE_THREAD) {
            return device.await(DeviceState.CONNECTED, Tuning.PATIENCE);
        }
        long endNs = System.nanoTime() + Tuning.PATIENCE.toNanos();
        while (device.state() != DeviceState.CONNECTED && System.nanoTime() < endNs) {
            host.poll(result -> {});
            turnDevice();
        }
        return device.state() == DeviceState.CONNECTED;
    }

    /** For a device that has no thread. */
    void turnDevice() {
        server.poll();
    }

    private JournalOptions journal() {
        JournalOptions usual = setup.tuning().journal();
        return setup.opening() == Setup.Opening.SHORT_HISTORY
                ? usual.withSegmentBytes(SHORT_SEGMENT_BYTES).withRetention(SHORT_RETENTION_BYTES, usual.retentionAge())
                : usual;
    }

    private Transport troubled(Transport links) {
        if (!setup.isFaulty()) {
            return links;
        }
        Setup.Trouble trouble = setup.trouble();
        return new Faults(SEED)
                .dropRequests(trouble.loss())
                .dropReplies(trouble.loss())
                .duplicate(trouble.duplicate())
                .disconnect(trouble.disconnect())
                .around(links);
    }

    CommandStream newStream() {
        return device.stream("add" + device.streams().size());
    }

    @Override
    public void close() {
        CloseHelper.closeAll(host, server, broker);
    }
}
