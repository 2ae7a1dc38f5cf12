/** MQTT as a link, and a driver for devices that take commands on a topic. */
module dev.detent.mqtt {
    requires transitive dev.detent.runtime;
    requires com.hivemq.client.mqtt;
    requires io.reactivex.rxjava2;

    exports dev.detent.mqtt;
}
