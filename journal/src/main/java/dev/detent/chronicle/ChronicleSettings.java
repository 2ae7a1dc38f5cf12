package dev.detent.chronicle;

import java.util.Map;

/**
 * Keeps Chronicle from printing, reporting and starting threads. It reads these settings only from system properties,
 * once, as its classes load. A property that the application has set is left alone.
 */
final class ChronicleSettings {
    private static final Map<String, String> QUIET = Map.of(
            "chronicle.announcer.disable", "true",
            "chronicle.analytics.disable", "true",
            "chronicle.disk.monitor.disable", "true",
            // Unmap when a queue is closed, and not later on another thread.
            "background.releaser", "false",
            // Hides SLF4J's notice that the application has no logger. A logger that it has works as before.
            "slf4j.internal.verbosity", "ERROR");

    private ChronicleSettings() {}

    static void apply() {
        // No descriptor can require Chronicle Queue, so a build tool may leave it on the class path beside this module.
        Class<?> own = ChronicleSettings.class;
        own.getModule().addReads(own.getClassLoader().getUnnamedModule());
        QUIET.forEach(System.getProperties()::putIfAbsent);
    }
}
