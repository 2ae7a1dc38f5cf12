package dev.detent.transport;

import com.fazecast.jSerialComm.SerialPort;
import java.lang.reflect.Field;
import java.lang.reflect.InaccessibleObjectException;
import java.util.List;

/**
 * Keeps serial ports open while the JVM shuts down, so that a hook can still send "pump off" and close its host.
 *
 * <p>jSerialComm's own hook closes every port, at the same time as the application's hooks run. It cannot be removed,
 * and nothing tells when the others have finished. But it first starts the threads that were registered with it, and
 * this one ends it there. The operating system closes the ports when the process is gone.
 */
final class SerialShutdown extends Thread {
    private SerialShutdown() {
        super("detent-serial-shutdown");
    }

    static void install() {
        SerialPort.addShutdownHook(new SerialShutdown());
    }

    /** Runs on the library's hook. */
    @Override
    public synchronized void start() {
        runLaterHooks();
        Thread.currentThread().setUncaughtExceptionHandler((thread, expected) -> {});
        throw new IllegalStateException("the ports are left open for other shutdown hooks");
    }

    /**
     * The application may have registered hooks of its own with the library, which will not get to them now. Only a
     * private field lists them. If that cannot be read, they are skipped with an error, and the ports still stay open.
     */
    private void runLaterHooks() {
        try {
            Field field = SerialPort.class.getDeclaredField("shutdownHooks");
            field.setAccessible(true);
            List<?> hooks = List.copyOf((List<?>) field.get(null));
            for (Object later : hooks.subList(hooks.indexOf(this) + 1, hooks.size())) {
                Thread hook = (Thread) later;
                hook.start();
                hook.join();
            }
        } catch (ReflectiveOperationException | InaccessibleObjectException | InterruptedException e) {
            throw new IllegalStateException("the hooks that are registered with jSerialComm did not all run", e);
        }
    }
}
