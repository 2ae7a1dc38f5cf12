package dev.detent.command;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.detent.api.Key;
import dev.detent.api.KeyKind;
import dev.detent.limits.Names;
import java.util.List;

/**
 * A key as it is written on the command line: {@code STREAM:ID}. What the id means depends on the stream, because 1042 is
 * text in a stream of text.
 *
 * @param id is empty for a command that has no key
 */
record StreamKey(String stream, String id) {
    static StreamKey parse(String text) {
        int colon = text.indexOf(':');
        if (colon < 0 || colon == text.length() - 1) {
            throw new IllegalArgumentException("'" + text + "' is not a key: write STREAM:ID, as in doses:1042");
        }
        return new StreamKey(Names.check("a stream", text.substring(0, colon)), text.substring(colon + 1));
    }

    /** As a stream that has had no key would read it. */
    Key key() {
        return key(KeyKind.NONE);
    }

    Key key(KeyKind ofStream) {
        return id.isEmpty() ? Key.NONE : Key.parse(id, ofStream);
    }

    /** What it stands for in a stream of unknown kind. The first is the likelier. */
    List<Key> readings() {
        Key usual;
        try {
            usual = key();
        } catch (IllegalArgumentException onlyText) {
            return List.of(key(KeyKind.TEXT));
        }
        boolean couldBeText = id.getBytes(UTF_8).length <= Key.MAX_TEXT_BYTES;
        return usual.kind() == KeyKind.TEXT || !couldBeText ? List.of(usual) : List.of(usual, Key.text(id));
    }

    @Override
    public String toString() {
        return stream + ":" + id;
    }
}
