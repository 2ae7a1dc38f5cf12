module app {
    requires dev.detent.http;
    requires dev.detent.mqtt;
    requires dev.detent.postgresql;
    requires dev.detent.simulator;
    requires jdk.httpserver;

    // Maven warns a module that exports something, if any module that it needs has only a guessed name.
    exports app;
}
