package dev.detent.command;

import dev.detent.CommandStream;
import dev.detent.Device;
import dev.detent.api.KeyKind;
import dev.detent.api.OutcomeHandler;
import dev.detent.api.StreamKind;
import java.util.LinkedHashMap;
import java.util.Map;

/** The streams of one device that commands name. Its other streams, and their news, are left to their owners. */
final class DeviceStreams {
    private final Device device;
    private final boolean recipes;
    private final boolean resume;
    private final KeyKind declared;
    private final Map<String, CommandStream> used = new LinkedHashMap<>();

    DeviceStreams(Device device, boolean recipes, boolean resume, KeyKind declared) {
        this.device = device;
        this.recipes = recipes;
        this.resume = resume;
        this.declared = declared;
    }

    /**
     * Returns the command's stream, or throws if that holds text and the id reads as something else. How an id is read must
     * not depend on the journal: a command would otherwise mean another key once that was lost, and run again.
     */
    CommandStream of(ParsedCommand command) {
        CommandStream stream = used.computeIfAbsent(command.name().stream(), this::open);
        KeyKind kind = command.key().kind();
        if (kind != KeyKind.NONE && kind != KeyKind.TEXT && stream.keyKind() == KeyKind.TEXT) {
            throw new IllegalArgumentException("stream '" + stream.name() + "' holds text, and "
                    + command.name().id() + " reads as a " + kind + " key: give --text");
        }
        return stream;
    }

    private CommandStream open(String name) {
        CommandStream stream = recipes ? device.stream(name, StreamKind.RECIPE) : device.stream(name);
        if (resume) {
            stream.resume();
        }
        return declared == KeyKind.TEXT ? stream.holdingText() : stream;
    }

    /** Takes the resolutions and redeliveries that are waiting, which would otherwise fill the key windows. */
    int pollResolutions(OutcomeHandler handler) {
        int count = 0;
        for (CommandStream stream : used.values()) {
            count += stream.pollResolutions(handler);
        }
        return count;
    }
}
