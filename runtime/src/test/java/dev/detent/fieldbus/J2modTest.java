package dev.detent.fieldbus;

import static dev.detent.testing.Ports.freePort;
import static org.junit.jupiter.api.Assertions.assertEquals;

import com.ghgande.j2mod.modbus.procimg.SimpleDigitalIn;
import com.ghgande.j2mod.modbus.procimg.SimpleDigitalOut;
import com.ghgande.j2mod.modbus.procimg.SimpleInputRegister;
import com.ghgande.j2mod.modbus.procimg.SimpleProcessImage;
import com.ghgande.j2mod.modbus.procimg.SimpleRegister;
import com.ghgande.j2mod.modbus.slave.ModbusSlave;
import com.ghgande.j2mod.modbus.slave.ModbusSlaveFactory;
import java.net.InetAddress;
import org.junit.jupiter.api.Test;

class J2modTest extends ForeignServerContract {
    @Test
    void everyFunctionWorksOverTcp() throws Exception {
        SimpleProcessImage image = new SimpleProcessImage(1);
        for (int i = 0; i < SIZE; i++) {
            image.addDigitalOut(new SimpleDigitalOut(false));
            image.addDigitalIn(new SimpleDigitalIn(i % 3 == 0));
            image.addRegister(new SimpleRegister(0));
            image.addInputRegister(new SimpleInputRegister(1000 + i));
        }
        int port = freePort();
        ModbusSlave slave = ModbusSlaveFactory.createTCPSlave(InetAddress.getLoopbackAddress(), port, 1, false);
        slave.addProcessImage(1, image);
        slave.open();
        try {
            checkEveryFunction("modbus-tcp://127.0.0.1:" + port + "/1?" + PATIENT);
            assertEquals(0x3344, image.getRegister(3).getValue());
        } finally {
            host.close();
            slave.close();
        }
    }
}
