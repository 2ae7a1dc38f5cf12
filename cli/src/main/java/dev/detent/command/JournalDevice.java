package dev.detent.command;

import dev.detent.api.KeyKind;
import dev.detent.ledger.HostLedger;
import dev.detent.ledger.HostStream;
import dev.detent.wal.StoreReader;
import picocli.CommandLine.Option;

/** The options that name one device in a host's journal. */
final class JournalDevice {
    @Option(
            names = "--journal",
            required = true,
            paramLabel = "DIR",
            description = "The host's journal: a folder, or a PostgreSQL URL.")
    JournalPlace journal;

    @Option(
            names = "--device",
            paramLabel = "NAME",
            description = "The device's name in the journal. Default: default.")
    String name = "default";

    /** The kind of key that a stream holds, without opening the journal for writing. NONE if that does not say. */
    KeyKind keyKindOf(String stream) {
        HostLedger ledger = new HostLedger();
        try {
            StoreReader.of(journal.store()).readLatest(ledger::onRecord);
        } catch (RuntimeException noSoundJournal) {
            // Opening it makes one, or says what is wrong and what to do.
        }
        return ledger.streams().stream()
                .filter(known ->
                        known.name().equals(stream) && known.device().name().equals(name))
                .map(HostStream::keyKind)
                .findAny()
                .orElse(KeyKind.NONE);
    }
}
