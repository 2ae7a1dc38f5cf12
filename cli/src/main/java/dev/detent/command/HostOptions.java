package dev.detent.command;

import dev.detent.Detent;
import dev.detent.Device;
import dev.detent.DeviceListener;
import dev.detent.ModbusStream;
import dev.detent.api.DeviceState;
import dev.detent.api.Settings;
import dev.detent.fieldbus.ModbusDriver;
import dev.detent.http.HttpDriver;
import dev.detent.limits.Limits;
import dev.detent.limits.Names;
import dev.detent.link.Address;
import dev.detent.link.CallerId;
import dev.detent.log.JournalOptions;
import dev.detent.log.OpenMode;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options of a command that talks to one device, and the opening of both. Close it after the host. */
final class HostOptions implements AutoCloseable {
    /** The commands wait for their own outcomes. What is left at the end is only status queries in the background. */
    private static final Duration CLOSE_WITHIN = Duration.ofMillis(50);

    private static final Duration GLANCE = Duration.ofMillis(50);

    @Option(names = "--to", paramLabel = "ADDRESS", description = "The device, as in tcp://127.0.0.1:7400.")
    @Nullable
    String to;

    @Option(names = "--listen", paramLabel = "ADDRESS", description = "Wait here for the --device to dial in.")
    @Nullable
    String listen;

    @Option(names = "--wait", paramLabel = "D", description = "With --listen: for how long. Default: 70s.")
    Duration wait = Duration.ofSeconds(70);

    @Mixin
    JournalDevice device;

    @Option(names = "--moved", description = "The same device is now at this address.")
    boolean moved;

    @Option(names = "--replaced", description = "Other hardware has taken the device's place.")
    boolean replaced;

    @Option(names = "--reinstate", description = "Bring a retired device back into service, at this address.")
    boolean reinstate;

    @Option(
            names = "--acknowledge-gap",
            description = "The journal may have lost records, and every intent from before has been accounted for.")
    boolean acknowledgeGap;

    @Option(names = "--trim-history", description = "Delete history past 4 GiB or 90 days. Otherwise none is deleted.")
    boolean trimHistory;

    @Mixin
    final RuntimeOptions runtime = new RuntimeOptions();

    @Mixin
    HttpOptions http;

    /** The device's own address. */
    String address() {
        if (to == null && listen == null) {
            throw new IllegalArgumentException("give --to ADDRESS, or --listen ADDRESS for a device that dials in");
        }
        return to != null ? to : CallerId.addressOf(device.name).toString();
    }

    Detent open(Settings.Builder settings, OpenMode mode) {
        Names.check("a device", device.name);
        if ((CallerId.isDialIn(Address.parse(address())) || isConverter()) != (listen != null)) {
            throw new IllegalArgumentException(
                    listen == null
                            ? "a device that dials in needs --listen ADDRESS"
                            : "the device either is dialled or dials in: give --to or --listen");
        }
        Limits.check("--wait", wait);
        JournalOptions options =
                trimHistory ? runtime.journal() : runtime.journal().keepingAllHistory();
        Detent.Builder builder = Detent.builder();
        HttpDriver driver = http.driverFor(address());
        if (driver != null) {
            if (runtime.links.hasTlsFiles()) {
                throw new IllegalArgumentException("--tls-key and --tls-trust are not for HTTP: give --https-ca");
            }
            builder.driver(driver);
            settings.maxPayload(Limits.MAX_BYTES);
        }
        return builder.settings(
                        settings.journal(options).closeWithin(CLOSE_WITHIN).build())
                .transports(runtime.transportFor(listen != null ? listen : address()))
                .open(device.journal.store(), mode);
    }

    Device connect(Detent detent, Console console) {
        if (detent.created()) {
            console.note("made a new journal in " + device.journal);
        }
        findDevice(detent.devices());
        String name = device.name;
        String address = address();
        String known = detent.devices().get(name);
        if (known != null && !moved && !device.sameDevice(known, Address.parse(address))) {
            throw new IllegalArgumentException("the journal knows device '" + name + "' at " + known + ", not "
                    + address + ": add --moved if it is the same device, or name the other one with --device");
        }
        DeviceListener listener = listen == null
                ? null
                : isConverter() ? detent.listenFor(ModbusStream.REGISTRATION, listen) : detent.listen(listen);
        Device opened = moved ? detent.movedDevice(name, address) : detent.device(name, address);
        if (replaced) {
            opened.replace();
        }
        if (reinstate) {
            opened.reinstate(address);
        }
        boolean retired = opened.state() == DeviceState.RETIRED;
        if (retired) {
            console.note("device '" + name + "' is retired: to bring it back, give --reinstate");
        }
        if (acknowledgeGap) {
            detent.acknowledgeJournalGap();
        } else if (detent.hasJournalGap()) {
            console.note(device.journal + " may have lost records, and has a gap until you give --acknowledge-gap");
            console.note(JournalCommand.BEFORE_ACKNOWLEDGING);
        }
        if (listener != null && !retired) {
            awaitCall(opened, listener, console);
        }
        return opened;
    }

    /** A device that dials in has its name as its address, so only --to can find one. */
    void findDevice(Map<String, String> addresses) {
        if (to != null) {
            device.findAt(Address.parse(to), addresses);
        }
    }

    private boolean isConverter() {
        return ModbusDriver.dialsIn(Address.parse(address()));
    }

    /** A device that has found no host for a while dials only once a minute, and no deadline should run meanwhile. */
    private void awaitCall(Device awaited, DeviceListener listener, Console console) {
        console.note("waiting at " + listener.address() + " for '" + awaited.name() + "' to dial in");
        long endNs = System.nanoTime() + wait.toNanos();
        String told = "";
        while (!awaited.await(DeviceState.CONNECTED, GLANCE) && awaited.state() != DeviceState.HALTED) {
            String news = awaited.trouble().isEmpty() ? listener.lastRefusal() : awaited.trouble();
            if (!news.isEmpty() && !news.equals(told)) {
                told = news;
                console.note(news);
            }
            if (System.nanoTime() - endNs >= 0) {
                console.note("'" + awaited.name() + "' has not dialled in");
                return;
            }
        }
    }

    @Override
    public void close() {
        runtime.links.close();
    }
}
