package dev.detent.command;

import dev.detent.Detent;
import dev.detent.Device;
import dev.detent.api.Effect;
import dev.detent.api.Key;
import dev.detent.api.KeyKind;
import dev.detent.api.Reason;
import dev.detent.api.Result;
import dev.detent.api.Settings;
import dev.detent.fieldbus.ModbusDriver;
import dev.detent.inspect.Inspection;
import dev.detent.limits.Limits;
import dev.detent.link.Address;
import dev.detent.log.OpenMode;
import dev.detent.render.Outcomes;
import dev.detent.render.RegisterType;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "send",
        description = "Sends one command, or a batch, and prints what became of each.",
        sortOptions = false,
        customSynopsis = {
            "detent send --to ADDRESS --journal DIR [--key STREAM:ID] [OPTIONS] OPERATION [ARG...]",
            "       detent send --to ADDRESS --journal DIR --batch FILE [OPTIONS]"
        },
        footer = {
            "",
            "Exit status: 0 succeeded, 10 NOT_EXECUTED, 11 UNKNOWN, 12 EXECUTED with a failure status.",
            "After UNKNOWN it is safe to send the same key again. A new key is not safe.",
            "",
            "Example:",
            "  detent send --to tcp://127.0.0.1:7400 --journal host --key doses:1042 dispense 5"
        })
final class SendCommand extends Subcommand {
    private static final String STREAM_WITHOUT_KEYS = "unkeyed";
    private static final int DEFAULT_IN_FLIGHT = 64;
    private static final Duration DEFAULT_DEADLINE = Duration.ofSeconds(5);

    @Mixin
    final HostOptions host = new HostOptions();

    @Option(names = "--key", paramLabel = "STREAM:ID", description = "Names the intent. The same on every retry.")
    @Nullable
    StreamKey key;

    @Option(
            names = "--deadline",
            paramLabel = "D",
            description = "For each command, from its submission. Default: 5s, plus a Modbus address's pauses.")
    @Nullable
    Duration deadline;

    @Option(names = "--every", paramLabel = "D", description = "Repeat a read with this period, until stopped.")
    @Nullable
    Duration every;

    @Option(names = "--times", paramLabel = "N", description = "With --every: stop after this many.")
    @Nullable
    Integer times;

    @Option(names = "--repeatable", description = "The operation may safely run again, unless the device disagrees.")
    boolean repeatable;

    @Option(
            names = "--batch",
            paramLabel = "FILE",
            description = "One STREAM:ID OPERATION [ARG...] a line. A file is checked first; - is standard input.")
    @Nullable
    Path batch;

    @Option(names = "--keep-going", description = "Go on past a line that does not succeed.")
    boolean keepGoing;

    @Option(
            names = "--in-flight",
            paramLabel = "N",
            description = "With --keep-going: live at once. Default: 64; on Modbus and HTTP, 1.")
    @Nullable
    Integer inFlight;

    @Option(names = "--other-operations", description = "Let a batch name operations that detent does not know.")
    boolean otherOperations;

    @Option(names = "--text", description = "Every id is text, so that 1042 and A7 can share a stream.")
    boolean text;

    @Option(names = "--recipe", description = "The streams are recipes: no step runs after one that did not succeed.")
    boolean recipe;

    @Option(names = "--resume", description = "Let the recipes go on past a step that did not succeed.")
    boolean resume;

    @Option(
            names = "--window",
            paramLabel = "N",
            description = "Keys that each stream remembers. Default: 1024, or more if the journal has more.")
    @Nullable
    Integer window;

    @Parameters(
            paramLabel = "OPERATION [ARG...]",
            hideParamSyntax = true,
            description = {
                "get, set N, add N, dispense N, pulse N or move MILLIS. On Modbus:",
                "read-coils, read-discrete, read-holding or read-input ADDRESS COUNT;",
                "write-coil or write-register ADDRESS VALUE;",
                "write-coils or write-registers ADDRESS VALUE...;",
                "mask-write ADDRESS AND OR; read-write READ COUNT WRITE VALUE...;",
                "read-identification [SCOPE [OBJECT]]; raw CODE [HEX...]; post VALUE...",
                "A VALUE may have a type, as in float32-abcd:1.5, and a read may end in: as TYPE...",
                "On HTTP: METHOD /PATH [BODY]"
            })
    List<String> words = new ArrayList<>();

    private String lastTrouble = "";
    private boolean toldOfHalt;

    @Override
    public Integer call() throws Exception {
        Dispatcher.Policy policy = policy();
        if (batch == null) {
            ParsedCommand only = single();
            long count = times != null
                    ? Limits.check("--times", times, 1, Integer.MAX_VALUE)
                    : every == null ? 1 : Long.MAX_VALUE;
            return send(
                    policy,
                    List.of(only),
                    () -> new RepeatedCommand(only, every == null ? Duration.ZERO : every, count));
        }
        BatchFile lines = new BatchFile(batch, console().in(), operations(otherOperations), declared());
        return send(policy, lines.check(), () -> new BatchCommands(lines.open()));
    }

