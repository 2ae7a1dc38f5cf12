package dev.detent.postgresql;

import static dev.detent.testing.Ports.freePort;

import com.ghgande.j2mod.modbus.ModbusException;
import com.ghgande.j2mod.modbus.procimg.SimpleProcessImage;
import com.ghgande.j2mod.modbus.procimg.SimpleRegister;
import com.ghgande.j2mod.modbus.slave.ModbusSlave;
import com.ghgande.j2mod.modbus.slave.ModbusSlaveFactory;
import dev.detent.DeviceServer;
import dev.detent.api.Operation;
import dev.detent.handler.DeviceDefinition;
import dev.detent.log.OpenMode;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;

/** A pump that speaks Detent's protocol, and a Modbus valve with no records and no fence. Both note what they do. */
final class Plant implements AutoCloseable {
    static final Operation DOSE = Operation.once("dose");

    /** The order is the dose's payload, or the value that was written. All processes share the clock. */
    record Effect(String device, long order, long atNs) {}

    final Queue<Effect> effects = new ConcurrentLinkedQueue<>();
    final AtomicInteger halts = new AtomicInteger();
    private final DeviceServer pump;
    private final ModbusSlave valve;
    private final int valvePort = freePort();

    Plant(Path folder) throws ModbusException {
        pump = DeviceServer.builder(DeviceDefinition.builder()
                        .guarded(
                                DOSE.name(), call -> note("pump", call.payload().getLong(0, ByteOrder.BIG_ENDIAN)))
                        .onHalt(halts::incrementAndGet)
                        .build())
                .journal(folder.resolve("pump"), OpenMode.CREATE)
                .listen("tcp://127.0.0.1:0");
        SimpleProcessImage image = new SimpleProcessImage(1);
        image.addRegister(new SimpleRegister(0) {
            @Override
            public synchronized void setValue(byte[] value) {
                super.setValue(value);
                note("valve", toUnsignedShort());
            }
        });
        valve = ModbusSlaveFactory.createTCPSlave(InetAddress.getLoopbackAddress(), valvePort, 16, false);
        valve.addProcessImage(1, image);
        valve.open();
    }

    static byte[] payload(long order) {
        return ByteBuffer.allocate(Long.BYTES).putLong(order).array();
    }

    String pumpAddress() {
        return pump.address();
    }

    String valveAddress() {
        return "modbus-tcp://127.0.0.1:" + valvePort + "/1";
    }

    List<Long> ordersOf(String device) {
        return effects.stream()
                .filter(effect -> effect.device.equals(device))
                .map(Effect::order)
                .toList();
    }

    private void note(String device, long order) {
        effects.add(new Effect(device, order, System.nanoTime()));
    }

    @Override
    public void close() {
        pump.close();
        valve.close();
    }
}
