/**
 * Sends commands to devices, never twice, and says truthfully what became of them. A host starts at {@link
 * dev.detent.Detent}, and a device at {@link dev.detent.DeviceServer}.
 *
 * @uses dev.detent.driver.Driver
 */
@SuppressWarnings("module") // Modules that are built later.
module dev.detent.runtime {
    // HdrHistogram declares no module name. It is read through Agrona, which is an automatic module too.
    requires transitive dev.detent.journal;
    requires com.lmax.disruptor;
    requires static com.fazecast.jSerialComm;
    requires static micrometer.core;

    exports dev.detent;
    exports dev.detent.api;
    exports dev.detent.driver;
    exports dev.detent.handler;
    exports dev.detent.health;
    exports dev.detent.inspect;
    exports dev.detent.link;
    exports dev.detent.transport;
    exports dev.detent.client to
            dev.detent.simulator;
    exports dev.detent.ledger to
            dev.detent.simulator;
    exports dev.detent.limits to
            dev.detent.http,
            dev.detent.mqtt,
            dev.detent.postgresql,
            dev.detent.simulator;
    exports dev.detent.protocol to
            dev.detent.simulator;

    uses dev.detent.driver.Driver;
}
