/** Modbus requests and values. The formats of the wire and the journal are here too, for Detent's other modules. */
@SuppressWarnings({"module", "requires-transitive-automatic"}) // Modules that are built later, and Agrona.
module dev.detent.codec {
    requires transitive org.agrona;
    requires transitive org.jspecify;

    exports dev.detent.modbus;
    exports dev.detent.bytes to
            dev.detent.journal,
            dev.detent.runtime,
            dev.detent.simulator;
    exports dev.detent.frame to
            dev.detent.runtime,
            dev.detent.simulator;
    exports dev.detent.pdu to
            dev.detent.runtime;
    exports dev.detent.record to
            dev.detent.runtime;
    exports dev.detent.run to
            dev.detent.runtime,
            dev.detent.simulator;
    exports dev.detent.wire to
            dev.detent.runtime,
            dev.detent.simulator;
}
