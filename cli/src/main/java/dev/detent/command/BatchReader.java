package dev.detent.command;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.detent.api.KeyKind;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.CharBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads {@code STREAM:ID OPERATION [ARG...]} lines, one at a time. */
final class BatchReader implements Closeable {
    private static final int LONGEST_LINE = 16 * 1024;
    private static final int BYTE_ORDER_MARK = 0xFEFF;

    /** An HTTP request's body follows its key, its method and its path. */
    private static final int WORDS_BEFORE_BODY = 3;

    private final String name;
    private final Reader text;
    private final Operations operations;
    private final KeyKind declared;
    private final CharBuffer buffer = CharBuffer.allocate(8192).flip();
    private final StringBuilder line = new StringBuilder();
    private long lineNumber;
    private boolean afterReturn;

    BatchReader(String name, InputStream bytes, Operations operations, KeyKind declared) {
        this.name = name;
        this.text = new InputStreamReader(bytes, UTF_8);
        this.operations = operations;
        this.declared = declared;
    }

    /** Null at the end. Throws {@link IllegalArgumentException}, naming the line, if that is not a command. */
    @Nullable
    ParsedCommand next() throws IOException {
        try {
            while (readLine()) {
                List<String> words = wordsOfLine();
                if (!words.isEmpty()) {
                    return parse(words);
                }
            }
            return null;
        } catch (IllegalArgumentException e) {
            throw blame(e);
        }
    }

    /** Adds the number of the line that was last read to an error. */
    IllegalArgumentException blame(RuntimeException cause) {
        return new IllegalArgumentException(name + ", line " + lineNumber + ": " + cause.getMessage(), cause);
    }

    /** A word that starts with # begins a comment. A body is the rest of the line, so no comment can follow it. */
    private List<String> wordsOfLine() {
        List<String> words = new ArrayList<>();
        for (int start = skip(0, true); start < line.length() && line.charAt(start) != '#'; ) {
            boolean isBody = operations.takeABody() && words.size() == WORDS_BEFORE_BODY;
            int end = isBody ? line.length() : skip(start, false);
            words.add(line.substring(start, end).stripTrailing());
            start = skip(end, true);
        }
        return words;
    }

    /** Returns where the run of blanks, or of other characters, that starts here ends. */
    private int skip(int from, boolean blanks) {
        int at = from;
        while (at < line.length() && isBlank(line.charAt(at)) == blanks) {
            at++;
        }
        return at;
    }

    private static boolean isBlank(char character) {
        return Character.isWhitespace(character) || Character.isSpaceChar(character) || character == BYTE_ORDER_MARK;
    }

    private ParsedCommand parse(List<String> words) {
        if (words.get(0).indexOf(Operations.UNDECODABLE) >= 0) {
            throw new IllegalArgumentException("this is not UTF-8 text: save the batch as UTF-8");
        }
        if (words.size() < 2) {
            throw new IllegalArgumentException(
                    "write STREAM:ID OPERATION [ARG...] with spaces between, as in 'doses:1042 dispense 5'");
        }
        StreamKey key = StreamKey.parse(words.get(0));
        return new ParsedCommand(lineNumber, key, key.key(declared), operations.parse(words.subList(1, words.size())));
    }

    /** Unlike {@link java.io.BufferedReader#readLine}, this gives up on a line that has no end. */
    private boolean readLine() throws IOException {
        line.setLength(0);
        lineNumber++;
        int next = read();
        if (afterReturn && next == '\n') {
            next = read();
        }
        for (; next >= 0 && next != '\n' && next != '\r'; next = read()) {
            if (line.append((char) next).length() > LONGEST_LINE) {
                throw new IllegalArgumentException("a line can have at most " + LONGEST_LINE + " characters");
            }
        }
        afterReturn = next == '\r';
        return next >= 0 || !line.isEmpty();
    }

    /** A {@link java.io.BufferedReader} would take a lock for each character. */
    private int read() throws IOException {
        if (!buffer.hasRemaining()) {
            text.read(buffer.clear());
            buffer.flip();
        }
        return buffer.hasRemaining() ? buffer.get() : -1;
    }

    @Override
    public void close() throws IOException {
        text.close();
    }
}
