/** Simulated devices, a kit that tests an application or a driver under faults, and the conformance checks for firmware. */
module dev.detent.simulator {
    requires transitive dev.detent.runtime;

    exports dev.detent.conform;
    exports dev.detent.device;
    exports dev.detent.kit;
}
