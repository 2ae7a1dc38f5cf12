package dev.detent.postgresql;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.detent.store.Mailbox;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.LongSupplier;

/** A journal's mailbox. Time is counted on the server's clock, so the machines' clocks need not agree. */
final class MailTable implements Mailbox {
    private final DatabaseSession session;
    private final String journal;
    private final LongSupplier term;

    MailTable(DatabaseSession session, String journal, LongSupplier term) {
        this.session = session;
        this.journal = journal;
        this.term = term;
    }

    /** It also clears away what senders that died have left. */
    @Override
    public void post(Request request) throws IOException {
        session.execute(
                "WITH old AS (DELETE FROM detent_mail WHERE expires < now() - interval '1 day')"
                        + " INSERT INTO detent_mail SELECT ?, id, now() + ? * interval '1 ms', ? FROM detent_journal"
                        + " WHERE name = ? ON CONFLICT DO NOTHING",
                request.id(),
                request.left().toMillis(),
                request.text().getBytes(UTF_8),
                journal);
    }

    @Override
    public boolean withdraw(String id) throws IOException {
        return session.first(
                        "DELETE FROM detent_mail WHERE id = ? AND request IS NOT NULL RETURNING id", row -> true, id)
                .isPresent();
    }

    @Override
    public Optional<String> collect(String id) throws IOException {
        return session.first(
                "DELETE FROM detent_mail WHERE id = ? AND answer IS NOT NULL RETURNING answer",
                row -> new String(row.getBytes(1), UTF_8),
                id);
    }

    /** A host that has been deposed takes nothing. */
    @Override
    public List<Request> take() throws IOException {
        long askedNs = System.nanoTime();
        return session.all(
                "UPDATE detent_mail m SET request = NULL FROM detent_mail was JOIN detent_journal j ON j.id = was.journal"
                        + " WHERE j.name = ? AND j.term = ? AND m.id = was.id AND m.request IS NOT NULL"
                        + " RETURNING m.id, was.request, (extract(epoch FROM m.expires - now()) * 1000)::bigint",
                row -> new Request(
                        row.getString(1),
                        new String(row.getBytes(2), UTF_8),
                        Duration.ofMillis(row.getLong(3)).minusNanos(System.nanoTime() - askedNs)),
                journal,
                term.getAsLong());
    }

    @Override
    public void answer(String id, String text) throws IOException {
        session.execute("UPDATE detent_mail SET answer = ? WHERE id = ?", text.getBytes(UTF_8), id);
    }
}
