package dev.detent.engine;

/**
 * The number that a request carries and its answer repeats. A request about one command carries that command's index.
 * A run, a background question and a number search carry a negative number that names their stream.
 */
final class Tags {
    private static final int KINDS = 4;

    private Tags() {}

    static int ofRun(int stream) {
        return ~(KINDS * stream);
    }

    static int ofBackgroundQuestion(int stream) {
        return ~(KINDS * stream + 1);
    }

    static int ofNumberSearch(int stream) {
        return ~(KINDS * stream + 2);
    }

    static int ofRetirement(int stream) {
        return ~(KINDS * stream + 3);
    }

    static boolean namesCommand(int tag) {
        return tag >= 0;
    }

    static int streamOf(int tag) {
        return ~tag / KINDS;
    }

    /** A number search is one too, and so is a retirement. */
    static boolean isBackgroundQuestion(int tag) {
        return tag < 0 && ~tag % KINDS != 0;
    }

    static boolean isRetirement(int tag) {
        return tag < 0 && ~tag % KINDS == 3;
    }

    static boolean isNumberSearch(int tag) {
        return tag < 0 && ~tag % KINDS == 2;
    }
}
