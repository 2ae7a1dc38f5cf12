package dev.detent.command;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.ghgande.j2mod.modbus.ModbusSlaveException;
import com.ghgande.j2mod.modbus.facade.ModbusTCPMaster;
import com.ghgande.j2mod.modbus.procimg.Register;
import com.ghgande.j2mod.modbus.procimg.SimpleRegister;
import com.ghgande.j2mod.modbus.util.BitVector;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ModbusDeviceTest {
    @TempDir
    Path folder;

    @Test
    void anotherLibraryReadsWhatItWroteAndSendRepeatsNoWriteWhoseReplyIsLost() throws Exception {
        Path writes = folder.resolve("writes");
        try (Child unit = Child.start(
                "modbus-device", "--listen", "modbus-tcp://127.0.0.1:0/7", "--effects", writes, "--lose-every", 6)) {
            String address = unit.awaitLine("listening ");
            useJ2mod(URI.create(address).getPort());

            Object[] send = Pump.hostCommand("send", folder, address + "?timeout=30s", "--batch", "-");
            Cli.Run both = Cli.runWithInput("a:1 read-write 65534 2 65534 9\n", send);
            assertEquals("[9,23]", Expect.success(both).get("values").toString());
            send = Pump.hostCommand(
                    "send", folder, address + "?timeout=100ms", "--key", "a:2", "write-register", 1, 13);
            assertEquals(11, Cli.run(send).status());
            assertEquals(11, Cli.run(send).status());

            // The unit serves requests in order, so this reply also shows that the file is complete.
            send = Pump.hostCommand("send", folder, address + "?timeout=30s", "read-holding", 1, 1);
            assertEquals("[13]", Expect.success(Cli.run(send)).get("values").toString());
            assertEquals(
                    List.of(
                            "write-registers 65534 65535 18",
                            "mask-write 65535 23",
                            "write-coils 3 1 0 0 0 0 0 0 0 1",
                            "write-coil 4 1",
                            "read-write 65534 9",
                            "write-register 1 13"),
                    Files.readAllLines(writes));
        }
    }

    private static void useJ2mod(int port) throws Exception {
        ModbusTCPMaster master = new ModbusTCPMaster("127.0.0.1", port, 60_000, false);
        master.connect();
        try {
            master.writeMultipleRegisters(
                    7, 65_534, new Register[] {new SimpleRegister(0xFFFF), new SimpleRegister(0x12)});
            master.maskWriteRegister(7, 65_535, 0xF2, 0x25);
            assertEquals(0x17, master.readInputRegisters(7, 65_534, 2)[1].getValue());
            BitVector coils = BitVector.createBitVector(new byte[] {1, 1}, 9);
            master.writeMultipleCoils(7, 3, coils);
            master.writeCoil(7, 4, true);
            assertEquals("[6, 2, 0]", Arrays.toString(master.readCoils(7, 2, 17).getBytes()));
            assertThrows(ModbusSlaveException.class, () -> master.readMultipleRegisters(7, 65_535, 2));
        } finally {
            master.disconnect();
        }
    }
}
