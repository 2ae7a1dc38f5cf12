package dev.detent;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.detent.chronicle.ChronicleStore;
import dev.detent.files.Drafts;
import dev.detent.store.Mailbox;
import dev.detent.store.Store;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * The mailbox of a journal in a folder. Whoever may write there may already rewrite the journal. Each file appears whole,
 * by a rename. The host takes a request by renaming it and the sender withdraws one by deleting it, so exactly one of the
 * two happens. While it is idle, looking for requests makes one system call, and allocates nothing.
 */
final class FolderMailbox implements Mailbox {
    static final String FOLDER = "mailbox";

    /** Senders make this file after their request, so that the folder is listed only when there is something in it. */
    static final String BELL = "bell";

    private static final String REQUEST = ".request";
    private static final String TAKEN = ".taken";
    private static final String ANSWER = ".answer";
    private static final int MAX_REQUEST_BYTES = 16 * 1024;

    /** Room for the keys in doubt of many full windows. */
    private static final int MAX_ANSWER_BYTES = 256 << 20;

    /** Files of this age were left by a process that died. */
    private static final Duration ABANDONED = Duration.ofDays(1);

    private final Path journal;
    private final Path folder;
    private final File bell;

    private FolderMailbox(Path journal) {
        this.journal = journal.toAbsolutePath();
        folder = this.journal.resolve(FOLDER);
        bell = folder.resolve(BELL).toFile();
    }

    /** The store's own mailbox, or else that of its folder, if it has one. */
    static Optional<Mailbox> of(Store store) {
        if (!(store instanceof ChronicleStore)) {
            return store.mailbox();
        }
        FolderMailbox mailbox = new FolderMailbox(Path.of(store.location()));
        try {
            mailbox.create();
        } catch (IOException diskIsFull) {
            // A sender makes it, once there is room.
        }
        return Optional.of(mailbox);
    }

    /** The first line says when it expires. */
    @Override
    public void post(Request request) throws IOException {
        create();
        write(file(request.id(), REQUEST), Instant.now().plus(request.left()) + "\n" + request.text());
        try {
            Files.write(bell.toPath(), new byte[0]);
        } catch (IOException e) {
            if (withdraw(request.id())) {
                throw e;
            }
        }
    }

    @Override
    public boolean withdraw(String id) throws IOException {
        return Files.deleteIfExists(file(id, REQUEST));
    }

    @Override
    public Optional<String> collect(String id) throws IOException {
        if (Files.notExists(file(id, ANSWER))) {
            return Optional.empty();
        }
        String answer = read(file(id, ANSWER), MAX_ANSWER_BYTES);
        Files.delete(file(id, ANSWER));
        return Optional.of(answer);
    }

    @Override
    public List<Request> take() throws IOException {
        if (!bell.delete()) {
            return List.of();
        }
        List<Request> taken = new ArrayList<>();
        try (DirectoryStream<Path> files = Files.newDirectoryStream(folder)) {
            files.forEach(file -> handle(file, taken));
        } catch (DirectoryIteratorException e) {
            OperatorService.warn(e);
        }
        return taken;
    }

    @Override
    public void answer(String id, String text) throws IOException {
        write(file(id, ANSWER), text);
        Files.delete(file(id, TAKEN));
    }

    private void handle(Path file, List<Request> taken) {
        String name = file.getFileName().toString();
        try {
            Instant written = Files.getLastModifiedTime(file, NOFOLLOW_LINKS).toInstant();
            if (written.isBefore(Instant.now().minus(ABANDONED))) {
                Files.delete(file);
            } else if (name.endsWith(REQUEST)) {
                String id = name.substring(0, name.length() - REQUEST.length());
                Files.move(file, file(id, TAKEN), StandardCopyOption.ATOMIC_MOVE);
                readTaken(id).ifPresent(taken::add);
            }
        } catch (NoSuchFileException withdrawn) {
            // Its sender has given up, or has cleared up.
        } catch (IOException e) {
            OperatorService.warn(e);
        }
    }

    /** Answers at once a request that cannot be read. */
    private Optional<Request> readTaken(String id) throws IOException {
        try {
            String[] parts = read(file(id, TAKEN), MAX_REQUEST_BYTES).split("\n", 2);
            if (parts.length < 2) {
                throw new IOException("the request is incomplete");
            }
            return Optional.of(new Request(id, parts[1], Duration.between(Instant.now(), Instant.parse(parts[0]))));
        } catch (IOException | DateTimeException e) {
            answer(id, String.valueOf(e.getMessage()));
            return Optional.empty();
        }
    }

    private Path file(String id, String ending) {
        return folder.resolve(id + ending);
    }

    /** The folder belongs to the journal's owner, even if root makes it. */
    private void create() throws IOException {
        if (Files.notExists(folder)) {
            ChronicleStore.at(journal).handOver(Files.createDirectories(folder));
        }
    }

    private void write(Path file, String text) throws IOException {
        Path draft = Path.of(file + ".draft");
        Drafts.publish(draft, file, () -> {
            Files.write(draft, text.getBytes(UTF_8), StandardOpenOption.CREATE_NEW);
            ChronicleStore.at(journal).handOver(draft);
        });
    }

    private static String read(Path file, int maxBytes) throws IOException {
        // Opening a pipe would wait for ever.
        if (!Files.isRegularFile(file, NOFOLLOW_LINKS)) {
            throw new IOException(file + " is no ordinary file");
        }
        try (InputStream in = Files.newInputStream(file, NOFOLLOW_LINKS)) {
            byte[] bytes = in.readNBytes(maxBytes + 1);
            if (bytes.length > maxBytes) {
                throw new IOException(file + " has more than " + maxBytes + " bytes");
            }
            return new String(bytes, UTF_8);
        }
    }
}
