package dev.detent.transport;

import dev.detent.link.Address;
import dev.detent.link.Transport;
import dev.detent.testing.Jdk;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;

/** A device in a JVM of its own, which echoes what it is sent. */
record OtherProcess(Process process, Address address) implements AutoCloseable {
    static OtherProcess listeningAt(String address) throws IOException {
        return listeningAt(address, Map.of());
    }

    static OtherProcess listeningAt(String address, Map<String, String> environment) throws IOException {
        List<String> command = Jdk.java(OtherProcess.class, Jdk.QUICK_JIT);
        command.add(address);
        ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
        builder.environment().putAll(environment);
        Process process = builder.start();
        return new OtherProcess(process, Address.parse(process.inputReader().readLine()));
    }

    public static void main(String[] arguments) {
        Transport transport = new StandardTransport(LinkOptions.defaults());
        System.out.println(
                transport.listen(Address.parse(arguments[0]), Echo::new).address());
        ProcessHandle parent = ProcessHandle.current().parent().orElseThrow();
        while (parent.isAlive()) {
            if (transport.poll() == 0 && !transport.await(Rig.PATIENCE_NS)) {
                LockSupport.parkNanos(1_000_000);
            }
        }
    }

    void kill() {
        process.destroyForcibly().onExit().join();
    }

    @Override
    public void close() {
        kill();
    }
}
