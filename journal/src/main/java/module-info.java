/** How a journal is opened, written and read. */
@SuppressWarnings("module") // Modules that are built later.
module dev.detent.journal {
    requires transitive dev.detent.codec;

    // Chronicle Queue and Wire declare no module names, and Maven warns everyone who builds on a guessed one. They are
    // read through these two, because a module that reads one automatic module reads all.
    requires chronicle.bytes;
    requires chronicle.core;

    // What Chronicle uses, and as an automatic module cannot ask for.
    requires java.logging;
    requires java.management;
    requires java.naming;
    requires java.sql;
    requires jdk.unsupported;
    requires org.slf4j;

    exports dev.detent.log;
    exports dev.detent.chronicle to
            dev.detent.runtime;
    exports dev.detent.store to
            dev.detent.postgresql,
            dev.detent.runtime,
            dev.detent.simulator;
    exports dev.detent.wal to
            dev.detent.runtime,
            dev.detent.simulator;
}
