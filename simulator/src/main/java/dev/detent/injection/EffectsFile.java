package dev.detent.injection;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.detent.api.Outcome;
import dev.detent.device.Hardware;
import java.io.Closeable;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/**
 * The physical world as a file: each effect is one line, {@code OPERATION N}, and has happened once that is whole.
 *
 * <p>Lines do not say whom they were for, so a second file, {@code FILE.intents}, notes each intent with the place where
 * its line will go, just before it is written. Only the last note can be without its line, and opening drops it if so.
 * The files are opened on first use.
 */
public final class EffectsFile implements Hardware, Closeable {
    private static final int LONGEST_LINE = 32;

    private final Path path;
    private @Nullable Opened opened;

    /** These files began in this run, so they cannot vouch for what an earlier run was doing. */
    private boolean unused;

    private record Opened(RandomAccessFile lines, IntentLog intents) {}

    public EffectsFile(Path path) {
        this.path = path.toAbsolutePath();
    }

    /** Makes the files or takes them up, so that trouble shows before the first command. */
    public synchronized void open() throws IOException {
        files();
    }

    @Override
    public synchronized void act(String operation, long number) throws IOException {
        append(null, operation, number);
    }

    @Override
    public synchronized void actFor(String intent, String operation, long number) throws IOException {
        append(intent, operation, number);
    }

    @Override
    public synchronized Outcome actedFor(String intent) throws IOException {
        IntentLog intents = files().intents;
        long place = intents.find(intent);
        if (place == IntentLog.ABSENT && unused) {
            intents.add(intent, IntentLog.ELSEWHERE);
            return Outcome.UNKNOWN;
        }
        return place == IntentLog.ABSENT
                ? Outcome.NOT_EXECUTED
                : place == IntentLog.ELSEWHERE ? Outcome.UNKNOWN : Outcome.EXECUTED;
    }

    private void append(@Nullable String intent, String operation, long number) throws IOException {
        Opened files = files();
        unused = false;
        try {
            long end = files.lines.length();
            if (intent != null) {
                files.intents.add(intent, end);
            }
            files.lines.seek(end);
            files.lines.write((operation + " " + number + "\n").getBytes(US_ASCII));
        } catch (IOException e) {
            // The next use then clears up as it would after a crash.
            close();
            throw e;
        }
    }

    private Opened files() throws IOException {
        if (opened != null) {
            return opened;
        }
        Path notes = Path.of(path + ".intents");
        if (Files.exists(path) && !Files.isRegularFile(path)) {
            throw new IOException(path + " is no ordinary file: name one for the effects");
        }
        unused = !Files.exists(path) || !Files.exists(notes);
        RandomAccessFile lines = new RandomAccessFile(path.toFile(), "rw");
        IntentLog intents = null;
        try {
            intents = new IntentLog(notes);
            if (unused || intents.lastPlace() > lines.length()) {
                unused = true;
                intents.clear();
            } else {
                dropUnfinishedLine(lines);
                if (intents.lastPlace() == lines.length()) {
                    intents.dropLast();
                }
            }
        } catch (IOException e) {
            CloseHelper.quietCloseAll(lines, intents);
            throw e;
        }
        opened = new Opened(lines, intents);
        return opened;
    }

    /** A kill can cut a write short where it crosses a page. */
    private static void dropUnfinishedLine(RandomAccessFile lines) throws IOException {
        byte[] tail = new byte[(int) Math.min(LONGEST_LINE, lines.length())];
        long start = lines.length() - tail.length;
        lines.seek(start);
        lines.readFully(tail);
        int whole = new String(tail, US_ASCII).lastIndexOf('\n') + 1;
        if (whole > 0 || start == 0) {
            lines.setLength(start + whole);
        }
    }

    @Override
    public synchronized void close() {
        if (opened != null) {
            CloseHelper.quietCloseAll(opened.lines, opened.intents);
            opened = null;
        }
    }
}
