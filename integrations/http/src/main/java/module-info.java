/**
 * The driver for devices with an HTTP interface.
 *
 * @provides dev.detent.driver.Driver
 */
module dev.detent.http {
    requires transitive dev.detent.runtime;
    requires org.apache.httpcomponents.core5.httpcore5;

    exports dev.detent.http;

    provides dev.detent.driver.Driver with
            dev.detent.http.HttpDriver;
}
