package dev.detent.client;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** Agrona and Chronicle reach into the JDK. Left to themselves they would fail late, and for one flag at a time. */
public final class JvmFlags {
    private static final Module BASE = Object.class.getModule();
    private static final Module OWN = JvmFlags.class.getModule();
    private static final Module CHRONICLE = library("chronicle.core");

    private static final List<Access> NEEDED = List.of(
            new Access(false, "jdk.internal.misc", List.of(library("org.agrona"), CHRONICLE)),
            new Access(false, "sun.nio.ch", List.of(OWN, CHRONICLE)),
            new Access(false, "jdk.internal.ref", List.of(CHRONICLE, library("chronicle.bytes"))),
            new Access(true, "java.lang.reflect", List.of(CHRONICLE)));

    private JvmFlags() {}

    public static void check() {
        // A build tool may leave HdrHistogram and the optional libraries on the class path beside this module.
        OWN.addReads(JvmFlags.class.getClassLoader().getUnnamedModule());
        if (NEEDED.stream().allMatch(Access::granted)) {
            Library.AGRONA.check();
            return;
        }
        List<String> flags = new ArrayList<>();
        if (OWN.isNamed()) {
            // Nothing requires the optional libraries, or those that automatic modules use, so the JVM would leave them
            // out.
            flags.add("--add-modules=ALL-DEFAULT,ALL-MODULE-PATH");
        }
        NEEDED.forEach(access -> flags.add(access.flag()));
        // Without these two, newer JDKs work and print warnings.
        flags.add("--enable-native-access=" + names(Stream.of(library("com.fazecast.jSerialComm"))));
        flags.add("-Dsun.misc.unsafe.memory.access=allow");
        throw new IllegalStateException("Detent needs the JVM to be started with " + String.join(" ", flags));
    }

    /** On the module path a library has a module of its own, and a flag has to name it. */
    private static Module library(String name) {
        return Objects.requireNonNullElse(OWN.getLayer(), ModuleLayer.boot())
                .findModule(name)
                .orElse(JvmFlags.class.getClassLoader().getUnnamedModule());
    }

    private static String names(Stream<Module> modules) {
        return modules.map(module -> module.isNamed() ? module.getName() : "ALL-UNNAMED")
                .distinct()
                .collect(joining(","));
    }

    private record Access(boolean reflective, String jdkPackage, List<Module> users) {
        boolean granted() {
            return users.stream()
                    .allMatch(user -> reflective ? BASE.isOpen(jdkPackage, user) : BASE.isExported(jdkPackage, user));
        }

        String flag() {
            return (reflective ? "--add-opens" : "--add-exports") + "=java.base/" + jdkPackage + "="
                    + names(users.stream());
        }
    }
}
