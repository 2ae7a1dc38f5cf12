package dev.detent.command;

import dev.detent.link.Transport;
import dev.detent.log.Durability;
import dev.detent.log.JournalOptions;
import java.util.function.Supplier;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options that a host and a device have in common. Whoever asks for a transport closes {@link #links}. */
final class RuntimeOptions {
    @Option(
            names = "--durability",
            paramLabel = "KIND",
            description = "What the journal survives: power-cut (the default) or process-crash.")
    Durability durability = Durability.POWER_CUT;

    @Option(
            names = "--accept-unauthenticated",
            description =
                    "Listen off loopback without TLS. Whoever can reach the address can then pose as the other side.")
    boolean acceptUnauthenticated;

    @Mixin
    final TransportOptions links = new TransportOptions();

    JournalOptions journal() {
        return JournalOptions.defaults().withDurability(durability);
    }

    Supplier<Transport> transportFor(String address) {
        return links.transportFor(address, acceptUnauthenticated);
    }
}
