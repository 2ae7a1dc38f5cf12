package dev.detent.transport;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.fazecast.jSerialComm.SerialPort;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.locks.LockSupport;

/** Opens ports with jSerialComm. */
final class SerialPorts {
    /** The shortest that POSIX allows. It is how long a reader takes to notice a close; bytes wake it at once. */
    private static final int READ_TIMEOUT_MS = 100;

    private SerialPorts() {}

    /** One name for a port however it is spelled, such as by a link in {@code /dev/serial/by-id}. */
    static String identify(String port) throws IOException {
        // Given a missing path, jSerialComm would open whatever in /dev has the same file name.
        return File.separatorChar == '/' ? Path.of(port).toRealPath().toString() : port;
    }

    static SerialPort open(String name, SerialSettings settings) throws IOException {
        SerialLibrary.load();
        SerialPort port = SerialPort.getCommPort(name);
        int parity = switch (settings.parity()) {
            case NONE -> SerialPort.NO_PARITY;
            case EVEN -> SerialPort.EVEN_PARITY;
            case ODD -> SerialPort.ODD_PARITY;
        };
        int stopBits = settings.stopBits() == 1 ? SerialPort.ONE_STOP_BIT : SerialPort.TWO_STOP_BITS;
        port.setComPortParameters(settings.baud(), settings.dataBits(), stopBits, parity);
        setTimeouts(port);
        prepareDirection(port, settings.direction());
        if (!port.openPort(0)) {
            throw new IOException(
                    "the port did not open (system error " + port.getLastErrorCode()
                            + "): check that it is a serial port with these settings, that you may use it, and that nothing else does");
        }
        if (!switchDriver(port, settings.direction(), false)) {
            port.closePort();
            throw new IOException("the port has no RTS line, so it cannot have rs485=software");
        }
        // What arrived before now answers nothing that this link will send.
        port.flushIOBuffers();
        return port;
    }

    /** Switches an RS-485 line's driver on or off, if that is up to us. Returns false if RTS could not be set. */
    static boolean switchDriver(SerialPort port, Rs485Direction direction, boolean on) {
        if (direction.control() != Rs485Direction.Control.SOFTWARE) {
            return true;
        }
        pause(on ? 0 : direction.afterNs());
        boolean switched = on == direction.rtsHigh() ? port.setRTS() : port.clearRTS();
        pause(on ? direction.beforeNs() : 0);
        return switched;
    }

    /** Ends a write that is stuck: discarding makes room for it, and setting the port up again wakes it. */
    static void freeWriter(SerialPort port) {
        port.flushIOBuffers();
        setTimeouts(port);
    }

    private static void prepareDirection(SerialPort port, Rs485Direction direction) {
        if (direction.control() == Rs485Direction.Control.KERNEL) {
            int beforeUs = (int) NANOSECONDS.toMicros(direction.beforeNs());
            int afterUs = (int) NANOSECONDS.toMicros(direction.afterNs());
            port.setRs485ModeParameters(true, direction.rtsHigh(), beforeUs, afterUs);
        } else {
            // Otherwise the library switches off the kernel's RS-485 mode, and with it the line's driver.
            port.disableRs485ModeControl();
        }
        if (direction.control() != Rs485Direction.Control.NONE && direction.rtsHigh()) {
            // The library opens a port with RTS asserted, which would hold the line against its other users.
            port.clearRTS();
        }
    }

    /** The writing thread is unparked for other reasons too. */
    private static void pause(long durationNs) {
        long endNs = System.nanoTime() + durationNs;
        for (long leftNs = durationNs; leftNs > 0; leftNs = endNs - System.nanoTime()) {
            LockSupport.parkNanos(leftNs);
        }
    }

    private static void setTimeouts(SerialPort port) {
        port.setComPortTimeouts(
                SerialPort.TIMEOUT_READ_SEMI_BLOCKING | SerialPort.TIMEOUT_WRITE_BLOCKING, READ_TIMEOUT_MS, 0);
    }
}
