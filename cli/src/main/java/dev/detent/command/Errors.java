package dev.detent.command;

import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.concurrent.CompletionException;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;

/** Words an exception as one line. */
final class Errors {
    private Errors() {}

    static String describe(Throwable error) {
        Throwable cause = error.getCause();
        boolean onlyWraps = error instanceof CompletionException
                || (error instanceof UncheckedIOException
                        && String.valueOf(cause).equals(error.getMessage()));
        if (onlyWraps && cause != null) {
            return describe(cause);
        }
        if (error instanceof NoSuchFileException missing) {
            return missing.getFile() + " does not exist: check the path";
        }
        if (error instanceof AccessDeniedException denied) {
            return "access to " + denied.getFile() + " is denied: check its owner and permissions";
        }
        if (error instanceof FileAlreadyExistsException taken) {
            return taken.getFile() + " is in the way: choose another path";
        }
        return error.getMessage() == null ? error.toString() : withOptions(error.getMessage());
    }

    /** The library's remedies name its methods. */
    private static String withOptions(String message) {
        return message.replace("LinkOptions.withTls", "--tls-key and --tls-trust")
                .replace("LinkOptions.acceptingUnauthenticated", "--accept-unauthenticated")
                .replace("MqttBroker.Builder.acceptingUnauthenticated", "--accept-unauthenticated")
                .replace("say that this one has moved", "give --moved")
                .replace("with credentials(...)", "with --broker-user and --broker-password-file");
    }

    static String describeUsage(ParameterException error) {
        CommandSpec command = error.getCommandLine().getCommandSpec();
        if (error instanceof UnmatchedArgumentException unmatched
                && unmatched.getUnmatched().contains("--journal")
                && command.positionalParameters().stream()
                        .anyMatch(parameter -> parameter.paramLabel().equals("DIR"))) {
            return "leave out --journal, as in '" + command.qualifiedName() + " DIR'";
        }
        List<String> similar =
                error instanceof UnmatchedArgumentException unmatched ? unmatched.getSuggestions() : List.of();
        return describe(error).replaceFirst("^Error: ", "")
                + (similar.isEmpty() ? "" : "; did you mean " + similar.get(0) + "?")
                + " (see '" + command.qualifiedName() + " --help')";
    }
}
