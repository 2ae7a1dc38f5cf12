package dev.detent.command;

import dev.detent.limits.Durations;
import dev.detent.log.Durability;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.logging.Level;
import java.util.logging.Logger;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help.Ansi;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.TypeConversionException;

/** The {@code detent} command. */
@Command(
        name = "detent",
        description = "Sends commands to devices, never twice, and says truthfully what became of them.",
        synopsisSubcommandLabel = "COMMAND",
        footer = {"", "Example:", "  detent demo", "", "Each command has its own --help."})
public final class Main implements Callable<Integer> {
    private static final int LONGEST_STOP_SECONDS = 15;

    /** In the order in which the help lists them. */
    private static final List<Class<?>> COMMANDS = List.of(
            DemoCommand.class,
            DeviceCommand.class,
            ModbusDeviceCommand.class,
            SendCommand.class,
            ReconcileCommand.class,
            ResolveCommand.class,
            HaltCommand.Halt.class,
            HaltCommand.Resume.class,
            RetireCommand.class,
            RetireStreamCommand.class,
            ReplayCommand.class,
            ExplainCommand.class,
            JournalCommand.class,
            StatCommand.class,
            WatchCommand.class,
            SimulateCommand.class,
            MatrixCommand.class,
            ConformCommand.class);

    /** Held here, because a logger that nobody holds forgets its level. */
    private static final Logger STATE_CHANGES = Logger.getLogger("dev.detent.health");

    final Console console;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            description = "Show this help.")
    boolean help;

    @Option(names = "--version", versionHelp = true, description = "Show the version.")
    boolean version;

    private Main(Console console) {
        this.console = console;
        logChanges(false);
    }

    @Option(names = "--log", scope = ScopeType.INHERIT, description = "Log stalls and recovery on standard error.")
    void logChanges(boolean wanted) {
        STATE_CHANGES.setLevel(wanted ? Level.INFO : Level.OFF);
    }

    public static void main(String[] args) {
        // System.out would hide a failed write, and an outcome that was not printed must not count as delivered.
        Console console = new Console(System.in, new FileOutputStream(FileDescriptor.out), System.err);
        CompletableFuture<Integer> status = new CompletableFuture<>();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> stop(console, status), "detent-stop"));
        try {
            status.complete(run(console, args));
        } catch (Error e) {
            console.note(e.toString());
            status.complete(Subcommand.FAILED);
        }
        System.exit(status.join());
    }

    /** After a signal, the exit status still tells what became of the commands. */
    private static void stop(Console console, CompletableFuture<Integer> status) {
        if (!status.isDone() && console.requestStop()) {
            status.completeOnTimeout(Subcommand.FAILED, LONGEST_STOP_SECONDS, TimeUnit.SECONDS);
            Runtime.getRuntime().halt(status.join());
        }
    }

    static int run(Console console, String... args) {
        CommandLine line = new CommandLine(new Main(console));
        // Reading a command's annotations takes time, so the others are read only for the help and completion.
        List<Class<?>> named = COMMANDS.stream()
                .filter(type -> args.length > 0
                        && type.getAnnotation(Command.class).name().equals(args[0]))
                .toList();
        if (named.isEmpty()) {
            COMMANDS.forEach(line::addSubcommand);
            line.addSubcommand(CompletionCommand.class);
        }
        named.forEach(line::addSubcommand);
        line.getCommandSpec().version("detent " + Main.class.getPackage().getImplementationVersion());
        StringWriter help = new StringWriter();
        int status = line.registerConverter(Duration.class, converter(Durations::parse))
                .registerConverter(Path.class, converter(JournalPlace::path))
                .registerConverter(JournalPlace.class, new JournalPlace.Parser())
                .registerConverter(StreamKey.class, converter(StreamKey::parse))
                .registerConverter(Durability.class, converter(word -> Words.constant(Durability.class, word)))
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExpandAtFiles(false)
                .setUsageHelpWidth(100)
                .setUsageHelpLongOptionsMaxWidth(28)
                .setColorScheme(CommandLine.Help.defaultColorScheme(Ansi.OFF))
                .setOut(new PrintWriter(help))
                .setParameterExceptionHandler((error, given) -> {
                    console.note(Errors.describeUsage(error));
                    return Subcommand.WRONG_USAGE;
                })
                .setExecutionExceptionHandler((error, command, parsed) -> {
                    console.note(Errors.describe(error));
                    return error instanceof IllegalArgumentException ? Subcommand.WRONG_USAGE : Subcommand.FAILED;
                })
                .execute(args);
        if (!help.toString().isEmpty()) {
            console.write(help.toString());
        }
        return status;
    }

    private static <T> ITypeConverter<T> converter(Function<String, T> parser) {
        return text -> {
            try {
                return parser.apply(text);
            } catch (IllegalArgumentException e) {
                throw new TypeConversionException(e.getMessage());
            }
        };
    }

    @Override
    public Integer call() {
        throw new IllegalArgumentException("name a command: 'detent --help' lists them, and 'detent demo' is a start");
    }
}
