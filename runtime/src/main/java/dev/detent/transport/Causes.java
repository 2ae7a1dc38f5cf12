package dev.detent.transport;

import dev.detent.link.Address;
import java.net.PortUnreachableException;
import java.net.UnknownHostException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;

/** Puts failures into words for an operator. */
final class Causes {
    static final String PEER_CLOSED = "the other side closed the link";
    static final String NO_LISTENER = "nothing is listening there";
    static final String TAKEN = "something else is listening there";

    private Causes() {}

    static String of(Exception failure) {
        if (failure instanceof PortUnreachableException) {
            return NO_LISTENER;
        }
        if (failure instanceof NoSuchFileException missing) {
            return missing.getFile() + " does not exist";
        }
        // These have only the file or host as their message; what went wrong is in their class.
        boolean bare = failure instanceof UnknownHostException
                || (failure instanceof FileSystemException file && file.getReason() == null);
        String message = failure.getMessage();
        return bare || message == null ? failure.toString() : message;
    }

    static IllegalArgumentException badAddress(Address address, String cause, String example) {
        return new IllegalArgumentException("'" + address + "' " + cause + ": write it like " + example);
    }
}
