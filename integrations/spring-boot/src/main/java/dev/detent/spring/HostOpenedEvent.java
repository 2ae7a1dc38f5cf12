package dev.detent.spring;

import dev.detent.Detent;

/**
 * This process has come to own the journal, and the devices in the properties are open. Open any others here, because
 * each term has a new host. {@link DetentHost} already hands the host out, so other threads may use it while the
 * listeners run. A listener that throws stops the host for good.
 */
public record HostOpenedEvent(Detent host) {}
