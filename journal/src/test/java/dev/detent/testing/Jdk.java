package dev.detent.testing;

import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Command lines for the tools of the JDK that runs the tests. Each list may be added to. */
public final class Jdk {
    /** Makes a process that has little to do start sooner. */
    public static final String QUICK_JIT = "-XX:TieredStopAtLevel=1";

    private Jdk() {}

    public static String tool(String name) {
        return Path.of(System.getProperty("java.home"), "bin", name).toString();
    }

    /** Runs a class of the tests' class path with the flags that Detent needs. The options can override both. */
    public static List<String> java(Class<?> main, String... options) {
        List<String> command = new ArrayList<>(List.of(tool("java"), "-XX:+UseSerialGC"));
        ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
                .filter(flag -> flag.matches("--add-.*|--enable-native-access.*|-Dsun.misc.unsafe.*"))
                .forEach(command::add);
        command.addAll(List.of("-cp", System.getProperty("java.class.path")));
        command.addAll(List.of(options));
        command.add(main.getName());
        return command;
    }

    /** Adds a key with a self-signed certificate for 127.0.0.1 to a key store. */
    public static List<String> newKey(Path store, String password, String alias, String commonName) {
        List<String> command = new ArrayList<>(List.of(tool("keytool"), "-J" + QUICK_JIT, "-genkeypair"));
        command.addAll(List.of("-keystore", store.toString(), "-storepass", password, "-alias", alias));
        command.addAll(List.of("-keyalg", "EC", "-dname", "CN=" + commonName, "-ext", "san=ip:127.0.0.1"));
        return command;
    }
}
