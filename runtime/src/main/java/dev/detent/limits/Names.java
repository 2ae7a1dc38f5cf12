package dev.detent.limits;

import java.util.Collection;
import java.util.regex.Pattern;

/** The rule for the names of devices, streams and operations. */
public final class Names {
    public static final int MAX_LENGTH = 64;

    private static final Pattern VALID = Pattern.compile("[A-Za-z0-9_][A-Za-z0-9_./-]{0," + (MAX_LENGTH - 1) + "}");

    private Names() {}

    public static boolean isValid(String name) {
        return VALID.matcher(name).matches();
    }

    /** Returns the name, or throws {@link IllegalArgumentException} saying that it cannot name {@code what}. */
    public static String check(String what, String name) {
        if (!isValid(name)) {
            throw new IllegalArgumentException("'" + name + "' cannot name " + what + ": use 1 to " + MAX_LENGTH
                    + " ASCII letters, digits and _ . / -, starting with a letter, digit or _");
        }
        return name;
    }

    /** Refuses a slip of the shift key, which would make a new stream in which every key runs again. */
    public static void checkSpelling(String stream, Collection<String> known) {
        for (String other : known) {
            if (other.equalsIgnoreCase(stream) && !known.contains(stream)) {
                throw new IllegalArgumentException("stream '" + stream + "' differs from '" + other
                        + "' only in letter case, and would not share its keys: write '" + other + "'");
            }
        }
    }
}
