package dev.detent.peers;

import dev.detent.Detent;
import dev.detent.ModbusStream;
import dev.detent.api.OutcomeHandler;
import dev.detent.latency.Exchange;
import dev.detent.latency.LinkKind;
import dev.detent.latency.Plan;
import dev.detent.latency.Tuning;
import dev.detent.modbus.ModbusRequest;
import dev.detent.peers.ModbusUnit.Frames;
import dev.detent.transport.LinkOptions;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongConsumer;
import javax.net.ServerSocketFactory;
import javax.net.ssl.SSLContext;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/** ONCE writes of a register to a {@link ModbusUnit}, under any Modbus scheme. The two serial ones need socat. */
public final class ModbusFramings implements Exchange {
    private final ModbusRequest request = new ModbusRequest();
    private final OutcomeHandler handler;
    private final ModbusUnit unit;
    private final Detent host;
    private final ModbusStream stream;
    private @Nullable Process cable;

    public ModbusFramings(String scheme, Plan plan, LongConsumer answered)
            throws IOException, GeneralSecurityException {
        handler = result -> {
            if (!result.succeeded()) {
                throw new IllegalStateException("a write failed: " + result.copy());
            }
            answered.accept(result.keyNumber());
        };
        SSLContext tls = scheme.endsWith("tls") ? LinkKind.newContext(plan) : null;
        ServerSocketFactory sockets = tls == null ? ServerSocketFactory.getDefault() : tls.getServerSocketFactory();
        unit = scheme.endsWith("udp") ? new ModbusUnit() : new ModbusUnit(framesOf(scheme), listen(sockets));
        String place = scheme.endsWith("rtu") || scheme.endsWith("ascii")
                ? plugIn(plan.disk().resolve("port")) + "?baud=115200&unit=1&"
                : "//127.0.0.1:" + unit.port() + "/1?";
        LinkOptions links =
                tls == null ? LinkOptions.defaults() : LinkOptions.defaults().withTls(tls);
        host = Tuning.FAST.host(plan.disk().resolve("host"), links);
        String address = scheme + ":" + place + "timeout=" + Tuning.PATIENCE.toSeconds() + "s";
        // Loopback never delivers a datagram twice.
        address += scheme.endsWith("udp") ? "&repeats=no" : "";
        stream = new ModbusStream(host.device("unit", address).stream("writes"));
    }

    @Override
    public boolean send(long key, long nowNs) {
        return stream.submit(request.writeRegister(0, (int) key & 0x7FFF), key, nowNs + Tuning.PATIENCE.toNanos()) > 0;
    }

    @Override
    public void poll() {
        host.poll(handler);
    }

    @Override
    public long effects() {
        return unit.writes();
    }

    @Override
    public void close() {
        CloseHelper.closeAll(host, unit, cable == null ? null : cable::destroy);
    }

    private static Frames framesOf(String scheme) {
        return scheme.contains("rtu") ? Frames.RTU : scheme.contains("ascii") ? Frames.ASCII : Frames.MBAP;
    }

    private static ServerSocket listen(ServerSocketFactory sockets) throws IOException {
        return sockets.createServerSocket(0, 1, InetAddress.getLoopbackAddress());
    }

    /** Joins a pseudo-terminal to the unit. */
    private Path plugIn(Path port) throws IOException {
        Process socat = new ProcessBuilder(
                        "socat", "pty,rawer,link=" + port, "tcp:127.0.0.1:" + unit.port() + ",nodelay")
                .start();
        cable = socat;
        while (socat.isAlive() && !Files.exists(port)) {
            LockSupport.parkNanos(1_000_000);
        }
        return port;
    }
}