    /** The samples, one for each stream, are checked against the journal before anything is sent. */
    private int send(Dispatcher.Policy policy, Collection<ParsedCommand> samples, Callable<CommandSource> source)
            throws Exception {
        Settings.Builder settings =
                Settings.builder().startWithin(policy.deadline()).keysPerStream(window());
        try (host;
                Detent detent = host.open(settings, OpenMode.OPEN_OR_CREATE)) {
            Device device = host.connect(detent, console());
            DeviceStreams streams = new DeviceStreams(device, recipe, resume, declared());
            for (ParsedCommand sample : samples) {
                if (!sample.key().equals(Key.NONE)) {
                    // Throws if the journal's stream has another kind of key.
                    streams.of(sample).lookup(sample.key());
                }
            }
            Dispatcher dispatch = new Dispatcher(
                    detent, streams, policy, (command, result) -> report(command, result, device), this::tell);
            console().onStop(dispatch::stop);
            try (CommandSource commands = source.call()) {
                return conclude(dispatch.run(commands));
            }
        }
    }

    private KeyKind declared() {
        return text ? KeyKind.TEXT : KeyKind.NONE;
    }

    private Dispatcher.Policy policy() {
        if ((batch == null) == words.isEmpty()) {
            throw new IllegalArgumentException("give either an operation, as in 'dispense 5', or --batch FILE");
        }
        if (batch != null && key != null) {
            throw new IllegalArgumentException("each line of a batch has its own key: leave out --key");
        }
        if (inFlight != null && !keepGoing) {
            throw new IllegalArgumentException(
                    "--in-flight needs --keep-going: a line that is sent cannot be held back");
        }
        if (every == null ? times != null : batch != null || key != null || inFlight != null || every.isZero()) {
            throw new IllegalArgumentException(
                    "to repeat one read, give --every with a period above 0 and perhaps --times, but no --key, --batch or --in-flight");
        }
        Address address = Address.parse(host.address());
        boolean modbus = ModbusDriver.reaches(address);
        Duration usual = modbus ? DEFAULT_DEADLINE.plus(ModbusDriver.pausesOf(address)) : DEFAULT_DEADLINE;
        // These devices take one at a time, so lines that waited would only use up their deadlines.
        boolean oneAtATime = modbus || HttpOptions.isHttp(host.address()) || every != null;
        int live = inFlight != null ? inFlight : keepGoing && !oneAtATime ? DEFAULT_IN_FLIGHT : 1;
        return new Dispatcher.Policy(
                deadline == null ? usual : deadline,
                keepGoing || every != null,
                Limits.check("--in-flight", live, 1, 1 << 20));
    }

    /** A stream is cut down to the window at its next key, and the journal may be an application's with a larger one. */
    private int window() {
        if (window != null) {
            return Limits.check("--window", window, 2, Limits.MAX_KEYS_PER_STREAM);
        }
        int usual = Settings.defaults().keysPerStream();
        try {
            return Math.max(usual, Inspection.of(host.device.journal.store()).window());
        } catch (RuntimeException noSoundJournal) {
            // Opening it makes one, or says what is wrong and what to do.
            return usual;
        }
    }

    private Operations operations(boolean allowsOthers) {
        String address = host.address();
        return new Operations(
                repeatable, allowsOthers, HttpOptions.isHttp(address), ModbusDriver.reaches(Address.parse(address)));
    }

    private ParsedCommand single() {
        Operations.Action action = operations(true).parse(words);
        if (every != null && action.operation().effect() != Effect.READ) {
            throw new IllegalArgumentException(
                    "--every repeats only reads, and " + action.operation().name() + " is none");
        }
        if (key == null && (recipe || action.operation().effect() == Effect.ONCE)) {
            throw new IllegalArgumentException(action.operation().name() + " must not run twice, so it needs a key:"
                    + " add --key STREAM:ID, as in --key doses:1042, and give the same key when you retry");
        }
        StreamKey name = key == null ? new StreamKey(STREAM_WITHOUT_KEYS, "") : key;
        return new ParsedCommand(0, name, name.key(declared()), action);
    }

    private void report(ParsedCommand command, Result result, Device device) {
        List<RegisterType> types = command.action().types();
        console().print(json ? Outcomes.json(result, types).toString() : Outcomes.text(result, types));
        String trouble = device.trouble();
        if (!result.succeeded()
                && !trouble.isEmpty()
                && !trouble.equals(lastTrouble)
                && !trouble.equals(result.detail())) {
            lastTrouble = trouble;
            console().note("no connection to the device: " + trouble);
        }
        if (result.reason() == Reason.HALTED && !toldOfHalt) {
            toldOfHalt = true;
            console().note("once it is safe for the device to act, lift the halt with 'detent resume'");
        }
    }

    /** Standard output has one line for each command of this run, so news of earlier ones goes beside it. */
    private void tell(Result news) {
        console().tell("later news: " + (json ? Outcomes.json(news) : Outcomes.text(news)));
    }

    private int conclude(Dispatcher.Ending ending) {
        RuntimeException error = ending.error();
        if (every != null && error == null) {
            // Being stopped is how it is meant to end.
            return ending.status();
        }
        if (error != null) {
            console().note(Errors.describe(error));
        } else if (!ending.complete()) {
            console()
                    .note(ending.lastLine() == 0 ? "nothing was sent" : "sent nothing after line " + ending.lastLine());
        } else if (batch != null && ending.lastLine() == 0) {
            console().note("the batch has no commands");
        }
        if (ending.status() != OK || ending.complete()) {
            return ending.status();
        }
        return error instanceof IllegalArgumentException ? WRONG_USAGE : FAILED;
    }
}
